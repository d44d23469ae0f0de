"""A network in the real window: its picture, its diagnoses, and what it shares with the other models."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton
from sklearn.metrics import r2_score

from costfit_gui.cli import main
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent import replay
from costfit_gui.core.lab.choices import with_model_kind
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.settings.descent import SCALED
from costfit_gui.ui.figures.output import figure_bytes
from costfit_gui.ui.figures.parts import parts_of, style_for
from tests.core.descent.test_training import CAUSES
from tests.ui.monkey.numbers import check_numbers, network_cost
from tests.ui.student import numbers_in


def network(example="curved-classes", **model):
    return with_model_kind(example_lab(example), "network").with_model(**model)


@pytest.fixture
def panel(student):
    student.open_lab(network(hidden=(3,)).with_run(steps=100))
    student.run_to_end()
    return student.panel("network")


def tile(panel, number):
    x, y, _half = panel.picture.layout.tiles(panel.plot.view)
    return QPointF(x[number], y[number])


def test_choosing_a_network_and_running_gives_a_good_fit_and_its_true_score(student):
    student.example("houses")
    assert not student.session.lab.model.scaled
    student.set("model", "Network")
    student.run_to_end()
    frame = student.runner.frame
    rows = frame.problem.data.selection.training
    score = r2_score(rows.y, frame.problem.data.predictor.scores(frame.snapshot.theta, rows.inputs))
    assert student.status.startswith("Settled") and score > 0.9
    assert numbers_in(student.panel("fit").score.full_text) == [pytest.approx(score, abs=1e-4)]
    assert check_numbers(student.window, student.session) == 1
    student.menu("undo")
    assert "cost" in student.shown_panels() and "network" not in student.shown_panels()


def test_locked_scaling_stays_off(student):
    student.example("houses")
    student.session.set_locks(frozenset({SCALED.key}), None)
    student.set("model", "Network")
    assert student.session.lab.model.kind.is_trained and not student.session.lab.model.scaled


def test_pointing_shows_a_unit_and_a_click_or_key_works_out_a_weight(student, panel):
    canvas = panel.plot.canvas.viewport()
    QTest.mouseMove(canvas, tile(panel, 3).toPoint())
    student.settle()
    assert "output of a⁽¹⁾₂" in student.panel("fit").plot.legend.accessibleName()
    QTest.mouseMove(canvas, QPoint(2, 2))
    student.settle()
    assert "output of" not in student.panel("fit").plot.legend.accessibleName()

    student.drag(canvas, (tile(panel, 3) + tile(panel, 5)) / 2)
    assert "∂L/∂w⁽²⁾₂ = δ⁽²⁾ a⁽¹⁾₂" in panel.readout.full_text
    delta, value, slope = numbers_in(panel.readout.full_text.partition(":")[2])
    assert slope == pytest.approx(delta * value, rel=2e-3)
    student.press(Qt.Key.Key_Down, widget=panel.plot.canvas)
    assert "∂L/∂w⁽²⁾₃" in panel.readout.full_text


def test_layers_and_units_are_added_and_removed_with_undo(student, panel):
    for button in (panel.shape.layers.more, panel.shape.units[1].fewer, panel.shape.units[0].more):
        student.click(button)
    assert panel.picture.layout.network.sizes == (2, 4, 2, 1)
    for _edit in range(3):
        student.menu("undo")
    assert panel.picture.layout.network.sizes == (2, 3, 1) and not panel.shape.layers.fewer.isEnabled()


def test_an_empty_field_of_hidden_units_is_refused(student, panel):
    student.set("hidden", "")
    assert student.session.lab.model.hidden == (3,) and "1 to 4 whole numbers" in student.notices


def test_the_slice_is_the_true_cost(student, panel):
    found = student.panel("slice").slice
    theta = found.frame.snapshot.theta.copy()
    theta[found.free] = found.ranges[:, 0]
    assert found.grid.values[0, 0] == pytest.approx(network_cost(found.frame.problem, theta)[0])


@pytest.mark.parametrize("hidden", ["slope", "step"])
def test_a_page_that_hides_the_slopes_hides_them_in_the_picture(student, panel, hidden):
    student.click(panel.links)
    assert "∂J/∂w" in panel.plot.legend.accessibleName()
    student.runner.set_options(hidden=frozenset({hidden}))
    student.settle()
    assert "∂" not in panel.plot.legend.accessibleName() + panel.readout.full_text


def test_an_svg_has_the_same_tiles_as_a_png(panel):
    def coarse(kind):
        style = style_for(panel)
        image = QImage.fromData(figure_bytes(parts_of(panel, style), style, kind))
        image = image.scaled(60, 40, mode=Qt.TransformationMode.SmoothTransformation)
        return np.array([image.pixelColor(x, y).blue() for x in range(60) for y in range(40)])

    assert np.abs(coarse("svg") - coarse("png")).max() < 40


@pytest.mark.parametrize(
    ("cause", "model", "run"),
    [
        ("alike", {}, {"start": (0.0,)}),
        ("dead", {"activation": "relu"}, {"alpha": 3.0}),
        ("saturated", {"scaled": False}, {}),
        ("plateau", {}, {"alpha": 1e-7}),
        ("overfitting", {"l2": 0.0, "hidden": (8, 8), "validation_fraction": 0.5}, {}),
    ],
)
def test_each_diagnosis_has_a_button_that_helps(student, cause, model, run):
    student.open_lab(network(**model).with_run(steps=600, **run))
    student.runner.go_to(np.inf)
    student.settle()
    before = student.runner.frame
    assert before.verdict.cause == cause
    (button,) = (each for each in student.transport.status.findChildren(QAbstractButton) if each.isVisible())
    student.click(button)
    student.runner.go_to(np.inf)
    student.settle()
    old, new = (
        frame.snapshot.held_out_costs.get("validation", frame.snapshot.cost)
        for frame in (before, student.runner.frame)
    )
    assert new < old


def test_other_starts_are_kept_and_a_sweep_names_the_lowest_cost(student, panel):
    student.menu("other_starts")
    assert len({run.costs[0] for run in student.session.lab.fit_runs.kept}) == 4
    sweep = student.panel("sweep")
    lowest = min(sweep.points, key=lambda point: point.last_cost)
    assert numbers_in(sweep.hint.full_text) == [lowest.alpha]


def test_by_hand_sets_the_link_that_was_clicked(student, panel):
    by_hand, theta = student.panel("by_hand"), student.runner.frame.snapshot.theta.copy()
    student.drag(panel.plot.canvas.viewport(), (tile(panel, 3) + tile(panel, 5)) / 2)
    student.type(by_hand.sliders[0].field, "0.5")
    theta[student.runner.frame.problem.names.index("w⁽²⁾₂")] = 0.5
    assert student.runner.frame.snapshot.theta == pytest.approx(theta) and not by_hand.reveal.isVisible()


def test_whole_numbers_become_classes_in_a_click(student):
    x = np.arange(30.0)
    student.open_lab(Lab(Table.of_numbers(x=x, digit=x // 10 * 3), model=ModelSpec((0,), 1)))
    offer = student.workspace.notes.other_target
    assert not offer.isVisible()
    student.set("model", "Network")
    for outputs in (3, 1):
        student.click(offer)
        assert student.runner.frame.problem.data.rows.outputs == outputs
        assert check_numbers(student.window, student.session) == 1


@pytest.mark.parametrize("history", ["cost", "parameters", "step_length"])
def test_a_thinned_run_draws_what_a_whole_one_does(student, monkeypatch, history):
    def drawn():
        student.open_lab(network(hidden=(3,)).with_run(steps=400, stop_early=False))
        student.runner.set_options(history=history)
        for step in (np.inf, 333):
            student.runner.go_to(step)
            student.settle()
        panel, frame = student.panel("history"), student.runner.frame
        steps = panel._steps(frame, 333)
        return frame.trace, (steps, next(iter(panel._series(frame, steps).values())))

    whole, (x, y) = drawn()
    monkeypatch.setattr(replay, "MOST_STORED_BYTES", 150 * whole.states[0].nbytes)
    thinned, (some_x, some_y) = drawn()
    assert thinned.stride == 4 and {1, 2, 333} <= set(some_x)
    assert some_y == pytest.approx(y[np.isin(x, some_x)])


def test_animate_films_the_network_and_refuses_a_panel_that_it_lacks(qapp, tmp_path, capsys):
    save_lab(lab := tmp_path / "lab.costfit", network(hidden=(2,)))
    command = ["animate", str(lab), str(gif := tmp_path / "run.gif"), "--steps", "2"]
    assert main([*command, "--panel", "cost"]) == 2 and "no panel “cost”" in capsys.readouterr().err
    assert main(command) == 0
    with Image.open(gif) as film:
        assert film.n_frames == 3


def test_a_network_that_settles_but_underfits_gets_a_warning(student):
    student.open_lab(CAUSES["underfitting"].with_model(validation_fraction=0.2))
    student.run_to_end()
    assert student.runner.frame.verdict.status == "converged"
    assert student.status.startswith("Underfitting")
    assert student.transport.status.property("kind") == "warning"
    assert "training J, with penalty" in student.panel("history").plot.legend.accessibleName()


def test_an_excluded_row_does_not_move_y_to_another_column():
    table = Table.of_numbers(a=range(10), s=[0, 1] * 5, y=[2, 4, 2, 2, 4, 4, 2, 4, 4, 3])
    lab = Lab(replace(table, excluded=np.arange(10) == 9), model=ModelSpec((0,), 2))
    assert with_model_kind(lab, "logistic").model.y == 2
