"""The lessons that a lab offers, and the way into, through and out of them."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from costfit_gui.core.lab.classroom import Answer, Classroom, Handout
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.format.lesson import GoalTask, Lesson, Page, Task
from costfit_gui.lessons.format.setup import Setup, generated_lab, plain_id
from costfit_gui.lessons.marking import Mark, is_blank, mark
from costfit_gui.lessons.packing import pack, unpack
from costfit_gui.lessons.reading import parse_lesson, read_lesson
from costfit_gui.settings.catalogue import explain, locked_by, named_by
from costfit_gui.settings.descent import DATA
from costfit_gui.words.language import RESOURCES, UserError

Marks = dict[tuple[str, str], Mark]
"""By the ids of the lesson and the task."""


@cache
def bundled_lessons() -> tuple[Lesson, ...]:
    return tuple(read_lesson(path) for path in sorted((RESOURCES / "lessons").glob("*.toml")))


def own_lessons(classroom: Classroom) -> tuple[Lesson, ...]:
    """Those that the lab carries."""
    return tuple(
        map(parse_lesson, classroom.handout.lessons if classroom.handout else classroom.extra_lessons)
    )


def lessons_of(classroom: Classroom) -> tuple[Lesson, ...]:
    """A handout offers its own lessons alone. One from a file replaces a bundled one with its id."""
    lessons = (*(() if classroom.handout else bundled_lessons()), *own_lessons(classroom))
    return tuple({lesson.id: lesson for lesson in lessons}.values())


def open_page(classroom: Classroom) -> tuple[Lesson, Page] | None:
    lessons = lessons_of(classroom) if classroom.lesson else ()
    lesson = next((each for each in lessons if each.id == classroom.lesson), None)
    return (lesson, lesson.pages[min(max(classroom.page, 0), len(lesson.pages) - 1)]) if lesson else None


def answered_count(lesson: Lesson, classroom: Classroom) -> int:
    return sum(not is_blank(classroom.answer_to(lesson.id, task.id)) for task in lesson.tasks)


def page_to_resume(lesson: Lesson, classroom: Classroom) -> int:
    """The first with a task to do. A lesson that is untouched or finished starts at its beginning."""
    unfinished = (
        number
        for number, page in enumerate(lesson.pages)
        if any(is_blank(classroom.answer_to(lesson.id, task.id)) for task in page.tasks)
    )
    return next(unfinished, 0) if answered_count(lesson, classroom) else 0


def locked_settings(handout: Handout | None, page: Page | None) -> frozenset[str]:
    """A page always locks its data, and frees what its goals need, whatever the handout locks."""
    locked = locked_by(handout.locked if handout else (), "fit")
    if page:
        needed = [name for task in page.tasks if isinstance(task, GoalTask) for name in task.change]
        locked = locked - named_by(needed, page.setup.workspace) | {DATA.key} | page.setup.locked
    return locked


def varies_with_id(setup: Setup, classroom: Classroom) -> bool:
    has_recipe = bool(classroom.handout and classroom.handout.recipe)
    return has_recipe if setup.uses_class_data else isinstance(setup.settings.get("data"), Recipe)


def reopened_by(student_id: str, classroom: Classroom) -> list[tuple[Lesson, Task]]:
    """The answered tasks that would be about other numbers under this ID."""
    if plain_id(student_id) == plain_id(classroom.student_id) or not classroom.answers:
        return []
    return [
        (lesson, task)
        for lesson in lessons_of(classroom)
        for task in lesson.tasks
        if task.is_computed and varies_with_id(task.setup, classroom)
        if not is_blank(classroom.answer_to(lesson.id, task.id))
    ]


def with_classroom(lab: Lab, **changes: Any) -> Lab:
    return replace(lab, classroom=replace(lab.classroom, **changes))


def with_lesson_file(lab: Lab, lesson: Lesson) -> Lab:
    others = (source for source in lab.classroom.extra_lessons if parse_lesson(source).id != lesson.id)
    return with_classroom(lab, extra_lessons=(*others, lesson.source))


@dataclass(frozen=True, eq=False)
class Course:
    """One lab's lessons, as they are for its student. Every method may take a while."""

    lab: Lab
    checkpoint: Checkpoint = carry_on
    shared_runs: dict[Setup, PageRun] = field(default_factory=dict)
    """Those that are the same for every student, so that a class's hand-ins share the work."""

    @cached_property
    def own_work(self) -> Lab:
        packed = self.lab.classroom.own_work
        return unpack(packed, self.checkpoint) if packed else self.lab

    @cached_property
    def class_data(self) -> Lab:
        """The handout's data or, outside a handout, the student's own."""
        classroom = self.lab.classroom
        if classroom.handout is None:
            return self.own_work
        if classroom.handout.recipe:
            return generated_lab(classroom.handout.recipe, classroom.student_id)
        return unpack(classroom.handout.data, self.checkpoint)

    def page_run(self, setup: Setup) -> PageRun:
        if setup in self.shared_runs:
            return self.shared_runs[setup]
        classroom = self.lab.classroom
        page_run = PageRun(
            setup.lab(classroom.student_id, lambda: self.class_data), setup.workspace, self.checkpoint
        )
        if not varies_with_id(setup, classroom):
            self.shared_runs[setup] = page_run
        return page_run

    def turned_to(self, lesson: Lesson, page: int) -> Lab:
        """The page's data and settings, with the student's own set aside."""
        own_work = self.lab.classroom.own_work or pack(self.lab, self.checkpoint)
        classroom = replace(self.lab.classroom, lesson=lesson.id, page=page, own_work=own_work)
        return replace(
            self.page_run(lesson.pages[page].setup).lab, classroom=classroom, dataset=self.lab.dataset
        )

    def left(self) -> Lab:
        """The student's own work again, with their answers."""
        classroom = replace(self.lab.classroom, lesson="", page=0, own_work=b"")
        return replace(self.own_work, classroom=classroom, dataset=self.lab.dataset)

    def signed(self, name: str, student_id: str) -> Lab:
        """Between lessons. Generated data follows the ID, unless the student has changed it."""
        reopened = {(lesson.id, task.id) for lesson, task in reopened_by(student_id, self.lab.classroom)}
        answers = tuple(
            each for each in self.lab.classroom.answers if (each.lesson, each.task) not in reopened
        )
        lab = with_classroom(
            self.lab, student_name=name.strip(), student_id=student_id.strip(), answers=answers
        )
        handout = lab.classroom.handout
        if handout and handout.recipe and lab.classroom.student_id != self.lab.classroom.student_id:
            before = self.class_data.table
            columns = range(len(before.columns))
            if len(lab.table.columns) == len(columns) and lab.table.digest(columns) == before.digest(columns):
                return replace(lab, table=Course(lab).class_data.table)
        return lab

    def mark(self, task: Task, answer: Answer | None) -> Mark:
        if answer is None or is_blank(answer):
            return Mark("blank")
        try:
            return mark(task, answer, self.page_run(task.setup))
        except (Refusal, UserError) as error:
            return Mark("unmarkable", explain(error))

    def marks(self) -> Marks:
        classroom = self.lab.classroom
        return {
            (lesson.id, task.id): self.mark(task, classroom.answer_to(lesson.id, task.id))
            for lesson in lessons_of(classroom)
            for task in lesson.tasks
        }
