"""Says how the chosen columns became numbers, how the rows are weighed, and which are unused or wild."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.core.data.coding import Coding
from costfit_gui.core.models.model import LOGISTIC
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.settings.descent import MODEL, SIGMA, SWAP
from costfit_gui.state.session import Session
from costfit_gui.state.wild_rows import WildRowWatch, can_leave_out, leave_out
from costfit_gui.ui.widgets.basic import column, label, row, tool_button
from costfit_gui.words.editing import left_out_sentence, weights_sentence
from costfit_gui.words.language import _
from costfit_gui.words.results import leave_out_label, wild_rows_sentence
from costfit_gui.words.runs import coding_sentence, reference_sentences

MOST_CODINGS = 6


class DataNotes(QWidget):
    """Which value of each two-valued column is 1, and how many rows are in use."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._runner = session, session.runners["fit"]
        self._shown: object = None
        self._codings: list[Coding] = []
        self.lines = [label("", "muted", wrap=True) for _line in range(MOST_CODINGS)]
        self.swaps = [
            tool_button(_("Swap"), _("Let the two values trade places"), partial(self._swap, number))
            for number in range(MOST_CODINGS)
        ]
        for line in self.lines:
            line.setMinimumWidth(1)  # A long word in the data must not widen the settings.
        self.left_out = label("", "muted", wrap=True)
        self.left_out.setMinimumWidth(1)
        lines = (
            row(line, swap, grow=line, spacing=2) for line, swap in zip(self.lines, self.swaps, strict=True)
        )
        self.dates = label(_("A date counts as its days since 1970-01-01."), "muted", wrap=True)
        self.use_logistic = tool_button(
            _("Use logistic regression"),
            _("y has two classes, which a sigmoid fits better than a line"),
            lambda: session.choose(MODEL, LOGISTIC.name),
        )
        self.weights, self.wild = label("", "muted", wrap=True), label("", "problem", wrap=True)
        self.weights.setMinimumWidth(1)
        self.wild.setMinimumWidth(1)
        self.weigh_equally = tool_button(
            _("Weigh all rows equally"),
            _("Fit without the uncertainties"),
            lambda: session.choose(SIGMA, None),
        )
        self.exclude = tool_button(_("Exclude rows"), _("Leave the named rows out of the fit"), self._exclude)
        self.setLayout(
            column(
                *lines,
                row(self.use_logistic, None),
                self.dates,
                self.weights,
                row(self.weigh_equally, None),
                self.left_out,
                self.wild,
                row(self.exclude, None),
                spacing=0,
            )
        )
        self._watch = WildRowWatch(session, self)
        self._watch.changed.connect(self._show_wild_rows)
        self._show_wild_rows()
        self._runner.frame_changed.connect(self._refresh)
        self._show(None)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        problem = self._runner.frame.problem if self._runner.frame else None
        if problem is not self._shown:
            self._shown = problem
            self._show(problem if problem and has_rows(problem) else None)

    def _show(self, problem: Fit | None) -> None:
        self._codings = list(reversed(problem.data.selection.codings))[:MOST_CODINGS] if problem else []
        for number, (line, swap) in enumerate(zip(self.lines, self.swaps, strict=True)):
            line.setVisible(number < len(self._codings))
            swap.setVisible(number < len(self._codings))
            if problem and number < len(self._codings):
                line.setText(coding_sentence(problem.data.table, self._codings[number]))
        is_line_on_classes = (
            problem
            and not problem.data.spec.has_classes
            and problem.data.spec.y in [c.column for c in self._codings]
        )
        self.use_logistic.setVisible(bool(is_line_on_classes) and not self._session.is_locked(MODEL))
        used = [problem.data.table.columns[index] for index in problem.data.spec.columns] if problem else []
        self.dates.setVisible(any(each.is_date for each in used))
        self.weights.setText(weights_sentence(problem.data.table, problem.data.spec) if problem else "")
        self.weights.setVisible(bool(self.weights.text()))
        self.weigh_equally.setVisible(bool(self.weights.text()) and not self._session.is_locked(SIGMA))
        notes = []
        if problem:
            table, selection, where = problem.data.table, problem.data.selection, problem.data.spec.where
            notes += reference_sentences(table, selection)[:MOST_CODINGS]
            notes += [_("Only rows where {condition}").format(condition=where[:120])] * bool(where)
            notes += filter(None, [left_out_sentence(selection)])
        self.left_out.setText("\n".join(notes))
        self.left_out.setVisible(bool(notes))

    @Slot()
    def _show_wild_rows(self) -> None:
        """A lesson's outlier is there on purpose, and may be the answer to a question."""
        found = self._watch.found if can_leave_out(self._session) else None
        self.wild.setText(wild_rows_sentence(*found) if found else "")
        self.exclude.setText(leave_out_label(found[1]) if found else "")
        self.wild.setVisible(found is not None)
        self.exclude.setVisible(found is not None)

    def _exclude(self) -> None:
        if self._watch.found:
            leave_out(self._session, *self._watch.found)

    def _swap(self, number: int) -> None:
        self._session.choose(
            SWAP, tuple(sorted({*self._session.lab.model.swapped} ^ {self._codings[number].column}))
        )
