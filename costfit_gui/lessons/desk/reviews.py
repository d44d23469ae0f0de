"""The instructor's own marking, in a JSON file beside the handout, where marking again finds it.

Open homework has no handout, so its file lies beside the folder or zip of labs.
Several desks may share that file. Each save merges this desk's changes with what the file holds by then.
"""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from costfit_gui.files.atomic import atomic_write
from costfit_gui.words.language import UserError, _

LOCK_TRIES, LOCK_PAUSE = 250, 0.02
VERSION = 2
MOST_CRITERIA = 8


@dataclass(frozen=True)
class WrittenAnswerKey:
    """Identifies one answer. It includes the text, so a changed answer has to be marked again.

    With no lesson it is about a whole file, and its text is that file's checksum. Its task is then a
    criterion's id, or is empty for the overall comment and the late penalty.
    """

    student: str
    """The ID that was typed in the lab, whoever is credited."""
    lesson: str
    task: str
    text: str


@dataclass(frozen=True)
class Review:
    """The points and the comment that the instructor gave to one answer."""

    points: float | None = None
    comment: str = ""
    penalty: Annotated[float, msgspec.Meta(ge=0, le=100)] | None = None
    """The late penalty, as a percentage of the score. Only the review of a whole hand-in has one."""


@dataclass(frozen=True)
class Criterion:
    """One thing that open homework earns points for."""

    id: str
    """It stays the same when the criterion is renamed, so that its points and comments stay too."""
    name: str
    points: Annotated[float, msgspec.Meta(gt=0)]


@dataclass(frozen=True)
class Rubric:
    """The title and the criteria of open homework."""

    title: str = ""
    criteria: tuple[Criterion, ...] = ()


@dataclass(frozen=True)
class CreditKey:
    """Identifies one hand-in. If the file comes again with another ID in it, it has to be credited again."""

    file: str
    student: str


Entry = tuple[Literal["points", "comment", "penalty", "counted", "credited", "rubric"], Any]
"""One thing that an instructor decides: its kind, and the answer, ID or hand-in that it is about."""


@dataclass(frozen=True)
class Reviews:
    """All of the instructor's decisions on one handout: points, comments, and which file counts for whom."""

    given: tuple[tuple[WrittenAnswerKey, Review], ...] = ()
    counted: dict[str, str] = field(default_factory=dict)
    """For each ID that is in several files, the file that counts."""
    credited: tuple[tuple[CreditKey, str], ...] = ()
    """The ID of the student whom the instructor credited with a hand-in. An empty ID means nobody."""
    rubric: Rubric | None = None

    @property
    def comments(self) -> list[str]:
        """The comments that have been written so far, the most used first."""
        used = Counter(review.comment for _written, review in self.given if review.comment)
        return [comment for comment, _count in used.most_common()]

    def entries(self) -> dict[Entry, Any]:
        entries: dict[Entry, Any] = {("counted", who): file for who, file in self.counted.items()}
        for written, review in self.given:
            entries["points", written], entries["comment", written] = review.points, review.comment or None
            if not written.task:
                entries["penalty", written] = review.penalty
        if self.rubric:
            entries["rubric", None] = self.rubric
        for signed, student_id in self.credited:
            entries["credited", signed] = student_id
        return entries

    def with_entries(self, entries: Mapping[Entry, Any]) -> "Reviews":
        given, counted, credited = dict(self.given), dict(self.counted), dict(self.credited)
        rubric = self.rubric
        for (kind, subject), value in entries.items():
            if kind == "points":
                given[subject] = replace(given.get(subject, Review()), points=value)
            elif kind == "comment":
                given[subject] = replace(given.get(subject, Review()), comment=value or "")
            elif kind == "penalty":
                given[subject] = replace(given.get(subject, Review()), penalty=value)
            elif kind == "rubric":
                rubric = value
            else:
                (counted if kind == "counted" else credited)[subject] = value
        return Reviews(tuple(given.items()), counted, tuple(credited.items()), rubric)


@dataclass(frozen=True)
class Conflict:
    """Two desks gave one entry different values, and neither had seen the other's."""

    entry: Entry
    ours: Any
    theirs: Any


@dataclass(frozen=True)
class _MarkingFile:
    version: int
    assignments: dict[str, Reviews]
    """The marking of each handout by its id, and that of open homework."""


def reviews_path(handout_path: Path) -> Path:
    return handout_path.with_suffix(".marking.json")


def load_reviews(handout_path: Path, handout_id: str) -> Reviews:
    return _all_in(reviews_path(handout_path)).get(handout_id, Reviews())


def merge_reviews(
    handout_path: Path, handout_id: str, seen: Reviews, ours: Reviews
) -> tuple[Reviews, list[Conflict]]:
    """Saves the changes from `seen` to `ours`, and returns all that the file then holds for this handout.

    In a conflict the file keeps its value. The marking of an earlier handout with this file name stays.
    """
    path = reviews_path(handout_path)
    with _locked(path):
        everything = _all_in(path)
        saved = everything.get(handout_id, Reviews())
        before, theirs, changes, conflicts = seen.entries(), saved.entries(), {}, []
        for entry, value in ours.entries().items():
            if entry not in theirs:  # Cleared entries stay in the file, so this one is new or was lost.
                changes[entry] = value
            elif value not in (before.get(entry), theirs[entry]):
                if theirs[entry] == before.get(entry):
                    changes[entry] = value
                else:
                    conflicts.append(Conflict(entry, value, theirs[entry]))
        merged = saved.with_entries(changes)
        if changes:
            with atomic_write(path) as file:
                file.write(msgspec.json.encode(_MarkingFile(VERSION, everything | {handout_id: merged})))
    return merged, conflicts


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Keeps other desks from saving between this desk's reading and its writing.

    A save takes a moment, so a lock that stays for seconds was left by a crash, and is taken over.
    """
    lock = path.with_name(f".{path.name}.lock")
    with suppress(OSError):  # Where no lock can be made, the write fails too, and says why.
        for _try in range(LOCK_TRIES):
            with suppress(FileExistsError):
                lock.touch(exist_ok=False)
                break
            time.sleep(LOCK_PAUSE)
    try:
        yield
    finally:
        with suppress(OSError):
            lock.unlink()


def _all_in(path: Path) -> dict[str, Reviews]:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict[str, Any]) if path.exists() else {}
        if "version" not in stored:  # Version 1 held the assignments alone.
            stored = {"version": 1, "assignments": stored}
        if msgspec.convert(stored["version"], int) <= VERSION:
            return msgspec.convert(stored, _MarkingFile).assignments
    except (OSError, ValueError, RecursionError):
        cause = _(
            "The saved marking in “{file}” cannot be read. Restore that file from a backup, or move it away "
            "to start marking again."
        )
        raise UserError(cause.format(file=path.name)) from None
    cause = _("It was saved by a newer version of costfit: update costfit to open it.")
    raise UserError(_("“{file}” cannot be read. {cause}").format(file=path.name, cause=cause))
