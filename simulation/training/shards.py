"""Rendered examples, kept on disk so that training can resume."""

from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from depth_recognition.recordings.archives import written_atomically

Example = dict[str, np.ndarray]
Maker = Callable[[np.random.Generator], Iterator[Example]]


def rendered(folder: Path, count: int, examples: Maker) -> Example:
    """The examples of `count` seeded shards, stacked by key; missing shards are rendered."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{index}.npz" for index in range(count)]
    with get_context("fork").Pool() as pool:
        missing = [path for path in paths if not path.exists()]
        for path in pool.imap(partial(render_shard, examples), missing):
            print(f"rendered {path}", flush=True)
    shards = [np.load(path) for path in paths]
    return {key: np.concatenate([shard[key] for shard in shards]) for key in shards[0]}


def render_shard(examples: Maker, path: Path) -> Path:
    made = list(examples(np.random.default_rng([int(path.stem), *path.parent.name.encode()])))
    with written_atomically(path) as file:
        np.savez(file, **{key: np.stack([one[key] for one in made]) for key in made[0]})
    return path
