"""Dates as days since 1970-01-01."""

import re
from collections import defaultdict
from functools import lru_cache

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.numerals import BETWEEN_CELLS, digits_as_nines, plain

LONGEST = 60
_MONTH_NAMES = (
    "jan january januar janv janvier",
    "feb february februar févr février",
    "mar march mär mrz märz mars",
    "apr april avr avril",
    "may mai",
    "jun june juni juin",
    "jul july juli juil juillet",
    "aug august août",
    "sep sept september septembre",
    "oct october okt oktober octobre",
    "nov november novembre",
    "dec december dez dezember déc décembre",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_MONTH = "(?P<m>" + "|".join(_MONTHS) + r")\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_TIME = (
    r"(?: ?\(\w+\)| \w요일)?"
    r"(?:(?:t|,? +)(?P<half>오전|오후)? ?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<part>\d{1,15})\d*)?)?"
    r" ?(?P<pm>[ap]m)? ?(?:z|utc|gmt|(?P<side>[-+])(?P<zone>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile((_WEEKDAY + spelling + _TIME).replace(r"\d", "9"))
    for spelling in (
        r"(?P<y>\d{4})(?P<mark>[-/.]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<middle>\d\d?)(?P=mark) ?(?P<last>\d{4}|\d\d)\.?",
        r"(?P<y>\d{4}) ?[년年] ?(?P<m>\d\d?) ?[월月](?: ?(?P<d>\d\d?) ?[일日])?",
        r"(?P<y>\d{4})(?:[-/]|\. )(?P<m>\d\d)",
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[-, /]*(?P<y>\d{{4}}|\d\d)",
        rf"{_MONTH}[- /](?:(?P<d>\d\d?)(?:st|nd|rd|th)?[-, /]+)?(?P<y>\d{{4}})",
    )
]


@lru_cache(maxsize=4096)
def _match(shape: str) -> re.Match[str] | None:
    text = plain(shape).lower() if len(shape) <= LONGEST else ""
    return next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)


def looks_like_date(shape: str) -> bool:
    return bool(_match(shape))


def needs_order(shape: str) -> bool:
    return bool((match := _match(shape)) and "first" in match.re.groupindex)


def read_date(cell: str, order: str | None = None) -> float | None:
    day = float(read_dates(cell.replace(BETWEEN_CELLS, "?"), order)[0])
    return None if np.isnan(day) else day


def read_dates(cells: str, order: str | None = None) -> Floats:
    """For cells with BETWEEN_CELLS between them. NaN is no date, as 01/02/2024 is without an `order`.

    Cells of one shape have their fields in the same places, so they are read together.
    """
    text = plain(cells)
    shapes, texts = digits_as_nines(text).split(BETWEEN_CELLS), text.split(BETWEEN_CELLS)
    rows_of = defaultdict(list)
    for row, shape in enumerate(shapes):
        rows_of[shape].append(row)
    days = np.full(len(shapes), np.nan)
    for shape, rows in rows_of.items():
        if (match := _match(shape)) and len(match.string) == len(shape):
            letters = np.array([texts[row] for row in rows]).view(np.int32).reshape(len(rows), -1)
            days[rows] = _Fields(match, letters - ord("0"), order).days()
    return days


class _Fields:
    def __init__(self, match: re.Match[str], digits: Indices, order: str | None) -> None:
        self._digits = digits
        self._spans = {name: match.span(name) for name, text in match.groupdict().items() if text}
        if order and "first" in self._spans:
            self._spans.update(zip(order, map(match.span, ("first", "middle", "last")), strict=True))
        self._words = {name: match.string[slice(*span)] for name, span in self._spans.items()}

    def _number(self, name: str, usual: int = 0) -> Indices:
        if name not in self._spans:
            return np.full(len(self._digits), usual)
        first, end = self._spans[name]
        number: Indices = self._digits[:, first:end] @ 10 ** np.arange(end - first)[::-1]
        return number

    def days(self) -> Floats:
        if len(self._words.get("y", "")) < 2:
            return np.full(len(self._digits), np.nan)
        year, day = self._number("y"), self._number("d", 1)
        if len(self._words["y"]) == 2:
            year = year + np.where(year < 69, 2000, 1900)
        month = _MONTHS.get(self._words["m"]) or self._number("m")
        months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        is_date = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
        return np.where(is_date, days.astype(np.int64) + self.seconds() / 86400, np.nan)

    def seconds(self) -> Floats:
        hour, minute = self._number("hour"), self._number("minute")
        second = self._number("second") + self._number("part") / 10 ** len(self._words.get("part", ""))
        is_time = (hour <= 24) & (minute < 60) & (second < 61)
        if half := self._words.get("half") or self._words.get("pm"):
            hour = hour % 12 + 12 * (half in ("오후", "pm"))
        ahead = self._number("zone") * 60 + self._number("zone_minute")
        minutes = hour * 60 + minute + (ahead if self._words.get("side") == "-" else -ahead)
        return np.where(is_time, minutes * 60 + second, np.nan)
