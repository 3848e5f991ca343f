"""ROS 1 and ROS 2 bags, read without ROS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from depth_recognition.errors import InputError
from depth_recognition.recordings.message_types import IMAGE_TYPES, INFO_TYPE, message_types
from depth_recognition.recordings.recording import Moment, ReadSettings, Recording
from depth_recognition.sensing.cameras import main_topics, named_as_depth
from depth_recognition.sensing.encodings import decode_depth
from depth_recognition.sensing.optics import Lens
from depth_recognition.sensing.stamps import header_seconds


class Ros2Bag(Recording):
    kind = "ROS 2 bag"

    def __init__(self, path: Path, settings: ReadSettings) -> None:
        super().__init__(path, settings)
        self._images: dict[str, Any] = {}
        self._infos: dict[str, Any] = {}
        with self._reading() as reader:
            for connection in reader.connections:
                if connection.msgtype in (*IMAGE_TYPES, INFO_TYPE):
                    found = self._infos if connection.msgtype == INFO_TYPE else self._images
                    for _, _, data in reader.messages([connection]):
                        found[connection.topic] = self._deserialize(data, connection.msgtype)
                        break
            self._counts = {name: topic.msgcount for name, topic in reader.topics.items()}

    @property
    def length(self) -> int:  # type: ignore[override]
        return self._counts[self._depth_topic()]

    @property
    def frame_id(self) -> str:  # type: ignore[override]
        return self._images[self._depth_topic()].header.frame_id or Recording.frame_id

    def notes(self) -> dict[str, str]:
        notes = {}
        for topic, image in self._images.items():
            encoding = image.encoding if hasattr(image, "encoding") else image.format.strip()
            use = (
                f"depth, CameraInfo: {self._info_topic(topic) or 'none'}"
                if _is_depth(image)
                else "not depth"
            )
            notes[topic] = f"{self._counts[topic]} x {encoding}: {use}"
        return notes

    def _moments(self) -> Iterator[Moment]:
        topic = self._depth_topic()
        info_topic = self._info_topic(topic)
        info = self._infos.get(info_topic)
        with self._reading() as reader:
            wanted = [one for one in reader.connections if one.topic in (topic, info_topic)]
            for connection, recorded_at, data in reader.messages(wanted):
                message = self._deserialize(data, connection.msgtype)
                if connection.topic == info_topic:
                    info = message
                    continue
                depth = decode_depth(message)
                if not (self._intrinsics or info):
                    raise self._no_intrinsics()
                lens = (
                    Lens(self._intrinsics)
                    if self._intrinsics
                    else Lens.of(
                        info, depth.shape[1], depth.shape[0], self.settings.corrects(topic)
                    )
                )
                unstamped = not header_seconds(message.header) and recorded_at > 0
                stamp = recorded_at / 1e9 if unstamped else header_seconds(message.header)
                yield Moment(stamp, lens.frame(depth))

    def _depth_topic(self) -> str:
        wanted = self.settings.depth_topic
        for topic in self._images:
            if wanted and topic.strip("/") == wanted.strip("/"):
                return topic
        depth = [topic for topic, image in self._images.items() if _is_depth(image)]
        # Infrared images are 16-bit too.
        depth = self.settings.own_topics(depth) or main_topics(named_as_depth(depth) or depth)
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

    def _open(self) -> Any:
        from rosbags.rosbag2 import Reader

        if self.path.is_dir():
            return Reader(self.path)
        # A lone storage file: Reader would go by its name, and we go by its content.
        with self.path.open("rb") as file:
            storage = Reader.STORAGE_PLUGINS[".mcap" if file.read(5) == b"\x89MCAP" else ".db3"]
        plugins = {"STORAGE_PLUGINS": {self.path.suffix: storage}}
        return type("StorageReader", (Reader,), plugins)(self.path)

    def _deserialize(self, data: bytes, message_type: str) -> Any:
        return message_types().deserialize_cdr(data, message_type)

    @contextmanager
    def _reading(self) -> Iterator[Any]:
        try:
            with self._open() as reader:
                yield reader
        except InputError:
            raise
        except Exception as error:  # each storage, compression and parser layer has its own kinds
            raise InputError(
                f"{self.path} is a truncated or damaged bag ({error}); copy it again, or repair it "
                "with `ros2 bag reindex`, `mcap recover` or `rosbag reindex`"
            ) from None


class Ros1Bag(Ros2Bag):
    kind = "ROS 1 bag"

    def _open(self) -> Any:
        from rosbags.rosbag1 import Reader

        return Reader(self.path)

    def _deserialize(self, data: bytes, message_type: str) -> Any:
        return message_types(ros1=True).deserialize_ros1(data, message_type)


def _is_depth(image: Any) -> bool:
    try:
        decode_depth(image)
    except InputError:
        return False
    return True
