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
    """None is the run's last step."""
    row: int = 1
    x: tuple[float, ...] = ()
    f: float = 0.5
    y: float = 1
    name: str = ""
    """Of a parameter, or of a derived quantity."""
    answer: float | None = None
    """The author's own, in place of a check."""


@dataclass(frozen=True, eq=False)
class Task:
    """On its own, a free-text task."""

    id: str
    key: str
    """Where it stands in the file, for error messages."""
    ask: Text
    hints: tuple[Text, ...]
    """Each more specific than the last."""
    explain: Text
    working: Text
    setup: Setup
    points: float
    is_prediction: bool
    """It is kept as first made, and earns its points for that."""
    hides: frozenset[str]
    """What would give it away, until the student has committed to an answer."""
    is_from_screen: bool

    @property
    def is_checked(self) -> bool:
        return type(self) is not Task

    @property
    def is_computed(self) -> bool:
        """Its right answer comes from the page's data."""
        return self.is_checked


@dataclass(frozen=True, eq=False)
class NumberTask(Task):
    query: Query
    tolerance: float | None
    wrong: tuple[tuple[float, Text], ...]
    """Answers that the author expects, each with its hint."""

    @property
    def is_computed(self) -> bool:
        return self.query.answer is None


@dataclass(frozen=True)
class Choice:
    text: Text
    hint: Text
    is_right: bool
    when: str
    """The outcome that makes it right, where the task has a check."""


@dataclass(frozen=True, eq=False)
class ChoiceTask(Task):
    choices: tuple[Choice, ...]
    query: Query | None

    @property
    def is_computed(self) -> bool:
        return self.query is not None


@dataclass(frozen=True, eq=False)
class GoalTask(Task):
    check: str
    within: float | None
    change: tuple[str, ...]
    """The settings that the student may use to get there."""
    solution: Setup | None

    @property
    def settings(self) -> list[Setting]:
        return [SETTINGS[self.setup.workspace][name] for name in self.change]


@dataclass(frozen=True, eq=False)
class Page:
    key: str
    title: Text
    text: Text
    setup: Setup
    tasks: tuple[Task, ...]


@dataclass(frozen=True, eq=False)
class Lesson:
    id: str
    title: Text
    translated_by_model: tuple[str, ...]
    """The languages in which the lesson says so."""
    pages: tuple[Page, ...]
    source: str
    files: tuple[LessonFile, ...]
    is_varied: bool
    """It has numbers that differ by student ID."""

    @property
    def tasks(self) -> Iterator[Task]:
        return (task for page in self.pages for task in page.tasks)
