"""The nodes that a launch can run."""

from depth_recognition.errors import InputError

NODES = {
    "body_tracker": "BodyTrackerNode",
    "hand_segmentation": "HandSegmentationNode",
    "h3df": "H3DFNode",
    "gesture_classifier": "GestureClassifierNode",
    "action_classifier": "ActionClassifierNode",
    "reidentification": "ReidentificationNode",
    "visualizer": "VisualizerNode",
    "hri_bridge": "HriBridgeNode",
}
USUAL = tuple(name for name in NODES if name != "hri_bridge")
_GROUPS = {
    "gestures": ("body_tracker", "hand_segmentation", "h3df", "gesture_classifier"),
    "actions": ("body_tracker", "h3df", "action_classifier"),
    "identity": ("body_tracker", "reidentification"),
}


def chosen_nodes(names: tuple[str, ...]) -> list[str]:
    """A name is a node's, or a group's: all that an output needs."""
    if unknown := set(names) - {*NODES, *_GROUPS}:
        raise InputError(
            f"there is no stage {min(unknown)}; choose among {', '.join([*_GROUPS, *NODES])}"
        )
    wanted = {node for name in names or USUAL for node in _GROUPS.get(name, [name])}
    return [node for node in NODES if node in wanted]
