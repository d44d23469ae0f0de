"""How numbers are shown. It lives in the core because "converged" is a promise about these digits."""

import math

import numpy as np

from costfit_gui.core.basics import Floats

LONGEST_INTEGER = 1e7


def last_digit(values: Floats) -> Floats:
    """The place value of the last digit shown: four digits below 1, five above, and every integer digit."""
    size = np.maximum(np.abs(values), 1e-300)
    place = 10.0 ** (np.floor(np.log10(size)) - np.where(size < 1, 3, 4))
    digit: Floats = np.where(size < LONGEST_INTEGER, np.minimum(place, 1), place)
    return digit


def leeway(values: Floats) -> Floats:
    """How far each value may move either way and still show the same digits."""
    size, digit = np.abs(values), last_digit(values)
    rounded = np.round(size / digit) * digit
    digit_below = last_digit(rounded - digit / 4)  # Just under 10, 100, …, one more decimal shows.
    room: Floats = np.minimum(rounded + digit / 2 - size, size - rounded + digit_below / 2)
    return room


def shown(value: float, digits: int | None = None) -> str:
    """A number as the student reads it, with a true minus sign. What overflowed is a dash, never NaN."""
    if not math.isfinite(value):
        return "—"
    size = abs(value)
    if digits is None:
        digits = 4 if size < 1 else max(5, len(str(int(size)))) if size < LONGEST_INTEGER else 5
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    rounded = float(f"{mantissa}e{exponent}")
    if size == 0 or 1e-4 <= abs(rounded) < LONGEST_INTEGER:
        text = np.format_float_positional(rounded, trim="-")
    else:
        text = f"{float(mantissa):.{digits}g}e{int(exponent)}"
    return text.replace("-", "−")


def round_down(value: float, digits: int = 2) -> float:
    """A tidy number that is still on the safe side of a limit."""
    exponent = math.floor(math.log10(value)) - digits + 1
    return float(f"{math.floor(value / 10.0**exponent * (1 + 1e-9))}e{exponent}")
