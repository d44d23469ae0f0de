"""A plot: pyqtgraph's axes around a cached backdrop, a cached overlay and a live sketch for each frame."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QVBoxLayout, QWidget

from costfit_gui.ui.contained import contained
from costfit_gui.ui.drawing.legend import Legend
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import pen
from costfit_gui.ui.drawing.viewport import Axis, Viewport
from costfit_gui.ui.theme import colours


@dataclass(frozen=True)
class Pointer:
    x: float
    y: float
    pixel: QPointF
    button: Qt.MouseButton = Qt.MouseButton.NoButton
    wheel: float = 0.0
    """Notches, positive away from the user."""


def small_font() -> QFont:
    font = QFont(QApplication.font())
    font.setPointSizeF(font.pointSizeF() * 0.9)
    return font


class Plot(QWidget):
    pressed = Signal(Pointer)
    dragged = Signal(Pointer)
    released = Signal(Pointer)
    double_clicked = Signal(Pointer)
    hovered = Signal(object)
    """A Pointer, or None when the mouse leaves."""
    wheeled = Signal(Pointer)
    key_pressed = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.x_axis = self.y_axis = Axis("", 0, 1)
        self.backdrop, self.overlay, self.live = Sketch(), Sketch(), Sketch()
        self.has_axes = True
        self.legend, self.canvas = Legend(), _Canvas(self)
        self.canvas.setAccessibleName(name)
        self.legend.setFont(small_font())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.legend)
        layout.addWidget(self.canvas, 1)

    @property
    def view(self) -> Viewport:
        return self.canvas.current_view()

    def set_axes(self, x: Axis, y: Axis, *, visible: bool = True) -> None:
        if (x, y, visible) != (self.x_axis, self.y_axis, self.has_axes):
            self.x_axis, self.y_axis, self.has_axes = x, y, visible
            self.canvas.lay_out_axes()

    def set_backdrop(self, sketch: Sketch) -> None:
        self.backdrop = sketch
        self.set_live(self.live)

    def set_overlay(self, sketch: Sketch) -> None:
        """For what changes more often than the backdrop, but often rests, as kept runs do."""
        self.overlay = sketch
        self.set_live(self.live)

    def set_live(self, sketch: Sketch) -> None:
        self.live = sketch
        self.legend.set_keys(self.backdrop.keys + self.overlay.keys + sketch.keys)
        self.canvas.setAccessibleDescription(", ".join(self.backdrop.texts + sketch.texts))
        self.canvas.viewport().update(self.view.rect.toAlignedRect())

    def usual_aspect(self) -> float:
        """The plot area's width over its height, with usual ticks and legend, whatever is drawn just now."""
        line = self.legend.fontMetrics().height()
        return max(self.width() - 4 * line - 20, 10) / max(self.height() - 3.5 * line - 8, 10)

    def pixel_of(self, x: float, y: float) -> QPointF:
        """In the coordinates of `canvas.viewport()`."""
        px, py = self.view.to_pixels(x, y)
        return QPointF(float(px), float(py))


