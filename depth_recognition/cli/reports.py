"""Results as JSON objects and as text."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from depth_recognition.gestures.gesture import Gesture
from depth_recognition.hands.hand import Hand
from depth_recognition.identity.reidentifier import IdentityEvent, Presence
from depth_recognition.pipeline import Result
from depth_recognition.sensing.floor import Floor
from depth_recognition.sensing.skeleton import JOINT_NAMES, Skeleton

TOPICS = (
    "skeletons",
    "hands",
    "poses",
    "gestures",
    "actions",
    "identity_events",
    "people",
    "floor",
)
Record = dict[str, Any]


def as_json(record: Record) -> str:
    return json.dumps(record, allow_nan=False)


def topic_lines(result: Result, topics: Sequence[str]) -> Iterator[tuple[Record, str]]:
    """Each message that the nodes would publish, with a line for people to read."""
    lists = {
        "skeletons": lambda: [_skeleton(one) for one in result.skeletons],
        "hands": lambda: [_hand(hand) for hand in result.hands],
        "poses": lambda: [
            pose._asdict() | _hand(hand) | {"confidence": pose.confidence}
            for hand, pose in zip(result.hands, result.poses, strict=True)
        ],
        "people": lambda: [_located(one) for one in result.people],
    }
    for topic, make in lists.items():
        if topic in topics and not result.closing:
            items = make()
            yield (
                {"topic": topic, "stamp": result.stamp, topic: items},
                f"{topic}: " + ("; ".join(map(_brief, items)) or "none"),
            )
    if "floor" in topics and not result.closing:
        record, text = _floor(result.floor)
        yield {"topic": "floor", "stamp": result.stamp} | record, f"floor: {text}"
    for topic, events in (("gestures", result.gestures), ("actions", result.actions)):
        for event in events if topic in topics else ():
            yield {"topic": topic, "stamp": result.stamp} | _gesture(event), str(event)
    for news in result.identity_events if "identity_events" in topics else ():
        yield {"topic": "identity_events", "stamp": result.stamp} | _located(news), str(news)


def confusion_table(counts: np.ndarray, truths: Sequence[str], answers: Sequence[str]) -> str:
    """Rows are the truth and columns the answers, numbered like the rows."""
    names = [f"{index + 1:>3} {answer}" for index, answer in enumerate(answers)]
    margin, cell = max(map(len, names)), max(len(str(counts.max())), 2) + 1
    lines = [" " * margin + "".join(f"{index + 1:>{cell}}" for index in range(len(answers)))]
    for name, row in zip(names, counts, strict=False):
        lines.append(name.ljust(margin) + "".join(f"{count or '.':>{cell}}" for count in row))
    return "\n".join(lines + names[len(truths) :])


def event_table(summary: Record) -> str:
    margin = max(map(len, summary["labels"]), default=0)
    lines = [" " * margin + "  found missed  false"]
    for label, counts in summary["labels"].items():
        lines.append(label.ljust(margin) + "".join(f"{count:>7}" for count in counts.values()))
    for one in summary["mistakes"]:
        lines.append("{kind}: {label} at {start:.2f} to {end:.2f} s in {file}".format_map(one))
    lines.append("precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.3f}".format_map(summary))
    if summary["found"]:
        lines.append("delay: median {delay:+.2f} s, 95 % by {delay_95:+.2f} s".format_map(summary))
    return "\n".join(lines)


def _brief(item: Record) -> str:
    keys = ("label", "track_id", "state", "person", "posture", "side", "position")
    return ", ".join(f"{key} {item[key]}" for key in keys if key in item)


def _point(point: np.ndarray) -> list[float]:
    return point.round(4).tolist()


def _skeleton(skeleton: Skeleton) -> Record:
    known = [
        (name, index)
        for index, name in enumerate(JOINT_NAMES)
        if np.isfinite(skeleton.joints[index, 2])
    ]
    joints, confidence = skeleton.joints.round(4).tolist(), skeleton.confidence.round(3).tolist()
    return {
        "track_id": skeleton.track_id,
        "posture": skeleton.posture,
        "joints": {name: joints[index] for name, index in known},
        "confidence": {name: confidence[index] for name, index in known},
        "velocity": _point(skeleton.velocity),
        "facing": _point(skeleton.facing),
    }


def _floor(floor: Floor | None) -> tuple[Record, str]:
    if not floor:
        return {"known": False}, "unknown"
    numbers = {name: round(getattr(floor, name), 4) for name in ("height", "pitch", "roll")}
    pitch = math.degrees(floor.pitch)
    text = f"{floor.height:.2f} m below the camera, which looks {pitch:.0f} degrees down"
    return {"known": True, **numbers, "up": _point(floor.up)}, text


def _hand(hand: Hand) -> Record:
    return {
        "position": _point(hand.position),
        "side": hand.side,
        "track_id": hand.track_id,
        "confidence": round(hand.confidence, 3),
        "raised": hand.patch is not None,
    }


def _located(one: Presence | IdentityEvent) -> Record:
    return vars(one) | {"position": _point(one.position)}


def _gesture(gesture: Gesture) -> Record:
    return vars(gesture) | {
        "position": _point(gesture.position),
        "direction": _point(gesture.direction),
        "released": gesture.released,
    }
