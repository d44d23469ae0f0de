"""Reads dates as days since 1970-01-01, and times without a date as seconds.

A cell's "shape" is its text with every digit replaced by 9.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.numerals import BETWEEN_CELLS, digits_as_nines, plain

LONGEST_DATE = 60
LEAP_YEAR = 2000
"""A date without a year is first read in this one, which has every day."""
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
_CLOCK = (
    r"(?P<half>오전|오후)? ?(?P<hour>\d{1,6}):(?P<minute>\d\d|\d(?=:))(?::(?P<second>\d\d?))?"
    r"(?:[.,](?P<part>\d{1,15})\d*)? ?(?P<pm>[ap]\.?m\.?|오전|오후)?"
)
_ZONE = r" ?(?P<place>z|utc|gmt|kst)?(?:(?P<side>[-+])(?P<zone>\d\d?):?(?P<zone_minute>\d\d)?)?"
_TIME = rf"(?: ?\(\w+\)| \w요일)?(?:(?:t|_|,? +){_CLOCK}{_ZONE})?"
_STAMPS = (
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)[-_t](?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?",
    r"(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)[_t ](?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)",
    r"(?P<y>\d{4})-(?P<m>\d\d)-(?P<d>\d\d)[-_t ](?P<hour>\d\d)[-.]?(?P<minute>\d\d)[-.]?(?P<second>\d\d)",
)
_WITHOUT_DATE = rf"(?P<minus>-)?(?:(?P<days>\d{{1,5}}) days?,? )?{_CLOCK}"
_SPELLINGS = [
    _WEEKDAY + spelling + _TIME
    for spelling in (
        r"(?P<y>\d{4})(?P<mark>[-/.]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<middle>\d\d?)(?P=mark) ?(?P<last>\d{4}|\d\d)\.?",
        r"(?P<y>\d{4}) ?[년年] ?(?P<m>\d\d?) ?[월月](?: ?(?P<d>\d\d?) ?[일日])?",
        r"(?P<y>\d{4})(?:[-/]|\. )(?P<m>\d\d)",
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[-, /]*(?P<y>\d{{4}}|\d\d)",
        rf"{_MONTH}[- /](?:(?P<d>\d\d?)(?:st|nd|rd|th)?[-, /]+)?(?P<y>\d{{4}})",
        r"(?P<first>\d\d?)/(?P<middle>\d\d?)",
        r"(?P<m>\d\d?) ?월 ?(?P<d>\d\d?) ?일",
        rf"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[- ]{_MONTH}",
        rf"{_MONTH} (?P<d>\d\d?)(?:st|nd|rd|th)?",
    )
]
_SPELLINGS += [*(stamp + r"(?:[._](?P<part>\d{1,15}))?" + _ZONE for stamp in _STAMPS), _WITHOUT_DATE]
_PATTERNS = [re.compile(rf"\[?{spelling}\]?".replace(r"\d", "9")) for spelling in _SPELLINGS]


@lru_cache(maxsize=4096)
def _match(shape: str) -> re.Match[str] | None:
    text = plain(shape).lower() if len(shape) <= LONGEST_DATE else ""
    return next(filter(None, (pattern.fullmatch(text) for pattern in _PATTERNS)), None)


def looks_like_date(shape: str) -> bool:
    """Returns whether a cell of this shape, such as 9999-99-99, is a date or a time."""
    return bool(_match(shape))


def lacks_date(shape: str) -> bool:
    return bool((match := _match(shape)) and match.re is _PATTERNS[-1])


def lacks_year(shape: str) -> bool:
    return bool(
        (match := _match(shape)) and not lacks_date(shape) and not {"y", "last"} & {*match.re.groupindex}
    )


def moment_of(cell: str) -> float:
    """Returns a number that puts dates or times in order, however they were meant, or NaN for other cells."""
    readings = (read_times(cell, False), *(read_dates(cell, order) for order in ("mdy", "dmy")))
    return next((float(each[0]) for each in readings if not np.isnan(each[0])), np.nan)


def in_running_years(days: Floats) -> Floats:
    """Gives years to dates that had none.

    Dates that are in order run on into the next year, and pass 29 February only if they include that day.
    """
    known = np.flatnonzero(~np.isnan(days))
    dates = days[known].astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    month, day = months.astype(np.int64) % 12 + 1, (dates - months).astype(np.int64) + 1
    steps = np.diff(days[known], prepend=days[known][:1])
    new_years = (steps < -183).astype(np.int64) - (steps > 183)
    others = steps[new_years == 0]
    is_in_order = (np.all(others >= 0) and np.all(new_years >= 0)) or (
        np.all(others <= 0) and np.all(new_years <= 0)
    )
    years = np.cumsum(new_years) if is_in_order else np.zeros_like(new_years)
    leap_days = years[(month == 2) & (day == 29)]
    years += LEAP_YEAR - leap_days[0] if len(leap_days) else LEAP_YEAR + 1 - years.min(initial=0)
    moments = days.copy()
    moments[known] = calendar_days(years, month, day) + days[known] % 1
    return moments


def needs_order(shape: str) -> bool:
    return bool((match := _match(shape)) and "first" in match.re.groupindex)


def read_date(cell: str, order: str) -> float | None:
    day = float(read_dates(cell.replace(BETWEEN_CELLS, "?"), order)[0])
    return None if np.isnan(day) else day


def read_dates(cells: str, order: str) -> Floats:
    """Reads cells joined by BETWEEN_CELLS as days since 1970-01-01. A cell that is no date gives NaN."""
    return _read(cells, order, _Fields.days)


def read_times(cells: str, starts_with_minutes: bool) -> Floats:
    """Reads cells joined by BETWEEN_CELLS as times of day or durations, in seconds.

    2:30 is two and a half hours, or that many minutes with `starts_with_minutes`.
    """
    return _read(cells, None, lambda fields: fields.duration(starts_with_minutes))


def calendar_days(year: Indices, month: Indices | int, day: Indices) -> Floats:
    """Returns the days since 1970-01-01, with NaN where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    is_date = (year > 0) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(is_date, days.astype(np.int64), np.nan)


