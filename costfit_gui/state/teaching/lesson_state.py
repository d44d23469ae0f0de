"""Keeps the session in step with the lab's classroom: the open page, its locks, and its answers' marks."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.lab.classroom import Answer, Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.answers import LessonAnswers
from costfit_gui.lessons.course import (
    LECTURE,
    Course,
    lessons_of,
    locked_settings,
    open_page,
    own_lessons,
    page_to_resume,
    with_classroom,
    with_lesson_file,
)
from costfit_gui.lessons.format.lesson import GoalTask, Lesson, Page, Task
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.lessons.records import Record
from costfit_gui.lessons.secrecy import Secrecy, place_in
from costfit_gui.lessons.validation import answer_key
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.player import Player, ViewOptions
from costfit_gui.state.session import Notice, Screen, Session
from costfit_gui.state.teaching.page_guard import PageGuard, guard_between_lessons, guard_on_page, screen_of
from costfit_gui.words.language import UserError, _, current_language

if TYPE_CHECKING:
    from costfit_gui.lessons.solutions import Solution

NOTICE = "lesson"


class LessonState(QObject):
    """Opens and turns a lesson's pages, records and marks answers, and applies the page's locks."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session = session
        self._is_readable = True
        self.opened: tuple[Lesson, Page] | None = None
        self.shows_overview = False
        """Whether, outside a lesson, the side panel lists the lessons and takes the student's name."""
        self.draft_on_disk = ""
        """The text that the editor last saved or opened. It is here because presenting closes the editor."""
        self._classroom: Classroom | None = None
        self._answers = LessonAnswers(self.classroom)
        self._own_view = self._view()
        self._own_steps: dict[Player, int] = {}
        """The step that each workspace was last on outside a lesson."""
        self._records: dict[Task, Record] = {}
        self._solutions: dict[Task, Solution] = {}
        self._secrecy: Secrecy | None = None
        self.guard = PageGuard()
        self._has_changed = ChangeTracker()
        self._moving, self._marking = Job(self), Job(self)
        session.document.replaced.connect(self._reset_for_new_lab)
        session.document.changed.connect(self._follow_lab)
        session.workspace_changed.connect(self._restrict)
        for player in self._players:
            player.state_changed.connect(self._remember_steps)

    @property
    def classroom(self) -> Classroom:
        return self.session.lab.classroom

    @property
    def answers(self) -> LessonAnswers:
        if self._answers.classroom is not self.classroom:
            self._answers = LessonAnswers(self.classroom)
        return self._answers

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        """The lessons on offer. The bundled ones are read on first use, to keep start-up light."""
        return lessons_of(self._classroom or self.classroom) if self._is_readable else ()

    @property
    def is_turning(self) -> bool:
        return self._moving.is_busy

    @property
    def needs_id(self) -> bool:
        return self.classroom.handout is not None and not plain_id(self.classroom.student_id)

    def show_overview(self, shown: bool = True) -> None:
        self.shows_overview = shown
        if shown and self.classroom.own_work:
            self.leave()
        self.changed.emit()

    def insist_on_id(self) -> bool:
        """Asks for the student ID if a handout lacks it, and returns whether the student may go on."""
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
                return _with_lesson_opened(course, lesson, 0)

        self._move(_("Open a lesson"), with_lesson)

    def try_out(self, lesson: Lesson, page: int) -> None:
        self._move(
            _("Open a lesson"), lambda course: _with_lesson_opened(course, lesson, page), self._show_page_view
        )

    def turn_to(self, lesson: Lesson, page: int, then: Callable[[], object] = lambda: None) -> None:
        self._move(
            _("Lesson page"), lambda course: course.turned_to(lesson, page), self._show_page_view, then
        )

    def present(self) -> None:
        """Presents the open lesson, or else the first lecture or a handout's first lesson."""
        lessons = sorted(self.lessons, key=lambda lesson: not lesson.id.startswith(LECTURE))
        if self.opened:
            self.session.show_workspace(screen_of(self.opened[1].setup))
            self.session.set_presenting(True)
        elif lessons and self.insist_on_id():
            self.turn_to(lessons[0], 0, lambda: self.session.set_presenting(True))

    def leave(self) -> None:
        self._move(_("Leave the lesson"), Course.left)

    def sign(self, name: str, student_id: str) -> None:
        """Sets the name and ID at once, so that a click on a lesson finds the ID that was just typed."""
        self.session.dismiss(NOTICE)
        self.session.document.apply(_("Name and ID"), Course(self.session.lab).signed(name, student_id))

    def answer(self, answer: Answer) -> None:
        if answer != self.classroom.answer_to(answer.lesson, answer.task):
            lab = replace(self.session.lab, classroom=self.classroom.with_answer(answer))
            self.session.document.apply(_("Answer"), lab)

    def check(self, task: Task, *, is_solution: bool = False) -> None:
        """Record a try of the task's present answer, or a look at its solution."""
        if new := self.answers.new_try(task, is_solution=is_solution):
            self.session.document.amend(with_classroom(self.session.lab, tries=(*self.classroom.tries, new)))

    def record_of(self, task: Task) -> Record | None:
        """Returns the record of a task on the open page, or None while it is being worked out."""
        return None if self._marking.is_busy else self._records.get(task)

    def solution_of(self, task: Task) -> "Solution | None":
        """Returns the task's worked solution, or None until the student has asked for it."""
        return self._solutions.get(task)

    def _move(self, label: str, move: Callable[[Course], Lab], *then: Callable[[], object]) -> None:
        before, document = self.session.lab, self.session.document
        known, secrecy = dict(document.set_aside), self._secrecy

        def work(job: Worker) -> tuple[Lab, Secrecy]:
            course = Course(before, job.checkpoint, unpacked=known)
            lab = move(course)
            return lab, Secrecy.of(replace(course, lab=lab), secrecy)

        def arrive(found: tuple[Lab, Secrecy]) -> None:
            if self.session.lab is not before:  # An edit that was made meanwhile must not be lost.
                self._move(label, move, *then)
                return
            lab, self._secrecy = found
            if lab.classroom.own_work and not before.classroom.own_work:
                document.set_aside = {lab.classroom.own_work: before}
            for notice in (NOTICE, "edit", "data"):
                self.session.dismiss(notice)
            document.set_gesture(False)
            document.apply(label, lab)
            for action in then:
                action()

        self._moving.start(work, arrive, failed=self._complain)

    def _complain(self, sentence: str) -> None:
        self.session.notify(NOTICE, Notice(sentence, "error"))

    @Slot()
    def _reset_for_new_lab(self) -> None:
        self._moving.cancel()
        self._marking.cancel()
        self._has_changed.forget()
        self._classroom = self._secrecy = None
        self._own_steps = {}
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
        if self.opened != before:
            if before is None:
                self._own_view = self._view()
            self._show_page_view()
        self._mark_answers()
        self._restrict()
        if not self.opened:
            self.session.set_presenting(False)
        self.changed.emit()

    @property
    def _players(self) -> tuple[Player, ...]:
        return (*self.session.runners.values(), self.session.study_updater)

    def _view(self) -> tuple[Screen, list[ViewOptions]]:
        return self.session.screen, [each.options for each in self._players]

    @Slot()
    def _remember_steps(self) -> None:
        """Follows the steps as they change, because the runs move before `refresh` hears of a lesson."""
        if not (self.opened or self.classroom.own_work):
            self._own_steps = {each: each.playback.step for each in self._players}

    def _current_guard(self) -> PageGuard:
        classroom, place = self.classroom, place_in(self.classroom)
        secrecy = self._secrecy if classroom.handout else Secrecy(place, (), (), {})
        secrecy = secrecy if secrecy and secrecy.place == place else None
        if self.opened:
            tasks = self.opened[1].tasks
            open_tasks = [task for task in tasks if self.answers.still_hides(task, self._records.get(task))]
            return guard_on_page(*self.opened, open_tasks, secrecy)
        lessons = self.lessons if classroom.handout else ()
        has_tasks = any(task.is_checked for lesson in lessons for task in lesson.tasks)
        return guard_between_lessons(classroom, has_tasks, secrecy)

    @Slot()
    def _restrict(self) -> None:
        """Applies the page's locks and hidden panels to the session.

        A page chooses the panels of its own screen only. Any other screen that stays open keeps all of its
        panels.
        """
        page, session = self.opened[1] if self.opened else None, self.session
        was_closed, guard = self.guard.is_closed, self._current_guard()
        self.guard, hidden, panels = guard, guard.hidden, None
        session.set_open_screens(guard.screens, guard.withholds_answers)
        if session.screen not in guard.screens:
            session.show_workspace(screen_of(page.setup) if page else "fit")
        if guard.is_closed:
            panels = frozenset[str]()
        elif page and screen_of(page.setup) == session.screen and (page.setup.panels is not None or hidden):
            panels = page.setup.shown_panels - hidden
        hidden |= {"transport"} if page and "run" in page.setup.hidden else set()
        has_goal = page and any(isinstance(task, GoalTask) for task in page.tasks)
        session.offers_fixes = not (has_goal or "limit" in hidden)  # The α that is offered follows the limit.
        session.set_locks(locked_settings(self.classroom.handout, page), panels)
        for player in self._players:
            if (player.options.hidden, player.options.run_condition) != (hidden, guard.run_condition):
                player.set_options(hidden=hidden, run_condition=guard.run_condition)
        if guard.awaited and "run" in hidden and session.runner and session.runner.has_run:
            session.runner.reset()  # The page may have opened at a later step.
        if was_closed and page and not guard.is_closed:
            self._show_page_view()

    def _show_page_view(self) -> None:
        """Shows the page's screen at the page's step. After a lesson, the student's view and runs return."""
        (screen, options), setup = self._own_view, self.opened[1].setup if self.opened else None
        own_steps = {} if setup else self._own_steps
        if setup:
            screen, options = screen_of(setup), [ViewOptions(**setup.look)] * len(options)
        for runner in self.session.runners.values():
            runner.reset()
            runner.clear_marks()
        self.session.study_updater.reset()
        for player, looks in zip(self._players, options, strict=True):
            # The By hand tab sets hide_curve as it comes and goes.
            player.set_options(
                **vars(looks) | {"hide_curve": player.options.hide_curve, "hidden": frozenset()}
            )
        self.session.arrangements[screen].reset()
        self.session.reset_zoom()
        self.guard = PageGuard()
        self.session.set_open_screens(self.guard.screens, self.session.withholds_answers)
        self.session.show_workspace(screen)
        if setup and (step := setup.settings.get("at_step", 0)) != 0:
            self.session.player.go_to(math.inf if step is None else step)
        self._restrict()
        for player, step in own_steps.items():  # This comes last, because a handout may now hide the run.
            player.go_to(step)

    def _mark_answers(self) -> None:
        lab = self.session.lab
        classroom = self.classroom
        known = dict(self.session.document.set_aside)
        if self._has_changed(
            "page", self.opened, place_in(classroom), classroom.own_work, current_language()
        ):
            self._records, self._solutions = {}, {}
            self._has_changed("answers")
        has_work = self.opened or (classroom.handout and self._is_readable)
        if not (has_work and self._has_changed("answers", classroom.answers, classroom.tries)):
            return
        from costfit_gui.lessons.solutions import solution_of  # Only here, to keep start-up light.

        tasks = [(self.opened[0], task) for task in self.opened[1].tasks] if self.opened else []
        secrecy = self._secrecy

        def work(job: Worker) -> tuple[dict[Task, Record], dict[Task, "Solution"], Secrecy]:
            course = Course(lab, job.checkpoint, unpacked=known)
            records = {task: course.record(lesson, task) for lesson, task in tasks}
            now, solutions = Secrecy.of(course, secrecy), {}
            unsettled = [each.task for each in now.unsettled if each.lesson.id == classroom.lesson]
            for lesson, task in tasks:
                if records[task].tries_before_solution is not None:
                    with suppress(Refusal, UserError):  # It has no answer on this student's data.
                        solutions[task] = solution_of(lesson, task, course, unsettled)
            return records, solutions, now

        def accept(found: tuple[dict[Task, Record], dict[Task, "Solution"], Secrecy]) -> None:
            self._records, self._solutions, self._secrecy = found
            self._restrict()
            self.changed.emit()

        self._marking.start(work, accept, failed=self._complain)


def _with_lesson_opened(course: Course, lesson: Lesson, page: int) -> Lab:
    answer_key(lesson, course)
    return replace(course, lab=with_lesson_file(course.lab, lesson)).turned_to(lesson, page)
