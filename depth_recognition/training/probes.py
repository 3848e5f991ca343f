"""What a whole recording shows of its person, be it a full scene, a face crop or joints alone."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from depth_recognition.bodies.crops import Body, bodies_in
from depth_recognition.bodies.tracker import BodyTracker
from depth_recognition.identity.evidence import Evidence, Observation
from depth_recognition.identity.face.alignment import Face
from depth_recognition.identity.model import OWN_TRACKER, RECORDED, IdentityModel
from depth_recognition.identity.paper import curves, method
from depth_recognition.identity.paper.method import cumulated_lengths
from depth_recognition.identity.paper.super_resolution import FaceViews
from depth_recognition.recordings.recording import Moment
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.skeleton import NO_TRACK, Skeleton

_EVERY_FRAME, _LOOK_PERIOD = 30, 0.12  # frames at the start, and seconds between those after them
_RUN = 30
_ROOM_FOR_A_BODY = 0.7  # metres that the image must span; less is a crop


@dataclass(eq=False)
class Probe:
    """One person in one recording. `others` is whether anyone else was in view with them."""

    source: str = OWN_TRACKER
    observations: list[Observation] = field(default_factory=list)
    skeletons: list[Skeleton] = field(default_factory=list)
    stamps: list[float] = field(default_factory=list)
    face_views: FaceViews = field(default_factory=FaceViews)
    paper: Evidence = field(default_factory=dict)
    others: bool = False

    def evidence(self, model: IdentityModel) -> Evidence:
        """`model` may have a background that the reader's lacked."""
        seen = model.no_observations()
        seen.add(self.observations)
        for start in range(0, len(self.skeletons), _RUN):
            seen.add(model.observe_joints(self.skeletons[start : start + _RUN], self.source))
        return seen.evidence() | self.paper

    @property
    def prominence(self) -> float:
        return sum(1 / max(one.trunk[2], 0.3) ** 2 for one in self.skeletons)


class ProbeReader:
    """With `paper`, it also makes that method's sample. `source` names recorded joints' tracker."""

    def __init__(self, model: IdentityModel, paper: bool = False, source: str = RECORDED) -> None:
        self.model, self._paper, self._source = model, paper, source
        self._tracker = BodyTracker()

    def read(self, moments: Iterable[Moment]) -> Probe:
        """Where several people are in view at once, the one who is nearest for longest."""
        self._tracker.reset()
        tracks, alone, looked = dict[int, Probe](), Probe(), -math.inf
        for index, moment in enumerate(moments):
            skeletons, frame = self._skeletons(moment), moment.frame
            if index >= _EVERY_FRAME and 0 <= moment.stamp - looked < _LOOK_PERIOD:
                frame = None
            looked = moment.stamp if frame else looked
            alone.others |= len(skeletons) > 1
            source = OWN_TRACKER if moment.skeletons is None else self._source
            bodies: list[Body | None] = [*bodies_in(frame, skeletons)]
            for body in bodies or [None]:
                track = body.skeleton.track_id if body else NO_TRACK
                owners = [alone, tracks.setdefault(track, Probe(others=True))]
                self._add(owners, body, frame if len(skeletons) < 2 else None, moment.stamp, source)
        chosen = max(tracks.values(), key=lambda one: one.prominence) if alone.others else alone
        if self._paper:
            chosen.paper = self._paper_sample(chosen)
        return chosen

    def _skeletons(self, moment: Moment) -> list[Skeleton]:
        if moment.skeletons is not None:
            return moment.skeletons
        assert moment.frame
        return [
            one
            for one in self._tracker.track(moment.frame)
            if max(moment.frame.depth.shape) * one.trunk[2]
            > _ROOM_FOR_A_BODY * moment.frame.intrinsics.fx
        ]

    def _add(
        self,
        owners: list[Probe],
        body: Body | None,
        searchable: DepthFrame | None,
        stamp: float,
        source: str,
    ) -> None:
        upright = body.upright() if body else None
        frame, face = self._face(body, upright, searchable)
        observations = [self.model.observe_face(face)] if face else []
        observations += self.model.observe_shape(upright) if upright else []
        for probe in owners:
            probe.observations += observations
            if body:
                probe.source = source
                probe.skeletons.append(body.skeleton)
                probe.stamps.append(stamp)
            if frame and face and self._paper:
                probe.face_views.add(frame, face)

    def _face(
        self, body: Body | None, upright: Body | None, searchable: DepthFrame | None
    ) -> tuple[DepthFrame | None, Face | None]:
        if upright and (face := self.model.face_of(upright)):
            return upright.crop, face
        face = self.model.faces.anywhere(searchable) if searchable else None
        if face and body and np.linalg.norm(face.transform.position - body.skeleton["head"]) > 0.4:
            return None, None  # it is someone else's, whom the tracker missed
        return searchable, face

    def _paper_sample(self, probe: Probe) -> Evidence:
        views, run = probe.face_views, probe.skeletons
        return method.sample(
            curves.describe(views.super_resolved(self.model.faces.mean_face))
            if views.views
            else None,
            cumulated_lengths(run, probe.stamps) if run else None,
            probe.source,
        )
