"""Times every feature through the library, the command and live topics, beside MediaPipe."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks.speed.inputs import Inputs

_USUAL = ("library", "movements", "identity", "command", "live")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mediapipe", metavar="PYTHON", help="one with mediapipe==0.10.21")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=(*_USUAL, "soak"),
        default=_USUAL,
        help="live and soak need ROS; soak takes 30 minutes, and runs only on request",
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="for models and galleries, to reuse"
    )
    options = parser.parse_args()
    if "library" in options.only and not options.mediapipe:
        parser.error("the library is timed beside MediaPipe; give --mediapipe")
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            XDG_DATA_HOME=folder, ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="88"
        )
        inputs = Inputs(options.data, options.keep or Path(folder), options.mediapipe)
        for part in options.only:
            print(f"## {part}", flush=True)
            import_module(f"{__package__}.{part}").measure(inputs)


if __name__ == "__main__":
    main()
