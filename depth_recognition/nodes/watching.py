"""Following the labels that are taught or removed while a node runs."""

from collections.abc import Callable

from depth_recognition.gestures.model_set import ModelSettings
from depth_recognition.gestures.user_labels import UserLabels
from depth_recognition.nodes.stage import StageNode


def watch_user_labels(
    node: StageNode, models: ModelSettings, changed: Callable[[dict[str, dict]], None]
) -> None:
    """Calls back with the header of each task's model, now and after each change."""
    labels, known = UserLabels(), None
    damage: list[str] = []

    def look() -> None:
        nonlocal known
        if (revision := labels.revision()) != known:
            known, damage[:] = revision, labels.damage()
            changed(labels.headers())

    changed({})
    if models.taught:
        node.guarded(look)()
        node.on_tick(look)
        node.faults.append(lambda: ". ".join(damage))
