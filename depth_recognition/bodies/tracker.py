"""The depth-only body tracker."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from depth_recognition.bodies.estimation import BodyEstimator, Estimate
from depth_recognition.bodies.inputs import Trunk, onto_surface
from depth_recognition.bodies.tracks import TRUNK, Track, Velocities
from depth_recognition.sensing.floor import Floor, FloorFinder, find_floor
from depth_recognition.sensing.frames import BLANK, DepthFrame
from depth_recognition.sensing.skeleton import EXAMPLE, NO_TRACK, POSTURES, Skeleton
from depth_recognition.sensing.stamps import SearchSchedule
from depth_recognition.sensing.transforms import UPRIGHT, RigidTransform, rolled
from depth_recognition.settings import Settings, setting

_GATE, _GATE_GROWTH, _WIDEST_GATE = 0.4, 1.2, 1.3  # metres, per second unseen, at most
_SAME_PERSON = 0.2
_STILL_THERE = 0.5
_HIDDEN_CLAIM = 0.7  # against 1 for a track that was seen in the last frame
_LONGEST_REST = 0.075  # seconds that a visible person may go unmeasured
_ODDS_AGAINST = 5.0  # from a logistic fit on simulated rooms, with and without people
_CREDIBLE, _LONGEST_DOUBT = 0.2, 1.0  # a track that stays less sure for this long is hidden
_COURSE = 0.3  # seconds past their last sighting that tell whether someone was leaving
_NEWCOMERS_A_FRAME = 2


@dataclass(frozen=True)
class TrackerSettings(Settings):
    max_people: int = setting(6, "People tracked at once.", (1, 16))
    min_confidence: float = setting(0.85, "How sure the tracker must be of a newcomer.", (0.0, 1.0))
    memory: float = setting(2.0, "Seconds that a hidden person keeps their track id.", (0.0, 30.0))
    measured_per_frame: int = setting(
        3, "In a larger crowd people take turns, each measured at least every 0.1 s.", (1, 16)
    )


class _Measurement(NamedTuple):
    estimate: Estimate
    centre: np.ndarray
    probability: float


class BodyTracker:
    """After each frame, `floor` is where the floor is, or None if that is unknown."""

    def __init__(self, settings: TrackerSettings | None = None, first_id: int = 1) -> None:
        self.settings = settings or TrackerSettings()
        self._estimator, self._ids = BodyEstimator(), count(first_id)
        self.reset()

    def reset(self) -> None:
        """Forget everyone. Track ids are never used twice."""
        self._tracks: list[Track] = []
        self._stamp, self._schedule = -math.inf, SearchSchedule()
        self._floors, self._velocities = FloorFinder(), Velocities()
        self.floor: Floor | None = None

    def warm_up(self) -> None:
        """Load the compiled kernels now, so that the first frame does not wait for them."""
        self._estimator.find_trunks(BLANK, UPRIGHT.down)
        self._estimator.warm_up()
        find_floor(BLANK)
        estimate = Estimate(EXAMPLE.joints, EXAMPLE.confidence, 1.0, np.ones(len(POSTURES)))
        Track(estimate, np.ones(3), 0.0).update(estimate, np.ones(3), 1.0)

    def track(self, frame: DepthFrame, camera: RigidTransform | None = None) -> list[Skeleton]:
        """The people in view. `camera` places the optical frame in a fixed one with z up."""
        located, camera = camera, camera or rolled(frame.roll)
        if frame.stamp < self._stamp:
            self.reset()
        stamp = self._stamp = frame.stamp
        people = [track for track in self._tracks if track.id != NO_TRACK]
        hidden = not all(one.visible for one in people)
        searching = self._schedule.is_due(stamp, empty=not self._tracks, urgent=hidden)
        if searching or people:
            self._update(frame.coarse, camera, searching)
        if searching:
            self._floors.look(frame.coarse, located)
        self.floor = self._floors.floor(located)
        seen = [track for track in self._tracks if track.visible and track.id != NO_TRACK]
        skeletons = [track.skeleton(stamp, camera) for track in seen[: self.settings.max_people]]
        return self._velocities.added_to(skeletons, stamp, camera)

    def adopt(
        self,
        stamp: float,
        frame: DepthFrame | None,
        skeletons: list[Skeleton],
        camera: RigidTransform | None = None,
    ) -> list[Skeleton]:
        """In place of `track`: another tracker's skeletons, with velocities and the floor."""
        if frame and self._schedule.is_due(stamp, empty=not skeletons):
            self._floors.look(frame.coarse, camera)
        self.floor = self._floors.floor(camera)
        return self._velocities.added_to(skeletons, stamp, camera or UPRIGHT)

    def _update(self, coarse: DepthFrame, camera: RigidTransform, searching: bool) -> None:
        stamp = self._stamp
        self._tracks = [t for t in self._tracks if t.visible or self._may_return(t, coarse, camera)]
        trunks, resting = self._plan(coarse, camera, searching)
        measured = self._measure(coarse, camera, trunks, resting)
        waiting = [track for track in self._tracks if track not in resting]
        distances = [[track.distance(one.estimate, stamp) for one in measured] for track in waiting]
        owners = self._assign(waiting, np.reshape(distances, (len(waiting), len(measured))))
        for track in waiting:
            track.visible = False
        for index, measurement in enumerate(measured):
            self._absorb(owners.get(index), measurement)

    def _may_return(self, track: Track, coarse: DepthFrame, camera: RigidTransform) -> bool:
        """Someone who walked out of the picture may not: their id would go to the next to enter."""
        if track.id == NO_TRACK or self._stamp - track.stamp > self.settings.memory:
            return False
        course = camera.apply_inverse(
            track.joints[TRUNK] + track.drift(min(self._stamp, track.stamp + _COURSE))
        )
        pixels = coarse.intrinsics.project(course[course[:, 2] > 0.3])
        return bool(((pixels >= 0) & (pixels < coarse.depth.shape[::-1])).all(axis=1).any())

    def _plan(
        self, coarse: DepthFrame, camera: RigidTransform, searching: bool
    ) -> tuple[list[Trunk], list[Track]]:
        """Where to measure, and the tracks that sit this frame out."""
        stamp, settings = self._stamp, self.settings
        if not searching:
            people = [track for track in self._tracks if track.id != NO_TRACK]
            resting = self._resting(people)
            return self._expected(coarse, camera, [t for t in people if t not in resting]), resting
        found = self._estimator.find_trunks(coarse, camera.down)
        places = camera.apply(np.reshape([trunk.centre for trunk in found], (-1, 3)))
        distances = [track.distances(places, stamp) for track in self._tracks]
        owners = self._assign(self._tracks, np.reshape(distances, (len(self._tracks), len(found))))
        resting = self._resting(owners.values())
        trunks = [
            found[index]._replace(roll=track.roll)
            for index, track in owners.items()
            if track not in resting
        ]
        new = [trunk for index, trunk in enumerate(found) if index not in owners]
        sure = sum(trunk.confidence >= settings.min_confidence for trunk in new)
        trunks += new[
            : min(max(sure, _NEWCOMERS_A_FRAME), max(settings.max_people - len(owners), 0))
        ]
        missed = [track for track in self._tracks if track.visible and track not in owners.values()]
        return trunks + self._expected(coarse, camera, missed), resting

    def _resting(self, tracks: Iterable[Track]) -> list[Track]:
        queue = sorted(tracks, key=lambda track: track.stamp)[self.settings.measured_per_frame :]
        return [t for t in queue if t.visible and self._stamp - t.stamp <= _LONGEST_REST]

    def _expected(
        self, coarse: DepthFrame, camera: RigidTransform, tracks: list[Track]
    ) -> list[Trunk]:
        """The joints network bridges the frames in which the detector misses someone, or rests."""
        places = [camera.apply_inverse(track.centre + track.drift(self._stamp)) for track in tracks]
        return [
            Trunk(onto_surface(coarse, place), 0.0, track.roll)
            for place, track in zip(places, tracks, strict=True)
            if place[2] > 0.3
        ]

    def _measure(
        self, coarse: DepthFrame, camera: RigidTransform, trunks: list[Trunk], resting: list[Track]
    ) -> list[_Measurement]:
        """Each person once, in the fixed frame."""
        estimates = self._estimator.estimate(
            coarse,
            [trunk.centre for trunk in trunks],
            camera.down,
            [trunk.roll for trunk in trunks],
        )
        measured = [
            _Measurement(one, trunk.centre, _probability(trunk, one))
            for trunk, one in zip(trunks, estimates, strict=True)
            if one.presence >= _STILL_THERE
        ]
        taken, kept = [track.skeleton(self._stamp, camera).joints[TRUNK] for track in resting], []
        for estimate, centre, probability in sorted(measured, key=lambda one: -one.probability):
            if not _is_among(estimate.joints[TRUNK], taken):
                taken.append(estimate.joints[TRUNK])
                placed = estimate._replace(joints=camera.apply(estimate.joints))
                kept.append(_Measurement(placed, camera.apply(centre), probability))
        return kept

    def _assign(self, tracks: list[Track], distances: np.ndarray) -> dict[int, Track]:
        """The track that each column continues, given a row of distances for each track."""
        if not distances.size:
            return {}
        unseen = np.array([self._stamp - track.stamp for track in tracks])[:, None]
        gates = np.minimum(_GATE + _GATE_GROWTH * unseen, _WIDEST_GATE)
        claims = [0.3 if t.id == NO_TRACK else 1.0 if t.visible else _HIDDEN_CLAIM for t in tracks]
        gains = np.array(claims)[:, None] * (distances < gates) * np.exp(-distances / _GATE)
        pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
        return {column: tracks[row] for row, column in pairs if gains[row, column]}

    def _absorb(self, track: Track | None, measurement: _Measurement) -> None:
        estimate, centre, probability = measurement
        if track:
            track.update(estimate, centre, self._stamp)
        else:
            track = Track(estimate, centre, self._stamp)
            self._tracks.append(track)
        if probability >= min(_CREDIBLE, self.settings.min_confidence):
            track.last_credible = self._stamp
        track.visible = self._stamp - track.last_credible < _LONGEST_DOUBT
        if track.id == NO_TRACK and probability >= self.settings.min_confidence:
            track.id = next(self._ids)


def _probability(trunk: Trunk, estimate: Estimate) -> float:
    """That this is a person: the two networks' log odds are averaged, against a prior."""
    belief = math.sqrt(trunk.confidence * estimate.presence)
    doubt = math.sqrt((1 - trunk.confidence) * (1 - estimate.presence))
    return belief / (belief + _ODDS_AGAINST * doubt + 1e-9)


def _is_among(trunk: np.ndarray, others: list[np.ndarray]) -> bool:
    """Two estimates of one person differ more in depth than sideways."""
    if not others:
        return False
    offsets = (np.array(others).reshape(-1, *trunk.shape) - trunk) * (1, 1, 0.55)
    return bool(((offsets * offsets).sum(axis=2) < _SAME_PERSON**2).any())
