"""Units, as they are carried through formula columns, slopes, laws and derived quantities."""

import numpy as np
import pytest

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.data.unit_names import unit_in_name
from costfit_gui.core.lab.columns import rename_column, with_definitions, with_formula_column
from costfit_gui.core.lab.equations import with_equation, with_law
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.equations.laws import LAWS, law_parameters
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.results import record_of, results_of
from costfit_gui.core.results.spec import Definition
from costfit_gui.core.units import Unit
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes
from costfit_gui.words.models.laws import law_sentence

X = np.linspace(1, 3, 12)
Y = 5 - X + np.random.default_rng(0).normal(0, 0.05, 12)
UNITS = {"F": "N", "S": "mm²", "d": "µm", "T": "°C", "TK": "K", "t": "s", "p": "%", "r": "mm/mm", "n": ""}


def with_columns(lab, *texts):
    return with_definitions(lab, list(map(Definition.of, texts)))


def lab_of(x_unit, y_unit):
    return Lab(Table.of([Column("x", X, unit=x_unit), Column("y", Y, unit=y_unit)]), model=ModelSpec((0,), 1))


def units_of(lab, *derived):
    record = record_of(results_of(prepare(lab.table, lab.model)), tuple(map(Definition.of, derived)), 0.5)
    return [each.unit for each in (*record.parameters, *record.derived)]


@pytest.mark.parametrize(
    ("top", "bottom", "unit"),
    [
        ("MPa", "mm/mm", "MPa"),
        ("-", "1/K", "K"),
        ("m/s", "s", "m/s²"),
        ("J/(mol·K)", "mol^-1", "J/K"),
        ("V", "cm⁻¹", "V·cm"),
        ("N", "ms⁻¹", "N/(ms⁻¹)"),
        ("J/mol·K", "K", "(J/mol·K)/K"),
        ("kg", "kg/m3", "kg/(kg/m3)"),
        ("a.u.", "wt %", "a.u./(wt %)"),
    ],
)
def test_a_unit_is_taken_apart_only_if_it_has_one_reading(top, bottom, unit):
    assert Unit.of(top).times(Unit.of(bottom), -1).text == unit


def test_a_name_gives_its_unit_only_where_that_is_no_remark():
    names = {"T (°C)": "°C", "Time(s)": "s", "온도(℃)": "℃", "2theta [°]": "°", "Cp (J/(g·K))": "J/(g·K)"}
    names |= {"time (min)": "min", "shift (cm⁻¹)": "cm⁻¹", "I (counts)": "counts"}
    names |= {"혈당 (mg/dL)": "mg/dL", "Na (mEq/dL)": "mEq/dL", "yield (kg/plot)": "kg/plot"}
    names |= dict.fromkeys(["sex (m/f)", "way (in/out)", "ratio (min/max)", "side (L/R)"], "")
    others = (
        "ln D (m²/s); lnD (m); 1/T (K); T² (s); Temp (min); Temp (in); Year(s); height (male); F x1000 (N)"
    )
    names |= dict.fromkeys(others.split("; "), "")
    assert {name: unit_in_name(name) for name in names} == names


def test_a_unit_in_a_name_is_carried_and_follows_a_rename():
    lab = with_columns(rename_column(lab_of("", "V"), 0, "t (s)"), "u = y/t")
    assert (units_of(lab), lab.table.columns[2].unit) == (["V/s", "V"], "V/s")
    assert rename_column(lab, 0, "t (ms)").table.columns[2].label == "u (V/ms)"
    assert rename_column(lab, 2, "u (W)").table.columns[2].label == "u (W)"


CARRIED = {
    "F/S": "N/mm²",
    "1/sqrt(d)": "1/µm^(1/2)",
    "S^(-3/2)": "1/mm³",
    "1/(T + 273.15)": "1/K",
    "TK - 273.15": "°C",
    "(T - min(T))/t": "°C/s",
    "F*sd(T)": "N·°C",
    "F*(1 + r)*(t > 2)": "N",
    "100 - p": "%",
    "max(F - 2, 0)": "N",
    "ln(d)/t": "1/s",
    "-1/t": "1/s",
    "mean(T) + sd(T)*atanh(r/9)": "°C",
}
DOUBTFUL = (
    "1/T; T*F; T^2; T + T; T - 273.15; TK + 273.15; 1/(TK - 273.15); T + 459.67; F/38.16; d/1000; 2*pi/t"
)
DOUBTFUL += "; F*(1 + p); F + S; F*n; F + n; exp(ln(d))*F; 10^log10(d)*F; d^n; d^0.37; F*asin(r); min(F, S)"


