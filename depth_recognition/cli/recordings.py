"""`run` and `inspect`."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import astuple
from pathlib import Path

import numpy as np

from depth_recognition import drawing
from depth_recognition.checking.doubts import BLIND
from depth_recognition.checking.judge import InputJudge
from depth_recognition.checking.people import Rereader
from depth_recognition.cli.reports import TOPICS, Record, topic_lines
from depth_recognition.cli.terminal import progress, reading, say, warn
from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import UserModels
from depth_recognition.gestures.gesture import TASKS
from depth_recognition.gestures.taught_folder import TaughtFolder
from depth_recognition.identity.gallery.registry import GallerySettings, Registry
from depth_recognition.identity.gallery.store import split_off_gallery
from depth_recognition.identity.model import TASK as IDENTITY
from depth_recognition.identity.reidentifier import IdentitySettings, Reidentifier
from depth_recognition.pipeline import Perception, Pipeline, Result
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN


def pipeline_for(options: Namespace, labels: list[str]) -> Pipeline:
    """Damage in the data folder costs only what is damaged. In a named file, it is an error."""
    gallery, files = split_off_gallery(
        one for one in options.model if one not in (*TASKS, IDENTITY) or Path(one).is_file()
    )
    user = TaughtFolder()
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


def run(options: Namespace) -> None:
    topics = options.topics or [
        *(["skeletons", "hands", "people"] * options.json),
        "gestures",
        "actions",
        "identity_events",
    ]
    if unknown := set(topics) - set(TOPICS):
        raise InputError(f"there is no topic {min(unknown)}; choose among {', '.join(TOPICS)}")
    pipeline = pipeline_for(options, options.labels)
    recording = open_recording(options.recording, reading(options))
    for damage in recording.damage:
        warn(damage)
    with ExitStack() as stack:
        video = (
            options.video
            and recording.with_depth()
            and stack.enter_context(closing(drawing.VideoFile(options.video)))
        )
        caption = ""
        moments = progress(recording, "frames", recording.length)
        for result in with_doubts_told(pipeline.run(moments)):
            for record, text in topic_lines(result, topics):
                say(options, record, f"{result.stamp:.2f} s  {text}")
            if video and result.frame and not result.closing:
                caption = str([caption, *result.gestures, *result.actions][-1])
                video.add(result.picture(caption), result.stamp)


def inspect(options: Namespace) -> None:
    recording = open_recording(options.recording, reading(options))
    facts: Record = {
        "file": options.recording,
        "kind": recording.kind,
        "topics": recording.notes(),
        "joints": recording.has_joints,
    }
    stamps, problem, doubts, doubted = [], None, {}, 0
    judge, perception = InputJudge(None if recording.has_joints else Rereader()), Perception()
    try:
        for moment in progress(recording, "frames", recording.length):
            stamps.append(moment.stamp)
            if options.check_input and (
                doubt := judge.check(moment.stamp, moment.frame, perception.skeletons(moment))
            ):
                doubts[doubt.cause], doubted = doubt.message, doubted + 1
            if moment.frame and not facts.get("valid_share"):
                depth = moment.frame.depth
                valid = depth[(depth > 0) & (depth < NO_RETURN)]
                facts["size"], facts["intrinsics"] = (
                    depth.shape[::-1],
                    astuple(moment.frame.intrinsics),
                )
                facts["valid_share"] = round(valid.size / depth.size, 3)
                facts["median_depth"] = (
                    round(float(np.median(valid)) * MILLIMETRE, 3) if valid.size else None
                )
    except InputError as error:
        problem = error
    if doubt := judge.finish():
        doubts[doubt.cause] = doubt.message
    text = ". ".join([*recording.damage, *doubts.values(), *([str(problem)] if problem else [])])
    # A fault that is there in the end, or for most of the time, is no passing one.
    if (
        problem
        or (doubt and doubt.cause != BLIND)
        or judge.was_never_sound
        or doubted > len(stamps) / 2
    ):
        problem = InputError(text)
    seconds = max(stamps, default=0) - min(stamps, default=0)
    facts |= {"frames": len(stamps), "seconds": round(seconds, 3), "usable": problem is None}
    facts["fps"] = round((len(stamps) - 1) / seconds, 2) if seconds else None
    lines = [f"{key}: {value}" for key, value in facts.items() if key != "topics"]
    lines += [f"topic {topic}: {note}" for topic, note in facts["topics"].items()]
    say(options, facts | {"problem": text or None}, "\n".join(lines))
    if problem:
        raise problem
    if text:
        warn(text)
