"""What the three workspaces share: cards in splitters, above a transport."""

from PySide6.QtWidgets import QWidget

from costfit_gui.state.session import Session
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.basic import column
from costfit_gui.ui.widgets.cards import Card, Split


class WorkspaceView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cards: list[Card] = []
        self.splits: list[Split] = []

    def split(self, name: str, *parts: tuple[QWidget, int], vertical: bool = False) -> Split:
        """One with a name remembers its sizes."""
        self.cards += [part for part, _share in parts if isinstance(part, Card)]
        split = Split(self._session, name, *parts, vertical=vertical)
        self.splits += [split] if name else []
        return split

    def lay_out(self, columns: Split, transport: Transport) -> None:
        self.transport = transport
        self.setLayout(column(columns, transport, grow=columns, spacing=6))
