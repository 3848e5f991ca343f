"""The identity model: it turns a sight of someone into evidence."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.identity.body.joint_metric import JointMetric
from depth_recognition.identity.body.shape import BodyEmbedding, measure
from depth_recognition.identity.evidence import (
    BONES,
    FACE,
    JOINTS,
    SHAPE,
    Observation,
    Observations,
    Viewpoint,
    from_source,
    gaussian,
)
from depth_recognition.identity.face.alignment import Face
from depth_recognition.identity.face.embedding import FaceDescriber, FaceEmbedding
from depth_recognition.identity.face.finding import FaceFinder
from depth_recognition.models.files import ModelFile
from depth_recognition.sensing import skeleton as skeletons
from depth_recognition.sensing.frames import BLANK
from depth_recognition.sensing.skeleton import JOINT, Skeleton
from depth_recognition.sensing.transforms import RigidTransform

TASK = "identity"
OWN_TRACKER, RECORDED = "body_tracker", "recording"
_SPANS = np.array(
    [
        *skeletons.BONES,
        *((JOINT[f"left_{joint}"], JOINT[f"right_{joint}"]) for joint in ("shoulder", "hip")),
    ]
)
_TRUSTED_JOINT = 0.5
Arrays = dict[str, np.ndarray]


def log_spans(joints: np.ndarray) -> np.ndarray:
    """The log length of each bone of (..., 20, 3) joints, and of the shoulders and hips."""
    spans = joints[..., _SPANS[:, 0], :] - joints[..., _SPANS[:, 1], :]
    return np.log(np.linalg.norm(spans, axis=-1) + 0.01)


@dataclass(frozen=True, eq=False)
class IdentityModel:
    """`base` is what the simulator made. `refinements` is what a background added, by cue."""

    base: Arrays
    refinements: dict[str, Arrays] = field(default_factory=dict)

    @classmethod
    def shipped(cls) -> IdentityModel:
        return cls(ModelFile.shipped(TASK).arrays)

    @cached_property
    def faces(self) -> FaceFinder:
        return FaceFinder(self.base["locator"], self.base["mean_face"])

    @cached_property
    def joint_metrics(self) -> dict[str, JointMetric]:
        return {
            cue: JointMetric(**arrays)
            for cue, arrays in self.refinements.items()
            if cue.startswith(JOINTS)
        }

    @cached_property
    def _face_describer(self) -> FaceDescriber:
        traits = FaceEmbedding(
            *(self.base[f"{FACE}_{part.name}"] for part in fields(FaceEmbedding))
        )
        return FaceDescriber(traits, self.base["mean_face"])

    @cached_property
    def _body_embedding(self) -> BodyEmbedding:
        return BodyEmbedding(*(self.base[f"{SHAPE}_{part.name}"] for part in fields(BodyEmbedding)))

    @cached_property
    def _estimator(self) -> BodyEstimator:
        return BodyEstimator()

    def same_as(self, other: IdentityModel) -> bool:
        ours, theirs = (
            {
                (part, name): array.tobytes()
                for part, arrays in ({"": one.base} | one.refinements).items()
                for name, array in arrays.items()
            }
            for one in (self, other)
        )
        return ours == theirs

    def warm_up(self) -> None:
        """Load the networks and kernels now, so that the first visitor does not wait for them."""
        ahead = np.array([0, 0, 0.6])
        self.faces.near(BLANK, ahead)
        self._estimator.warm_up()
        self.observe_face(self.faces.mean_face.align(BLANK, RigidTransform(np.eye(3), ahead)))

    def no_observations(self) -> Observations:
        return Observations({kind: self.base[f"{kind}_wander"] for kind in (FACE, SHAPE, BONES)})

    def face_of(self, body: Body) -> Face | None:
        return self.faces.near(body.crop, body.skeleton["head"]) if body.crop else None

    def observe_face(self, face: Face) -> Observation:
        return Observation(FACE, Viewpoint.of_face(face), self._face_describer.evidence(face))

    def observe_shape(self, body: Body) -> list[Observation]:
        """Nothing, unless a good part of the body is in view."""
        if body.crop is None or (measures := measure(self._estimator, body)) is None:
            return []
        return [
            Observation(
                SHAPE, Viewpoint.of_body(body.skeleton), self._body_embedding.evidence(measures)
            )
        ]

    def observe_joints(self, run: list[Skeleton], source: str) -> list[Observation]:
        """For successive skeletons of one person. Ours tell nothing that the depth does not."""
        if not run or not run[-1].is_foreign:
            return []
        trusted = np.array([one.confidence >= _TRUSTED_JOINT for one in run])
        joints = np.where(trusted[..., None], [one.joints for one in run], np.nan)
        usual, spread, precision = self.base["bone_lengths"]
        traits = (log_spans(joints) - usual) / spread
        seen = np.isfinite(traits)
        lengths = gaussian(np.where(seen, traits, 0), seen * precision).mean(axis=0)
        viewpoint, cue = Viewpoint.of_body(run[-1]), from_source(JOINTS, source)
        observations = (
            [Observation(from_source(BONES, source), viewpoint, lengths)] if seen.any() else []
        )
        if cue in self.joint_metrics and len(rows := self.joint_metrics[cue].embed(joints)):
            observations.append(Observation(cue, viewpoint, rows.sum(axis=0)))
        return observations
