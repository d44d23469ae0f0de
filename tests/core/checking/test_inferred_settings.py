"""What is inferred is the simplest setting that gives the student's numbers."""

import numpy as np
import pytest

from costfit_gui.core.checking.check import check_history
from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.lab.inferred import with_inferred
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.student_history.history import parse_history
from costfit_gui.words.checking.verdict import fix_lines, verdict_sentence
from tests.core.checking.programs import SCALINGS, run
from tests.core.checking.programs import run as run_program
from tests.core.checking.test_reasoning import check
from tests.core.textbook import as_text, problem_of, sample

LINE = (
    np.array([[1.4, 2.2, 5.0, 3.9, 1.5, 3.2, 3.4, 1.8, 4.7]]),
    np.array([4.6, 6.2, 13.3, 10.4, 5.3, 7.7, 9.9, 5.1, 12.4]),
)


def table(rows, form, first_label=0):
    return as_text(rows, "step,J,w,b", form, range(first_label, 999))


def by_hand(start, steps):
    """Each step goes on from w and b as they were written down, with two decimals."""
    rows = []
    for _step in range(steps):
        row, following = run(*LINE, 0.02, 1, start=start)
        rows.append(row)
        start = following[1:].round(2)
    return np.array(rows)


@pytest.mark.parametrize("alpha", [0.02, None])
@pytest.mark.parametrize("steps", [range(2, 61, 2), range(15, 200, 15), [1, 50, 100, 150, 200]])
def test_epochs_out_of_a_total_are_steps(steps, alpha):
    rows = run(*LINE, 0.02, 200)
    line = "Epoch {}/200 - loss: {:.4f} - w: {:.4f} - b: {:.4f}"
    finding = check(LINE, "\n".join(line.format(step, *rows[step]) for step in steps), RunSpec(alpha))
    assert (finding.outcome, finding.run.alpha, finding.inferred.start) == ("match", 0.02, None)


@pytest.mark.parametrize("model", ["linear", "logistic"])
@pytest.mark.parametrize("form", [".3f", ".5f", ".8f", ""])
@pytest.mark.parametrize("alpha", [0.02 * 15 / 14, 1 / 60])
def test_an_inferred_alpha_keeps_the_digits_that_the_match_needs(alpha, form, model):
    data = LINE if model == "linear" else sample(model)
    text = table(run(*data, alpha, 30, is_logistic=model == "logistic"), form)
    finding = check(data, text, model=model)
    assert finding.outcome == "match" and finding.inferred.alpha == pytest.approx(alpha, rel=0.005)
    told = float(verdict_sentence(finding).split()[2])
    typed = check(data, text, RunSpec(told), model=model)
    assert typed.outcome == "match" and typed.is_rough == finding.is_rough


def test_a_long_alpha_is_found_from_any_start():
    finding = check(LINE, table(run(*LINE, 1 / 70, 30, start=[0.4967, -0.1383]), ".6f"))
    assert finding.outcome == "match" and finding.inferred.alpha == pytest.approx(1 / 70, rel=1e-4)


@pytest.mark.parametrize(("header", "step"), [("step,J", 1), ("step,J,w,b", 35)])
def test_a_round_alpha_beats_a_long_one_under_another_scaling(header, step):
    # Here descent is along one axis from the start, as it is with z-scores.
    x = LINE[0]
    curvatures, axes = np.linalg.eigh(np.array([[np.mean(x**2), x.mean()], [x.mean(), 1]]))
    w, b = 4 * axes[:, curvatures.argmin()]
    data = x, w * x[0] + b
    rows = run(*data, 0.05, 12 * step)[step::step, : header.count(",")]
    finding = check(data, as_text(rows, header, ".4f", range(step, 999, step)))
    assert (finding.outcome, finding.inferred.alpha, finding.inferred.start) == ("match", 0.05, None)


@pytest.mark.parametrize("first_label", [0, 1])
@pytest.mark.parametrize(("start", "inferred"), [((0, 0), None), ((1, 1), (1, 1)), ((0.5, -1), (0.5, -1))])
def test_a_table_rounded_by_hand_starts_at_its_printed_start(start, inferred, first_label):
    finding = check(LINE, table(by_hand(start, 7), ".2f", first_label), RunSpec(0.02))
    assert (finding.outcome, finding.first_step, finding.inferred.start) == ("match", 0, inferred)


