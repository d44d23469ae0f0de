"""Formula columns and conditions."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from costfit_gui.core.data.formulas import exact_condition, recomputed, rows_where
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.columns import (
    band_of,
    delete_column,
    rename_column,
    with_band,
    with_condition,
    with_formula_column,
)
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import FigureStyle, ReportText
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.spec import Definition
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.files.tables.opening import read_table
from costfit_gui.settings.catalogue import explain

NAN = math.nan


def sample():
    columns = {
        "T": [1, 2, 4, None],
        "t": [10, 20, 30, 40],
        "grain size": [4, 16, 0, -1],
        "하중": [2, 4, 6, 8],
        "e": [5, 5, 5, 6],
        "alloy": ["Brass", "steel", "brass ", "N/A"],
        "kind": ["a", "b", "c", None],
        "m²]": [1, 1, 1, 1],
    }
    day = Column("day", np.array([19723.0, 19724, 19725, 19726]), is_date=True)
    return Lab(
        Table.of([*(Column.of_cells(*each) for each in columns.items()), day]), model=ModelSpec((0,), 1)
    )


def with_columns(lab, *definitions):
    for text in definitions:
        lab = with_formula_column(lab, Definition.of(text))
    return lab


def values(lab, name):
    return lab.table.columns[lab.table.places[name]].values.tolist()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("T + t", [11, 22, 34, NAN]),
        ("[grain size]^(-1/2)", [0.5, 0.25, NAN, NAN]),
        ("GRAIN SIZE/2", [2, 8, 0, -0.5]),
        ("=LOG10(100t)", [3, math.log10(2000), math.log10(3000), math.log10(4000)]),
        ("2하중² − π", [8 - math.pi, 32 - math.pi, 72 - math.pi, 128 - math.pi]),
        ("e + [M²]]]", [6, 6, 6, 7]),
        ("1 < T <= 2", [0, 1, 0, NAN]),
        ("T > 1 AND t < 40", [0, 1, 1, 0]),
        ("T > 2 or not t <> 40", [0, 0, 1, 1]),
        ("T = 1 or t = 20", [1, 1, 0, NAN]),
        ("alloy == 'BRASS'", [1, 0, 1, NAN]),
        ("“b” ≠ kind", [1, 0, 1, NAN]),
        ("t * alloy", [0, 20, 0, NAN]),
        ('day >= "2024-01-03"', [0, 0, 1, 1]),
        ("3", [3, 3, 3, 3]),
    ],
)
def test_values(formula, expected):
    lab = with_formula_column(sample(), Definition("new", "", formula))
    assert values(lab, "new") == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("ln(grain)", "unknown name “grain”"),
        ("new + 1", "circular: new → new"),
        ("kind * 2", '[kind] == "a"'),
        ('"T" + 1', "goes in [ ]"),
        ('T == "high"', "holds no words"),
        ('day > "March"', "2024-03-31"),
        ("T +", "incomplete"),
        ("T.real", "cannot contain “.”"),
        ("__import__('os')", "unknown name"),
        ("(" * 400, "at most 250"),
    ],
)
def test_a_bad_formula_names_its_cause(formula, cause):
    with pytest.raises(Refusal) as refusal:
        with_formula_column(sample(), Definition("new", "", formula))
    assert cause in explain(refusal.value)


@settings(max_examples=400)
@given(
    st.lists(
        st.sampled_from([*"Tte2.+-*/^()[]<=>\"' ²", "ln", " and ", " not ", "alloy", "grain size", "1e"]),
        max_size=9,
    )
)
def test_anything_typed_is_refused_or_keeps_its_values_through_renames(parts):
    try:
        lab = with_formula_column(sample(), Definition("new", "", "".join(parts)))
    except Refusal as refusal:
        assert explain(refusal)
        return
    renamed = lab
    for column, name in enumerate(["pi", "e2", "and", "T", "3]x", "ln"]):
        renamed = rename_column(renamed, column, name)
    assert values(replace(renamed, table=recomputed(renamed.table)), "new") == pytest.approx(
        values(lab, "new"), nan_ok=True
    )


def test_a_name_may_leave_out_a_unit_that_is_part_of_it():
    assert (
        with_columns(rename_column(sample(), 0, "Age (day)"), "u = ln(age)").table.columns[-1].formula
        == "ln([Age (day)])"
    )


def test_a_new_name_cannot_capture_a_constant():
    lab = rename_column(with_columns(delete_column(sample(), 4), "u = e*T"), 1, "e")
    assert values(edits.set_cells(lab, [0], 0, [[2.0]]), "u")[0] == 2 * math.e


def test_formulas_follow_edits_and_each_other_in_any_order():
    lab = with_columns(sample(), "a = T", "b = 2t")
    lab = with_formula_column(lab, Definition("a", "", "b + 1"), lab.table.places["a"])
    lab = edits.delete_rows(edits.set_cells(lab, [4], 1, [[7.0]]), [0])
    assert values(lab, "a") == [41, 61, 81, 15]
    with pytest.raises(Refusal) as refusal:
        with_formula_column(lab, Definition("b", "", "a"), lab.table.places["b"])
    assert explain(refusal.value).startswith(
        ("The formulas are circular: a → b → a. ", "The formulas are circular: b → a → b. ")
    )


def test_what_is_in_use_cannot_be_deleted_or_typed_over():
    lab = with_condition(with_columns(sample(), "u = ln(T)"), "하중 > 2")
    for change, cause in [
        (lambda: delete_column(lab, 0), "“T” is used by the formula of u"),
        (lambda: delete_column(lab, 3), "condition 하중 > 2"),
        (lambda: edits.set_cells(lab, [0], 9, [[1.0]]), "“u” is a formula column"),
        (lambda: with_condition(lab, "T + 1"), "is not a condition"),
        (lambda: prepare(lab.table, with_condition(lab, "t < 0").model), "No row meets the condition t < 0"),
    ]:
        with pytest.raises(Refusal) as refusal:
            change()
        assert cause in explain(refusal.value)
    assert rename_column(lab, 3, "load force").model.where == "[load force] > 2"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("0 <= t <= 1e3", ""),
        ("T > 1", " and T > 1"),
        ("0 <= t <= 5 and T > 1", " and T > 1"),
        ("T > 1 or T < 0", " and (T > 1 or T < 0)"),
        ("0 <= t <= 5 and (ln(T) > 1 or T < 0)", " and (ln(T) > 1 or T < 0)"),
        ("0 <= t <= 5 and T > 1 or T < 0", " and (0 <= t <= 5 and T > 1 or T < 0)"),
        ("0 <= T <= 5", " and 0 <= T <= 5"),
    ],
)
def test_a_band_replaces_its_own_part_of_the_condition(before, after):
    lab = with_band(with_band(with_condition(sample(), before), 1, "1", "2"), 1, "15", "35")
    assert (lab.model.where, band_of(lab, 1)) == ("15 <= t <= 35" + after, (15, 35))


def test_all_of_it_is_saved(tmp_path):
    lab = with_condition(with_columns(sample(), "u (1/K) = 1/[grain size]"), 'alloy = "brass"')
    lab = lab.with_results(group=5, derived=(Definition.of("Q (J) = 2w"),)).with_style(
        FigureStyle("s", "Title", x_range=(0.0, 1.0))
    )
    save_lab(tmp_path / "a.costfit", replace(lab, report=ReportText("제목", "text")))
    back = load_lab(tmp_path / "a.costfit")
    assert replace(back, table=lab.table) == replace(lab, report=ReportText("제목", "text"))
    assert back.table.columns[-1].label == "u (1/K)"
    assert values(edits.set_cells(back, [0], 2, [[5.0]]), "u")[:2] == [0.2, 1 / 16]


@pytest.mark.parametrize(
    ("condition", "code"),
    [
        ("day > 2024-03-31", "formula_bare_date"),
        ("2024 <= day", "formula_bare_date"),
        ('kind != "Adelei"', "formula_unknown_word"),
        ('x > 0 and "adelei" == kind', "formula_unknown_word"),
    ],
)
def test_a_condition_that_would_silently_mean_something_else_is_refused(tmp_path, condition, code):
    path = tmp_path / "birds.csv"
    path.write_text("day,kind,x\n2024-03-30,Adelie,1\n2024-04-02,Gentoo,2\n2024-04-20,Emperor,3\n")
    table = read_table(path).table
    with pytest.raises(Refusal) as raised:
        exact_condition(table, condition)
    assert raised.value.code == code
    assert rows_where(table, exact_condition(table, 'day - day < 30 and kind != "adelie"')).sum() == 2


def test_a_column_that_goes_by_its_formula_follows_a_renamed_source():
    lab = with_formula_column(Lab(Table.of_numbers(D=[1, 2], y=[3, 4])), Definition("", "", "ln(D)"))
    lab = rename_column(with_formula_column(lab, Definition("twice", "", "2*[ln(D)]")), 0, "rate")
    assert [(each.name, each.formula) for each in lab.table.columns[2:]] == [
        ("ln(rate)", "ln(rate)"),
        ("twice", "2*[ln(rate)]"),
    ]
