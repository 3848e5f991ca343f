"""Play a recording through the nodes, and end with it. It changes nothing that is stored."""

from typing import Any

from launch import LaunchDescription

from depth_recognition.nodes.launching.arguments import Arguments, describe
from depth_recognition.nodes.launching.processes import Processes

NAMESPACE = "depth_recognition_replay"  # where a live robot is not listening
_FOREVER, _SLOWEST_START = 1e9, 30.0


def build(arguments: Arguments) -> list[Any]:
    # Imported here, so that listing the arguments needs none of the heavy libraries.
    from depth_recognition.recordings.opening import open_recording
    from depth_recognition.recordings.recording import ReadSettings

    processes = Processes(arguments)
    player = processes.parameters["player"]
    player["stages"] = list(processes.stages)
    reading = ReadSettings(ignore_joints=player["ignore_joints"])
    if open_recording(player["recording"], reading).has_joints:
        processes.stages = [name for name in processes.stages if name != "body_tracker"]
    # The player has corrected the image already, and no live topic may be mixed in.
    processes.set_for_stages(camera="", intrinsics="", mirrored=False, depth_unit=0.0)
    processes.set_for_stages(find_depth=False)
    processes.set_for_stages(skeletons="", fixed_frame="", cameras="", read_only=True)
    processes.set_for_stages(patience=_SLOWEST_START)  # the player waits for every node
    if arguments["namespace"] == NAMESPACE:
        processes.parameters["hri_bridge"]["humans"] = "humans"
    if player["lockstep"]:
        processes.set_for_stages(skeleton_timeout=_FOREVER, camera_timeout=_FOREVER)
    return processes.actions("player")


def generate_launch_description() -> LaunchDescription:
    texts = {
        "recording": "A ROS 2 or ROS 1 bag, a clip, or a folder of 16-bit pictures.",
        "rate": "Times the recorded speed; 1 by default.",
        "loop": "true to start again at the end.",
        "lockstep": "true to drop no frame, and get the events of `depth-recognition run`.",
        "depth_topic": "The depth topic of a bag that has several.",
        "start": "Seconds to skip from the first frame.",
        "end": "Seconds from the first frame to stop at.",
        "fps": "Frame rate of a folder of pictures; 30 by default.",
        "ignore_joints": "true to track bodies even if joints were recorded.",
    }
    return describe(NAMESPACE, texts, build, required=("recording",))
