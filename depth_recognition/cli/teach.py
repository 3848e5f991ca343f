"""The `teach` command: its arguments, and what it does."""

import argparse
import math
import sys
from argparse import Namespace
from typing import Any

from depth_recognition.cli.terminal import client
from depth_recognition.errors import InputError
from depth_recognition.storage import checked_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, verb = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    verb(
        "label",
        nargs="?",
        metavar="LABEL",
        help="teach this to a running system, or add takes to it",
    )
    verb("--list", action="store_true", help="show what has been taught")
    verb("--remove", metavar="LABEL", help="delete a label and its clips")
    verb("--retrain", action="store_true", help="make the models again from the clips")
    add(
        "--task",
        choices=["pose", "motion", "action"],
        default="",
        help="the label's own if it exists, else pose",
    )
    add(
        "--takes",
        type=int,
        choices=range(1, 11),
        default=3,
        metavar="N",
        help="times to show it (3)",
    )
    add(
        "--seconds",
        type=float,
        default=0.0,
        help="of each take (1.5 for a pose, 3 or 3.5 for a movement)",
    )
    add("--either-hand", action="store_true", help="learn the mirror image too")
    add("--track", type=int, default=0, metavar="ID", help="who shows it, if not the nearest")
    add(
        "--namespace",
        default="",
        help="of the running system; with --list and --remove, go through it",
    )
    add("--json", action="store_true", help="print one JSON object a line")


def teach(options: Namespace) -> None:
    from depth_recognition.gestures.taught_folder import TaughtFolder

    TaughtFolder().tidy()
    if options.label is not None:
        _show(options)
    elif options.remove is not None:
        _remove(options, checked_name(options.remove))
    else:
        if options.retrain:
            _retrain(options)
        _list(options)


def _show(options: Namespace) -> None:
    from depth_recognition.cli.terminal import say, warn

    label = checked_name(options.label)
    if not 0 <= options.track < 2**32:
        raise InputError(f"there is no track {options.track}; see the `skeletons` topic")
    goal = {name: getattr(options, name) for name in ("task", "takes", "seconds", "either_hand")}
    result = _teacher(options).pursue(
        "Teach", "teach", _Countdown(), label=label, track_id=options.track, **goal
    )
    if result.warning:
        warn(result.warning)
    say(
        options,
        {"taught": label, "task": result.task, "warning": result.warning or None},
        result.message,
    )


def _remove(options: Namespace, label: str) -> None:
    from depth_recognition.cli.terminal import say, warn

    if options.namespace:
        warning = _teacher(options).call("RemoveLabel", "remove_label", label=label).message
    else:
        from depth_recognition.training.live.learner import remove

        warning = remove(label)
    if warning:
        warn(warning)
    say(options, {"removed": label}, f"removed {label}")


def _retrain(options: Namespace) -> None:
    if options.namespace:
        raise InputError("--retrain works on this machine's data folder; leave out --namespace")
    from depth_recognition.cli.terminal import warn
    from depth_recognition.training.live.learner import retrain

    if warning := retrain():
        warn(warning)


def _list(options: Namespace) -> None:
    from depth_recognition.cli.terminal import say
    from depth_recognition.gestures.taught_folder import LabelEntry, TaughtFolder

    entries = (
        _teacher(options).call("ListLabels", "list_labels").labels
        if options.namespace
        else TaughtFolder().entries()
    )
    for one in entries:
        state = "" if one.learned else "; not learned, so run `depth-recognition teach --retrain`"
        record = {name: getattr(one, name) for name in LabelEntry._fields}
        say(options, record, f"{one.label}: {one.task}, {one.takes} takes{state}")
    if not entries and not options.json:
        print("nothing has been taught; see `depth-recognition teach --help`")


def _teacher(options: Namespace) -> Any:
    return client(
        options.namespace,
        "teacher",
        "learn from recordings with `depth-recognition train`",
    )


class _Countdown:
    """Prints each second of a countdown, and each other phase, once."""

    _last = ""

    def __call__(self, news: Any) -> None:
        take = f"take {news.take} of {news.takes}"
        text = {
            news.GET_READY: f"{take} in {max(math.ceil(news.seconds_left), 1)}: {news.hint}",
            news.SHOW: f"{take}: now",
            news.LEARNING: "learning",
        }[news.phase]
        if text != self._last:
            print(text, file=sys.stderr, flush=True)
        self._last = text
