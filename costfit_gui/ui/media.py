"""Buttons that play and step. Their icons are drawn, because the fonts of a lab PC may lack the symbols."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QToolButton

from costfit_gui.ui.drawing.strokes import polygon
from costfit_gui.ui.theme import colours, tint
from costfit_gui.ui.widgets.basic import tool_button


def _bar(left: float, right: float) -> list[tuple[float, float]]:
    return [(left, 3), (right, 3), (right, 13), (left, 13)]


def _arrow(back: float, tip: float) -> list[tuple[float, float]]:
    return [(back, 3), (tip, 8), (back, 13)]


SHAPES = {
    "stop": [_bar(3, 13)],
    "first": [_bar(1, 3), _arrow(9, 3), _arrow(15, 9)],
    "back": [_arrow(10, 3), _bar(11, 13)],
    "play": [_arrow(4, 14)],
    "pause": [_bar(3.5, 6.5), _bar(9.5, 12.5)],
    "forward": [_bar(3, 5), _arrow(6, 13)],
    "last": [_arrow(1, 7), _arrow(7, 13), _bar(13, 15)],
}


def media_icon(shape: str) -> QIcon:
    icon = QIcon()
    for mode, colour in (
        (QIcon.Mode.Normal, colours().text),
        (QIcon.Mode.Disabled, tint(colours().muted, 0.5)),
    ):
        pixmap = QPixmap(64, 64)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            for corners in SHAPES[shape]:
                painter.drawPolygon(polygon(*(4.0 * np.transpose(corners))))
        icon.addPixmap(pixmap, mode)
    return icon


def media_button(shape: str, tip: str, clicked: Callable[[], object]) -> QToolButton:
    button = tool_button("", tip, clicked, role="")
    button.setIcon(media_icon(shape))
    button.setIconSize(QSize(1, 1) * round(1.15 * button.fontMetrics().height()))
    button.setAutoRepeat(shape in ("back", "forward"))
    return button
