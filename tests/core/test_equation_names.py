"""The names and times in an equation mean what the student meant."""

from dataclasses import replace

import numpy as np
import pytest

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.formula import parse_formula, parse_rule
from costfit_gui.core.lab.equations import read_equation
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.words.models.laws import time_sentences


@pytest.mark.parametrize(
    ("columns", "typed", "inputs", "parameters"),
    [
        ("t", "A*exp(-t/T)", "t", "A T"),
        ("t a", "A*exp(-t/tau)", "t", "A tau"),
        ("T", "k*t", "T", "k"),
        ("Time", "k*time + c", "Time", "k c"),
        ("x", "d*x + e", "x", "d e"),
        ("x", "A*e^(-x/E)", "x", "A E"),
        ("x e", "k*e^x", "x e", "k"),
        ("x", "max*x/(K + x)", "x", "max K"),
        ("x", "Y*x", "x", "Y"),
    ],
)
def test_which_names_are_columns(columns, typed, inputs, parameters):
    table = Table.of_numbers(**{name: [1, 2] for name in ("y", *columns.split())})
    read = read_equation(table, 0, typed)
    assert (read.columns, read.parameters) == (tuple(inputs.split()), tuple(parameters.split()))


@pytest.mark.parametrize("column", ["하중(kN)", "Load (kN)", "t(s)", "grain size[µm]"])
def test_a_column_is_found_with_its_unit_without_it_or_as_x(column):
    table = Table.of_numbers(**{"y": [1, 2], column: [1, 2], "ln(D)": [3, 4]})
    bare = column.partition("(")[0].strip()
    for name in (column, "x", *([] if "[" in column else [bare])):
        read = read_equation(table, 0, f"a*{name}^2/(b + {name})", (1,))
        assert (read.columns, read.parameters) == ((column,), ("a", "b"))
    assert parse_rule(f"2*{column} + 1", table.places, as_typed=True).used == {column}
    assert read_equation(table, 0, "a*ln(D)").parameters == ("a", "D")
    assert read_equation(table, 0, "a*x", (1, 2)).columns == ()


def test_t_stands_for_an_input_that_is_a_time():
    table = Table.of_numbers(y=[1, 2], 시간=[1, 2], load=[1, 2])
    assert read_equation(table, 0, "A*exp(-t/tau)", (1,)).columns == ("시간",)
    assert read_equation(table, 0, "A*exp(-t/tau)", (2,)).columns == ()


def test_a_power_of_e_gives_the_units_that_exp_does():
    table = Table.of_numbers(**{"V (mV)": [5, 3, 2, 1.1], "t (s)": [1, 2, 3, 4]})
    for equation in ("A*exp(-[t (s)]/tau)", "A*e^(-[t (s)]/tau)"):
        record = results_and_record(
            prepare(table, ModelSpec((1,), 0, "equation", equation=equation)), ResultsSpec(), 0.5
        )[1]
        assert [each.unit for each in record.parameters] == ["mV", "s"]


def test_outside_an_equation_e_is_the_number_and_capital_e_is_not():
    assert parse_formula("e*w", ["w"]).value(w=np.ones(1)) == pytest.approx([np.e])
    with pytest.raises(Refusal, match="formula_name"):
        parse_rule("stress/E", ["stress"], as_typed=True)


@pytest.mark.parametrize(
    ("kind", "first", "step", "zero", "origin", "said"),
    [
        ("is_date", 19800, 1, None, 19800, "in days from 2024-03-18"),
        ("is_date", 19800, 1, "own", 0, "in days from 1970-01-01"),
        ("is_time", 50400, 60, None, 50400, "in seconds from 14:00:00"),
        ("is_time", 50400, 60, "own", 0, "in seconds from 00:00:00"),
        ("is_time", 30, 30, None, 0, "as a duration"),
        ("is_time", 30, 30, "earliest", 30, "in seconds from 00:00:30"),
    ],
)
def test_time_counts_from_the_earliest_row_of_the_whole_table(kind, first, step, zero, origin, said):
    t = first + step * np.arange(12.0)[::-1]
    y = 7 + 0.5 * (t - first)
    table = Table.of([replace(Column("t", t), **{kind: True}), Column("y", y)])
    spec = ModelSpec((0,), 1, "equation", equation="c + k*t", time_zero=zero, where="y > 7")
    problem = prepare(table, spec)
    assert problem.in_data_units(problem.optimum) == pytest.approx([7 + 0.5 * (origin - first), 0.5])
    assert said in time_sentences(table, spec)[0]


def test_a_root_sign_is_read_and_square_brackets_around_terms_are_explained():
    table = Table.of_numbers(y=[1, 2], x=[1, 4])
    assert read_equation(table, 0, "a√(x + c)").parameters == ("a", "c")
    with pytest.raises(Refusal, match="formula_square_brackets"):
        read_equation(table, 0, "K*[(V/x)^2 − 1]")
