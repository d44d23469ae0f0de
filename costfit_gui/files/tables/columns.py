"""Gathers a column's cells, and then decides from all of them how to read each one."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, repeat

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import NO_WORD, Column
from costfit_gui.core.data.unit_names import is_unit
from costfit_gui.core.numerals import (
    BETWEEN_CELLS,
    MARKS,
    count_shapes,
    is_currency,
    read_numbers,
    shape_of,
    spelling_of,
)
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.files.tables.dates import (
    in_running_years,
    lacks_date,
    lacks_year,
    looks_like_date,
    needs_order,
    read_dates,
    read_times,
)
from costfit_gui.files.tables.options import DATE_ORDERS
from costfit_gui.files.tables.vocabulary import is_missing, tidy


class RawColumn:
    """One column's cells as they were read, with counts of the kinds of value that they hold."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.row_count = 0
        self.settling: Counter[str] = Counter()
        """This counts, for each decimal mark, the cells that are numbers only with that mark."""
        self.doubtful: Counter[str] = Counter()
        """This counts, for each mark, the cells such as 1,395 that have it and are numbers either way."""
        self.hundreds = 0
        """This counts the cells that are whole numbers of two or three digits."""
        self.units: Counter[str] = Counter()
        self.bracketed = self._times = self._dates = self._unordered_dates = self._words = 0
        self.yearless = 0
        """This counts the cells that are dates without a year, such as 8/31."""
        self._ratios = 0
        self._checkpoint = checkpoint
        # Text is kept joined, as a string for each cell would take ten times the memory.
        self._pieces: list[Floats | tuple[str, bool]] = []

    def add_numbers(self, numbers: Floats, mark: str) -> None:
        self._checkpoint()
        self.row_count += len(numbers)
        self.units[""] += len(numbers)
        self.settling[mark] += int(np.count_nonzero(numbers != np.rint(numbers)))
        self._pieces.append(numbers)

    def add_cells(self, cells: Sequence[str]) -> None:
        self._checkpoint()
        self.row_count += len(cells)
        text = BETWEEN_CELLS.join(map(str.strip, cells))
        is_simple = [self._tally(shape, count) for shape, count in count_shapes(text).items() if shape]
        self._pieces.append((text, all(is_simple)))

    def _tally(self, shape: str, count: int) -> bool:
        """Counts `count` cells of one shape, and returns whether they are simple numbers."""
        self._ratios += count if shape == "9:9:9" else 0
        if "9" in shape and looks_like_date(shape):
            self._dates += count
            self._times += count if lacks_date(shape) else 0
            self.yearless += count if lacks_year(shape) else 0
            self._unordered_dates += count if needs_order(shape) else 0
            return False
        spelling = spelling_of(shape) if "9" in shape else None
        if spelling is None:
            self._words += 0 if is_missing(shape) else count
            return False
        self.units[spelling.unit] += count
        self.bracketed += count if spelling.signs == "()" else 0
        if spelling.marks != MARKS:
            self.settling[spelling.marks] += count
        elif spelling.has_mark:
            self.doubtful["," if "," in shape else "."] += count
        elif shape.count("9") in (2, 3):
            self.hundreds += count
        return spelling.is_simple

    @property
    def is_empty(self) -> bool:
        return all(isinstance(piece, tuple) and not piece[0].strip(BETWEEN_CELLS) for piece in self._pieces)

    @property
    def holds_dates(self) -> bool:
        dates = self._dates - self._times
        return dates > self.units.total() + self._times and dates >= self._words

    @property
    def holds_times(self) -> bool:
        """Returns whether the cells are mostly times.

        Among 1:2 and 1:5, 1:10 is a ratio, and so is a concrete mix of 1:2:4.
        """
        return (
            self._times - 2 * self._ratios > self.units.total() + self._dates - self._times + 3 * self._words
        )

    @property
    def has_no_years(self) -> bool:
        return self.yearless == self._dates - self._times

    @property
    def holds_numbers(self) -> bool:
        return self.units.total() > self._words + self._dates

    @property
    def own_mark(self) -> str | None:
        """Returns the decimal mark that the column's own cells settle, or None if they leave it open."""
        return max(MARKS, key=lambda mark: self.settling[mark]) if self.settling.total() else None

    @property
    def shared_unit(self) -> str:
        """Returns the unit or currency sign that the numbers have in common, or "" if there is none."""
        units = Counter({unit: count for unit, count in self.units.items() if unit})
        if not units or not self.holds_numbers:
            return ""
        unit, count = units.most_common(1)[0]
        if len(units) == 1 and is_currency(unit):
            return unit
        return unit if 2 * count > self.units.total() and count >= 0.8 * units.total() else ""

    def date_orders(self) -> list[str]:
        """Returns the orders of day, month and year that fit the most cells, or one if they all agree."""
        if not self._unordered_dates:
            return [DATE_ORDERS[0]]
        readable: Counter[str] = Counter()
        differ = False
        for piece in paced(self._pieces, self._checkpoint):
            if isinstance(piece, tuple):
                days = np.array([read_dates(piece[0], order) for order in DATE_ORDERS])
                readable.update(dict(zip(DATE_ORDERS, np.isfinite(days).sum(axis=1).tolist(), strict=True)))
                differ |= bool(np.any(np.fmax.reduce(days) > np.fmin.reduce(days)))
        best = [order for order in DATE_ORDERS if readable[order] == max(readable.values(), default=0)]
        return best if differ else best[:1]

    def distinct_cells(self) -> Iterator[str]:
        for piece in self._pieces:
            if isinstance(piece, tuple):
                for cell in dict.fromkeys(piece[0].split(BETWEEN_CELLS)):
                    self._checkpoint()
                    yield cell

    def as_dates(self, name: str, order: str | None) -> Column:
        """Reads the cells as dates in this order of day, month and year. Without an order, they stay text."""
        if order is None:
            return replace(self._convert(name, lambda text: np.nan), unclear_dates=True)

        def read(text: str) -> Floats:
            days = read_dates(text, order)
            if self.yearless and not self.has_no_years:  # Among full dates, its year would be a guess.
                days[list(map(lacks_year, shape_of(text).split(BETWEEN_CELLS)))] = np.nan
            return days

        column = self._convert(name, read)
        values = in_running_years(column.values) if self.has_no_years else column.values
        return replace(column, values=values, is_date=True)

    def as_times(self, name: str, starts_with_minutes: bool) -> Column:
        column = self._convert(name, partial(read_times, starts_with_minutes=starts_with_minutes))
        return replace(column, unit="s", is_time=True)

    def as_numbers(self, name: str, file_mark: str) -> Column:
        mark, unit = self.own_mark or file_mark, self.shared_unit
        # Among 5k and 50%, a bare 4000 or 0.5 is on another scale.
        takes_bare = not unit or (is_unit(unit) and unit not in "%‰" and not re.match("[천만억]", unit))

        def read(text: str) -> Floats:
            numbers, units = (np.array(each) for each in read_numbers(text, mark))
            fits = (units == unit) | ((units == "") & (takes_bare | (numbers == 0)))
            return np.where(fits & np.isfinite(numbers), numbers, np.nan)

        return replace(self._convert(name, read, mark if takes_bare else None), unit=unit)

    def _convert(self, name: str, read: Callable[[str], Floats | float], mark: str | None = None) -> Column:
        values, codes, words = np.empty(self.row_count), None, _Words()
        end = 0
        for piece in paced(self._pieces, self._checkpoint):
            numbers = _simple_numbers(*piece, mark) if isinstance(piece, tuple) else piece
            if numbers is not None:
                values[end : (end := end + len(numbers))] = numbers
                continue
            cells = tidy(text := str(piece[0])).split(BETWEEN_CELLS)
            rows = slice(end, end := end + len(cells))
            values[rows] = read(text)
            is_word = np.isnan(values[rows])
            if code_of := words.coded(filter(None, compress(cells, is_word.tolist()))):
                codes = np.full(self.row_count, NO_WORD, np.int32) if codes is None else codes
                codes[rows] = list(map(code_of.get, cells, repeat(NO_WORD)))
        return Column(name, values, codes, tuple(words.in_order))


