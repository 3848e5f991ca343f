"""ROS 1 and ROS 2 bags, read without ROS."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from depth_recognition.errors import InputError
from depth_recognition.recordings.bag_files import (
    Storage,
    opened_storage,
    storage_files,
    unpacked_message,
)
from depth_recognition.recordings.message_types import DEPTH_TYPES, INFO_TYPE, message_types
from depth_recognition.recordings.recording import Moment, ReadSettings, Recording
from depth_recognition.sensing.cameras import depth_topics
from depth_recognition.sensing.clouds import view_of_cloud
from depth_recognition.sensing.encodings import decode_depth, depth_encoding, is_cloud
from depth_recognition.sensing.optics import Lens
from depth_recognition.sensing.stamps import header_seconds

_STATED_UNIT = re.compile(r"(.*/)option/Depth[ _]Units/value")  # as the RealSense SDK records it


class Ros2Bag(Recording):
    kind = "ROS 2 bag"
    _REPAIR = "copy it again, or repair it with `mcap recover` or sqlite3's `.recover`"

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, settings)
        self._images: dict[str, Any] = {}  # the first message of each topic
        self._infos: dict[str, Any] = {}
        self._units: dict[str, Any] = {}
        self._counts: Counter[str] = Counter()
        self._files: list[Path] = []
        damage = [InputError(f"{path} has no .mcap or .db3 file; copy the whole bag")]
        for file in storage_files(path) if path.is_dir() else [path]:
            try:
                self._survey(file)
                self._files.append(file)
            except InputError as error:
                damage.append(error)
        if not self._files:
            raise damage[-1]
        self.damage += [f"a part was left out: {error}" for error in damage[1:]]
        self._encodings = {topic: depth_encoding(image) for topic, image in self._images.items()}

    def _survey(self, file: Path) -> None:
        with self._reading(file) as storage:
            for one in storage.connections:
                found = self._firsts(one)
                if found is not None and one.topic not in found:
                    for _, _, data in storage.messages([one]):
                        found[one.topic] = self._deserialize(data, one.msgtype)
                        break
                self._counts[one.topic] += one.msgcount
            if storage.is_cut:
                if not any(one.msgcount for one in storage.connections):
                    raise EOFError("no message in it is whole")
                self.damage.append(f"{file} was cut short, so only the frames before that are read")

    def _firsts(self, connection: Any) -> dict[str, Any] | None:
        if _STATED_UNIT.fullmatch(connection.topic):
            return self._units
        if connection.msgtype == INFO_TYPE:
            return self._infos
        return self._images if connection.msgtype in DEPTH_TYPES else None

    @property
    def length(self) -> int:  # type: ignore[override]
        return self._counts[self._depth_topic()]

    @property
    def frame_id(self) -> str:  # type: ignore[override]
        name = (image := self._images[self._depth_topic()]).header.frame_id or Recording.frame_id
        return view_of_cloud(image).frame_id(name) if is_cloud(image) else name

    def notes(self) -> dict[str, str]:
        notes = {}
        for topic, image in self._images.items():
            encoding = getattr(image, "encoding", getattr(image, "format", "points")).strip()
            use = (
                f"depth, CameraInfo: {self._info_topic(topic) or 'none'}"
                if self._encodings[topic]
                else "not depth"
            )
            notes[topic] = f"{self._counts[topic]} x {encoding}: {use}"
        return notes

    def _moments(self) -> Iterator[Moment]:
        topic = self._depth_topic()
        info_topic, unit = self._info_topic(topic), self.settings.depth_unit or self._unit(topic)
        info, frozen_at, frozen_since = self._infos.get(info_topic), 0.0, 0
        for source, recorded_at, message in self._messages((topic, info_topic)):
            if source == info_topic:
                info = message
                continue
            depth = decode_depth(message, unit)
            if is_cloud(message) and not (self._intrinsics or info):
                self._intrinsics = view_of_cloud(message).intrinsics
                if not self._intrinsics:
                    continue  # it is blank
            if self._intrinsics:
                lens = Lens(self._intrinsics)
            elif info:
                lens = Lens.of(info, depth.shape[1], depth.shape[0], self.settings.corrects(topic))
            else:
                raise self._no_intrinsics()
            # While the stamps stand still, or are zero, the bag's own times carry on from them.
            if (stamp := header_seconds(message.header)) != frozen_at:
                frozen_at, frozen_since = stamp, recorded_at
            yield Moment(stamp + (recorded_at - frozen_since) / 1e9, lens.frame(depth))

    def _messages(self, topics: tuple[str, ...]) -> Iterator[tuple[str, int, Any]]:
        for file in self._files:
            with self._reading(file) as storage:
                wanted = [one for one in storage.connections if one.topic in topics]
                for one, recorded_at, data in storage.messages(wanted) if wanted else ():
                    yield one.topic, recorded_at, self._deserialize(data, one.msgtype)

    def _unit(self, depth_topic: str) -> float:
        for topic, message in self._units.items():
            if depth_topic.startswith(_STATED_UNIT.sub(r"\1", topic)):
                return round(ReadSettings(depth_unit=message.data).depth_unit, 8)
        return 0.0

    def _depth_topic(self) -> str:
        wanted = self.settings.depth_topic
        for topic in self._images:
            if wanted and topic.strip("/") == wanted.strip("/"):
                return topic
        able = [topic for topic, encoding in self._encodings.items() if encoding]
        depth = self.settings.own_topics(able) or depth_topics(self._encodings)
        if not depth:
            if len(self._images) == 1:
                return next(iter(self._images))  # decoding it says what is wrong
            raise InputError(
                f"{self.path} has no depth images, only: {', '.join(self._images or self._counts)};"
                " record the camera's depth topic, not its colour"
            )
        if wanted or len(depth) > 1:
            cause = f"has no images on {wanted}" if wanted else "has several depth topics"
            raise InputError(
                f"{self.path} {cause}; give --depth-topic (depth_topic:= in a launch) one of"
                f" {', '.join(depth)}"
            )
        return depth[0]

    def _info_topic(self, depth_topic: str) -> str:
        """The closest CameraInfo that stands beside the depth topic or shares its frame."""
        frame_id = self._images[depth_topic].header.frame_id

        def describes_depth(topic: str) -> bool:
            folder = topic.rpartition("/")[0].removesuffix("/info")
            return (
                depth_topic.startswith(folder + "/")
                or self._infos[topic].header.frame_id == frame_id != ""
            )

        candidates = filter(describes_depth, self._infos)
        return max(
            candidates,
            key=lambda topic: len(set(topic.split("/")) & set(depth_topic.split("/"))),
            default="",
        )

    def _open(self, file: Path) -> AbstractContextManager[Storage]:
        return opened_storage(file)

    def _deserialize(self, data: bytes, message_type: str) -> Any:
        return message_types().deserialize_cdr(unpacked_message(data), message_type)

    @contextmanager
    def _reading(self, file: Path) -> Iterator[Storage]:
        try:
            with self._open(file) as storage:
                yield storage
        except InputError:
            raise
        except Exception as error:  # each storage, compression and parser layer has its own kinds
            raise InputError(
                f"{file} is a truncated or damaged bag ({error}); {self._REPAIR}"
            ) from None


class Ros1Bag(Ros2Bag):
    kind = "ROS 1 bag"
    _REPAIR = "copy it again, or repair it with `rosbag reindex`"

    @contextmanager
    def _open(self, file: Path) -> Iterator[Storage]:
        from rosbags.rosbag1 import Reader

        with Reader(file) as reader:
            yield Storage(reader.connections, reader.messages)

    def _deserialize(self, data: bytes, message_type: str) -> Any:
        return message_types(ros1=True).deserialize_ros1(data, message_type)
