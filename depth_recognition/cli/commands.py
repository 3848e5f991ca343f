"""What each command does."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from contextlib import ExitStack, closing
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from depth_recognition import drawing, training
from depth_recognition.cli.reports import TOPICS, Record, as_json, confusion_table, topic_lines
from depth_recognition.errors import InputError
from depth_recognition.gestures.pose_model import TASK, PoseModel
from depth_recognition.gestures.recognizer import GestureSettings
from depth_recognition.pipeline import Pipeline
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import ReadSettings
from depth_recognition.sensing.frames import MILLIMETRE, NO_RETURN


def train(options: Namespace) -> None:
    _check_output(options.output)
    examples = training.read_examples(options.data, _reading(options), _progress)
    model = training.train(examples, **_learning(options))
    model.save(options.output)
    hands = [one.hand for one in examples if one.hand]
    used, limits = len(hands), GestureSettings()
    if too_far := sum(not limits.resolves(hand) for hand in hands):
        print(
            f"warning: {too_far} of {used} hands are too far away to be accepted in use; show poses"
            f" within {limits.max_distance} m",
            file=sys.stderr,
        )
    record = {
        "model": str(options.output),
        "labels": model.labels,
        "frames": len(examples),
        "hands": used,
    }
    _say(
        options,
        record,
        f"{options.output}: {', '.join(model.labels)}; a hand in {used} of {len(examples)} frames",
    )


def predict(options: Namespace) -> None:
    recordings = [
        open_recording(path, _reading(options)).with_depth() for path in options.recordings
    ]
    pipeline = Pipeline(_model(options.model))
    for file, recording in _progress(
        list(zip(options.recordings, recordings, strict=True)), "recordings"
    ):
        for frame, moment in enumerate(recording):
            label, confidence, accepted = verdict = pipeline.judge(moment)
            answer = (
                "no hand"
                if label is None
                else f"{label} {confidence:.2f}" + ("" if accepted else " (unknown)")
            )
            _say(
                options,
                {"file": file, "frame": frame} | verdict._asdict(),
                f"{file} {frame}: {answer}",
            )


def evaluate(options: Namespace) -> None:
    _check_output(options.output)
    groups = {one.group for one in labelled_recordings(options.data)}
    folds = training.splits(groups, options.train_groups, options.test_groups)
    examples = training.read_examples(options.data, _reading(options), _progress)
    result = training.evaluate(examples, folds, **_learning(options))
    summary, (counts, truths, answers) = result.summary(), result.confusion()
    text = (
        f"{confusion_table(counts, truths, answers)}\naccuracy {summary['accuracy']:.1%} of"
        f" {summary['frames']} frames, {summary['no_hand']} with no hand;"
        f" {summary['accepted_right']:.1%} accepted and right, {summary['accepted_wrong']:.1%}"
        " accepted and wrong"
    )
    _say(
        options,
        summary | {"labels": truths, "answers": answers, "confusion": counts.tolist()},
        text,
    )
    if options.output:
        drawing.plot_confusion(counts, truths, answers, options.output)


def run(options: Namespace) -> None:
    topics = options.topics or (
        ["skeletons", "hands", "gestures"] if options.json else ["gestures"]
    )
    if unknown := set(topics) - set(TOPICS):
        raise InputError(f"there is no topic {min(unknown)}; choose among {', '.join(TOPICS)}")
    if len(options.model) > 1:
        raise InputError("there is more than one --model for pose; give one")
    recording = open_recording(options.recording, _reading(options))
    _check_output(options.video)
    with ExitStack() as stack:
        video = (
            options.video
            and recording.with_depth()
            and stack.enter_context(closing(drawing.VideoFile(options.video)))
        )
        pipeline, caption = Pipeline(_model(options.model[0] if options.model else TASK)), ""
        for result in pipeline.run(_progress(recording, "frames", recording.length)):
            for record, text in topic_lines(result, topics):
                _say(options, record, f"{result.stamp:.2f} s  {text}")
            if video and result.frame:
                caption = str(result.gestures[-1]) if result.gestures else caption
                video.add(
                    drawing.overlay(
                        result.frame, result.skeletons, result.hands, result.poses, caption
                    ),
                    result.stamp,
                )


def inspect(options: Namespace) -> None:
    recording = open_recording(options.recording, _reading(options))
    facts: Record = {
        "file": options.recording,
        "kind": recording.kind,
        "topics": recording.notes(),
        "joints": recording.has_joints,
    }
    stamps, problem = [], None
    try:
        for moment in _progress(recording, "frames", recording.length):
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
    _say(options, facts | {"problem": problem and str(problem)}, "\n".join(lines))
    if problem:
        raise problem


def _model(name: str) -> PoseModel:
    return PoseModel.load("" if name == TASK and not Path(name).is_file() else name)


def _reading(options: Namespace) -> ReadSettings:
    return ReadSettings(
        **{field.name: getattr(options, field.name) for field in fields(ReadSettings)}
    )


def _learning(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("method", "extend", "either_hand")} | {
        "progress": _progress
    }


def _check_output(path: Path | None) -> None:
    """Before the work, not after it."""
    if path:
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(
                f"cannot write a file at {path}; give a file name in a folder that you may write to"
            )


def _progress(items: Iterable, doing: str, total: int | None = None) -> Iterable:
    return tqdm(items, doing, total, leave=False, disable=None)


def _say(options: Namespace, record: Record, text: str) -> None:
    line = as_json(record) if options.json else text
    (tqdm.write if sys.stdout.isatty() else print)(line)
