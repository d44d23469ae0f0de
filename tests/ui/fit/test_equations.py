"""Typed equations and losses, in the window."""

import time

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QMenu
from scipy.optimize import curve_fit

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.columns import with_definitions
from costfit_gui.core.lab.equations import with_equation
from costfit_gui.core.models.equations.search import Search
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.landscape import Slice, ranges_for
from costfit_gui.core.models.losses import AbsoluteError, SquaredError
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.spec import Definition
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.ui.fit.curves import poles_of
from tests.ui.answering import answering
from tests.ui.student import wait_until


def columns(student):
    return [each.values for each in student.session.lab.table.columns]


def test_a_law_is_chosen_fitted_held_and_undone(student):
    student.example("houses")
    before = student.session.lab
    student.set("model", "Equation")
    student.set("law", "Power law")
    assert student.session.lab.model.equation == "A*size^n"
    student.set("optimizer", "Newton")
    student.run_to_end()
    x, y = columns(student)[:2]
    right = curve_fit(lambda x, a, n: np.log(a * x**n), x, np.log(y), (100, 1))[0]
    assert student.workspace.notes.relative.isVisible()
    assert "best minimum found" in student.status
    assert student.runner.frame.snapshot.readout[:2] == pytest.approx(right, rel=1e-4)
    student.set("hold", "n = 1")
    student.run_to_end()
    assert student.runner.frame.snapshot.readout[0] == pytest.approx(np.exp(np.log(y / x).mean()), rel=1e-4)
    for _edit in range(4):
        student.session.document.undo()
    assert student.session.lab is before


def test_a_law_says_what_its_parameters_mean_and_takes_typed_units(student):
    student.example("houses")
    student.set("model", "Equation")
    student.set("law", "Hall-Petch")
    assert "is the Hall-Petch slope" in student.field("equation").names.text()
    student.set("units", "k = furlong")
    student.menu("workspace:results")
    assert "furlong" in student.cells("parameters")["k"]
    assert "is the Hall-Petch slope" in student.panel("parameters").notes.text()
    student.menu("undo")
    assert "furlong" not in student.cells("parameters")["k"]


def test_a_mistyped_equation_is_named_and_stays_to_be_mended(student):
    student.example("avrami")
    before = student.session.lab
    student.set("equation", "1 - epx(-k*t)")
    assert student.session.lab is before and "epx" in student.notices
    assert student.field("equation").findChild(QLineEdit).text() == "1 - epx(-k*t)"


def test_a_kept_equation_is_saved_and_reaches_the_report(student, tmp_path):
    student.example("diffusion")
    student.menu("workspace:results")
    student.click(student.workspace.buttons["keep"])
    with answering(lambda _dialog: None, tmp_path / "a.pdf"):
        student.click(student.workspace.buttons["report"])
    report = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages).split())
    assert all(part in report for part in ("best minimum found", "148400", "Reduced"))
    assert report.count("Reduced") == 1, "the kept fit is the present one"
    save_lab(tmp_path / "a.costfit", student.session.lab)
    lab = load_lab(tmp_path / "a.costfit")
    assert (lab.model, lab.fit_runs) == (student.session.lab.model, student.session.lab.fit_runs)


def test_a_rate_without_uncertainties_is_said_to_be_led_by_its_largest_rows(student):
    student.example("diffusion")
    student.menu("workspace:results")
    cautions = student.panel("parameters").cautions
    assert not cautions.isVisible()
    student.session.edit("", lambda lab: lab.with_model(sigma=None))
    student.settle()
    assert "largest y decide" in cautions.text.text()
    student.click(cautions.use_relative)
    kelvin, rate = columns(student)[0] + 273.15, columns(student)[1]
    slope = np.polyfit(-1 / (8.314 * kelvin), np.log(rate), 1)[0]
    assert student.session.results_updater.record.parameters[1].estimate.value == pytest.approx(slope)
    assert not cautions.isVisible()
    student.menu("workspace:fit")
    student.panel("loss")
    student.click(student.workspace.notes.other_loss)
    assert student.session.lab.model.loss is None


def open_text(student, path, text):
    path.write_text(text, encoding="utf-8")
    student.services.opener.open_path(path)
    student.settle()
    student.set("model", "Equation")


def best_values(student):
    problem = student.runner.frame.problem
    return dict(zip(problem.names, problem.in_data_units(problem.optimum), strict=True))


