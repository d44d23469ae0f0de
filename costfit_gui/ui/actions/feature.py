"""A feature lives as long as the window. Its menu entries are made again when the window is rebuilt."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from costfit_gui.ui.typing import commit_typing

if TYPE_CHECKING:
    from costfit_gui.ui.window import Window


@dataclass(frozen=True)
class Menus:
    file: QMenu
    edit: QMenu
    view: QMenu
    run: QMenu
    examples: QMenu
    lessons: QMenu
    help: QMenu


class Feature(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.window, self.session = window, window.session

    def build(self, menus: Menus) -> None:
        """Add menu entries and widgets. Called at the start, and for a new language, theme or text size."""

    def start(self) -> None:
        """The window has been painted for the first time."""

    def may_close(self) -> bool:
        return True

    def close(self) -> None:
        """The window is closing, and all background work has ended."""


def add_action(
    menu: QMenu,
    name: str,
    text: str,
    triggered: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
) -> QAction:
    """The action first takes in whatever is being typed."""

    def act() -> None:
        commit_typing()
        triggered()

    action = QAction(text, menu)
    action.setObjectName(name)
    action.setShortcut(QKeySequence(shortcut))
    action.triggered.connect(lambda: act())
    menu.addAction(action)
    return action
