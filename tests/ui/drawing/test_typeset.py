"""Formulas in a scroll area."""

from itertools import product

from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.widgets.basic import column, scrolling
from costfit_gui.words.formulas import Line
from tests.ui.student import process_events


def test_a_formula_that_is_lower_when_squeezed_does_not_flip_its_scroll_bar_for_ever(qtbot):
    """Qt would call itself until the stack ran out, and the program would crash."""
    view = FormulaView()
    view.set_lines([Line("{∂J|∂w}·{123456789·123456789·123456789|123456789}")] * 2)
    area = scrolling(column(view, None))
    qtbot.addWidget(area)
    area.show()
    for width, height in product(range(300, 100, -20), range(30, 90, 2)):
        area.resize(width, height)
        process_events()
        assert view.height() >= round(view.typesetter.paint(None, view.lines, view.width()))
