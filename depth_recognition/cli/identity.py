"""`train`, `predict` and `evaluate` for the identity task."""

from argparse import Namespace
from pathlib import Path

from depth_recognition import plots
from depth_recognition.cli.terminal import progress, reading, say, warn
from depth_recognition.errors import InputError
from depth_recognition.identity.body.joint_fitting import LEAST_PEOPLE
from depth_recognition.identity.evidence import BONES, PAPER, is_paper, kind_of
from depth_recognition.identity.gallery.contents import Contents, check_newcomers
from depth_recognition.identity.gallery.store import Gallery
from depth_recognition.identity.model import TASK, IdentityModel
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.storage import PICTURE, check_output, checked_name
from depth_recognition.training import identification
from depth_recognition.training.evaluation import splits
from depth_recognition.training.identification import Example, GalleryRanker
from depth_recognition.training.probes import ProbeReader


def train(options: Namespace) -> None:
    check_output(options.output)
    gallery = Gallery(options.output)
    before = gallery.read()
    if before.visits and is_paper(v.evidence for v in before.visits) != _by_paper(options):
        raise InputError(f"{gallery.path} uses another --method; give that one, or a new file")
    model, examples = _prepare(before.model, options, list(before.by_name()))
    contents = identification.enrolled(model, examples)
    if unseen := {one.label for one in examples} - set(contents.by_name()):
        raise InputError(
            f"no face or body was found for {', '.join(sorted(unseen))}; "
            "look at a recording with `depth-recognition run --video`, and check its intrinsics"
        )
    check_newcomers(Contents(model, before.visits), contents.visits)
    gallery.add(model, contents.visits)
    if crowded := sorted({one.label for one in examples if one.probe.others}):
        warn(f"recordings of {', '.join(crowded)} show several people; the nearest was enrolled")
    if all(kind_of(cue) == BONES for visit in contents.visits for cue in visit.evidence):
        warn(
            "joints alone rank people but accept nobody; give a --background of at least "
            f"{LEAST_PEOPLE} people, which may be DATA itself"
        )
    names, used = list(contents.by_name()), len(contents.visits)
    say(
        options,
        {"model": str(options.output), "labels": names, "recordings": len(examples), "used": used},
        f"{options.output}: enrolled {', '.join(names)} from {used} of {len(examples)} recordings",
    )


def predict(options: Namespace) -> None:
    recordings = [open_recording(path, reading(options)) for path in options.recordings]
    known = _identifier(options.model)
    reader = ProbeReader(known.model, known.paper, options.skeleton_source)
    for file, recording in progress(
        list(zip(options.recordings, recordings, strict=True)), "recordings"
    ):
        label, confidence, accepted = prediction = known.predict(reader.read(recording))
        answer = f"{label} {confidence:.2f}" + ("" if accepted else " (unknown)")
        text = "nobody to compare" if label is None else answer
        say(options, {"file": file} | prediction._asdict(), f"{file}: {text}")


def evaluate(options: Namespace) -> None:
    if options.output:
        check_output(options.output, PICTURE)
    groups = {one.group for one in labelled_recordings(options.data)}
    if options.model:
        if options.model[1:]:
            raise InputError("identity is tested on one gallery; give --model once")
        known, result = _identifier(options.model[0]), identification.Evaluation()
        options.method = PAPER if known.paper else "default"
        tested = splits(groups | {""}, [], options.test_groups or list(groups))[0][1]
        for label, group, probe in _prepare(known.model, options, [])[1]:
            if group in tested:
                result.add(known, label, probe)
    else:
        folds = splits(groups, options.train_groups, options.test_groups)
        result = identification.evaluate(*_prepare(IdentityModel.shipped(), options, []), folds)
    summary = result.summary()
    curve = ", ".join(f"{rank}: {share:.1%}" for rank, share in enumerate(summary["cmc"][:10], 1))
    text = (
        f"right by rank {curve}\naccuracy {summary['accuracy']:.1%} of {summary['probes']}"
        f" recordings among {summary['people']} people; {summary['accepted_right']:.1%} accepted"
        f" and right, {summary['accepted_wrong']:.1%} accepted and wrong;"
        f" {summary['strangers_named']} of {summary['strangers']} strangers named"
    )
    say(options, summary, text)
    if options.output:
        plots.plot_cmc({options.method: summary["cmc"]}, options.output)
    if (accuracy := summary["accuracy"]) < options.fail_under:
        raise InputError(f"accuracy is {accuracy:.3f}, under the required {options.fail_under}")


def _identifier(model: str) -> GalleryRanker:
    own = model == TASK and not Path(TASK).is_file()
    return GalleryRanker(Gallery("" if own else model).required().read())


def _by_paper(options: Namespace) -> bool:
    if options.extend or options.either_hand:
        raise InputError("--extend and --either-hand are for gestures; leave them out")
    if options.method not in ("default", PAPER):
        raise InputError(f"identity has no method {options.method}; give default or {PAPER}")
    return options.method == PAPER


def _prepare(
    model: IdentityModel, options: Namespace, enrolled: list[str]
) -> tuple[IdentityModel, list[Example]]:
    """The model with its background, and DATA. Both folders are checked before either is read."""
    folders = [labelled_recordings(path) for path in (options.data, options.background) if path]
    if options.labels:
        folders[0] = [one for one in folders[0] if one.label in options.labels]
        if absent := set(options.labels) - {one.label for one in folders[0]}:
            raise InputError(f"{options.data} has no {min(absent)}; check --labels")
    names = [[checked_name(one.label) for one in folder] for folder in folders]
    read = []
    for folder, labels, paper in zip(folders, names, (_by_paper(options), False), strict=False):
        reader = ProbeReader(model, paper, options.skeleton_source)
        read.append(
            [
                Example(label, one.group, reader.read(open_recording(one.path, reading(options))))
                for label, one in zip(labels, progress(folder, "finding people"), strict=True)
            ]
        )
    if options.background:
        model = identification.refined(model, read[1], {*names[0], *enrolled})
    return model, read[0]
