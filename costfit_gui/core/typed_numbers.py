"""This module reads every number that a person types: in a field, a cell, an answer or a command."""

import math
import re
from contextlib import suppress

from costfit_gui.core.formula import parse_formula
from costfit_gui.core.numerals import is_currency, plain, read_number
from costfit_gui.core.refusal import Refusal

_PLAIN_NUMBER = re.compile(r"[-−]?[0-9]{1,20}(?:\.[0-9]{1,20})?(?:e[-−]?[0-9]{1,2})?")
_NUMERAL = re.compile(r"[.,]?[0-9]+(?:[.,' _][0-9]+)*\.?(?:[eE][-+]?[0-9]+)?(?: ?%)?")
# In 3e and 3 e-7 the e is a slip in an exponent far more often than it is 2.718.
_BROKEN_EXPONENT = re.compile(r"[0-9.,]\s*e(?![-+]?[0-9]|xp|\s*\^)|[0-9.,]\s+e[-+]?[0-9]", re.IGNORECASE)
_BRACKETED_LIST = re.compile(r"\[.*\]|\{.*\}|\((?:[^()]|\([^()]*\))*\)", re.DOTALL)
_SPACES_BETWEEN_ITEMS = re.compile(r"(?<![\s/])\s+(?![\s/%]|0[0-9]{2})")


def bare_number(text: str, *, decimal_comma: bool = False) -> float | None:
    """Reads a number that has no arithmetic, such as 0,5 or 1 000 or 50%, or else returns None.

    1,500 is 1500, or 1.5 if `decimal_comma` is true.
    """
    match read_number(text.strip(), "," if decimal_comma and "." not in plain(text) else "."):
        case value, "%":
            return value / 100
        case value, str(unit) if not unit or is_currency(unit):
            return value
    return None


def typed_number(text: str, *, decimal_comma: bool = False) -> float:
    """Reads a number or an arithmetic expression, such as 7/12 or -ln(0,9), or else raises a `Refusal`."""
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text.replace("−", "-")) + 0.0

    def spelled_out(numeral: re.Match[str]) -> str:
        value = bare_number(numeral[0].replace("_", ""), decimal_comma=decimal_comma)
        return numeral[0] if value is None else repr(value)

    spelling, value = plain(text).strip(), bare_number(text, decimal_comma=decimal_comma)
    if not _BROKEN_EXPONENT.search(spelling):
        with suppress(Refusal):  # As a sum, (5) is 5. Only an accountant's would be −5.
            value = float(parse_formula(_NUMERAL.sub(spelled_out, spelling), ()).value())
    if value is None or not math.isfinite(value):
        raise Refusal("not_a_number", text=text.strip()[:40])
    return value


def typed_whole_number(text: str) -> int:
    value = typed_number(text)
    if not value.is_integer():
        raise Refusal("not_whole", text=text.strip()[:40])
    return int(value)


def typed_numbers(text: str) -> tuple[float, ...]:
    """Reads a list of numbers. Semicolons separate them if it has any, or else commas, or else spaces."""
    text = plain(text).strip()
    if _BRACKETED_LIST.fullmatch(text):
        text = text[1:-1].strip()
    # In "0,5 0,25" the spaces separate, so the commas are decimal marks.
    has_decimal_commas = re.search(r"\s", text) and not re.search(r",\s|\s,|\.|,[0-9]+,", text)
    if ";" in text or ("," in text and not has_decimal_commas):
        return tuple(value for item in text.split(";" if ";" in text else ",") for value in _item(item))
    return tuple(typed_number(item) for item in _SPACES_BETWEEN_ITEMS.split(text) if item)


def _item(text: str) -> tuple[float, ...]:
    """Reads one item of a list, which holds several numbers if the list mixes its separators."""
    try:
        return (typed_number(text),)
    except Refusal:
        return typed_numbers(text)
