"""What the launch files share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, OpaqueFunction
from launch.events import Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from depth_recognition.errors import InputError

PACKAGE = "depth_recognition"
Arguments = dict[str, str]
_SWITCH_VALUES: dict[str, bool | str] = {
    "true": True,
    "1": True,
    "false": False,
    "0": False,
    "": "",
}
_COMMON = {
    "namespace": (PACKAGE, "Namespace of every node and topic."),
    "model": ("", "Files from `depth-recognition train`, one a task, separated by commas."),
    "gallery": ("", "A gallery of people; by default the one in your data folder."),
    "labels": ("", "Report only these labels, separated by commas."),
    "params_file": ("", "Your copy of config/depth_recognition.yaml."),
    "intrinsics": ("", "fx,fy,cx,cy in pixels, where there is no CameraInfo."),
}


def describe(
    declared: dict[str, tuple[str | None, str]], build: Callable[[Arguments], list[Any]]
) -> LaunchDescription:
    """`declared` maps each argument to its default and description; `build` gets their values."""
    declared = declared | _COMMON

    def actions(context: LaunchContext) -> list[Any]:
        return build({name: context.launch_configurations[name] for name in declared})

    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in declared.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=actions)])


def switch(arguments: Arguments, name: str) -> bool | str:
    """True or false; empty if the argument is."""
    text = arguments[name].lower()
    if text not in _SWITCH_VALUES:
        raise InputError(f"{name} is {text!r}; give true or false")
    return _SWITCH_VALUES[text]


def node(name: str, arguments: Arguments, topics: dict[str, str], **overrides: Any) -> Node:
    """A node that takes the whole launch with it when it ends. Empty overrides are left out."""
    files = [Path(get_package_share_directory(PACKAGE)) / "config" / f"{PACKAGE}.yaml"]
    if arguments["params_file"]:
        files.append(Path(arguments["params_file"]).expanduser())
        if not files[-1].is_file():
            raise InputError(f"there is no params_file {files[-1]}; check the path")
    given = {
        key: ParameterValue(value, value_type=type(value))
        for key, value in overrides.items()
        if value != ""
    }
    return Node(
        package=PACKAGE,
        executable=name,
        namespace=arguments["namespace"],
        parameters=[*map(str, files), given] if given else list(map(str, files)),
        remappings=list(topics.items()),
        output="screen",
        on_exit=_end_launch,
    )


def stages(
    arguments: Arguments, topics: dict[str, str], overrides: dict[str, dict[str, Any]]
) -> list[Node]:
    """A node for each stage named in `overrides`."""
    # Imported here, so that listing the arguments needs none of the heavy libraries.
    from depth_recognition.gestures.model_set import ModelSettings
    from depth_recognition.identity.gallery import split_off_gallery

    given = arguments["model"]
    paths = [given] if Path(given).expanduser().is_file() else map(str.strip, given.split(","))
    gallery, others = split_off_gallery(filter(None, paths), arguments["gallery"])
    models = vars(ModelSettings.of(others))
    labelled = models | {"labels": arguments["labels"]}
    shared = {"h3df": models, "gesture_classifier": labelled, "action_classifier": labelled}
    shared["reidentification"] = {"gallery": gallery}
    return [
        node(name, arguments, topics, **shared.get(name, {}), **own)
        for name, own in overrides.items()
    ]


def _end_launch(event: Any, context: LaunchContext) -> list[Any]:
    if context.is_shutdown:
        return []
    if event.returncode:
        # Raising is the only way to give the launch a failing exit status.
        raise RuntimeError(f"{event.process_name} stopped; its message is above")
    return [EmitEvent(event=Shutdown(reason=f"{event.process_name} has finished"))]
