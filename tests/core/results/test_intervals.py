"""Intervals of derived quantities."""

import numpy as np
import pytest
from scipy import stats

from costfit_gui.core.data.table import Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.derived import derived_estimates
from costfit_gui.core.results.estimates import best_fit_of
from costfit_gui.core.results.spec import Definition

X = np.arange(8.0)
Y = 2 * X + np.random.default_rng(0).normal(0, 1, 8)
LINE, REACH = stats.linregress(X, Y), stats.t.ppf(0.975, 6)


def last_of(*texts):
    fit = best_fit_of(prepare(Table.of_numbers(x=X, y=Y), ModelSpec((0,), 1)))
    return derived_estimates(fit, tuple(map(Definition.of, texts)))[-1]


def test_a_monotone_function_of_one_parameter_transforms_its_interval():
    w = LINE.slope + REACH * LINE.stderr * np.array([1, -1])
    found = last_of("c = 3", "u = exp(w)", "v = c/(u + w)")
    assert [found.low, found.high] == pytest.approx(3 / (np.exp(w) + w))


@pytest.mark.parametrize("formula", ["1/b", "b^2", "sqrt(b + 0.5)", "exp(w + b)"])
def test_any_other_interval_is_symmetric(formula):
    assert REACH * LINE.intercept_stderr > abs(LINE.intercept) + 0.5
    found = last_of(f"u = {formula}")
    assert [found.low, found.high] == pytest.approx(found.value + REACH * found.se * np.array([-1, 1]))
