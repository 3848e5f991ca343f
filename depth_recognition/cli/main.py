"""Arguments of the command. Heavy libraries are imported only once a command needs them."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from depth_recognition.cli import people, teach
from depth_recognition.errors import InputError
from depth_recognition.sensing.cameras import PRESETS

_METHODS = ("default", "paper", "paper-svm", "paper-dense", "paper-hog", "paper-even")
_RECORDING = "a ROS 2 or ROS 1 bag, a clip, or a folder of 16-bit PNG, TIFF or PGM pictures"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}; see {self.prog} --help\n")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _share(text: str) -> float:
    if not 0 <= (share := float(text)) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a share; give 0 to 1, such as 0.9")
    return share


def build_parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--json", action="store_true", help="print one JSON object a line")
    reading = common.add_argument_group("reading recordings")
    reading.add_argument("--camera", default="", metavar="PRESET", help=", ".join(PRESETS))
    reading.add_argument("--mirrored", action="store_true", help="the image is a mirror image")
    reading.add_argument(
        "--roll",
        type=float,
        default=0.0,
        metavar="DEGREES",
        help="of the camera, clockwise from behind",
    )
    reading.add_argument(
        "--depth-unit",
        type=float,
        default=0.0,
        metavar="METRES",
        help="one step of the depth values, if it is not 1 mm or, for floats, 1 m",
    )
    reading.add_argument(
        "--no-input-check",
        dest="check_input",
        action="store_false",
        help="report every event, even from input that looks wrong",
    )
    reading.add_argument(
        "--distortion",
        choices=["auto", "correct", "ignore"],
        default="auto",
        help="of a bag's CameraInfo",
    )
    reading.add_argument(
        "--depth-topic", default="", metavar="TOPIC", help="for a bag that has several"
    )
    reading.add_argument(
        "--intrinsics", default="", metavar="FX,FY,CX,CY", help="in place of the recording's"
    )
    reading.add_argument(
        "--start", type=float, default=0.0, help="seconds to skip from the first frame"
    )
    reading.add_argument(
        "--end", type=float, default=0.0, help="seconds from the first frame to stop at"
    )
    reading.add_argument("--fps", type=float, default=30.0, help="of a folder of pictures (30)")
    reading.add_argument(
        "--ignore-joints", action="store_true", help="track bodies even if joints were recorded"
    )

    reading.add_argument(
        "--skeleton-source",
        default="recording",
        metavar="NAME",
        help="the tracker of recorded joints; identity compares only joints of one name",
    )

    learning = argparse.ArgumentParser(add_help=False)
    learning.add_argument("task", choices=["pose", "motion", "action", "identity"])
    learning.add_argument(
        "data",
        type=Path,
        metavar="DATA",
        help="a folder for each label, holding recordings; or long recordings, each beside a CSV",
    )
    learning.add_argument(
        "--method", choices=_METHODS, default="default", help="paper is the task's published method"
    )
    learning.add_argument(
        "--extend", action="store_true", help="keep the shipped labels beside yours"
    )
    learning.add_argument("--either-hand", action="store_true", help="learn each mirror image too")
    learning.add_argument("--labels", type=_names, default=[], metavar="A,B", help="use only these")

    learning.add_argument(
        "--background", type=Path, metavar="DATA", help="people who refine the identity metric"
    )

    parser: argparse.ArgumentParser = _Parser(
        prog="depth-recognition", description="People, hands and gestures from depth alone."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=[common, *parents]
        )

    train = command("train", "fit a model to labelled recordings", learning)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL")

    predict = command("predict", "label whole recordings or, for poses, each frame")
    predict.add_argument(
        "model",
        metavar="MODEL",
        help="a file; `pose` or `action` for the shipped model; `identity` for your gallery",
    )
    predict.add_argument("recordings", nargs="+", metavar="RECORDING", help=_RECORDING)

    evaluate = command("evaluate", "cross-validate, leaving out one group at a time", learning)
    evaluate.add_argument(
        "--model",
        action="append",
        default=[],
        help="test this file, or a task's shipped model; train nothing. Repeatable, as in `run`",
    )
    evaluate.add_argument(
        "--untaught",
        type=_names,
        default=[],
        metavar="A,B",
        help="marked labels that no model has, and that should give no event",
    )
    evaluate.add_argument(
        "--fail-under", type=_share, default=0.0, metavar="SHARE", help="of accuracy, or event F1"
    )
    evaluate.add_argument("--train-groups", type=_names, default=[], metavar="A,B")
    evaluate.add_argument("--test-groups", type=_names, default=[], metavar="C,D")
    evaluate.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="PICTURE",
        help="save the confusion matrix or CMC curve",
    )

    run = command("run", "run the whole pipeline on a recording")
    run.add_argument("recording", metavar="RECORDING", help=_RECORDING)
    run.add_argument(
        "--model",
        action="append",
        default=[],
        help="in place of its task's shipped model, or of your gallery; repeatable",
    )
    run.add_argument("--labels", type=_names, default=[], metavar="A,B", help="report only these")
    for one in (run, evaluate):
        one.add_argument(
            "--no-taught", action="store_true", help="leave out the labels that were taught live"
        )
    run.add_argument(
        "--topics",
        type=_names,
        metavar="A,B",
        help="of skeletons, hands, poses, gestures, actions, identity_events, people",
    )
    run.add_argument(
        "--video", type=Path, metavar="FILE", help="draw the results into an .mp4 or .avi"
    )

    inspect = command("inspect", "say what is usable in a recording")
    inspect.add_argument("recording", metavar="RECORDING", help=_RECORDING)

    summary = "teach a running system a pose, motion or action; list and remove them"
    teach.add_arguments(commands.add_parser("teach", help=summary, description=summary))
    summary = "list, enrol, rename, forget, export and import people"
    people.add_arguments(commands.add_parser("people", help=summary, description=summary))
    return parser


def _module(options: argparse.Namespace) -> str:
    """The one that carries out this command."""
    if options.command == "predict":
        from depth_recognition.identity.gallery.store import is_gallery

        named = options.model == "identity" and not Path(options.model).is_file()
        return "identity" if named or is_gallery(options.model) else "learning"
    if options.command in ("people", "teach"):
        return options.command
    if "task" not in options:
        return "recordings"
    if options.background and options.task != "identity":
        raise InputError(f"--background is for identity; leave it out for {options.task}")
    return "identity" if options.task == "identity" else "learning"


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    if "task" not in options:  # frame by frame, BLAS threads only spin
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a robot's locale may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        getattr(import_module(f"depth_recognition.cli.{_module(options)}"), options.command)(
            options
        )
        sys.stdout.flush()
    except BrokenPipeError:  # as when piped into `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(
            f"error: {error}; check the path, its permissions and the free space", file=sys.stderr
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
