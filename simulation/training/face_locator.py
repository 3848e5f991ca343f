"""The network that finds a face and its pose in a head-sized window."""

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from simulation.training.fitting import Batch, Losses
from simulation.training.networks import conv, dense, halving
from simulation.training.portraits import STEPS_A_UNIT
from simulation.training.shards import Example

_BATCH = 64


class FaceLocator(nn.Module):
    """Is a face turned towards this window, where is its origin, and what are its x and y axes?"""

    outputs = ("face", "origin", "axes")

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(conv(4, 24, 2), halving(24, 40), halving(40, 64), conv(64, 80, 2)),
            *(dense(720, 160), nn.Linear(160, 10)),
        )

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        y = self.layers(x)
        return y[:, 0], y[:, 1:4] * 0.05, y[:, 4:]


def batch(sightings: Example, rng: np.random.Generator) -> Batch:
    chosen = rng.integers(len(sightings["head"]), size=_BATCH)
    return sightings["head"][chosen] / np.float32(STEPS_A_UNIT), sightings["place"][chosen].astype(
        "f4"
    )


def losses(outputs: tuple[Tensor, ...], place: Tensor) -> Losses:
    """`place` is 1 for a face, 0 for none or -1 for too close to call; then origin and axes."""
    (face, origin, axes), known, present = outputs, place[:, 0] >= 0, (place[:, 0] > 0).float()
    wrong = functional.binary_cross_entropy_with_logits(face, present, reduction="none")
    return {
        "face": (wrong * known).mean(),
        "origin": 30 * ((origin - place[:, 1:4]).norm(dim=1) * present).mean(),
        "axes": 3 * ((axes - place[:, 4:]).norm(dim=1) * present).mean(),
    }
