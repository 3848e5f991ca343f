"""The networks. Each is sized for a fraction of a millisecond on one CPU core."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from depth_recognition.bodies.inputs import BODY_WINDOW, MASK_SIZE
from depth_recognition.gestures.movements.body_frame import COLUMNS, PLACES, TURN
from depth_recognition.sensing.sampling import CHANNELS
from depth_recognition.sensing.skeleton import JOINT_NAMES, POSTURES
from simulation.hand_shapes import POSES
from simulation.vocabulary import ACTIONS

JOINTS = len(JOINT_NAMES)
HAND_FEATURES = 192


def conv(
    inputs: int, outputs: int, stride: int = 1, kernel: int = 3, padding: int = 1
) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def dense(inputs: int, outputs: int) -> nn.Module:
    layer = nn.Linear(inputs, outputs, bias=False)
    return nn.Sequential(nn.Flatten(), layer, nn.BatchNorm1d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x)


class Exact(nn.Sequential):
    """Layers that stay in float32 while the rest trains in bfloat16, whose steps are too coarse."""

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            return super().forward(x.float())


def halving(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(conv(inputs, outputs, 2), Residual(outputs))


class HandLocator(nn.Module):
    """Is a hand here, is it the right one, and where are its palm, wrist and forearm?"""

    outputs = ("hand", "right", "palm", "wrist", "arm")

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(CHANNELS, 32, 2),
            halving(32, 48),
            halving(48, 96),
            dense(96 * 16, 160),
            Exact(nn.Linear(160, 11)),
        )

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        y = self.layers(x)
        return y[:, 0], y[:, 1], y[:, 2:5] * 0.05, y[:, 5:8] * 0.05, y[:, 8:]


class HandShape(nn.Module):
    """Pose scores, and features that must also place every finger, so they suit untaught shapes."""

    outputs = ("features", "scores", "points")

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            conv(CHANNELS, 16, 3, 3, 0),
            halving(16, 32),
            halving(32, 64),
            halving(64, 96),
            dense(1536, HAND_FEATURES),
        )
        self.scores = nn.Linear(HAND_FEATURES, len(POSES) + 1)
        self.points = nn.Linear(HAND_FEATURES, 21 * 3)

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        features = self.trunk(x)
        return features, self.scores(features), self.points(features).reshape(-1, 21, 3) * 0.04


class PersonDetector(nn.Module):
    """For each cell: is a torso here, how many cells away is its centre, and at what log depth?"""

    outputs = ("cells",)

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(CHANNELS, 32, 4, 4, 0), halving(32, 48))
        self.wide = nn.Sequential(
            halving(48, 96), Residual(96), Residual(96), conv(96, 48, 1, 1, 0)
        )
        self.head = nn.Sequential(conv(48, 48), Exact(nn.Conv2d(48, 4, 1)))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(x)
        return (self.head(fine + functional.interpolate(self.wide(fine), scale_factor=2.0)),)


class JointRegressor(nn.Module):
    """Each joint of the person at the window's centre, as a weighted vote of 12x12 cells.

    Each cell also says which sixteenths of itself are part of that person.
    """

    outputs = ("joints", "confidence", "person", "posture", "mask")

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(CHANNELS, 48, 4, 4, 0), halving(48, 64))
        self.wide = halving(64, 128)
        self.whole = nn.Sequential(halving(128, 128), dense(128 * 9, 256))
        self.spread = nn.Linear(256, 32 * 36, bias=False)
        self.merge = nn.Sequential(conv(128 + 32, 96), Residual(96))
        self.narrow = conv(64, 96, 1, 1, 0)
        self.mixed = conv(96, 64)
        self.votes = Exact(nn.Conv2d(64, 4 * JOINTS, 1))
        self.mask = nn.Sequential(nn.Conv2d(64, 16, 1), nn.PixelShuffle(MASK_SIZE // 12))
        self.summary = Exact(nn.Linear(256, 1 + len(POSTURES)))
        self.trust = Exact(dense(256 + 2 * JOINTS, 96), nn.Linear(96, JOINTS))
        steps = (torch.arange(12) - 5.5) * BODY_WINDOW.width / 12
        down, across = torch.meshgrid(steps, steps, indexing="ij")
        self.cells: Tensor
        self.register_buffer("cells", torch.stack([across, down, 0 * down]).reshape(3, -1))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(x)
        wide = self.wide(fine)
        whole = self.whole(wide)
        wide = self.merge(torch.cat([wide, self.spread(whole).reshape(-1, 32, 6, 6)], dim=1))
        mixed = self.mixed(self.narrow(fine) + functional.interpolate(wide, scale_factor=2.0))
        votes = self.votes(mixed).contiguous().reshape(-1, JOINTS, 4, 144)
        weights, places = votes[:, :, 0].softmax(dim=-1), self.cells + 0.25 * votes[:, :, 1:]
        weighted = places * weights[:, :, None]
        joints = weighted.sum(dim=-1)
        # How far the votes disagree is the best sign of a wrong joint.
        squares = (places.detach() * weighted.detach()).sum(dim=-1)
        doubt = ((squares - joints * joints).sum(dim=-1).clamp(min=0) + 1e-4).log()
        evidence = torch.cat([whole, doubt, weights.amax(dim=-1) * 4], dim=1).detach()
        summary = self.summary(whole)
        outputs = (
            joints,
            self.trust(evidence),
            summary[:, 0],
            summary[:, 1:],
            self.mask(mixed)[:, 0],
        )
        return (*outputs, votes[:, :, 0], places, self.cells) if self.training else outputs


class ActionSpotter(nn.Module):
    """From the last 64 rows of a body: which action is clear by now, whose arm, and since when.

    Training scores every row of a longer input by dilation. In use, strides skip to the last.
    """

    outputs = ("scores", "sides", "ages")

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.first = conv(COLUMNS + PLACES.stop, width, 1, 1, 0)
        self.second = conv(width, width, 1, 1, 0)
        self.wide = nn.ModuleList(nn.Conv2d(width, width, (1, 3), bias=False) for _ in range(5))
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(5))
        self.head = nn.Sequential(
            conv(width, width, 1, 1, 0), nn.Conv2d(width, len(ACTIONS) + 6, 1)
        )

    def forward(self, rows: Tensor) -> tuple[Tensor, ...]:
        """`rows` is (N, COLUMNS, 1, T); rows from before the track began are zero."""
        seen = (rows[:, TURN, :, :-1] ** 2).sum(dim=1, keepdim=True)
        change = seen * (rows[:, PLACES, :, 1:] - rows[:, PLACES, :, :-1]) * 4
        x = self.first(torch.cat([rows[..., 1:] * 2, change.tanh() * 2], dim=1))
        x = x + self.second(x)
        for level, (layer, norm) in enumerate(zip(self.wide, self.norms, strict=True)):
            stride, gap = (1, 2**level) if self.training else (2, 1)
            wider = functional.conv2d(x, layer.weight, None, (1, stride), 0, (1, gap))  # type: ignore[call-overload]
            x = x[..., 2 * gap :: stride] + norm(wider).relu()
        y = self.head(x)[:, :, 0]
        return y[:, :-5], y[:, -5:-2], y[:, -2:]
