import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, log_expit

from costfit_gui.core.costs import BLOCK, cost_at
from costfit_gui.core.losses import LogLoss, SquaredError, SquaredErrorOfSigmoid
from tests.core.textbook import problem_of, sample

LOSSES = [SquaredError(), SquaredError(1), SquaredErrorOfSigmoid(), SquaredErrorOfSigmoid(1), LogLoss()]
MODELS = [{"model": "linear"}, {"model": "logistic"}, {"model": "logistic", "loss": "squared"}]


@given(
    st.sampled_from(MODELS),
    st.fixed_dictionaries(
        {
            "degree": st.integers(1, 3),
            "intercept": st.booleans(),
            "scaled": st.booleans(),
            "half": st.booleans(),
            "l2": st.sampled_from([0, 0.5, 20]),
        }
    ),
    st.integers(0, 999),
)
def test_every_gradient_is_the_numerical_derivative(model, settings, seed):
    problem = problem_of(*sample(model["model"], inputs=1 + seed % 2, seed=seed), **model, **settings)
    theta = np.random.default_rng(seed).normal(0, 0.3, len(problem.names))
    nudges = 1e-6 * np.eye(len(theta))
    numerical = (problem.rows.values(theta + nudges) - problem.rows.values(theta - nudges)) / 2e-6
    for cost in problem.cost, problem.rows:
        assert cost.gradient(theta) == pytest.approx(numerical, abs=1e-7 * np.abs(numerical).max() + 1e-9)
    assert cost_at(problem.cost, theta) == pytest.approx(cost_at(problem.rows, theta), rel=1e-12)


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
@pytest.mark.parametrize("y", [0.0, 1.0])
def test_the_curvature_bound_is_true_and_tight(loss, y):
    z = np.linspace(-8, 8, 16_001)
    curvature = np.abs(np.gradient(loss.slopes(z, np.full(len(z), y)), z)).max()
    assert 0.999 * loss.largest_curvature < curvature <= loss.largest_curvature * (1 + 1e-9)


@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6) | st.floats(-120, 120), st.booleans()), min_size=1, max_size=16)
)
def test_log_loss_is_exact_for_any_z(rows):
    z, y = np.array(rows, float).T
    losses, slopes = -log_expit(np.where(y, z, -z)), np.where(y, -expit(-z), expit(z))
    exactly = {"rel": 1e-12, "abs": 1e-300}
    assert LogLoss().losses(z, y) == pytest.approx(losses, **exactly)
    assert LogLoss().slopes(z, y) == pytest.approx(slopes, **exactly)
    total, fast_slopes = LogLoss().total_and_slopes(z.copy(), y)
    assert (total, *fast_slopes) == pytest.approx((losses.sum(), *slopes), **exactly)


@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_the_sketch_of_a_large_table_is_close_to_its_cost(inputs):
    problem = problem_of(*sample("logistic", BLOCK + 999, inputs), model="logistic", scaled=True)
    thetas = problem.optimum.theta * np.array([[0.3], [1], [1.5]])
    assert problem.sketch.size < problem.cost.size / 5
    assert problem.sketch.values(thetas) == pytest.approx(problem.cost.values(thetas), rel=0.02)
