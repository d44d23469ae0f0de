"""A lesson: pages that each set up the app, say a little, and set tasks."""

from collections.abc import Iterator
from dataclasses import dataclass

from costfit_gui.core.lab.classroom import LessonFile
from costfit_gui.lessons.format.section import Text
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.settings.setting import Setting


@dataclass(frozen=True)
class Query:
    """A named check, and what it is asked about."""

    check: str
    step: int | None = 0
    """The step that is asked about, or None for the run's last step."""
    row: int = 1
    x: tuple[float, ...] = ()
    f: float = 0.5
    y: float = 1
    name: str = ""
    """The name of the parameter or derived quantity that is asked about."""
    answer: float | None = None
    """The right answer, if the author gave it in place of a check."""


@dataclass(frozen=True, eq=False)
class Task:
    """What all tasks share. An instance of this class itself is a free-text task."""

    id: str
    key: str
    """The task's place in the file, such as page[1].task[2], for error messages."""
    ask: Text
    hints: tuple[Text, ...]
    """The hints, each more specific than the one before."""
    explain: Text
    working: Text
    setup: Setup
    points: float
    is_prediction: bool
    """Whether the first answer is final, and earns the points whether it is right or wrong."""
    hides: frozenset[str]
    """The panels and values that stay hidden until the student has committed to an answer."""
    is_from_screen: bool

    @property
    def is_checked(self) -> bool:
        return type(self) is not Task

    @property
    def is_computed(self) -> bool:
        """Whether the right answer is computed from the page's data."""
        return self.is_checked


@dataclass(frozen=True, eq=False)
class NumberTask(Task):
    """A task that is answered with a number."""

    query: Query
    tolerance: float | None
    wrong: tuple[tuple[float, Text], ...]
    """The wrong answers that the author expects, each with its hint."""

    @property
    def is_computed(self) -> bool:
        return self.query.answer is None


@dataclass(frozen=True)
class Choice:
    """One option of a multiple-choice task."""

    text: Text
    hint: Text
    is_right: bool
    when: str
    """The outcome that makes this choice right, if the task has a check."""


@dataclass(frozen=True, eq=False)
class ChoiceTask(Task):
    """A multiple-choice task. The author marks the right choice, or a check computes it."""

    choices: tuple[Choice, ...]
    query: Query | None

    @property
    def is_computed(self) -> bool:
        return self.query is not None


@dataclass(frozen=True, eq=False)
class GoalTask(Task):
    """A task that is answered by changing settings until the run or the model reaches a goal."""

    check: str
    within: float | None
    change: tuple[str, ...]
    """The names of the settings that the student may change to reach the goal."""
    solution: Setup | None

    @property
    def settings(self) -> list[Setting]:
        return [SETTINGS[self.setup.workspace][name] for name in self.change]


@dataclass(frozen=True, eq=False)
class Page:
    """One page of a lesson: its text, the data and settings that it sets up, and its tasks."""

    key: str
    title: Text
    text: Text
    setup: Setup
    tasks: tuple[Task, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    """A parsed lesson, with the TOML text and the files that it was read from."""

    id: str
    title: Text
    translated_by_model: tuple[str, ...]
    """The languages in which the lesson tells the reader that it is model-translated."""
    pages: tuple[Page, ...]
    source: str
    files: tuple[LessonFile, ...]
    is_varied: bool
    """Whether the lesson has numbers that differ by student ID."""

    @property
    def tasks(self) -> Iterator[Task]:
        return (task for page in self.pages for task in page.tasks)
