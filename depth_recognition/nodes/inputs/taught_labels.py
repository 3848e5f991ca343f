"""Following the labels that are taught or removed while a node runs."""

from collections.abc import Callable

from depth_recognition.gestures.catalogue import ModelSettings
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.nodes.base.stage import StageNode


def watch_taught_labels(
    node: StageNode, models: ModelSettings, changed: Callable[[dict[str, dict]], None]
) -> None:
    """Calls back with the header of each task's model, now and after each change."""
    labels, known = TaughtFolder(), None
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
