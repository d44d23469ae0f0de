import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.bias_variance import expectation_sum


@pytest.mark.parametrize(
    ("values", "probabilities", "written"),
    [
        ("3, 4, 5, 2, 1, 8, 6", "", "(3 + 4 + 5 + 2 + 1 + 8 + 6)/7 = 29/7 = 4.143"),
        ("[1,2,6]", "", "(1 + 2 + 6)/3 = 9/3 = 3"),
        (" 1,2 ", "", "(1 + 2)/2 = 3/2 = 1.5"),
        ("1,5; 2,5", "", "(1.5 + 2.5)/2 = 4/2 = 2"),
        ("0.1 0.2 −0.3", "", "(0.1 + 0.2 + (−0.3))/3 = 0/3 = 0"),
        ("2000\t2025", "", "(2000 + 2025)/2 = 4025/2 = 2012.5"),
        ("-1, 10", "3 / 4, 25 %", "(−1) × 0.75 + 10 × 0.25 = 1.75"),
        ("3, 6, 9", "0.333 0.333 0.333", "3 × 0.3333 + 6 × 0.3333 + 9 × 0.3333 = 6"),
        (" ".join(map(str, range(1, 101))), "", "(1 + 2 + …)/100 = 50.5"),
    ],
)
def test_the_sum_is_written_out(values, probabilities, written):
    assert expectation_sum(typed_distribution(values, probabilities), "X", 10).plain == f"E[X] = {written}"


def test_the_variance_of_a_die():
    assert typed_distribution("1 2 3 4 5 6", "1/6 " * 6).variance == pytest.approx(35 / 12)


@pytest.mark.parametrize(
    ("values", "probabilities", "cause"),
    [
        ("", "", "Type some values"),
        ("1, two", "", "“two”"),
        ("1/0", "", "“1/0”"),
        ("1e999", "", "“1e999”"),
        ("1, 2", "1", "values: 2, probabilities: 1"),
        ("1, 2", "0.5, 0.6", "add up to 1.1"),
        ("1, 2", "1.5, -0.5", "negative"),
    ],
)
def test_a_bad_list_names_its_fault(values, probabilities, cause):
    with pytest.raises(Refusal) as raised:
        typed_distribution(values, probabilities)
    assert cause in explain(raised.value)


@given(st.text("0129.,;e-/% ", max_size=14), st.text("015.,e/% ", max_size=6))
def test_any_text_gives_numbers_or_a_sentence(values, probabilities):
    try:
        distribution = typed_distribution(values, probabilities)
    except Refusal as refusal:
        assert explain(refusal)
    else:
        assert np.isfinite([distribution.expectation, distribution.variance]).all()
