"""Units and derived quantities, as a lab report prints them."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from costfit_gui.core.data.coding import find_column
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.columns import rename_column, with_definitions
from costfit_gui.core.lab.equations import with_law
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.derived import bound
from costfit_gui.core.results.results import results_and_record
from costfit_gui.core.results.spec import Definition
from costfit_gui.words.results.inverse import inverse_sheet
from costfit_gui.words.results.typeset import derived_lines, model_lines, typeset_definitions

X = np.arange(1.0, 7)
Y = np.exp(-X / 3) + np.cos(5 * X) / 100


def lab_of(x_name, y_name):
    return Lab(Table.of_numbers(**{x_name: X, y_name: Y, "z": Y**2}), model=ModelSpec((0,), 1))


def fitted(lab):
    return results_and_record(prepare(lab.table, lab.model), lab.results, 0.5)


def test_a_derived_quantity_follows_a_renamed_y_and_has_no_value_for_another():
    lab = lab_of("t", "y")
    lab = lab.with_results(derived=(bound(fitted(lab)[0].fit, Definition.of("k = -w")),))
    assert fitted(rename_column(lab, 1, "A"))[1].derived[0].estimate.value == pytest.approx(
        -np.polyfit(X, Y, 1)[0]
    )
    other = fitted(lab.with_model(y=2))[1]
    assert other.derived[0].estimate.value is None and derived_lines(other) == []


@pytest.mark.parametrize(
    ("x", "y", "written"), [("t (s)", "V (mV)", "V = A·t^(n)"), ("V (V)", "V (mV)", "V (mV) = A·(V (V))^(n)")]
)
def test_an_equation_has_the_units_of_its_columns_only_to_tell_them_apart(x, y, written):
    assert model_lines(fitted(with_law(lab_of(x, y), "power"))[0])[0].plain == written


def test_a_unit_in_a_name_is_printed_once_and_need_not_be_typed():
    lab = lab_of("t (s)", "V (mV)").with_results(levels=(0.5,))
    assert inverse_sheet(fitted(lab)[1]).rows[0][0].text == "V (mV)"
    assert find_column(lab.table, "V") == 1


def test_the_root_of_a_count_has_no_unit():
    lab = with_definitions(lab_of("t", "N (counts)"), [Definition.of("dN = sqrt(N)")])
    assert typeset_definitions(lab.table, replace(lab.model, sigma=3))[0].plain.startswith("dN = ")


def test_the_arrhenius_law_gives_q_its_unit_unless_the_temperature_has_another():
    def unit_of_q(name):
        return fitted(with_law(lab_of(name, "k"), "arrhenius"))[1].parameters[1].unit

    assert (unit_of_q("T"), unit_of_q("T (°C)"), unit_of_q("T (°F)")) == ("J/mol", "J/mol", "")


def test_a_name_without_its_unit_keeps_its_letter_case():
    lab = with_definitions(lab_of("t (s)", "T (°C)"), [Definition.of("u = T - t")])
    assert (find_column(lab.table, "t"), find_column(lab.table, "T")) == (0, 1)
    assert lab.table.columns[-1].values == pytest.approx(Y - X)


def test_a_factor_under_relative_error_has_the_interval_of_a_line_through_the_logarithms():
    factor, power = (each.estimate for each in fitted(with_law(lab_of("x", "y"), "power"))[1].parameters)
    ends = sm.OLS(np.log(Y), sm.add_constant(np.log(X))).fit().conf_int()
    assert [factor.low, factor.high, power.low, power.high] == pytest.approx(
        [*np.exp(ends[0]), *ends[1]], 1e-5
    )
