"""The pipeline that `run` runs and `evaluate` tests, and telling of doubts about its input."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from depth_recognition.cli.terminal import warn
from depth_recognition.gestures.gesture import TASKS
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.user_labels import UserLabels
from depth_recognition.identity.gallery import split_off_gallery
from depth_recognition.identity.model import TASK as IDENTITY
from depth_recognition.identity.registry import GallerySettings, Registry
from depth_recognition.identity.reidentifier import IdentitySettings, Reidentifier
from depth_recognition.pipeline import Pipeline, Result


def pipeline_for(options: Namespace, labels: list[str]) -> Pipeline:
    """Damage in the data folder costs only what is damaged. In a named file, it is an error."""
    gallery, files = split_off_gallery(
        one for one in options.model if one not in (*TASKS, IDENTITY) or Path(one).is_file()
    )
    user = UserLabels()
    registry = Registry(GallerySettings(gallery, read_only=True), tolerant=not gallery)
    for damage in filter(None, [registry.damage, *([] if options.no_taught else user.damage())]):
        warn(damage)
    return Pipeline(
        models=files,
        labels=labels,
        taught=UserModels.load(() if options.no_taught else user.headers()),
        identity=Reidentifier(registry, IdentitySettings(skeleton_source=options.skeleton_source)),
        check_input=options.check_input,
    )


def with_doubts_told(results: Iterable[Result]) -> Iterator[Result]:
    told = set()
    for result in results:
        if result.doubt and result.doubt.cause not in told:
            told.add(result.doubt.cause)
            warn(f"at {result.stamp:.2f} s, {result.doubt.message}")
        yield result
