"""Each node's parameters: the shipped defaults, the user's file, then the launch arguments.

ROS ignores a misspelt name, and does not read `007` or `no` as text, so the file is read here,
for `ros2 launch` and `ros2 run` alike.
"""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from depth_recognition.errors import InputError
from depth_recognition.settings import typed

Parameters = dict[str, dict[str, Any]]
_SECTION, _EVERY_NODE = "ros__parameters", "/**"
_RESOLVED = ".resolved.yaml"
_LISTS = ("labels", "cameras", "stages", "status_of")
_ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")
_LARGEST, _DEEPEST = 1 << 20, 8


def node_parameters(
    shipped: Path,
    own: Path | None,
    namespace: str,
    given: Mapping[str, Any],
    warn: Callable[[str], None],
) -> Parameters:
    """Every parameter of every node, for a launch with the arguments `given`."""
    chosen, parameters = _chosen(shipped, own, namespace, {}, warn) if own else {}, {}
    for node, values in _defaults(shipped)[1].items():
        overrides = {
            name: _typed(name, given[name], values[name])
            for name in values
            if given.get(name, "") != ""
        }
        parameters[node] = values | chosen.get(node, {}) | overrides
    return parameters


def with_resolved_files(
    line: Sequence[str], shipped: Path, folder: str, warn: Callable[[str], None]
) -> list[str]:
    """A node's command line, with each parameter file replaced by what a launch reads in it."""
    rules = dict(re.findall(r"^(?:\w+:)?__(ns|n)(?:ode|ame)?:=(.*)", "\n".join(line), re.M))
    renamed, resolved = {Path(line[0]).name: rules["n"]} if "n" in rules else {}, list(line)
    for index, word in enumerate(line[1:], 1):
        if line[index - 1] == "--params-file" and not word.endswith(_RESOLVED):
            chosen = _chosen(shipped, Path(word), rules.get("ns", ""), renamed, warn)
            sections = {renamed.get(node, node): one for node, one in chosen.items() if one}
            resolved[index] = write_resolved(sections or {"none": {"none": 0}}, folder)
    return resolved


def write_resolved(parameters: Parameters, folder: str) -> str:
    """The path of a new file for ROS. It is JSON, which is YAML in which all text is quoted."""
    with tempfile.NamedTemporaryFile(
        "w", -1, "utf-8", suffix=_RESOLVED, dir=folder, delete=False
    ) as file:
        sections = {f"/**/{name}": {_SECTION: values} for name, values in parameters.items()}
        json.dump(sections, file, ensure_ascii=False, indent=1)
    return file.name


def _defaults(shipped: Path) -> tuple[dict[str, Any], Parameters]:
    """Those that all nodes share, and each node's with them."""
    sections = {key: body[_SECTION] for key, body in yaml.safe_load(shipped.read_text()).items()}
    shared = sections.pop(_EVERY_NODE)
    return shared, {key.rpartition("/")[2]: shared | values for key, values in sections.items()}


def _chosen(
    shipped: Path,
    own: Path,
    namespace: str,
    renamed: Mapping[str, str],
    warn: Callable[[str], None],
) -> Parameters:
    """What a user's file sets. A shared parameter that is set for one node is set for all."""
    shared, defaults = _defaults(shipped)
    read = _read(own, namespace, {renamed.get(n, n): one for n, one in defaults.items()}, warn)
    changed = {
        node: {k: v for k, v in read[renamed.get(node, node)].items() if v != values[k]}
        for node, values in defaults.items()
    }
    common = {k: v for values in changed.values() for k, v in values.items() if k in shared}
    return {node: read[renamed.get(node, node)] | common | changed[node] for node in defaults}


def _typed(name: str, value: Any, default: Any) -> Any:
    if name in _LISTS:
        return list(typed(name, value, tuple)) or ""  # ROS has no empty list
    if name == "intrinsics" and isinstance(value, list):
        return ",".join(map(str, value))
    return default if value == "" else typed(name, value, type(default))


