"""What makes each face its own, and its expressions."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy import sparse

_PARTS = ("nose", "mouth", "chin", "cheek", "eyes", "eyebrows", "forehead", "head", "asym")
_SPREAD = {"head": 0.15, "asym": 0.22, "nose": 0.35, "forehead": 0.2}
_NOT_SHAPE = re.compile(r"head-(trans|angle)|trans-(in|out)$|asymm-(breast|trunk)")
_ANCESTRIES = "macrodetails/[ac]*male-young"
_TARGET_AXES = 0.1 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # decimetres, y up


@dataclass(frozen=True, eq=False)
class Targets:
    """MakeHuman's shape targets, as offsets of the mesh's flattened vertices."""

    names: list[str]
    offsets: sparse.csc_matrix

    def mixed(self, weights: np.ndarray) -> np.ndarray:
        return (self.offsets @ weights.astype(np.float32)).reshape(-1, 3)


@cache
def _targets(base_indices: tuple[int, ...], *patterns: str) -> Targets:
    root = Path(str(files("anny"))) / "data" / "mpfb2" / "targets"
    paths = [path for pattern in patterns for path in sorted(root.glob(f"{pattern}.target.gz"))]
    names, columns = [], []
    for path in paths:
        name = f"{path.parent.name}/{path.name.removesuffix('.target.gz')}"
        if not _NOT_SHAPE.search(name):
            rows, offsets = np.loadtxt(path, ndmin=2), np.zeros((20_000, 3), np.float32)
            offsets[rows[:, 0].astype(int)] = rows[:, 1:] @ _TARGET_AXES
            names.append(name)
            columns.append(sparse.csc_matrix(offsets[list(base_indices)].reshape(-1, 1)))
    return Targets(names, sparse.hstack(columns, format="csc"))


class FaceShaper:
    """`base_indices` numbers the mesh's vertices as MakeHuman does; `head` weighs them 0 to 1."""

    def __init__(self, base_indices: np.ndarray, head: np.ndarray) -> None:
        indices = tuple(base_indices.tolist())
        self._shapes = _targets(indices, *(f"{part}/*" for part in _PARTS))
        self._ancestries = _targets(indices, _ANCESTRIES)
        self._expressions = _targets(indices, "expression/units/caucasian/*")
        self._head = head
        self._moved = np.flatnonzero(head > 0.01)
        traits = [re.sub("/[lr]-", "/", name) for name in self._shapes.names]
        self._traits = np.unique(traits, return_inverse=True)[1]
        self._spreads = np.array([_SPREAD.get(name.split("/")[0], 0.3) for name in traits])
        moods = [re.sub("left|right", "", name) for name in self._expressions.names]
        self._moods = np.unique(moods, return_inverse=True)[1]
        smile = "corner-puller", "upward-retraction"
        self._smile = [moods.index(f"caucasian/mouth-{name}") for name in smile]
        self._jaw = moods.index("caucasian/mouth-open")

    def individual(self, skin: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The skin with a face of its own. Smooth random bumps add what the targets lack."""
        weights = np.maximum(rng.normal(0, 1, len(self._traits))[self._traits], 0) * self._spreads
        bumps = self.ripples(skin, rng, ((18, 0.001), (45, 0.0009), (100, 0.00055)), True)
        bumps += self.ripples(skin, rng, ((25, 0.0006), (70, 0.0004)))
        ancestry = self._ancestries.mixed(np.repeat(rng.dirichlet([0.4] * 3) - 1 / 3, 2) / 2)
        bumps += (ancestry - np.average(ancestry, 0, self._head)) * self._head[:, None]
        return skin + self._shapes.mixed(weights * rng.uniform(0.7, 1.3)) + bumps

    def expression(self, skin: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        count = len(self._moods)
        strength = rng.choice([0.15, 0.5, 1.0], p=(0.5, 0.3, 0.2))
        weights = (strength * rng.random(count) * (rng.random(count) < 0.25))[self._moods]
        weights[self._jaw] = rng.uniform(0.2, 1.1) if rng.random() < 0.12 else 0.15 * rng.random()
        if rng.random() < 0.25:
            weights[self._smile] = rng.uniform(0.2, (1.3, 0.9))
        offsets = self._expressions.mixed(weights)
        if weights.max() > 0.5:  # flesh bulges around whatever moves, in each person's own way
            moved = np.sqrt(np.linalg.norm(offsets, axis=1, keepdims=True).clip(max=0.004) / 0.004)
            offsets += moved * self.ripples(skin, rng, ((50, 0.0022),), rng.random() < 0.8)
        return offsets

    def ripples(
        self,
        skin: np.ndarray,
        rng: np.random.Generator,
        bands: tuple[tuple[float, float], ...],
        symmetric: bool = False,
    ) -> np.ndarray:
        """A random field on the head; each band is (radians a metre, metres of amplitude)."""
        rates, sizes = np.repeat(bands, 12, axis=0).T
        points, waves = skin[self._moved].astype(np.float32), rng.normal(0, rates, (3, len(rates)))
        side = np.tanh(points[:, 0] / 0.015)
        if symmetric:
            points[:, 0] = np.hypot(points[:, 0], 0.006)
        phases = points @ waves.astype(np.float32) + rng.uniform(0, 6.3, len(rates)).astype("f4")
        field = np.sin(phases) @ (rng.normal(0, sizes, (3, len(rates))).T / 6**0.5).astype("f4")
        if symmetric:
            field[:, 0] *= side
        offsets = np.zeros(skin.shape, np.float32)
        offsets[self._moved] = field * self._head[self._moved, None]
        return offsets
