"""Absolute error, typed losses, and rows that weigh 1/σ²."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize
from sklearn.linear_model import QuantileRegressor

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.lab.equations import with_loss_formula
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.files.examples import example_lab
from tests.core.textbook import problem_of, sample


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([5, 40, 300]), st.integers(1, 3), st.booleans())
def test_the_least_absolute_error_is_scikit_learns(seed, rows, inputs, scaled):
    x, y = sample("linear", rows, inputs, seed)
    oracle = QuantileRegressor(alpha=0).fit(x.T, y)
    found = problem_of(x, y, loss="absolute", scaled=scaled).optimum
    assert found.cost == pytest.approx(np.abs(oracle.predict(x.T) - y).mean(), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize(
    ("formula", "loss"),
    [("(f - y)^4", lambda r: r**4), ("ln(1 + (f - y)^2)", lambda r: np.log1p(r**2))],
)
def test_a_run_on_a_typed_loss_ends_at_scipys_minimum(formula, loss):
    x, y = sample("linear", 80)
    best = optimize.minimize(lambda t: loss(t[0] * x[0] + t[1] - y).mean(), np.polyfit(x[0], y, 1), tol=1e-12)
    trace = run_to_end(problem_of(x, y, loss="typed", loss_formula=formula), RunSpec())
    assert trace.ending == "arrived" and trace.thetas[-1] == pytest.approx(best.x, rel=2e-3)


@pytest.mark.parametrize(
    ("formula", "loss", "half"),
    [
        ("(y - f)^2", None, False),
        ("(f-y)²/2", None, True),
        ("abs(y - f)", "absolute", True),
        ("(f-y)^4", "typed", True),
    ],
)
def test_a_typed_loss_that_is_known_is_taken_as_that(formula, loss, half):
    model = with_loss_formula(example_lab("houses"), formula).model
    assert (model.loss, model.half) == (loss, half)


def weighted(sigma):
    x, y = sample("linear", len(sigma))
    return x[0], y, prepare(Table.of_numbers(x=x[0], y=y, s=sigma), ModelSpec((0,), 1, sigma=2))


@pytest.mark.parametrize("unit", [1e-6, 1, 1e5])
def test_uncertainties_give_weighted_least_squares(unit):
    sigma = unit * np.random.default_rng(4).uniform(0.2, 3, 30)
    x, y, problem = weighted(sigma)
    oracle = sm.WLS(y, np.column_stack([x, np.ones(30)]), sigma**-2).fit()
    record = results_and_record(problem, ResultsSpec(folds=0), 0.5)[1]
    assert [each.estimate.value for each in record.parameters] == pytest.approx(oracle.params)
    assert [each.estimate.se for each in record.parameters] == pytest.approx(oracle.bse)
    assert record.scores["training"]["reduced_chi_squared"] == pytest.approx(oracle.scale)
    assert run_to_end(problem, RunSpec()).ending == "arrived"


def test_an_uncertainty_of_zero_is_refused():
    with pytest.raises(Refusal, match="sigma"):
        weighted([1, 1, 0, 1])
