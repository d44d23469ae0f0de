"""What a newcomer reads in Fit and Results is whole, in view and true."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.lab.choices import with_model_kind
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.choosing import Candidate
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.contours import labels_apart
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.table.model import heading_lines
from costfit_gui.ui.widgets.basic import LiveLabel
from costfit_gui.words.results.curves import simpler_sentence


def cubic(**model):
    x = np.linspace(-3, 3, 40)
    y = x**3 - 4 * x + np.random.default_rng(1).normal(0, 0.3, 40)
    table = Table.of_numbers(**{"number": np.arange(40.0), "Ageing time (h)": x, "Hardness (HB)": y})
    return Lab(table, "cubic.csv", model=ModelSpec(x=(1,), y=2, **model))


@pytest.fixture
def written(monkeypatch):
    places, write = {}, Sketch.text

    def note(sketch, x, y, text, *rest, **options):
        places[text] = x, y
        write(sketch, x, y, text, *rest, **options)

    monkeypatch.setattr(Sketch, "text", note)
    return places


def test_the_label_of_x_from_y_stands_at_the_axis(student, written):
    x = np.arange(1.0, 11)
    lab = Lab(Table.of_numbers(x=x, y=2 * x + np.sin(x) / 9), "a.csv", model=ModelSpec(x=(0,), y=1))
    student.open_lab(lab.with_results(levels=(10.0,)))
    student.menu("workspace:results")
    plot = student.panel("figure").plot
    (text,) = plot.backdrop.texts
    assert written[text] == (pytest.approx(5, abs=0.1), plot.y_axis.low)


def test_contour_labels_that_would_touch_on_a_small_figure_are_left_out(qapp, written):
    image, axis = QImage(150, 150, QImage.Format.Format_RGB32), Axis("", 0, 1)
    sketch = labels_apart([(0.5, 0.5, "0.0084"), (0.7, 0.52, "0.00027"), (0.5, 0.9, "0.25")])
    with QPainter(image) as painter:
        sketch.paint(painter, Viewport(QRectF(0, 0, 150, 150), axis, axis))
    assert list(written) == ["0.0084", "0.25"]


@pytest.mark.parametrize(
    ("swept", "errors", "advice"),
    [
        ("degree", [9, 1.05, 1], "Prefer degree = 2."),
        ("degree", [9, 1.2, 1], ""),
        ("l2", [1, 1.05, 9], "Prefer L2 penalty λ = 2."),
    ],
)
def test_a_simpler_model_with_nearly_the_least_error_is_recommended(swept, errors, advice):
    sentence = simpler_sentence(swept, [Candidate(n, 0, each) for n, each in enumerate(errors, 1)])
    assert sentence.partition(" It is")[0] == advice


def test_a_wide_range_of_errors_is_on_a_log_axis_and_only_useful_tabs_show(student):
    student.open_lab(cubic())
    student.menu("workspace:results")
    assert student.panel("choosing").plot.y_axis.is_log

    def offered():
        return {tab.name for card in student.workspace.cards for tab in card.wanted} & {"inverse", "weights"}

    assert offered() == {"inverse"}
    student.panel("inverse")
    student.open_lab(cubic().with_model(x=(0, 1)))
    student.menu("workspace:results")
    assert offered() == {"weights"} and "scores" in student.shown_panels()


def test_a_network_says_scaled_shows_the_clicked_weight_and_is_on_the_chart(student):
    student.open_lab(
        with_model_kind(cubic(), "network").with_model(validation_fraction=0.2).with_run(steps=200)
    )
    student.menu("workspace:results")
    choosing = student.panel("choosing")
    assert "step 0" in choosing.hint.full_text
    student.menu("workspace:fit")
    student.run_to_end()
    working = student.panel("step").formulas
    assert working.lines[2].plain.count("(scaled)") == 2
    network = student.panel("network")
    x, y, _half = network.picture.layout.tiles(network.plot.view)
    student.drag(network.plot.canvas.viewport(), QPointF(x[2], y[2]))
    end = next(place for place, line in enumerate(working.lines) if line.kind == "result")
    seen = working.visibleRegion().boundingRect()
    for count in (end - 2, end + 1):
        assert (
            seen.top()
            <= working.typesetter.paint(None, working.lines[:count], working.width())
            <= seen.bottom()
        )
    student.menu("workspace:results")
    results = student.session.results_updater.results
    errors = results.fit.scores["validation"] - results.problem.data.selection.validation.y
    assert np.mean(errors**2) < choosing.plot.y_axis.high


def test_a_choice_of_groups_without_a_column_is_given_up_on_leaving(student):
    student.open_lab(cubic())
    student.menu("workspace:results")
    field = student.field("validation_file")
    student.hold_out("validation", "group")
    assert field.fields["group"].currentIndex() == -1
    student.menu("workspace:fit")
    assert field.way.value == "folds"


def test_the_narrow_table_shows_x_and_y_and_the_equation_squares_the_whole_name(student):
    student.open_lab(cubic(degree=2))
    view = student.panel("table").view
    assert [view.columnAt(each) for each in (2, view.viewport().width() - 3)] == [1, 2]
    student.run_to_end()
    assert any(
        "[Ageing time (h)]²" in each.full_text for each in student.panel("fit").findChildren(LiveLabel)
    )


@pytest.mark.parametrize("lines", [["Hardness", "(HB)"], ["ln(x)"], ["Load", "[kN]"]])
def test_a_unit_in_a_name_gets_the_second_line_of_the_heading(lines):
    assert heading_lines(Column.of_cells(" ".join(lines), [1.0])) == lines


def test_a_parameter_stays_on_one_line_with_its_value(qapp):
    label = LiveLabel()
    label.set_line_count(2)
    label.resize(label.fontMetrics().horizontalAdvance("y = A exp(−t/tau),  A = 60.2,  tau = 50"), 40)
    label.show_text("y = A exp(−t/tau),  A = 60.2,  tau = 500.1234")
    assert label.text().splitlines() == ["y = A exp(−t/tau),  A = 60.2,", "tau = 500.1234"]


def test_a_small_window_cuts_no_choice_and_keeps_the_parts_of_a_tab_together(student):
    student.window.resize(1280, 690)
    student.example("curved-classes")
    student.hold_out("validation", "fraction")
    way = student.field("validation_file").way
    assert way.fontMetrics().horizontalAdvance(way.currentText()) + 24 <= way.width()
    buttons = next(card for card in student.workspace.cards if card.name == "step").buttons
    tops = {buttons[name].mapTo(student.window, QPointF()).y() for name in ("step", "rows", "predict")}
    assert len(tops) == 1
