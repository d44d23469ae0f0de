"""Choosing columns."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QToolButton, QWidget, QWidgetAction

from costfit_gui.core.lab.choices import possible_inputs
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, describe, row, tool_button
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.language import _

Check = Qt.CheckState
MOST_LISTED = 14
LONGEST_LIST = 24
"""A list of more letters is shown as a count, because cut off it would look like one input."""


class ColumnChoice(DropDown):
    """A drop-down that picks one column of the table."""

    def __init__(self, session: Session, empty: str) -> None:
        super().__init__()
        self._session, self._none = session, [(None, _(empty))] if empty else []

    def show_value(self, value: int | None) -> None:
        self.set_options([*self._none, *enumerate(each.name for each in self._session.lab.table.columns)])
        super().show_value(value)


class InputsChoice(QWidget):
    """The drop-down picks one input, and the button beside it opens a list that stays open for several."""

    edited = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice = DropDown()
        self.menu = QMenu(self)
        self.ticks = QListWidget()
        self.more = tool_button("+", _("Use several inputs"))
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setLayout(row(self.choice, self.more, grow=self.choice, spacing=2))
        self.all = tool_button(
            _("All"),
            _("Use every column that can be an input"),
            lambda: self.edited.emit(possible_inputs(session.lab)),
        )
        self.none = tool_button(_("None"), _("Untick every column"), lambda: self.edited.emit(()))
        describe(self.ticks, _("Inputs"))
        sheet, holder = QWidget(), QWidgetAction(self.menu)
        sheet.setLayout(layout := column(row(self.all, self.none, None), self.ticks))
        layout.setContentsMargins(6, 4, 6, 6)
        sheet.setFocusProxy(self.ticks)
        holder.setDefaultWidget(sheet)
        self.menu.addAction(holder)
        self.choice.edited.connect(self.edited)
        self.menu.aboutToShow.connect(self._fill_list)
        self.ticks.itemClicked.connect(self._toggle)
        QShortcut(
            Qt.Key.Key_Space,
            self.ticks,
            lambda: self._toggle(self.ticks.currentItem()),
            context=Qt.ShortcutContext.WidgetShortcut,
        )

    def show_value(self, x: tuple[int, ...]) -> None:
        names = [each.name for each in self._session.lab.table.columns]
        listed = ", ".join(names[index] for index in x)
        if len(listed) > LONGEST_LIST:
            listed = _("{count} inputs").format(count=len(x))
        several = [(x, listed)] if len(x) > 1 else []
        self.choice.set_options([*several, *(((index,), name) for index, name in enumerate(names))])
        self.choice.show_value(x)
        for index in range(self.ticks.count()):
            self.ticks.item(index).setCheckState(Check.Checked if index in x else Check.Unchecked)

    @Slot()
    def _fill_list(self) -> None:
        lab = self._session.lab
        self.ticks.clear()
        for index, each in enumerate(lab.table.columns):
            item = QListWidgetItem(each.name[:60], self.ticks)
            item.setFlags(Qt.ItemFlag.NoItemFlags if index == lab.model.y else Qt.ItemFlag.ItemIsEnabled)
        self.show_value(lab.model.x)
        height = min(self.ticks.count(), MOST_LISTED) * self.ticks.sizeHintForRow(0) + 6
        self.ticks.setFixedSize(max(self.ticks.sizeHintForColumn(0) + 30, 180), height)
        (holder,) = self.menu.actions()
        self.menu.removeAction(holder)  # A menu measures its entries as they are added.
        self.menu.addAction(holder)
        self.ticks.setFocus()

    @Slot(QListWidgetItem)
    def _toggle(self, item: QListWidgetItem) -> None:
        if item and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self.edited.emit(tuple(sorted({*self._session.lab.model.x} ^ {self.ticks.row(item)})))
