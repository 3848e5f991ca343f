"""Gestures and identities."""

from dataclasses import fields
from typing import Any

from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.gestures.gesture import Gesture
from depth_recognition.nodes.messages.basics import (
    point_message,
    time_message,
    vector_message,
)
from depth_recognition.sensing.stamps import join_stamp
from depth_recognition.sensing.transforms import xyz


def gesture_message(header: Header, gesture: Gesture) -> msg.Gesture:
    return msg.Gesture(
        header=header,
        task=gesture.task,
        label=gesture.label,
        confidence=gesture.confidence,
        start=time_message(gesture.start),
        end=time_message(gesture.end),
        position=point_message(gesture.position),
        direction=vector_message(gesture.direction),
        side=gesture.side,
        track_id=gesture.track_id,
        released=gesture.released,
        release_reason=gesture.release_reason,
        person=gesture.person,
        person_confidence=gesture.person_confidence,
    )


def read_gesture(message: msg.Gesture) -> Gesture:
    values = {field.name: getattr(message, field.name) for field in fields(Gesture)}
    values |= {key: join_stamp(values[key].sec, values[key].nanosec) for key in ("start", "end")}
    values |= {key: xyz(values[key]) for key in ("position", "direction")}
    return Gesture(**values)


def people_message(header: Header, people: list[Any]) -> msg.People:
    """Of `Presence`s."""
    return msg.People(header=header, people=[msg.Person(**_located(one)) for one in people])


def identity_event_message(header: Header, event: Any) -> msg.IdentityEvent:
    """Of an `IdentityEvent`."""
    return msg.IdentityEvent(header=header, **_located(event))


def _located(result: Any) -> dict:
    return vars(result) | {"position": point_message(result.position)}


def read_names(message: msg.People) -> dict[int, str]:
    return {one.track_id: one.person for one in message.people}
