"""Reads who uploaded a file from the name that Canvas or Moodle gives it when an instructor downloads it."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

Platform = Literal["canvas", "moodle"]

CANVAS_NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>(?:LATE|late)_)?(?:anon_[A-Za-z0-9]{5}_|(?P<numbers>(?:\d+_)+))\d+_"
)
"""Canvas writes name_LATE_user_file_…. An anonymous assignment has no name, and anon_CODE for the user."""
MOODLE_NAME = re.compile(r"(?:^|/)(?P<name>[^/]+)_(?P<number>\d+)_assignsubmission_")
"""Moodle writes name_participant_assignsubmission_…, as a folder or at the start of the file's name."""


@dataclass(frozen=True)
class Uploader:
    """The student who uploaded a file, as far as the platform's name for the file tells."""

    platform: Platform
    name: str
    """The name is empty if the assignment is anonymous."""
    numbers: tuple[str, ...]
    """The platform's own number for the uploader, in each possible reading, the likeliest first.

    In team_1_512_9003_lab, either "team" is user 1 or "team_1" is user 512. Only a roster can tell.
    """
    is_late: bool = False


def uploader_of(file: str) -> Uploader | None:
    """Returns who uploaded `file`, a path inside the folder or zip, or None if no platform named it."""
    if found := MOODLE_NAME.search(file):
        return Uploader("moodle", found["name"], (found["number"],))
    if (found := CANVAS_NAME.match(PurePosixPath(file).name)) is None:
        return None
    name, numbers = found["name"] or "", tuple(re.findall(r"\d+", found["numbers"] or ""))
    if numbers and not name:  # Canvas always writes a name, so the first number is the name.
        name, numbers = numbers[0], numbers[1:]
        if not numbers:
            return None
    return Uploader("canvas", name, numbers, bool(found["late"]))
