"""The `people` command: its arguments, and what each verb does."""

import argparse
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from depth_recognition.cli.terminal import client
from depth_recognition.errors import InputError
from depth_recognition.storage import checked_name

_VERBS = {
    "list": ("show who is enrolled", []),
    "enrol": ("enrol the person in view of a running system", ["name"]),
    "rename": ("change a name", ["name", "new_name"]),
    "forget": ("remove a person for good", ["name"]),
    "export": ("copy people into another gallery file", ["file"]),
    "import": ("add the people of another gallery file", ["file"]),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Options may stand before or after the verb, and no verb means `list`."""
    parser.set_defaults(json=False, gallery="", namespace="")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB")
    parsers = [parser]
    for verb, (summary, positionals) in _VERBS.items():
        aliases = ["enroll"] if verb == "enrol" else []
        parsers.append(one := verbs.add_parser(verb, aliases=aliases, help=summary))
        for name in positionals:
            one.add_argument(name, metavar=name.upper())
        if "file" in positionals:
            one.add_argument("names", nargs="*", metavar="NAME", help="everyone by default")
        if verb == "enrol":
            one.add_argument("--track", type=int, default=0, help="if several people are in view")
            one.add_argument("--seconds", type=float, default=0.0, help="to wait for views (30)")
    for one in parsers:
        add, unset = one.add_argument, argparse.SUPPRESS
        add("--json", action="store_true", default=unset, help="print one JSON object a line")
        add("--gallery", default=unset, metavar="FILE", help="in place of the data folder's")
        add("--namespace", default=unset, help="go through the node that runs there")


def people(options: Namespace) -> None:
    from depth_recognition.cli.terminal import say
    from depth_recognition.identity.gallery.contents import WEAK
    from depth_recognition.identity.gallery.store import Gallery

    verb = "enrol" if options.verb == "enroll" else options.verb or "list"
    remote = verb == "enrol" or options.namespace
    if remote and (options.gallery or "file" in options):
        raise InputError(
            "a node uses the gallery that it was launched with, and neither exports nor imports; "
            f"leave out {'--gallery' if options.gallery else '--namespace'}"
        )
    name = checked_name(options.name) if "name" in options else ""
    if verb == "enrol" and not 0 <= options.track < 2**32:
        raise InputError(f"there is no track {options.track}; see the `people` topic")
    store: Any = _Remote(options.namespace) if remote else Gallery(options.gallery)
    if verb == "list":
        local = store.required() if options.gallery else store
        entries = store.entries() if remote else local.read().entries()
        for one in entries:
            text = f"{one.name}: {one.enrolments} enrolled and {one.learned} learned visits"
            say(options, one._asdict(), f"{text}; {', '.join(one.cues)}" + f"; {WEAK}" * one.weak)
        if not entries and not options.json:
            print("nobody is enrolled; see `depth-recognition people enrol --help`")
    elif verb == "enrol":
        goal = {"name": name, "track_id": options.track, "seconds": options.seconds}
        result = store.client.pursue("Enrol", "enrol", _Hints(), **goal)
        record = {"enrolled": name, "missing": list(result.missing)}
        say(options, record | {"weak": "face_front" in result.missing}, result.message)
    elif verb == "rename":
        store.rename(name, new_name := checked_name(options.new_name))
        say(options, {"renamed": name, "to": new_name}, f"renamed {name} to {new_name}")
    elif verb == "forget":
        store.forget(name)
        say(options, {"forgotten": name}, f"forgot {name}")
    else:
        other = Gallery(Path(options.file))
        source, target = (store, other) if verb == "export" else (other, store)
        names = source.copy_to(target, options.names)
        say(options, {f"{verb}ed": names}, f"{verb}ed {', '.join(names) or 'nobody'}")


class _Hints:
    """Prints each new hint once."""

    _last = ""

    def __call__(self, feedback: Any) -> None:
        text = f"{feedback.hint} (missing: {', '.join(feedback.missing)})"
        if text != self._last:
            print(f"{feedback.progress:4.0%} {text}", file=sys.stderr)
        self._last = text


class _Remote:
    """A running node's gallery."""

    def __init__(self, namespace: str) -> None:
        otherwise = "enrol from recordings with `depth-recognition train identity`"
        self.client = client(namespace, "reidentification", otherwise)

    def entries(self) -> list[Any]:
        from depth_recognition.identity.gallery.store import Entry

        people = self.client.call("ListPeople", "list_people").people
        return [
            Entry(one.name, one.enrolments, one.learned, list(one.cues), one.weak) for one in people
        ]

    def rename(self, name: str, new_name: str) -> None:
        self.client.call("RenamePerson", "rename_person", name=name, new_name=new_name)

    def forget(self, name: str) -> None:
        self.client.call("ForgetPerson", "forget_person", name=name)
