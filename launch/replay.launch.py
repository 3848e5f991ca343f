"""Play a recording through the nodes, and end with it."""

from typing import Any

from launch import LaunchDescription

from depth_recognition.errors import InputError
from depth_recognition.nodes.launching import Arguments, describe, node, stages, switch

_SWITCHES = ("loop", "lockstep", "ignore_joints")
_FOREVER = 1e9


def build(arguments: Arguments) -> list[Any]:
    # Imported here, so that listing the arguments needs none of the heavy libraries.
    from depth_recognition.recordings.opening import open_recording
    from depth_recognition.recordings.recording import ReadSettings

    player: dict[str, Any] = {
        name: arguments[name] for name in ("recording", "depth_topic", "intrinsics")
    }
    player |= {name: switch(arguments, name) for name in _SWITCHES}
    for name in ("rate", "start", "end", "fps"):
        try:
            player[name] = arguments[name] and float(arguments[name])
        except ValueError:
            raise InputError(f"{name} is {arguments[name]!r}; give a number") from None
    running: dict[str, dict[str, Any]] = {
        "hand_segmentation": {},
        "h3df": {},
        "gesture_classifier": {},
        "action_classifier": {},
        "reidentification": {"read_only": True},
    }
    reading = ReadSettings(ignore_joints=bool(player["ignore_joints"]))
    if not open_recording(arguments["recording"], reading).has_joints:
        running["body_tracker"] = {}
    if player["lockstep"]:
        running["hand_segmentation"]["skeleton_timeout"] = _FOREVER
        for name in ("gesture_classifier", "action_classifier", "reidentification"):
            running[name]["camera_timeout"] = _FOREVER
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
