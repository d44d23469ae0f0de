"""Panels, the cards that frame them, and the splitters that arrange the cards."""

from typing import ClassVar

from PySide6.QtCore import QByteArray, QEvent, Qt, Signal, Slot
from PySide6.QtWidgets import QFrame, QMenu, QSplitter, QStackedLayout, QToolButton, QWidget

from costfit_gui.state.changes import Changes
from costfit_gui.state.preferences import preferences
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, label, row, tool_button
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.words.language import _
from costfit_gui.words.sheets import Sheet


class Panel(QWidget):
    name: ClassVar[str]
    """What a lesson shows it by."""
    manual_page: str

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.setObjectName(self.name)
        self.tools: list[QWidget] = []
        """Widgets for the card's header, where this is the card's only panel."""
        self.printed: list[QWidget] = []
        """The plots, formulas, tables and labels that go into a figure, from top to bottom."""
        self.is_still = False
        """It is being drawn for paper: do even slow work at once, and leave out what needs a mouse."""
        self.has_changed = Changes()

    def applies(self) -> bool:
        """Whether it has anything to say about the present lab."""
        return True

    def fill_menu(self, menu: QMenu) -> None:
        """Add view options to the card's menu."""

    def refresh(self) -> None:
        """Draw whatever has changed."""

    def sheet(self) -> Sheet:
        """For a figure: its numbers, where no widget in `printed` holds them."""
        return Sheet()


class Card(QFrame):
    """One panel under its title, or several under tabs. It hides when none of them is wanted."""

    menu_filled = Signal(QMenu, Panel)

    def __init__(self, *panels: Panel) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.panels, self._session = panels, panels[0].session
        self.tabs: dict[str, QToolButton] = {}
        self._chosen = panels[0].name
        self._stack = QStackedLayout()
        heads: list[QWidget] = [label(panels[0].title + " ", "title"), *panels[0].tools]
        if len(panels) > 1:
            self.tabs = {panel.name: self._tab(panel) for panel in panels}
            heads = list(self.tabs.values())
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.menu_button = tool_button("…", _("Options, and export as a figure"), role="")
        self.menu_button.setMenu(self.menu)
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        flow = Flow(*heads)
        header = row(flow, self.menu_button, grow=flow, spacing=2)
        header.setAlignment(self.menu_button, Qt.AlignmentFlag.AlignTop)
        layout = column(header, self._stack, grow=self._stack, spacing=2)
        layout.setContentsMargins(10, 5, 8, 6)
        self.setLayout(layout)
        # Only now: a stack shows its first panel, which without a parent would flash up as a window.
        for panel in panels:
            self._stack.addWidget(panel)
        self._session.restrictions_changed.connect(self._refresh)
        self._session.document.changed.connect(self._refresh)

    @property
    def current(self) -> Panel:
        return self.panels[self._stack.currentIndex()]

    def show_panel(self, name: str) -> None:
        """Another stands in for as long as this one is not wanted."""
        self._chosen = name
        wanted = [panel for panel in self.panels if self._session.shows_panel(panel.name) and panel.applies()]
        chosen = next(
            (panel for panel in wanted if panel.name == name), wanted[0] if wanted else self.current
        )
        self._stack.setCurrentWidget(chosen)
        for panel in self.panels:
            if tab := self.tabs.get(panel.name):
                tab.setVisible(panel in wanted)
                tab.setChecked(panel is chosen)
        if self.parentWidget():
            self.setVisible(bool(wanted))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange and self.parentWidget():
            self._refresh()
        super().changeEvent(event)

    def choose(self, name: str) -> None:
        """The user clicked a tab."""
        self.show_panel(name)

    def _tab(self, panel: Panel) -> QToolButton:
        tab = tool_button(panel.title, panel.whatsThis(), lambda: self.choose(panel.name), "tab")
        tab.setCheckable(True)
        return tab

    @Slot()
    def _refresh(self) -> None:
        self.show_panel(self._chosen)

    @Slot()
    def _fill_menu(self) -> None:
        self.menu.clear()
        panel = self.current
        panel.fill_menu(self.menu)
        self.menu.addSeparator()
        self.menu_filled.emit(self.menu, panel)


class Split(QSplitter):
    """Parts with their shares of the room. Its sizes are remembered by name, and it hides when empty."""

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
        session.restrictions_changed.connect(self._hide_if_empty)
        session.document.changed.connect(self._hide_if_empty)

    def reset_sizes(self) -> None:
        self.setSizes([100 * share for share in self._shares])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange:
            self._hide_if_empty()
        super().changeEvent(event)

    @Slot()
    def _remember(self) -> None:
        preferences().setValue(f"layout/{self.objectName()}", self.saveState())

    @Slot()
    def _hide_if_empty(self) -> None:
        if self.parentWidget():
            parts = (self.widget(index) for index in range(self.count()))
            self.setVisible(any(part and not part.isHidden() for part in parts))
