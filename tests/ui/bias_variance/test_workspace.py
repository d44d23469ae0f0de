import re
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt, QThread
from PySide6.QtWidgets import QApplication, QLineEdit

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import study_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.settings.catalogue import locked_by
from tests.ui.student import wait_until


@pytest.fixture
def student(student):
    student.click(student.window.menuBar().switch.buttons["bias_variance"])
    return student


def change(student, **settings):
    for name, value in settings.items():
        student.set(name, value)


def identity(student):
    terms = student.panel("errors").identity.terms.values()
    return {term.name.text(): term.value.text() for term in terms if term.isVisible()}


def legend(student, panel):
    return [key.text for key in student.panel(panel).plot.legend.keys]


def fix(student):
    return next(button for button in student.transport.status.buttons if button.isVisible())


def open_table(student, lab, **settings):
    student.open_lab(lab.with_study(source="table", **settings))


def test_the_identity_shows_the_syllabus_values_and_adds_up(student):
    change(student, degree=1)
    shown = {name: float(text) for name, text in identity(student).items()}
    assert shown["bias²"] == pytest.approx(0.207478, abs=0.001)
    assert shown["variance"] == pytest.approx(0.008653, abs=0.001)
    assert shown["noise σ²"] == 0.09
    assert shown["sum"] == pytest.approx(shown["bias²"] + shown["variance"] + 0.09, abs=1e-4)
    note = student.panel("errors").identity.note.text()
    error = float(re.search(r"within the sampling error, ±([\d.]+\d)", note)[1])
    assert 0 < abs(shown["test MSE"] - shown["sum"]) < error
    assert "fitted exactly" in student.workspace.method.text.text()


@pytest.mark.parametrize(("degree", "verdict"), [(1, "Underfitting"), (12, "Overfitting")])
def test_the_verdict_offers_the_best_degree(student, degree, verdict):
    change(student, degree=degree)
    assert student.status.startswith(verdict)
    assert fix(student).text() == "Use degree 3"
    student.click(fix(student))
    assert student.status == "This model has the least test error of those compared."


def test_the_picture_follows_a_dragged_slider_off_the_gui_thread(student, monkeypatch):
    threads, seen = set(), []
    monkeypatch.setattr(
        "costfit_gui.core.bias_variance.study.study_of",
        lambda *a: threads.add(QThread.currentThread()) or study_of(*a),
    )
    slider = student.field("noise").slider
    study_updater = student.session.study_updater
    study_updater.frame_changed.connect(
        lambda: seen.append(slider.isSliderDown() and identity(student)["noise σ²"])
    )
    student.drag(slider, *(QPointF(slider.x_of(noise), 10) for noise in (0.3, 0.1, 0, 1)))
    assert {"0", "1"} < set(seen)
    assert threads and QApplication.instance().thread() not in threads
    student.session.document.undo()
    student.settle()
    assert identity(student)["noise σ²"] == "0.09"


def test_the_penalty_slider_ends_at_zero(student):
    slider = student.field("l2").slider
    student.press(Qt.Key.Key_End, widget=slider)
    assert "λ = 1000" in student.panel("errors").identity.model.text()
    student.press(Qt.Key.Key_Home, widget=slider)
    assert "λ = 0:" in student.panel("errors").identity.model.text()


def test_dragging_the_marker_works_out_the_expectation_there(student):
    change(student, degree=0)
    fan, predictions = student.panel("fan"), student.panel("predictions")
    study = student.session.study_updater.study
    student.drag_on(fan.plot, (0.25, 0), (0.5, 0), (0.75, 0))
    assert predictions.plot.x_axis.label == "prediction at x = 0.75"
    mean = float(predictions.formulas.text().split("/500 = ")[1].replace("−", "-"))
    assert mean == pytest.approx(0, abs=0.01)
    bias, spread = (float(re.search(r"[\d.]+", text)[0]) for text in legend(student, "predictions")[2:])
    assert (bias, spread) == pytest.approx((mean + 1, 0.3 / np.sqrt(20)), abs=0.005)
    assert student.session.study_updater.study is study
    student.press(Qt.Key.Key_Right, widget=fan.plot.canvas)
    assert predictions.plot.x_axis.label == "prediction at x = 0.76"
    for _edit in range(2):
        student.session.document.undo()
    assert predictions.plot.x_axis.label == "prediction at x = 0.25"


def test_a_typed_list(student):
    panel = student.panel("expectation")
    assert panel.formulas.text() == "E[X] = (3 + 4 + 5 + 2 + 1 + 8 + 6)/7 = 29/7 = 4.143"
    change(student, values="0, 10", probabilities="0.8, 0.3")
    assert panel.formulas.text() == "The probabilities add up to 1.1, but they must add up to 1."
    change(student, probabilities="0.8, 1/5")
    assert panel.formulas.text() == "E[X] = 0 × 0.8 + 10 × 0.2 = 2"
    assert "spread ±4" in legend(student, "expectation")


