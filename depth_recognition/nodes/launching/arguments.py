"""The launch arguments of both files."""

import signal
from collections.abc import Callable, Mapping
from threading import current_thread, main_thread
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from depth_recognition.sensing.cameras import PRESETS
from depth_recognition.settings import typed

Arguments = dict[str, str]
_COMMON = {
    "camera": f"A preset: {', '.join(PRESETS)}.",
    "intrinsics": "fx,fy,cx,cy in pixels, where there is no CameraInfo.",
    "depth_unit": "Metres in one step of the depth values, if not 1 mm or, for floats, 1 m.",
    "check_input": "false to report every event, even from input that looks wrong.",
    "distortion": "correct or ignore; by default it is corrected unless the image is rectified.",
    "mirrored": "true if the image is a mirror image.",
    "roll": "Degrees that the camera is turned clockwise, seen from behind.",
    "model": "Files from `depth-recognition train`, one a task, separated by commas.",
    "taught": "false to leave out the labels that were taught live.",
    "gallery": "A gallery of people; by default the one in your data folder.",
    "labels": "Report only these labels, separated by commas.",
    "follow": "The name of a person to publish a pose and TF frames for.",
    "params_file": "Your copy of config/depth_recognition.yaml, or of a part of it.",
    "stages": "What to run, separated by commas: gestures, actions, identity, or nodes by name.",
    "one_process": "true to run the nodes in one process, which needs less memory.",
    "use_sim_time": "true to take the time of diagnostics from /clock.",
    "hri": "true to add the ROS4HRI bridge.",
    "rviz": "true to open RViz with the saved view.",
}


def describe(
    namespace: str,
    texts: Mapping[str, str],
    build: Callable[[Arguments], list[Any]],
    required: tuple[str, ...] = (),
) -> LaunchDescription:
    """`texts` describes each further argument. `build` gets the values; unset ones are empty."""
    texts = {**texts, "namespace": "Namespace of every node and topic.", **_COMMON}
    defaults = dict.fromkeys(texts, "") | dict.fromkeys(required) | {"namespace": namespace}

    def actions(context: LaunchContext) -> list[Any]:
        # Launch hears of Ctrl-C through its own wake-up socket. Python's handler would also raise
        # KeyboardInterrupt in the middle of whatever launch is doing.
        if current_thread() is main_thread():
            signal.signal(signal.SIGINT, lambda *_: None)
        return build({name: context.launch_configurations[name] for name in texts})

    arguments = [
        DeclareLaunchArgument(name, default_value=defaults[name], description=text)
        for name, text in texts.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=actions)])


def switch(arguments: Arguments, name: str, default: bool = False) -> bool:
    return typed(name, arguments[name] or default, bool)
