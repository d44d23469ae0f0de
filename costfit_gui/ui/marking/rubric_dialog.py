"""Asks for the title of open homework, and for the criteria that earn points."""

import os

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from costfit_gui.core.refusal import Refusal
from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.lessons.desk.reviews import MOST_CRITERIA, Criterion, Rubric
from costfit_gui.lessons.desk.sheet import rounded_points
from costfit_gui.lessons.reading import MOST_POINTS
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.widgets.basic import describe, label, push_button, row, show_message
from costfit_gui.ui.widgets.dialogs import Dialog
from costfit_gui.ui.widgets.fields import typed
from costfit_gui.ui.widgets.typing import commit_typing
from costfit_gui.words.language import UserError, _

LONGEST_TITLE, LONGEST_NAME = 100, 40


class RubricDialog(Dialog):
    """The dialog with a row for each criterion. A row with no name is left out."""

    manual_page = "instructors"

    def __init__(self, parent: QWidget, marking_state: MarkingState) -> None:
        super().__init__(parent, _("Criteria"))
        assert marking_state.sheet
        self._marking_state = marking_state
        usual = ((_("Data"), 3), (_("Model"), 3), (_("Discussion"), 4))
        criteria = marking_state.sheet.rubric.criteria or [Criterion(_new_id(), *each) for each in usual]
        self.title = QLineEdit(marking_state.sheet.title, maxLength=LONGEST_TITLE)
        describe(
            self.title,
            _("Title"),
            _("The title is printed on the feedback, and is used to find the gradebook’s column."),
        )
        self.rows: dict[str, tuple[QLineEdit, QLineEdit]] = {}
        grid = QGridLayout()
        grid.addWidget(label(_("Criterion"), "muted"), 0, 0)
        grid.addWidget(label(_("Out of"), "muted"), 0, 1)
        spare = [Criterion(_new_id(), "", 1) for _place in range(len(criteria), MOST_CRITERIA)]
        for place, each in enumerate((*criteria, *spare), 1):
            name = QLineEdit(each.name, maxLength=LONGEST_NAME)
            points = QLineEdit(typed(each.points) if each.name else "")
            points.setFixedWidth(4 * self.fontMetrics().height())
            describe(name, _("Criterion"), _("Clear the name to remove the criterion."))
            describe(points, _("Out of"))
            grid.addWidget(name, place, 0)
            grid.addWidget(points, place, 1)
            self.rows[each.id] = name, points
        self.message = label("", wrap=True)
        self.save = push_button(_("Use these criteria"), clicked=self._save, default=True)
        cancel = push_button(_("Cancel"), clicked=self.reject, autoDefault=False)
        top = row(label(_("Title")), self.title, grow=self.title)
        self.set_contents(top, grid, self.message, row(None, self.save, cancel))
        self.setMinimumWidth(26 * self.fontMetrics().height())
        self.title.selectAll()

    @Slot()
    def _save(self) -> None:
        commit_typing()
        try:
            criteria = tuple(
                self._criterion(key, name.text().strip(), points.text())
                for key, (name, points) in self.rows.items()
                if name.text().strip()
            )
        except (Refusal, UserError) as error:
            show_message(self.message, explain(error), "problem")
        else:
            self.accept()
            self._marking_state.decide({("rubric", None): Rubric(self.title.text().strip(), criteria)})

    def _criterion(self, key: str, name: str, text: str) -> Criterion:
        if not 0 < (points := typed_number(text) if text.strip() else 0) <= MOST_POINTS:
            cause = _("“{name}” must be out of more than 0 points, and at most {most}.")
            raise UserError(cause.format(name=name, most=MOST_POINTS))
        sheet = self._marking_state.sheet
        assert sheet
        questions = [each for each in sheet.questions if each.task.id == key]
        given = (
            sheet.points(each, question) or 0 for question in questions for each in sheet.graded.hand_ins
        )
        if (most := max(given, default=0)) > points:
            cause = _("You have already given {most} points for “{name}”. Lower those first.")
            raise UserError(cause.format(name=name, most=rounded_points(most)))
        return Criterion(key, name, points)


def _new_id() -> str:
    return os.urandom(4).hex()
