"""What is known of each camera's ROS driver, and which topic holds the depth."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from depth_recognition.errors import InputError
from depth_recognition.settings import Settings, setting

CLOUD = "points"  # in place of an encoding
_TRANSPORTS = ("", "/compressedDepth", "/zstd", "/compressed")  # the best first
# These have the same encodings as depth, so only a name can tell them from it.
_NOT_DEPTH = re.compile(
    r"(?<![a-z])(ir|nir|infra(red)?|thermal|conf(idence)?|amplitude|intensity|disparity|noise"
    r"|labels?|masks?|debug)(?![a-z])"
)


@dataclass(frozen=True)
class Preset:
    """`start` is the driver's launch file or, with a `namespace`, its node."""

    depth: str
    package: str
    start: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    namespace: str = ""
    rectified: bool = False  # whatever its topic is called
    mirrored: bool = False  # the drivers below all undo their sensor's mirroring
    later_depth: tuple[str, ...] = ()  # what later releases call the topic,
    later_starts: tuple[tuple[str, str], ...] = ()  # and the package and its launch file

    @property
    def topics(self) -> tuple[str, ...]:
        return self.depth, *self.later_depth


PRESETS = {
    # Its launch files also open viewers.
    "kinect_v1": Preset(
        "/kinect/depth/image_raw", "kinect_ros2", "kinect_ros2_node", namespace="/kinect"
    ),
    "kinect_v2": Preset(
        "/kinect2/sd/image_depth_rect", "kinect2_bridge", "kinect2_bridge_launch.yaml"
    ),
    # By default it gives 5 frames a second.
    "azure_kinect": Preset(
        "/depth/image_raw",
        "azure_kinect_ros_driver",
        "driver.launch.py",
        {"fps": "30", "depth_mode": "NFOV_UNBINNED", "point_cloud": "false"},
    ),
    "realsense": Preset(
        "/camera/camera/depth/image_rect_raw", "realsense2_camera", "rs_launch.py", rectified=True
    ),
    "orbbec": Preset("/camera/depth/image_raw", "orbbec_camera", "{model}.launch.py"),
    "openni2": Preset(
        "/camera/depth/image_raw",
        "openni2_camera",
        "camera_only.launch.py",
        later_depth=("/camera/depth_raw/image",),
    ),
    "oak": Preset(
        "/oak/stereo/image_raw",
        "depthai_ros_driver",
        "camera.launch.py",
        rectified=True,
        later_starts=(
            ("depthai_ros_driver_v3", "driver.launch.py"),
            ("depthai_ros_driver", "driver.launch.py"),
        ),
    ),
    "zed": Preset(
        "/zed/zed_node/depth/depth_registered",
        "zed_wrapper",
        "zed_camera.launch.py",
        {"camera_model": "{model}"},
        rectified=True,
    ),
}
_ALIASES = {"kinect": "kinect_v1", "kinect1": "kinect_v1", "kinect2": "kinect_v2"}
_ALIASES |= {"azure": "azure_kinect", "oak_d": "oak", "openni": "openni2"}
_MAIN_ENDINGS = tuple(
    "/" + "/".join(topic.split("/")[-2:]) for one in PRESETS.values() for topic in one.topics
)


@dataclass(frozen=True)
class CameraSettings(Settings):
    camera: str = setting("", f"A preset: {', '.join(PRESETS)}.")
    intrinsics: str = setting("", "fx,fy,cx,cy in pixels, in place of the camera's own.")
    depth_unit: float = setting(
        0.0, "Metres in one step of the depth values; 0 for the encoding's usual unit.", (0.0, 1.0)
    )
    check_input: bool = setting(True, "Hold back events while the input is plainly wrong.")
    distortion: str = setting(
        "auto",
        "The CameraInfo's terms; auto corrects them unless the topic or preset says rectified.",
        among=("auto", "correct", "ignore"),
    )
    mirrored: bool = setting(False, "The image is a mirror image.")
    roll: float = setting(
        0.0, "Degrees that the camera is turned clockwise, seen from behind.", (-360.0, 360.0)
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        name = re.sub(r"[- ]", "_", self.camera.strip().lower())
        object.__setattr__(self, "camera", _ALIASES.get(name, name))
        if self.camera and self.camera not in PRESETS:
            raise InputError(f"there is no camera {name!r}; give one of {', '.join(PRESETS)}")

    @property
    def preset(self) -> Preset | None:
        return PRESETS.get(self.camera)

    @property
    def is_mirrored(self) -> bool:
        return self.mirrored or bool(self.preset and self.preset.mirrored)

    def corrects(self, topic: str) -> bool:
        """CameraInfo cannot tell: the Kinect v2 keeps its terms beside rectified images."""
        if self.distortion != "auto":
            return self.distortion == "correct"
        named = re.search(r"(?<![a-z])rect(ified)?(?![a-z])|depth_registered$", _raw(topic))
        return not (named or (self.preset and self.preset.rectified))

    def own_topics(self, topics: Collection[str]) -> list[str]:
        """The preset's topic, if it is among them in any transport."""
        preset = self.preset
        return main_topics([one for one in topics if preset and _raw(one) in preset.topics])


def _raw(topic: str) -> str:
    return next((topic.removesuffix(one) for one in _TRANSPORTS[1:] if topic.endswith(one)), topic)


def is_transport(topic: str) -> bool:
    return _raw(topic) != topic


def info_beside(topic: str) -> str:
    return f"{_raw(topic).rpartition('/')[0]}/camera_info"


def says_depth(name: str) -> bool:
    name = _raw(name)
    return name.endswith(_MAIN_ENDINGS) or "depth" in name.lower().replace("depth_recognition", "")


def says_otherwise(name: str) -> bool:
    """By its last two parts, since a robot or its camera may have any name."""
    return bool(_NOT_DEPTH.search("/".join(_raw(name).lower().split("/")[-2:])))


def depth_topics(encodings: Mapping[str, str], certain: bool = False) -> list[str]:
    """The best topic of each camera, given each topic's `depth_encoding`.

    Names only settle what encodings leave open. Unless the choice must be `certain`, a topic that
    may be a grey image will do when there is no other.
    """
    able = [topic for topic, encoding in encodings.items() if encoding]
    likely = [
        topic
        for topic in able
        if not says_otherwise(topic) and (encodings[topic] != "mono16" or says_depth(topic))
    ]
    images = [topic for topic in likely if encodings[topic] != CLOUD]
    return main_topics(
        [*filter(says_depth, images)] or images or likely or ([] if certain else able)
    )


def best_transports(topics: Collection[str]) -> list[str]:
    """One topic for each image."""
    return [
        next(image + ending for ending in _TRANSPORTS if image + ending in topics)
        for image in sorted({_raw(topic) for topic in topics})
    ]


def main_topics(topics: Collection[str]) -> list[str]:
    """One for each camera: drivers also offer their depth compressed, aligned and in metres."""
    images = best_transports(topics)
    main = [image for image in images if _raw(image).endswith(_MAIN_ENDINGS)]
    # The Azure Kinect's driver has no namespace.
    homes = [_raw(image).rsplit("/", 2)[0] for image in main]
    starts = tuple(f"{home}/" if home else "/depth" for home in homes)
    return main + [image for image in images if not image.startswith(starts)]
