"""Identity results to and from messages."""

from std_msgs.msg import Header

import depth_recognition.msg as msg
from depth_recognition.identity.reidentifier import IdentityEvent, Presence
from depth_recognition.nodes.conversions import point_message


def people_message(header: Header, people: list[Presence]) -> msg.People:
    return msg.People(header=header, people=[msg.Person(**_fields(one)) for one in people])


def identity_event_message(header: Header, event: IdentityEvent) -> msg.IdentityEvent:
    return msg.IdentityEvent(header=header, **_fields(event))


def _fields(result: Presence | IdentityEvent) -> dict:
    return vars(result) | {"position": point_message(result.position)}
