"""Play a recording through the nodes, and end with it."""

from typing import Any

from launch import LaunchDescription

from depth_recognition.errors import InputError
from depth_recognition.nodes.launching import Arguments, describe, node, stages

_FLAGS = {"true": True, "1": True, "false": False, "0": False, "": ""}
_SWITCHES = ("loop", "lockstep", "ignore_joints")
_FOREVER = 1e9


def build(arguments: Arguments) -> list[Any]:
    # Imported here, so that listing the arguments needs none of the heavy libraries.
    from depth_recognition.recordings.opening import open_recording
    from depth_recognition.recordings.recording import ReadSettings

    player: dict[str, Any] = {
        name: arguments[name] for name in ("recording", "depth_topic", "intrinsics")
    }
    for name in ("rate", "start", "end", "fps", *_SWITCHES):
        text, is_flag = arguments[name].lower(), name in _SWITCHES
        try:
            player[name] = _FLAGS[text] if is_flag else text and float(text)
        except (KeyError, ValueError):
            raise InputError(
                f"{name} is {text!r}; give {'true or false' if is_flag else 'a number'}"
            ) from None
    running: dict[str, dict[str, Any]] = {
        "hand_segmentation": {},
        "h3df": {},
        "gesture_classifier": {},
        "action_classifier": {},
    }
    reading = ReadSettings(ignore_joints=bool(player["ignore_joints"]))
    if not open_recording(arguments["recording"], reading).has_joints:
        running["body_tracker"] = {}
    if player["lockstep"]:
        running["hand_segmentation"]["skeleton_timeout"] = _FOREVER
        running["gesture_classifier"]["camera_timeout"] = _FOREVER
        running["action_classifier"]["camera_timeout"] = _FOREVER
    return [*stages(arguments, {}, running), node("player", arguments, {}, **player)]


def generate_launch_description() -> LaunchDescription:
    return describe(
        {
            "recording": (None, "A ROS 2 or ROS 1 bag, a clip, or a folder of 16-bit PNGs."),
            "rate": ("", "Times the recorded speed; 1 by default."),
            "loop": ("", "true to start again at the end."),
            "lockstep": (
                "",
                "true to drop no frame, and get the events of `depth-recognition run`.",
            ),
            "depth_topic": ("", "The depth topic of a bag that has several."),
            "start": ("", "Seconds to skip from the first frame."),
            "end": ("", "Seconds from the first frame to stop at."),
            "fps": ("", "Frame rate of a folder of PNGs; 30 by default."),
            "ignore_joints": ("", "true to track bodies even if joints were recorded."),
        },
        build,
    )
