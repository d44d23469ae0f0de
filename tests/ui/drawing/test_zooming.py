"""Panning, zooming and resetting, as pyqtgraph's users know them."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from costfit_gui.ui.drawing.plot import Plot


def spans(plot):
    return [*plot.x_axis.span, *plot.y_axis.span]


def wheel(student, plot, pixel, notches=2):
    surface, idle = plot.canvas.viewport(), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    there = QPointF(surface.mapToGlobal(pixel.toPoint()))
    event = QWheelEvent(
        pixel, there, QPoint(), QPoint(0, 120 * notches), *idle, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(surface, event)
    student.settle()


@pytest.mark.parametrize(
    ("workspace", "name"),
    [("fit", name) for name in ("fit", "cost", "history", "loss", "sweep")]
    + [("function", "cost"), ("bias_variance", "fan"), ("bias_variance", "errors")],
)
def test_a_plot_pans_zooms_on_one_axis_and_resets(student, workspace, name):
    student.menu(f"workspace:{workspace}")
    plot, lab = student.panel(name).findChild(Plot), student.session.lab
    (left, right, low, high), rect = spans(plot), plot.view.rect
    empty = rect.topRight() + QPointF(-rect.width() / 8, rect.height() / 3)
    student.drag(plot.canvas.viewport(), empty, empty - QPointF(20, 0), empty - QPointF(40, 0))
    moved = 40 / rect.width() * (right - left)
    assert spans(plot)[:2] == pytest.approx([left + moved, right + moved], abs=moved / 20)
    student.click(plot.reset)
    assert spans(plot) == [left, right, low, high] and not plot.reset.isVisible()

    wheel(student, plot, QPointF(rect.left() - 12, rect.center().y()))
    assert spans(plot)[:2] == [left, right] and low < spans(plot)[2] < spans(plot)[3] < high
    student.press(Qt.Key.Key_A, widget=plot.canvas)
    assert spans(plot) == [left, right, low, high]
    assert student.session.lab is lab


def test_a_zoom_outlasts_a_run_and_a_change_of_theme_and_a_click_still_sets_the_start(student):
    plot = student.panel("cost").plot
    wheel(student, plot, plot.pixel_of(100, 100))
    zoomed = spans(plot)
    student.drag_on(plot, (150, 120))
    assert student.session.lab.fit_runs.current.start == pytest.approx((150, 120), abs=3)
    student.run_to_end()
    student.menu("theme:dark")
    assert spans(student.panel("cost").plot) == zoomed


def test_a_drag_with_the_right_button_stretches_an_axis(student):
    plot = student.panel("fit").plot
    (left, right, low, high), here = spans(plot), plot.view.rect.center().toPoint()
    QTest.mousePress(plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=here)
    for step in (15, 30):
        QTest.mouseMove(plot.canvas.viewport(), here + QPoint(step, 0))
    QTest.mouseRelease(plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=here + QPoint(30, 0))
    assert left < spans(plot)[0] < spans(plot)[1] < right and spans(plot)[2:] == [low, high]
    assert QApplication.activePopupWidget() is None
