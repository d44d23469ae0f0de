"""What costfit puts into pyqtgraph: a view box that can hand a drag over, and the item for sketches."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QGraphicsItem

from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import colours

pg.setConfigOption("mouseRateLimit", 0)  # It would drop the last move of a quick drag.


class GrabbingViewBox(pg.ViewBox):  # type: ignore[misc]
    """A view box in which a drag pans or zooms, unless it starts on something that `grabs` accepts."""

    clicked = Signal(object)
    dragged = Signal(object)
    hovered = Signal(object)

    def __init__(self, grabs: Callable[[QPointF], bool]) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._grabs, self._is_grabbed = grabs, False
        self.disableAutoRange()

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        self.clicked.emit(event)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.isStart():
            is_plain_drag = axis is None and event.button() == Qt.MouseButton.LeftButton
            self._is_grabbed = is_plain_drag and self._grabs(event.buttonDownScenePos())
        if self._is_grabbed:
            event.accept()
            self.dragged.emit(event)
        else:
            super().mouseDragEvent(event, axis)

    def hoverEvent(self, event: Any) -> None:
        self.hovered.emit(None if event.isExit() else event.scenePos())


class SketchItem(QGraphicsItem):
    """Paints a stack of sketches. All but the last rarely change, so they are cached as pixmaps."""

    def __init__(self, box: GrabbingViewBox, viewport: Viewport) -> None:
        super().__init__(box)
        self.sketches: list[Sketch] = []
        self._viewport = viewport
        self._layers: list[tuple[object, QPixmap]] = []

    def set_viewport(self, viewport: Viewport) -> None:
        self.prepareGeometryChange()
        self._viewport = viewport
        self.setPos(-viewport.rect.topLeft())

    def boundingRect(self) -> QRectF:
        return self._viewport.rect

    def paint(self, painter: QPainter, *_option_and_widget: object) -> None:
        view, scale = self._viewport, painter.deviceTransform().m11()
        *resting, live = self.sketches
        for level, sketch in enumerate(resting):
            shows = view, scale, sketch
            if level >= len(self._layers) or self._layers[level][0] != shows:
                pixmap = self._layers[level - 1][1].copy() if level else self._blank(scale)
                with QPainter(pixmap) as cached:
                    cached.translate(-view.rect.topLeft())
                    cached.setFont(self.scene().font())
                    cached.setRenderHint(QPainter.RenderHint.Antialiasing, level > 0)
                    sketch.paint(cached, view)
                self._layers[level:] = [(shows, pixmap)]
        painter.drawPixmap(view.rect.topLeft(), self._layers[-1][1])
        painter.setFont(self.scene().font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        live.paint(painter, view)

    def _blank(self, scale: float) -> QPixmap:
        pixmap = QPixmap((self._viewport.rect.size() * scale).toSize())
        pixmap.setDevicePixelRatio(scale)
        pixmap.fill(QColor(colours().card))
        return pixmap
