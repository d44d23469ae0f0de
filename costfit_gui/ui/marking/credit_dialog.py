"""Asks which student a hand-in counts for."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QLineEdit, QPushButton, QWidget

from costfit_gui.lessons.desk.grading import HandIn
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.widgets.basic import column, describe, label, padded, row
from costfit_gui.ui.widgets.typing import commit_typing
from costfit_gui.words.language import _

LONGEST_ID = 60


class CreditDialog(QDialog):
    """The dialog that credits a hand-in to a student. It starts with the credited ID, or the uploader's."""

    def __init__(self, parent: QWidget, marker: MarkingState, hand_in: HandIn) -> None:
        super().__init__(parent)
        assert marker.sheet
        self._marker, self._hand_in, self._roster = marker, hand_in, marker.sheet.roster
        credit = marker.sheet.credits[hand_in]
        self.setWindowTitle(_("Whose hand-in is this?"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.student_id = QLineEdit(credit.student_id or credit.uploader_id, maxLength=LONGEST_ID)
        describe(self.student_id, _("Student ID"))
        self.student_id.selectAll()
        self.found = label("", "muted", wrap=True)
        self.credit = QPushButton(_("Credit this student"), default=True)
        self.nobody = QPushButton(_("Credit nobody"), autoDefault=False)
        cancel = QPushButton(_("Cancel"), autoDefault=False)
        self.credit.clicked.connect(self._credit)
        self.nobody.clicked.connect(lambda: self._decide(""))
        cancel.clicked.connect(self.reject)
        self.student_id.textChanged.connect(self._look_up)
        signed = _("Signed in the lab: {student}").format(student=f"{hand_in.student_id} {hand_in.name}")
        facts = (hand_in.file, signed, credit.note if credit.status == "mismatch" else "")
        parts = column(
            *(label(text[:300], wrap=True) for text in facts if text),
            row(label(_("Student ID")), self.student_id, grow=self.student_id),
            self.found,
            label(_("The answers are still marked on the numbers that the student saw."), "muted", wrap=True),
            row(self.nobody, None, self.credit, cancel),
            spacing=8,
        )
        self.setLayout(padded(parts))
        self.setMinimumWidth(30 * self.fontMetrics().height())
        self.found.setVisible(self._roster is not None)
        self._look_up()

    @Slot()
    def _look_up(self) -> None:
        who = plain_id(self.student_id.text())
        self.credit.setEnabled(bool(who))
        if self._roster:
            names = "; ".join(map(self._roster.label, self._roster.rows_credited(who)))
            found = _("In the gradebook: {names}") if names else _("The gradebook has no row with this ID.")
            self.found.setText(found.format(names=names))

    @Slot()
    def _credit(self) -> None:
        commit_typing()
        self._decide(self.student_id.text().strip())

    def _decide(self, student_id: str) -> None:
        self.accept()
        self._marker.credit(self._hand_in, student_id)
