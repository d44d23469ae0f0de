"""Says how the chosen columns became numbers, how the rows are weighed, and which are unused or wild."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.core.data.coding import Coding
from costfit_gui.core.data.times import TimeZero, counts_from_earliest
from costfit_gui.core.lab.choices import could_be_classes
from costfit_gui.core.models import LOGISTIC
from costfit_gui.core.models.losses import RelativeError
from costfit_gui.core.models.networks.kind import target_in
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.core.results.decades import suits_relative_error
from costfit_gui.settings.descent import LOSS, MODEL, SIGMA, SWAP, TIME_ZERO
from costfit_gui.settings.network import PREDICTS
from costfit_gui.state.fitting.wild_rows import WildRowWatch, can_leave_out, leave_out
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, label, note_label, row, tool_button
from costfit_gui.words.editing import left_out_sentence, weights_sentence
from costfit_gui.words.fits import coding_sentence, reference_sentences
from costfit_gui.words.language import _
from costfit_gui.words.models.laws import time_sentences, times_among
from costfit_gui.words.results.parameters import leave_out_label, wild_rows_sentence

MOST_CODINGS = 6


class DataNotes(QWidget):
    """Shows notes on how the data is used under the settings, with buttons that change it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._runner = session, session.runners["fit"]
        self._shown: object = None
        self._codings: list[Coding] = []
        self._zero: TimeZero = "own"
        self.lines = [note_label() for _line in range(MOST_CODINGS)]
        self.swaps = [
            tool_button(_("Swap"), _("Swap which of the two values counts as 1"), partial(self._swap, number))
            for number in range(MOST_CODINGS)
        ]
        self.left_out = note_label()
        lines = (
            row(line, swap, grow=line, spacing=2) for line, swap in zip(self.lines, self.swaps, strict=True)
        )
        self.dates = note_label()
        self.other_zero = tool_button(_(TIME_ZERO.title), _(TIME_ZERO.tip), self._use_other_zero)
        self.relative = label(
            _("The loss is relative error: each error counts as a share of y."), "muted", wrap=True
        )
        self.other_loss = tool_button(_(LOSS.title), _(LOSS.tip), self._use_other_loss)
        self.use_logistic = tool_button(
            _("Use logistic regression"),
            _("y has two classes, which a sigmoid fits better than a line"),
            lambda: session.choose(MODEL, LOGISTIC.name),
        )
        self.other_target = tool_button(_(PREDICTS.title), _(PREDICTS.tip), self._use_other_target)
        self.weights, self.wild = note_label(), note_label("problem")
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
                row(self.other_target, None),
                self.dates,
                row(self.other_zero, None),
                self.relative,
                row(self.other_loss, None),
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
            swap.setVisible(number < len(self._codings) and len(self._codings[number].labels) == 2)
            if problem and number < len(self._codings):
                line.setText(coding_sentence(problem.data.table, self._codings[number]))
        spec = problem.data.spec if problem else None
        is_line_on_classes = spec and not spec.has_classes and spec.y in [c.column for c in self._codings]
        self.use_logistic.setVisible(bool(is_line_on_classes) and not self._session.is_locked(MODEL))
        self._show_other_target(problem)
        self._show_times(problem)
        self._show_loss(problem)
        self.weights.setText(weights_sentence(problem.data.table, problem.data.spec) if problem else "")
        self.weights.setVisible(bool(self.weights.text()))
        self.weigh_equally.setVisible(bool(spec and spec.used_sigma) and not self._session.is_locked(SIGMA))
        notes = []
        if problem:
            table, selection, where = problem.data.table, problem.data.selection, problem.data.spec.where
            notes += reference_sentences(table, selection)[:MOST_CODINGS]
            if where:
                notes.append(_("Only rows where {condition}").format(condition=where[:120]))
            notes += filter(None, [left_out_sentence(selection)])
        self.left_out.setText("\n".join(notes))
        self.left_out.setVisible(bool(notes))

    def _show_other_target(self, problem: Fit | None) -> None:
        """Whole numbers may be amounts or classes, so a network offers whichever it has not taken."""
        is_offered = False
        if problem and problem.is_trained and not self._session.is_locked(PREDICTS):
            table, spec = problem.data.table, problem.data.spec
            y = spec.columns[-1]
            values = table.columns[y].values[problem.data.selection.training.indices]
            is_offered = could_be_classes(values) and target_in(table, y, wants_classes=False) == "number"
            self.other_target.setText(_("Take y as a number") if spec.has_classes else _("Take y as classes"))
        self.other_target.setVisible(is_offered)

    def _use_other_target(self) -> None:
        table, spec = self._session.lab.table, self._session.lab.model
        self._session.choose(PREDICTS, target_in(table, spec.columns[-1], wants_classes=not spec.has_classes))

    def _show_times(self, problem: Fit | None) -> None:
        sentences, times = [], []
        if problem:
            table, spec = problem.data.table, problem.data.spec
            sentences, times = time_sentences(table, spec), times_among(table, spec)
            self._zero = (
                "own" if any(counts_from_earliest(each, spec.time_zero) for each in times) else "earliest"
            )
            self.other_zero.setText(TIME_ZERO.spell(self._zero))
        self.dates.setText("\n".join(sentences[:MOST_CODINGS]))
        self.dates.setVisible(bool(sentences))
        self.other_zero.setVisible(bool(times) and not self._session.is_locked(TIME_ZERO))

    def _use_other_zero(self) -> None:
        self._session.choose(TIME_ZERO, self._zero)

    def _show_loss(self, problem: Fit | None) -> None:
        is_relative = problem is not None and problem.data.loss.is_relative
        is_offered = is_relative or (problem is not None and suits_relative_error(problem))
        self.relative.setVisible(is_relative)
        self.other_loss.setText(_("Use squared error") if is_relative else _("Use relative error"))
        self.other_loss.setVisible(
            is_offered and self._session.offers_fixes and not self._session.is_locked(LOSS)
        )

    def _use_other_loss(self) -> None:
        self._session.choose(
            LOSS, None if self._session.lab.model.loss_type.is_relative else RelativeError.name
        )

    @Slot()
    def _show_wild_rows(self) -> None:
        """Name the outliers, except in a lesson, where one is deliberate and may be an answer."""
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
