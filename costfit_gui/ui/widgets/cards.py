"""Panels, the cards that frame them, and the splitters that arrange the cards."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt, Signal, Slot
from PySide6.QtGui import QMouseEvent, QMoveEvent
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QStackedLayout, QToolButton, QWidget

from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, describe, label, row, tool_button
from costfit_gui.ui.widgets.flow import GAP, Flow
from costfit_gui.words.language import _
from costfit_gui.words.sheets import Sheet


class Panel(QWidget):
    """One titled view in a workspace, which a lesson can show or hide and the user can export as a figure."""

    name: ClassVar[str]
    """Lessons refer to the panel by this name."""
    manual_page: str

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.setObjectName(self.name)
        self._tools: list[QWidget] = []
        self.printed: list[QWidget] = []
        """These plots, formulas, tables and labels go into the panel's figure, from top to bottom."""
        self.is_still = False
        """It is True while drawing for paper, which does slow work at once and omits what needs a mouse."""
        self.has_changed = ChangeTracker()

    @property
    def tools(self) -> list[QWidget]:
        """These widgets go into the card's header, if this is the card's only panel."""
        return self._tools

    @tools.setter
    def tools(self, tools: list[QWidget]) -> None:
        """Keep the tools hidden until a card takes them. With no parent, each would show as a window."""
        self._tools, shelf = tools, QWidget(self)
        shelf.hide()
        shelf.setLayout(row(*tools))

    def applies(self) -> bool:
        """Return whether the panel has anything to show for the present lab."""
        return True

    def fill_menu(self, menu: QMenu) -> None:
        """Add view options to the card's menu."""

    def refresh(self) -> None:
        """Draw whatever has changed."""

    def sheet(self) -> Sheet:
        """Return the numbers for the panel's figure that no widget in `printed` holds."""
        return Sheet()


@dataclass(frozen=True, eq=False)
class Tab:
    """A panel that need not have been made yet."""

    name: str
    title: str
    tip: str
    make: Callable[[], Panel]
    applies: Callable[[], bool]
    group: str = ""
    """Panels with the same group share one tab, which has this title."""
    part: str = ""
    """Within its group the panel has this name, or else its title."""

    @classmethod
    def of(cls, panel: Panel) -> "Tab":
        return cls(panel.name, panel.title, panel.whatsThis(), lambda: panel, panel.applies)


class _Parts(QWidget):
    """The buttons of a group's panels, which wrap onto a second row as one. There they need no divider."""

    def __init__(self, card: QWidget) -> None:
        super().__init__(card)
        self.divider = label(" | ", "muted")
        policy = self.divider.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # Otherwise the buttons might fit the first row again.
        self.divider.setSizePolicy(policy)
        self.line = row(self.divider, spacing=GAP)
        self.setLayout(self.line)

    def moveEvent(self, event: QMoveEvent) -> None:
        self.divider.setVisible(self.y() < self.height())


