"""Which columns a table is first fitted on."""

import re
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.data.coding import as_numbers, folded, two_numbers
from costfit_gui.core.data.table import Table, taken
from costfit_gui.core.refusal import Refusal

JUDGED_ROWS = 5000
_UNNAMED = re.compile(r"column \d+|unnamed: \d+|\.\.\.\d+")
_ROW_NUMBER = re.compile(r"(?:row ?)?(?:index|id|no\.|nr\.?|#)|row(?:names)?|번호|순번|연번|학번")
_TIME = re.compile(
    r"t|(?:\w+[ _])?(?:time|date|elapsed|zeit|datum|temps)(?:stamp|[ _]\w+)?|year"
    r"|.{0,3}(?:시간|시각|날짜|일시|일자|연도|년도)"
)
_UNCERTAINTY = re.compile(
    r"(?<![^\W_])(?:err(?:or)?s?|unc(?:ertainty)?|std(?:ev)?|sd|sem|fehler)(?![^\W_])|±|\+/-|오차|불확|편차"
)
_OF_ANOTHER = re.compile(r"(?:d|δ|delta|σ|sigma|s|u|e)[ _(]?(.+?)\)?|(.+?)[ _]?(?:err|σ|sigma)")
_UNIT = re.compile(r"\s*(?:[(\[].*[)\]]|/.*)$")


@dataclass(frozen=True)
class _Candidate:
    index: int
    name: str
    is_useless: bool
    """It is constant, an uncertainty, or a few cells beside the table."""
    is_time: bool
    repeats: float
    """The share of its rows that equal the one before."""
    is_yes_or_no: bool
    has_two_values: bool
    is_called_a_number: bool
    counts_rows: bool


def _usable_values(table: Table, index: int) -> tuple[Floats, bool] | None:
    """And whether they stand for two labels."""
    try:
        values, coding = as_numbers(table, index, ~table.excluded)
    except Refusal:
        return None
    return values[~np.isnan(values)], coding is not None


def is_two_valued(table: Table, index: int) -> bool:
    usable = _usable_values(table, index)
    return usable is not None and two_numbers(usable[0]) is not None


def _candidates(whole: Table) -> list[_Candidate]:
    is_large = whole.row_count > JUDGED_ROWS
    table = taken(whole, spread_out(whole.row_count, JUDGED_ROWS)) if is_large else whole
    names = [_UNIT.sub("", column.name.strip()) for column in table.columns]
    unnamed, known = [bool(_UNNAMED.fullmatch(folded(name))) for name in names], set(map(folded, names))
    usable = {index: found for index in range(len(names)) if (found := _usable_values(table, index))}
    most = max((len(values) for values, _is_coded in usable.values()), default=0)
    candidates, before = list[_Candidate](), np.zeros(1)
    for index, (values, is_coded) in usable.items():
        column, name, steps = table.columns[index], folded(names[index]), np.diff(values)
        lacks_name = unnamed[index] and not all(unnamed)
        other = _OF_ANOTHER.fullmatch(name) or _OF_ANOTHER.fullmatch(folded(column.name))
        is_uncertainty = values.min() >= 0 and bool(
            _UNCERTAINTY.search(name)
            or (other and (other[1] or other[2]) in known)
            or (name in ("σ", "sigma") and 3 * values.max() < np.ptp(before))  # It may be a stress.
        )
        is_sparse = 2 * len(values) <= most and (unnamed[index] or 10 * len(values) <= most)
        is_timed = (
            column.is_date
            or (names[index] != "T" and _TIME.fullmatch(name))
            or (unnamed[index] and column.unit == "s")
        )
        first = whole.columns[index].values[:JUDGED_ROWS] if is_large else values
        candidates.append(
            _Candidate(
                index,
                name,
                is_useless=(len(values) > 1 and not steps.any()) or is_uncertainty or is_sparse,
                is_time=bool(
                    is_timed
                    and len(steps)
                    and max(np.mean(steps >= 0), np.mean(steps <= 0) * column.is_date) > 0.95
                ),
                repeats=float(np.mean(steps == 0)) if len(steps) else 0,
                is_yes_or_no=is_coded,
                has_two_values=two_numbers(values) is not None,
                # R and pandas keep the old numbers when rows are dropped or sorted, so the header counts too.
                is_called_a_number=bool(
                    (_ROW_NUMBER.fullmatch(name) or lacks_name) and np.all(values % 1 == 0)
                ),
                counts_rows=not candidates
                and len(first) > 1
                and first[0] in (0, 1)
                and bool(np.all(np.diff(first) == 1)),
            )
        )
        before = values
    return candidates


