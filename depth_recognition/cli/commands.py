"""`run` and `inspect`."""

from argparse import Namespace
from contextlib import ExitStack, closing
from dataclasses import astuple
from pathlib import Path

import numpy as np

from depth_recognition import drawing
from depth_recognition.cli.reports import TOPICS, Record, topic_lines
from depth_recognition.cli.terminal import progress, reading, say
from depth_recognition.errors import InputError
from depth_recognition.gestures.gesture import ACTION, MOTION, TASKS
from depth_recognition.gestures.model_set import ModelSettings
from depth_recognition.gestures.models import UserModels
from depth_recognition.gestures.movements.model import MovementModel
from depth_recognition.gestures.pose_model import PoseModel
from depth_recognition.identity.gallery import split_off_gallery
from depth_recognition.identity.model import TASK as IDENTITY
from depth_recognition.identity.registry import GallerySettings, Registry
from depth_recognition.identity.reidentifier import IdentitySettings, Reidentifier
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import open_recording
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN


def run(options: Namespace) -> None:
    topics = options.topics or [
        *(["skeletons", "hands", "people"] * options.json),
        "gestures",
        "actions",
        "identity_events",
    ]
    if unknown := set(topics) - set(TOPICS):
        raise InputError(f"there is no topic {min(unknown)}; choose among {', '.join(TOPICS)}")
    gallery, files = split_off_gallery(
        one for one in options.model if one not in (*TASKS, IDENTITY) or Path(one).is_file()
    )
    models, registry = ModelSettings.of(files), Registry(GallerySettings(gallery, read_only=True))
    pipeline = Pipeline(
        PoseModel.load(models.pose_model),
        motion_model=MovementModel.load(MOTION, models.motion_model),
        action_model=MovementModel.load(ACTION, models.action_model),
        labels=options.labels,
        taught=UserModels() if options.no_taught else None,
        identity=Reidentifier(registry, IdentitySettings(skeleton_source=options.skeleton_source)),
    )
    recording = open_recording(options.recording, reading(options))
    with ExitStack() as stack:
        video = (
            options.video
            and recording.with_depth()
            and stack.enter_context(closing(drawing.VideoFile(options.video)))
        )
        caption = ""
        for result in pipeline.run(progress(recording, "frames", recording.length)):
            for record, text in topic_lines(result, topics):
                say(options, record, f"{result.stamp:.2f} s  {text}")
            if video and result.frame:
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
    stamps, problem = [], None
    try:
        for moment in progress(recording, "frames", recording.length):
            stamps.append(moment.stamp)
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
    seconds = max(stamps, default=0) - min(stamps, default=0)
    facts |= {"frames": len(stamps), "seconds": round(seconds, 3), "usable": problem is None}
    facts["fps"] = round((len(stamps) - 1) / seconds, 2) if seconds else None
    lines = [f"{key}: {value}" for key, value in facts.items() if key != "topics"]
    lines += [f"topic {topic}: {note}" for topic, note in facts["topics"].items()]
    say(options, facts | {"problem": problem and str(problem)}, "\n".join(lines))
    if problem:
        raise problem
