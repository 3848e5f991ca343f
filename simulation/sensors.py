"""What three kinds of depth camera make of an exact depth image."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numba import njit

from simulation.flaws import Flaws, blotches, smooth_noise
from simulation.render import FAR

# Focal length in pixels, and image size, of a typical camera of each kind.
SENSORS = {
    "structured_light": (575.0, (640, 480)),
    "time_of_flight": (365.0, (512, 424)),
    "stereo": (425.0, (640, 480)),
}


@dataclass(frozen=True)
class Sensor:
    """One camera. `roughness` scales its noise: 1 is typical of its kind."""

    kind: str
    roughness: float = 1.0
    baseline: float = 0.075  # metres from the projector or second lens; the sign is the side
    filtered: bool = True  # whether its driver drops or smooths doubtful edge pixels
    flaws: Flaws = field(default_factory=Flaws)

    @classmethod
    def random(cls, rng: np.random.Generator, kind: str | None = None) -> Sensor:
        kind = kind or str(rng.choice(list(SENSORS), p=(0.45, 0.27, 0.28)))
        baseline = rng.uniform(0.04, 0.085) * rng.choice([-1, 1])
        return cls(kind, float(np.exp(rng.uniform(-0.9, 0.6))), baseline, rng.random() < 0.6)

    @classmethod
    def flawed(cls, rng: np.random.Generator) -> Sensor:
        """A random one, in random light and behind a random driver."""
        return replace(cls.random(rng), flaws=Flaws.random(rng))

    def measure(
        self,
        depth: np.ndarray,
        focal: float,
        rng: np.random.Generator,
        darkness: np.ndarray | None = None,
    ) -> np.ndarray:
        """Exact metres, rendered at any `focal` length, to this sensor's uint16 millimetres."""
        pixel = focal / SENSORS[self.kind][0]  # the size of the sensor's pixel in the render

        def noise(grain: float) -> np.ndarray:
            """Unit noise that is smooth over `grain` of the sensor's pixels."""
            return smooth_noise(depth.shape, grain * pixel, rng)

        def odd(size: float) -> int:
            return 2 * int(size * pixel / 2 + rng.random() * 0.999) + 1

        rough, flight = self.roughness, self.kind == "time_of_flight"
        shake = np.float32(pixel * rough**0.5 * (0.3 if flight else 0.9))
        z = _displaced(depth, noise(4) * shake, noise(4) * shake)
        if flight:
            edge = _edges(z)
            mixed = 1 / cv2.GaussianBlur(1 / z, (3, 3), 0.6 * pixel + 0.1)
            z = np.where(edge & (noise(1) > 0.3), mixed, z)
            z = z + noise(1) * (0.001 + 0.0009 * z) * rough
            lost = edge & (noise(1) > 1.3 - 2.2 * pixel * self.filtered)
            lost |= noise(1) + noise(60) > 5.5 - 0.6 * z
        else:
            # Matching windows bridge narrow gaps, lose thin things and fatten what is near.
            window = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (odd(4.5 * rough**0.5),) * 2)
            z = cv2.dilate(cv2.erode(z, window), window)
            z = cv2.erode(
                z, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (odd(rng.uniform(0, 5)),) * 2)
            )
            if (size := min(odd(6), 5)) > 1:
                z = cv2.medianBlur(z, size)
            lost = _shadow(z, self.baseline * focal) | (_edges(z) & (noise(5) > 1.5 - 0.5 * rough))
            if self.kind == "stereo":
                if self.filtered:
                    z = 1 / cv2.GaussianBlur(1 / z, (0, 0), 1.8 * pixel * rough + 0.1)
                    lost &= noise(15) > 0.8
                z = z + (noise(9) * 0.0022 + noise(35) * 0.003) * rough * z * z
            else:
                smooth = cv2.GaussianBlur(z, (0, 0), 1.6 * pixel + 0.1)
                z = np.where(np.abs(smooth - z) < 0.01 * z, smooth, z)
                z = 1 / (np.round(350 / z + noise(4) * 0.35 * rough).clip(1) / 350)
        lost |= noise(25) > 3.3 - 0.5 * rough  # dark and shiny surfaces
        lost |= (depth >= FAR) | (z > 9) | (z < 0.3)
        if darkness is not None and darkness.any():
            z = z + noise(2) * darkness * 0.008 * z
            lost |= blotches(z.shape, pixel * np.exp(rng.uniform(0.5, 3.3)), rng) < darkness
        return self.flaws.spoil(np.where(lost, 0, z * 1000 + 0.5).astype(np.uint16), pixel, rng)


def _edges(z: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(z, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0.04 + 0.04 * z


def _displaced(z: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    rows, columns = (np.arange(side, dtype=np.float32) for side in z.shape)
    return cv2.remap(
        z,
        across + columns,
        down + rows[:, None],
        cv2.INTER_NEAREST,
        borderMode=cv2.BORDER_REPLICATE,
    )


@njit(cache=True)
def _shadow(z: np.ndarray, disparity_at_one_metre: float) -> np.ndarray:
    """The pixels that nearer surfaces hide from the projector."""
    height, width = z.shape
    hidden = np.zeros(z.shape, np.bool_)
    for row in range(height):
        reached = -np.inf
        for step in range(width):
            column = step if disparity_at_one_metre > 0 else width - 1 - step
            seen_at = step + abs(disparity_at_one_metre) / z[row, column]
            hidden[row, column] = seen_at < reached - 0.5
            reached = max(reached, seen_at)
    return hidden
