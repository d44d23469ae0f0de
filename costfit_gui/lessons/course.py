"""The lessons that a lab offers, and the way into, through and out of them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from typing import Any

from costfit_gui.core.lab.classroom import Answer, Classroom, Handout, Try
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.format.lesson import GoalTask, Lesson, Page, Task
from costfit_gui.lessons.format.setup import Setup, content_of, generated_lab, with_own_rows
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.lessons.marking import Mark, is_blank, mark
from costfit_gui.lessons.reading import parse_lesson, read_lesson
from costfit_gui.lessons.records import Record
from costfit_gui.settings.catalogue import explain, locked_by, named_by
from costfit_gui.settings.descent import DATA
from costfit_gui.words.language import RESOURCES, UserError

Key = tuple[str, str]
"""The ids of a lesson and a task."""
Records = dict[Key, Record]

LECTURE = "lecture"
"""The id of every bundled lecture starts with this."""
MOST_SHARED_RUNS = 300
NO_PAGE = Setup({"workspace": "function"})


@cache
def bundled_lessons() -> tuple[Lesson, ...]:
    return tuple(read_lesson(path) for path in sorted((RESOURCES / "lessons").glob("*.toml")))


def own_lessons(classroom: Classroom) -> tuple[Lesson, ...]:
    """Returns the lessons that are stored in the lab: its handout's, or those opened from files."""
    if handout := classroom.handout:
        student = plain_id(classroom.student_id)
        return tuple(parse_lesson(source, handout.files, student) for source in handout.lessons)
    return tuple(parse_lesson(source, classroom.extra_files) for source in classroom.extra_lessons)


def lessons_of(classroom: Classroom) -> tuple[Lesson, ...]:
    """Returns the lessons that a lab offers.

    A handout offers only its own. Otherwise a lesson from a file replaces a bundled one with the same id.
    """
    lessons = (*(() if classroom.handout else bundled_lessons()), *own_lessons(classroom))
    return tuple({lesson.id: lesson for lesson in lessons}.values())


def open_page(classroom: Classroom) -> tuple[Lesson, Page] | None:
    lessons = lessons_of(classroom) if classroom.lesson else ()
    lesson = next((each for each in lessons if each.id == classroom.lesson), None)
    return (lesson, lesson.pages[min(max(classroom.page, 0), len(lesson.pages) - 1)]) if lesson else None


def answered_count(lesson: Lesson, classroom: Classroom) -> int:
    return sum(not is_blank(classroom.answer_to(lesson.id, task.id)) for task in lesson.tasks)


def page_to_resume(lesson: Lesson, classroom: Classroom) -> int:
    """Returns the first page with an unanswered task, or 0 if the lesson is untouched or finished."""
    unfinished = (
        number
        for number, page in enumerate(lesson.pages)
        if any(is_blank(classroom.answer_to(lesson.id, task.id)) for task in page.tasks)
    )
    return next(unfinished, 0) if answered_count(lesson, classroom) else 0


def locked_settings(handout: Handout | None, page: Page | None) -> frozenset[str]:
    """Returns the keys of the locked settings.

    A page always locks its data, and frees what its goals need, whatever the handout locks.
    """
    locked = locked_by(handout.locked if handout else (), "fit")
    if page:
        needed = [name for task in page.tasks if isinstance(task, GoalTask) for name in task.change]
        locked = locked - named_by(needed, page.setup.workspace) | {DATA.key} | page.setup.locked
    return locked


def has_own_data(setup: Setup, classroom: Classroom) -> bool:
    """Whether the setup's table differs by student ID."""
    handout = classroom.handout
    if setup.settings.get("row_share", 1) < 1:
        return True
    if setup.uses_class_data:
        return bool(handout and (handout.recipe or handout.row_share < 1))
    return isinstance(setup.settings.get("data"), Recipe)


def depends_on_id(lessons: tuple[Lesson, ...], classroom: Classroom) -> bool:
    """Whether any of a handout's data or numbers differ by student ID."""
    setups = [Setup(), *(page.setup for lesson in lessons for page in lesson.pages)]
    setups += [task.setup for lesson in lessons for task in lesson.tasks]
    return any(lesson.is_varied for lesson in lessons) or any(
        has_own_data(setup, classroom) for setup in setups
    )


