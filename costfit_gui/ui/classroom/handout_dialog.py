"""Making a handout: its title, lessons, data and locked controls."""

import secrets
from collections.abc import Iterable
from contextlib import suppress

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QListWidget, QListWidgetItem, QWidget

from costfit_gui.core.lab.classroom import Counting, stem_of
from costfit_gui.core.lab.generate import TRUTHS, Kind, Recipe
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.refusal import MAX_SEED, Refusal
from costfit_gui.files.lab.lab_file import SUFFIX, save_lab
from costfit_gui.lessons.course import bundled_lessons
from costfit_gui.lessons.drafting import Draft
from costfit_gui.lessons.format.lesson import Lesson
from costfit_gui.lessons.handouts import doubtful_goals, make_handout
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.lessons.records import COST_OF_A_TRY_TIP, COUNTING_TITLES
from costfit_gui.settings.catalogue import controls_of, explain
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.widgets.basic import add_field, column, describe, label, push_button, row, tool_button
from costfit_gui.ui.widgets.dialogs import Button, Dialog, ask, ask_lesson_path, ask_save_path
from costfit_gui.ui.widgets.fields import DropDown, NumberField
from costfit_gui.words.language import UserError, _

KEY = Qt.ItemDataRole.UserRole
MOST_DOUBTS = 5
"""More would make the question taller than a small screen."""


class CheckList(QListWidget):
    """A list of entries with check boxes, each known by a key."""

    def __init__(self, name: str, tip: str, entries: Iterable[tuple[str, str]]) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for key, text in entries:
            self.put(key, text, Qt.CheckState.Unchecked)

    def entries(self) -> dict[str, QListWidgetItem]:
        return {item.data(KEY): item for item in map(self.item, range(self.count()))}

    def put(self, key: str, text: str, state: Qt.CheckState) -> QListWidgetItem:
        item = self.entries().get(key) or QListWidgetItem(self)
        item.setData(KEY, key)
        item.setText(text)
        item.setCheckState(state)
        return item

    def ticked(self) -> list[str]:
        return [key for key, item in self.entries().items() if item.checkState() == Qt.CheckState.Checked]


