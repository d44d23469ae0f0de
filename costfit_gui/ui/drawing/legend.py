"""The key to a plot. It sits above the plot, where it can hide no data."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Key, Sketch
from costfit_gui.ui.drawing.strokes import DASHES
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours

SWATCH, GAP, MOST_LINES = 16, 10, 3
UNIT = Axis("", 0, 1)


class Legend(QWidget):
    """Shows the keys of a plot's sketches in lines that wrap."""

    def __init__(self) -> None:
        super().__init__()
        self.keys: list[Key] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_keys(self, keys: list[Key]) -> None:
        keys = list(dict.fromkeys(keys))
        if keys != self.keys:
            self.keys = keys
            self.setAccessibleName(", ".join(key.text for key in keys))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, round(paint_keys(None, self.keys, self.fontMetrics(), self.width())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.updateGeometry()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_keys(painter, self.keys, self.fontMetrics(), self.width())


def paint_keys(
    painter: QPainter | None, keys: list[Key], metrics: QFontMetrics, room: int, *, is_paper: bool = False
) -> float:
    """Paint a legend's keys and return their height. Without a painter it only measures."""
    left = line = 0
    for key in keys:
        text = metrics.elidedText(key.text, Qt.TextElideMode.ElideRight, max(room - SWATCH - GAP, 60))
        width = SWATCH + 4 + metrics.horizontalAdvance(text)
        if left and left + width > room:
            if line + 1 == MOST_LINES and not is_paper:
                break
            left, line = 0, line + 1
        if painter:
            box = QRectF(left, line * metrics.height(), width + GAP, metrics.height())
            swatch = QRectF(box.topLeft(), QPointF(box.left() + SWATCH, box.bottom()))
            _swatch(key).paint(painter, Viewport(swatch, UNIT, UNIT, is_paper=is_paper))
            painter.setPen(QColor(colours().muted))
            painter.drawText(box.adjusted(SWATCH + 4, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
        left += width + GAP
    return (line + 1) * metrics.height() if keys else 0


def _swatch(key: Key) -> Sketch:
    sketch, colour = Sketch(), QColor.fromRgba(key.colour)
    if key.style in DASHES:
        sketch.line([0, 1], 0.5, colour, 2 if key.style == "solid" else 1.5, key.style)  # type: ignore[arg-type]
    elif key.style == "area":
        sketch.area([0.1, 0.9, 0.9, 0.1], [0.2, 0.2, 0.8, 0.8], colour)
    elif key.style == "arrow":
        sketch.arrow(0, 0.5, 1, 0.5, colour)
    elif key.style != "none":
        sketch.dots(0.5, 0.5, colour, 10 if key.style == "star" else 8, key.style, hollow=key.is_hollow)  # type: ignore[arg-type]
    return sketch
