"""Hands, and the predictions on them."""

import numpy as np

import depth_recognition.msg as msg
from depth_recognition.errors import InputError
from depth_recognition.hands.hand import Hand
from depth_recognition.hands.patches import PATCH
from depth_recognition.models.classifiers import Prediction
from depth_recognition.nodes.messages.basics import (
    floats,
    point_message,
    vector_message,
)
from depth_recognition.nodes.messages.skeletons import read_skeleton
from depth_recognition.sensing.skeleton import NO_TRACK
from depth_recognition.sensing.transforms import xyz


def hand_message(hand: Hand, owners: dict[int, msg.Skeleton]) -> msg.Hand:
    """`owners` has the frame's skeletons, already converted, by track id."""
    message = msg.Hand(
        position=point_message(hand.position),
        confidence=float(hand.confidence),
        resolution=float(hand.resolution),
        side=hand.side,
        id=hand.id,
    )
    if hand.skeleton:
        message.skeleton = owners[hand.track_id]
    if hand.patch is not None:
        message.patch, message.direction = floats(hand.patch), vector_message(hand.direction)
    return message


def read_patch(message: msg.Hand) -> np.ndarray | None:
    if len(message.patch) not in (0, PATCH.size**2):
        raise InputError(
            f"a hand's patch has {len(message.patch)} values; give {PATCH.size}x{PATCH.size} or"
            " none"
        )
    return (
        np.frombuffer(message.patch, np.float32).reshape(PATCH.size, -1) if message.patch else None
    )


def read_hand(message: msg.Hand) -> Hand:
    position = xyz(message.position)
    owner = None if message.skeleton.track_id == NO_TRACK else read_skeleton(message.skeleton)
    return Hand(
        position,
        message.confidence,
        message.resolution,
        message.side,
        owner,
        read_patch(message),
        xyz(message.direction),
        message.id,
    )


def pose_message(hand: Hand, prediction: Prediction) -> msg.HandPose:
    return msg.HandPose(
        label=prediction.label or "",
        confidence=prediction.confidence,
        accepted=prediction.accepted,
        position=point_message(hand.position),
        side=hand.side,
        track_id=hand.track_id,
    )
