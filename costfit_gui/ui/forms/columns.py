"""Choosing columns, and saying how their values became numbers."""

from functools import partial

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from costfit_gui.core.data.coding import Coding
from costfit_gui.core.models.model import LOGISTIC
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.settings.descent import MODEL, SWAP
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, label, menu_text, row, tool_button
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.runs import coding_sentence

MOST_CODINGS = 6


class ColumnChoice(DropDown):
    """It is shown the table's column names and the model."""

    def show_value(self, value: tuple[list[str], ModelSpec]) -> None:
        self.set_options(list(enumerate(value[0])))
        super().show_value(value[1].y)


class InputsChoice(QWidget):
    """The list picks one input, and the button beside it ticks several."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.choice, self.menu = DropDown(), QMenu(self)
        self.more = tool_button("+", _("Use several inputs"))
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(row(self.choice, self.more, grow=self.choice, spacing=2))
        self._value: tuple[list[str], tuple[int, ...], int | None] = [], (), None
        self.choice.edited.connect(self.edited)
        self.menu.aboutToShow.connect(self._fill_menu)

    def show_value(self, value: tuple[list[str], ModelSpec]) -> None:
        names, x, _y = self._value = value[0], value[1].x, value[1].y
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
            lambda: session.choose(MODEL, LOGISTIC.name),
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
        count = int(problem.data.selection.left_out.sum()) if problem else 0
        text = ngettext(
            "{count} row is left out: a cell is not a number.",
            "{count} rows are left out: a cell is not a number.",
            count,
        )
        self.left_out.setText(text.format(count=f"{count:,}"))
        self.left_out.setVisible(count > 0)

    def _swap(self, number: int) -> None:
        self._session.choose(
            SWAP, tuple(sorted({*self._session.lab.model.swapped} ^ {self._codings[number].column}))
        )