class HandoutDialog(Dialog):
    """The dialog that makes a handout from the open lab and saves it."""

    manual_page = "instructors"

    def __init__(self, parent: QWidget, lesson_state: LessonState) -> None:
        super().__init__(parent, _("Make a handout"))
        self._session, self._job = lesson_state.session, Job(self)
        self._lessons: dict[str, Lesson] = {
            each.id: each for each in (*bundled_lessons(), *lesson_state.lessons)
        }

        self.title = QLineEdit(maxLength=100, placeholderText=_("Week 3: gradient descent"))
        generated = _("Generated for each student ID: {truth}")
        self.data = DropDown(
            [
                (None, _("This lab’s data and settings")),
                *((k, generated.format(truth=t)) for k, t in TRUTHS.items()),
            ]
        )
        self.rows, self.noise = NumberField(whole=True), NumberField()
        describe(self.rows, _("Rows"))
        describe(self.noise, _("Noise σ"))
        self.rows.show_value(Recipe().size)
        self.noise.show_value(Recipe().noise)
        self._recipe_fields = row(self.rows, label(_("Noise σ")), self.noise, None)
        self._form = QFormLayout()
        add_field(self._form, _("Title"), self.title, _("Students see it above the list of lessons"))
        add_field(
            self._form, _("Data"), self.data, _("With generated data, each student gets different numbers")
        )
        self._form.addRow(label(_("Rows")), self._recipe_fields)
        self.share = NumberField()
        self.counting = DropDown([(name, _(title)) for name, title in COUNTING_TITLES.items()])
        tip = _("Below 100%, each student ID gets a different random sample of your rows")
        add_field(self._form, _("Share of the rows"), self.share, tip)
        add_field(self._form, _("Tries"), self.counting)
        self.share.setText("100%")
        self.counting.show_value("falling")
        self.counting.edited.connect(self._describe_counting)
        self._describe_counting("falling")
        self.data.edited.connect(self._choose_data)
        self._choose_data(None)

        self.lessons = CheckList(_("Lessons"), _("The lessons that students get"), ())
        with suppress(UserError):  # There may be no draft, or it may not be a lesson yet.
            self._add_own(Draft.of(lesson_state.classroom).lesson())
        ticked = self.lessons.ticked()
        for number, each in enumerate(self._lessons.values(), 1):
            if each.id not in ticked:
                self.lessons.put(each.id, f"{number}. {each.title}", Qt.CheckState.Unchecked)
        controls = controls_of("fit").items()
        self.locks = CheckList(_("Locked controls"), _("Settings that students cannot change"), controls)
        self.add = tool_button(_("Add a lesson file…"), _("Add a lesson that you wrote"), self._add_file)
        self.has_locks = QCheckBox(_("Lock some controls"))
        describe(self.has_locks, self.has_locks.text(), _("Settings that students cannot change"))
        self.has_locks.toggled.connect(self.locks.setVisible)
        self.locks.hide()
        both = row(self.lessons, self.locks, grow=self.lessons, spacing=12)
        lists = column(
            row(label(_("Lessons"), "title"), None, self.has_locks), both, row(self.add, None), grow=both
        )

        self.problem = label(role="problem", wrap=True)
        self.save = push_button(_("Save handout…"), clicked=self._save, role="primary", default=True)
        cancel = push_button(_("Cancel"), clicked=self.reject)
        self.finished.connect(lambda: self._job.cancel())  # A closed dialog must not ask for a file name.
        bottom = row(self.problem, cancel, self.save, grow=self.problem)
        self.set_contents(self._form, lists, bottom, grow=lists, spacing=10)
        self.resize(
            42 * self.fontMetrics().height(), min(30 * self.fontMetrics().height(), parent.height() - 80)
        )

    def _choose_data(self, kind: Kind | None) -> None:
        self._form.setRowVisible(self._recipe_fields, kind is not None)
        self._form.setRowVisible(self.share, kind is None)

    def _describe_counting(self, counting: Counting) -> None:
        cost = f"{_(COST_OF_A_TRY_TIP)} " if counting == "falling" else ""
        describe(self.counting, _("Tries"), cost + _("The marks always show the first-try score too") + ".")

    def _add_file(self) -> None:
        if path := ask_lesson_path(self):
            try:
                lesson = read_lesson(path)
            except UserError as error:
                self.problem.setText(explain(error))
                return
            self.problem.clear()
            self._add_own(lesson)

    def _add_own(self, lesson: Lesson) -> None:
        self._lessons[lesson.id] = lesson
        self.lessons.scrollToItem(self.lessons.put(lesson.id, str(lesson.title), Qt.CheckState.Checked))

    def _recipe(self) -> Recipe | None:
        if self.data.value is None:
            return None
        rows, noise = (field.parse(field.text()) for field in (self.rows, self.noise))
        return Recipe(self.data.value, rows, noise, secrets.randbelow(MAX_SEED))

    @Slot()
    def _save(self) -> None:
        try:
            recipe = self._recipe()
            share = 1.0 if recipe else self.share.parse(self.share.text())
            counting = self.counting.value
            if not 0.1 <= share <= 1:
                raise UserError(_("The share of the rows must be between 10% and 100%."))
        except (Refusal, UserError) as error:
            self.problem.setText(explain(error))
            return
        lab, title = self._session.lab, self.title.text()
        locked = self.locks.ticked() if self.has_locks.isChecked() else []
        lessons = [self._lessons[key] for key in self.lessons.ticked()]
        self.problem.clear()
        self.save.setEnabled(False)

        def work(worker: Worker) -> tuple[Lab, list[str]]:
            handout = make_handout(
                lab, title, lessons, locked, recipe, worker.checkpoint, row_share=share, counting=counting
            )
            return handout, doubtful_goals(handout, worker.checkpoint)

        self._job.start(work, lambda made: self._write(*made), failed=self._refuse)

    def _write(self, handout: Lab, doubts: list[str]) -> None:
        answers = {Button.Cancel: _("Cancel"), Button.Yes: _("Save anyway")}
        if doubts and ask(self, "\n\n".join(doubts[:MOST_DOUBTS]), answers) != Button.Yes:
            self._refuse("")
            return
        name = (stem_of(self.title.text()) or "handout") + SUFFIX
        path = ask_save_path(self, _("Save the handout"), name, _("costfit lab"))
        if path is None:
            self._refuse("")
            return

        def done(_nothing: None) -> None:
            text = _("“{file}” is ready to hand out. Keep a copy: you need it for marking.")
            self._session.confirm("handout", text.format(file=path.name))
            self.accept()

        self._job.start(lambda worker: save_lab(path, handout, worker.checkpoint), done, failed=self._refuse)

    def _refuse(self, sentence: str) -> None:
        self.problem.setText(sentence)
        self.save.setEnabled(True)
