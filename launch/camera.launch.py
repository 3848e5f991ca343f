"""Recognise people and gestures on a live depth topic, or on one from `ros2 bag play`."""

from typing import Any

from launch import LaunchDescription

from depth_recognition.nodes.launching import Arguments, describe, stages, switch


def build(arguments: Arguments) -> list[Any]:
    depth = "/" + arguments["depth"].strip("/")
    beside = depth.removesuffix("/compressedDepth").removesuffix("/compressed").rpartition("/")[0]
    topics = {
        "depth": depth,
        "camera_info": "/" + (arguments["camera_info"] or f"{beside}/camera_info").strip("/"),
    }
    camera = {"intrinsics": arguments["intrinsics"]}
    source = {"skeletons": arguments["skeletons"], "fixed_frame": arguments["fixed_frame"]}
    identity = {"skeleton_source": arguments["skeletons"], "cameras": arguments["cameras"]}
    return stages(
        arguments,
        topics,
        {
            "body_tracker": camera | source,
            "hand_segmentation": camera,
            "h3df": {},
            "gesture_classifier": {},
            "action_classifier": {},
        }
        | ({} if switch(arguments, "identity") is False else {"reidentification": identity}),
    )


def generate_launch_description() -> LaunchDescription:
    return describe(
        {
            "depth": ("/camera/depth/image_raw", "The depth topic: raw, or compressedDepth."),
            "camera_info": ("", "Its CameraInfo; by default the camera_info beside it."),
            "skeletons": ("", "Another tracker's topic: Azure Kinect's, ZED's, or /tf for OpenNI."),
            "identity": (
                "",
                "false if another launch names this camera's people, or nobody should.",
            ),
            "cameras": (
                "",
                "Namespaces of other launches, separated by commas, to name people for.",
            ),
            "fixed_frame": (
                "",
                "A TF frame with z up, such as odom, for a moving or rolled camera.",
            ),
        },
        build,
    )
