"""A menu whose entries have names, and first take in whatever is being typed."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from costfit_gui.ui.widgets.typing import after_typing


class Menu(QMenu):
    """A menu whose actions have object names, and commit any typing before they run."""

    def add(self, name: str, text: str, command: Callable[[], object], *shortcuts: str) -> QAction:
        action = QAction(text, self)
        action.setObjectName(name)
        action.setShortcuts([QKeySequence(each) for each in shortcuts])
        action.triggered.connect(lambda: after_typing(command))
        self.addAction(action)
        return action

    def add_menu(self, title: str) -> "Menu":
        self.addMenu(menu := Menu(title, self))
        return menu
