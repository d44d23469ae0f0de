"""What a handout keeps from a student while its tasks can still earn points.

A page hides the answers to its own tasks, as its author wrote. This module keeps the other pages from showing
them. Any page may use the results of those before it, so it waits until they are settled. An earlier page, or
one of another lesson, hides whatever would show the same number.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.checks.descriptions import NUMBERS, OUTCOMES
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.checks.quantities import QUANTITIES, right_number
from costfit_gui.lessons.course import Course, Key, Records, lessons_of, locked_settings, open_page
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, Lesson, NumberTask, Page, Task
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.format.setup_keys import HIDDEN
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.lessons.marking import is_close
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.settings.setting import SettingValues, with_values
from costfit_gui.words.language import UserError

SAME_ANSWER = 1e-6
"""Two pages show the same number if it differs by less than this share."""
PANELS_SHOWING = {
    "cost-value": ("history", "by_hand"),
    "run": ("fit", "cost", "network", "slice", "history", "step", "rows", "predict"),
    "slope": ("cost", "network", "slice"),
    "minimum": ("fit", "cost", "history", "predict", "weights"),
    "limit": ("controls", "sweep"),
    "score": ("fit", "predict"),
}
"""A page without any of these panels keeps the value out of sight, though it does not hide it by name."""


@dataclass(frozen=True)
class Secret:
    """A task for points whose answer the student must work out, as its page does not show everything."""

    lesson: Lesson
    page: int
    task: Task

    @property
    def key(self) -> Key:
        return self.lesson.id, self.task.id


def secrets_of(classroom: Classroom) -> Iterator[Secret]:
    """Yields the handout's tasks whose answers must be kept from the student.

    A prediction earns its points either way, and a goal is reached by trying, so neither is a secret.
    """
    for lesson in lessons_of(classroom) if classroom.handout else ():
        for number, page in enumerate(lesson.pages):
            for task in page.tasks:
                if (
                    isinstance(task, NumberTask | ChoiceTask)
                    and task.points
                    and not (task.is_prediction or task.is_from_screen)
                    and (task.hides or page.setup.hidden or page.setup.panels is not None)
                ):
                    yield Secret(lesson, number, task)


def waiting_tasks(classroom: Classroom, records: Records) -> set[Key]:
    """Returns the tasks on pages that have not opened yet.

    Even their questions may hold an earlier answer.
    """
    handout = classroom.handout
    return {
        (secret.lesson.id, task.id)
        for secret in secrets_of(classroom)
        if handout and records[secret.key].is_at_stake(handout.counting)
        for page in secret.lesson.pages[secret.page + 1 :]
        for task in page.tasks
    }


def spoilers_of(task: Task) -> frozenset[str]:
    """Returns the panels and values that would show the task's answer."""
    query = task.query if isinstance(task, NumberTask | ChoiceTask) else None
    described = (NUMBERS | OUTCOMES).get(query.check) if query else None
    return frozenset(described.spoilers if described else ())


def place_in(classroom: Classroom) -> tuple[str, str, str, int]:
    """Returns where the student is: the handout's id, their own ID, the lesson and the page."""
    handout_id = classroom.handout.id if classroom.handout else ""
    return handout_id, plain_id(classroom.student_id), classroom.lesson, classroom.page