def test_stepping_and_playing_through_the_sets(student):
    transport, canvas = student.transport, student.panel("fan").plot.canvas
    first = canvas.grab().toImage()
    student.click(transport.buttons["forward"])
    assert transport.position.text() == "training set 2 of 500"
    assert canvas.grab().toImage() != first
    student.press(Qt.Key.Key_End, widget=transport.scrubber)
    student.click(transport.buttons["back"])
    assert transport.position.text() == "training set 499 of 500"
    student.click(transport.run)
    wait_until(lambda: 0 < student.session.study_updater.position < 400)
    assert transport.buttons["play"].property("playing")
    student.click(student.window.menuBar().switch.buttons["fit"])
    assert not student.session.study_updater.playback.is_playing


def test_a_bar_chooses_its_degree_penalty_or_points(student):
    errors = student.panel("errors")
    student.drag_on(errors.plot, (12, 0.3))
    student.press(Qt.Key.Key_Right, widget=errors.plot.canvas)
    assert errors.identity.model.text().startswith("Degree 13, λ = 0:")

    student.click(errors.against.buttons["l2"])
    assert fix(student).text().startswith("Use λ = ")
    student.drag_on(errors.plot, (next(x for x, name in errors.plot.x_axis.names if name == "10"), 0.3))
    assert errors.identity.model.text().startswith("Degree 13, λ = 10:")
    assert student.status.startswith("Underfitting")

    student.click(errors.against.buttons["points"])
    assert errors.plot.x_axis.label == "points in a training set"
    student.drag_on(errors.plot, (errors.plot.x_axis.names[-1][0], 0.01))
    assert "of 200 points" in student.workspace.method.text.text()


def test_a_sample_goes_to_fit_and_the_earlier_table_comes_back(student):
    own = student.session.lab
    change(student, degree=4, l2=0.5)
    for _twice in range(2):
        student.click(student.window.menuBar().switch.buttons["bias_variance"])
        student.click(student.transport.buttons["forward"])
        student.click(student.workspace.send)
    assert "Training set 3 has replaced the table" in student.notices
    student.run_to_end()
    assert student.status.startswith("Converged")
    frame, fan = student.runner.frame, student.session.study_updater.study.fan
    assert frame.problem.data.predict(frame.snapshot.theta, fan.x[None]) == pytest.approx(
        fan.curves[2], abs=1e-3
    )
    student.click(student.contents.notices.banners["data"].buttons[0])
    assert replace(student.session.lab, bias_variance=own.bias_variance) == own
    assert "replaced" not in student.notices


def test_a_table_has_one_term_for_bias_and_noise_and_stays_when_sent(student):
    table = student.session.lab.table
    change(student, source="Your table", degree=2)
    shown = identity(student)
    assert list(shown) == ["bias² + noise", "variance", "sum", "test MSE"]
    assert shown["sum"] == shown["test MSE"]
    assert "and noise cannot be separated" in student.panel("errors").identity.note.text()
    assert "left out" in legend(student, "fan")
    student.click(student.workspace.send)
    assert student.session.lab.table is table
    assert student.field("degree").value() == 2


def test_classes_show_log_loss_and_a_penalty_for_separation(student):
    open_table(student, example_lab("study-hours"), degree=1, repeats=100)
    assert list(identity(student)) == ["training log loss", "test log loss"]
    assert "separates the classes" in student.status
    assert student.session.study_updater.study.rivals.best.degree in (1, 2)
    student.click(next(b for b in student.transport.status.buttons if b.text() == "Use λ = 1"))
    assert "separates" not in student.status


def test_wild_fits_get_a_sentence_and_leave_the_axes_alone(student):
    fan, errors = student.panel("fan").plot, student.panel("errors").plot
    before = fan.y_axis
    change(student, spacing="Random", degree=15)
    assert "swing wildly" in student.status
    change(student, points=5)
    assert "too few different x" in student.status
    assert fan.y_axis == before
    assert errors.y_axis.high < 5
    assert "off the chart" in legend(student, "errors")


@pytest.mark.parametrize(("truth", "cause"), [("ln(x)", "at x = 0"), ("sin(<b>", "cannot contain “<”")])
def test_a_bad_truth_is_explained_and_stays_to_be_mended(student, truth, cause):
    field = student.workspace.findChild(QLineEdit, "truth")
    student.type(field, truth)
    assert cause in student.status
    assert (field.text(), identity(student)) == (truth, {})
    student.click(fix(student))
    assert identity(student)["noise σ²"] == "0.09"


def test_a_setting_past_its_limit_is_refused(student):
    change(student, points=5000)
    assert "between 2 and 2,000" in student.notices
    assert student.session.lab.bias_variance == BiasVarianceSpec()


