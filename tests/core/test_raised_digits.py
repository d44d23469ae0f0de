"""Powers and fractions, written as a word processor writes them."""

import pytest

from costfit_gui.core.data.table import Table
from costfit_gui.core.formula import parse_equation
from costfit_gui.core.lab.equations import with_typed_equation
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.typed_function import parse_function
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.typed_numbers import typed_number, typed_numbers


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("6.02×10²³", 6.02e23),
        ("2³²", 2**32),
        ("2¹⁰", 1024),
        ("10⁻³", 0.001),
        ("3·½", 1.5),
        ("16⁻¹ᐟ²", 0.25),
        ("8²/³", 4),
        ("6²/3", 12),
    ],
)
def test_raised_digits_make_one_power(text, value):
    assert typed_number(text) == pytest.approx(value, rel=1e-12)


@pytest.mark.parametrize("text", ["1½", "1 ½"])
def test_a_mixed_number_is_not_taken_for_a_product(text):
    with pytest.raises(Refusal):
        typed_number(text)


@pytest.mark.parametrize(
    ("text", "parameters"),
    [("½*g*x²", ("g",)), ("a*x⁵ + c", ("a", "c")), ("A*0.5^(x/t½)", ("A", "t½")), ("E⁰ + k*x", ("E⁰", "k"))],
)
def test_a_power_is_no_parameter_and_a_usual_symbol_is_one(text, parameters):
    assert parse_equation(text, ("x",))[1] == parameters


def test_a_column_keeps_a_name_with_a_raised_digit():
    assert parse_equation("a*x⁵", ("x", "x⁵"))[0].used == {"a", "x⁵"}


@pytest.mark.parametrize(
    ("text", "names"),
    [("½(w - 5)^2", ("w",)), ("J(w1, w2) = w1^2 + w2^2", ("w1", "w2")), ("J(θ) = θ⁶", ("θ",))],
)
def test_a_function_has_only_its_own_variables(text, names):
    assert parse_function(text)[1] == names


def test_a_list_loses_only_the_brackets_around_it():
    assert (typed_numbers("(1/2), (1/4)"), typed_numbers("((1+2)/3, 4)")) == ((0.5, 0.25), (1, 4))


def test_a_greek_letter_joined_to_an_input_is_not_taken_for_a_parameter():
    lab = Lab(Table.of_numbers(**{"f (Hz)": [1, 2, 3], "X": [2, 5, 3]}), model=ModelSpec((0,), 1))
    with pytest.raises(Refusal, match="function_joined_names"):
        with_typed_equation(lab, "A/((1 − (f/n)²)² + (2ζf/n)²)")
    assert "δf" in with_typed_equation(lab, "A*exp(-(f/δf)²)").model.equation
