"""Re-identification on real walks, faces and bodies: `python -m benchmarks.identity DATA`."""

import argparse
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from depth_recognition.identity.evidence import Evidence, combined
from depth_recognition.identity.gallery.contents import Contents, matcher_of
from depth_recognition.identity.matching import NAMING_CONFIDENCE, Matcher
from depth_recognition.identity.model import IdentityModel
from depth_recognition.plots import plot_cmc
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.training.identification import (
    Evaluation,
    Example,
    GalleryRanker,
    enrolled,
    refined,
)
from depth_recognition.training.probes import ProbeReader

Take = tuple[str, list[Moment]]
Probes = dict[str, list[Example]]
SHIPPED = cache(IdentityModel.shipped)
CURVES: dict[str, list[float]] = {}


def takes(folder: Path) -> Iterable[tuple[str, str, list[Moment]]]:
    for one in labelled_recordings(folder):
        yield one.label, one.group, list(open_recording(one.path))


def read(some: Iterable[Take]) -> list[Example]:
    return [Example(label, "", _reader().read(moments)) for label, moments in some]


@cache
def _reader() -> ProbeReader:
    return ProbeReader(SHIPPED())


def as_stream(moments: Sequence[Moment]) -> list[Moment]:
    """Separate stills, a second apart."""
    return [Moment(float(second), one.frame, one.skeletons) for second, one in enumerate(moments)]


def rank_one(title: str, contents: Contents, probes: Probes) -> None:
    known, figures = GalleryRanker(contents), []
    for kind, examples in probes.items():
        result = Evaluation()
        for label, _, probe in examples:
            result.add(known, label, probe)
        CURVES[f"{title}, {kind}"] = result.summary()["cmc"]
        figures.append(f"{kind} {result.summary()['accuracy']:.1%} of {len(examples)}")
    print(f"{title}: rank-1 {', '.join(figures)}", flush=True)


