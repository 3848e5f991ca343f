"""Parameters made from settings classes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import Field, fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from depth_recognition.errors import InputError
from depth_recognition.settings import Settings

_SomeSettings = TypeVar("_SomeSettings", bound=Settings)


class ConfiguredNode(Node):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.guests: list[ConfiguredNode] = []  # they share its process
        self._tunable: dict[Callable[[Any], None], Settings] = {}
        self.add_on_set_parameters_callback(self._on_parameters)

    def read_settings(
        self, kind: type[_SomeSettings], tune: Callable[[_SomeSettings], None] | None = None
    ) -> _SomeSettings:
        """Declare a parameter for each field. With `tune`, they may be changed at run time."""
        values = {}
        for field in fields(kind):
            if not self.has_parameter(field.name):
                default = field.default if field.default != () else ""  # ROS has no empty list
                self.declare_parameter(field.name, default, _descriptor(field, fixed=not tune))
            values[field.name] = self.get_parameter(field.name).value
        settings = kind(**values)
        if tune:
            self._tunable[tune] = settings
        return settings

    def remapped(self, topic: str) -> str:
        """What the topic is remapped to; empty if it is not."""
        name = self.resolve_topic_name(topic)
        return name if name != self.resolve_topic_name(topic, only_expand=True) else ""

    def _on_parameters(self, parameters: list[Any]) -> SetParametersResult:
        given = {parameter.name: parameter.value for parameter in parameters}
        try:
            changed = {
                tune: replace(settings, **own)
                for tune, settings in self._tunable.items()
                if (own := {name: given[name] for name in vars(settings) if name in given})
            }
            for tune, settings in changed.items():
                tune(settings)
                self._tunable[tune] = settings
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _descriptor(field: Field, fixed: bool) -> ParameterDescriptor:
    """Typed dynamically, so that `1` may stand for `1.0`; the settings class does the checking."""
    within, among = field.metadata["within"], field.metadata["among"]
    return ParameterDescriptor(
        description=field.metadata["description"],
        additional_constraints="from {} to {}".format(*within) if within else ", ".join(among),
        read_only=fixed,
        dynamic_typing=True,
    )
