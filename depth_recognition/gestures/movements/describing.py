"""What a taught action model needs to know of one person in one frame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property

import numpy as np

from depth_recognition.bodies.crops import Body
from depth_recognition.bodies.estimation import BodyEstimator
from depth_recognition.bodies.inputs import onto_surface
from depth_recognition.h3df.regions import BODY, Described, Region
from depth_recognition.sensing.frames import DepthFrame
from depth_recognition.sensing.placement import rolled
from depth_recognition.sensing.sampling import coarse_view
from depth_recognition.sensing.skeleton import Skeleton

_SURE = 0.5


class BodyDescriber:
    """For the whole-body region, another tracker's joints are read again from the depth.

    Such trackers lose arms that come near the body, and a model taught with one skeleton source
    then serves with any other.
    """

    def __init__(self, region: Region) -> None:
        self.region = region

    @cached_property
    def _estimator(self) -> BodyEstimator:
        return BodyEstimator()

    def look(self, body: Body) -> tuple[Skeleton, np.ndarray]:
        """The joints to go by, and the region's patches."""
        skeleton = body.skeleton
        if self.region.name == BODY and body.crop and skeleton.is_foreign:
            skeleton = _reread(self._estimator, coarse_view(body.crop), skeleton)
        return skeleton, self.region.patches(body.crop, skeleton)

    def describe(self, body: Body) -> tuple[Skeleton, np.ndarray]:
        skeleton, patches = self.look(body)
        return skeleton, self.region.describe(patches)


describer_of = cache(BodyDescriber)


def describe_bodies(
    bodies: Sequence[Body], regions: Iterable[Region]
) -> tuple[list[Skeleton], Described]:
    """The joints to go by, and each distinct region of each body, by the body's index."""
    skeletons, described = [body.skeleton for body in bodies], {}
    for region in dict.fromkeys(regions):
        for index, body in enumerate(bodies):
            skeleton, described[index, region] = describer_of(region).describe(body)
            if skeleton is not body.skeleton:
                skeletons[index] = skeleton
    return skeletons, described


def _reread(estimator: BodyEstimator, coarse: DepthFrame, skeleton: Skeleton) -> Skeleton:
    if not (centre := skeleton.trunk)[2] > 0.3:
        return skeleton
    down = rolled(coarse.roll).down
    (estimate,) = estimator.estimate(coarse, [onto_surface(coarse, centre)], down)
    doubtful = min(estimate.presence, estimate.confidence[:4].mean()) < _SURE
    if doubtful and (trunks := estimator.find_trunks(coarse, down)):
        nearest = min(trunks, key=lambda trunk: math.dist(trunk.centre, centre))
        (estimate,) = estimator.estimate(coarse, [nearest.centre], down)
    if estimate.presence < _SURE:
        return skeleton
    return replace(skeleton, joints=estimate.joints, confidence=estimate.confidence)
