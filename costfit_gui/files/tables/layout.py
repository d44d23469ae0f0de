"""Finds the table among the first rows: where its data starts, and which rows name its columns."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

from costfit_gui.core.numerals import shape_of
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.dates import looks_like_date
from costfit_gui.files.tables.options import SPACES
from costfit_gui.files.tables.rows import Row, read_head
from costfit_gui.files.tables.source import Source
from costfit_gui.files.tables.vocabulary import DATA_BEGINS, TYPE_NAME, inside_brackets, is_remark, is_unit


@dataclass(frozen=True)
class Pattern:
    """What a typical row of data looks like."""

    length: int
    numeric: frozenset[int]
    is_spaced: bool
    """Split at spaces, where a row of another length cannot be matched to the columns."""

    starts_empty: bool = False
    """Most rows have nothing in their first cell, so that one which has is a setting."""

    def is_typical(self, row: Row) -> bool:
        return self.fits(row) and not (self.starts_empty and row.cells[0])

    def fits(self, row: Row) -> bool:
        if self.is_spaced or not self.numeric:
            return len(row.cells) == self.length and self.numeric <= row.values
        return self.numeric <= row.values

    def is_heading(self, row: Row) -> bool:
        """Whether the row has names where the data has numbers."""
        if row.values & self.numeric or (self.is_spaced and not 0 <= self.length - len(row.cells) <= 1):
            return False
        if row.is_setting or (
            is_remark(row.cells[0]) and (row.length != self.length or row.cells[0][0] in "><*=~-")
        ):
            return False
        is_title = len(row.filled) == 1 and self.length > 1 and (row.cells[0] or row.length < self.length)
        return not is_title and 2 * len(self._named(row)) >= len(self.numeric)

    def starts_table(self, row: Row) -> bool:
        """Whether the row, met below some data, is the header of another table."""
        names = {row.cells[i] for i in self._named(row)}
        return (
            row.after_gap and not row.values and len(names) == len(self.numeric) > 1 and self.is_heading(row)
        )

    def holds_units(self, row: Row) -> bool:
        # Beside other units, ($1000) is a unit and not an accountant's negative number.
        if any(inside_brackets(row.cells[i]) is None for i in row.values) or not self.numeric:
            return False
        words = row.words
        known = {i for i in words if inside_brackets(row.cells[i]) is not None or is_unit(row.cells[i])}
        is_mostly_known = bool(known & self.numeric) and 2 * len(known) >= len(words) + (len(words) == 2)
        return is_mostly_known or set(row.filled) == {"-"}

    def _named(self, row: Row) -> set[int]:
        # R and pandas leave out the name of their first column.
        shifted = {i + 1 for i in row.words} if len(row.cells) == self.length - 1 else set()
        return row.words & self.numeric or {i - 1 for i in shifted & self.numeric}


@dataclass(frozen=True)
class Layout:
    pattern: Pattern
    above: list[Row]
    groups: list[Row]
    """The rows above the header that could hold the names of groups of columns, the nearest first."""
    header: Row | None
    units: Row | None
    data: list[Row]
    """The first rows only."""

    @property
    def width(self) -> int:
        return max(self.pattern.length, self.header.length if self.header else 0)


def find_layout(source: Source, header_row: int | None, checkpoint: Checkpoint) -> Layout | None:
    """None if there is nothing to read."""
    is_spaced = source.separator == SPACES
    rows = read_head(source, header_row or 1, 0, checkpoint)
    if not rows:
        return None
    pattern = _typical(rows, header_row, is_spaced)
    if is_spaced:
        # A space can be part of a name, so see which width suits the most lines.
        common = Counter(len(row.cells) for row in rows).most_common(3)
        widths = dict.fromkeys(
            [pattern.length, *(width for width, _count in common if 1 < width < pattern.length)]
        )
        splits = {width: read_head(source, header_row or 1, width, checkpoint) for width in widths}
        rows = splits[max(widths, key=lambda width: _suits(splits[width], width))]
        pattern = _typical(rows, header_row, is_spaced)
    header, start = (0, 1) if header_row else _largest_table(rows, pattern, checkpoint)
    if header is None or header_row == 0:
        start = start if header is None else header
        return Layout(pattern, rows[:start], [], None, None, rows[start:])
    comments = []
    if _is_below_names_and_units(rows, header, pattern):
        comments, header, start = [rows.pop(header)], header - 2, header - 1
    while not header_row and _annotates(rows, header, pattern):
        comments, header, start = [*comments, rows.pop(header)], header - 1, start - 1
    above = read_head(source, 1, pattern.length, checkpoint) if header_row else rows
    above, groups = [row for row in above if row.line < rows[header].line], list[Row]()
    for row, lower in zip(above[::-1][:2], [rows[header], *above[::-1]], strict=False):
        if lower.after_gap or row.values or (groups and len(row.cells) != pattern.length):
            break
        groups.append(row)
    units = rows[start] if start < len(rows) and pattern.holds_units(rows[start]) else None
    data = rows[start + bool(units) :]
    return Layout(pattern, above + comments, groups, _closed_up(rows[header], data), units, data)


def _annotates(rows: list[Row], index: int, pattern: Pattern) -> bool:
    """Whether this row has the symbols or the types of the names above it. Those could be a setting."""
    if not index or rows[index].after_gap:
        return False
    names, row = rows[index - 1 : index + 1]
    pairs = [(names.cell(place), row.cell(place)) for place in sorted(pattern.numeric)]
    if not (
        pattern.is_heading(names)
        and names.length == row.length
        and all(map(all, pairs))
        and len(dict(pairs)) == len(pairs)
    ):
        return False
    if all(TYPE_NAME.fullmatch(cell) for _name, cell in pairs):
        return True
    are_symbols = all(
        len(cell) <= 3 and cell[0] < "가" and len(cell) < len(name.encode()) for name, cell in pairs
    )
    has_initials = any(
        cell[0].lower() in re.findall(r"\b\w", name.lower()) or "α" <= cell[0].lower() <= "ω"
        for name, cell in pairs
    )
    has_units = any(map(pattern.holds_units, rows[index + 1 : index + 2]))
    return are_symbols and (has_initials or has_units or len(names.filled) > 2)


def _is_below_names_and_units(rows: list[Row], index: int, pattern: Pattern) -> bool:
    """Data loggers and Origin write a third row of words under the names and the units."""
    if index < 2 or rows[index].after_gap or any(map(pattern.holds_units, rows[index + 1 : index + 2])):
        return False
    names, units = rows[index - 2 : index]
    is_full = len(names.filled) == pattern.length and len(units.cells) == pattern.length
    return is_full and pattern.is_heading(names) and pattern.holds_units(units)


def _closed_up(header: Row, data: list[Row]) -> Row:
    """Short names are given extra tabs, to make them stand over their columns."""
    is_padded = {len(row.cells) for row in data} == {len(header.filled)}
    return replace(header, cells=header.filled) if is_padded else header


def _suits(rows: list[Row], width: int) -> tuple[int, int]:
    even = [row for row in rows if len(row.cells) == width]
    return sum(len(row.values) for row in even), len(even)


def _typical(rows: list[Row], header_row: int | None, is_spaced: bool) -> Pattern:
    rows = rows[1:] if header_row and len(rows) > 1 else rows
    counts = Counter((len(row.cells), row.values) for row in reversed(rows) if row.values)
    if not counts:
        lengths = Counter(len(row.cells) for row in reversed(rows))
        return Pattern(max(lengths, key=lambda length: lengths[length]), frozenset(), is_spaced)
    last = {(len(row.cells), row.values) for row in rows[-3:]}

    def weight(kind: tuple[int, frozenset[int]]) -> float:
        """Data repeats, is rich in numbers and runs to the end. Settings and summaries do less of each."""
        return (counts[kind] - 0.9) * len(kind[1]) ** 2 * (3 if kind in last else 1)

    kind = max(counts, key=weight)
    alike = [row for row in rows if (len(row.cells), row.values) == kind]
    return Pattern(*kind, is_spaced, 10 * sum(bool(row.cells[0]) for row in alike) <= len(alike))


def _largest_table(rows: list[Row], pattern: Pattern, checkpoint: Checkpoint) -> tuple[int | None, int]:
    """The index of its header, if it has one, and of the row after that."""
    fitting = [i for i, row in enumerate(rows) if pattern.is_typical(row)] or [0]
    if not pattern.numeric:
        return fitting[0], fitting[0] + 1
    tables = [_top(rows, pattern, -1, fitting[0])]
    sizes = [1]
    for previous, index in pairwise(fitting):
        checkpoint()
        known = tables[-1][0]
        header, start = _top(rows, pattern, previous, index) if index > previous + 1 else (None, index)
        if header is not None and (
            _outranks(rows[header], rows[previous], pattern)
            if known is None
            else pattern.starts_table(rows[header]) and rows[header].cells != rows[known].cells
        ):
            tables.append((header, start))
            sizes.append(0)
        sizes[-1] += 1
    if tables[0][0] is None and len(tables) > 1 and not rows[tables[1][1] - 1].after_gap and sizes[0] > 3:
        return tables[0]  # Too many rows to be settings, so the words below them are a faulty row.
    return tables[sizes.index(max(sizes))]


def _outranks(heading: Row, above: Row, pattern: Pattern) -> bool:
    """Whether words below rows that have no header are the header, which makes those rows settings."""
    return heading.after_gap or len(pattern.numeric) > 1 or len(heading.filled) > len(above.filled)


def _top(rows: list[Row], pattern: Pattern, floor: int, first: int) -> tuple[int | None, int]:
    """Climb from a typical row to the header, over any rows of data that have gaps or words in them."""
    if _has_numbers_as_names(rows, first):
        return first, first + 1
    start, mixed = first, None
    for index in range(first - 1, floor, -1):
        row = rows[index]
        is_above_table = (row.is_setting and not pattern.fits(row)) or (
            pattern.length > 1 and DATA_BEGINS.fullmatch(" ".join(row.filled))
        )
        if is_above_table or (mixed is not None and rows[index + 1].after_gap):
            break
        if pattern.is_heading(row) and (mixed is None or row.length >= pattern.length - 1):
            if index - 1 > floor and _is_under_header(row, rows[index - 1], rows[first:], pattern):
                index -= 1
            return index, index + 1
        if len(row.cells) != pattern.length or len(row.filled) == 1 or is_remark(row.cells[0]):
            if _is_short_of_cells(row, pattern) and start == index + 1:
                start = index
        elif row.words & pattern.numeric:
            mixed = index
        elif mixed is None:
            start = index
    if mixed is None:
        return (start, start + 1) if _has_numbers_as_names(rows, start) else (None, start)
    # "dose, 10, 20" names columns, while "about 5, 10, 20" is data.
    words = [rows[mixed].cells[i] for i in rows[mixed].words & pattern.numeric]
    if any(not re.search(r"(?<![^\W\d])\d", word) for word in words) or 2 * len(words) > len(pattern.numeric):
        return mixed, mixed + 1
    return None, mixed


def _is_short_of_cells(row: Row, pattern: Pattern) -> bool:
    return bool(row.values) and not row.words and (len(row.cells) > 1 or pattern.length == 1)


def _is_under_header(row: Row, upper: Row, data: list[Row], pattern: Pattern) -> bool:
    """Whether a row that looks like the header is rather the units, or data that has no numbers."""
    if not pattern.is_heading(upper) or upper.length < row.length:
        return False
    if pattern.holds_units(row):
        return not row.after_gap or data[0].after_gap
    is_echoed = any(other.cell(i) == row.cells[i] for other in data[:50] if other.values for i in row.words)
    is_uniform = len({row.cell(i) for i in pattern.numeric}) == 1 < len(pattern.numeric)
    return (is_echoed or is_uniform) and len(set(upper.filled)) >= row.length


def _has_numbers_as_names(rows: list[Row], index: int) -> bool:
    """Years or dates over other numbers, or the 0, 1, 2 that pandas writes for columns without names."""
    row, below = rows[index], rows[index + 1 : index + 4]
    if not below or (index and len(rows[index - 1].filled) >= len(row.filled) and not row.after_gap):
        return False
    numbers = [row.cells[i] for i in sorted(row.values)]
    if len(numbers) > 1 and all(looks_like_date(shape_of(cell)) for cell in numbers):
        return not any(looks_like_date(shape_of(cell)) for other in below for cell in other.cells)
    if _are_years(numbers):
        is_alone = not any(_are_years([other.cell(i)]) for other in below for i in row.values)
        return is_alone and (len(numbers) > 2 or len(numbers) == 2 < len(row.cells))
    if row.filled != [str(i) for i in range(len(row.filled))]:
        return False
    if not row.cells[0]:
        return below[0].cells[0] == "0"
    return len(numbers) > 1 and all("." in cell and len(cell) * len(numbers) > 10 for cell in below[0].cells)


def _are_years(cells: list[str]) -> bool:
    years = [cell.removesuffix("년") for cell in cells]
    if not all(len(year) == 4 and year.isdecimal() and 1800 <= int(year) <= 2100 for year in years):
        return False
    return len(set(years)) == len(years) > 0
