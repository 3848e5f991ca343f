"""People whose traits are known, for testing all that lies around the identity networks."""

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.identity.evidence import BONES, FACE, SHAPE, Observation, Viewpoint, gaussian
from depth_recognition.identity.gallery.store import Gallery, Visit
from depth_recognition.identity.model import IdentityModel
from depth_recognition.sensing.skeleton import BONES as LINKS, Skeleton

EMBEDDING_SIZE = 24
TINY = IdentityModel(
    {f"{kind}_wander": np.full(EMBEDDING_SIZE, 0.02) for kind in (FACE, SHAPE, BONES)}
)


def traits(who):
    return np.random.default_rng(who).normal(0, 1, EMBEDDING_SIZE)


def evidence(who, cue=SHAPE, precision=40.0):
    return {cue: gaussian(traits(who), np.full(EMBEDDING_SIZE, precision))}


def gallery_of(path, **people):
    gallery = Gallery(path)
    gallery.add(TINY, [Visit(name, evidence(who)) for name, who in people.items()])
    return gallery


def body(who, track_id, x=0.0, z=2.0):
    """The confidences smuggle in who it is, for `shape_looks`."""
    joints = np.tile([x, 0.0, z], (20, 1))
    return Body(Skeleton(track_id, joints, np.full(20, who), "standing"))


def observe_shape(_, seen):
    values = evidence(int(seen.skeleton.confidence[0]), precision=5.0)[SHAPE]
    return [Observation(SHAPE, Viewpoint.of_body(seen.skeleton), values)]


def walk(who, take, frames=90):
    """(frames, 20, 3) joints of a stick figure with its own bone lengths, swaying noisily."""
    directions = np.random.default_rng(0).normal(0, 1, (len(LINKS), 3))
    lengths = 0.25 * np.exp(np.random.default_rng(who).normal(0, 0.06, len(LINKS)))
    rng, joints = np.random.default_rng([who, take]), np.tile([0.0, -0.5, 3.0], (frames, 20, 1))
    sway = 0.3 * np.sin(np.arange(frames) / 4 + rng.uniform(0, 6))[:, None]
    for (start, end), direction, length in zip(LINKS, directions, lengths, strict=True):
        bone = direction + sway * direction[::-1]
        joints[:, end] = joints[:, start] + length * bone / np.linalg.norm(bone, axis=1)[:, None]
    return joints + rng.normal(0, 0.01, joints.shape)