def strangers(title: str, contents: Contents, probes: Probes, size: int) -> None:
    """Everyone takes turns at being enrolled, `size` at a time, while the rest are strangers."""
    names = sorted(contents.by_name())
    turns = range(0, len(names), max(len(names) // 16, 1) if len(names) > 20 else 1)
    matchers = []
    for turn in turns:
        chosen = {names[(turn + index) % len(names)] for index in range(size)}
        visits = [visit for visit in contents.visits if visit.name in chosen]
        matchers.append(matcher_of(Contents(contents.model, visits)))
    for kind, examples in probes.items():
        counts: dict[str, int] = defaultdict(int)
        for label, _, probe in examples:
            evidence = probe.evidence(contents.model)
            for matcher in matchers if label in names else []:
                who, confidence = matcher.best(evidence)
                role = "known" if label in matcher.keys else "stranger"
                counts[role] += 1
                counts[f"{role} {who == label}"] += confidence >= NAMING_CONFIDENCE
        print(
            f"{title}, {size} enrolled, {kind}: {counts['known True']} of {counts['known']} named"
            f" rightly ({counts['known True'] / counts['known']:.1%}), {counts['known False']}"
            f" wrongly; {counts['stranger False']} of {counts['stranger']} strangers named"
            f" ({counts['stranger False'] / counts['stranger']:.2%})",
            flush=True,
        )


@cache
def walk_sets(data: Path, seed: int) -> tuple[list[Example], list[Example], Probes]:
    """Training, gallery and probes. Each person's walks are dealt at random."""
    rng, walks = np.random.default_rng(seed), defaultdict(list)
    for label, _, moments in takes(data / "kgbd_walks"):
        walks[label].append(moments[10:-10])
    training, gallery, probes = [], [], defaultdict[str, list[Example]](list)
    for label, own in walks.items():
        probe, *others = (own[index] for index in rng.permutation(len(own)))
        gallery += read([(label, walk) for walk in others[:2]])
        training += read([(label, walk) for walk in others[2:]])
        for length, step in ((6, 30), (100, 100), (len(probe), len(probe))):
            starts = range(0, len(probe) - length + 1, step)
            kind = "a walk" if length == len(probe) else f"{length} frames"
            probes[kind] += read([(label, probe[at : at + length]) for at in starts])
    return training, gallery, probes


def walks(data: Path, seed: int) -> None:
    training, gallery, probes = walk_sets(data, seed)
    names = sorted({one.label for one in gallery})
    rank_one("KGBD, background", enrolled(refined(SHIPPED(), training, names), gallery), probes)
    rank_one("KGBD, shipped", enrolled(SHIPPED(), gallery), probes)


def walking_strangers(data: Path, seed: int) -> None:
    training, gallery, probes = walk_sets(data, seed)
    names = sorted({one.label for one in gallery})
    strangers("KGBD, shipped", enrolled(SHIPPED(), gallery), {"a walk": probes["a walk"]}, 10)
    for half in (0, 1):
        others = [e for e in training + gallery + probes["a walk"] if e.label in names[half::2]]
        tested = [one for one in gallery if one.label not in names[half::2]]
        contents = enrolled(refined(SHIPPED(), others), tested)
        strangers(f"KGBD, half {half + 1} as background", contents, probes, 10)


@cache
def face_sets(data: Path) -> dict[str, tuple[list[Example], Probes]]:
    gallery, probes = defaultdict(list), defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
    merged = defaultdict(list)
    for label, group, moments in takes(data / "idfa_faces"):
        if (pitch := int(group[-1]) // 3) == 1:
            gallery["idfa"].append((label, moments[5:6]))
            continue
        for expression, moment in enumerate(moments):
            probes["idfa"]["one frame"].append((label, [moment]))
            merged["idfa", "three frames", label, pitch, expression].append(moment)
    for label, group, moments in takes(data / "rap3df_faces"):
        if group == "front":
            gallery["rap3df"].append((label, moments))
        else:
            probes["rap3df"]["one frame"].append((label, moments))
            merged["rap3df", "all probes", label, 0, 0] += moments
    for (name, kind, label, *_), moments in merged.items():
        probes[name][kind].append((label, as_stream(moments)))
    return {
        name: (read(own), {kind: read(some) for kind, some in probes[name].items()})
        for name, own in gallery.items()
    }


def faces(data: Path, _: int) -> None:
    sets = face_sets(data)
    for (name, size), other in zip((("idfa", 6), ("rap3df", 10)), ("rap3df", "idfa"), strict=True):
        gallery, probes = sets[name]
        found = np.mean([bool(one.probe.observations) for one in probes["one frame"]])
        print(f"{name}: a face in {found:.1%} of probe frames")
        background = refined(SHIPPED(), sets[other][0] + sets[other][1]["one frame"])
        for title, model in (("shipped", SHIPPED()), (f"{other} as background", background)):
            rank_one(f"{name}, {title}", enrolled(model, gallery), probes)
            strangers(f"{name}, {title}", enrolled(model, gallery), probes, size)
        strangers(f"{name}, shipped", enrolled(SHIPPED(), gallery), probes, 1)


def long_looks(data: Path, _: int) -> None:
    """As on a track: all 18 frames of idfa's level poses enrol, and those of a pitch probe."""
    pitches = defaultdict[tuple[str, int], list[Moment]](list)
    for label, group, moments in takes(data / "idfa_faces"):
        pitches[label, int(group[-1]) // 3] += moments
    gallery, probes = (
        read([(who, as_stream(m)) for (who, at), m in pitches.items() if at in wanted])
        for wanted in ((1,), (0, 2))
    )
    for size in (1, 6):
        strangers("idfa", enrolled(SHIPPED(), gallery), {"18 frames": probes}, size)


def bodies(data: Path, _: int) -> None:
    """Depth alone, 3 m away. One session, so the clothes are the same."""
    gallery, probes = list[Example](), list[Example]()
    actions = sorted(path.name for path in (data / "msr_action3d").iterdir())
    for one in labelled_recordings(data / "msr_action3d"):
        if one.path.stem.endswith("1"):
            moments = [Moment(m.stamp, m.frame) for m in open_recording(one.path)]
            chosen = gallery if one.label in actions[::7] else probes
            chosen += read([(one.group, moments)])
    contents = enrolled(SHIPPED(), gallery)
    rank_one("MSRAction3D", contents, {"a clip": probes})
    strangers("MSRAction3D", contents, {"a clip": probes}, 3)


def fusion_figures(model: IdentityModel, people: dict, probes: list[tuple]) -> str:
    """Rank-1, and the share named rightly, with the face alone, the body alone, and both."""
    figures = []
    for title, wanted in (("face", {True}), ("body", {False}), ("both", {True, False})):
        matcher, answers = Matcher(model, people), []
        for label, evidence in probes:
            who, confidence = matcher.best(
                {c: v for c, v in evidence.items() if (c == "face") in wanted}
            )
            answers.append((who == label, who == label and confidence >= NAMING_CONFIDENCE))
        figures.append("{} {:.1%} ({:.1%} named)".format(title, *np.mean(answers, axis=0)))
    return f"{len(probes)} probes of {len(people)} people: {', '.join(figures)}"


def paired(data: Path, seed: int) -> None:
    """Artificial people: each has one real person's face and another's walk."""
    training, walk_gallery, walk_probes = walk_sets(data, seed)
    face_gallery, face_probes = face_sets(data)["rap3df"]
    rng, faces = np.random.default_rng(seed), sorted({one.label for one in face_gallery})
    walker = dict(zip(faces, sorted({one.label for one in walk_gallery}), strict=False))
    model = refined(SHIPPED(), [one for one in training if one.label not in walker.values()])

    def seen(examples: list[Example], label: str, one_only: bool = False) -> Evidence:
        own = [one for one in examples if one.label == label]
        own = [own[rng.integers(len(own))]] if one_only else own
        return combined(one.probe.evidence(model) for one in own)

    people = {face: seen(face_gallery, face) | seen(walk_gallery, walker[face]) for face in faces}
    probes = [
        (face, probe.evidence(model) | seen(walk_probes["6 frames"], walker[face], True))
        for face, _, probe in face_probes["one frame"]
    ]
    print(
        "artificial pairs, one face frame and 6 of a walk;", fusion_figures(model, people, probes)
    )


def main() -> None:
    parts = {
        part.__name__: part
        for part in (walks, walking_strangers, faces, long_looks, bodies, paired)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds the sets")
    parser.add_argument("--only", nargs="+", choices=parts)
    parser.add_argument("--seed", type=int, default=0, help="deals the walks")
    parser.add_argument("--cmc", type=Path, help="a picture of every CMC curve")
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options.data, options.seed)
    if options.cmc:
        plot_cmc(CURVES, options.cmc)


if __name__ == "__main__":
    main()