def _specimen_of(table: Table, candidates: list[_Candidate], member: int | None) -> list[_Candidate]:
    """Where the same columns stand side by side several times: the group of `member`, or else the first."""
    words = [set(re.findall(r"[^\W\d_]+", folded(table.columns[each.index].name))) for each in candidates]
    for size in range(2, len(words) // 2 + 1):
        if len(words) % size == 0 and all(
            set.intersection(*words[place::size]) - set.intersection(*words) for place in range(size)
        ):
            groups = [candidates[start : start + size] for start in range(0, len(words), size)]
            return next((group for group in groups if any(each.index == member for each in group)), groups[0])
    return candidates


def default_y(table: Table, taken: tuple[int, ...] = (), *, has_classes: bool = False) -> int | None:
    """One called y or else the last measurement or, for classes, the last column with two values."""
    candidates = _candidates(table)
    own = {each.index for each in _specimen_of(table, candidates, next(iter(taken), None))}

    def rank(each: _Candidate) -> tuple[int, ...]:
        is_unfit = not each.has_two_values if has_classes else each.is_useless
        is_an_x = each.name == "x" or each.is_time or each.is_called_a_number
        return (
            is_unfit,
            each.name != "y",
            each.index not in own,
            is_an_x,
            each.is_yes_or_no != has_classes,
            -each.index,
        )

    left = [each for each in candidates if each.index not in taken]
    measured = [
        each for each in left if not (each.is_useless or each.is_yes_or_no or each.is_called_a_number)
    ]
    # The only measurement is the input of a yes or no.
    if (
        not (taken or has_classes)
        and len(measured) == 1
        and any(each.is_yes_or_no for each in left[left.index(measured[0]) :])
    ):
        left.remove(measured[0])
    return min(left, key=rank).index if left else None


def default_x(table: Table, y: int | None) -> tuple[int, ...]:
    """One called x, or else a time, or else the first measurement."""
    candidates = _candidates(table)
    own = {each.index for each in _specimen_of(table, candidates, y)}

    def rank(each: _Candidate) -> tuple[float, ...]:
        is_row_number = each.is_called_a_number or each.counts_rows
        return (
            each.is_useless,
            each.name != "x",
            each.index not in own,
            each.repeats if each.is_time else 2,
            is_row_number,
            each.is_yes_or_no,
        )

    left = [each for each in candidates if each.index != y]
    return (min(left, key=rank).index,) if left else ()


def uncertainty_name(name: str) -> str:
    """What the column of the numbers after ± is called."""
    return f"{name} uncertainty"


def default_sigma(table: Table, y: int | None) -> int | None:
    """The column of y's uncertainties, if every y has one that is above 0."""
    if y is None or (place := table.places.get(uncertainty_name(table.columns[y].name))) is None:
        return None
    target, sigma = table.columns[y], table.columns[place]
    is_complete = np.all((sigma.values > 0) | np.isnan(target.values) | table.excluded)
    return place if is_complete and sigma.unit in ("", target.unit) else None


def holds_classes(table: Table, index: int) -> bool:
    """It has just two values, which are 0 and 1, −1 and 1, or words."""
    try:
        coding = as_numbers(table, index, ~table.excluded)[1]
    except Refusal:
        return False
    return coding is not None and coding.numbers[1] == 1
