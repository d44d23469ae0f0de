"""The values of syllabus topics 2 to 13, as a student reads them off the screen."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLineEdit

from costfit_gui.core.lab import edits
from costfit_gui.core.models.losses import LogLoss, SquaredErrorOfSigmoid
from tests.ui.student import numbers_in


@pytest.fixture
def three_points(student):
    student.example("three-points")
    student.set("alpha", "0.1")
    return student


def worked(student):
    return student.panel("step").formulas.text()


def legend(plot):
    return [key.text for key in plot.legend.keys]


def cells(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def test_the_first_step_is_worked_through_temporary_values(three_points):
    assert worked(three_points).splitlines() == [
        "Step 0: w = 0, b = 0",
        "J = (1/(2m)) Σ (f − y)² = 14/(2 × 3) = 2.3333",
        "∂J/∂w = (1/m) Σ (f − y) x = −14/3 = −4.6667",
        "∂J/∂b = (1/m) Σ (f − y) = −6/3 = −2",
        "tmp_w = w − α (∂J/∂w) = 0 − 0.1 × (−4.6667) = 0.4667",
        "tmp_b = b − α (∂J/∂b) = 0 − 0.1 × (−2) = 0.2",
        "w ← tmp_w = 0.4667,     b ← tmp_b = 0.2",
    ]
    three_points.press(Qt.Key.Key_F8)
    assert "= 0.4704" in worked(three_points)


def test_fitting_by_hand_discovers_the_parabola(three_points):
    student = three_points
    student.set("intercept", True)
    by_hand = student.panel("by_hand")
    for w, cost in [("1", "0"), ("0.5", "0.5833"), ("0", "2.3333")]:
        student.type(by_hand.sliders[0].field, w)
        assert by_hand.readout.text().startswith(f"J = {cost} ")
    assert np.array(student.runner.tries) == pytest.approx(np.array([[1, 0], [0.5, 7 / 12], [0, 7 / 3]]))
    plot = student.panel("cost").plot
    assert "your tries" in legend(plot) and "J(w)" not in legend(plot)
    student.click(by_hand.reveal)
    assert {"J(w)", "tangent", "minimum"} <= set(legend(plot))


def test_everything_follows_the_convention(three_points):
    student = three_points
    assert student.field("alpha").note.text() == "Diverges above 0.3606."
    student.set("intercept", True)
    student.set("start", "0.5")
    assert student.field("alpha").note.text() == "Diverges above 0.4286."
    student.set("half", "1/m (MSE)")
    assert student.panel("history").readout.text() == "J = 1.1667"
    assert student.field("alpha").note.text() == "Diverges above 0.2143."
    assert "∂J/∂w = (2/m) Σ (f − y) x = (2 × (−7))/3 = −4.6667" in worked(student)


def test_a_mistake_is_labelled_and_runs_beside_the_right_update(three_points):
    student = three_points
    student.set("mistake", "b uses the new w")
    assert "WRONG" in worked(student) and "= 0.1067" in worked(student)
    student.run_to_end()
    assert "converged anyway" in student.status
    assert {"WRONG update", "right update"} <= set(legend(student.panel("history").plot))
    for name in ("fit", "cost"):
        assert "WRONG update" in legend(student.panel(name).plot)


def test_the_rows_add_up_and_are_linked_to_the_plot(three_points):
    student = three_points
    rows = student.panel("rows")
    assert cells(rows.table) == [
        ["1", "1", "0", "−1", "0.5", "−0.3333", "−0.3333"],
        ["2", "2", "0", "−2", "2", "−1.3333", "−0.6667"],
        ["3", "3", "0", "−3", "4.5", "−3", "−1"],
    ]
    assert re.findall(r"= (\S+)", rows.sums.text()) == ["7", "−4.6667", "−2"]
    student.drag_on(student.panel("fit").plot, (2, 2))
    assert rows.table.currentIndex().row() == 1
    student.drag(rows.table.viewport(), rows.table.visualRect(rows.model.index(2, 0)).center())
    assert student.session.selected_rows.tolist() == [2]


def test_a_zero_slope_leaves_w_where_it_is(student):
    student.menu("workspace:function")
    student.set("start", "5")
    assert "w ← w − α (∂J/∂w) = 5 − 0.1 × 0 = 5" in worked(student)


def test_steps_are_seen_to_shrink(three_points):
    three_points.run_to_end()
    history = three_points.panel("history")
    three_points.click(history.quantity.buttons["step_length"])
    assert history.plot.y_axis.label == "step length (log scale)"
    assert 1 < history.plot.y_axis.high / np.hypot(0.4667, 0.2) < 5
    three_points.click(history.quantity.buttons["parameters"])
    assert legend(history.plot) == ["w", "b"]


def test_log_loss_and_log_odds_of_a_tried_prediction(student):
    student.example("study-hours")
    assert student.panel("history").readout.text() == "J = 0.6931"
    loss = student.panel("loss")
    assert loss.tried_y.buttons[0].isChecked() and "L = ~−y ln f~" in loss.formulas.text(), "row 1 has y = 0"
    student.click(loss.tried_y.buttons[1])
    student.type(loss.tried_f, "0.9")
    assert "L = −y ln f ~− (1 − y) ln(1 − f)~ = −ln 0.9 = 0.1054" in loss.formulas.text()
    assert "(f − y)² = 0.01," in loss.formulas.text() and "= 2.1972" in loss.formulas.text()
    student.type(loss.tried_f, "0.2")
    assert "= 1.6094" in loss.formulas.text() and "(f − y)² = 0.64," in loss.formulas.text()
    student.click(loss.tried_y.buttons[0])
    assert "L = ~−y ln f~ − (1 − y) ln(1 − f) = −ln(1 − 0.2) = 0.2231" in loss.formulas.text()
    assert loss.formulas.text().endswith("= 9.095e−13")  # 2 to the power of −40


def test_the_threshold_moves_the_confusion_matrix(student):
    student.example("study-hours")
    student.run_to_end()
    fit, classes = student.panel("fit"), student.panel("classes")
    student.drag_on(fit.plot, (1, 0.5), (1, 0.7), (1, 0.9))
    assert student.session.lab.threshold == pytest.approx(0.9, abs=0.011)
    rows, (w, b, _cost) = (
        student.runner.frame.problem.data.selection.training,
        student.runner.frame.snapshot.readout,
    )
    called = 1 / (1 + np.exp(-(w * rows.inputs[0] + b))) >= student.session.lab.threshold
    for (actual, call), count in classes.counts.items():
        assert int(count.text().split()[0]) == np.sum((rows.y == actual) & (called == call))
    student.click(fit.scale.buttons[True])
    assert fit.plot.y_axis.label == "log-odds z"


def test_squared_error_on_a_sigmoid_has_two_minima(student):
    student.example("two-minima")
    plots = student.panel("both_costs").plots
    assert legend(plots[SquaredErrorOfSigmoid])[1:] == ["w = −0.1468, J = 0.1114", "w = 1.0974, J = 0.175"]
    assert [text.split(",")[0] for text in legend(plots[LogLoss])[1:]] == ["w = −0.1994"]
    student.run_to_end()
    assert "local minimum, J = 0.175" in student.status
    student.drag_on(student.panel("cost").plot, (-0.7, 0.15))
    assert "local minimum, J = 0.1114" in student.status


def test_kept_runs_are_named_overlaid_and_know_when_the_data_changed(three_points):
    student = three_points
    student.run_to_end()
    runs = student.panel("runs")
    student.click(runs.keep)
    student.drag(runs.table.viewport(), runs.table.visualItemRect(runs.table.item(0, 0)).center())
    student.press(Qt.Key.Key_F2, widget=runs.table)
    student.type(runs.table.findChild(QLineEdit), "<i>slow</i>")
    assert cells(runs.table)[0][0::3] == ["<i>slow</i>", "converged"]
    assert "<i>slow</i>" in legend(student.panel("history").plot)
    student.session.edit("", lambda lab: edits.set_cells(lab, [0], 1, [[5.0]]))
    student.settle()
    assert "the data has changed since" in cells(runs.table)[0][3]
    student.click(runs.remove)
    assert cells(runs.table) == []


def test_one_click_compares_four_alphas(three_points):
    runs = three_points.panel("runs")
    for _twice in range(2):
        three_points.click(runs.compare)
    assert [(row[0].split(",")[0], row[3]) for row in cells(runs.table)] == [
        ("too small", "unfinished"),
        ("good", "converged"),
        ("overshooting", "converged"),
        ("diverging", "diverged"),
    ]


def test_a_click_on_the_sweep_picks_that_alpha(three_points):
    student = three_points
    student.set("scaled", True)
    sweep = student.panel("sweep")
    assert "limit 2" in legend(sweep.plot)
    assert sweep.hint.text().startswith("Fewest steps: 1, at α = 1.")
    student.drag_on(sweep.plot, (1, 10))
    assert student.status.startswith("Converged by step 1:")


def test_continuing_keeps_the_steps_so_far(three_points):
    student = three_points
    for _step in range(3):
        student.press(Qt.Key.Key_F8)
    before = student.runner.frame.trace.thetas[:5].copy()
    student.type(student.panel("runs").new_alpha, "0.3")
    after = student.runner.frame.trace.thetas
    assert np.array_equal(after[:4], before[:4])
    assert after[4] - after[3] == pytest.approx(3 * (before[4] - before[3]))
    assert student.field("alpha").note.text().startswith("From step 3.")


def test_the_limit_is_right_for_the_optimizer_or_absent(three_points):
    student, alpha = three_points, three_points.field("alpha")
    student.set("optimizer", "Momentum")
    assert alpha.note.text() == "Diverges above 0.6851."
    student.set("optimizer", "Adam")
    assert alpha.note.text() == ""
    student.set("optimizer", "Plain")
    student.set("batch_size", 1)
    assert alpha.note.text() == "" and "B = 1" in worked(student)


def test_the_slider_of_a_fit_by_hand_is_one_undo_step(three_points):
    slider = three_points.panel("by_hand").sliders[0].slider
    three_points.drag(slider, *(QPointF(slider.x_of(w), 5) for w in (0.2, 0.6, 1)))
    assert len(three_points.runner.tries) == 3
    three_points.session.document.undo()
    assert three_points.session.lab.fit_runs.current.start is None


def test_a_comparison_replaces_the_last_one_after_a_change_of_language(three_points):
    for command in ("compare", "language:ko", "compare"):
        three_points.menu(command)
    assert len(three_points.session.lab.fit_runs.kept) == 4


def test_runs_on_other_data_are_listed_but_not_drawn(student):
    def drawn():
        return [key.text for key in student.panel("history").plot.overlay.keys]

    student.run_to_end()
    student.menu("keep")
    student.session.edit("", lambda lab: edits.set_cells(lab, [0], 1, [[9.0]]))
    student.settle()
    assert drawn() == ["α = 0.05 (older data)"]
    student.menu("undo")
    student.menu("example:study-hours")
    assert drawn() == [] and student.panel("history").plot.y_axis.high < 2
    assert cells(student.panel("runs").table)[0][3] == "converged; on 47 houses (42 synthetic)"
    student.menu("example:houses")
    assert drawn() == ["α = 0.05"]


def test_a_sweep_of_batches_offers_the_alpha_whose_j_ends_lowest(student):
    student.open_lab(student.session.lab.with_model(scaled=True).with_run(batch_size=8))
    panel = student.panel("sweep")
    student.settle()
    lowest = min(panel.points, key=lambda point: point.last_cost)
    assert lowest.last_cost == pytest.approx(student.runner.frame.problem.optimum.cost, rel=1e-3)
    assert numbers_in(panel.hint.text()) == [lowest.alpha]
