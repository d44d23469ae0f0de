"""The Any function workspace."""

import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox

from costfit_gui.settings.function import PRESET_TITLES
from costfit_gui.ui.widgets.fields import FormulaField


@pytest.fixture
def student(student):
    student.menu("workspace:function")
    return student


def type_formula(student, text):
    student.type(student.workspace.findChild(FormulaField).field, text)


def pick(student, name):
    student.choose(student.workspace.findChild(QComboBox, "formula"), name)


@pytest.mark.parametrize("name", PRESET_TITLES.values())
def test_each_preset_reaches_a_local_minimum(student, name):
    pick(student, name)
    student.run_to_end()
    assert student.status.startswith("Converged") and "local minimum" in student.status


def test_dropped_starts_reach_different_valleys(student):
    pick(student, "Double well")
    ends = []
    for start in (1.5, -1.5):
        student.drag_on(student.panel("cost").plot, (start, 2))
        ends.append(student.runner.frame.snapshot.theta[0])
    assert ends == pytest.approx([0.96015, -1.03558], abs=1e-4)  # Roots of 4w³ − 4w + 0.3
    assert len(student.runner.trails) == 1


def test_the_map_is_coloured_by_valley(student):
    pick(student, "Saddle")
    cost = student.panel("cost")
    cost.parentWidget().menu.aboutToShow.emit()
    cost.parentWidget().menu.actions()[0].trigger()
    student.settle()
    image = cost.plot.canvas.viewport().grab().toImage()
    upper, also_upper, lower = (
        image.pixelColor(cost.plot.pixel_of(*place).toPoint()).hue()
        for place in [(0.1, 1.3), (-0.1, 1.5), (0.1, -1.3)]
    )
    assert abs(upper - also_upper) < 15 < abs(upper - lower)


def test_a_typed_function_of_two_variables(student):
    type_formula(student, "J(w, b) = (w − 2)² + 3(b + 1)^2")
    student.run_to_end()
    assert student.panel("step").formulas.text().splitlines()[0].endswith("w = 2, b = −1")


@pytest.mark.parametrize("text", ["open('x')", "w.real", "w +", "w" + "+w" * 500])
def test_a_bad_formula_is_refused_and_changes_nothing(student, text):
    before = student.session.lab
    type_formula(student, text)
    assert student.session.lab is before
    assert "formula" in student.notices


def test_leaving_the_domain_ends_the_run_with_a_sentence(student):
    type_formula(student, "sqrt(w)")
    student.set("alpha", 1)
    student.run_to_end()
    assert "defined" in student.status


def test_the_variables_may_be_called_u_and_v(student):
    type_formula(student, "(u - 3)^2 + u*v^2")
    student.set("start", "2")
    student.set("alpha", 0.1)
    field = student.field("b_range")
    assert field.parent().rows.labelForField(field).text() == "Range of v"
    # At (2, 2) the slopes are 2(u − 3) + v² = 2 and 2uv = 8.
    assert "u ← tmp_u = 1.8, v ← tmp_v = 1.2" in " ".join(student.panel("step").formulas.text().split())


def test_the_ranges_follow_the_valleys_until_they_are_typed(student):
    type_formula(student, "w^4 - 3w^2 + w")  # Its valleys lie at −1.30 and 1.13.
    assert student.session.lab.function.w_range == (-3, 3)
    student.run_to_end()
    assert "Converged" in student.status
    type_formula(student, "(x - 100)^2 + (y + 30)^2")
    (left, right), (bottom, top) = student.session.lab.function.w_range, student.session.lab.function.b_range
    assert left < 100 < right and bottom < -30 < top
    student.type(student.field("w_range"), "0, 1")
    type_formula(student, "(w - 7)^2")
    assert student.session.lab.function.w_range == (0, 1)


@pytest.mark.parametrize(
    ("text", "valley"),
    [
        ("4*((0.34/r)^12 - (0.34/r)^6)", [0.34 * 2 ** (1 / 6)]),
        ("2*pi*r^2 + 1000/r", [(250 / np.pi) ** (1 / 3)]),
        ("2*(x*y + 64/x + 64/y)", [4, 4]),
    ],
)
def test_a_function_with_a_pole_at_0_is_shown_and_descended_beyond_it(student, text, valley):
    type_formula(student, text)
    student.run_to_end()
    assert student.session.lab.function.w_range[0] > 0
    assert student.runner.frame.snapshot.theta == pytest.approx(valley, rel=1e-4)
    assert valley[0] > 1 or not student.panel("history").log.isChecked()  # That J is below 0.


def test_a_kept_run_whose_name_is_deleted_shows_its_name_again(student):
    student.run_to_end()
    student.menu("keep")
    table = student.panel("runs").table
    name = table.item(0, 0).text()
    table.item(0, 0).setText(" ")
    assert table.item(0, 0).text() == name
