"""Rendered examples, kept on disk so that training can resume."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

Example = dict[str, np.ndarray]


def rendered(
    folder: Path, count: int, examples: Callable[[np.random.Generator], Iterator[Example]]
) -> Example:
    """The examples of `count` seeded shards, stacked by key; missing shards are rendered."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{index}.npz" for index in range(count)]
    for index, path in enumerate(paths):
        if not path.exists():
            made = list(examples(np.random.default_rng([index, *folder.name.encode()])))
            with path.with_suffix(".part").open("wb") as file:
                np.savez(file, **{key: np.stack([one[key] for one in made]) for key in made[0]})
            path.with_suffix(".part").replace(path)
            print(f"rendered {folder.name} {index + 1}/{count}", flush=True)
    shards = [np.load(path) for path in paths]
    return {key: np.concatenate([shard[key] for shard in shards]) for key in shards[0]}
