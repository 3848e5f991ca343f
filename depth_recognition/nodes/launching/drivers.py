"""Starting a camera's own driver."""

from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory, has_resource
from launch.actions import GroupAction, IncludeLaunchDescription, SetEnvironmentVariable
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import Node

from depth_recognition.errors import InputError
from depth_recognition.sensing.cameras import Preset


def driver(preset: Preset | None, model: str, environment: dict[str, str]) -> Any:
    if not preset:
        raise InputError("driver:=true needs to know the camera; give camera:= too")
    starts = [(preset.package, preset.start), *preset.later_starts]
    shares = {
        name: Path(get_package_share_directory(name))
        for name, _ in starts
        if has_resource("packages", name)
    }
    if not shares:
        names = " or ".join(dict(starts))
        raise InputError(
            f"the driver, {names}, is not installed or not sourced; install it, or leave out"
            " driver:=true"
        )
    files = (
        file
        for package, name in starts
        if package in shares
        for file in shares[package].rglob(name.format(model=model))
    )
    if not model and "{model}" in str(preset):
        raise InputError(
            f"{preset.package} needs the camera's model; give driver_model:=, as its own docs"
            " name it"
        )
    if preset.namespace:
        start = Node(package=preset.package, executable=preset.start, namespace=preset.namespace)
    elif file := next(files, None):
        arguments = [(name, value.format(model=model)) for name, value in preset.arguments.items()]
        start = IncludeLaunchDescription(
            AnyLaunchDescriptionSource(str(file)), launch_arguments=arguments
        )
    else:
        raise InputError(
            f"{preset.package} has no {preset.start.format(model=model)}; check driver_model:=, or"
            " start it yourself"
        )
    settings = [SetEnvironmentVariable(name, value) for name, value in environment.items()]
    # Not forwarding, since drivers have a `namespace` and a `params_file` of their own.
    return GroupAction([*settings, start], forwarding=False)
