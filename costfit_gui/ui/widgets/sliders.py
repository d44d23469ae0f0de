"""Sliders over real numbers, linear or logarithmic."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractSlider, QSizePolicy, QSlider, QWidget

from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import row
from costfit_gui.ui.widgets.fields import NumberField

RADIUS = 7
LOG_ROUNDING = 1e-9
"""This is added to a logarithm before its floor, so that a notch of 0.01 never gets a third decimal."""


class Slider(QSlider):
    """A slider whose handle jumps to a click. A mark, with a shaded zone beyond it, can show a limit."""

    edited = Signal(object)
    gesture = Signal(bool)
    """This signal carries True when a drag begins, and False when it ends."""

    def __init__(
        self, low: float, high: float, notches: int = 200, *, log: bool = False, has_zero: bool = False
    ) -> None:
        """With `has_zero`, the first notch of a logarithmic slider is 0."""
        super().__init__(Qt.Orientation.Horizontal)
        self._low, self._high, self._is_log, self._has_zero = low, high, log, has_zero
        self._mark: float | None = None
        self.setRange(0, notches)
        self.setPageStep(max(1, notches // 15))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.actionTriggered.connect(self._on_action)

    def sizeHint(self) -> QSize:
        return QSize(80, max(22, self.fontMetrics().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height())

    def set_span(self, low: float, high: float) -> None:
        self._low, self._high = low, high

    def set_mark(self, value: float | None) -> None:
        if value != self._mark:
            self._mark = value
            self.update()

    def show_value(self, value: float) -> None:
        if not self.isSliderDown():
            self.setValue(round(self._fraction(value) * self.maximum()))

    def x_of(self, value: float) -> float:
        return RADIUS + 2 + self._fraction(value) * (self.width() - 2 * RADIUS - 4)

    def _fraction(self, value: float) -> float:
        value = min(max(value, self._low), self._high)
        if self._is_log:
            return math.log(value / self._low) / math.log(self._high / self._low)
        return (value - self._low) / (self._high - self._low or 1)

    @Slot(int)
    def _on_action(self, _action: int) -> None:
        fraction, width = self.sliderPosition() / self.maximum(), self._high - self._low
        if self._is_log and self._has_zero and not fraction:
            self.edited.emit(0.0)
        elif self._is_log:
            self.edited.emit(float(f"{self._low * (self._high / self._low) ** fraction:.2g}"))
        else:
            decimals = -math.floor(math.log10((width or 1) / self.maximum()) + LOG_ROUNDING)
            self.edited.emit(round(self._low + fraction * width, decimals) + 0.0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.gesture.emit(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            fraction = (event.position().x() - RADIUS - 2) / max(self.width() - 2 * RADIUS - 4, 1)
            self.setSliderPosition(round(min(max(fraction, 0), 1) * self.maximum()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            self.setSliderDown(False)
            self.gesture.emit(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def sliderChange(self, change: QAbstractSlider.SliderChange) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c, middle = colours(), self.height() / 2
        left, right = RADIUS + 2, self.width() - RADIUS - 2
        x = left + (right - left) * self.sliderPosition() / self.maximum()
        accent = QColor(c.model if self.isEnabled() else c.border)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(left, middle - 2, right - left, 4), QColor(c.border))
            painter.fillRect(QRectF(left, middle - 2, x - left, 4), accent)
            if self._mark is not None:
                mark = self.x_of(self._mark)
                painter.fillRect(QRectF(mark, middle - 2, right - mark, 4), faded(c.error, 0.55))
                painter.fillRect(QRectF(mark - 1, 0, 2, self.height()), QColor(c.error))
            painter.setPen(Qt.PenStyle.NoPen)
            if self.hasFocus():
                painter.setBrush(faded(c.model, 0.35))
                painter.drawEllipse(QPointF(x, middle), RADIUS + 2, RADIUS + 2)
            painter.setPen(QColor(c.card))
            painter.setBrush(accent)
            painter.drawEllipse(QPointF(x, middle), RADIUS - 0.5, RADIUS - 0.5)


class SliderField(QWidget):
    """A slider, and a field that also takes values beyond its ends."""

    edited = Signal(object)
    gesture = Signal(bool)
    refused = Signal(str)

    def __init__(self, slider: Slider, field: NumberField | None = None) -> None:
        super().__init__()
        self.slider, self.field = slider, field or NumberField(6)
        self.field.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(slider, self.field, grow=slider, spacing=2))
        slider.edited.connect(self.edited)
        slider.gesture.connect(self.gesture)
        self.field.edited.connect(self.edited)
        self.field.refused.connect(self.refused)

    def show_value(self, value: float) -> None:
        self.slider.show_value(value)
        self.field.show_value(value)
