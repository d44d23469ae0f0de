"""The lessons that a lab offers, and the way into, through and out of them."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from costfit_gui.core.basics import Checkpoint, Refusal, carry_on
from costfit_gui.core.classroom import Answer, Classroom, Handout
from costfit_gui.core.generate import Recipe
from costfit_gui.core.lab import Lab
from costfit_gui.lessons.controls import settings_behind
from costfit_gui.lessons.format import parse_lesson, read_lesson
from costfit_gui.lessons.lesson import GoalTask, Lesson, Page, Task
from costfit_gui.lessons.marking import Mark, is_blank, mark
from costfit_gui.lessons.packing import pack, unpack
from costfit_gui.lessons.scene import Scene
from costfit_gui.lessons.setup import Setup, generated_lab, plain_id
from costfit_gui.words.language import RESOURCES, UserError
from costfit_gui.words.refusals import explain

Marks = dict[tuple[str, str], Mark]
"""By the ids of the lesson and the task."""


@cache
def bundled_lessons() -> tuple[Lesson, ...]:
    return tuple(read_lesson(path) for path in sorted((RESOURCES / "lessons").glob("*.toml")))


def lessons_of(classroom: Classroom) -> tuple[Lesson, ...]:
    """A handout offers its own lessons alone. One from a file replaces a bundled one with its id."""
    sources = classroom.handout.lessons if classroom.handout else classroom.extra_lessons
    lessons = {} if classroom.handout else {lesson.id: lesson for lesson in bundled_lessons()}
    return tuple((lessons | {lesson.id: lesson for lesson in map(parse_lesson, sources)}).values())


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
    locked = settings_behind(handout.locked if handout else (), "fit")
    if page:
        needed = [name for task in page.tasks if isinstance(task, GoalTask) for name in task.change]
        locked -= settings_behind(needed, page.setup.workspace)
        locked |= {"data"} | settings_behind(page.setup.locked, page.setup.workspace)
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
    shared_scenes: dict[Setup, Scene] = field(default_factory=dict)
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

    def scene(self, setup: Setup) -> Scene:
        if setup in self.shared_scenes:
            return self.shared_scenes[setup]
        classroom = self.lab.classroom
        scene = Scene(setup.lab(classroom.student_id, lambda: self.class_data), setup.bench, self.checkpoint)
        if not varies_with_id(setup, classroom):
            self.shared_scenes[setup] = scene
        return scene

    def turned_to(self, lesson: Lesson, page: int) -> Lab:
        """The page's data and settings, with the student's own set aside."""
        own_work = self.lab.classroom.own_work or pack(self.lab, self.checkpoint)
        classroom = replace(self.lab.classroom, lesson=lesson.id, page=page, own_work=own_work)
        return replace(
            self.scene(lesson.pages[page].setup).lab, classroom=classroom, dataset=self.lab.dataset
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
            return mark(task, answer, self.scene(task.setup))
        except (Refusal, UserError) as error:
            return Mark("unmarkable", explain(error))

    def marks(self) -> Marks:
        classroom = self.lab.classroom
        return {
            (lesson.id, task.id): self.mark(task, classroom.answer_to(lesson.id, task.id))
            for lesson in lessons_of(classroom)
            for task in lesson.tasks
        }
