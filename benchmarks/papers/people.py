"""Re-identification: section 7 of Bondi et al. Its own data is not to be had, so faces come from
one set and skeletons from another.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.identity import as_stream, takes
from benchmarks.papers.results import Result, Sheet, Table
from depth_recognition.errors import InputError
from depth_recognition.identity.evidence import Evidence
from depth_recognition.identity.model import RECORDED, IdentityModel
from depth_recognition.identity.paper import curves, method
from depth_recognition.identity.paper.method import cumulated_lengths
from depth_recognition.recordings.opening import labelled_recordings, open_recording
from depth_recognition.recordings.recording import Moment
from depth_recognition.training.probes import ProbeReader

Takes = list[tuple[str, list[Moment]]]
Sample = tuple[str, Evidence]
Answer = tuple[int, np.ndarray]  # the true person's number, and the distance to each person
_WHOLE = "a walk"
_WALK_LENGTHS = {"6": (6, 30), "100": (100, 100), "200": (200, 200), "300": (300, 300)}  # and step
_PAIRED_LENGTHS = {"100": "1", "200": "3", "300": "18", _WHOLE: "36"}  # of a walk, and of a face
_WALK_ENDS = 10  # frames in which the tracker is still finding the person, or losing them


class Trial(NamedTuple):
    """Enrolled samples, and the probes of each length."""

    gallery: list[Sample]
    probes: Mapping[str, list[Sample]]

    @property
    def names(self) -> list[str]:
        return sorted({name for name, _ in self.gallery})

    def among(self, names: Sequence[str], length: str) -> list[Answer]:
        """The probes of these people, with only them enrolled."""
        enrolled = [(names.index(name), one) for name, one in self.gallery if name in names]
        owners, samples = zip(*enrolled, strict=True)
        return [
            (names.index(name), method.distances(probe, samples, np.array(owners)))
            for name, probe in self.probes[length]
            if name in names
        ]

    def rank_one(self) -> dict[str, float]:
        return {length: cmc(self.among(self.names, length))["1"] for length in self.probes}

    def sizes(self) -> str:
        counts = " / ".join(str(len(some)) for some in self.probes.values())
        return f"rank-1 % of {counts} probes among {len(self.names)} people"


def cmc(answers: Sequence[Answer]) -> dict[str, float]:
    """Per cent found by each rank. A tie takes the worse rank, and no distance takes none."""
    ranks = np.array([(to <= to[truth]).sum() or np.inf for truth, to in answers])
    return {str(k): 100 * float((ranks <= k).mean()) for k in range(1, len(answers[0][1]) + 1)}


def faces(folder: Path) -> Iterator[Result]:
    trial, reader = _head_poses(folder), _reader()
    first, surfaces = trial.names[0], {}
    for length, probes in _head_pose_moments(folder)[1].items():
        moments = next(one for name, one in probes if name == first)
        views = reader.read(as_stream(moments)).face_views
        if views.views:
            vertices = views.super_resolved(reader.model.faces.mean_face)
            depth, inside = curves.depth_image(vertices)
            surfaces[f"frames: {length}"] = np.where(inside, depth, np.nan)
    if surfaces:
        yield Sheet("reid-figure-5", "Re-id figure 5: one face, by sequence length", [surfaces])
    title = f"Re-id table 1, {folder.name}: {trial.sizes()}"
    yield Table("reid-table-1", title, {"face": trial.rank_one()}, "frames")


def stills(folder: Path) -> Iterator[Result]:
    gallery, probes = [], defaultdict[str, list[Moment]](list)
    for name, group, moments in takes(folder):
        if group == "front":
            gallery.append((name, moments))
        else:
            probes[name] += moments
    single = [(name, [one]) for name, own in probes.items() for one in own]
    trial = _face_trial(gallery, {"1": single, "all": list(probes.items())})
    title = f"Re-id table 1, {folder.name}: {trial.sizes()}"
    yield Table("reid-table-1-stills", title, {"face": trial.rank_one()}, "frames")


def skeletons(folder: Path) -> Iterator[Result]:
    trials = {"weighted": _walks(folder, True), "unweighted": _walks(folder, False)}
    title = f"Re-id table 2, {folder.name}: {trials['weighted'].sizes()}"
    rows = {name: trial.rank_one() for name, trial in trials.items()}
    yield Table("reid-table-2", title, rows, "frames")


def fusion(face_folder: Path, walk_folder: Path) -> Iterator[Result]:
    """Artificial people: the faces are lent to one team of walkers after another."""
    heads, walks = _head_poses(face_folder), _walks(walk_folder, True)
    size, rng = len(heads.names), np.random.default_rng(0)
    teams = [walks.names[end - size : end] for end in range(size, len(walks.names) + 1, size)]
    if not teams:
        raise InputError(f"{walk_folder} needs {size} people, one for each face")
    for walk_length, face_length in _PAIRED_LENGTHS.items():
        looks, answers = heads.among(heads.names, face_length), defaultdict(list)
        for team in teams:
            for truth, skeleton in walks.among(team, walk_length):
                own = [distances for person, distances in looks if person == truth]
                face = own[rng.integers(len(own))]
                cues = {"face": face, "skeleton": skeleton, "fused": method.fused(face, skeleton)}
                for cue, distances in cues.items():
                    answers[cue].append((truth, distances))
        title = (
            f"Re-id figure 6: % found among {size} artificial people, of {len(answers['face'])}"
            f" probes; frames of walking: {walk_length}, of the face: {face_length}"
        )
        rows = {cue: cmc(some) for cue, some in answers.items()}
        yield Table(f"reid-figure-6-{walk_length.split()[-1]}", title, rows, "rank")


@cache
def _reader() -> ProbeReader:
    return ProbeReader(IdentityModel.shipped(), paper=True)


def _face_trial(gallery: Takes, probes: Mapping[str, Takes]) -> Trial:
    def samples(some: Takes) -> list[Sample]:
        return [(name, _reader().read(as_stream(moments)).paper) for name, moments in some]

    return Trial(samples(gallery), {length: samples(some) for length, some in probes.items()})


@cache
def _head_pose_moments(folder: Path) -> tuple[Takes, dict[str, Takes]]:
    """The level poses enrol. A probe is a frame, an expression's three yaws, a pitch, or both."""
    gallery, merged = [], defaultdict[tuple, list[Moment]](list)
    for name, group, moments in takes(folder):
        pitch, yaw = divmod(int(group[-1]), 3)
        if pitch == 1:
            gallery.append((name, moments[-1:]))
            continue
        for expression, moment in enumerate(moments):
            for length, shared in (("1", 3), ("3", 2), ("18", 1), ("36", 0)):
                merged[length, name, (pitch, expression, yaw)[:shared]].append(moment)
    probes = defaultdict[str, Takes](list)
    for (length, name, _), moments in merged.items():
        probes[length].append((name, moments))
    return gallery, probes


