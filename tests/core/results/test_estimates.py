"""Parameters and their errors, against statsmodels."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.digits import shown_to
from costfit_gui.core.lab.columns import rename_column
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.written_fit import best_fit
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.derived import bound, derived_estimates
from costfit_gui.core.results.estimates import best_fit_of
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import Definition, ResultsSpec
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes
from tests.core.textbook import problem_of, sample


def record_for(problem, *derived):
    return results_and_record(problem, ResultsSpec(0, derived=tuple(map(Definition.of, derived))), 0.5)[1]


def oracle(model, design, y):
    return sm.OLS(y, design).fit() if model == "linear" else sm.Logit(y, design).fit(disp=0, tol=1e-12)


@given(
    st.sampled_from(["linear", "logistic"]),
    st.integers(1, 3),
    st.fixed_dictionaries({name: st.booleans() for name in ("intercept", "scaled", "half")}),
    st.integers(0, 99),
)
def test_values_errors_intervals_and_p(model, inputs, settings, seed):
    x, y = sample(model, 120, inputs, seed)
    found = [each.estimate for each in record_for(problem_of(x, y, model=model, **settings)).parameters]
    right = oracle(model, np.vstack([x, *[np.ones(120)] * settings["intercept"]]).T, y)
    expected = np.column_stack([right.params, right.bse, right.conf_int(), right.pvalues])
    assert [[each.value, each.se, each.low, each.high, each.p] for each in found] == pytest.approx(
        expected, rel=1e-7, abs=0
    )


def test_errors_keep_their_digits_where_x_is_far_from_0():
    x, y = np.arange(2000.0, 2025), np.cos(np.arange(25.0))
    gram = [[sum(Fraction(int(v)) ** (i + j) for v in x) for j in range(5)] for i in range(5)]
    rows = [[*row, *(Fraction(i == j) for j in range(5))] for i, row in enumerate(gram)]
    for i in range(5):
        rows[i] = [value / rows[i][i] for value in rows[i]]
        rows = [
            row if k == i else [a - row[i] * b for a, b in zip(row, rows[i], strict=True)]
            for k, row in enumerate(rows)
        ]
    variance = np.sum((np.polynomial.Polynomial.fit(x, y, 4)(x) - y) ** 2) / 20
    expected = [float(rows[i][5 + i] * Fraction(variance)) ** 0.5 for i in (1, 2, 3, 4, 0)]
    found = record_for(problem_of(x, y, degree=4, scaled=True)).parameters
    assert [each.estimate.se for each in found] == pytest.approx(expected, rel=1e-9)


def test_a_derived_error_allows_for_the_covariance():
    x, y = sample("linear")
    right = oracle("linear", np.vstack([x, np.ones(30)]).T, y)
    (w, b), covariance = right.params, right.cov_params()
    gradient = np.array([b / w**2, -1 / w])
    root, twice, wrong = (
        each.estimate
        for each in record_for(problem_of(x, y), "x0 = -B/w", "u = 2 x0", "v = ln(-w^2)").derived
    )
    assert (root.value, root.se) == pytest.approx((-b / w, (gradient @ covariance @ gradient) ** 0.5))
    assert (twice.se, wrong.value) == (pytest.approx(2 * root.se), None)


def test_bands_and_prediction_intervals():
    x, y = sample("linear")
    fit, new = best_fit_of(problem_of(x, y, degree=2, scaled=True)), np.array([[-3.0, 0.5, 9]])
    right = oracle("linear", np.vander(x[0], 3), y).get_prediction(np.vander(new[0], 3))
    for is_new in (False, True):
        assert pytest.approx(right.conf_int(obs=is_new)) == fit.interval(new, of_new_row=is_new).T


def test_standardised_weights():
    x, y = sample("linear", inputs=2)
    record = record_for(problem_of(x * [[1], [1000]], y))
    right = oracle("linear", ((x.T - x.mean(axis=1)) / x.std(axis=1)), (y - y.mean()) / y.std())
    assert [each.weight for each in record.parameters] == pytest.approx([*right.params, None])


@pytest.mark.parametrize(
    ("obstacle", "x", "y", "settings"),
    [
        ("penalty", [1, 2, 3, 4], [1, 3, 2, 5], {"l2": 1}),
        ("collinear", [[1, 2, 3, 4, 5], [2, 4, 6, 8, 10]], [1, 3, 2, 5, 4], {}),
        ("no_spare_rows", [1, 2], [1, 3], {}),
        ("separable", [1, 2, 3, 4], [0, 0, 1, 1], {"model": "logistic"}),
        ("not_convex", [1, 2, 3, 4], [0, 1, 0, 1], {"model": "logistic", "loss": "squared"}),
        ("other_loss", [1, 2, 3, 4], [1, 3, 2, 5], {"loss": "huber"}),
    ],
)
def test_errors_that_would_not_be_valid_are_withheld(obstacle, x, y, settings):
    record = record_for(problem_of(x, y, **settings), "u = 2b")
    assert record.obstacle == obstacle
    assert {(each.estimate.se, each.estimate.p) for each in (*record.parameters, *record.derived)} == {
        (None, None)
    }


def test_a_perfect_fit_shows_no_rounding_as_a_result():
    record = record_for(problem_of([0.1, 0.2, 0.3, 0.7], [0.3, 0.6, 0.9, 2.1], scaled=True))
    assert [(each.estimate.value, each.estimate.se) for each in record.parameters] == [
        (pytest.approx(3), 0),
        (0, 0),
    ]
    assert record.scores["training"] == {"rmse": 0, "mse": 0, "mae": 0, "r_squared": 1}


def categories(degree=1, words=("steel", "Brass", "copper ", "brass"), **settings):
    (x,), y = sample("linear", 48)
    cells = [words[row % len(words)] for row in range(48)]
    table = Table.of([Column.of_cells("alloy", cells), Column("x", x), Column("y", y)])
    return (
        prepare(table, ModelSpec((0, 1), 2, degree=degree, **settings)),
        x,
        y,
        np.char.strip(np.char.lower(cells)),
    )


def test_a_category_is_measured_from_its_first_word_and_crosses_only_with_other_inputs():
    problem, x, y, words = categories(degree=2)
    copper, steel = words == "copper", words == "steel"
    right = oracle("linear", np.column_stack([copper, steel, x, copper * x, steel * x, x * x, x**0]), y)
    assert [each.estimate.se for each in record_for(problem).parameters] == pytest.approx(right.bse)
    assert problem.data.labels[:4] == ("(alloy = copper)", "(alloy = steel)", "x", "(alloy = copper)·x")


def test_every_category_keeps_a_training_row_and_too_many_are_refused():
    problem = categories(words=[f"w{n}" for n in range(30)], test_fraction=0.5)[0]
    assert problem.data.selection.training.inputs[:29].any(axis=1).all()
    with pytest.raises(Refusal, match="too_many_categories"):
        categories(words=[f"w{n}" for n in range(31)])


@pytest.mark.parametrize("degree", [0, 1, 3])
def test_a_kept_fit_with_categories_is_saved(degree):
    problem = categories(degree)[0]
    run = replace(
        KeptRun.of("a", run_to_end(problem, RunSpec(steps=2)), "unfinished"), record=record_for(problem)
    )
    lab = Lab(problem.data.table, model=problem.data.spec).with_kept("fit", (run,))
    assert lab_from_bytes(lab_to_bytes(lab)).fit_runs.kept == (run,)


@pytest.mark.parametrize(
    ("value", "error", "texts"),
    [
        (-17823.93, 377.39, ("−17820", "380")),
        (1.23456, 0.0996, ("1.23", "0.10")),
        (2.356e-5, 9.198e-6, ("2.36e−5", "0.92e−5")),
        (-0.001, 3.0, ("0.0", "3.0")),
        (6.02e23, 1.1e21, ("6.020e23", "0.011e23")),
    ],
)
def test_a_value_is_rounded_to_match_its_error(value, error, texts):
    assert (shown_to(value, error), shown_to(error, error, value)) == texts


YEARS = np.arange(1990.0, 2021)
LEVELS = 14 + 0.3 * (YEARS - 2005) + 0.01 * (YEARS - 2005) ** 2 + 0.3 * np.cos(7 * YEARS)


@pytest.mark.parametrize("degree", [2, 6])
def test_where_the_equation_centres_an_input_the_table_has_the_same_numbers(degree):
    problem = problem_of(YEARS, LEVELS, degree=degree, scaled=True)
    right = sm.OLS(LEVELS, (YEARS[:, None] - 2005) ** np.roll(np.arange(degree + 1), -1)).fit()
    shown = record_for(problem).shown_parameters
    assert [each.estimate.name for each in shown[:2]] == ["(x1 − 2005)", "(x1 − 2005)²"]
    assert [each.estimate.value for each in shown] == pytest.approx(right.params, rel=1e-6)
    assert [each.estimate.se for each in shown] == pytest.approx(right.bse, rel=1e-6)
    written = best_fit(problem, problem.default_start)
    assert written.centres == (2005,) and written.coefficients == pytest.approx(right.params, rel=1e-3)


def test_a_derived_quantity_may_use_the_centred_coefficients_or_the_plain_ones():
    problem = problem_of(YEARS, LEVELS, degree=2, scaled=True)
    centred, plain = record_for(problem, "low = 2005 - c1/(2*c2)", "same = -w1/(2*w2)").derived
    square, slope, _constant = np.polyfit(YEARS - 2005, LEVELS, 2)
    assert [centred.estimate.value, plain.estimate.value] == pytest.approx([2005 - slope / 2 / square] * 2)
    assert centred.estimate.se == pytest.approx(plain.estimate.se, rel=1e-5)


@pytest.mark.parametrize(("column", "name"), [(0, "Temp"), (1, "T2"), (0, "Time·T")])
def test_a_derived_quantity_survives_renaming_an_input_whose_name_is_part_of_another(column, name):
    (first, second), y = sample("linear", inputs=2)
    lab = Lab(Table.of_numbers(T=first, Time=second, y=y), model=ModelSpec((0, 1), 2, degree=2))
    fit = best_fit_of(prepare(lab.table, lab.model))
    definition = bound(fit, Definition.of("k = w1 + w2 + w4"))
    lab = rename_column(lab.with_results(derived=(definition,)), column, name)
    (after,) = derived_estimates(best_fit_of(prepare(lab.table, lab.model)), lab.results.derived)
    assert after.value == pytest.approx(fit.values[[0, 1, 3]].sum())


def test_a_derived_quantity_may_use_one_whose_name_has_a_space():
    x, y = sample("linear")
    fit = best_fit_of(prepare(Table.of_numbers(x=x[0], y=y), ModelSpec((0,), 1)))
    both = (bound(fit, Definition.of(each)) for each in ("half life = 0.693/w", "u = 2*[half life]"))
    assert derived_estimates(fit, tuple(both))[1].value == pytest.approx(1.386 / np.polyfit(x[0], y, 1)[0])
