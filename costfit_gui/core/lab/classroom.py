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


@dataclass(frozen=True)
class Evidence:
    """The settings with which a student claims to have reached a goal."""

    model: ModelSpec
    run: RunSpec
    bias_variance: BiasVarianceSpec


@dataclass(frozen=True)
class Answer:
    lesson: str
    task: str
    text: str = ""
    """As it was typed. For a choice, its number, from 1."""
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Try:
    """An answer that the student checked, or a look at the worked solution."""

    answer: Answer
    student_id: str
    """Under which it was made, as the task's numbers may depend on that."""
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
    id: str
    """Random. It tells this handout's hand-ins from other labs."""
    title: str
    lessons: tuple[str, ...]
    """The text of each lesson file."""
    locked: tuple[str, ...] = ()
    data: bytes = b""
    """The instructor's lab as a lab file, out of reach of the student's edits."""
    recipe: Recipe | None = None
    """In place of `data`: each student's ID is mixed into its seed."""
    files: tuple[LessonFile, ...] = ()
    row_share: float = bounded(1.0, 0.1, 1)
    """Below 1, each student ID gets its own choice of that many of the rows of `data`."""
    counting: Counting = "last"
    """What wrong tries cost: nothing, a part of the points each, or all."""

    def __post_init__(self) -> None:
        check_bounds(self, "handout.")


@dataclass(frozen=True)
class Classroom:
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
    """In order. Nothing takes one back, and Undo does not either."""
    has_every_try: bool = True
    """False for answers from a release that recorded none."""
    draft: str = ""
    """The text of the lesson that is being written in this lab."""
    draft_files: tuple[LessonFile, ...] = ()

    @property
    def file_stem(self) -> str:
        """A file name that cannot clash with a classmate's. Empty until the student has signed."""
        return "-".join(re.findall(r"\w+", f"{self.student_id} {self.student_name}"))[:60]

    def between_lessons(self) -> "Classroom":
        return replace(self, lesson="", page=0, own_work=b"")

    def answer_to(self, lesson: str, task: str) -> Answer | None:
        return next((each for each in self.answers if (each.lesson, each.task) == (lesson, task)), None)

    def with_answer(self, answer: Answer) -> "Classroom":
        others = (each for each in self.answers if (each.lesson, each.task) != (answer.lesson, answer.task))
        return replace(self, answers=(*others, answer))