def _read(cells: str, order: str | None, read: Callable[["_Fields"], Floats]) -> Floats:
    """Applies `read` to all cells of one shape at once, as they have their fields in the same places."""
    text = plain(cells)
    shapes, texts = digits_as_nines(text).split(BETWEEN_CELLS), text.split(BETWEEN_CELLS)
    rows_of = defaultdict(list)
    for row, shape in enumerate(shapes):
        rows_of[shape].append(row)
    days = np.full(len(shapes), np.nan)
    for shape, rows in rows_of.items():
        if (match := _match(shape)) and len(match.string) == len(shape):
            letters = np.array([texts[row] for row in rows]).view(np.int32).reshape(len(rows), -1)
            days[rows] = read(_Fields(match, letters - ord("0"), order))
    return days


class _Fields:
    def __init__(self, match: re.Match[str], digits: Indices, order: str | None) -> None:
        self._digits = digits
        self._spans = {name: match.span(name) for name, text in match.groupdict().items() if text}
        places = [self._spans[name] for name in ("first", "middle", "last") if name in self._spans]
        self._spans.update(zip(order or "", places, strict=False))
        self._words = {name: match.string[slice(*span)] for name, span in self._spans.items()}

    def _number(self, name: str, usual: int = 0) -> Indices:
        if name not in self._spans:
            return np.full(len(self._digits), usual)
        first, end = self._spans[name]
        number: Indices = self._digits[:, first:end] @ 10 ** np.arange(end - first)[::-1]
        return number

    def days(self) -> Floats:
        if (
            "m" not in self._spans
            or ("y" in self._spans and "first" in self._spans and "d" not in self._spans)
            or len(self._words.get("y", "")) == 1
        ):
            return np.full(len(self._digits), np.nan)
        year, day = self._number("y", LEAP_YEAR), self._number("d", 1)
        if len(self._words.get("y", "")) == 2:
            year = year + np.where(year < 69, 2000, 1900)
        month = _MONTHS.get(self._words["m"]) or self._number("m")
        moments = calendar_days(year, month, day) + self._seconds(False) / 86400
        return np.where(self._number("hour") <= 24, moments, np.nan)

    def duration(self, starts_with_minutes: bool) -> Floats:
        if "m" in self._spans or "first" in self._spans:
            return np.full(len(self._digits), np.nan)
        return (self._seconds(starts_with_minutes) + 86400 * self._number("days")) * (
            -1 if "minus" in self._spans else 1
        )

    def _seconds(self, starts_with_minutes: bool) -> Floats:
        hour, minute = self._number("hour"), self._number("minute")
        part = self._number("part") / 10 ** len(self._words.get("part", ""))
        second = self._number("second") + part
        is_time = (minute < 60) & (second < 61)
        if "second" not in self._spans and (starts_with_minutes or "part" in self._spans):
            return np.where(is_time, 60 * hour + minute + part, np.nan)
        if half := self._words.get("half") or self._words.get("pm"):
            hour = hour % 12 + (12 if half.startswith(("오후", "p")) else 0)
        ahead = self._number("zone") * 60 + self._number("zone_minute")
        if self._words.get("place") == "kst":
            ahead += 9 * 60  # Korea is nine hours ahead of UTC.
        minutes = hour * 60 + minute + (ahead if self._words.get("side") == "-" else -ahead)
        return np.where(is_time, minutes * 60 + second, np.nan)