def _read(
    path: Path, namespace: str, defaults: Parameters, warn: Callable[[str], None]
) -> Parameters:
    if not path.is_file():
        raise InputError(f"there is no params_file {path}; check the path")
    if path.stat().st_size > _LARGEST:
        raise InputError(f"{path} is over the limit of 1 MiB; give a YAML file of parameters")
    chosen: Parameters = {node: {} for node in defaults}
    every_name, applies = {name for values in defaults.values() for name in values}, False
    try:
        with path.open("rb") as file:
            documents = list(yaml.load_all(file, _TextLoader))
        for key, values in (
            found for one in documents for found in _sections(one or {}, "", defaults)
        ):
            nodes = [node for node in defaults if _matches(key, namespace, node)]
            applies |= bool(nodes)
            if not nodes and (
                hint := _hint(key.rpartition("/")[2], set(defaults) - {key.rpartition("/")[2]})
            ):
                raise InputError(f"there is no node {key}{hint}")
            for name, value in values.items() if nodes else ():
                if not (takers := [node for node in nodes if name in defaults[node]]):
                    _unknown(
                        name, nodes, every_name if len(nodes) > 1 else defaults[nodes[0]], warn
                    )
                for node in takers:
                    chosen[node][name] = _typed(name, value, defaults[node][name])
    except (yaml.YAMLError, InputError, RecursionError) as error:
        raise InputError(f"{path}: {error}; check the params_file's YAML") from None
    if not applies:
        warn(f"{path} has nothing for the nodes in /{namespace.strip('/')}; begin a key with /**/")
    return chosen


def _unknown(
    name: str, nodes: list[str], known: Iterable[str], warn: Callable[[str], None]
) -> None:
    if name.startswith(_ROS_OWN):
        return
    hint = _hint(name, known)
    if len(nodes) == 1:
        raise InputError(f"{nodes[0]} has no parameter {name}{hint}")
    if hint:  # under a wildcard, it may be another package's
        warn(f"no node here has the parameter {name}{hint}")


def _hint(name: str, known: Iterable[str]) -> str:
    return "".join(
        f" (is it {one}?)" for one in get_close_matches(name.lower(), list(known), 1, 0.85)
    )


def _sections(tree: Any, key: str, nodes: Parameters) -> Iterator[tuple[str, dict]]:
    """Each node's key and parameters. Namespaces may be nested."""
    if not isinstance(tree, dict) or key.count("/") > _DEEPEST:
        raise InputError(f"{key or 'it'} is not under a node's name and `{_SECTION}:`")
    for name, below in tree.items():
        if name != _SECTION:
            if below or key.rpartition("/")[2] in nodes:
                yield from _sections(below, f"{key}/{name.strip('/')}", nodes)
        elif isinstance(below, dict) or not below:
            yield key or _EVERY_NODE, below or {}
        else:
            raise InputError(f"{key} has no `name: value` lines under {_SECTION}")


def _matches(key: str, namespace: str, node: str) -> bool:
    """As in ROS, but a bare name means that node in any namespace."""
    parts = {"**": "(/[^/]+)*", "*": "/[^/]+"}
    pattern = "".join(parts.get(part, f"/{re.escape(part)}") for part in key.strip("/").split("/"))
    full = "/" + f"{namespace.strip('/')}/{node}".strip("/")
    return key == f"/{node}" or bool(re.fullmatch(pattern, full))


class _TextLoader(yaml.SafeLoader):
    """Every value stays as it was typed, and a name that is given twice is refused."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict:
        names = [key.value for key, _ in node.value]
        if twice := [name for name in names if names.count(name) > 1]:
            raise InputError(f"{twice[0]} is given twice, near line {node.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _TextLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", lambda _, node: node.value)
_TextLoader.add_constructor("tag:yaml.org,2002:null", lambda *_: "")
# launch_ros writes a list of parameters so.
_TUPLE = "tag:yaml.org,2002:python/tuple"
_TextLoader.add_constructor(_TUPLE, _TextLoader.yaml_constructors["tag:yaml.org,2002:seq"])
