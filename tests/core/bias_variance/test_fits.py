"""The bulk solvers against scikit-learn, exact fractions and the Fit workspace."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from costfit_gui.core.bias_variance import fitting
from costfit_gui.core.bias_variance.candidates import Candidate
from costfit_gui.core.bias_variance.errors import measure
from costfit_gui.core.bias_variance.fan import fan_of
from costfit_gui.core.bias_variance.sets import resample, sample_table, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import sweep_degrees
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec


def bootstrap(inputs, y, model="linear", **settings):
    inputs = np.atleast_2d(inputs)
    table = Table.of_numbers(**{f"x{n}": values for n, values in enumerate(inputs)}, y=y)
    columns = ModelSpec(x=tuple(range(len(inputs))), y=len(inputs), model=model)
    return resample(BiasVarianceSpec(**settings), table, columns)


def pipeline(degree, model):
    terms = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(StandardScaler(), terms, StandardScaler(), model)


@pytest.mark.parametrize("spacing", ["even", "random"])
@pytest.mark.parametrize(("degree", "l2"), [(1, 5), (3, 1e-6), (9, 0.01), (15, 1), (15, 1e-4)])
def test_ridge_agrees_with_scikit_learn(spacing, degree, l2):
    sets = simulate(BiasVarianceSpec(spacing=spacing, degree=degree, l2=l2, points=12, repeats=4))
    fan, training_errors = fan_of(sets), []
    for number, curve in enumerate(fan.curves):
        x, y = (column.values for column in sample_table(sets, number)[0].columns)
        oracle = pipeline(degree, Ridge(l2, solver="svd")).fit(x[:, None], y)
        assert curve == pytest.approx(oracle.predict(fan.x[:, None]), rel=1e-7, abs=1e-8)
        training_errors.append(np.mean((oracle.predict(x[:, None]) - y) ** 2))
    assert measure(sets, [Candidate(degree, l2)])[0].train == pytest.approx(np.mean(training_errors))


@pytest.mark.parametrize("l2", [0, 0.5])
@pytest.mark.parametrize(("model", "rows"), [("linear", 120), ("logistic", 120), ("logistic", 400)])
def test_out_of_bag_errors_agree_with_scikit_learn(model, rows, l2):
    random = np.random.default_rng(1)
    inputs = random.normal(size=(2, rows)) * [[1], [50]] + [[0], [2000]]
    y = inputs[0] + 2 * random.normal(size=rows)
    y = (y > 0) * 1.0 if model == "logistic" else y
    sets = bootstrap(inputs, y, model, repeats=6)
    predictions, train = np.full((6, rows), np.nan), []
    for number in range(6):
        drawn = sets.drawn(number)
        if model == "logistic":
            solver = LogisticRegression(C=1 / (l2 or 1e-12), solver="newton-cholesky", tol=1e-12)
            f = pipeline(2, solver).fit(inputs.T[drawn], y[drawn]).predict_proba(inputs.T)[:, 1]
            train.append(log_loss(y[drawn], f[drawn]))
        else:
            f = pipeline(2, Ridge(l2, solver="svd")).fit(inputs.T[drawn], y[drawn]).predict(inputs.T)
            train.append(np.mean((f - y)[drawn] ** 2))
        predictions[number] = f
        predictions[number, drawn] = np.nan
    tested = ~np.isnan(predictions).all(axis=0)
    f, y = predictions[:, tested], y[tested]
    losses = -np.log(np.where(y, f, 1 - f)) if model == "logistic" else (f - y) ** 2

    (errors,) = measure(sets, [Candidate(2, l2)])
    assert errors.train == pytest.approx(np.mean(train))
    assert errors.test == pytest.approx(np.nanmean(losses, axis=0).mean())
    if model == "linear":
        assert errors.parts == pytest.approx(
            {
                "bias_squared_plus_noise": np.mean((np.nanmean(f, axis=0) - y) ** 2),
                "variance": np.nanvar(f, axis=0).mean(),
            }
        )
    else:
        assert errors.parts == {}


def curve_in_fit(table, model, x):
    problem = prepare(table, model)
    return problem.data.predict(problem.optimum.theta, x[None])


@pytest.mark.parametrize(
    "settings",
    [
        {"degree": 0},
        {"degree": 15},
        {"degree": 9, "l2": 0.3, "spacing": "random"},
        {"degree": 12, "points": 5},
        {"degree": 4, "points": 2},
        {"degree": 7, "points": 4, "spacing": "random"},
        {"degree": 12, "x_range": (2000, 2024), "truth": "sin(x/4)"},
    ],
)
def test_a_sample_sent_to_fit_gives_the_same_curve(settings):
    sets = simulate(BiasVarianceSpec(repeats=70, **settings))
    fan = fan_of(sets)
    assert fan.curves[63] == pytest.approx(curve_in_fit(*sample_table(sets, 63), fan.x), rel=1e-6, abs=1e-6)


def test_a_logistic_curve_is_the_one_that_fit_finds():
    random = np.random.default_rng(0)
    x = random.normal(size=60)
    words = Column.of_cells("result", np.where(x + random.normal(size=60) > 0, "pass", "fail").tolist())
    model = ModelSpec(x=(1,), y=0, model="logistic", swapped=(0,))
    sets = resample(
        BiasVarianceSpec(repeats=3, degree=1, l2=0.1), Table.of([words, Column("hours", x)]), model
    )
    fan = fan_of(sets)
    assert fan.mean[0] > 0.5 > fan.mean[-1]
    rows = sets.rows.pick(sets.drawn(2))
    resampled = Table.of_numbers(x=rows.inputs[0], y=rows.y)
    expected = curve_in_fit(resampled, ModelSpec(x=(0,), y=1, model="logistic", l2=0.1), fan.x)
    assert fan.curves[2] == pytest.approx(expected, abs=1e-6)


def exact_training_error(x, y, degree):
    """Gram–Schmidt in fractions."""
    x, residuals, basis = [Fraction(v) for v in x], [Fraction(v) for v in y], []

    def without(vector, other):
        share = sum(a * b for a, b in zip(vector, other, strict=True)) / sum(b * b for b in other)
        return [a - share * b for a, b in zip(vector, other, strict=True)]

    for power in range(degree + 1):
        term = [v**power for v in x]
        for other in basis:
            term = without(term, other)
        if any(term):
            basis.append(term)
            residuals = without(residuals, term)
    return float(sum(r * r for r in residuals) / len(x))


AWKWARD_X = {
    "years": np.arange(2000.0, 2025),
    "clusters": np.concatenate([np.arange(12.0), 1e5 + np.arange(12)]),
    "repeats": np.repeat([1.0, 2, 3, 5, 1000], 5),
    "outlier": np.append(np.arange(24.0), 1e5),
    "few": np.arange(4.0),
}


@pytest.mark.parametrize("name", AWKWARD_X)
def test_training_error_is_exact_and_never_rises(name):
    x = AWKWARD_X[name]
    y = np.random.default_rng(0).integers(100, size=len(x))
    sets = bootstrap(x, y, repeats=2, seed=1)
    errors = [errors.train for errors in sweep_degrees(sets).errors]
    assert errors == sorted(errors, reverse=True)
    for degree in (2, 8, 15):
        exact = [exact_training_error(x[d], y[d].tolist(), degree) for d in map(sets.drawn, range(2))]
        assert errors[degree] == pytest.approx(np.mean(exact), rel=1e-6)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4), st.integers(0, 1)), min_size=4, max_size=25),
    st.sampled_from([1e-12, 1e-6, 0.1]),
    st.sampled_from([1e-40, 1, 1e40]),
    st.sampled_from(["linear", "logistic"]),
    st.sampled_from([0, 0, 1e-300, 1, 1e12]),
)
def test_any_table_gives_finite_numbers(rows, gap, unit, model, l2):
    coarse, fine, y = np.array([(0, 0, 0), (3, 0, 1), *rows], dtype=float).T
    sets = bootstrap((coarse + gap * fine) * unit, y * unit, model, repeats=4, degree=15, l2=l2)
    sweep = sweep_degrees(sets, (0, 1, 2, 5, 14, 15))
    assert np.isfinite([[e.train, e.test, e.total] for e in sweep.errors]).all()
    assert np.isfinite(fan_of(sets).curves).all()
    if not l2:
        train = np.array([errors.train for errors in sweep.errors])
        assert np.all(np.diff(train) <= (1e-9 if model == "logistic" else 0))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("shape", ["normal", "exponential", "lognormal"])
def test_resamples_of_classes_that_share_a_basis_fit_as_they_do_alone(monkeypatch, shape, intercept):
    random = np.random.default_rng(2)
    x = getattr(random, shape)(size=400)
    sets = bootstrap(x, 3 * (x - 1) > random.logistic(size=400), "logistic", repeats=8, intercept=intercept)
    models = [Candidate(degree, l2) for l2 in (0, 1e-3, 10)[: 1 + 2 * intercept] for degree in range(5)]
    shared = measure(sets, models)
    monkeypatch.setattr(fitting, "MANY_CLASSED_ROWS", 400)
    for one, alone in zip(shared, measure(sets, models), strict=True):
        assert (one.train, one.test) == pytest.approx((alone.train, alone.test), rel=1e-6)


@pytest.mark.parametrize("rows", [30, 400])
def test_separable_classes_are_counted_and_a_penalty_settles_them(rows):
    x = np.linspace(0, 29, rows)
    sets = bootstrap(x, x > 14, "logistic", repeats=20)
    plain, penalised = measure(sets, [Candidate(1, 0), Candidate(1, 1)])
    assert (plain.unsettled, plain.train) == (20, 0)
    assert penalised.unsettled == 0 < penalised.train


@pytest.mark.parametrize("rows", [100, 1000])
def test_a_set_that_newtons_method_does_not_finish_is_counted(rows, monkeypatch):
    x, noise = np.random.default_rng(0).logistic(size=(2, rows))
    sets = bootstrap(x, x > noise, "logistic", repeats=20)
    assert measure(sets, [Candidate(1, 0)])[0].unsettled == 0
    monkeypatch.setattr("costfit_gui.core.bias_variance.solvers.NEWTON_STEPS", 2)
    monkeypatch.setattr("costfit_gui.core.bias_variance.reweighted_classes.MOST_STEPS", 1)
    assert measure(sets, [Candidate(1, 0)])[0].unsettled == 20


def test_rows_held_out_in_fit_cannot_change_the_study():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    model = ModelSpec(x=(0,), y=1, test_fraction=0.25)
    spec = BiasVarianceSpec(repeats=10)
    sets = resample(spec, Table.of_numbers(x=x, y=y), model)
    held_out = np.isin(np.arange(40), sets.selection.test.indices)
    changed = resample(spec, Table.of_numbers(x=x + 9 * held_out, y=y - 9 * held_out), model)
    assert sweep_degrees(changed) == sweep_degrees(sets)
    assert sweep_degrees(resample(spec, changed.table, replace(model, test_fraction=0))) != sweep_degrees(
        sets
    )
