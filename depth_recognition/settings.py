"""Typed, described and bounded settings, shared by the library, the command and the nodes."""

from dataclasses import dataclass, field, fields
from typing import Any

from depth_recognition.errors import InputError


def setting(
    default: Any, description: str, within: tuple[float, float] | None = None, among: tuple = ()
) -> Any:
    """Declare a field of a `Settings` class, with its range or its choices."""
    return field(
        default=default, metadata={"description": description, "within": within, "among": among}
    )


@dataclass(frozen=True)
class Settings:
    """Checks each field against its declaration."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            name, value, kind = declared.name, getattr(self, declared.name), type(declared.default)
            within, among = declared.metadata["within"], declared.metadata["among"]
            if kind is float and type(value) is int:
                object.__setattr__(self, name, float(value))
            elif kind is tuple and isinstance(value, str | list):
                names = value.split(",") if isinstance(value, str) else map(str, value)
                object.__setattr__(self, name, tuple(filter(None, map(str.strip, names))))
            elif not isinstance(value, kind):
                raise InputError(f"{name} is {value!r}; give a {kind.__name__}")
            if within and not within[0] <= value <= within[1]:
                raise InputError(f"{name} is {value}; give a value from {within[0]} to {within[1]}")
            if among and value not in among:
                raise InputError(f"{name} is {value!r}; give one of {', '.join(among)}")
