"""The values of the course's topics 2 to 13, as they are shown."""

import math

import numpy as np
import pytest

from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.costs import cost_at
from costfit_gui.core.models.losses import LogLoss, SquaredErrorOfSigmoid
from costfit_gui.core.models.typed_function import prepare_function
from costfit_gui.core.sigmoid import log_odds, sigmoid
from tests.core.textbook import FIVE_HOUSES, THREE_POINTS, problem_of, sample

TWO_MINIMA = [1, 1, 1, 1, 10], [1, 1, 1, 0, 0]


def final_readout(problem, **run):
    trace = run_to_end(problem, RunSpec(**run))
    return [
        shown(value)
        for value in snapshot_at(trace, trace.steps, convergence=diagnose(trace).convergence).readout
    ]


@pytest.mark.parametrize(
    ("w", "half", "cost"),
    [(1, True, "0"), (0.5, True, "0.5833"), (0, True, "2.3333"), (0.5, False, "1.1667")],
)
def test_topics_2_and_3_the_parabola_in_both_conventions(w, half, cost):
    assert (
        final_readout(problem_of(*THREE_POINTS, intercept=False, half=half), steps=0, start=(w,))[1] == cost
    )


def test_topic_3_the_same_alpha_steps_twice_as_far_to_the_same_minimum():
    half, whole = (problem_of(*FIVE_HOUSES, half=half) for half in (True, False))
    first_steps = [run_to_end(problem, RunSpec(1e-8, 1)).thetas[1] for problem in (half, whole)]
    assert first_steps[1] == pytest.approx(2 * first_steps[0])
    assert whole.optimum.theta == pytest.approx(half.optimum.theta)
    assert stability_limit(whole, RunSpec()).alpha == pytest.approx(
        stability_limit(half, RunSpec()).alpha / 2
    )


def test_topics_4_and_5_one_step_at_once_and_in_sequence():
    problem = problem_of(*THREE_POINTS)
    assert final_readout(problem, alpha=0.1, steps=1) == ["0.4667", "0.2", "0.4704"]
    assert final_readout(problem, alpha=0.1, steps=1, mistake="sequential")[:2] == ["0.4667", "0.1067"]


@pytest.mark.parametrize(("start", "direction"), [(8, -1), (2, 1), (5, 0)])
def test_topic_6_the_slope_sets_the_direction_and_steps_shrink(start, direction):
    trace = run_to_end(prepare_function(PRESETS["parabola"][0]), RunSpec(0.1, 10, False, (start,)))
    moves = np.diff(trace.thetas[:, 0])
    assert set(np.sign(moves)) == {direction}
    assert moves[1:] == pytest.approx(0.8 * moves[:-1])


@pytest.mark.parametrize(
    ("data", "intercept", "limit"),
    [(THREE_POINTS, False, shown(3 / 7)), (THREE_POINTS, True, "0.3606"), (FIVE_HOUSES, True, "5.047e−7")],
)
def test_topic_7_the_limit_of_alpha(data, intercept, limit):
    found = stability_limit(problem_of(*data, intercept=intercept), RunSpec())
    assert (shown(found.alpha), found.is_exact) == (limit, True)


def test_topic_7_log_loss_has_only_a_safe_bound():
    x, y = sample("logistic")
    design = np.vstack([x, np.ones(len(y))])
    found = stability_limit(problem_of(x, y, model="logistic"), RunSpec())
    assert found.alpha == pytest.approx(2 / np.linalg.eigvalsh(design @ design.T / 4 / len(y))[-1])
    assert not found.is_exact


def test_topic_8_scaling():
    unscaled = problem_of(*FIVE_HOUSES)
    assert [shown(value, 6) for value in unscaled.optimum.theta] == ["0.300617", "−149.085"]
    assert final_readout(problem_of(*FIVE_HOUSES, scaled=True)) == ["0.3006", "−149.09", "1691.7"]
    assert final_readout(unscaled, alpha=1e-7, steps=10_000)[2] == "3482.9"
    assert diagnose(run_to_end(unscaled, RunSpec(1e-7, 10_000))).cause == "unscaled"


def test_topic_9_the_start_decides_the_valley():
    left, _peak, right = sorted(np.roots([4, 0, -4, 0.3]))
    well = prepare_function(PRESETS["double-well"][0])
    assert final_readout(well, alpha=0.03, start=(1.6,))[0] == shown(right)
    assert final_readout(well, alpha=0.03, start=(-0.2,))[0] == shown(left)


def test_topics_10_and_11_sigmoid_and_log_loss():
    z, y = np.array([log_odds(0.9), log_odds(0.2)]), np.ones(2)
    assert shown(z[0], 4) == "2.197"
    assert sigmoid(z) == pytest.approx([0.9, 0.2])
    assert [shown(loss) for loss in SquaredErrorOfSigmoid(half=False).values(z, y)] == ["0.01", "0.64"]
    assert [shown(loss) for loss in LogLoss().values(z, y)] == ["0.1054", "1.6094"]


def test_topic_11_the_likelihood_is_e_to_the_minus_m_j():
    x, y = sample("logistic")
    f = 1 / (1 + np.exp(-(0.7 * x[0] - 0.2)))
    cost = cost_at(problem_of(x, y, model="logistic").cost, np.array([0.7, -0.2]))
    assert -len(y) * cost == pytest.approx(math.log(np.where(y == 1, f, 1 - f).prod()))


def test_topic_12_squared_error_on_a_sigmoid_has_two_minima():
    squared = problem_of(*TWO_MINIMA, model="logistic", loss="squared", intercept=False)
    assert final_readout(squared, start=(0,)) == ["−0.1468", "0.1114"]
    assert final_readout(squared, start=(2,)) == ["1.0974", "0.175"]
    assert diagnose(run_to_end(squared, RunSpec())).cause == "local"
    log = problem_of(*TWO_MINIMA, model="logistic", intercept=False)
    assert final_readout(log, start=(0,))[0] == final_readout(log, start=(2,))[0] == "−0.1994"


def test_topic_13_logistic_descent_starts_at_ln_2_and_separable_classes_have_no_minimum():
    trace = run_to_end(problem_of([1, 2, 3, 4], [0, 0, 1, 1], model="logistic"), RunSpec(steps=50))
    assert trace.costs[0] == pytest.approx(math.log(2), rel=1e-15)
    assert diagnose(trace).status == "no_minimum"