@cache
def _head_poses(folder: Path) -> Trial:
    return _face_trial(*_head_pose_moments(folder))


@cache
def _dealt_walks(folder: Path) -> dict[str, list[list[Moment]]]:
    """Three of each person's walks, drawn at random."""
    rng, paths = np.random.default_rng(0), defaultdict(list)
    for one in labelled_recordings(folder):
        paths[one.label].append(one.path)
    return {
        name: [
            list(open_recording(own[index]))[_WALK_ENDS:-_WALK_ENDS]
            for index in rng.permutation(len(own))[:3]
        ]
        for name, own in paths.items()
    }


@cache
def _walks(folder: Path, weighted: bool) -> Trial:
    """One walk of each person is cut into probes, and two enrol."""

    def sample(moments: Sequence[Moment]) -> Evidence:
        if not (seen := [(m.skeletons[0], m.stamp) for m in moments if m.skeletons]):
            return {}
        run, stamps = zip(*seen, strict=True)
        return method.sample(None, cumulated_lengths(run, stamps, weighted), RECORDED)

    gallery, probes = [], {length: list[Sample]() for length in (*_WALK_LENGTHS, _WHOLE)}
    for name, (walk, *others) in _dealt_walks(folder).items():
        gallery += [(name, sample(one)) for one in others]
        probes[_WHOLE].append((name, sample(walk)))
        for length, (frames, step) in _WALK_LENGTHS.items():
            starts = range(0, len(walk) - frames + 1, step)
            probes[length] += [(name, sample(walk[at : at + frames])) for at in starts]
    return Trial(gallery, probes)