class _Words:
    """Numbers a column's distinct words in the order in which they appear.

    They are spread over several dictionaries, as one of a million words would stall the window each time that
    it grows.
    """

    def __init__(self) -> None:
        self.in_order: list[str] = []
        self._codes: defaultdict[int, dict[str, int]] = defaultdict(dict)

    def coded(self, words: Iterable[str]) -> dict[str, int]:
        found = dict.fromkeys(words, 0)
        for word in found:
            found[word] = code = self._codes[hash(word) % 8].setdefault(word, len(self.in_order))
            if code == len(self.in_order):
                self.in_order.append(word)
        return found


def _simple_numbers(text: str, is_simple: bool, mark: str | None) -> Floats | None:
    if not is_simple or mark is None or MARKS.replace(mark, "") in text or not text.isascii():
        return None
    numbers = np.array([float(cell or "nan") for cell in text.replace(mark, ".").split(BETWEEN_CELLS)])
    return None if np.isinf(numbers).any() else numbers


def file_marks(columns: Sequence[RawColumn]) -> set[str]:
    """Returns the decimal marks that the columns of numbers settle for themselves."""
    return {column.own_mark for column in columns if column.own_mark and column.holds_numbers}


def likely_mark(columns: Sequence[RawColumn], separator: str | None) -> str:
    """Returns the decimal mark to use for the columns that do not settle their own."""
    settled = file_marks(columns)
    if len(settled) == 1:
        return settled.pop()
    if separator != ";":
        return "."
    # Semicolons come from where the comma is the decimal mark, but 852 beside 2,104 speaks for thousands.
    for column in columns:
        if column.doubtful and not column.own_mark:
            mark = column.doubtful.most_common(1)[0][0]
            return MARKS.replace(mark, "") if column.hundreds else mark
    return "."
