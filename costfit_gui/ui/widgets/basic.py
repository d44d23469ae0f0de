"""Small builders, so that every widget has a name, and users' text is never taken for markup."""

import html
import re
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFontDatabase, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from costfit_gui.ui.widgets.typing import after_typing

NAME_AT_END = re.compile(r",  \S+( =)?$")
CUT_NUMBER = re.compile(r"[0-9][0-9.,e−]*…$")
"""This matches a number that was cut off by an ellipsis, and so would read as another number."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Make a label of plain text. The roles are "title", "muted" and "problem"."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def note_label(role: str = "muted") -> QLabel:
    """Make an empty label that wraps, and that a long word in the data cannot widen."""
    widget = label("", role, wrap=True)
    widget.setMinimumWidth(1)
    return widget


def plain_tip(text: str) -> str:
    """Escape text as HTML for a tooltip, because Qt otherwise guesses its format. That also makes it wrap."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def menu_text(text: str) -> str:
    """Return text on one line with & escaped, because in buttons and menus & marks a shortcut."""
    return " ".join(text.split()).replace("&", "&&")


def describe(widget: QWidget, name: str, tip: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip or name))


def tool_button(
    text: str, tip: str, clicked: Callable[[], object] | None = None, role: str = "link"
) -> QToolButton:
    button = QToolButton()
    button.setText(menu_text(text))
    button.setProperty("role", role)
    button.setCheckable(role in ("tab", "part"))
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    describe(button, text if text[1:] else tip, tip)
    if clicked:
        button.clicked.connect(lambda: after_typing(clicked))
    return button


def push_button(
    text: str, tip: str = "", clicked: Callable[[], object] | None = None, role: str = "", **properties: Any
) -> QPushButton:
    """Make a button with these Qt properties. The role "primary" makes it stand out."""
    button = QPushButton(text, **properties)
    button.setProperty("role", role)
    if tip:
        describe(button, text, tip)
    if clicked:
        button.clicked.connect(lambda: clicked())
    return button


def add_field(form: QFormLayout, title: str, field: QWidget, tip: str = "") -> None:
    """Add a field to a form, under a title that also names it for screen readers."""
    describe(field, title, tip)
    form.addRow(label(title), field)


def discard(widget: QWidget) -> None:
    """Hide a widget at once, and delete it when the event in progress is over."""
    widget.hide()
    widget.deleteLater()


def add_checkable(menu: QMenu, text: str, is_checked: bool, toggled: Callable[[bool], object]) -> QAction:
    action = menu.addAction(text)
    action.setCheckable(True)
    action.setChecked(is_checked)
    action.toggled.connect(toggled)
    return action


def set_up_table(table: QTableView, padding: int) -> None:
    """Give a table rows of one line plus `padding` pixels, and let Tab lead out of it."""
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + padding)


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def show_message(widget: QLabel, text: str, role: str = "") -> None:
    """Give a label another text and another role."""
    widget.setText(text)
    restyle(widget, "role", role)


Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None
Margins = tuple[int, int, int, int]
"""Margins are given in pixels, in the order left, top, right and bottom."""
NO_MARGINS = 0, 0, 0, 0


def _fill(layout: Box, items: tuple[Item, ...], grow: object, spacing: int, margins: Margins) -> Box:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def row(*items: Item, grow: object = None, spacing: int = 6, margins: Margins = NO_MARGINS) -> QHBoxLayout:
    """Lay items out from left to right. None is a stretch, and the item `grow` takes the spare room."""
    return _fill(QHBoxLayout(), items, grow, spacing, margins)


def column(*items: Item, grow: object = None, spacing: int = 4, margins: Margins = NO_MARGINS) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items, grow, spacing, margins)


def padded(layout: QLayout) -> QLayout:
    """Give the layout a dialog's margins, and return it."""
    layout.setContentsMargins(12, 12, 12, 12)
    return layout


def use_fixed_width(widget: QWidget) -> None:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(widget.font().pointSizeF())
    widget.setFont(font)


class _Shrinkable(QWidget):
    """A widget that asks a scroll area only for its least height, and not what its wrapped text prefers."""

    def heightForWidth(self, width: int) -> int:
        return self.minimumSizeHint().height()


def scrolling_when_cramped(layout: QLayout) -> QScrollArea:
    """Wrap a layout so that it scrolls on a very small screen, and does not enlarge the window."""
    return scrolling(layout, _Shrinkable())


def scrolling(layout: QLayout, sheet: QWidget | None = None) -> QScrollArea:
    sheet = sheet or QWidget()
    sheet.setProperty("role", "sheet")
    sheet.setLayout(layout)
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(sheet)
    return area


class LiveLabel(QLabel):
    """Text that changes every frame. It shortens what does not fit.

    It paints its own text, because `QLabel.setText` has every layout above it worked out again.
    """

    def __init__(self, role: str = "", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__()
        self.full_text = self._fitted = ""
        self._lines = 1
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(1, self._lines * self.fontMetrics().lineSpacing() + 2)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def set_line_count(self, lines: int) -> None:
        self._lines = lines
        self.updateGeometry()

    def show_text(self, text: str) -> None:
        self.full_text, metrics = text, self.fontMetrics()
        rest = " ".join(text.splitlines())
        lines: list[str] = []
        while (fitted := metrics.elidedText(rest, Qt.TextElideMode.ElideRight, self.width())) != rest:
            # A sign stays with its number, and a parameter's name with its value.
            end = len(NAME_AT_END.sub(",", fitted.rpartition(" ")[0].rstrip("+− ")))
            if end <= 0 or len(lines) + 1 == self._lines:
                break
            lines.append(rest[:end])
            rest = rest[end:].lstrip()
        self.setToolTip(plain_tip(text) if fitted != rest else "")
        if fitted != rest:
            fitted = CUT_NUMBER.sub("…", fitted)
        if (fitted := "\n".join([*lines, fitted])) != self._fitted:
            self._fitted = fitted
            self.setAccessibleName(text)
            self.update()

    def text(self) -> str:
        return self._fitted

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), self._fitted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_text(self.full_text)