def differing_tasks(classroom: Classroom, student_id: str) -> set[Key]:
    """Returns the checked tasks whose numbers would be different under this student ID."""
    if plain_id(student_id) == plain_id(classroom.student_id):
        return set()

    def numbers(task: Task) -> object:
        about = (getattr(task, name, None) for name in ("query", "within", "ask"))
        return (task.is_computed and task.setup.subject, *about)

    others = lessons_of(replace(classroom, student_id=student_id))
    return {
        (lesson.id, task.id)
        for lesson, other in zip(lessons_of(classroom), others, strict=True)
        for task, twin in zip(lesson.tasks, other.tasks, strict=True)
        if task.is_checked
        if numbers(task) != numbers(twin) or (task.is_computed and has_own_data(task.setup, classroom))
    }


def reopened_by(student_id: str, classroom: Classroom) -> list[tuple[Lesson, Task]]:
    """The answered tasks that would be about other numbers under this ID."""
    differing = differing_tasks(classroom, student_id) if classroom.answers else set()
    return [
        (lesson, task)
        for lesson in (lessons_of(classroom) if differing else ())
        for task in lesson.tasks
        if (lesson.id, task.id) in differing and not is_blank(classroom.answer_to(lesson.id, task.id))
    ]


def tries_of(classroom: Classroom) -> dict[Key, list[Try]]:
    """Returns the tries of each task, leaving out those made on the numbers of another student ID."""
    differing, found = cache(partial(differing_tasks, classroom)), defaultdict(list)
    for each in classroom.tries:
        if (key := (each.answer.lesson, each.answer.task)) not in differing(each.student_id):
            found[key].append(each)
    return found


def pack(lab: Lab, checkpoint: Checkpoint) -> bytes:
    """Returns a lab as bytes to store inside another: a student's own work, or a handout's data."""
    return lab_to_bytes(replace(lab, classroom=Classroom()), checkpoint)


def with_classroom(lab: Lab, **changes: Any) -> Lab:
    return replace(lab, classroom=replace(lab.classroom, **changes))


def with_lesson_file(lab: Lab, lesson: Lesson) -> Lab:
    lessons = (*(each for each in own_lessons(lab.classroom) if each.id != lesson.id), lesson)
    return with_classroom(
        lab,
        extra_lessons=tuple(each.source for each in lessons),
        extra_files=tuple(file for each in lessons for file in each.files),
    )


@dataclass(frozen=True, eq=False)
class PageRuns:
    """The runs that were used last, by `Setup.subject`, and all that is remembered about their tables."""

    runs: dict[object, PageRun] = field(default_factory=dict)
    known: dict[object, dict[object, Any]] = field(default_factory=dict)

    def run_of(self, setup: Setup, course: "Course") -> PageRun:
        if (run := self.runs.pop(setup.subject, None)) is None:
            if len(self.runs) > MOST_SHARED_RUNS:
                del self.runs[next(iter(self.runs))]
            lab = setup.lab(course.lab.classroom.student_id, lambda: course.class_data)
            known = self.known.setdefault(content_of(lab.table), {})
            # Pages that differ only in how they descend have one problem, which is solved once.
            twins = (each.prepared for each in reversed(self.runs.values()) if each.known is known)
            run = PageRun(lab, setup.workspace, course.checkpoint, next(twins, {}), known)
        self.runs[setup.subject] = run  # The one that was used longest ago comes first.
        return run


