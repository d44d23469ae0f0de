"""What the workspaces share: cards in splitters, above a transport or a status line."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.contained import contained
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.basic import column
from costfit_gui.ui.widgets.cards import Card, Panel, Split
from costfit_gui.ui.widgets.notices import Banner


def _add_export_actions(menu: QMenu, panel: Panel) -> None:
    from costfit_gui.ui.figures.dialog import add_export_actions  # Only here, to keep start-up light.

    add_export_actions(menu, panel)


class WorkspaceView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cards: list[Card] = []
        self.splits: list[Split] = []

    def split(self, name: str, *parts: tuple[QWidget, int], vertical: bool = False) -> Split:
        """One with a name remembers its sizes."""
        for part, _share in parts:
            if isinstance(part, Card):
                self.cards.append(part)
                part.menu_filled.connect(_add_export_actions)
        split = Split(self._session, name, *parts, vertical=vertical)
        self.splits += [split] if name else []
        return split

    def lay_out(self, columns: Split, transport: Transport) -> None:
        self.transport = transport
        self.stand_on(columns, transport, transport.run)

    def stand_on(self, columns: Split, foot: QWidget, first_focus: QWidget) -> None:
        self.first_focus = first_focus
        self.setLayout(column(columns, foot, grow=columns, spacing=6))


class StatusLine(Banner):
    """For a view of the Fit workspace that has no transport."""

    def __init__(self, session: Session, status: Callable[[], Notice]) -> None:
        super().__init__()
        self._session, self._status = session, status
        self.setMinimumHeight(2 * self.fontMetrics().height())
        for signal in (session.runners["fit"].state_changed, session.restrictions_changed):
            signal.connect(self.refresh)

    @Slot()
    def refresh(self) -> None:
        if self.isVisible():
            self.show_notice(self._status())

    @contained
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
