import contextlib
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from costfit_gui.core.formula import parse_formula
from costfit_gui.core.operations import FUNCTIONS
from costfit_gui.core.refusal import Refusal

VARIABLES = ("w", "b")
W, B = 0.7, 1.3


def value_of(formula, w=W, b=B):
    return float(formula.value(w=np.array([w]), b=np.array([b]))[0])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("J(w, b) = 2w² − 3·b", 2 * W**2 - 3 * B),
        ("(w - 1)(w + 1)", W**2 - 1),
        ("-w^2", -(W**2)),
        ("2^w^b", 2 ** (W**B)),
        ("2e-1w + e", 0.2 * W + math.e),
        ("SIN(2πW) ÷ 007", math.sin(2 * math.pi * W) / 7),
        ("w b ln(b)", W * B * math.log(B)),
        ("9^9^9^9", math.inf),
        ("(" * 120 + "w" + ")" * 120, W),
        ("-" * 248 + "w", W),
    ],
)
def test_formulas_are_read_as_they_are_written_on_paper(text, value):
    assert value_of(parse_formula(text, VARIABLES)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("__import__('os')", "formula_name"),
        ("w.real", "formula_symbol"),
        ("w if b else 1", "formula_name"),
        ("w[0]", "formula_symbol"),
        ("1e999", "formula_symbol"),
        ("", "formula_syntax"),
        ("sin", "formula_syntax"),
        ("sin(*w)", "formula_syntax"),
        ("w +", "formula_syntax"),
        ("()", "formula_syntax"),
        ("w+" * 200, "formula_too_long"),
    ],
)
def test_anything_else_is_refused(text, code):
    with pytest.raises(Refusal, match=code):
        parse_formula(text, VARIABLES)


EXPRESSIONS = st.recursive(
    st.sampled_from(["w", "b", "w", "2", "0.5", "pi"]),
    lambda inner: (
        st.builds("{}({})".format, st.sampled_from([*sorted(FUNCTIONS.keys() - {"min", "max"}), "-"]), inner)
        | st.builds("{}({}, 0.6 * {})".format, st.sampled_from(["min", "max"]), inner, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from("+-*/^"), inner)
    ),
    max_leaves=6,
)


@settings(max_examples=200)
@given(EXPRESSIONS)
def test_derivatives_are_the_numerical_ones(text):
    formula = parse_formula(text, VARIABLES)
    coarse, fine = ((value_of(formula, W + h) - value_of(formula, W - h)) / (2 * h) for h in (1e-5, 1e-6))
    assume(abs(value_of(formula)) < 1e4 and abs(coarse - fine) < 1e-6)
    exact = formula.derivative("w", {"w": np.float64(W), "b": np.float64(B)})
    assume(math.isfinite(exact))  # As for sqrt(w − w).
    assert exact == pytest.approx(fine, rel=1e-5, abs=1e-5)


@settings(max_examples=200)
@given(st.text(max_size=20) | st.lists(st.sampled_from([*"wbe2.+-*/^() ", "sin", "0"])).map("".join))
def test_any_text_is_a_formula_or_a_refusal(text):
    with contextlib.suppress(Refusal):
        assert parse_formula(text, VARIABLES).value(w=np.zeros(3), b=np.ones(3)).shape == (3,)