def test_an_empty_table_offers_a_known_truth(student):
    open_table(student, Lab(Table.of_numbers(x=[], y=[])))
    assert "empty" in student.status
    assert not student.workspace.send.isEnabled()
    student.click(fix(student))
    assert "bias²" in identity(student)


def test_a_large_table_is_refused_with_a_fix_and_then_previewed(student):
    x = np.random.default_rng(0).normal(size=20_000)
    lab = Lab(Table.of_numbers(x=x, y=x**2), model=ModelSpec(x=(0,), y=1))
    open_table(student, lab, repeats=50_000)
    assert fix(student).text() == "Use 1,700 training sets"
    fix(student).click()
    wait_until(lambda: student.transport.position.text() == "training set 1 of 10")
    assert student.status == "Fitting the training sets…"


def test_a_lesson_locks_settings_and_hides_panels(student):
    change(student, degree=1)
    student.session.set_locks(locked_by(["degree"], "bias_variance"), None)
    assert not student.field("degree").isEnabled()
    assert not any(button.isVisible() for button in student.transport.status.buttons)
    student.drag_on(student.panel("errors").plot, (9, 0.3))
    assert student.session.lab.bias_variance.degree == 1
    student.session.set_locks(frozenset(), frozenset({"controls", "fan"}))
    assert student.shown_panels() == {"controls", "fan"}
    assert student.status == ""


def test_settings_are_saved_in_the_lab(student, tmp_path):
    change(student, points=33, noise=0.1, spacing="Random", x_range="-1, 2", repeats=40, seed=7)
    shown = identity(student)
    save_lab(tmp_path / "a.costfit", student.session.lab)
    student.example("houses")
    assert identity(student) != shown
    student.open_lab(load_lab(tmp_path / "a.costfit"))
    assert identity(student) == shown


def test_large_text_beside_a_lesson_fits_and_keeps_the_set_in_view(student):
    student.click(student.transport.buttons["forward"])
    student.menu("large_text")
    student.contents.side.show()
    student.settle()
    assert student.transport.position.text() == "training set 2 of 500"
    needed = student.window.minimumSizeHint()
    assert needed.width() <= 1366 and needed.height() <= 700


def test_the_two_point_exercise_is_typed_read_saved_and_undone(student, tmp_path):
    student.type(student.workspace.findChild(QLineEdit, "truth"), "sin(pi x)")
    change(student, x_range="-1, 1", points=2, noise=0, spacing="Random", equation="ax")
    assert "semicolons" in student.status
    change(student, equation="b; ax; ax + b", repeats=5000)
    errors = student.panel("errors")
    assert not errors.against.buttons["l2"].isVisible()
    student.press(Qt.Key.Key_Right, widget=errors.plot.canvas)
    assert errors.identity.model.text().startswith("h = ax:")
    assert "a = 1.4" in student.panel("fan").means.text().replace("\N{NO-BREAK SPACE}", " ")
    shown = identity(student)
    assert (float(shown["bias²"]), float(shown["variance"])) == pytest.approx((0.27, 0.24), abs=0.015)
    save_lab(tmp_path / "two.costfit", student.session.lab)
    assert load_lab(tmp_path / "two.costfit").bias_variance == student.session.lab.bias_variance
    student.session.document.undo()
    student.settle()
    assert fix(student).text() == "Use h = ax"


def test_scrubbing_the_steps_and_sending_one_to_fit(student):
    change(student, degree=15, repeats=50)
    student.click(student.panel("errors").against.buttons["step"])
    assert "α = 0.02" in student.workspace.method.text.text()
    slider = student.field("step").slider
    student.press(Qt.Key.Key_Home, widget=slider)
    assert identity(student)["variance"] == "0" and student.status.startswith("Underfitting")
    for _notch in range(3):
        student.press(Qt.Key.Key_Right, widget=slider)
    assert student.session.lab.bias_variance.step == 6
    student.press(Qt.Key.Key_End, widget=slider)
    assert "Stopping early" in student.status
    student.click(fix(student))
    assert student.status == "This step has the least test error of those compared."
    step = student.session.lab.bias_variance.step
    student.click(student.workspace.send)
    run = student.session.lab.fit_runs.current
    assert (run.alpha, run.steps, run.stop_early) == (0.02, step, False)


def test_each_refusal_of_an_equation_or_of_descent_has_its_fix(student):
    buttons = student.panel("errors").against.buttons
    change(student, repeats=20)
    student.click(buttons["step"])
    for setting, text in [
        ({"alpha": 9}, "Use a safe α"),
        ({"equation": "a/x"}, "Use a polynomial"),
        ({"equation": "exp(kx)"}, "Use the exact fits"),
    ]:
        change(student, **setting)
        assert fix(student).text() == text
        student.click(fix(student))
        assert identity(student)
    assert not buttons["step"].isEnabled() and "linear in its parameters" in buttons["step"].toolTip()