@dataclass(frozen=True, eq=False)
class Course:
    """One lab's lessons, as they are for its student. Every method may take a while."""

    lab: Lab
    checkpoint: Checkpoint = no_checkpoint
    shared_runs: PageRuns = field(default_factory=PageRuns)
    """The runs whose data does not depend on the student ID, so that a class's hand-ins share the work."""
    unpacked: dict[bytes, Lab] = field(default_factory=dict)

    def _unpack(self, packed: bytes) -> Lab:
        if packed not in self.unpacked:
            self.unpacked[packed] = lab_from_bytes(packed, checkpoint=self.checkpoint)
        return self.unpacked[packed]

    @property
    def own_work(self) -> Lab:
        return self._unpack(packed) if (packed := self.lab.classroom.own_work) else self.lab

    @cached_property
    def class_data(self) -> Lab:
        """The handout's data or, outside a handout, the student's own."""
        classroom = self.lab.classroom
        if classroom.handout is None:
            return self.own_work
        if classroom.handout.recipe:
            return generated_lab(classroom.handout.recipe, classroom.student_id)
        return with_own_rows(
            self._unpack(classroom.handout.data), classroom.handout.row_share, classroom.student_id
        )

    @cached_property
    def _own_runs(self) -> PageRuns:
        return PageRuns()

    def page_run(self, setup: Setup) -> PageRun:
        runs = self._own_runs if has_own_data(setup, self.lab.classroom) else self.shared_runs
        return runs.run_of(setup, self)

    def run_for(self, task: Task) -> PageRun:
        """Returns the run that marks a task. One whose answer the author gave reads no page."""
        return self.page_run(task.setup if task.is_computed else NO_PAGE)

    def turned_to(self, lesson: Lesson, page: int) -> Lab:
        """Returns the lab with this page's data and settings, and the student's own work set aside."""
        own_work = self.lab.classroom.own_work or pack(self.lab, self.checkpoint)
        classroom = replace(self.lab.classroom, lesson=lesson.id, page=page, own_work=own_work)
        return replace(
            self.page_run(lesson.pages[page].setup).lab, classroom=classroom, dataset=self.lab.dataset
        )

    def left(self) -> Lab:
        """Returns the student's own lab as it was before the lesson, with their answers added."""
        return replace(
            self.own_work, classroom=self.lab.classroom.between_lessons(), dataset=self.lab.dataset
        )

    def signed(self, name: str, student_id: str) -> Lab:
        """Returns the lab with this name and ID, without the answers whose numbers the ID changes.

        Call it between lessons. Data that depends on the ID follows it, unless the student has edited that
        data.
        """
        reopened = {(lesson.id, task.id) for lesson, task in reopened_by(student_id, self.lab.classroom)}
        answers = tuple(
            each for each in self.lab.classroom.answers if (each.lesson, each.task) not in reopened
        )
        lab = with_classroom(
            self.lab, student_name=name.strip(), student_id=student_id.strip(), answers=answers
        )
        handout = lab.classroom.handout
        if (
            handout
            and has_own_data(Setup(), lab.classroom)
            and student_id.strip() != self.lab.classroom.student_id
        ):
            before = self.class_data.table
            columns = range(len(before.columns))
            if len(lab.table.columns) == len(columns) and lab.table.digest(columns) == before.digest(columns):
                return replace(lab, table=Course(lab).class_data.table)
        return lab

    def mark(self, task: Task, answer: Answer | None) -> Mark:
        if answer is None or is_blank(answer):
            return Mark("blank")
        try:
            return mark(task, answer, self.run_for(task))
        except (Refusal, UserError) as error:
            return Mark("unmarkable", explain(error))

    @cached_property
    def _tries(self) -> dict[Key, list[Try]]:
        return tries_of(self.lab.classroom)

    @cached_property
    def _answers(self) -> dict[Key, Answer]:
        return {(each.lesson, each.task): each for each in reversed(self.lab.classroom.answers)}

    def record(self, lesson: Lesson, task: Task) -> Record:
        classroom, made = self.lab.classroom, self._tries.get((lesson.id, task.id), [])
        checked = [each.answer for each in made if not each.is_solution]
        final = self._answers.get((lesson.id, task.id))
        is_new = final is not None and not is_blank(final) and [final] != checked[-1:]
        answers = [*checked, final] if is_new else [*checked]
        if task.is_prediction:
            answers = answers[:1]
        whole = Record(
            task,
            tuple((each, self.mark(task, each)) for each in answers if each),
            is_checked=len(answers) <= len(checked) or not (made or classroom.has_every_try),
            tries_before_solution=next((place for place, each in enumerate(made) if each.is_solution), None),
            is_complete=classroom.has_every_try,
        )
        grades = [each.grade for _answer, each in whole.tries[: len(checked)]]
        count = max((place for place, grade in enumerate(grades, 1) if grade == "right"), default=0)
        if count in (0, len(whole.tries)):
            return whole
        return replace(whole, tries=whole.tries[:count], is_checked=True, with_later_tries=whole)

    def records(self) -> Records:
        lessons = lessons_of(self.lab.classroom)
        return {
            (lesson.id, task.id): self.record(lesson, task) for lesson in lessons for task in lesson.tasks
        }
