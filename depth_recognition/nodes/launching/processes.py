"""The processes of a launch, and Fast DDS settings under which they lose no depth frames."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory, has_resource
from launch import LaunchContext
from launch.actions import EmitEvent, LogInfo, TimerAction
from launch.events import Shutdown
from launch.logging import get_logger, launch_config
from launch_ros.actions import Node

from depth_recognition.errors import InputError
from depth_recognition.nodes.launching.arguments import Arguments, switch
from depth_recognition.nodes.launching.executables import (
    PACKAGE,
    REFUSED,
    USUAL,
    chosen_nodes,
    needed_for_events,
)
from depth_recognition.nodes.launching.parameters import node_parameters, write_resolved
from depth_recognition.settings import typed

_FILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_OWN_VARIABLES = (*_FILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS")
_OWN_FILES = ("DEFAULT_FASTRTPS_PROFILES.xml", "DEFAULT_FASTDDS_PROFILES.xml")
_RECEIVE_LIMIT, _ENOUGH = Path("/proc/sys/net/core/rmem_max"), 1 << 21
_TAKE_DEPTH = {"body_tracker", "teacher", "hand_segmentation", "one_process"}
_SEND_DEPTH = {"body_tracker", "player", "one_process"}
_STARTING, _RESPAWN_DELAY, _VISUALIZER_DELAY = 30.0, 1.0, 5.0  # seconds


def fast_dds_environment(config: Path, outside_driver: bool = False) -> dict[str, str]:
    """A driver that we did not start overflows its shared memory, but copes over UDP."""
    if any(map(os.environ.get, _OWN_VARIABLES)) or any(map(os.path.exists, _OWN_FILES)):
        return {}
    by_udp = (
        outside_driver
        and os.environ.get("ROS_LOCALHOST_ONLY") != "1"  # our own socket would not be so confined
        and _RECEIVE_LIMIT.exists()
        and int(_RECEIVE_LIMIT.read_text()) >= _ENOUGH
    )
    profile = config / ("fastdds_outside_driver.xml" if by_udp else "fastdds.xml")
    return dict.fromkeys(_FILE_VARIABLES, str(profile))


def discovery_environment() -> dict[str, str]:
    """A discovery server tells a plain client only of the topics that it already uses."""
    return {"ROS_SUPER_CLIENT": "TRUE"} if os.environ.get("ROS_DISCOVERY_SERVER") else {}


class Processes:
    """Change `stages` and `parameters`, then ask for the `actions`."""

    def __init__(self, arguments: Arguments, **given: Any) -> None:
        self._arguments, self.config = (
            arguments,
            Path(get_package_share_directory(PACKAGE)) / "config",
        )
        self._namespace, own = arguments["namespace"], arguments["params_file"]
        self.parameters = node_parameters(
            self.config / f"{PACKAGE}.yaml",
            Path(own).expanduser() if own else None,
            self._namespace,
            arguments | _models(arguments) | given,
            get_logger(PACKAGE).warning,
        )
        names = typed("stages", arguments["stages"], tuple) or USUAL
        self.stages = chosen_nodes((*names, *["hri_bridge"] * switch(arguments, "hri")))
        self.topics: dict[str, str] = {}
        self.outside_driver = self.respawn = False

    def set_for_stages(self, **values: Any) -> None:
        for name in self.stages:
            self.parameters[name] |= values

    def actions(self, *others: str) -> list[Any]:
        """`others` always have processes of their own."""
        handover = tempfile.mkdtemp(prefix="handover", dir=launch_config.log_dir)
        self.set_for_stages(handover=handover)
        if speakers := [name for name in self.stages if name.endswith("_classifier")]:
            self.set_for_stages(status_of="")
            self.parameters[speakers[0]]["status_of"] = needed_for_events(self.stages)
        self.parameters["teacher"]["read_only"] |= self.parameters["hand_segmentation"]["read_only"]
        file = write_resolved(self.parameters, launch_config.log_dir)
        actions: list[Any] = [self._process(name, file) for name in others]
        if switch(self._arguments, "one_process") and self.stages:
            actions.append(self._process("one_process", file, self.stages))
        else:
            actions += [self._process(name, file) for name in self.stages]
            if not others and self.stages[-1:] == ["visualizer"] and len(self.stages) > 1:
                # Starting takes all the CPU there is, and recognition comes first.
                actions[-1] = TimerAction(period=_VISUALIZER_DELAY, actions=[actions[-1]])
        return [*actions, self._rviz()] if switch(self._arguments, "rviz") else actions

    def _process(self, executable: str, file: str, arguments: Sequence[str] = ()) -> Node:
        """One that cannot start, or has done its work, takes the whole launch with it.

        The visualizer does so only if it refuses its settings.
        """
        started = time.monotonic()

        def on_exit(event: Any, context: LaunchContext) -> list[Any]:
            if context.is_shutdown:
                return []
            refused = event.returncode > 0 and time.monotonic() - started < _STARTING
            if self.respawn and not refused:
                again = TimerAction(
                    period=_RESPAWN_DELAY, actions=[self._process(executable, file, arguments)]
                )
                return [LogInfo(msg=f"{event.process_name} has ended; starting it again"), again]
            if executable == "visualizer" and event.returncode != REFUSED and self.stages[1:]:
                return [LogInfo(msg=f"{event.process_name} has ended; going on without it")]
            if event.returncode not in (0, -signal.SIGINT):
                # Raising is the only way to give the launch a failing exit status.
                raise RuntimeError(f"{event.process_name} stopped; its message is above")
            return [EmitEvent(event=Shutdown(reason=f"{event.process_name} has finished"))]

        by_udp = self.outside_driver and executable in _TAKE_DEPTH
        has_profile = by_udp or executable in _SEND_DEPTH
        transport = fast_dds_environment(self.config, by_udp) if has_profile else {}
        return Node(
            package=PACKAGE,
            executable=executable,
            exec_name=executable,
            namespace=self._namespace,
            arguments=list(arguments),
            parameters=[file],
            remappings=list(self.topics.items()),
            additional_env=discovery_environment() | transport,
            prefix=_signal_holder(),
            output="screen",
            on_exit=on_exit,
        )

    def _rviz(self) -> Node:
        if not has_resource("packages", "rviz2"):
            raise InputError("rviz2 is not installed; install it, or leave out rviz:=true")
        view = [
            "-d",
            str(self.config / f"{PACKAGE}.rviz"),
            "-f",
            f"{self._namespace}/view".strip("/"),
        ]
        return Node(package="rviz2", executable="rviz2", namespace=self._namespace, arguments=view)


@cache
def _signal_holder() -> str | None:
    """Python prints a traceback for a Ctrl-C before a program's first line, so it is held back."""
    line = "env --block-signal=INT"
    return None if subprocess.run([*line.split(), "true"], capture_output=True).returncode else line


def _models(arguments: Arguments) -> dict[str, Any]:
    """Each file of `model` as its task's parameter."""
    if not (given := arguments["model"]):
        return {}
    from depth_recognition.gestures.catalogue import ModelSettings
    from depth_recognition.identity.gallery.store import split_off_gallery

    paths = [given] if Path(given).expanduser().is_file() else typed("model", given, tuple)
    gallery, others = split_off_gallery(paths, arguments["gallery"])
    files = {
        name: path
        for name, path in vars(ModelSettings.of(others)).items()
        if name.endswith("_model")
    }
    return files | {"gallery": gallery}