@pytest.mark.parametrize(("formula", "unit"), (CARRIED | dict.fromkeys(DOUBTFUL.split("; "), "")).items())
def test_a_formula_column_gets_the_right_unit_or_none(formula, unit):
    lab = Lab(Table.of(Column(name, X, unit=each) for name, each in UNITS.items()))
    assert with_columns(lab, f"new = {formula}").table.columns[-1].unit == unit


def test_a_carried_unit_follows_its_sources_after_saving_and_a_typed_one_stays():
    lab = with_columns(lab_of("s", "V"), "u (ms) = 1000*x", "v = y/u", "z (mine) = y/u")
    lab = with_formula_column(lab_from_bytes(lab_to_bytes(lab)), Definition("u", "", "x^2"), 2)
    assert [each.unit for each in lab.table.columns[2:]] == ["s²", "V/s²", "mine"]


@pytest.mark.parametrize(
    ("x_unit", "u", "v", "units"),
    [
        ("µm", "1/sqrt(x)", "y", ["MPa·µm^(1/2)", "MPa"]),
        ("", "1/sqrt(x)", "y", ["", "MPa"]),
        ("°C", "x", "y", ["MPa/°C", "MPa"]),
        ("%", "x/100", "y", ["", "MPa"]),
        ("°C", "1/(x + 273.15)", "ln(y)", ["K", ""]),
        ("s", "x", "y/1000", ["", ""]),
    ],
)
def test_slopes(x_unit, u, v, units):
    lab = with_columns(lab_of(x_unit, "MPa"), f"u = {u}", f"v = {v}")
    assert units_of(lab.with_model(x=(2,), y=3)) == units


def test_derived_quantities():
    derived = "a = -b/w", "c = ln(2)/a", "q = -8.314*w", "d = exp(b)", "f (J) = 2*w", "g = f/a"
    assert units_of(lab_of("s", "V"), *derived)[2:] == ["s", "1/s", "", "", "J", "J/s"]


@pytest.mark.parametrize(
    ("model", "x_unit", "y_unit", "units"),
    [
        ("decay", "s", "°C", "°C °C s"),
        ("decay", "", "V", "V V ?"),
        ("power", "s", "V", "? ?"),
        ("arrhenius", "°C", "m²/s", "m²/s J/mol"),
        ("arrhenius", "K", "V", "V ?"),
        ("arrhenius-kelvin", "K", "V", "V J/mol"),
        ("arrhenius-kelvin", "°C", "V", "V ?"),
        ("hall-petch", "µm", "MPa", "MPa MPa·µm^(1/2)"),
        ("saturation", "mM", "1/s", "1/s mM"),
        ("transition", "°C", "J", "J J °C °C"),
        ("pseudo-voigt", "°", "cps", "cps cps ? ° °"),
        ("two-peaks", "nm", "", "? ? nm nm ? nm nm"),
        ("damped", "s", "mm", "mm mm s 1/s ?"),
        ("c + (a - c)*exp(-k*x)", "min", "°C", "°C °C 1/min"),
        ("a*x/(1 + k*x)", "bar", "g", "g/bar 1/bar"),
        ("a*exp(-q/(8.617e-5*x))", "K", "V", "V ?"),
        ("a*x/1000 + c", "g", "V", "? V"),
        ("a*x + x^2", "s", "V", "?"),
    ],
)
def test_parameters_of_an_equation(model, x_unit, y_unit, units):
    lab = (with_law if model in LAWS else with_equation)(lab_of(x_unit, y_unit), model)
    assert " ".join(each or "?" for each in units_of(lab)) == units


def test_typed_units_of_parameters_win_until_the_equation_changes():
    lab = with_equation(lab_of("s", "V"), "c + a*x/1000").with_model(units="a = mV/s", hold="c = 5")
    lab = lab_from_bytes(lab_to_bytes(rename_column(lab, 0, "t")))
    assert units_of(lab, "r = a/c") == ["mV/s", "V", "mV/(s·V)"]
    assert units_of(with_equation(lab, "c + a*t")) == ["V/s", "V"]


@pytest.mark.parametrize("law", LAWS)
def test_a_law_is_explained_under_the_names_that_it_got(law):
    lab = with_law(rename_column(lab_of("", ""), 0, name := law_parameters(law)[0]), law)
    sentence = law_sentence(lab.table, lab.model)
    assert all(each in sentence for each in (f"{name}_", *law_parameters(law)[1:]))
