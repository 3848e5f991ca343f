"""What the commands share: settings from options, output, and the way to a running system."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from tqdm import tqdm

from depth_recognition.cli.reports import Record, as_json
from depth_recognition.errors import InputError
from depth_recognition.recordings.recording import ReadSettings

_NAMESPACE = "depth_recognition"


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


def client(namespace: str, server: str, otherwise: str) -> Any:
    try:
        from depth_recognition.nodes.base.client import Client
    except ImportError:
        raise InputError(
            f"this needs ROS 2; source the workspace that runs the nodes, or {otherwise}"
        ) from None
    return Client(namespace or _NAMESPACE, server)
