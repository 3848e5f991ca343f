"""Recognise people and gestures on a live depth topic, or on one from `ros2 bag play`."""

from typing import Any

from launch import LaunchDescription

from depth_recognition.nodes.launching.arguments import Arguments, describe, switch
from depth_recognition.nodes.launching.drivers import driver
from depth_recognition.nodes.launching.executables import PACKAGE
from depth_recognition.nodes.launching.processes import Processes, fast_dds_environment
from depth_recognition.sensing.cameras import CameraSettings


def build(arguments: Arguments) -> list[Any]:
    processes = Processes(arguments, skeleton_source=arguments["skeletons"])
    preset = CameraSettings(processes.parameters["body_tracker"]["camera"]).preset
    processes.topics = {
        name: "/" + arguments[name].strip("/")
        for name in ("depth", "camera_info")
        if arguments[name]
    }
    if not switch(arguments, "identity", True):
        processes.stages = [name for name in processes.stages if name != "reidentification"]
    processes.respawn = switch(arguments, "respawn", True)
    processes.outside_driver = not switch(arguments, "driver")
    if processes.outside_driver:
        return processes.actions()
    own = driver(preset, arguments["driver_model"], fast_dds_environment(processes.config))
    return [own, *processes.actions()]


def generate_launch_description() -> LaunchDescription:
    texts = {
        "depth": "Depth images or organised clouds; by default the preset's, or the only one.",
        "camera_info": "Its CameraInfo; by default the camera_info beside it.",
        "driver": "true to start the preset's driver too.",
        "driver_model": "For Orbbec's and ZED's drivers, such as femto_bolt or zed2i.",
        "skeletons": "Another tracker's topic: Azure Kinect's, ZED's, or /tf for OpenNI.",
        "fixed_frame": "A TF frame with z up, such as odom, for a moving or rolled camera.",
        "identity": "false if another launch names this camera's people, or nobody should.",
        "cameras": "Namespaces of other launches, separated by commas, to name people for.",
        "respawn": "false to end the launch when a node ends.",
    }
    return describe(PACKAGE, texts, build)
