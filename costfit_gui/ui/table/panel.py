"""The data table, with a line that counts its rows."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.state.session import Session
from costfit_gui.ui.table.commands import TableCommands
from costfit_gui.ui.table.view import DataView
from costfit_gui.ui.widgets.basic import LiveLabel, column
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.words.language import _


class TablePanel(Panel):
    """Shows the editable data table above the counts of its rows."""

    name = "table"
    manual_page = "editing"

    def __init__(self, session: Session, paste_table: Callable[[], None]) -> None:
        super().__init__(session, _("Data"))
        self.view = DataView(session)
        self.commands = TableCommands(session, self.view, paste_table)
        self.counts = LiveLabel("muted")
        self.printed = [self.view, self.counts]
        self.setLayout(column(self.view, self.counts, grow=self.view, spacing=2))
        self.view.cells.marks.changed.connect(self._count)
        self._count()

    def fill_menu(self, menu: QMenu) -> None:
        self.commands.fill(menu, slice(1, None))

    @Slot()
    def _count(self) -> None:
        self.counts.show_text(self.view.cells.marks.summary())
