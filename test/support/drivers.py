"""What each camera's driver publishes, by its documentation and source. No camera is involved."""

from typing import NamedTuple

import cv2
import numpy as np

from depth_recognition.sensing.frames import Intrinsics

AZURE_TERMS = (5.2, 3.3, 1e-4, -1e-4, 0.17, 5.55, 5.05, 0.9)


class Habits(NamedTuple):
    depth: str
    frame_id: str
    size: tuple[int, int]
    focal: float
    others: tuple[str, ...] = ()  # more image topics
    encoding: str = "16UC1"
    model: str = "plumb_bob"
    terms: tuple[float, ...] = (0.0,) * 5
    distorted: bool = False
    queue: int = 10

    @property
    def intrinsics(self):
        return Intrinsics(self.focal, self.focal, self.size[0] / 2 + 3, self.size[1] / 2 - 5)

    def pixels(self, frame):
        """The same scene through this camera."""
        grid = np.indices(self.size[::-1], float)[::-1].reshape(2, -1).T
        terms = np.array(self.terms) * self.distorted
        until = (cv2.TERM_CRITERIA_COUNT, 30, 0)
        undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # merged in OpenCV 5
        places = undistort(
            grid[:, None],
            self.intrinsics.matrix,
            terms,
            R=None,
            P=frame.intrinsics.matrix,
            criteria=until,
        )
        depth = cv2.remap(
            frame.depth,
            places.reshape(*self.size[::-1], 2).astype(np.float32),
            None,
            cv2.INTER_NEAREST,
        )
        if self.encoding != "32FC1":
            return depth
        return np.where(
            depth > 0, depth / 1000, np.resize([np.nan, np.inf, -np.inf], depth.shape)
        ).astype(np.float32)


DRIVERS = {
    "kinect_v1": Habits(
        "/kinect/depth/image_raw", "kinect_depth", (640, 480), 587.05, ("/kinect/image_raw",)
    ),
    "kinect_v2": Habits(
        "/kinect2/sd/image_depth_rect",
        "kinect2_ir_optical_frame",
        (512, 424),
        365,
        ("/kinect2/sd/image_depth", "/kinect2/qhd/image_depth_rect", "/kinect2/sd/image_ir"),
        terms=(0.6, -0.27, 0, 0, 0.09),  # exaggerated, so that applying them would show
        queue=5,
    ),
    "azure_kinect": Habits(
        "/depth/image_raw",
        "depth_camera_link",
        (640, 576),
        504,
        ("/depth_to_rgb/image_raw", "/rgb_to_depth/image_raw", "/rgb/image_raw", "/ir/image_raw"),
        model="rational_polynomial",
        terms=AZURE_TERMS,
        distorted=True,
        queue=1,
    ),
    "realsense": Habits(
        "/camera/camera/depth/image_rect_raw",
        "camera_depth_optical_frame",
        (848, 480),
        425,
        ("/camera/camera/aligned_depth_to_color/image_raw", "/camera/camera/color/image_raw"),
    ),
    "orbbec": Habits(
        "/camera/depth/image_raw",
        "camera_depth_optical_frame",
        (640, 576),
        504,
        ("/camera/color/image_raw",),
        terms=AZURE_TERMS,
        distorted=True,
    ),
    "openni2": Habits(
        "/camera/depth/image_raw",
        "camera_rgb_optical_frame",
        (640, 480),
        525,
        ("/camera/depth/image", "/camera/rgb/image_raw"),
        queue=1,
    ),
    "oak": Habits(
        "/oak/stereo/image_raw",
        "oak_rgb_camera_optical_frame",
        (1280, 720),
        900,
        ("/oak/rgb/image_raw",),
        model="rational_polynomial",
        terms=(0.0,) * 8,
    ),
    "zed": Habits(
        "/zed/zed_node/depth/depth_registered",
        "zed_left_camera_frame_optical",
        (960, 540),
        540,
        ("/zed/zed_node/rgb/color/rect/image", "/zed/zed_node/confidence/confidence_map"),
        "32FC1",
    ),
}
