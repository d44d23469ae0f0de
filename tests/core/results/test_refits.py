"""Folds and sweeps that share one design give the minima that fits from the beginning give."""

from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy.optimize import least_squares, lsq_linear
from sklearn.linear_model import QuantileRegressor

from costfit_gui.core.data.table import Table
from costfit_gui.core.models.costs import SquaredCost
from costfit_gui.core.models.exact.absolute import least_absolute
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import no_checkpoint
from costfit_gui.core.results import all_degrees
from costfit_gui.core.results.choosing import candidates
from costfit_gui.core.results.folds import folds_of, refits_for
from costfit_gui.core.results.nearby import nearby_minimum
from costfit_gui.core.results.spec import ResultsSpec

KINDS = [
    *({"loss": loss} for loss in ("squared", "absolute", "huber", "relative", "typed")),
    {"loss": "absolute", "sigma": 5},
    {"loss": "huber", "sigma": 5},
    {"sigma": 5, "l1": 3, "half": False},
    *({"model": "logistic", "y": 3, "l1": l1} for l1 in (0, 2)),
    *({"model": "softmax", "y": 4, "l1": l1} for l1 in (0, 2)),
]
SCALINGS = [{}, {"scaled": False}, {"scaling": "terms"}, {"scaling": "terms-sample"}, {"intercept": False}]


def table():
    random = np.random.default_rng(3)
    u, v, noise = random.uniform(1, 3, 150), random.uniform(2, 7, 150), random.logistic(size=150)
    z = u * v / 3 - u
    classes = {"two": 1.0 * (z + noise > 1), "three": 1.0 * np.digitize(z + noise, [0, 2])}
    return Table.of_numbers(u=u, v=v, y=9 + z + noise / 3, **classes, sigma=random.uniform(0.5, 2, 150))


def centred(z):
    return z - z.mean(axis=0) if z.ndim > 1 else z


@pytest.mark.parametrize("scaling", SCALINGS, ids=str)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_refits_are_the_fits_of_each_fold_alone(kind, scaling):
    spec = ModelSpec(**{"x": (0, 1), "y": 2, "degree": 2} | kind | scaling)
    problem = prepare(table(), spec)
    selection, folds = problem.data.selection, folds_of(problem.data, ResultsSpec(5))
    rows, refits = selection.training, refits_for(problem, folds, no_checkpoint)
    for model in (spec, replace(spec, l2=0.01), replace(spec, l2=0.1)):
        assert refits.minimum(model) is not None
        z, is_done = refits.out_of_fold()
        assert is_done.all()
        is_out = folds.of_rows == 1
        for found, is_fitted, is_scored in ((refits.scores(), ..., ...), (z, ~is_out, is_out)):
            features, theta = kind_of(model).fit(rows.pick(is_fitted), selection, model, no_checkpoint).best
            expected = features.scores(theta, rows.inputs[:, is_scored])
            assert centred(found[:, is_scored] if z.ndim > 1 else found[is_scored]) == pytest.approx(
                centred(expected), abs=1e-6
            )


@pytest.mark.parametrize("formula", ["abs(f - y)", "ln(1 + (f - y)^2)"])
def test_a_typed_loss_that_may_have_several_minima_is_not_refitted(formula):
    problem = prepare(table(), ModelSpec((0, 1), 2, loss="typed", loss_formula=formula))
    assert refits_for(problem, None, no_checkpoint) is None


@pytest.mark.parametrize("loss", ["squared", "huber", "relative"])
def test_the_nearby_minimum_of_an_equation_is_that_of_scipy(loss):
    x = np.linspace(0, 9, 200)
    y = 21 + 55 * np.exp(-0.4 * x) + np.random.default_rng(0).standard_t(3, 200)
    spec = ModelSpec((0,), 1, "equation", equation="c + A*exp(-k*x)", loss=loss)
    problem = prepare(Table.of_numbers(x=x, y=y), spec)
    rows = problem.data.selection.training.pick(np.arange(200) % 3 > 0)
    level = np.log if loss == "relative" else np.positive

    def errors(values):
        return level(values[0] + values[1] * np.exp(-values[2] * rows.inputs[0])) - level(rows.y)

    tight = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
    right = least_squares(errors, (21, 55, 0.4), **tight)
    if loss == "huber":
        delta = 1.4826 * np.median(np.abs(right.fun - np.median(right.fun)))
        right = least_squares(errors, right.x, loss="huber", f_scale=delta, **tight)
    predictor, theta = nearby_minimum(problem, rows, no_checkpoint)
    assert predictor.to_data_units @ theta == pytest.approx(right.x, rel=1e-6)


