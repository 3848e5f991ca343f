"""The nodes that a launch can run."""

from depth_recognition.errors import InputError

PACKAGE = "depth_recognition"
NODES = {
    "body_tracker": "BodyTrackerNode",
    "hand_segmentation": "HandSegmentationNode",
    "h3df": "H3DFNode",
    "gesture_classifier": "GestureClassifierNode",
    "action_classifier": "ActionClassifierNode",
    "reidentification": "ReidentificationNode",
    "teacher": "TeacherNode",
    "visualizer": "VisualizerNode",
    "hri_bridge": "HriBridgeNode",
}
REFUSED = 2  # the exit status of a node that has said what is wrong with its settings or files
USUAL = tuple(name for name in NODES if name not in ("teacher", "hri_bridge"))
_GROUPS = {
    "gestures": ("body_tracker", "hand_segmentation", "h3df", "gesture_classifier"),
    "actions": ("body_tracker", "h3df", "action_classifier"),
    "identity": ("body_tracker", "reidentification"),
}


def needed_for_events(stages: list[str]) -> list[str]:
    """Those of the stages without which a gesture or an action would go unseen."""
    of_hands = _GROUPS["gestures"] if "gesture_classifier" in stages else ("body_tracker",)
    return [name for name in stages if name in (*of_hands, "action_classifier")]


def chosen_nodes(names: tuple[str, ...]) -> list[str]:
    """A name is a node's, or a group's: all that an output needs."""
    if unknown := set(names) - {*NODES, *_GROUPS}:
        raise InputError(
            f"there is no stage {min(unknown)}; choose among {', '.join([*_GROUPS, *NODES])}"
        )
    wanted = {node for name in names or USUAL for node in _GROUPS.get(name, [name])}
    if "hand_segmentation" in wanted:
        wanted.discard("teacher")  # it comes in that process
    return [node for node in NODES if node in wanted]
