"""Dates as days since 1970-01-01."""

import re
from datetime import date
from functools import lru_cache

from costfit_gui.core.numerals import plain

EPOCH = date(1970, 1, 1).toordinal()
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
    r"(?:(?:t|,? +)(?P<half>오전|오후)? ?(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<pm>[ap]m)? ?(?:z|utc|gmt|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling + _TIME)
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
def looks_like_date(shape: str) -> bool:
    return bool(_fields(shape))


@lru_cache(maxsize=4096)
def needs_order(shape: str) -> bool:
    return "first" in _fields(shape)


def read_date(cell: str, order: str | None = None) -> float | None:
    """`order` is for dates such as 01/02/2024, which without one are not read."""
    fields = _fields(cell)
    if "first" in fields and order:
        fields.update(zip(order, (fields["first"], fields["middle"], fields["last"]), strict=True))
    if len(fields.get("y", "")) < 2:
        return None
    year = int(fields["y"])
    if len(fields["y"]) == 2:
        year += 2000 if year < 69 else 1900
    try:
        day = date(year, _MONTHS.get(fields["m"]) or int(fields["m"]), int(fields.get("d", 1)))
        return day.toordinal() - EPOCH + _seconds(fields) / 86400
    except ValueError:
        return None


def _fields(cell: str) -> dict[str, str]:
    if len(cell) <= LONGEST:
        text = plain(cell).lower()
        for spelling in _SPELLINGS:
            if match := spelling.fullmatch(text):
                return {name: field for name, field in match.groupdict().items() if field}
    return {}


def _seconds(fields: dict[str, str]) -> float:
    if "hour" not in fields:
        return 0
    hour, minute = int(fields["hour"]), int(fields["minute"])
    second = float(fields.get("second", "0").replace(",", "."))
    if hour > 24 or minute > 59 or second >= 61:
        raise ValueError
    if half := fields.get("half") or fields.get("pm"):
        hour = hour % 12 + (12 if half in ("오후", "pm") else 0)
    if zone := fields.get("zone"):
        hour -= int(zone)
        minute -= int(zone[0] + fields.get("zone_minute", "0"))
    return hour * 3600 + minute * 60 + second
