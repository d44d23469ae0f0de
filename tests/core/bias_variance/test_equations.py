"""Typed equations and polynomials without b, against quadrature, NumPy, a grid and the Fit workspace."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from costfit_gui.core.bias_variance.fan import fan_of
from costfit_gui.core.bias_variance.sets import resample, sample_table, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import study_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.bias_variance import caution, parameters_sentence

TWO_POINTS = {"truth": "sin(pi x)", "x_range": (-1, 1), "points": 2, "noise": 0, "spacing": "random"}


def study(**settings):
    return study_of(simulate(BiasVarianceSpec(**settings)))


def rows_of(sets):
    batch = sets.batch(range(sets.spec.repeats))
    y = batch.y.reshape(sets.spec.repeats, -1)
    return zip(np.broadcast_to(batch.inputs[:, 0], y.shape), y, strict=True)


def warning(found):
    return caution(found.sets, found.current, found.rivals.best)


@pytest.mark.parametrize("model", [{"equation": "ax"}, {"intercept": False, "degree": 1}])
def test_a_line_through_the_origin_and_two_points_of_a_sine(model):
    x, weights = np.polynomial.legendre.leggauss(200)
    slopes = np.add.outer(x * np.sin(np.pi * x), x * np.sin(np.pi * x)) / np.add.outer(x**2, x**2)
    mean, square = (weights @ each @ weights / 4 for each in (slopes, slopes**2))
    exact = mean, weights @ (mean * x - np.sin(np.pi * x)) ** 2 / 2, (square - mean**2) / 3
    assert np.round(exact, 2).tolist() == [1.43, 0.27, 0.24]
    sets = simulate(BiasVarianceSpec(**TWO_POINTS, **model, repeats=20_000, against="l2"))
    found = study_of(sets)
    (slope,) = found.fan.parameters
    assert slope.standard_error == pytest.approx((3 * exact[2] / 20_000) ** 0.5, rel=0.05)
    assert slope.mean == pytest.approx(mean, abs=3 * slope.standard_error)
    assert (found.current.bias_squared, found.current.variance) == pytest.approx(exact[1:], abs=0.006)


def test_the_five_models_of_the_exercise():
    found = study(**TWO_POINTS, equation="b; ax; h = ax + b; ax²; ax^2 + b;", repeats=5000, equation_number=6)
    level, _slope, line, *_squares = found.rivals.errors
    assert (level.bias_squared, level.variance) == pytest.approx((0.5, 0.25), abs=0.02)
    assert (line.bias_squared, line.variance) == pytest.approx((0.21, 1.69), rel=0.06)
    assert found.rivals.best.equation == "ax"
    assert (found.rivals.verdict(level), found.rivals.verdict(line)) == ("underfits", "overfits")
    assert found.current.equation == "ax^2 + b" and "another seed" in warning(found)


@pytest.mark.parametrize("spacing", ["even", "random"])
@pytest.mark.parametrize(
    ("model", "powers"),
    [
        ({"equation": "ax^2 + bx + c"}, [2, 1, 0]),
        ({"degree": 3}, [1, 2, 3, 0]),
        ({"degree": 3, "intercept": False}, [1, 2, 3]),
    ],
)
def test_the_curves_and_mean_parameters_agree_with_numpy(spacing, model, powers):
    fan = study(**model, spacing=spacing, repeats=6, x_range=(1, 3)).fan
    thetas = np.array([np.linalg.lstsq(x[:, None] ** powers, y)[0] for x, y in rows_of(fan.sets)])
    assert fan.curves == pytest.approx(thetas @ (fan.x[:, None] ** powers).T, abs=1e-8)
    assert [each.mean for each in fan.parameters] == pytest.approx(thetas.mean(axis=0))


@pytest.mark.parametrize("x_range", [(-1, 1), (0, 1), (20, 24)])
@pytest.mark.parametrize(
    ("degree", "l2", "points"), [(1, 3, 2), (4, 0, 9), (4, 0.1, 9), (4, 0, 2), (3, 1, 2)]
)
@pytest.mark.parametrize("spacing", ["even", "random"])
def test_without_b_the_curve_is_that_of_the_fit_workspace(x_range, degree, l2, points, spacing):
    model = {"degree": degree, "l2": l2, "intercept": False}
    fan = fan_of(
        simulate(BiasVarianceSpec(**model, points=points, x_range=x_range, spacing=spacing, repeats=2))
    )
    problem = prepare(*sample_table(fan.sets, 1))
    # Of many best fits, descent from zero ends at the one with the least Σw².
    rows = problem.data.rows
    theta = problem.optimum.theta if l2 else np.linalg.lstsq(rows.design.T, rows.y)[0]
    expected = problem.data.predictor.scores(theta, fan.x[None])
    assert fan.curves[1] == pytest.approx(expected, rel=1e-5, abs=1e-5)


def test_classes_without_b_are_even_odds_at_the_origin():
    x = np.linspace(-1, 1, 41)
    table = Table.of_numbers(x=x, y=(x + np.random.default_rng(0).normal(size=41) > 0.5).astype(float))
    spec = BiasVarianceSpec(intercept=False, degree=2, repeats=5, equation="ax")
    assert fan_of(resample(spec, table, ModelSpec((0,), 1, "logistic"))).curves[:, 100] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("truth", "equation", "shape", "grid"),
    [
        ("2exp(-3x)", "a exp(kx)", np.exp, np.linspace(-15, 15, 6001)),
        ("sin(2pi x)", "a exp(kx)", np.exp, np.linspace(-15, 15, 6001)),
        ("sin(2pi x)", "a sin(kx)", np.sin, np.linspace(0.01, 30, 6001)),
    ],
)
def test_the_search_is_no_worse_than_a_fine_grid(truth, equation, shape, grid):
    found, least = study(truth=truth, equation=equation, repeats=40, spacing="random"), []
    for x, y in rows_of(found.sets):
        terms = shape(np.outer(grid, x))
        least.append((y @ y - np.max((terms @ y) ** 2 / np.sum(terms**2, axis=1))) / len(y))
    assert found.current.train <= np.mean(least) * (1 + 1e-6) or "uncertain" in warning(found)
    assert found.current.train == pytest.approx(np.mean(least), rel=0.02)


def test_a_well_fixed_equation_raises_no_doubt():
    found = study(equation="a sin(kx + p)", repeats=50)
    assert [each.mean for each in found.fan.parameters] == pytest.approx([1, 2 * np.pi, 0], abs=0.1)
    assert not warning(found)


def test_sets_with_no_best_fit_are_counted():
    found = study(**TWO_POINTS, equation="a exp(kx)", repeats=100)
    impossible = sum(y[0] * y[1] < 0 for _x, y in rows_of(found.sets))
    assert impossible <= found.current.unsettled <= impossible + 3
    assert "no single best fit" in warning(found)


@pytest.mark.parametrize("equation", ["ax^2 + bx + c", "a*b*x", "a sin(kx) + b"])
def test_sets_with_many_best_fits_are_counted(equation):
    found = study(**TWO_POINTS, equation=equation, repeats=20)
    assert found.current.unsettled == 20 and any(
        each in warning(found) for each in ("equally good fits", "no single best fit")
    )


def test_a_table_names_its_inputs_or_calls_a_lone_one_x():
    u, v, noise = np.random.default_rng(0).uniform(1, 2, (3, 60))
    table = Table.of_numbers(size=u, age=v, price=3 * u**2 + 0.01 * noise)

    def of_table(equation, x=(0,)):
        return study_of(resample(BiasVarianceSpec(equation=equation, repeats=20), table, ModelSpec(x, 2)))

    found = of_table("a*size^n; ax^n")
    assert found.rivals.errors[0].test == pytest.approx(found.rivals.errors[1].test)
    assert [each.mean for each in found.fan.parameters] == pytest.approx([3, 2], abs=0.03)
    assert of_table("a*size^2 + b*age", (0, 1)).fan.parameters[1].mean == pytest.approx(0, abs=0.01)
    for equation, x in [("a*age", (0,)), ("ax", (0, 1))]:
        with pytest.raises(Refusal, match="not_an_input"):
            of_table(equation, x)


@pytest.mark.parametrize("equation", ["a/x", "a ln(x)", "ax +", "2x", "a;b;c;d;f;g;h", "sqrt(-1 - a^2) + x"])
def test_an_unusable_equation_is_refused_in_words(equation):
    with pytest.raises(Refusal) as caught:
        study(equation=equation, repeats=5)
    assert caught.value.details["is_of_equation"] and explain(caught.value)


@seed(0)
@settings(max_examples=60, deadline=None)
@given(
    equation=st.sampled_from(
        [
            "",
            "b",
            "ax + x^2",
            "a*0",
            "a sin(x)/x",
            "ax^n",
            "a exp(kx)",
            "1/(a + x)",
            "a abs(x - c)",
            "a ln(x - c)",
        ]
    ),
    truth=st.sampled_from(["0", "x", "sin(3x)", "1e20 x^2"]),
    x_range=st.sampled_from([(0, 1), (-1, 1), (2000, 2024), (-1e9, 1e9), (0, 1e-5)]),
    against=st.sampled_from(["degree", "l2", "step"]),
    spacing=st.sampled_from(["even", "random"]),
    points=st.integers(2, 6),
    degree=st.integers(0, 15),
    noise=st.sampled_from([0, 1]),
    intercept=st.booleans(),
)
def test_any_study_is_finite_or_refused(**chosen):
    with suppress(Refusal):
        found = study(**chosen, repeats=4)
        for errors in (found.current, *found.sweep.errors):
            assert np.isfinite([errors.train, errors.test, errors.total, errors.sampling_error]).all()
        assert np.isfinite(found.fan.curves).all()
        assert "nan" not in parameters_sentence(found.fan.parameters) + warning(found)
