"""The methods that only large tables take, against SciPy, scikit-learn and NumPy."""

import numpy as np
import pytest
from numpy.polynomial import Legendre
from scipy.optimize import curve_fit, linprog
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from costfit_gui.core.bias_variance.candidates import Candidate
from costfit_gui.core.bias_variance.errors import measure
from costfit_gui.core.bias_variance.fan import fan_of
from costfit_gui.core.bias_variance.sets import resample
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import sweep_degrees
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.exact.absolute import AbsoluteRefits, least_absolute
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.estimates import best_fit_of
from costfit_gui.core.results.folds import folds_of, out_of_fold
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.core.results.wild_rows import wild_rows

X = np.linspace(0, 10, 60_000)
NOISE = np.random.default_rng(0).normal(size=len(X))
DECAY, PEAK = "c + A*exp(-x/t)", "c + A*exp(-(x - m)^2/(2*s^2))"
CURVES = {
    DECAY: lambda x, c, a, t: c + a * np.exp(-x / t),
    PEAK: lambda x, c, a, m, s: c + a * np.exp(-((x - m) ** 2) / (2 * s**2)),
    "c + A*sin(w*x + p)": lambda x, c, a, w, p: c + a * np.sin(w * x + p),
}


def fitted(equation, y, guess="", sigma=None):
    table = Table.of_numbers(x=X, y=y, u=1 + 0 * X if sigma is None else sigma)
    return prepare(
        table,
        ModelSpec((0,), 1, "equation", equation=equation, guess=guess, sigma=None if sigma is None else 2),
    )


@pytest.mark.parametrize(
    ("equation", "truth", "guess", "sigma"),
    [
        (DECAY, (21, 64, 3), "c = 10, A = 50, t = 1", None),
        (DECAY, (21, 64, 3), "", 0.1 + X),
        (DECAY, (21, 640, 40), "", None),
        (PEAK, (4, 300, 6.123, 0.0005), "", None),
        ("c + A*sin(w*x + p)", (1, 2, 2000.3, 1), "", None),
    ],
)
def test_an_equation_and_its_errors_are_those_of_curve_fit(equation, truth, guess, sigma):
    y = CURVES[equation](X, *truth) + NOISE * (1 if sigma is None else sigma)
    right, covariance = curve_fit(CURVES[equation], X, y, truth, sigma, xtol=1e-14, ftol=1e-14)
    found, errors = (
        best_fit_of(fitted(equation, y, guess, sigma)).parameters(),
        np.sqrt(covariance.diagonal()),
    )
    assert np.abs([each.value for each in found] - right) / errors == pytest.approx(0, abs=1e-3)
    assert [each.se for each in found] == pytest.approx(errors, rel=1e-3)


def test_a_narrow_peak_that_a_sample_misses_is_named_as_the_lower_minimum():
    y = CURVES[PEAK](X, 0, 2, 3, 1) + CURVES[PEAK](X, 0, 900, 8.0015, 0.0002) + NOISE
    rival = fitted(PEAK, y, "c = 0, A = 2, m = 3, s = 1").data.doubts.rival
    assert rival.theta[2] == pytest.approx(8.0015, abs=1e-4)


def test_a_pattern_between_neighbouring_rows_is_seen():
    y = CURVES[DECAY](X, 21, 64, 3) + NOISE
    assert not fitted(DECAY, y).data.doubts.has_pattern
    assert fitted(DECAY, y + np.roll(NOISE, 1)).data.doubts.has_pattern


def test_one_row_among_many_is_named_if_it_is_wild_or_has_no_value():
    y = CURVES[DECAY](X, 21, 64, 3) + NOISE
    assert wild_rows(fitted(DECAY, y)) is None
    y[12_345] += 20
    assert wild_rows(fitted(DECAY, y)).rows.tolist() == [12_345]
    with pytest.raises(Refusal, match="guess_undefined") as raised:
        fitted("a*ln(x + b)", y, "a = 1, b = 0")
    assert raised.value.details["rows"] == [1]


@pytest.mark.parametrize(("shape", "intercept"), [("uniform", True), ("uniform", False), ("lognormal", True)])
def test_the_errors_of_resamples_are_those_of_separate_fits(shape, intercept):
    """Some resamples of the skewed x miss the rows that decide the highest degree."""
    x = getattr(np.random.default_rng(1), shape)(size=2500)
    y, spec = np.sin(x) + NOISE[:2500], BiasVarianceSpec(repeats=23, degree=6, intercept=intercept)
    sets = resample(spec, Table.of_numbers(x=x, y=y), ModelSpec((0,), 1))
    fan = fan_of(sets)

    def curve(drawn, degree, at):
        if intercept:
            return Legendre.fit(x[drawn], y[drawn], degree)(at)
        return at * Legendre.fit(x[drawn], y[drawn] / x[drawn], degree - 1, w=x[drawn])(at)

    for errors in sweep_degrees(sets, [1, 3, 6]).errors:
        f, train = np.empty((23, len(x))), []
        for number, drawn in enumerate(map(sets.drawn, range(23))):
            f[number] = curve(drawn, errors.degree, x)
            train.append(np.mean((f[number] - y)[drawn] ** 2))
            f[number, drawn] = np.nan
            if errors.degree == 6:
                assert fan.curves[number] == pytest.approx(curve(drawn, 6, fan.x), rel=1e-6, abs=1e-6)
        tested = ~np.isnan(f).all(axis=0)
        squares = (f - y)[:, tested] ** 2
        assert errors.train == pytest.approx(np.mean(train))
        assert errors.test == pytest.approx(np.nanmean(squares, axis=0).mean())
        assert errors.variance == pytest.approx(np.nanvar(f[:, tested], axis=0).mean())
        assert errors.worst_share == pytest.approx(np.nansum(squares, axis=1).max() / np.nansum(squares))


