"""Functions of a whole column, and columns or parameters that have their names."""

import statistics
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.formula import parse_equation
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.columns import rename_column, with_definitions
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.spec import Definition

X = [4.0, 1.0, 9.0, 2.5]


def lab_of(*definitions, **columns):
    return with_definitions(Lab(Table.of_numbers(**columns)), list(map(Definition.of, definitions)))


def last(lab):
    return lab.table.columns[-1].values


@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("mean", statistics.mean),
        ("sd", statistics.stdev),
        ("MEDIAN", statistics.median),
        ("min", min),
        ("max", max),
    ],
)
def test_a_statistic_counts_every_row_with_a_value_that_is_not_excluded(name, oracle):
    lab = lab_of(f"u = 2{name}(X)", x=[*X, np.nan])
    assert last(lab) == pytest.approx([2 * oracle(X)] * 5)
    assert last(edits.set_excluded(lab, [1, 2], True)) == pytest.approx([2 * oracle([X[0], X[3]])] * 5)
    assert np.isnan(last(edits.set_excluded(lab, range(4), True))).all()
    assert last(edits.delete_rows(lab, [2])) == pytest.approx([2 * oracle([4, 1, 2.5])] * 4)


def test_too_few_values_give_empty_cells():
    assert np.isnan(last(lab_of("u = sd(x)", x=[1, np.nan]))).all()
    assert np.isnan(last(lab_of("u = max(x)", x=[np.nan]))).all()


@pytest.mark.parametrize(
    ("kind", "zero", "second"), [("is_date", 20760.993, 1 / 86400), ("is_time", 7200, 1)]
)
def test_elapsed_counts_seconds_from_the_earliest(kind, zero, second):
    stamps = replace(Column("time stamp", zero + second * np.array([20, 0, np.nan, 900.5])), **{kind: True})
    lab = with_definitions(Lab(Table.of([stamps])), [Definition.of("elapsed = elapsed(time stamp)")])
    np.testing.assert_array_equal(last(lab), [20, 0, np.nan, 900.5])
    assert lab.table.columns[-1].unit == "s"


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("elapsed(x)", "formula_not_times"),
        ("mean(x + 1)", "formula_one_column"),
        ("sd(pi)", "formula_one_column"),
    ],
)
def test_refusals(formula, code):
    with pytest.raises(Refusal) as caught:
        lab_of(f"u = {formula}", x=X)
    assert caught.value.code == code


def test_the_names_stay_free_for_columns_and_parameters():
    lab = lab_of("u = (x - mean)/sd + sd(x + 1) + asinh + mean(mean)", x=[3], mean=[1], sd=[2], asinh=[5])
    assert last(lab) == [1 + 8 + 5 + 1]
    names = parse_equation("asinh*(x - mean)/sd(x) + median + elapsed", ("x",))[1]
    assert names == ("asinh", "mean", "sd", "median", "elapsed")


def test_a_factor_that_is_renamed_to_a_function_stays_a_factor():
    lab = rename_column(lab_of("u = a(x)", a=[2, 2], x=[1, 3]), 0, "mean")
    assert lab.table.columns[-1].formula == "[mean](x)"


def test_a_date_has_a_year_a_month_and_a_day():
    dates = [date(1969, 12, 31), date(2024, 2, 29), date(2025, 1, 1)]
    days = [(each - date(1970, 1, 1)).days + 0.9 for each in dates]
    lab = Lab(Table.of([replace(Table.of_numbers(when=[*days, np.nan]).columns[0], is_date=True)]))
    for part in ("year", "month", "day"):
        found = last(with_definitions(lab, [Definition.of(f"{part} = {part}(when)")]))
        assert found == pytest.approx([*(getattr(each, part) for each in dates), np.nan], nan_ok=True)
    with pytest.raises(Refusal, match="formula_not_dates"):
        lab_of("u = year(x)", x=X)