def test_a_table_rounded_by_hand_may_leave_out_its_start():
    finding = check(LINE, table(by_hand((0, 0), 7)[1:], ".2f", 1), RunSpec(0.02))
    assert (finding.outcome, finding.first_step, finding.inferred.start) == ("match", 1, None)


def test_an_inferred_scaling_is_taken_over_whatever_the_column_is_called():
    x, y = np.array([30.0, 45, 50, 80, 120]), np.array([1.0, 2, 2.5, 4, 5.5])
    lab = Lab(Table.of_numbers(**{"size [m2]": x, "y": y}), model=ModelSpec((0,), 1))
    problem = prepare(lab.table, lab.model)
    history = parse_history(as_text(run_program(((x - 30) / 90)[None], y, 0.3, 12, []), "J,w,b", ".8f"))
    finding = check_history(problem, RunSpec(0.3), history, trusted=("alpha", "start"))
    scaled = with_inferred(lab, finding, problem.data.selection.training)
    assert scaled.table.columns[scaled.model.x[0]].values == pytest.approx((x - 30) / 90)


def checked(x, y, text, alpha):
    problem = problem_of(x, y, scaled=True)
    return check_history(problem, RunSpec(alpha), parse_history(text), trusted=["alpha"])


def test_a_scaling_that_gives_every_digit_comes_before_rounding():
    x, y = sample("linear", 2000)
    rows = run(np.array([SCALINGS["zscore-sample"](x[0])]), y, 0.02, 900)[::100, :1]
    finding = checked(x, y, as_text(rows, "step,J", ".10g", range(0, 999, 100)), 0.02)
    assert (finding.outcome, finding.is_rough, finding.inferred.scaling.way) == (
        "match",
        False,
        "zscore-sample",
    )


def test_a_right_w_is_not_marked_wrong_under_a_scaling_that_the_program_never_used():
    rows = run(*LINE, 0.001, 51, ["b-not-averaged"])
    rows = np.column_stack([rows[:-1, 0], rows[1:, 1:]])[::10]
    finding = checked(*LINE, as_text(rows, "step,J,w,b", ".6f", range(0, 99, 10)), 0.001)
    assert [cell.name for cell in finding.cells if cell.differs] == ["b"]


def test_the_fix_for_several_inputs_gives_a_derivative_for_each():
    x, y = sample("linear", 30, inputs=3)
    rows = run(np.array([SCALINGS["zscore"](each) for each in x]), y, 0.001, 8, ["no-average"])
    finding = checked(x, y, as_text(rows, "step,J,w1,w2,w3,b", ".6f", range(99)), 0.001)
    assert fix_lines(finding) == ["dw, db = X.T @ (f - y) / m, np.mean(f - y)"]


@pytest.mark.parametrize(
    ("count", "alpha", "every"), [(1500, 0.3, 100), (1500, 0.015, 1000), (30_000, 0.05, 100)]
)
@pytest.mark.parametrize("header", ["step,J,w1,w2,b", "step,J"])
def test_alpha_is_inferred_from_rows_that_are_far_apart_on_a_large_table(count, alpha, every, header):
    x, y = sample("logistic", count, inputs=2)
    scaled = np.array([SCALINGS["zscore"](each) for each in x])
    rows = run(scaled, y, alpha, 3 * every, is_logistic=True)[::every, : header.count(",")]
    history = parse_history(as_text(rows, header, ".7f", range(0, 9999, every)))
    finding = check_history(problem_of(x, y, model="logistic", scaled=True), RunSpec(), history, trusted=())
    assert (finding.outcome, finding.inferred.alpha) == ("match", alpha)


@pytest.mark.parametrize(("bug", "factors"), [("no-average", [9, 9]), ("sequential", [])])
def test_rows_ten_steps_apart_say_nothing_false_of_a_single_step(bug, factors):
    rows, problem = run(*LINE, 0.001, 50, [bug])[::10], problem_of(*LINE, scaled=False)
    history = parse_history(as_text(rows, "step,J,w,b", ".6f", range(0, 99, 10)))
    finding = check_history(problem, RunSpec(0.001), history, trusted=["alpha"])
    assert finding.mistake == bug
    assert [each.factor for each in finding.part_verdicts.steps if each.is_right is False] == factors
