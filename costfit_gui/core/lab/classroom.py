"""What a lab holds for a class: the handout's terms, the student, and their answers.

It holds no marks. Whoever wants them computes them from the answers.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import bounded, check_bounds


def stem_of(title: str, longest: int = 75) -> str:
    """Joins a title's words into a file name. Even in Korean, it is within a file system's 255 bytes."""
    return "-".join(re.findall(r"\w+", title))[:longest]


@dataclass(frozen=True)
class Evidence:
    """The settings with which a student claims to have reached a goal."""

    model: ModelSpec
    run: RunSpec
    bias_variance: BiasVarianceSpec


@dataclass(frozen=True)
class Answer:
    """A student's answer to one task of a lesson."""

    lesson: str
    task: str
    text: str = ""
    """The answer as it was typed. For a choice, it is the option's number, counted from 1."""
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Try:
    """An answer that the student checked, or a look at the worked solution."""

    answer: Answer
    student_id: str
    """The student ID under which the try was made, as the task's numbers may depend on it."""
    is_solution: bool = False


@dataclass(frozen=True)
class LessonFile:
    """A picture or a table that lies beside a lesson."""

    lesson: str
    name: str
    content: bytes = field(repr=False)


Counting = Literal["last", "falling", "first"]


@dataclass(frozen=True)
class Handout:
    """What an instructor hands out: the lessons, the data, the locked settings and how tries count."""

    id: str
    """A random ID, which tells this handout's hand-ins from other labs."""
    title: str
    lessons: tuple[str, ...]
    """The text of each lesson file."""
    locked: tuple[str, ...] = ()
    data: bytes = b""
    """The instructor's lab as a lab file, out of reach of the student's edits."""
    recipe: Recipe | None = None
    """A recipe that generates the data in place of `data`. Each student's ID is mixed into its seed."""
    files: tuple[LessonFile, ...] = ()
    row_share: float = bounded(1.0, 0.1, 1)
    """The share of the rows of `data` that a student gets. Below 1, each student ID gets its own choice."""
    counting: Counting = "last"
    """What wrong tries cost: nothing, a part of the points each, or all."""

    def __post_init__(self) -> None:
        check_bounds(self, "handout.")


@dataclass(frozen=True)
class Classroom:
    """The part of a lab that belongs to a class: the student, the handout, the lessons and the answers."""

    student_name: str = ""
    student_id: str = ""
    handout: Handout | None = None
    extra_lessons: tuple[str, ...] = ()
    """The text of each lesson file that was opened in this lab."""
    lesson: str = ""
    """The id of the lesson that is open, if one is."""
    page: int = 0
    answers: tuple[Answer, ...] = ()
    own_work: bytes = b""
    """The lab as it was before the open lesson set up its own data and settings, as a lab file."""
    extra_files: tuple[LessonFile, ...] = ()
    tries: tuple[Try, ...] = ()
    """Every try, in order. Nothing takes one back, not even Undo."""
    has_every_try: bool = True
    """Whether `tries` is complete. It is False for answers from a release that recorded none."""
    draft: str = ""
    """The text of the lesson that is being written in this lab."""
    draft_files: tuple[LessonFile, ...] = ()

    @property
    def file_stem(self) -> str:
        """A file name that differs by student and by handout. Empty until the student has signed."""
        student = stem_of(f"{self.student_id} {self.student_name}", 60)
        if not (student and self.handout):
            return student
        return stem_of(f"{student[:40]} {stem_of(self.handout.title) or self.handout.id[:6]}")

    def between_lessons(self) -> "Classroom":
        return replace(self, lesson="", page=0, own_work=b"")

    def answer_to(self, lesson: str, task: str) -> Answer | None:
        return next((each for each in self.answers if (each.lesson, each.task) == (lesson, task)), None)

    def with_answer(self, answer: Answer) -> "Classroom":
        others = (each for each in self.answers if (each.lesson, each.task) != (answer.lesson, answer.task))
        return replace(self, answers=(*others, answer))
