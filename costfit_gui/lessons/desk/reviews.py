"""The instructor's own marking, in a JSON file beside the handout, where marking again finds it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from costfit_gui.files.atomic import atomic_write
from costfit_gui.words.language import UserError, _


@dataclass(frozen=True)
class Written:
    """One answer. Another from the same student has to be read again."""

    student: str
    lesson: str
    task: str
    text: str


@dataclass(frozen=True)
class Review:
    points: float | None = None
    comment: str = ""


@dataclass(frozen=True)
class Reviews:
    given: tuple[tuple[Written, Review], ...] = ()
    counted: dict[str, str] = field(default_factory=dict)
    """For an ID that is in several files, the one that counts."""

    def with_review(self, written: Written, review: Review) -> "Reviews":
        return replace(self, given=tuple((dict(self.given) | {written: review}).items()))


def reviews_path(handout_path: Path) -> Path:
    return handout_path.with_suffix(".marking.json")


def load_reviews(handout_path: Path, handout_id: str) -> Reviews:
    return _all_in(reviews_path(handout_path)).get(handout_id, Reviews())


def save_reviews(handout_path: Path, handout_id: str, reviews: Reviews) -> None:
    """Those of an earlier handout with this file name stay."""
    content = msgspec.json.encode(_all_in(path := reviews_path(handout_path)) | {handout_id: reviews})
    with atomic_write(path) as file:
        file.write(content)


def _all_in(path: Path) -> dict[str, Reviews]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Reviews]) if path.exists() else {}
    except (OSError, ValueError, RecursionError):
        cause = _(
            "The saved marking in “{file}” cannot be read. Restore it, or move it away to start afresh."
        )
        raise UserError(cause.format(file=path.name)) from None
