"""Fit each group and x from y, without a window, against SciPy and statsmodels."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import curve_fit

from costfit_gui.cli import main

X = np.linspace(1, 10, 12)
NOISE = np.random.default_rng(0).normal(size=12)


@pytest.fixture
def fit(tmp_path, capsys):
    def fit(options, **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        (tmp_path / "a.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), encoding="utf-8")
        status = main(["fit", str(tmp_path / "a.csv"), "--steps=0", "--json", *options.split()])
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out, parse_constant=pytest.fail)

    return fit


def values(entries, *keys):
    return [each[key] for each in entries for key in keys]


def test_each_group_is_fitted_alone_and_one_that_cannot_be_says_why(fit):
    curves = {9: 5 * np.exp(-0.2 * X) + 0.05 * NOISE, 10: 8 * np.exp(-0.5 * X) - 0.05 * NOISE}
    table = {"T": [10] * 12 + [9] * 12 + [20, ""], "x": [*X, *X, 1, 2], "y": [*curves[10], *curves[9], 3, 4]}
    found = fit("--y=y --equation=A*exp(-k*x) --each=T --x-at=2 --predict=3 --folds=3", **table)
    assert values(found["groups"], "name", "rows_used") == ["9", 12, "10", 12, "20", 1]
    squares = 0
    for group, y in zip(found["groups"], curves.values(), strict=False):
        (a, k), covariance = curve_fit(lambda x, a, k: a * np.exp(-k * x), X, y, xtol=1e-13, ftol=1e-13)
        errors, gradient = np.diag(covariance) ** 0.5, np.array([1 / a, -np.log(a / 2) / k]) / k
        results = group["results"]
        assert values(results["parameters"], "value", "se") == pytest.approx(
            [a, errors[0], k, errors[1]], 1e-5
        )
        assert values(results["inverse"], "x", "se") == pytest.approx(
            [np.log(a / 2) / k, (gradient @ covariance @ gradient) ** 0.5], 1e-5
        )
        assert group["prediction"]["value"] == pytest.approx(a * np.exp(-3 * k))
        squares += np.sum((y - a * np.exp(-k * X)) ** 2)
    assert found["groups"][2]["results"] is None and "cannot determine" in found["groups"][2]["error"]
    whole = found["results"]
    assert whole["cross_validation"]["mse"] > whole["training"]["mse"] == pytest.approx(squares / 24)
    assert whole["parameters"] == [] and "1 row has no value of T" in whole["notes"][0]


def test_the_groups_column_is_no_default_input_and_words_ignore_case(fit):
    found = fit("--each=g --y=v", g=["b", "B", "a"] * 4, u=X, v=X + NOISE)
    assert (found["x"], values(found["groups"], "name", "rows_used")) == (["u"], ["a", 4, "b", 8])


@pytest.mark.parametrize("count", [0, 1, 3])
def test_a_calibration_has_the_textbooks_error(fit, count):
    y = 2 * X + 1 + 0.2 * NOISE
    option = "--x-of-reading=" + ",".join(["7"] * count) if count else "--x-at=7"
    line = sm.OLS(y, sm.add_constant(X)).fit()
    b, w = line.params
    shares = (count and 1 / count) + 1 / 12 + (7 - y.mean()) ** 2 / (w**2 * 12 * X.var())
    x, se = (7 - b) / w, (line.scale * shares) ** 0.5 / w
    assert values(fit(option, x=X, y=y)["results"]["inverse"], "x", "se", "high") == pytest.approx(
        [x, se, x + stats.t.ppf(0.975, 10) * se]
    )


def test_a_reading_has_the_scatter_of_its_place_with_sigma_or_relative_error(fit):
    y = 2 * X * (1 + 0.02 * NOISE)
    line = sm.WLS(y, X, weights=X**-2).fit()
    x = 7 / line.params[0]
    found = fit("--x=x --y=y --sigma=s --no-intercept --x-of-reading=7", x=X, y=y, s=X)["results"]["inverse"]
    assert found[0]["se"] == pytest.approx(x * (line.bse[0] ** 2 + line.scale) ** 0.5 / line.params[0])
    logs = np.log(y / X)
    x = 6 / np.exp(logs.mean())
    found = fit("--y=y --equation=a*x --loss=relative --x-of-reading=4,9", x=X, y=y)["results"]["inverse"]
    assert values(found, "x", "se") == pytest.approx([x, x * logs.std(ddof=1) * (1 / 12 + 1 / 2) ** 0.5])


def test_every_crossing_is_given_and_a_missing_outside_or_flat_one_is_said(fit):
    y = (X - 5) ** 2 + 0.3 * NOISE
    curve = np.polynomial.Polynomial.fit(X, y, 2)
    bottom = curve(curve.deriv().roots()[0])
    results = fit(f"--degree=2 --x-at=4 --x-at=-3 --x-at=30 --x-at={bottom + 0.01}", x=X, y=y)["results"]
    found = results["inverse"]
    assert values(found[:4], "x") == pytest.approx([*(curve - 4).roots(), None, (curve - 30).roots()[1]])
    assert values(found, "is_outside") == [False, False, False, True, False, False]
    assert values(found, "is_rough") == [False] * 4 + [True] * 2
    assert all(part in " ".join(results["notes"]) for part in ("does not cross −3", "outside", "too flat"))


@pytest.mark.parametrize(
    ("equation", "y", "level"), [("a/(x-5.3)", 1 / (X - 5.3), 0), ("1-exp(-a*x)", 1 - np.exp(-X / 3), 1)]
)
def test_neither_a_pole_nor_an_asymptote_is_a_crossing(fit, equation, y, level):
    found = fit(f"--y=y --equation={equation} --x-at={level}", x=X, y=y + 0.001 * NOISE)
    assert values(found["results"]["inverse"], "x") == [None]


def test_the_x_at_a_probability_and_without_standard_errors(fit):
    y = (X + 3 * NOISE > 5).astype(int)
    y[[1, -2]] = 1, 0
    model = sm.Logit(y, sm.add_constant(X)).fit(disp=False)
    x = -model.params[0] / model.params[1]
    se = float([1, x] @ model.cov_params() @ [1, x]) ** 0.5 / model.params[1]
    found = fit("--model=logistic --x-at=0.5", x=X, y=y)["results"]["inverse"]
    assert values(found, "x", "se") == pytest.approx([x, se], 1e-5)
    found = fit("--loss=absolute --x-at=7", x=X, y=2 * X + 1)["results"]["inverse"]
    assert values(found, "x", "se") == pytest.approx([3, None])


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("--x=x --x=u --y=y --x-at=1", "one input"),
        ("--x=word --y=y --x-at=1", "holds words"),
        ("--x=x --y=word --model=logistic --x-at=1", "probability between"),
        ("--x=x --y=y --each=x", "cannot also make the groups"),
        ("--x=x --y=y --each=u", "needs 1 to 50"),
        ("--x=x --y=y --each=word --model=network", "needs a linear or logistic model"),
        ("--x=x --y=y --x-at=1e99", "--x-at"),
    ],
)
def test_what_has_no_answer_is_refused_in_words(fit, options, sentence):
    x = np.arange(60.0)
    assert sentence in fit(options, x=x, u=np.sin(x), word=["a", "b"] * 30, y=x + np.cos(x))