@pytest.mark.parametrize("scatter", ["normal", "standard_cauchy", "exponential"])
@pytest.mark.parametrize("sigma", [None, 2])
def test_folds_under_absolute_error_are_those_of_whole_linear_programs(scatter, sigma):
    random = np.random.default_rng(2)
    x, u = random.normal(size=2400), random.uniform(0.5, 2, 2400)
    y = np.cos(x) + x * getattr(random, scatter)(size=len(x))
    problem = prepare(
        Table.of_numbers(x=x, y=y, u=u), ModelSpec((0,), 1, degree=3, loss="absolute", sigma=sigma)
    )
    folds = folds_of(problem.data, ResultsSpec(3))
    z, terms = out_of_fold(best_fit_of(problem), folds), PolynomialFeatures(3).fit_transform(x[:, None])
    for is_mine in (folds.of_rows == fold for fold in range(3)):
        bounds = np.outer(problem.data.rows.weighted(1.0 - is_mine), [-1, 1])
        theta = -linprog(-y, A_eq=terms.T, b_eq=np.zeros(4), bounds=bounds).eqlin.marginals
        assert z[is_mine] == pytest.approx(terms[is_mine] @ theta, abs=1e-6)


@pytest.mark.parametrize("digits", [0, 9])
def test_a_refit_reaches_the_least_absolute_error_even_if_it_moves_far_or_rows_tie(digits):
    x = np.round(X[::40], digits)
    y, terms = np.round(x + NOISE[: len(x)], digits), np.linalg.qr(np.vander(x, 3))[0].T
    errors = y - least_absolute(terms, y, None, no_checkpoint) @ terms
    is_kept = errors < 0.3
    theta = AbsoluteRefits(terms, errors, np.ones(len(x)), no_checkpoint).without(
        np.flatnonzero(~is_kept), None
    )
    least = -linprog(-errors[is_kept], A_eq=terms[:, is_kept], b_eq=np.zeros(3), bounds=(-1, 1)).fun
    assert np.abs(errors - theta @ terms)[is_kept].sum() == pytest.approx(least)


@pytest.mark.parametrize("l2", [0.01, 300])
def test_penalised_resamples_are_each_standardised_on_their_own_rows(l2):
    x = np.random.default_rng(2).gamma(4, size=(2500, 2)) + 100
    y = np.sin(x[:, 0]) + x[:, 1] + NOISE[:2500]
    table = Table.of_numbers(u=x[:, 0], v=x[:, 1], y=y)
    sets = resample(BiasVarianceSpec(repeats=3, degree=3, l2=l2), table, ModelSpec((0, 1), 2))
    fan, train = fan_of(sets), []
    for curve, drawn in zip(fan.curves, map(sets.drawn, range(3)), strict=True):
        model = make_pipeline(StandardScaler(), PolynomialFeatures(3), StandardScaler(), Ridge(l2))
        train.append(np.mean((model.fit(x[drawn], y[drawn]).predict(x[drawn]) - y[drawn]) ** 2))
        assert curve == pytest.approx(model.predict(np.c_[fan.x, 0 * fan.x + x[:, 1].mean()]), rel=1e-9)
    assert sweep_degrees(sets, [3, 4]).errors[0].train == pytest.approx(np.mean(train))


@pytest.mark.parametrize(("degree", "l2"), [(0, 0), (3, 0), (3, 50)])
def test_steps_on_large_resamples_are_those_of_plain_descent(degree, l2):
    x, y = X[::24], np.sin(X[::24]) + NOISE[::24]
    sets = resample(BiasVarianceSpec(repeats=3), Table.of_numbers(x=x, y=y), ModelSpec((0,), 1))
    model, train = Candidate(degree, l2, step=25, alpha=0.1), []
    fan = fan_of(sets, model)
    for curve, drawn in zip(fan.curves, map(sets.drawn, range(3)), strict=True):
        scaling = make_pipeline(StandardScaler(), PolynomialFeatures(degree), StandardScaler())
        terms, w, b = scaling.fit_transform(x[drawn, None]), np.zeros(degree + 1), 0.0
        for _step in range(25):
            errors = terms @ w + b - y[drawn]
            w, b = w - 0.1 * (errors @ terms + l2 * w) / len(x), b - 0.1 * errors.mean()
        train.append(np.mean((terms @ w + b - y[drawn]) ** 2))
        assert curve == pytest.approx(scaling.transform(fan.x[:, None]) @ w + b, abs=1e-9)
    assert measure(sets, [model])[0].train == pytest.approx(np.mean(train))


def test_an_equation_on_large_resamples_is_that_of_curve_fit():
    x, y = X[::10], CURVES[DECAY](X[::10], 21, 64, 3) + NOISE[::10]
    sets = resample(
        BiasVarianceSpec(repeats=3, equation=DECAY), Table.of_numbers(x=x, y=y), ModelSpec((0,), 1)
    )
    fan = fan_of(sets)
    for curve, drawn in zip(fan.curves, map(sets.drawn, range(3)), strict=True):
        right = curve_fit(CURVES[DECAY], x[drawn], y[drawn], (21, 64, 3))[0]
        assert curve == pytest.approx(CURVES[DECAY](fan.x, *right), rel=1e-6)
