"""`train`, `predict` and `evaluate` for poses, motions and actions."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from depth_recognition import plots
from depth_recognition.cli.recordings import pipeline_for
from depth_recognition.cli.reports import confusion_table, event_table
from depth_recognition.cli.terminal import progress, reading, say, warn
from depth_recognition.errors import InputError
from depth_recognition.gestures.catalogue import ModelSettings, open_model
from depth_recognition.gestures.gesture import ACTION, POSE
from depth_recognition.gestures.movements.vocabulary import STOP
from depth_recognition.gestures.recognizer import GestureSettings
from depth_recognition.identity.gallery.store import is_gallery
from depth_recognition.recordings.annotations import AnnotatedRecording, annotated_recordings
from depth_recognition.recordings.opening import labelled_recordings
from depth_recognition.storage import PICTURE, check_output, model_kind
from depth_recognition.training import evaluation, streams
from depth_recognition.training.examples import opened_for, read_examples
from depth_recognition.training.tasks import TASKS, Model, Task, TrainingOptions, load_model


def train(options: Namespace) -> None:
    check_output(options.output, model_kind(options.task))
    task = TASKS[options.task](_training_options(options))
    examples = read_examples(task, options.data, reading(options), progress, options.labels)
    model = task.train(examples, progress)
    model.save(options.output)
    labelled = [one for one in examples if one.label]
    found, limits = [one.content for one in labelled if one.content], GestureSettings()
    if task.name == POSE and (too_far := sum(not limits.resolves(hand) for hand in found)):
        warn(
            f"{too_far} of {len(found)} hands are too far away to be accepted in use; show poses"
            f" within {limits.max_distance} m"
        )
    if STOP in model.header.get("mistaken", ()) and STOP not in model.header["labels"]:
        warn(f"some examples look like `{STOP}`, which is never held back, so it may win over them")
    subject = "person" if task.name == ACTION else "hand"
    record = {"model": str(options.output), "labels": model.labels, task.unit: len(labelled)}
    say(
        options,
        record | {"people" if task.name == ACTION else "hands": len(found)},
        f"{options.output}: {', '.join(model.labels)}; a {subject} in {len(found)} of"
        f" {len(labelled)} {task.unit}",
    )


def predict(options: Namespace) -> None:
    name, model = _model(options.model)
    recordings = [opened_for(name, path, reading(options)) for path in options.recordings]
    task = TASKS[name](TrainingOptions(), model)
    for file, recording in progress([*zip(options.recordings, recordings, strict=True)], "reading"):
        for frame, prediction in enumerate(task.judge(model, task.contents(recording))):
            label, confidence, accepted = prediction
            answer = f"{label} {confidence:.2f}" + ("" if accepted else " (unknown)")
            if label is None:
                answer = "no person" if name == ACTION else "no hand"
            place = {"file": file, "frame": frame} if name == POSE else {"file": file}
            say(
                options,
                place | prediction._asdict(),
                f"{' '.join(map(str, place.values()))}: {answer}",
            )


def evaluate(options: Namespace) -> None:
    if options.output:
        check_output(options.output, PICTURE)
    if annotated := annotated_recordings(options.data):
        score, measure = _evaluate_events(options, annotated), "F1"
    elif options.model[1:]:
        raise InputError("short recordings test one model at a time; give --model once")
    else:
        score, measure = _evaluate_examples(options, _tested_model(options)), "accuracy"
    if score < options.fail_under:
        raise InputError(f"{measure} is {score:.3f}, under the required {options.fail_under}")


def _evaluate_examples(options: Namespace, model: Model | None) -> float:
    task = TASKS[options.task](_training_options(options), model)
    folds = _folds(options, task, {one.group for one in labelled_recordings(options.data)})
    examples = read_examples(task, options.data, reading(options), progress, options.labels)
    result = evaluation.evaluate(task, examples, folds, progress)
    summary, (counts, truths, answers) = result.summary(), result.confusion()
    text = (
        f"{confusion_table(counts, truths, answers)}\naccuracy {summary['accuracy']:.1%} of"
        f" {summary[task.unit]} {task.unit}, {summary[result.missed]} with"
        f" {result.missed.replace('_', ' ')}; {summary['accepted_right']:.1%} accepted and right,"
        f" {summary['accepted_wrong']:.1%} accepted and wrong"
    )
    say(
        options,
        summary | {"labels": truths, "answers": answers, "confusion": counts.tolist()},
        text,
    )
    if options.output:
        plots.plot_confusion(counts, truths, answers, options.output)
    return summary["accuracy"]


def _tested_model(options: Namespace) -> Model | None:
    """The one of the `--model`s that is for this task."""
    models = dict(_model(name) for name in options.model if not is_gallery(name))
    if options.model and options.task not in models:
        found = ", ".join(models) or "identity"
        raise InputError(f"{options.model[0]} is a model for {found}; give one for {options.task}")
    return models.get(options.task)


def _evaluate_events(options: Namespace, sheets: list[AnnotatedRecording]) -> float:
    """With a model, the pipeline is the one that `run` runs. Otherwise each fold trains its own."""
    name, pipeline = options.task, pipeline_for(options, [])
    annotated = streams.annotations_to_score(name, sheets, pipeline.label_tasks, options.labels)
    people, model = streams.people_in(annotated), _tested_model(options)
    if not model and len(people) == 1 and name in pipeline.label_tasks.values():
        warn("with one person there is nobody to train on, so what `run` uses is tested")
        model = open_model(name)
    task = TASKS[name](_training_options(options), model)
    scores = streams.evaluate_events(
        task,
        annotated,
        _folds(options, task, people),
        reading(options),
        progress,
        pipeline=pipeline if model else None,
        labels=options.labels,
        untaught=options.untaught,
    )
    for doubt in scores.doubts:
        warn(doubt)
    say(options, summary := scores.summary(), event_table(summary))
    if options.output:
        rows = summary["labels"]
        counts = np.array([list(row.values()) for row in rows.values()])
        plots.plot_confusion(counts, list(rows), ["found", "missed", "false"], options.output)
    if unknown := ", ".join(summary["unknown_labels"]):
        problem = (
            f"no {name} model has the label {unknown}, so those marks count as missed; correct the"
            " spelling, give --model, or list what should give no event in --untaught"
        )
        if options.fail_under:
            raise InputError(problem)
        warn(problem)
    return summary["f1"]


def _folds(options: Namespace, task: Task, groups: set[str]) -> list[evaluation.Fold]:
    if task.model and not options.train_groups and set(options.test_groups) <= groups:
        return [(set(), set(options.test_groups) or groups)]
    return evaluation.splits(groups, options.train_groups, options.test_groups)


def _model(name: str) -> tuple[str, Model]:
    """From a file, or a task's name for its shipped model."""
    if name in TASKS and not Path(name).is_file():
        return name, load_model(name)
    paths = vars(ModelSettings.of([name]))
    task = next(task for task in TASKS if paths[f"{task}_model"])
    return task, load_model(task, name)


def _training_options(options: Namespace) -> TrainingOptions:
    return TrainingOptions(options.method, options.extend, options.either_hand)