@dataclass(frozen=True)
class Secrecy:
    """What must be kept from one student, on one page or between lessons."""

    place: tuple[str, str, str, int]
    unsettled: tuple[Secret, ...]
    """The secrets that can still earn points, in all of the handout's lessons."""
    earlier: tuple[Secret, ...]
    """The unsettled secrets on earlier pages of the open lesson. The open page waits for them."""
    exposed: Mapping[Secret, frozenset[str]]
    """The secrets of other pages that the open page could reveal, each with what would show it."""

    @classmethod
    def of(cls, course: Course, known: "Secrecy | None" = None) -> "Secrecy":
        """Works out the secrets for the lab's open page.

        An earlier result, `known`, saves work, because a task that was settled stays settled.
        """
        classroom = course.lab.classroom
        place, handout, opened = place_in(classroom), classroom.handout, open_page(classroom)
        unsettled = tuple(
            each
            for each in (known.unsettled if known and known.place[:2] == place[:2] else secrets_of(classroom))
            if handout and course.record(each.lesson, each.task).is_at_stake(handout.counting)
        )
        if opened is None:
            return cls(place, unsettled, (), {})
        lesson, page = opened
        number = lesson.pages.index(page)
        earlier = tuple(each for each in unsettled if each.lesson.id == lesson.id and each.page < number)
        others = [each for each in unsettled if each.lesson.id != lesson.id or each.page > number]
        if known and known.place == place:
            exposed = {each: known.exposed[each] for each in others if each in known.exposed}
        else:
            exposed = {each: _hidden_for(each) for each in others if _could_show(page, each.task, course)}
        return cls(place, unsettled, earlier, exposed)

    def extra_hidden(self, lesson: Lesson, page: Page) -> dict[Secret, frozenset[str]]:
        """What the open page must hide beyond its own choice, by the secret that it protects.

        What the page's own tasks may need stays. Otherwise two pages could wait for each other.
        """
        unsettled = {each.key for each in self.unsettled}
        needed: set[str] = set()
        for task in page.tasks:
            if task.is_from_screen or (lesson.id, task.id) in unsettled:
                needed |= spoilers_of(task) - task.hides
            if task.is_from_screen or isinstance(task, GoalTask):
                needed.add("run")
        return {each: names - needed for each, names in self.exposed.items() if names - needed}


def in_view(setup: Setup) -> frozenset[str]:
    """The panels and values that a page shows when none of its tasks hides anything."""
    panels = setup.shown_panels
    unseen = {value for value, showing in PANELS_SHOWING.items() if panels.isdisjoint(showing)}
    return panels.union(HIDDEN) - unseen - setup.hidden


def _hidden_for(secret: Secret) -> frozenset[str]:
    """Returns the panels and values that would show a secret's answer, except those its own page shows."""
    shown = in_view(secret.lesson.pages[secret.page].setup) - secret.task.hides
    return spoilers_of(secret.task) - shown


def _data_and_loss_of(lab: Lab) -> object:
    """Returns a key for the lab's data and loss.

    Labs that differ in it have the same answer only by chance, which tells a student nothing.
    """
    return lab.table.digest(lab.model.columns), lab.model.loss_type


def _could_show(page: Page, task: Task, course: Course) -> bool:
    """Whether the task has the same answer on this page, as it opens or with settings that it leaves free."""
    if not (
        isinstance(task, NumberTask) and task.query.check and task.setup.workspace == page.setup.workspace
    ):
        return False
    if "f" in QUANTITIES[task.query.check].needs:  # It is about no page's data.
        return False
    try:
        here, there = course.page_run(page.setup), course.page_run(task.setup)
    except (Refusal, UserError):  # One of them cannot be set up on this student's data.
        return False
    locked = locked_settings(course.lab.classroom.handout, page)
    free = (each for each in SETTINGS[here.workspace].values() if each.key not in locked)
    chosen = SettingValues.of(there.lab, there.workspace)
    copied = {each: each.value_in(chosen) for each in free if each.is_lockable}

    def has_same_answer(page_run: PageRun) -> bool:
        if _data_and_loss_of(page_run.lab) != _data_and_loss_of(there.lab):
            return False
        right = right_number(there, task.query)
        return is_close(
            replace(task, tolerance=SAME_ANSWER * abs(right)), right_number(page_run, task.query), right
        )

    for settings in ({}, copied):
        with suppress(Refusal, UserError):  # The question, or such a setting, may make no sense here.
            if has_same_answer(replace(here, lab=with_values(here.lab, settings))):
                return True
    return False
