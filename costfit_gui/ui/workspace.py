"""What the workspaces share: cards in splitters, above a transport or a status line."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from costfit_gui.state.session import Notice, Screen, Session
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.basic import column, row, tool_button
from costfit_gui.ui.widgets.cards import Card, Panel, Split
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.words.language import _


class WorkspaceView(QWidget):
    """The base of every workspace, which lets its cards collapse or fill the window."""

    status: Banner

    def __init__(self, session: Session, screen: Screen) -> None:
        super().__init__()
        self._session, self.arrangement = session, session.arrangements[screen]
        self.cards: list[Card] = []
        self.splits: list[Split] = []
        self.chips: dict[Card, QToolButton] = {}
        """Each card has a button that brings it back after it is collapsed."""

    def split(self, name: str, *parts: tuple[QWidget, int], vertical: bool = False) -> Split:
        """Make a splitter of parts with their shares. One with a name remembers its sizes."""
        for part, _share in parts:
            if isinstance(part, Card):
                self._adopt(part)
        self.splits.append(Split(self._session, name, *parts, vertical=vertical))
        return self.splits[-1]

    def lay_out(self, columns: Split, transport: Transport) -> None:
        self.transport, self.status = transport, transport.status
        self.stand_on(columns, transport, transport.run)

    def stand_on(self, columns: Split, foot: QWidget, first_focus: QWidget) -> None:
        self.first_focus, self.foot = first_focus, foot
        self.restore = tool_button(_("Show all panels"), _("Esc or F11"), self.toggle_filling)
        chips = row(*self.chips.values(), self.restore, None)
        self.setLayout(column(columns, chips, foot, grow=columns, spacing=6))
        self.arrangement.changed.connect(self._arrange)
        self._session.restrictions_changed.connect(self._arrange)
        self._arrange()

    def shown_panels(self) -> list[Panel]:
        """Return the visible panels, the largest first."""
        cards = sorted(self.cards, key=lambda card: -card.width() * card.height())
        return [card.current for card in cards if card.isVisible()]

    def toggle_filling(self) -> None:
        """Let the card under the mouse, or with the keyboard's focus, fill the window, or undo that."""
        window = self.window()
        focus = (
            window.focusWidget() if window.testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange) else self
        )
        cards = sorted(
            filter(Card.isVisible, self.cards),
            key=lambda card: (card.isAncestorOf(focus), card.underMouse(), card.width() * card.height()),
        )
        self.arrangement.toggle_filling(cards[-1].name if cards else None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.arrangement.filling:
            self.toggle_filling()
        else:
            event.ignore()

    def _adopt(self, card: Card) -> None:
        self.cards.append(card)
        card.has_room = partial(self.arrangement.shows, card.name)
        card.double_clicked.connect(partial(self.arrangement.toggle_filling, card.name))
        card.menu_filled.connect(self._fill_menu)
        self.chips[card] = tool_button(
            "", _("Show this panel again"), partial(self.arrangement.toggle_collapsed, card.name)
        )

    @Slot(QMenu, Panel)
    def _fill_menu(self, menu: QMenu, panel: Panel) -> None:
        from costfit_gui.ui.figures.dialog import add_export_actions  # Only here, to keep start-up light.

        arrangement, name = self.arrangement, next(card.name for card in self.cards if card.current is panel)
        add_export_actions(menu, panel)
        menu.addSeparator()
        fill = _("Show all panels") if arrangement.filling else _("Fill the window")
        menu.addAction(f"{fill}\tF11", partial(arrangement.toggle_filling, name))
        collapse = menu.addAction(_("Collapse"), partial(arrangement.toggle_collapsed, name))
        collapse.setEnabled(
            sum(card.name not in arrangement.collapsed and bool(card.wanted) for card in self.cards) > 1
        )

    @Slot()
    def _arrange(self) -> None:
        arrangement = self.arrangement
        for card, chip in self.chips.items():
            card.refresh()
            chip.setText(f"▸ {card.current.title}")
            chip.setVisible(
                card.name in arrangement.collapsed and bool(card.wanted) and not arrangement.filling
            )
        for split in self.splits:
            split.hide_if_empty()
        self.restore.setVisible(arrangement.filling is not None)


class StatusLine(Banner):
    """Shows the Fit run's status in a workspace that has no playback controls."""

    def __init__(self, session: Session, status: Callable[[], Notice]) -> None:
        super().__init__()
        self._session, self._status = session, status
        self.keep_two_lines()
        for signal in (session.runners["fit"].state_changed, session.restrictions_changed):
            signal.connect(self.refresh)

    @Slot()
    def refresh(self) -> None:
        if self.isVisible():
            self.show_notice(self._status())

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
