"""The search finds the right minimum, gives it in its usual form, and says when it is unsure."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.words.results.parameters import cautions, obstacle_sentence

NAMES = {name: getattr(np, name) for name in ("exp", "sin", "cos", "cosh", "sqrt", "pi")}
NAMES |= {"erfc": np.vectorize(math.erfc), "min": np.minimum, "max": np.maximum, "asin": np.arcsin}
PEAK, WAVE = "c + A*exp(-(x - m)^2/(2*s^2))", "c + A*sin(w*x + p)"
TWO_DECAYS = "a*exp(-x/t1) + b*exp(-x/t2)"
LAWS = {
    "hundreds of cycles": (WAVE, np.linspace(0, 10, 6000), {"c": 1, "A": 2, "w": 211.3, "p": -2.5}),
    "evenly spaced wave": (WAVE, np.arange(40.0), {"c": 1, "A": 2, "w": 0.7, "p": 3.0}),
    "fewer than two rows a cycle": (
        WAVE,
        np.random.default_rng(0).uniform(0, 200, 45),
        {"c": 1, "A": 5, "w": 1.9, "p": 1},
    ),
    "origin among the years": (
        "c + A*sin(2*pi*(x - t0)/P)",
        np.arange(1950.0, 2020),
        {"c": 80, "A": 70, "t0": 1957.4, "P": 10.8},
    ),
    "narrow peak": (PEAK, np.linspace(10, 90, 8000), {"c": 40, "A": 800, "m": 61.23, "s": 0.03}),
    "fano": (
        "c + A*(q + (x - m)/g)^2/(1 + ((x - m)/g)^2)",
        np.linspace(59.9, 60.4, 120),
        {"c": 0.3, "A": 1.1, "q": -2.8, "m": 60.15, "g": 0.02},
    ),
    "dip": (PEAK, np.linspace(0, 9, 80), {"c": 4, "A": -3, "m": 2, "s": 0.4}),
    "joules": ("A*exp(-E/(1.38e-23*x))", np.linspace(300, 500, 30), {"A": 3e25, "E": 4e-20}),
    "two decays": (TWO_DECAYS, np.linspace(0, 30, 200), {"a": 2, "t1": 0.7, "b": 5, "t2": 9}),
    "two waves": (
        "a*sin(w1*x) + b*sin(w2*x)",
        np.linspace(0, 30, 400),
        {"a": 1, "w1": 2.1, "b": 3, "w2": 2.9},
    ),
    "chain": ("c + a*cosh((x - m)/a)", np.linspace(0, 80, 40), {"c": -40, "a": 70, "m": 37}),
    "diffusion profile": ("c*erfc(x/(2*sqrt(D)))", np.linspace(0, 2e-3, 30), {"c": 0.9, "D": 2e-7}),
    "refraction": ("asin(sin(x)/n)", np.linspace(0.1, 1.4, 14), {"n": 1.5}),
    "knee": (
        "c + j*min(x - m, 0) + k*max(x - m, 0)",
        np.linspace(0, 12, 50),
        {"c": 2, "j": 0.3, "m": 7.2, "k": 1.5},
    ),
    "knee by comparison": ("c + k*(x - m)*(x >= m)", np.linspace(0, 12, 50), {"c": 2, "k": 1.5, "m": 7.2}),
}


def curve(equation, x, values):
    return eval(equation.replace("^", "**"), NAMES | {"x": x} | values)


def noisy(y, share=0.01):
    return y + np.random.default_rng(3).normal(0, share * np.ptp(y), len(y))


def fitted(equation, x, y, **settings):
    spec = ModelSpec((0,), 1, "equation", equation=equation, **settings)
    return results_and_record(prepare(Table.of_numbers(x=x, y=y), spec), ResultsSpec(folds=0), 0.5)


def values_of(record):
    return {each.symbol: each.estimate.value for each in record.parameters}


@pytest.mark.parametrize("law", LAWS)
def test_it_gives_the_textbook_form_of_what_curve_fit_finds_from_the_truth(law):
    equation, x, truth = LAWS[law]
    y, sizes = noisy(curve(equation, x, truth)), np.array(list(truth.values()))
    ratios = curve_fit(
        lambda x, *ratios: curve(equation, x, dict(zip(truth, ratios * sizes, strict=True))) / np.ptp(y),
        x,
        y / np.ptp(y),
        np.ones(len(truth)),
        xtol=1e-13,
        ftol=1e-13,
    )[0]
    results, record = fitted(equation, x, y)
    assert values_of(record) == pytest.approx(dict(zip(truth, ratios * sizes, strict=True)), rel=1e-5, abs=0)
    assert record.obstacle is None and not results.problem.data.doubts.has_pattern


@settings(max_examples=25)
@given(
    st.sampled_from(["evenly spaced wave", "dip", "two decays", "two waves", "knee"]),
    st.floats(-25, 25),
    st.floats(-25, 25),
    st.integers(0, 99),
)
def test_other_units_and_another_order_of_rows_give_the_same_curve(law, x_power, y_power, seed):
    equation, x, truth = LAWS[law]
    y, order = noisy(curve(equation, x, truth), 0.03), np.random.default_rng(seed).permutation(len(x))
    usual = fitted(equation, x, y)[0].fit.scores["training"]
    other = fitted(equation, x[order] * 10**x_power, y[order] * 10**y_power)[0].fit.scores["training"]
    assert other / 10**y_power == pytest.approx(usual[order], abs=1e-5 * np.ptp(y))


def test_zero_over_zero_takes_its_limit():
    x = np.arange(-40, 41) / 10
    y = noisy(5 * np.sinc(2.2 * x / np.pi) ** 2)
    right = curve_fit(lambda x, a, k: a * np.sinc(k * x / np.pi) ** 2, x, y, (5, 2.2))[0]
    assert list(values_of(fitted("A*(sin(k*x)/(k*x))^2", x, y)[1]).values()) == pytest.approx(right, rel=1e-6)


def test_a_false_comparison_switches_off_a_factor_that_has_no_value():
    x = np.linspace(300, 660, 60)
    y = noisy(9 * np.maximum(1 - x / 628.5, 0) ** 0.37)
    right = curve_fit(lambda x, m, c, n: m * np.maximum(1 - x / c, 0) ** n, x, y, (9, 628.5, 0.37))[0]
    assert list(values_of(fitted("M*(1 - x/Tc)^n*(x < Tc)", x, y)[1]).values()) == pytest.approx(
        right, rel=1e-4
    )


def test_other_values_that_give_the_same_curve_are_offered():
    equation, x = "500*a/(V*(a - k))*(exp(-k*x) - exp(-a*x))", np.linspace(0.2, 24, 25)
    results, record = fitted(equation, x, noisy(curve(equation, x, {"a": 1.4, "V": 31, "k": 0.18})))
    volumes = sorted([values_of(record)["V"], results.problem.data.doubts.rival.theta[1]])
    assert volumes == pytest.approx([31 * 0.18 / 1.4, 31], rel=0.1)


def test_parameters_of_which_only_the_product_is_fixed_are_named():
    x = np.linspace(1, 10, 10)
    assert "combination of q, K" in " ".join(
        cautions(fitted("q*K*x/(1 + K*x)", x, noisy(x / (1 + x / 300), 0.03))[0])
    )


@pytest.mark.parametrize("seed", range(12))
def test_many_nonlinear_parameters_earn_a_longer_search(seed):
    equation = "1 + 1/(N*(1 + x/d)*sqrt(1 + x/(k^2*d)))*(1 + T/(1 - T)*exp(-x/t))"
    random, x = np.random.default_rng(seed), np.geomspace(2e-7, 0.1, 90)
    truth = {"N": random.uniform(1, 9), "d": 10 ** random.uniform(-4.5, -3.5), "k": 5}
    truth |= {"T": random.uniform(0.1, 0.3), "t": random.uniform(2e-6, 5e-6)}
    noise = random.normal(0, 0.002, 90)
    found = fitted(equation, x, curve(equation, x, truth) + noise)[0].problem.optimum
    assert found.cost < np.mean(noise**2) / 2


def test_one_guessed_parameter_chooses_the_peak_and_the_lower_minimum_is_named():
    x = np.linspace(0, 100, 2000)
    y = noisy(9 * np.exp(-((x - 30) ** 2) / 2) + 5 * np.exp(-((x - 70) ** 2) / 2))
    results, record = fitted(PEAK, x, y, guess="m = 69")
    assert values_of(record)["m"] == pytest.approx(70, abs=0.05)
    assert results.problem.data.doubts.rival.theta[2] == pytest.approx(30, abs=0.05)
    assert "Another minimum is lower" in " ".join(cautions(results))


@pytest.mark.parametrize(
    ("law", "guess", "name", "value"),
    [
        ("dip", "s = -0.5", "s", -0.4),
        ("two decays", "t1 = 10", "t1", 9),
        ("evenly spaced wave", "p = 9", "p", 9.28),
    ],
)
def test_a_guess_keeps_its_branch(law, guess, name, value):
    equation, x, truth = LAWS[law]
    record = fitted(equation, x, noisy(curve(equation, x, truth)), guess=guess)[1]
    assert values_of(record)[name] == pytest.approx(value, rel=0.03)


def test_where_j_only_nears_a_limit_rounding_is_not_fitted_and_the_parameters_are_named():
    x = np.linspace(0.5, 10, 20)
    y = noisy(0.4 * x + 0.01 * x**2)
    results, record = fitted("a*(1 - exp(-k^2*x))", x, y)
    line_through_zero = np.mean((y - x * (x @ y) / (x @ x)) ** 2) / 2
    assert line_through_zero * (1 - 1e-6) <= results.problem.optimum.cost <= line_through_zero * 1.001
    assert [each.estimate.se for each in record.parameters] == [None, None]
    assert "cannot determine a, k" in obstacle_sentence(record)


def test_a_law_that_does_not_describe_the_data_is_doubted():
    equation, x, truth = LAWS["two decays"]
    y = noisy(curve(equation, x, truth))
    assert "follow a pattern" in " ".join(cautions(fitted("a*exp(-x/t)", x, y)[0]))
    assert not cautions(fitted(equation, x, y)[0])


def test_relative_error_is_a_line_through_the_logarithms():
    x = np.linspace(900, 1400, 12)
    y = 2e-5 * np.exp(-148e3 / (8.314 * x) + np.random.default_rng(0).normal(0, 0.15, 12))
    results, record = fitted("A*exp(-Q/(8.314*x))", x, y, loss="relative")
    line = sm.OLS(np.log(y), sm.add_constant(-1 / (8.314 * x))).fit()
    a, q = (each.estimate for each in record.parameters)
    assert (np.log(a.value), q.value, a.se / a.value, q.se) == pytest.approx(
        (*line.params, *line.bse), rel=1e-6
    )
    band = line.get_prediction([1, -1 / 8314]).conf_int(obs=True)[0]
    assert results.fit.interval(np.array([[1000.0]]), of_new_row=True)[:, 0] == pytest.approx(
        np.exp(band), rel=1e-6, abs=0
    )
    trace = run_to_end(results.problem, RunSpec(optimizer="newton"))
    assert trace.costs[-1] == pytest.approx(line.ssr / 24, rel=1e-5)


@pytest.mark.parametrize(("l2", "optimizer"), [(0, "plain"), (0.5, "newton")])
def test_a_line_under_relative_error_descends_to_scipys_minimum(l2, optimizer):
    x = np.linspace(1, 30, 25)
    y = (2 * x + 1) * np.exp(np.random.default_rng(0).normal(0, 0.2, 25))

    def misses(_x, w, b):
        return np.append(np.log((w * x + b) / y), l2**0.5 * w * x.std())

    right = curve_fit(misses, x, np.zeros(26), (1, 5), bounds=(0, 99), xtol=1e-13, ftol=1e-13)[0]
    problem = prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, loss="relative", l2=l2))
    assert problem.in_data_units(problem.optimum) == pytest.approx(right, rel=1e-5)
    end = run_to_end(problem, RunSpec(optimizer=optimizer)).thetas[-1]
    assert problem.to_data_units @ end == pytest.approx(right, rel=1e-3)


def test_relative_error_names_the_row_that_is_not_positive():
    with pytest.raises(Refusal, match="not_positive") as raised:
        fitted("A*x^n", [1, 2, 3, 4], [1, 4, 0, 16], loss="relative")
    assert raised.value.details["rows"] == [3]
