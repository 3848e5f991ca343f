"""Turn a public set's original files into clips: `python -m benchmarks.convert SET SOURCE DATA`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from benchmarks.convert.sets import SETS
from depth_recognition.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.convert", description=__doc__)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("source", type=Path, help="the unpacked set; all its folders are searched")
    parser.add_argument("data", type=Path, help="clips go to DATA/SET/<label>/<group>_<take>.npz")
    options = parser.parse_args(arguments)
    folder, count = options.data / options.set, 0
    try:
        for take in SETS[options.set](options.source):
            take.write(folder)
            count += 1
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    print(f"wrote {count} clips to {folder}")


if __name__ == "__main__":
    main()
