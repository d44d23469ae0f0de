"""A derivation on screen, with the controls that step through its lines."""

from PySide6.QtCore import QSize, Qt, QTimer, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.running.player import Player
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.widgets.basic import column, label, row, scrolling, tool_button
from costfit_gui.words.derivations.steps import Derivation
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _

KEYS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1}


class DerivationView(QWidget):
    """Shows a derivation up to a line, which is a view option so that a lesson can choose it."""

    def __init__(self, player: Player, chooser: QWidget | None = None) -> None:
        super().__init__()
        self._player, self._count, self._has_changed = player, 0, ChangeTracker()
        self.formulas, self._place = FormulaView(_("Why")), label(role="muted")
        self.back = tool_button(_("Back"), _("Take the last line away (↑)"), lambda: self.step(-1))
        self.next = tool_button(_("Next line"), _("Show one more line (↓)"), lambda: self.step(1))
        self._area = scrolling(column(self.formulas, None))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        controls = row(*filter(None, [chooser]), None, self._place, self.back, self.next)
        self.setLayout(column(controls, self._area, grow=self._area, spacing=2))
        self._scrolling = QTimer(self, singleShot=True, interval=0)
        self._scrolling.timeout.connect(self._show_last_line)

    @property
    def _last(self) -> int:
        return min(self._player.options.line, self._count - 1)

    def step(self, by: int) -> bool:
        """Move by this many lines, and return False if there is no such line."""
        if is_there := 0 <= self._last + by < self._count:
            self._player.set_options(line=self._last + by)
        return is_there

    def show_derivation(self, derivation: Derivation | str, *, is_whole: bool = False) -> None:
        """Show a derivation, or a sentence that says why there is none."""
        self._count = 0 if isinstance(derivation, str) else len(derivation.steps)
        self._place.setText(f"{self._last + 1}/{self._count}" if self._count else "")
        self.back.setEnabled(self._last > 0)
        self.next.setEnabled(self._last < self._count - 1)
        if isinstance(derivation, str):
            self.formulas.set_lines([Line(derivation, "note")])
            return
        self.formulas.set_lines(derivation.lines(self._count - 1 if is_whole else self._last, is_whole))
        if self._has_changed("room", self.size(), derivation.steps[0].reason):
            self.formulas.fit_into(
                self._area.size() - QSize(14, 3 * self.fontMetrics().height()),
                derivation.lines(self._count - 1),
            )
        if self._has_changed("line", self._last):
            self._scrolling.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(event.key() in KEYS and self.step(KEYS[event.key()]))

    @Slot()
    def _show_last_line(self) -> None:
        self._area.ensureVisible(0, self.formulas.sizeHint().height(), 0, 0)
