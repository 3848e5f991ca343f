"""Typed, described and bounded settings, shared by the library, the command and the nodes."""

from dataclasses import dataclass, field, fields
from typing import Any

from depth_recognition.errors import InputError

_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True)
_SWITCH |= dict.fromkeys(("false", "no", "off", "0"), False)
_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text, in quotes",
    tuple: "a list",
}


def setting(
    default: Any, description: str, within: tuple[float, float] | None = None, among: tuple = ()
) -> Any:
    """Declare a field of a `Settings` class, with its range or its choices."""
    return field(
        default=default, metadata={"description": description, "within": within, "among": among}
    )


def typed(name: str, value: Any, kind: type) -> Any:
    """The value as that kind, however people would type it: `1` for `1.0`, or `"on"` for true."""
    try:
        if kind is bool:
            return _SWITCH[str(value).strip().lower()]
        if kind is tuple and isinstance(value, str | list | tuple):
            names = value.split(",") if isinstance(value, str) else map(str, value)
            return tuple(filter(None, map(str.strip, names)))
        if kind in (int, float) and not isinstance(value, bool):
            if (number := kind(float(value))) == float(value):
                return number
        elif kind is str and isinstance(value, str):
            return value
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} is {value!r}; give {_WANTED[kind]}")


@dataclass(frozen=True)
class Settings:
    """Checks each field against its declaration."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            name, within, among = declared.name, *map(declared.metadata.get, ("within", "among"))
            value = typed(name, getattr(self, name), type(declared.default))
            object.__setattr__(self, name, value)
            if within and not within[0] <= value <= within[1]:
                raise InputError(f"{name} is {value}; give a value from {within[0]} to {within[1]}")
            if among and value not in among:
                raise InputError(
                    f"{name} is {value!r}; give one of {', '.join(filter(None, among))}"
                )