@pytest.mark.parametrize("strength", [1e-6, 0.1, 100, 1e9])
@pytest.mark.parametrize("rows", [4, 60, 3000])
def test_absolute_error_with_a_ridge_meets_the_conditions_of_a_minimum(rows, strength):
    """The rows on the fit must balance the others and the penalty, with forces within their weights."""
    random = np.random.default_rng(rows)
    design, weights = random.normal(size=(6, rows)), random.uniform(0.2, 5, rows)
    y = design[0] + random.standard_t(2, rows)
    ridge = SquaredCost(strength**0.5 * np.eye(6), np.zeros(6))
    theta = least_absolute(design, y, weights, no_checkpoint, ridge)
    errors = y - theta @ design
    is_on = np.abs(errors) < 1e-7
    left = strength * theta - design[:, ~is_on] @ (weights * np.sign(errors))[~is_on]
    if is_on.any():
        left = lsq_linear(design[:, is_on], left, (-weights[is_on], weights[is_on]), "bvls").fun
    assert left == pytest.approx(0, abs=1e-6)


def test_absolute_error_on_many_terms_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    x = random.normal(size=(40, 900))
    y = x.sum(axis=0) + random.standard_t(2, 900)
    expected = QuantileRegressor(alpha=0, fit_intercept=False).fit(x.T, y).coef_
    assert least_absolute(x, y, None, no_checkpoint) == pytest.approx(expected, abs=1e-7)


def test_many_classes_try_fewer_degrees(monkeypatch):
    monkeypatch.setattr("costfit_gui.core.results.choosing.MOST_VALUES", 150 * 20**2)
    monkeypatch.setattr("costfit_gui.core.results.choosing.MOST_PARAMETERS", 20)
    fits = (prepare(table(), ModelSpec((0, 1), *each, l2=1)) for each in ((3, "logistic"), (4, "softmax")))
    assert [len(list(candidates(fit, ResultsSpec(), "degree"))) for fit in fits] == [5, 3]


def test_an_equation_on_few_noisy_rows_reaches_the_nearby_minimum_by_halved_steps():
    random = np.random.default_rng(4)
    x = random.uniform(-1.5, 1.5, 20)
    y = 20 + np.exp(0.8 * x) + random.normal(size=20)
    problem = prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, "equation", equation="a + c*exp(k*x)"))
    start, reached = problem.in_data_units(problem.optimum), 0
    for kept in (np.arange(20) % 10 != fold for fold in range(10)):
        if best := nearby_minimum(problem, problem.data.selection.training.pick(kept), no_checkpoint):
            right = least_squares(lambda p, kept=kept: (p[0] + p[1] * np.exp(p[2] * x) - y)[kept], start)
            reached += 1
            assert np.sum((best[0].scores(best[1], x[None]) - y)[kept] ** 2) == pytest.approx(2 * right.cost)
    assert reached == 10


@pytest.mark.parametrize(("inputs", "scaled", "offset"), [(1, True, 0), (1, False, 2000), (2, True, 1e6)])
def test_all_degrees_at_once_agree_with_a_fit_of_each(inputs, scaled, offset, monkeypatch):
    x = np.random.default_rng(1).uniform(size=(inputs + 1, 300))
    columns = {f"x{n}": each + offset for n, each in enumerate(x[1:])}
    table = Table.of_numbers(**columns, y=offset + np.sin(4 * x[1]) + x[0])
    problem = prepare(table, ModelSpec(tuple(range(inputs)), inputs, scaled=scaled))
    if scaled:
        assert all_degrees.scores_by_degree(
            problem, [1, 5], folds_of(problem.data, ResultsSpec()), lambda: None
        )
    at_once = list(candidates(problem, ResultsSpec(), "degree"))
    monkeypatch.setattr(all_degrees, "MOST_VALUES_AT_ONCE", 0)
    alone = list(candidates(problem, ResultsSpec(), "degree"))
    assert np.array(list(map(astuple, at_once))) == pytest.approx(
        np.array(list(map(astuple, alone))), rel=1e-6
    )
