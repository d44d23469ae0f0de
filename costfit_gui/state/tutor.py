"""Keeps the session in step with the lab's classroom: the open page, its locks, and its answers' marks."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.lab.classroom import Answer, Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.lessons.course import (
    Course,
    lessons_of,
    locked_settings,
    open_page,
    own_lessons,
    page_to_resume,
    with_lesson_file,
)
from costfit_gui.lessons.format.lesson import Lesson, Page, Task
from costfit_gui.lessons.format.setup import plain_id
from costfit_gui.lessons.marking import Mark, is_blank
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.lessons.validation import answer_key, blamed_on
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.player import ViewOptions
from costfit_gui.state.session import Notice, Session
from costfit_gui.words.language import UserError, _, current_language

NOTICE = "lesson"


class Tutor(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._is_readable = True
        self.opened: tuple[Lesson, Page] | None = None
        self.shows_overview = False
        """Outside a lesson, the side panel lists the lessons and takes the student's name."""
        self._classroom: Classroom | None = None
        self._own_view = session.screen, {key: each.options for key, each in session.runners.items()}
        self._marks: dict[Answer, Mark] = {}
        self._marks_hold_for: object = None
        self._moving, self._marking = Job(self), Job(self)
        session.document.replaced.connect(self._greet)
        session.document.changed.connect(self._follow_lab)
        session.workspace_changed.connect(self._restrict)

    @property
    def classroom(self) -> Classroom:
        return self.session.lab.classroom

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        """The bundled ones are read only now, to keep start-up light."""
        return lessons_of(self._classroom or self.classroom) if self._is_readable else ()

    @property
    def needs_id(self) -> bool:
        return self.classroom.handout is not None and not plain_id(self.classroom.student_id)

    def show_overview(self, shown: bool = True) -> None:
        self.shows_overview = shown
        if shown and self.classroom.own_work:
            self.leave()
        self.changed.emit()

    def insist_on_id(self) -> bool:
        """Whether the student may go on. A hand-in without an ID would be nobody's."""
        if self.needs_id:
            self.show_overview()
            self.session.notify(NOTICE, Notice(_("Enter your student ID first."), "warning"))
        return not self.needs_id

    def start(self, lesson: Lesson) -> None:
        if self.insist_on_id():
            self.turn_to(lesson, page_to_resume(lesson, self.classroom))

    def start_file(self, path: Path) -> None:
        def with_lesson(course: Course) -> Lab:
            lesson = read_lesson(path)
            with blamed_on(path.name):
                answer_key(lesson, course)
            return replace(course, lab=with_lesson_file(course.lab, lesson)).turned_to(lesson, 0)

        self._move(_("Open a lesson"), with_lesson)

    def turn_to(self, lesson: Lesson, page: int) -> None:
        self._move(_("Lesson page"), lambda course: course.turned_to(lesson, page), self._set_stage)

    def leave(self) -> None:
        self._move(_("Leave the lesson"), Course.left)

    def sign(self, name: str, student_id: str) -> None:
        """At once, so that a click on a lesson finds the ID that was just typed."""
        self.session.dismiss(NOTICE)
        self.session.document.apply(_("Name and ID"), Course(self.session.lab).signed(name, student_id))

    def answer(self, answer: Answer) -> None:
        if answer != self.classroom.answer_to(answer.lesson, answer.task):
            lab = replace(self.session.lab, classroom=self.classroom.with_answer(answer))
            self.session.document.apply(_("Answer"), lab)

    def answer_to(self, task: Task) -> Answer | None:
        return self.classroom.answer_to(self.classroom.lesson, task.id)

    def mark_of(self, task: Task) -> Mark | None:
        """Of a task of the open lesson. None while it is being worked out."""
        answer = self.answer_to(task)
        if answer is None or is_blank(answer):
            return Mark("blank")
        return self._marks.get(answer) if task.is_checked else Mark("written")

    def _move(
        self, label: str, move: Callable[[Course], Lab], then: Callable[[], None] = lambda: None
    ) -> None:
        before = self.session.lab

        def arrive(lab: Lab) -> None:
            if self.session.lab is not before:  # An edit that was made meanwhile must not be lost.
                self._move(label, move, then)
                return
            self.session.dismiss(NOTICE)
            self.session.dismiss("edit")
            self.session.document.set_gesture(False)
            self.session.document.apply(label, lab)
            then()

        self._moving.start(lambda task: move(Course(before, task.checkpoint)), arrive, failed=self._complain)

    def _complain(self, sentence: str) -> None:
        self.session.notify(NOTICE, Notice(sentence, "error"))

    @Slot()
    def _greet(self) -> None:
        self._moving.cancel()
        self._classroom = None
        self.shows_overview = self.classroom.handout is not None

    @Slot()
    def _follow_lab(self) -> None:
        if self.classroom is not self._classroom:
            self.refresh()

    def refresh(self) -> None:
        classroom, before = self.classroom, self.opened
        self._classroom = classroom
        try:
            own_lessons(classroom)
            self._is_readable, self.opened = True, open_page(classroom)
        except UserError as error:
            self._is_readable, self.opened = False, None
            self._complain(_("This lab’s lessons cannot be read. {cause}").format(cause=explain(error)))
        if classroom.own_work and not self.opened:  # Its lesson is not in this release.
            self.leave()
        self._restrict()
        if self.opened != before:
            if before is None:
                self._own_view = (
                    self.session.screen,
                    {k: r.options for k, r in self.session.runners.items()},
                )
            self._set_stage()
        self._mark_answers()
        self.changed.emit()

    @Slot()
    def _restrict(self) -> None:
        """A page chooses the panels of its own workspace. The others keep all of theirs."""
        page = self.opened[1] if self.opened else None
        is_on_stage = page is not None and page.setup.workspace == self.session.screen
        panels = frozenset(page.setup.panels) if page and is_on_stage else None
        self.session.restrict(locked_settings(self.classroom.handout, page), panels or None)

    def _set_stage(self) -> None:
        """Show the page's workspace, standing at its start. After a lesson, the student's view comes back."""
        workspace, options = self._own_view
        if self.opened:
            workspace = self.opened[1].setup.workspace
            options = dict.fromkeys(options, ViewOptions(**self.opened[1].setup.look))
        for runner in self.session.runners.values():
            runner.reset()
            runner.clear_marks()
            looks = asdict(options[runner.workspace])
            del looks["hide_curve"]  # The By hand tab sets it as it comes and goes.
            runner.set_options(**looks)
        self.session.reset_zoom()
        self.session.show_workspace(workspace)

    def _mark_answers(self) -> None:
        lab, classroom = self.session.lab, self.classroom
        holds_for = (
            self.opened and self.opened[0],
            classroom.student_id,
            classroom.handout,
            classroom.own_work,
            current_language(),
        )
        if holds_for != self._marks_hold_for:
            self._marks, self._marks_hold_for = {}, holds_for
            self._marking.cancel()
        tasks = self.opened[0].tasks if self.opened else ()
        waiting = {
            answer: task for task in tasks if not self.mark_of(task) and (answer := self.answer_to(task))
        }

        def accept(marks: dict[Answer, Mark]) -> None:
            self._marks |= marks
            self.changed.emit()

        def work(job: Worker) -> dict[Answer, Mark]:
            course = Course(lab, job.checkpoint)
            return {answer: course.mark(task, answer) for answer, task in waiting.items()}

        if waiting:
            self._marking.start(work, accept)
