"""What the commands share: options turned into settings, and their output."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields

from tqdm import tqdm

from depth_recognition.cli.reports import Record, as_json
from depth_recognition.recordings.recording import ReadSettings


def reading(options: Namespace) -> ReadSettings:
    return ReadSettings(
        **{field.name: getattr(options, field.name) for field in fields(ReadSettings)}
    )


def progress(items: Iterable, doing: str, total: int | None = None) -> Iterable:
    return tqdm(items, doing, total, leave=False, disable=None)


def say(options: Namespace, record: Record, text: str) -> None:
    line = as_json(record) if options.json else text
    (tqdm.write if sys.stdout.isatty() else print)(line)


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
