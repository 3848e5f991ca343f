"""What the commands share: options turned into settings, and their output."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from tqdm import tqdm

from depth_recognition.cli.reports import Record, as_json
from depth_recognition.errors import InputError
from depth_recognition.recordings.recording import ReadSettings


def reading(options: Namespace) -> ReadSettings:
    return ReadSettings(
        **{field.name: getattr(options, field.name) for field in fields(ReadSettings)}
    )


def check_output(path: Path | None) -> None:
    """Before the work, not after it."""
    if path:
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(
                f"cannot write a file at {path}; give a file name in a folder that you may write to"
            )


def progress(items: Iterable, doing: str, total: int | None = None) -> Iterable:
    return tqdm(items, doing, total, leave=False, disable=None)


def say(options: Namespace, record: Record, text: str) -> None:
    line = as_json(record) if options.json else text
    (tqdm.write if sys.stdout.isatty() else print)(line)


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
