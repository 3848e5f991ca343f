"""Rendered examples, kept on disk so that training can resume."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from depth_recognition.storage import written_atomically
from simulation.training.recipes import fingerprint

Example = dict[str, np.ndarray]
Maker = Callable[..., Iterator[Example]]


def rendered(
    work: Path, count: int, maker: Maker, captures: Sequence[Path] | None = None
) -> Example:
    """The examples of `count` seeded shards, stacked by key; missing shards are rendered.

    Their folder is named after the code that makes them, so an older simulator's are never used.
    """
    folder = work / f"{maker.__name__}-{fingerprint([maker.__module__], captures or ())}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{index}.npz" for index in range(count)]
    if missing := [path for path in paths if not path.exists()]:
        render = partial(_render_shard, maker, () if captures is None else (captures,))
        # The first fills the caches of people and motions, which the workers then inherit.
        render(missing[0])
        with get_context("fork").Pool() as pool:
            for path in pool.imap(render, missing[1:]):
                print(f"rendered {path}", flush=True)
    shards = [np.load(path) for path in paths]
    return {key: _stacked(shard[key] for shard in shards) for key in shards[0]}


def _stacked(parts: Iterator[np.ndarray]) -> np.ndarray:
    """It grows in place, where `np.concatenate` would need the memory twice."""
    whole = next(parts).copy()
    for part in parts:
        whole.resize((len(whole) + len(part), *whole.shape[1:]), refcheck=False)
        whole[-len(part) :] = part
    return whole


def _render_shard(maker: Maker, arguments: tuple, path: Path) -> Path:
    made = list(
        maker(np.random.default_rng([int(path.stem), *maker.__name__.encode()]), *arguments)
    )
    with written_atomically(path) as file:
        np.savez(file, **{key: np.stack([one[key] for one in made]) for key in made[0]})
    return path
