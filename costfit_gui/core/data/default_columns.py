"""Chooses the columns that a table is first fitted on.

Every usable column gets one score for its flaws. x and y come from those with the lowest scores.
"""

import re
from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, spread_out
from costfit_gui.core.data.coding import Coding, as_numbers, class_words, folded, word_numbers
from costfit_gui.core.data.table import Column, Table, taken
from costfit_gui.core.refusal import Refusal

JUDGED_ROWS = 5000
EVEN_STEPS = 0.02
"""Steps that differ by less than this share are even, but for how they were printed."""
SIMILAR_FLAWS = 0.3
"""Scores that differ by less than this are a tie."""
RESTARTS = 0.15
"""A time may turn back in this share of the rows, as it does where several runs are stacked."""
_UNNAMED = re.compile(r"column \d+|unnamed: \d+|\.\.\.\d+")
_IDENTIFIER = re.compile(
    r"(?i:(?<![a-z])(?:id|index|idx|nr|pt|code|status|flags?)(?![a-z])|^(?:row|record|serial).{0,8}$|^no\.?$)"
    r"|[a-z]I[dD]$|^[#№]$|번호|순번|연번|학번|코드"
)
_TIME = re.compile(
    r"t|(?:\w+[ _])?(?:time|date|elapsed|zeit|datum|temps|tempo|tiempo)(?:stamp|[ _]\w+)?|year"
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
    """The column's name, case-folded and without its unit."""
    flaws: float
    is_time: bool
    """Whether the column holds times that run one way."""
    is_yes_or_no: bool


def _usable_values(table: Table, index: int) -> tuple[Floats, Coding | None] | None:
    """Return the column's usable numbers and the coding of its two labels, or None if it is unusable."""
    try:
        values, coding = as_numbers(table, index, ~table.excluded)
    except Refusal:
        return None
    return values[~np.isnan(values)], coding


def is_two_valued(table: Table, index: int) -> bool:
    try:
        as_numbers(table, index, ~table.excluded, as_classes=True)
    except Refusal:
        return False
    return True


def _sample(table: Table) -> Table:
    return taken(table, spread_out(table.row_count, JUDGED_ROWS)) if table.row_count > JUDGED_ROWS else table


def _candidates(whole: Table) -> list[_Candidate]:
    table = _sample(whole)
    names = [_UNIT.sub("", column.name.strip()) for column in table.columns]
    has_names, known = not all(_UNNAMED.fullmatch(folded(name)) for name in names), set(map(folded, names))
    usable = {index: found for index in range(len(names)) if (found := _usable_values(table, index))}
    most = max((len(values) for values, _coding in usable.values()), default=0)
    candidates, before = list[_Candidate](), np.zeros(1)
    for index, (values, coding) in usable.items():
        column, name, is_coded = table.columns[index], folded(names[index]), coding is not None
        is_time, lacks_name = _is_time(column, names[index], values), bool(_UNNAMED.fullmatch(name))
        is_whole = not (is_time or is_coded) and bool(np.all(values % 1 == 0))
        first, kinds = whole.columns[index].values[:JUDGED_ROWS], len(np.unique(values))
        counts_rows = not candidates and kinds > 1 and first[0] in (0, 1) and np.all(np.diff(first) == 1)
        with np.errstate(all="ignore"):
            flaws = (
                # It says nothing about the rows.
                4 if kinds == 1 < len(values) else 0,
                2 if not is_time and _is_steady(values) else 0,
                2 if _is_uncertainty(column, name, known, values, before, len(candidates) == 2) else 0,
                # It labels the rows. R and pandas write their row numbers without a name.
                1.5 if is_whole and (_IDENTIFIER.search(names[index]) or (lacks_name and has_names)) else 0,
                0.5 if is_whole and counts_rows else 0,
                0.5 if is_whole and _is_code(values) else 0,
                0.7 if is_coded else 0,
                # It would leave rows out.
                (3 if lacks_name else 2) * (1 - len(values) / most) ** 2
                + (2 if len(values) == 1 < most else 0),
            )
        candidates.append(
            _Candidate(
                index, name, 0 if name in ("x", "y") and kinds > 1 else float(sum(flaws)), is_time, is_coded
            )
        )
        before = values
    return candidates


def _is_time(column: Column, name: str, values: Floats) -> bool:
    rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
    is_clock = column.is_date or column.is_time or (name != "T" and _TIME.fullmatch(folded(name)))
    if not (is_clock and np.any(rises | falls)):
        return False
    return bool(min(falls.mean(), rises.mean() if column.is_date else 1) < RESTARTS)


@np.errstate(all="ignore")
def _has_even_steps(values: Floats) -> bool:
    """Whether the values are a sweep, with equal steps on a linear or a logarithmic scale."""
    scales = np.diff(values[:JUDGED_ROWS]), np.diff(np.log(values[:JUDGED_ROWS]))
    return any(
        len(steps) > 4 and steps[0] and np.allclose(steps, steps[0], rtol=EVEN_STEPS, atol=0)
        for steps in scales
    )


def _is_code(values: Floats) -> bool:
    """Whether the column has only a few different values, each of which comes many times on average."""
    kinds = len(np.unique(values))
    return kinds <= 5 and len(values) >= 4 * kinds


def _is_steady(values: Floats) -> bool:
    """Whether the column stays within 1% of its level, and its changes there are noise, not a trend."""
    low, middle, high = np.quantile(values, (0.05, 0.5, 0.95))
    return len(values) > 4 and bool(
        np.ptp(values) > 0 and high - low < 0.01 * abs(middle) and np.diff(values).std() > 0.7 * values.std()
    )


def _is_uncertainty(
    column: Column, name: str, known: set[str], values: Floats, before: Floats, is_third: bool
) -> bool:
    """Whether the column holds uncertainties, judged mainly by its name.

    σ may be a stress, so a column of that name must also be small, and so must a third column with no name.
    """
    other = _OF_ANOTHER.fullmatch(name) or _OF_ANOTHER.fullmatch(folded(column.name))
    if _UNCERTAINTY.search(name) or (other and (other[1] or other[2]) in known):
        return bool(values.min() >= 0)
    is_suspect = name in ("σ", "sigma") or (is_third and _UNNAMED.fullmatch(name))
    return bool(is_suspect and values.min() >= 0 and 3 * values.max() < np.abs(before).max())


def _specimen_of(table: Table, candidates: list[_Candidate], member: int | None) -> list[_Candidate]:
    """Return one specimen's columns, where the same columns stand side by side several times.

    They are the group of `member`, or else the first. A table without such groups gives all its candidates.
    """
    words = [set(re.findall(r"[^\W\d_]+", folded(table.columns[each.index].name))) for each in candidates]
    for size in range(2, len(words) // 2 + 1):
        if len(words) % size == 0 and all(
            set.intersection(*words[place::size]) - set.intersection(*words) for place in range(size)
        ):
            groups = [candidates[start : start + size] for start in range(0, len(words), size)]
            return next((group for group in groups if any(each.index == member for each in group)), groups[0])
    return candidates


def _best(table: Table, used: tuple[int, ...], count: int) -> list[_Candidate]:
    """Return the `count` least flawed columns beside those in use, and any that tie with them."""
    candidates = _candidates(table)
    own = _specimen_of(table, candidates, next(iter(used), None))
    left = [each for each in own if each.index not in used] or [c for c in candidates if c.index not in used]
    worst = max(sorted(each.flaws for each in left)[:count], default=0)
    return [each for each in left if each.flaws < worst + SIMILAR_FLAWS]


def default_y(table: Table, taken: tuple[int, ...] = (), *, has_classes: bool = False) -> int | None:
    """Choose y among the least flawed columns: one called y, or else the last that is no x or time."""
    if has_classes and (classes := _likeliest_classes(_sample(table), taken)) is not None:
        return classes
    best = [
        each
        for each in _best(table, taken, 1 if taken else 2)
        if not table.columns[each.index].is_filled_down
    ]
    ranks = {
        each.index: (each.name == "y", not (each.name == "x" or each.is_time), each.index) for each in best
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def _likeliest_classes(table: Table, taken: tuple[int, ...]) -> int | None:
    """Return the column that is nearest to having two values.

    If it has a stray third value, the refusal to fit it will then name that.
    """
    ranks = {}
    for index, column in enumerate(table.columns):
        words = class_words(column, ~table.excluded)
        values = (word_numbers(column, list(words)) if words else column.values)[~table.excluded]
        counts = np.sort(np.unique(values[~np.isnan(values)], return_counts=True)[1])
        if index not in taken and len(counts) > 1 and not column.is_filled_down:
            is_labels = bool(words) or holds_classes(table, index)
            ranks[index] = (counts[-2:].sum() / counts.sum(), folded(column.name) == "y", is_labels, index)
    return max((index for index in ranks if ranks[index][0] > 0.7), key=ranks.__getitem__, default=None)


def default_x(table: Table, y: int | None, taken: tuple[int, ...] = ()) -> tuple[int, ...]:
    """Choose the input among the least flawed columns: one called x, or else a time, or else the first."""
    best = _best(table, taken if y is None else (y, *taken), 1)

    def rank(each: _Candidate) -> tuple[bool, int]:
        """Rank x first, then times by their distinct values, so that a time of day beats its date."""
        changes = len(np.unique(table.columns[each.index].values[:JUDGED_ROWS])) if each.is_time else 0
        return each.name == "x", changes

    return (max(best, key=rank).index,) if best else ()


def is_clear_choice(table: Table, x: tuple[int, ...], y: int | None) -> bool:
    """Whether these columns are called x and y, or no other column would do as well as one of them."""
    if y is None or not x:
        return True
    candidates = _candidates(table)
    chosen = [each for each in candidates if each.index in (*x, y)]
    if {each.name for each in chosen} == {"x", "y"}:
        return True
    if _has_even_steps(table.columns[y].values) and not any(
        _has_even_steps(table.columns[index].values) for index in x
    ):
        return False  # Whatever was stepped through is more likely the input.
    if any(each.name == "x" and each.index > y for each in chosen):
        return False  # After another column, x may be a measured length.
    has_time = any(each.is_time for each in chosen)
    worst = max((each.flaws for each in chosen if not each.is_yes_or_no), default=0)
    return not any(
        each not in chosen and each.flaws < worst + SIMILAR_FLAWS and not (has_time and each.is_time)
        for each in _specimen_of(table, candidates, y)
    )


def uncertainty_name(name: str) -> str:
    """Return the name of the column that holds the numbers after ± in the column of this name."""
    return f"{name} uncertainty"


def rows_without_sigma(table: Table, target: Column, sigma: Column) -> Flags:
    """Flag the rows in use that have a y, but no uncertainty above 0."""
    return ~((sigma.values > 0) | np.isnan(target.values) | table.excluded)


def default_sigma(table: Table, y: int | None) -> int | None:
    """Return the column of y's uncertainties, if every y has one that is above 0."""
    if y is None or (place := table.places.get(uncertainty_name(table.columns[y].name))) is None:
        return None
    target, sigma = table.columns[y], table.columns[place]
    is_complete = not rows_without_sigma(table, target, sigma).any()
    return place if is_complete and sigma.unit in ("", target.unit) else None


def holds_classes(table: Table, index: int) -> bool:
    """Whether the column has just two values, which are 0 and 1, −1 and 1, or words."""
    _values, coding = _usable_values(table, index) or (None, None)
    return coding is not None and coding.numbers[1] == 1
