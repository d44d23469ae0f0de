import contextlib
import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.cli import main
from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.formula import parse_formula
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.typed_numbers import typed_number, typed_numbers
from costfit_gui.files.tables import parse_cell
from costfit_gui.words.language import RESOURCES

BARE = {"3e-7": 3e-7, "1E3": 1e3, "0,5": 0.5, "0,500": 0.5, "1 000": 1e3, "10,000": 1e4, "1.234,5": 1234.5}
BARE |= {"−.5": -0.5, "１２": 12, "50%": 0.5, "12,5 %": 0.125, "$5": 5}
SUMS = {"3/7": 3 / 7, "-ln(0,9)": -math.log(0.9), "1,000/8": 125, "(5)": 5, "3*e": 3 * math.e, "10_000": 1e4}
SUMS |= {"2e^2": 2 * math.e**2, "2exp(1)": 2 * math.e, "J = 0.5": 0.5, "3×10^-7": 3e-7, "1 - 25%": 0.75}


@pytest.mark.parametrize(("text", "value"), (BARE | SUMS).items())
def test_numbers_as_people_type_them(text, value):
    assert typed_number(text) == pytest.approx(value, rel=1e-15)


@pytest.mark.parametrize(("text", "value"), BARE.items())
def test_a_cell_and_a_list_read_them_alike(text, value):
    assert parse_cell(text) == value
    assert typed_distribution(f"{text}; 1").values.tolist() == [value, 1]


@pytest.mark.parametrize(
    "text", ["3e", "3 e-7", "3e -7", "3e-", "3E+", "2 e", "1 2", "1,2,3", "", "1/0", "5 kg"]
)
def test_a_slip_is_refused(text):
    with pytest.raises(Refusal, match="not_a_number"):
        typed_number(text)


def test_a_broken_exponent_is_refused_in_a_formula_too():
    with pytest.raises(Refusal, match="formula_exponent"):
        parse_formula("3 e-7 * w", ("w",))


def test_a_cell_takes_its_columns_own_unit_and_no_other():
    assert [parse_cell(text, unit="%") for text in ("50%", "50", "50 g")] == [50, 50, "50 g"]


@pytest.mark.parametrize(
    ("text", "values"),
    {
        "1,2,3": (1, 2, 3),
        "100 200": (100, 200),
        "1 000 2 000": (1000, 2000),
        "0,5 0,25": (0.5, 0.25),
        "[1.5, -2]": (1.5, -2),
        "1 / 4 25 %": (0.25, 0.25),
        "1, 2; 3 4": (1, 2, 3, 4),
        " ": (),
    }.items(),
)
def test_lists(text, values):
    assert typed_numbers(text) == values


def test_the_command_line_reads_them_alike(capsys):
    data = str(RESOURCES / "datasets" / "houses.csv")
    assert main(["fit", data, "--alpha", "0,5", "--steps", "1 000", "--test-fraction", "25%", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["alpha"], result["steps"], result["rows_test"]) == (0.5, 1000, 12)
    assert main(["fit", data, "--alpha", "3e"]) == 2
    assert "--alpha: “3e” is not a number" in capsys.readouterr().err


@given(st.text(max_size=30) | st.text("0123456789.,;%e-+*/^() ln", max_size=30))
def test_whatever_is_typed_is_finite_or_refused(text):
    for read in (typed_numbers, lambda text: [typed_number(text)]):
        with contextlib.suppress(Refusal):
            assert all(map(math.isfinite, read(text)))
