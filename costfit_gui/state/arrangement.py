"""Which cards of a screen are collapsed, and which one fills the window."""

from PySide6.QtCore import QObject, Signal


class Arrangement(QObject):
    """The collapsed and maximized cards of one screen. A card goes by the name of its first panel."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.filling: str | None = None
        self.collapsed: frozenset[str] = frozenset()

    def shows(self, card: str) -> bool:
        return card == self.filling if self.filling else card not in self.collapsed

    def toggle_filling(self, card: str | None) -> None:
        self.filling = None if self.filling else card
        self.changed.emit()

    def toggle_collapsed(self, card: str) -> None:
        self.filling, self.collapsed = None, self.collapsed ^ {card}
        self.changed.emit()

    def reset(self) -> None:
        self.filling, self.collapsed = None, frozenset()
        self.changed.emit()