class Card(QFrame):
    """One panel under its title, or several under tabs. It hides when none of them is wanted."""

    menu_filled = Signal(QMenu, Panel)
    double_clicked = Signal()

    def __init__(self, first: Panel, *others: Panel | Tab, group: str = "", part: str = "") -> None:
        """`group` and `part` are those of the first panel."""
        super().__init__()
        self.setProperty("role", "card")
        self.name, self.current, self._session = first.name, first, first.session
        self.tabs = [
            replace(Tab.of(first), group=group, part=part),
            *(each if isinstance(each, Tab) else Tab.of(each) for each in others),
        ]
        self.panels = {each.name: each for each in (first, *others) if isinstance(each, Panel)}
        """This holds the panels that have been made so far, by name."""
        self.has_room: Callable[[], bool] = lambda: True
        self._chosen, self._last_in = first.name, dict[str, str]()
        self._stack, self._parts = QStackedLayout(), _Parts(self)
        self._parts.hide()
        self.buttons: dict[str, QToolButton] = {}
        """The tab buttons are keyed by the name of a panel, or the title of a group."""
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu_button = tool_button("…", _("Options, and export as a figure"), role="")
        self.menu_button.setMenu(self.menu)
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        flow = Flow(*(self._tab_buttons() if others else [label(first.title + " ", "title"), *first.tools]))
        header = row(flow, self.menu_button, grow=flow, spacing=2)
        header.setAlignment(self.menu_button, Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(header, self._stack, grow=self._stack, spacing=2, margins=(10, 5, 8, 6)))
        # Only now: a stack shows its first panel, which without a parent would flash up as a window.
        for panel in self.panels.values():
            self._stack.addWidget(panel)
        self._session.restrictions_changed.connect(self.refresh)
        self._session.document.changed.connect(self.refresh)

    @property
    def wanted(self) -> list[Tab]:
        return [tab for tab in self.tabs if self._session.shows_panel(tab.name) and tab.applies()]

    def show_panel(self, name: str) -> None:
        """Show the named panel. While it is hidden or does not apply, the first wanted one stands in."""
        self._chosen, wanted = name, self.wanted
        if chosen := next((tab for tab in wanted if tab.name == name), next(iter(wanted), None)):
            if chosen.name not in self.panels:
                self._stack.addWidget(self.panels.setdefault(chosen.name, chosen.make()))
            self.current, self._last_in[chosen.group] = self.panels[chosen.name], chosen.name
            self._stack.setCurrentWidget(self.current)
            if self.buttons:
                self._show_buttons(wanted, chosen)
        if self.parentWidget():
            self.setVisible(bool(wanted) and self.has_room())

    def choose(self, name: str) -> None:
        """Show the panel whose tab the user clicked."""
        self.show_panel(name)

    @Slot()
    def refresh(self) -> None:
        self.show_panel(self._chosen)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange and self.parentWidget():
            self.refresh()
        super().changeEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.position().y() < self._stack.geometry().top():
            self.double_clicked.emit()

    def eventFilter(self, tab: QObject, event: QEvent) -> bool:
        """Treat a double click on a tab as one on the card's title."""
        if is_double := event.type() == QEvent.Type.MouseButtonDblClick:
            self.double_clicked.emit()
        return is_double

    def _tab_buttons(self) -> list[QWidget]:
        """Make a button for each group or lone panel, and then one for each panel in a group."""
        for tab in self.tabs:
            key = tab.group or tab.name
            if key not in self.buttons:
                self.buttons[key] = tool_button(tab.title, tab.tip, partial(self._open, key), "tab")
        first_row = list(self.buttons.values())
        for tab in self.tabs:
            if tab.group:
                self.buttons[tab.name] = tool_button(
                    tab.part or tab.title, tab.tip, partial(self.choose, tab.name), "part"
                )
        for button in self.buttons.values():
            button.installEventFilter(self)
        self._parts.line.addLayout(row(*list(self.buttons.values())[len(first_row) :], spacing=GAP))
        return [*first_row, self._parts]

    def _open(self, key: str) -> None:
        names = [tab.name for tab in self.wanted if key in (tab.group, tab.name)]
        self.choose(last if (last := self._last_in.get(key, "")) in names else names[0])

    def _show_buttons(self, wanted: list[Tab], chosen: Tab) -> None:
        parts = [tab.name for tab in wanted if tab.group and tab.group == chosen.group]
        shown = {tab.group or tab.name for tab in wanted} | set(parts if len(parts) > 1 else ())
        self._parts.setVisible(len(parts) > 1)
        for key, button in self.buttons.items():
            button.setVisible(key in shown)
            button.setChecked(key in (chosen.group, chosen.name))
            if members := [tab for tab in wanted if tab.group == key]:
                button.setText(key if len(members) > 1 else members[0].title)
                describe(button, button.text(), "\n".join(f"{tab.title}: {tab.tip}" for tab in members))

    @Slot()
    def _fill_menu(self) -> None:
        self.menu.clear()
        self.current.fill_menu(self.menu)
        self.menu.addSeparator()
        self.menu_filled.emit(self.menu, self.current)


class Split(QSplitter):
    """A splitter that gives each part a share of the room, remembers its sizes, and hides when empty."""

    def __init__(
        self, session: Session, name: str, *parts: tuple[QWidget, int], vertical: bool = False
    ) -> None:
        super().__init__(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
        self.setObjectName(name)
        self.setHandleWidth(6)
        self.setChildrenCollapsible(False)
        self._shares = [share for _part, share in parts]
        for part, _share in parts:
            self.addWidget(part)
        self.reset_sizes()
        if name:
            if isinstance(saved := preferences().value(f"layout/{name}"), QByteArray):
                self.restoreState(saved)
            self.splitterMoved.connect(self._remember)
        session.restrictions_changed.connect(self.hide_if_empty)
        session.document.changed.connect(self.hide_if_empty)

    def reset_sizes(self) -> None:
        self.setSizes([100 * share for share in self._shares])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange:
            self.hide_if_empty()
        super().changeEvent(event)

    @Slot()
    def _remember(self) -> None:
        preferences().setValue(f"layout/{self.objectName()}", self.saveState())

    @Slot()
    def hide_if_empty(self) -> None:
        if self.parentWidget():
            parts = (self.widget(index) for index in range(self.count()))
            self.setVisible(any(part and not part.isHidden() for part in parts))
