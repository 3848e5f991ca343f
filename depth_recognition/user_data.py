"""Where a user's people and taught examples are kept, and what they may be called."""

import os
import unicodedata
from pathlib import Path

from depth_recognition.errors import InputError

LONGEST_NAME = 200


def data_folder() -> Path:
    home = os.environ.get("XDG_DATA_HOME", "")
    folder = Path(home) if os.path.isabs(home) else Path.home() / ".local" / "share"
    return folder / "depth_recognition"


def checked_name(name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if not 0 < len(name) <= LONGEST_NAME or {"Cc", "Cs"} & set(map(unicodedata.category, name)):
        raise InputError(
            f"{name[:40]!r} cannot be a name; give 1 to {LONGEST_NAME} characters on one line"
        )
    return name
