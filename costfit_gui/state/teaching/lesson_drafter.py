"""The lesson that is being written: its edits, and the computed answers of the selected page."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.descent.spec import DEFAULT_STEPS
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.capturing import setup_of
from costfit_gui.lessons.course import Course
from costfit_gui.lessons.drafting import Draft, Tables, follow_setup, free_for_goals
from costfit_gui.lessons.format.lesson import Lesson, Task
from costfit_gui.lessons.format.setup_keys import LOOK_KEYS
from costfit_gui.lessons.format.shapes import Keys
from costfit_gui.lessons.keys import lesson_keys, page_keys, task_keys
from costfit_gui.lessons.marking import answer_text
from costfit_gui.lessons.task_templates import follow_edit, new_task
from costfit_gui.lessons.validation import doubt_about, right_answer, try_setup
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.session import Session
from costfit_gui.words.language import UserError, _, current_language
from costfit_gui.words.lesson_keys import KEY_TITLES

PLACE = re.compile(r"page\[(\d+)\](?:\.task\[(\d+)\])?(?:\.setup(?=\.))?(?:\.(\w+))?[\w.\[\]]*:")


def _finding(lesson: Lesson, task: Task, course: Course) -> tuple[str, str]:
    """Returns a task's answer and any doubt about it, or else no answer and the reason for that."""
    try:
        return answer_text(task, right_answer(lesson, task, course)), doubt_about(task, course)
    except (Refusal, UserError) as error:
        return "", explain(error)


class LessonDrafter(QObject):
    """Edits the lab's draft lesson, and computes the selected page's answers in the background."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self._job, self._has_changed = session, Job(self), ChangeTracker()
        self.page, self.task = 0, -1
        """The selected page and task. A task of −1 selects the page, and a page of −1 the lesson."""
        self.language = current_language()
        """The language in which texts are shown and written."""
        self.problem = ""
        self.findings: list[tuple[str, str]] = []
        """For each task of the page: its answer, and any doubt about it."""
        session.document.changed.connect(self._follow)
        self._follow()

    @property
    def draft(self) -> Draft:
        draft = Draft.of(self.session.lab.classroom)
        return draft if draft.is_editable else Draft()

    @property
    def screen(self) -> str:
        """The screen of the selected page, or else of the lesson's own setup."""
        setup = self.draft.setup_of(self.page) if self.page >= 0 else self.draft.tables.get("setup", {})
        return str(setup.get("workspace", "fit"))

    @property
    def selected(self) -> Tables:
        """The TOML table of the selected task or page, or else of the lesson."""
        return self._selected_in(self.draft.tables)

    @property
    def keys(self) -> Keys:
        """The keys that the selected table may have."""
        if self.task >= 0:
            return task_keys(self.selected, self.screen)
        return page_keys(self.screen) if self.page >= 0 else lesson_keys(self.screen)

    def _selected_in(self, tables: Tables) -> Tables:
        table: Tables = tables["page"][self.page] if self.page >= 0 else tables
        return table["task"][self.task] if self.task >= 0 else table

    def select(self, page: int, task: int = -1) -> None:
        self.page, self.task = page, task
        self._follow()

    def write_in(self, language: str) -> None:
        self.language = language
        self.changed.emit()

    def keep(self, make: Callable[[], Draft]) -> bool:
        try:
            self.session.document.apply(_("Lesson"), make().within(self.session.lab))
        except (Refusal, UserError) as error:
            self.complain(explain(error))
            return False
        return True

    def edit_lesson(self, change: Callable[[Tables], object], files: Mapping[str, bytes] = {}) -> None:
        """Edits the draft. `change` gets the TOML table of the whole lesson."""
        self.keep(lambda: self.draft.changed(change, files))

    def replace_selected(self, table: Tables) -> None:
        """Gives the selected task, page or lesson this TOML table."""

        def change(tables: Tables) -> None:
            selected, identity = self._selected_in(tables), tables["id"]
            selected.clear()
            selected.update(copy.deepcopy(table))
            tables.setdefault("id", identity)
            if self.task >= 0:
                follow_edit(self.selected, selected, self.screen)
            else:
                follow_setup(self.selected.get("setup", {}), selected.get("setup", {}))
            if self.page >= 0:
                free_for_goals(tables["page"][self.page])

        self.edit_lesson(change)

    def add_task(self, template: str) -> None:
        """Adds a task to the selected page, and selects it."""
        taken = {str(task.get("id")) for page in self.draft.pages for task in page.get("task", [])}
        self.select(self.page)
        tasks = [*self.selected.get("task", []), new_task(template, self.screen, taken)]
        self.replace_selected(self.selected | {"task": tasks})
        self.select(self.page, len(tasks) - 1)

    def add_page(self, panels: Sequence[str]) -> None:
        """Adds the present view as a page after the selected one. With no panels, it is a page of text."""
        place = self.page + 1 if self.page >= 0 else len(self.draft.pages)
        if self.keep(lambda: self.draft.with_page(place, *self.view(panels))):
            self.select(place)

    def view(self, panels: Sequence[str]) -> tuple[Tables, dict[str, bytes]]:
        session, usual = self.session, vars(ViewOptions(shows_start=True))
        if not panels:
            return {"data": "three-points", "panels": []}, {}
        options, runner = vars(session.player.options), session.runner
        look: dict[str, Any] = {key: options[key] for key in LOOK_KEYS if options[key] != usual[key]}
        if runner and not runner.is_untouched:
            look.pop("shows_start", None)
        if "choosing" not in panels:
            look.pop("curve", None)
        if look.pop("pair", None) and runner and runner.frame:
            problem = runner.frame.problem
            if problem.has_l1 or runner.pair != (0, len(problem.names) - 1):
                look["pair"] = [each + 1 for each in runner.pair]
        if options["line"]:
            look["line"] = min(options["line"] + 1, 20)
        if session.player.position:
            is_at_end = runner and runner.frame and runner.frame.is_at_end
            look["at_step"] = "end" if is_at_end else min(session.player.position, DEFAULT_STEPS)
        return setup_of(session.lab, session.screen.replace("_", "-"), look | {"panels": list(panels)})

    def complain(self, sentence: str) -> None:
        """Shows a problem, with a key such as page[1].task[2] reworded as "Page 1, task 2"."""

        def place(match: re.Match[str]) -> str:
            where = _("Page {page}, task {task}:") if match[2] else _("Page {page}:")
            title = f" {_(KEY_TITLES.get(match[3], match[3]))}:" if match[3] else ""
            return where.format(page=match[1], task=match[2]) + title

        self.problem = PLACE.sub(place, sentence)
        self.changed.emit()

    @Slot()
    def _follow(self) -> None:
        draft, lab = self.draft, self.session.lab
        self.page = min(self.page, len(draft.pages) - 1)
        self.task = min(self.task, len(draft.pages[self.page].get("task", [])) - 1) if self.page >= 0 else -1
        if not self._has_changed("draft", draft.source, self.page, self.task):
            return
        number = max(self.page, 0)

        def work(worker: Worker) -> list[tuple[str, str]]:
            lesson, course = draft.lesson(), Course(lab, worker.checkpoint)
            try_setup(lesson.pages[number].setup, course)
            return [_finding(lesson, task, course) for task in lesson.pages[number].tasks]

        def accept(findings: list[tuple[str, str]]) -> None:
            self.findings, self.problem = findings, ""
            self.changed.emit()

        if self._has_changed("page", number, len(draft.pages)):
            self.findings = []
        if draft.pages:
            self._job.start(work, accept, failed=self.complain)
        else:
            self._job.cancel()
            self.problem = ""
        self.changed.emit()
