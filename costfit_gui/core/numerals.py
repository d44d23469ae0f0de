"""This module reads numbers that have either decimal mark, thousands marks, a currency sign or a unit."""

import math
import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

CURRENCY = r"[A-Z]{0,2}[$€£¥₩￦₹₽₺₫₱฿\\]|USD|EUR|KRW|GBP|JPY|CNY|CHF|PLN|Rs\.?"
MARKS = ".,"
BETWEEN_CELLS = "\0"
LONGEST = 400

# Not NFKC, which would turn 10² into 102.
_PLAIN_CHARACTERS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–‐‑﹣\u00a0\u202f\u2009\u3000’", "-----    '", "\u200b\u200e\u200f\ufeff"
)
_UNPLAIN = re.compile(f"[{re.escape(''.join(map(chr, _PLAIN_CHARACTERS)))}]")
_POWER = re.compile(r"m\^?([23])(?![^\0])")
_ACCOUNTANTS_ZERO = re.compile(r"-(?:(?<=[$€£¥₩￦\\]-)(?![^\0])|(?<![^\0]-) +(?=[$€£¥₩￦](?![^\0])))")
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_LEADING_ZERO = re.compile(r"0(?:(?<![0-9.,:' ]0)|(?<=[^0-9] 0)(?=[.,]))(?=[0-9]{0,2}[.,][0-9]{3}(?![0-9]))")
_PARTS = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<currency>{CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?[0-9]+(?:[.,' ][0-9]+)*\.?)"
    r"(?P<exponent>[eE][-+]?[0-9]+|[dD][-+][0-9]+)?(?P<closing>[-)]?)"
    r" ?(?P<unit>(?:[^\W\d_]|[%‰°℃℉$€£¥₩￦\u3380-\u33df])(?:[^\W\d_]|[/·%. ]){0,11})?"
    r"(?P<after>\)?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}([{other}' ])\d{{3}}(?:\1\d{{3}})*"
        rf"|[1-9]\d?(?:,\d\d)+,\d{{3}}(?<=[{other}]\d{{3}}))"  # As in India: 12,34,567.
        rf"(?:[{mark}]\d*)?"
    )
    for mark, other in ((".", ","), (",", "."))
}
_FOR_FLOAT = {".": str.maketrans("dD", "ee", ",' "), ",": str.maketrans("dD,", "ee.", ".' ")}
_SIMPLE = re.compile(r"[-+]?[9.,]+(?:[eE][-+]?9+)?")


class Spelling(NamedTuple):
    """A spelling describes how a number is written, whatever its digits are."""

    marks: str
    """These are the decimal marks under which the text is a valid number."""
    has_mark: bool
    signs: str
    unit: str
    number: slice
    """This slice of the text holds the digits and the exponent."""
    is_simple: bool
    """This is true if `float` can read the text, once its one mark is taken for a decimal point."""


def plain(text: str) -> str:
    """Makes full-width and typographic characters ASCII, "$-" into "$0", and m2 or m3 into m² or m³."""
    text = text.translate(_PLAIN_CHARACTERS) if not text.isascii() and _UNPLAIN.search(text) else text
    text = _ACCOUNTANTS_ZERO.sub("0", text) if "-" in text else text  # Excel writes $0 as "$-".
    return _POWER.sub(lambda power: "m" + "²³"[power[1] == "3"], text) if "m" in text else text


def count_shapes(cells: str) -> Counter[str]:
    """Counts the shapes of the cells, where a shape is the text with every digit made a 9.

    A long column has few shapes, so it is quick to judge by them.
    """
    return Counter(shape_of(cells).split(BETWEEN_CELLS))


def shape_of(text: str) -> str:
    # 0,125 has no thousands mark, and nor has 9999,999.
    text = plain(text)
    return digits_as_nines(_LEADING_ZERO.sub("9999", text) if "." in text or "," in text else text)


@lru_cache(maxsize=4096)
def spelling_of(shape: str) -> Spelling | None:
    parts = _PARTS.fullmatch(shape) if len(shape) <= LONGEST else None
    if parts is None or (parts["currency"] and parts["unit"]):
        return None
    signs = "".join(parts.group("before", "sign", "closing", "after"))
    if signs not in ("", "+", "-", "()") or (parts["closing"] == "-" and parts["unit"]):  # 3-door is not −3.
        return None
    digits = parts["digits"]
    marks = "".join(mark for mark in MARKS if _DIGITS[mark].fullmatch(digits))
    mark_count = digits.count(".") + digits.count(",")
    if parts["exponent"] and mark_count == 1:
        marks = "." if "." in digits else ","
    if not marks:
        return None
    return Spelling(
        marks,
        has_mark=mark_count > 0,
        signs=signs,
        unit=parts["currency"] or parts["unit"] or "",
        number=slice(parts.start("digits"), parts.start("closing") - len(shape) or None),
        is_simple=mark_count <= 1 and bool(_SIMPLE.fullmatch(shape)),
    )


def read_number(cell: str, mark: str) -> tuple[float, str] | None:
    """Returns a cell's value and unit, or None if it is not a number.

    `mark` is the decimal mark, unless the cell is a number only with the other one.
    """
    (value,), (unit,) = read_numbers(cell.replace(BETWEEN_CELLS, "?"), mark)
    return (value, unit) if math.isfinite(value) else None


def read_numbers(cells: str, mark: str) -> tuple[list[float], list[str]]:
    """Returns the values and units of cells joined by BETWEEN_CELLS. A non-number's value is not finite."""
    shapes = shape_of(cells).split(BETWEEN_CELLS)
    ways: dict[str, tuple[slice, dict[int, int | None], int]] = {}
    units: dict[str, str] = {}
    for shape in set(shapes):
        if spelling := spelling_of(shape):
            own_mark = mark if mark in spelling.marks else spelling.marks
            sign = 1 if spelling.signs in ("", "+") else -1
            ways[shape], units[shape] = (spelling.number, _FOR_FLOAT[own_mark], sign), spelling.unit
    values = [
        way[2] * float(cell[way[0]].translate(way[1])) if way else math.nan
        for cell, way in zip(plain(cells).split(BETWEEN_CELLS), map(ways.get, shapes), strict=True)
    ]
    return values, [units.get(shape, "") for shape in shapes]


def digits_as_nines(text: str) -> str:
    return text.encode(errors="replace").translate(_NINES).decode()  # Ten times quicker than on text.


def is_currency(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))