def test_the_names_are_told_apart_while_typing_and_the_clock_has_two_zeros(student, tmp_path):
    rows = "".join(f"14:{minute:02}:00,{20 + 60 * np.exp(-minute / 15):.6f}\n" for minute in range(0, 60, 4))
    open_text(student, tmp_path / "tea.csv", "t,temp\n" + rows)
    field, notes = student.field("equation"), student.workspace.notes
    QTest.keyClicks(field.field, "c + A*exp(-t/T)")
    assert field.names.text() == "Columns: t. Parameters: c, A, T."
    QTest.keyClick(field.field, Qt.Key.Key_Return)
    student.settle()
    assert best_values(student) == pytest.approx({"c": 20, "A": 60, "T": 900}, rel=1e-5)
    assert "from 14:00:00" in notes.dates.text()
    assert "14:30" in dict(student.panel("fit").plot.x_axis.ticks(8)).values()
    student.click(notes.other_zero)
    assert best_values(student)["A"] == pytest.approx(60 * np.exp(56), rel=1e-3)
    save_lab(tmp_path / "a.costfit", student.session.lab)
    assert load_lab(tmp_path / "a.costfit").model.time_zero == "own"
    student.menu("undo")
    assert best_values(student)["A"] == pytest.approx(60, rel=1e-5)


def test_a_minimum_that_is_about_as_good_is_offered_and_offers_the_first_one_back(student, tmp_path):
    x = np.arange(100.0)
    y = np.exp(-((x - 30) ** 2) / 8) + 0.99 * np.exp(-((x - 70) ** 2) / 8)
    open_text(
        student,
        tmp_path / "peaks.csv",
        "x,y\n" + "".join(f"{a},{b:.5f}\n" for a, b in zip(x, y, strict=True)),
    )
    student.set("law", "Gaussian peak")
    student.menu("workspace:results")
    cautions = student.panel("parameters").cautions
    assert "about as good" in cautions.text.text()
    for centre in (70, 30):
        student.click(cautions.use_rival)
        assert best_values(student)["x0"] == pytest.approx(centre, abs=0.01)


def test_a_formula_of_the_target_does_not_inherit_its_law(student):
    student.example("diffusion")
    student.session.edit("", lambda lab: with_definitions(lab, [Definition.of("lnD = ln(D)")]))
    student.settle()
    student.set("y", "lnD")
    assert (student.session.lab.model.model, student.session.lab.model.equation) == ("linear", "")


def test_signed_errors_say_why_they_have_no_minimum(student):
    student.example("stack-loss")
    student.set("loss", "Your own formula")
    student.set("loss_formula", "f - y")
    student.run_to_end()
    assert "positive and negative errors cancel" in student.status


def test_a_dragged_outlier_pulls_squared_error_and_not_absolute_error(student):
    student.example("stack-loss")
    panel = student.panel("fit")
    panel.fill_menu(menu := QMenu())
    next(each for each in menu.actions() if each.text() == "Compare the losses").trigger()
    student.menu("edit_points")

    def heights():
        student.settle()
        return {
            loss: predictor.scores(theta, np.array([[70.0]]))[0]
            for loss, (predictor, theta) in panel.rivals.found.items()
        }

    before = heights()
    student.drag_on(panel.plot, (70, 15), (70, 10), (70, 6))
    after = heights()
    assert after[AbsoluteError] == pytest.approx(before[AbsoluteError])
    assert after[SquaredError] < before[SquaredError] - 0.5


def test_the_search_can_be_cancelled_and_taken_up_again(student, monkeypatch):
    is_held = True

    def slow(search, guess):
        while is_held:
            search._checkpoint()
            time.sleep(0.005)
        return run(search, guess)

    def press_offer(text):
        student.click(
            next(
                each
                for each in student.workspace.findChildren(QAbstractButton)
                if each.text() == text and each.isVisible()
            )
        )

    run = Search.run
    student.example("houses")
    monkeypatch.setattr(Search, "run", slow)
    student.session.edit("", lambda lab: with_equation(lab, "A*size^n"))
    wait_until(lambda: "Searching" in student.status)
    press_offer("Cancel")
    assert "cancelled" in student.status
    is_held = False
    press_offer("Search again")
    assert student.runner.frame.problem.names == ("A", "n")


def test_a_curve_has_a_gap_at_a_pole_and_nowhere_else():
    x = np.linspace(-10, 90, 300)
    for pole in (-4.8, 0.01, 33.3):
        assert poles_of(35 * x / (x - pole)).tolist() == [np.searchsorted(x, pole) - 1]
    for smooth in (np.sin(x), np.sin(7 * x), np.tanh(40 * x), np.exp(-9 * (x - 20) ** 2), np.abs(x), 0 * x):
        assert not len(poles_of(smooth))


def test_the_cost_plot_has_ranges_beside_slopes_that_overflow():
    x = np.arange(1.0, 9)
    table = Table.of_numbers(x=x, y=np.exp(x / 4))
    problem = prepare(table, ModelSpec((0,), 1, "equation", equation="a*x + exp(k*(x - 4))"))
    ranges = ranges_for(problem, Slice(problem.cost, np.array([1, 1e6]), [0, 1]), problem.optimum.theta[None])
    assert np.isfinite(ranges).all() and (ranges[:, 0] < ranges[:, 1]).all()
