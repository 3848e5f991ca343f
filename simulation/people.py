"""Seeded people in their rest pose: build, face, hair and clothes, on `anny`'s CC0 mesh.

Body axes: x to the person's left, y behind them, z up.
"""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from simulation.faces import FaceShaper

KINDS = ("child", "adult", "old")
TRAINING_SEEDS = range(800)
HELD_OUT_SEEDS = range(10_000, 10_100)
_INFLUENCES = 4
_UNDER_A_TOP = ("spine", "clavicle", "shoulder", "upperarm", "root")
_UNDER_TROUSERS = ("pelvis", "upperleg", "lowerleg")


@dataclass(frozen=True, eq=False)
class Template:
    """What all people share: triangles, bones, and the bones that move each vertex."""

    faces: np.ndarray
    bone: dict[str, int]
    parents: np.ndarray
    influences: np.ndarray
    weights: np.ndarray
    smoothing: Any

    def share(self, *prefixes: str) -> np.ndarray:
        """How much of each vertex belongs to the bones whose names start so."""
        chosen = np.array([name.startswith(prefixes) for name in self.bone])
        return (self.weights * chosen[self.influences]).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Person:
    kind: str
    height: float
    vertices: np.ndarray
    heads: np.ndarray  # where each bone starts
    tips: dict[str, np.ndarray]  # where the last bone of each finger ends
    stoop: float
    hem: float  # how far a coat or skirt hangs: 0 none, 1 at the knees
    long_hair: bool
    backpack: bool


@cache
def _anny() -> Any:
    import anny

    return anny.Anny(local_changes="default", skinning_method="lbs").float()


@cache
def template() -> Template:
    model = _anny()
    weights, faces = model.vertex_bone_weights.numpy(), model.faces.numpy().astype(np.int32)
    strongest = np.argsort(-weights, axis=1)[:, :_INFLUENCES]
    weights = np.take_along_axis(weights, strongest, axis=1)
    edges = sparse.csr_matrix((np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, 1).ravel())))
    edges = edges + edges.T
    return Template(
        faces,
        {name: index for index, name in enumerate(model.bone_labels)},
        np.array(model.bone_parents),
        np.take_along_axis(model.vertex_bone_indices.numpy(), strongest, axis=1),
        weights / weights.sum(axis=1, keepdims=True),
        sparse.diags(1 / np.asarray(edges.sum(axis=1)).ravel()) @ edges,
    )


@cache
def garments() -> np.ndarray:
    """(3, faces): whether each triangle lies under the top, the trousers and the hair."""
    mesh, (_, skin, heads, _) = template(), build(0)
    shares = (
        mesh.share(*_UNDER_A_TOP, "lowerarm"),
        mesh.share(*_UNDER_TROUSERS),
        _scalp(skin, heads),
    )
    return np.array(shares)[:, mesh.faces[:, 0]] > 0.5


@cache
def face_shaper() -> FaceShaper:
    return FaceShaper(_anny().base_mesh_vertex_indices.numpy(), template().share("head", "eye"))


@lru_cache(maxsize=2)
def build(seed: int) -> tuple[str, np.ndarray, np.ndarray, float]:
    """A person's kind, bare skin with a plain face, bone heads and stoop."""
    rng = np.random.default_rng([seed, 0])
    kind = str(rng.choice(KINDS, p=(0.13, 0.72, 0.15)))
    age = {"child": (0.25, 0.5), "adult": (0.62, 0.85), "old": (0.88, 1.0)}[kind]
    phenotype = {
        "gender": rng.beta(0.4, 0.4),
        "age": rng.uniform(*age),
        "muscle": rng.beta(2, 2),
        "weight": rng.beta(1.6, 1.6),
        "height": np.clip(rng.normal(0.4, 0.07), 0.22, 0.6),
        "proportions": rng.random(),
    }
    traits: dict[str, float] = {}
    changes = {}
    for label in _anny().local_change_labels:
        if "trans" not in label and "angle-out" not in label:
            trait = label.removeprefix("l-").removeprefix("r-")
            spread = 0.35 if "hand" in label else 0.2
            changes[label] = traits.setdefault(trait, float(rng.normal(0, spread)))
    rest = _anny()(
        phenotype_kwargs={name: float(value) for name, value in phenotype.items()},
        local_changes_kwargs=changes,
    )
    skin, heads = (
        rest[key][0].numpy().astype(float) for key in ("rest_vertices", "rest_bone_heads")
    )
    stoop = rng.uniform(0.15, 0.55) if kind == "old" else rng.uniform(-0.05, 0.1)
    return kind, skin, heads, stoop


@lru_cache(maxsize=1024)
def person(seed: int, outfit: int = 0) -> Person:
    """The same seed is the same person; another `outfit` changes their clothes and hair."""
    kind, skin, heads, stoop = build(seed)
    skin = face_shaper().individual(skin, np.random.default_rng([seed, 2]))
    wardrobe = np.random.default_rng([seed, 1, outfit])
    return Person(
        kind,
        float(np.ptp(skin[:, 2])),
        _dressed(skin, heads, wardrobe).astype(np.float32),
        heads,
        _fingertips(skin, heads),
        stoop,
        hem=wardrobe.choice([0, 0.35, 0.9, 1.6], p=(0.5, 0.3, 0.14, 0.06)),
        long_hair=wardrobe.random() < 0.25,
        backpack=wardrobe.random() < 0.08,
    )


def _fingertips(skin: np.ndarray, heads: np.ndarray) -> dict[str, np.ndarray]:
    mesh = template()
    return {
        name: heads[index] + 1.5 * (skin[mesh.share(name) > 0.6].mean(axis=0) - heads[index])
        for name, index in mesh.bone.items()
        if name.startswith("finger") and "-3." in name
    }


def _scalp(skin: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """How much hair grows at each vertex."""
    _, behind, above = (skin - heads[template().bone["eye.L"]]).T
    return np.clip((above + 0.7 * behind - 0.04) / 0.03, 0, 1) * template().share("head")


def _dressed(skin: np.ndarray, heads: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Smooth away the anatomy under clothes and hair, then push them out, with folds."""
    mesh = template()
    top, trousers = (
        rng.uniform(0.004, 0.024) + 0.02 * (rng.random() < 0.2),
        rng.uniform(0.004, 0.03),
    )
    thickness = (
        top * mesh.share(*_UNDER_A_TOP)
        + top * rng.choice([0, 0.8]) * mesh.share("lowerarm")
        + trousers * mesh.share(*_UNDER_TROUSERS)
        + 0.01 * mesh.share("foot", "toe")
        + rng.uniform(0, 0.002) * mesh.share("wrist", "meta", "finger")
        + rng.uniform(0.002, 0.03) * _scalp(skin, heads)
    )
    smooth = skin
    for _ in range(6):
        smooth = mesh.smoothing @ smooth
    corners = smooth[mesh.faces]
    face_normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.zeros_like(skin)
    for axis in range(3):
        normals[:, axis] = np.bincount(mesh.faces.ravel(), face_normals[:, axis].repeat(3))
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    folds = np.sin(skin @ rng.normal(0, 22, (3, 8)) + rng.uniform(0, 6.3, 8)).sum(axis=1) / 5
    covered = np.clip(thickness / 0.012, 0, 1)[:, None]
    return skin + covered * (smooth - skin) + normals * (thickness * (1.2 + folds))[:, None]
