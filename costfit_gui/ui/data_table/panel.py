"""The data table."""

from PySide6.QtWidgets import QTableView

from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.words.language import _


class TablePanel(Panel):
    name = "table"
    manual_page = "editing"

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Data"))
        self.setLayout(column(QTableView()))
