"""Depth images, their cameras, and crops of bodies."""

from array import array
from dataclasses import astuple

import numpy as np
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.bodies.crops import Body
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.sensing.encodings import decode_depth
from depth_recognition.sensing.frames import DepthFrame, Intrinsics
from depth_recognition.sensing.optics import Lens
from depth_recognition.sensing.stamps import header_seconds


def image_message(header: Header, depth: np.ndarray) -> Image:
    height, width = depth.shape
    pixels = array("B")
    pixels.frombytes(depth.data.cast("B"))
    return Image(
        header=header, height=height, width=width, encoding="16UC1", step=2 * width, data=pixels
    )


def info_message(header: Header, frame: DepthFrame) -> CameraInfo:
    return lens_message(header, Lens(frame.intrinsics), frame.depth.shape)


def lens_message(header: Header, lens: Lens, shape: tuple[int, ...]) -> CameraInfo:
    (height, width), k = shape, lens.intrinsics.matrix
    model = "rational_polynomial" if len(lens.terms) > 5 else "plumb_bob"
    projection = np.column_stack([k, np.zeros(3)])
    return CameraInfo(
        header=header,
        height=height,
        width=width,
        distortion_model="equidistant" if lens.fisheye else model,
        d=list(lens.terms or [0.0] * 5),
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )


def bodies_message(skeletons: msg.Skeletons, bodies: list[Body]) -> msg.Bodies:
    """`skeletons` holds the same people, already converted."""
    message = msg.Bodies(header=skeletons.header, roll=skeletons.roll)
    for skeleton, body in zip(skeletons.skeletons, bodies, strict=True):
        message.bodies.append(one := msg.Body(skeleton=skeleton))
        if body.crop:
            one.depth = image_message(skeletons.header, body.crop.depth)
            one.intrinsics = np.array(astuple(body.crop.intrinsics), float)
    return message


def read_bodies(message: msg.Bodies) -> list[Body]:
    return [_read_body(one, message.roll) for one in message.bodies]


def _read_body(message: msg.Body, roll: float) -> Body:
    skeleton, image = read_skeleton(message.skeleton), message.depth
    if not image.data:
        return Body(skeleton)
    camera, stamp = Intrinsics(*message.intrinsics), header_seconds(image.header)
    return Body(skeleton, DepthFrame(decode_depth(image), camera, stamp, roll))
