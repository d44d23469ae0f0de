"""Plots take any numbers at all, and fields take numbers as people type them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF

from costfit_gui.state.running.ranges import ViewLimits
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.viewport import clip_segments
from costfit_gui.ui.shell.app import make_application

anything = st.floats()
axes = st.builds(Axis, st.text(max_size=5), anything, anything, st.booleans(), st.booleans(), st.booleans())


@given(axes, axes, st.lists(st.tuples(anything, anything), min_size=2, max_size=6))
def test_a_plot_draws_anything_and_never_labels_a_tick_nan(qapp, x_axis, y_axis, points):
    make_application()
    plot, sketch, (x, y) = Plot("", ViewLimits()), Sketch(), np.transpose(points)
    sketch.line(x, y, "red")
    sketch.dots(x, y, "red")
    sketch.area(x, y, "red")
    sketch.arrow(x[0], y[0], x[1], y[1], "red")
    sketch.rule("red", y=y[0])
    sketch.text(x[0], y[0], "text", "red")
    plot.set_axes(x_axis, y_axis)
    plot.set_live(sketch)
    assert not plot.grab().isNull()
    for place, text in x_axis.ticks(6):
        assert np.isfinite(place) and "nan" not in text.lower() and "inf" not in text


@pytest.mark.parametrize("ends", [(0, 1), (1700000000, 1700000005), (1e-9, 5e-9), (-1e200, 1e200), (2, 2)])
def test_ticks_can_be_told_apart(ends):
    texts = [text for _place, text in Axis("", *ends).ticks(6)]
    assert len(set(texts)) == len(texts) >= 2


def test_date_ticks_fall_on_their_dates():
    assert Axis("", 19700, 19850, is_date=True).ticks(9)[0] == (19723, "2024-01")


def test_a_clipped_segment_keeps_its_direction():
    ends = clip_segments(np.array([[50.0], [50.0], [2e9 + 50], [1e9 + 50]]), QRectF(0, 0, 100, 100))
    assert ends.ravel() == pytest.approx([50, 50, 110, 80])


@given(st.floats(-3000, 30_000), st.floats(-7, 4.5), st.integers(2, 12))
def test_a_time_axis_always_has_a_few_ticks_inside_it(low, power, most):
    high = low + 10**power
    ticks = Axis("", low, high, is_date=True).ticks(most)
    assert 2 <= len(ticks) <= max(most, 4) and all(
        low - 1e-9 <= place <= high + 1e-9 for place, _text in ticks
    )


def test_hours_are_round_and_a_date_is_written_where_it_is_new():
    ticks = Axis("", 19787.7, 19788.3, is_date=True).ticks(6)
    assert [text for _place, text in ticks] == ["2024-03-05 18:00", "2024-03-06 00:00", "06:00"]
