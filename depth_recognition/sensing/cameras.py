"""What is known of each camera's ROS driver, and which topic holds the depth."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from depth_recognition.errors import InputError
from depth_recognition.settings import Settings, setting

_TRANSPORTS = ("", "/compressedDepth", "/compressed")  # the best first
_NOT_DEPTH = re.compile(r"(rgb|color)_to_depth|confidence|debug|colori[sz]|/(rgb|color|ir)/")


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
    "openni2": Preset("/camera/depth/image_raw", "openni2_camera", "camera_only.launch.py"),
    "oak": Preset(
        "/oak/stereo/image_raw", "depthai_ros_driver", "camera.launch.py", rectified=True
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
_MAIN_ENDINGS = tuple("/" + "/".join(one.depth.split("/")[-2:]) for one in PRESETS.values())


@dataclass(frozen=True)
class CameraSettings(Settings):
    camera: str = setting("", f"A preset: {', '.join(PRESETS)}.")
    intrinsics: str = setting("", "fx,fy,cx,cy in pixels, in place of the camera's own.")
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
        return main_topics([one for one in topics if preset and _raw(one) == preset.depth])


def _raw(topic: str) -> str:
    return topic.removesuffix("/compressedDepth").removesuffix("/compressed")


def info_beside(topic: str) -> str:
    return f"{_raw(topic).rpartition('/')[0]}/camera_info"


def named_as_depth(topics: Collection[str]) -> list[str]:
    return [
        topic
        for topic in topics
        if _raw(topic).endswith(_MAIN_ENDINGS)
        or (
            "depth" in topic.lower().replace("depth_recognition", "")
            and not _NOT_DEPTH.search(topic)
        )
    ]


def main_topics(topics: Collection[str]) -> list[str]:
    """One for each camera: drivers also offer their depth compressed, aligned and in metres."""
    images = sorted({_raw(topic) for topic in topics})
    main = [image for image in images if image.endswith(_MAIN_ENDINGS)]
    # The Azure Kinect's driver has no namespace.
    homes = [image.rsplit("/", 2)[0] for image in main]
    starts = tuple(f"{home}/" if home else "/depth" for home in homes)
    others = [image for image in images if not image.startswith(starts)]
    return [
        next(image + ending for ending in _TRANSPORTS if image + ending in topics)
        for image in main + others
    ]
