"""Choosing columns, and saying how their values became numbers."""

from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from costfit_gui.core.columns import Coding, is_two_valued
from costfit_gui.core.lab import Lab
from costfit_gui.core.regression import Regression
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, label, menu_text, row, tool_button
from costfit_gui.ui.widgets.fields import Choice
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.runs import coding_sentence

MOST_CODINGS = 6


class ColumnChoice(Choice):
    """Its value is (the table's column names, the chosen index)."""

    def show_value(self, value: tuple[list[str], int | None]) -> None:
        self.set_options(list(enumerate(value[0])))
        super().show_value(value[1])


class InputsChoice(QWidget):
    """The list picks one input, and the button beside it ticks several. Its value is (names, x, y)."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.choice, self.menu = Choice(), QMenu(self)
        self.more = tool_button("+", _("Use several inputs"))
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(row(self.choice, self.more, grow=self.choice, spacing=2))
        self._value: tuple[list[str], tuple[int, ...], int | None] = [], (), None
        self.choice.edited.connect(self.edited)
        self.menu.aboutToShow.connect(self._fill_menu)

    def show_value(self, value: tuple[list[str], tuple[int, ...], int | None]) -> None:
        names, x, _y = self._value = value
        several = [(x, ", ".join(names[index] for index in x)[:80])] if len(x) > 1 else []
        self.choice.set_options([*several, *(((index,), name) for index, name in enumerate(names))])
        self.choice.show_value(x)

    @Slot()
    def _fill_menu(self) -> None:
        names, x, y = self._value
        self.menu.clear()
        for index, name in enumerate(names):
            action = self.menu.addAction(
                menu_text(name), partial(self.edited.emit, tuple(sorted({*x} ^ {index})))
            )
            action.setCheckable(True)
            action.setChecked(index in x)
            action.setEnabled(index != y and x != (index,))


def with_target(lab: Lab, y: int) -> Lab:
    """Choosing an input as y puts the old y in its place."""
    old = lab.model
    x = tuple(index for index in old.x if index != y)
    return lab.with_model(y=y, x=x or (old.x if old.y in (None, y) else (old.y,)))


def with_inputs(lab: Lab, x: tuple[int, ...]) -> Lab:
    old = lab.model
    return lab.with_model(x=x, y=old.x[0] if x == (old.y,) and len(old.x) == 1 else old.y)


def with_model_kind(lab: Lab, kind: str) -> Lab:
    """Logistic regression takes a two-valued column for y, if y is none and the table has one."""
    table, model = lab.table, lab.model
    lab = lab.with_model(model=kind)
    if kind == "linear":
        is_for_classes = lab.fit_runs.current.mistake in ("no-sigmoid", "wrong-log-loss")
        return lab.with_run(mistake=None) if is_for_classes else lab
    if model.y is None or is_two_valued(table, model.y) or table.row_count * len(table.columns) > 1_000_000:
        return lab
    others = (index for index in reversed(range(len(table.columns))) if index not in model.x)
    return lab.with_model(y=next((index for index in others if is_two_valued(table, index)), model.y))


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
        lines = (
            row(line, swap, grow=line, spacing=2) for line, swap in zip(self.lines, self.swaps, strict=True)
        )
        self.dates = label(_("A date counts as its days since 1970-01-01."), "muted", wrap=True)
        self.use_logistic = tool_button(
            _("Use logistic regression"),
            _("y has two classes, which a sigmoid fits better than a line"),
            self._use_logistic,
        )
        self.setLayout(column(*lines, row(self.use_logistic, None), self.dates, self.left_out, spacing=0))
        self._runner.frame_changed.connect(self._refresh)
        self._show(None)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        problem = self._runner.frame.problem if self._runner.frame else None
        if problem is not self._shown:
            self._shown = problem
            self._show(problem if isinstance(problem, Regression) else None)

    def _show(self, problem: Regression | None) -> None:
        self._codings = list(reversed(problem.selection.codings))[:MOST_CODINGS] if problem else []
        for number, (line, swap) in enumerate(zip(self.lines, self.swaps, strict=True)):
            line.setVisible(number < len(self._codings))
            swap.setVisible(number < len(self._codings))
            if problem and number < len(self._codings):
                line.setText(coding_sentence(problem.table, self._codings[number]))
        is_line_on_classes = (
            problem and problem.spec.model == "linear" and problem.spec.y in [c.column for c in self._codings]
        )
        self.use_logistic.setVisible(bool(is_line_on_classes) and "model" not in self._session.locked)
        used = [problem.table.columns[index] for index in problem.spec.columns] if problem else []
        self.dates.setVisible(any(each.is_date for each in used))
        count = int(problem.selection.left_out.sum()) if problem else 0
        text = ngettext(
            "{count} row is left out: a cell is not a number.",
            "{count} rows are left out: a cell is not a number.",
            count,
        )
        self.left_out.setText(text.format(count=f"{count:,}"))
        self.left_out.setVisible(count > 0)

    def _use_logistic(self) -> None:
        self._session.edit(_("Model"), lambda lab: with_model_kind(lab, "logistic"))

    def _swap(self, number: int) -> None:
        index = self._codings[number].column
        self._session.edit(
            _("Swap"), lambda lab: lab.with_model(swapped=tuple(sorted({*lab.model.swapped} ^ {index})))
        )
