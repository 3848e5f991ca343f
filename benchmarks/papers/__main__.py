"""Both papers' tables and figures: `python -m benchmarks.papers DATA [-o FOLDER] [--only NAME]`."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.papers import movements, people, poses
from benchmarks.papers.results import Result
from depth_recognition.errors import InputError


class Experiment(NamedTuple):
    """It runs on the first choice of `sets` that DATA has; a choice has a folder an argument."""

    run: Callable[..., Iterable[Result]]
    sets: Sequence[str]


_HANDS = ("ntu_digits", "asl_letters")
EXPERIMENTS = {
    "orientation": Experiment(poses.orientation, _HANDS),
    "resolution": Experiment(poses.resolution, _HANDS),
    "normals": Experiment(poses.normals, _HANDS),
    "pose-grid": Experiment(poses.grid, _HANDS),
    "digits": Experiment(poses.digits, ["ntu_digits"]),
    "letters": Experiment(poses.letters, ["asl_letters"]),
    "motion-grid": Experiment(movements.grid, ["msr_gesture3d"]),
    "partition": Experiment(movements.partitions, ["msr_gesture3d"]),
    "motions": Experiment(movements.motions, ["msr_gesture3d"]),
    "actions": Experiment(movements.actions, ["msr_action3d"]),
    "faces": Experiment(people.faces, ["idfa_faces"]),
    "stills": Experiment(people.stills, ["rap3df_faces"]),
    "skeletons": Experiment(people.skeletons, ["kgbd_walks"]),
    "fusion": Experiment(people.fusion, ["idfa_faces and kgbd_walks"]),
}


def rerun(data: Path, names: Iterable[str], output: Path | None) -> None:
    ran = False
    for name in names:
        run, sets = EXPERIMENTS[name]
        choices = ([data / one for one in choice.split(" and ")] for choice in sets)
        if not (folders := next((one for one in choices if all(map(Path.is_dir, one))), None)):
            print(f"{name} is left out: it needs {' or '.join(sets)}\n")
            continue
        for result in run(*folders):
            print(result.text(), flush=True)
            if output:
                result.save(output)
        ran = True
    if not ran:
        raise InputError(f"{data} has none of those sets; fill it with benchmarks.convert")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds the sets")
    parser.add_argument("-o", "--output", type=Path, help="a folder for the tables and pictures")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    options = parser.parse_args(arguments)
    try:
        if options.output:
            options.output.mkdir(parents=True, exist_ok=True)
        rerun(options.data, options.only, options.output)
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
