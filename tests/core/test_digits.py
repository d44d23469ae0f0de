import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from costfit_gui.core.digits import leeway, round_down, shown, shown_within


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.0, "0"),
        (7 / 12, "0.5833"),
        (-149.0849, "−149.08"),
        (1234567.8, "1234568"),
        (9_999_999.7, "1e7"),
        (0.000_099_999_9, "0.0001"),
        (5.0471e-7, "5.047e−7"),
        (math.nan, "—"),
    ],
)
def test_shown(value, text):
    assert shown(value) == text


@given(st.floats(1, 10) | st.sampled_from([1, 0.999_999, 1.000_001]), st.integers(-12, 12))
def test_within_the_leeway_the_digits_stay(mantissa, exponent):
    value = mantissa * 10.0**exponent
    room = 0.99 * max(0, leeway(np.array([value]))[0] - 1e-15 * value)
    assert shown(value - room) == shown(value) == shown(value + room)


@given(st.floats(1e-290, 1e290))
def test_rounding_down_stays_near_and_below(value):
    assert 0.9 * value < round_down(value) <= value * (1 + 2e-9)


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [
        (34.62365962451697, 6, "34.624"),
        (3.2e-5, 4, "3e−5"),
        (21_537, 4, "2e4"),
        (-21_537, 3, "###"),
        (0.5, 9, "0.5"),
    ],
)
def test_a_number_is_rounded_to_its_room(value, room, text):
    assert shown_within(value, 12, lambda each: len(each) <= room) == text