class _Canvas(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, plot: Plot) -> None:
        self._view: Viewport | None = None
        self._axes: dict[str, pg.AxisItem] = {}
        super().__init__(background=colours().card)
        self._plot = plot
        self._layers: list[tuple[object, QPixmap]] = []
        """What each cached layer shows, and its picture, which includes the layers under it."""
        self._grid: tuple[Sequence[float], Sequence[float]] = (), ()
        self._is_dragging = False
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.setFont(small_font())
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        for side in ("left", "bottom"):
            axis = pg.AxisItem(side, pen=colours().border, textPen=colours().muted, maxTickLength=4)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickFont=self.font(), hideOverlappingLabels=False, textFillLimits=[(0, 10)])
            axis.label.setFont(self.font())
            axis.label.document().setDocumentMargin(0)
            axis.setCacheMode(axis.CacheMode.DeviceCoordinateCache)
            self.scene().addItem(axis)
            self._axes[side] = axis

    def sizeHint(self) -> QSize:
        return QSize(300, 200)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 90)

    def current_view(self) -> Viewport:
        return self._view or self.lay_out_axes()

    def lay_out_axes(self) -> Viewport:
        """Margins come from the font and the tick texts alone, so the plot never shifts between frames."""
        plot, metrics = self._plot, self.fontMetrics()
        line, width, height = metrics.height(), self.width(), self.height()
        y_ticks = plot.y_axis.ticks(min(max(3, (height - 3 * line) // (2 * line)), 10))
        x_ticks = plot.x_axis.ticks(max(3, width // (4 * line)))
        widest = max((metrics.horizontalAdvance(text) for _place, text in x_ticks), default=0)
        if len(x_ticks) * (widest + line) > width - 4 * line:
            x_ticks = plot.x_axis.ticks(max(2, (width - 4 * line) // (widest + 2 * line)))
        rect = QRectF(0, 0, width, height)
        if plot.has_axes:
            y_room = max([2 * line, *(metrics.horizontalAdvance(text) for _place, text in y_ticks)])
            rect.adjust(min(y_room + line + 14, width // 2), line // 2, -max(8, widest // 2), -2 * line - 8)
        rect.setSize(rect.size().expandedTo(QSize(10, 10)))
        geometries = {
            "left": (
                plot.y_axis,
                y_ticks,
                QRectF(4, rect.top(), rect.left() - 4, rect.height()),
                rect.height(),
            ),
            "bottom": (
                plot.x_axis,
                x_ticks,
                QRectF(rect.left(), rect.bottom(), rect.width(), 2 * line + 3),
                rect.width(),
            ),
        }
        for side, (axis, ticks, geometry, room) in geometries.items():
            item = self._axes[side]
            item.setVisible(plot.has_axes)
            label = metrics.elidedText(axis.label, Qt.TextElideMode.ElideRight, int(room) + line)
            item.setLabel(html.escape(label), color=colours().text)
            item.setWidth(geometry.width()) if side == "left" else item.setHeight(geometry.height())
            item.setGeometry(geometry)
            item.setRange(*axis.span)
            item.setTicks([ticks])
            item.resizeEvent()
        self._grid = [place for place, _text in x_ticks], [place for place, _text in y_ticks]
        zoom = max(1.0, QApplication.font().pointSizeF() / 10.5)
        self._view = Viewport(rect, plot.x_axis.span, plot.y_axis.span, plot.x_axis, plot.y_axis, zoom)
        self.viewport().update()
        return self._view

    @contained
    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._axes:
            self.lay_out_axes()

    @contained
    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        view, scale = self.current_view(), painter.deviceTransform().m11()
        for level, sketch in enumerate((self._plot.backdrop, self._plot.overlay)):
            shows = view, scale, sketch
            if level >= len(self._layers) or self._layers[level][0] != shows:
                pixmap = self._layers[level - 1][1].copy() if level else self._blank(view, scale)
                with QPainter(pixmap) as cached:
                    self._paint(cached, sketch)
                self._layers[level:] = [(shows, pixmap)]
        painter.drawPixmap(0, 0, self._layers[-1][1])

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        painter.save()
        self._paint(painter, self._plot.live)
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            painter.setPen(pen(colours().model, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(self.current_view().rect)
        painter.restore()

    @contained
    def _paint(self, painter: QPainter, sketch: Sketch) -> None:
        view = self.current_view()
        painter.setClipRect(view.rect.toAlignedRect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self.font())
        sketch.paint(painter, view)

    def _blank(self, view: Viewport, scale: float) -> QPixmap:
        """Nothing but the grid."""
        pixmap = QPixmap(self.size() * scale)
        pixmap.setDevicePixelRatio(scale)
        pixmap.fill(QColor(colours().card))
        grid = Sketch()
        for place in self._grid[0]:
            grid.rule(colours().grid, x=view.x_axis.unscaled(place), dash="solid")
        for place in self._grid[1]:
            grid.rule(colours().grid, y=view.y_axis.unscaled(place), dash="solid")
        if self._plot.has_axes:
            with QPainter(pixmap) as painter:
                grid.paint(painter, view)
        return pixmap

    def _pointer(self, event: QMouseEvent) -> Pointer:
        return Pointer(*self.current_view().to_data(event.position()), event.position(), event.button())

    def _is_inside(self, event: QMouseEvent | QWheelEvent) -> bool:
        return self.current_view().rect.contains(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._is_inside(event) and not self._is_dragging:
            self._is_dragging = event.button() == Qt.MouseButton.LeftButton
            self._plot.pressed.emit(self._pointer(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self._plot.dragged.emit(self._pointer(event))
        else:
            self._plot.hovered.emit(self._pointer(event) if self._is_inside(event) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging and event.button() == Qt.MouseButton.LeftButton:
            self._is_dragging = False
            self._plot.released.emit(self._pointer(event))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._is_inside(event) and event.button() == Qt.MouseButton.LeftButton:
            self._plot.double_clicked.emit(self._pointer(event))

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._is_inside(event):
            place = self.current_view().to_data(event.position())
            self._plot.wheeled.emit(Pointer(*place, event.position(), wheel=event.angleDelta().y() / 120))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._plot.key_pressed.emit(event.key())
        event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self._plot.hovered.emit(None)
