"""What the present fit does with each row of the table."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.data.coding import folded
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.files.tables.new_row import labels_of
from costfit_gui.state.session import Session
from costfit_gui.words.language import _, ngettext

Use = Literal["used", "excluded", "outside", "left_out", "validation", "test"]
SIGNS: dict[Use, str] = {
    "used": "",
    "excluded": "×",
    "outside": "∅",
    "left_out": "!",
    "validation": "V",
    "test": "T",
}


def use_sentence(use: Use) -> str:
    return {
        "used": "",
        "excluded": _("You excluded this row from the fit."),
        "outside": _("This row does not meet the condition."),
        "left_out": _("This row is left out: a cell that the fit needs is empty or not a number."),
        "validation": _("This row is held out for validation."),
        "test": _("This row is held out for testing."),
    }[use]


class RowMarks(QObject):
    """Tells whether each row is used, excluded, outside the condition, left out or held out."""

    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._problem: Fit | None = None
        session.runners["fit"].frame_changed.connect(self._follow_frame)
        self._follow_frame()

    def use_of(self, row: int) -> Use:
        excluded, problem = self._session.lab.table.excluded, self._matching_problem()
        if row < len(excluded) and excluded[row]:
            return "excluded"
        if problem is None or row >= len(excluded):
            return "used"
        if problem.data.selection.unwanted[row]:
            return "outside" if not problem.data.table.excluded[row] else "used"
        if problem.data.selection.left_out[row]:
            return "left_out"
        for name, rows in problem.data.selection.held_out.items():
            if rows.indices[rows.position_from(row)] == row:
                return name
        return "used"

    def is_cause(self, row: int, column: int) -> bool:
        """Return whether this cell is why its row is left out of the fit."""
        problem = self._matching_problem()
        if problem is None or column not in problem.data.spec.columns or self.use_of(row) != "left_out":
            return False
        cell = problem.data.table.columns[column].cell(row)
        labels = [folded(each) for each in labels_of(problem, column)]
        if isinstance(cell, str):
            return folded(cell) not in labels
        return cell is None or (bool(labels) and f"{cell:g}" not in labels)

    def summary(self) -> str:
        """Return a line that counts the rows of each kind, and doubles as the key to their signs."""
        table, problem = self._session.lab.table, self._matching_problem()
        if not table.row_count:
            return _("Type or paste numbers above.")
        counts = [
            (_("{count:,} edited (*)"), table.edited_count),
            (_("{count:,} excluded (×)"), np.count_nonzero(table.excluded)),
        ]
        if problem:
            selection, excluded = problem.data.selection, problem.data.table.excluded
            counts += [
                (_("{count:,} outside the condition (∅)"), np.count_nonzero(selection.unwanted & ~excluded)),
                (_("{count:,} left out (!)"), np.count_nonzero(selection.left_out)),
                (_("{count:,} validation (V)"), len(selection.validation)),
                (_("{count:,} test (T)"), len(selection.test)),
            ]
        rows = ngettext("{count:,} row", "{count:,} rows", table.row_count).format(count=table.row_count)
        return ", ".join([rows, *(text.format(count=count) for text, count in counts if count)])

    def _matching_problem(self) -> Fit | None:
        """Return the latest problem if its row count still matches, so that marks do not flicker."""
        problem = self._problem
        return (
            problem if problem and problem.data.table.row_count == self._session.lab.table.row_count else None
        )

    @Slot()
    def _follow_frame(self) -> None:
        frame = self._session.runners["fit"].frame
        problem = frame.problem if frame and has_rows(frame.problem) else None
        if problem is not self._problem:
            self._problem = problem
            self.changed.emit()
