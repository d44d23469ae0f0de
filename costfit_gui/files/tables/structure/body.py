"""Walks down a block to its end, and tells its rows of data from whatever stands between them."""

from collections import Counter, deque
from enum import Enum, auto

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.unit_names import is_unit
from costfit_gui.core.numerals import read_number
from costfit_gui.files.tables.dates import moment_of
from costfit_gui.files.tables.options import Note
from costfit_gui.files.tables.source import Record
from costfit_gui.files.tables.structure.headers import HeaderRows
from costfit_gui.files.tables.structure.rows import HEAD_ROWS, Pattern, Row, is_blank, unit_of
from costfit_gui.files.tables.structure.seams import (
    LOOK_AHEAD,
    LOOK_BACK,
    Verdict,
    continues_trend,
    judge_seam,
    stray_tail,
)
from costfit_gui.files.tables.vocabulary import is_missing, is_remark
from costfit_gui.words.language import UserError, _, ngettext

_DIGITS = frozenset("0123456789")
_BEFORE_DIGITS = " \t+-−.($€£₩"
JUDGED_COLUMNS = 12


class Kind(Enum):
    """The part that a row under the header plays in the table."""

    DATA = auto()
    INCOMPLETE = auto()
    """The row belongs to the table, but has none of its numbers."""
    LABELLED = auto()
    """A word stands where the first number should. It is a faulty row, or at the bottom a result."""
    UNEVEN = auto()
    """There is no telling which cell belongs in which column."""
    TEXT = auto()
    OWN_HEADER = auto()
    OTHER_HEADER = auto()


class Body:
    """Takes a block's rows in order, keeps those that are data, and finds where the table ends.

    A seam is empty or odd lines between rows. The rows after one are held back until it is clear whether the
    table goes on.
    """

    def __init__(self, pattern: Pattern, top: HeaderRows, spacing: int, is_endless: bool = False) -> None:
        """`spacing` is the empty lines between any two rows. With `is_endless`, nothing ends the table."""
        self.last_line = 0
        self.end: int | None = None
        """This is the first line under the table. Nothing is read from there on."""
        self.doubtful_seam: tuple[int, int] | None = None
        """These are the lines on either side of the first seam that could have been the end."""
        self.counts: Counter[str] = Counter()
        self.width = max(pattern.length, top.header.length if top.header else 0)
        self._first_lines: dict[str, int] = {}
        self._pattern, self._spacing, self._is_endless = pattern, spacing, is_endless
        self._header = top.header
        self._own = [row for row in (top.header, top.units, *top.groups) if row]
        self._numeric = sorted(pattern.numeric)[:JUDGED_COLUMNS]
        self._probe = min(self._numeric, default=0)
        self._gap = 0
        self._held: deque[tuple[Row, Kind]] = deque()
        self._held_data = 0
        self._rows: list[list[str]] = []
        self._recent: deque[list[str] | Floats] = deque(maxlen=LOOK_BACK)

    @property
    def is_steady(self) -> bool:
        return not (self._gap or self._held)

    def keep(self, records: list[Record]) -> list[list[str]]:
        """Takes more records, and returns the rows that are now known to be data, as wide as the table.

        An empty list of records marks the end of the input.
        """
        probe, own = self._probe, [row.cells for row in self._own]
        for line, cells in records:
            if (
                len(cells) == self.width
                and cells[probe].lstrip(_BEFORE_DIGITS)[:1] in _DIGITS
                and not (self._gap or self._held or cells in own or (probe and is_remark(cells[0])))
            ):
                self._rows.append(cells)
                self._recent.append(cells)
                self.last_line = line
            elif is_blank(cells := [cell.strip() for cell in cells]):
                self._gap += 1
            else:
                values = frozenset(i for i, cell in enumerate(cells) if self._is_value(cell, i))
                self.add(Row(line, cells, values, self._gap))
            if self.end:
                break
        if not records:
            self._settle(is_last=True)
        rows, self._rows = self._rows, []
        return rows

    def _is_value(self, cell: str, column: int) -> bool:
        """Returns whether the cell is a value.

        12kg is a value under 11kg, but 600LP under bare numbers is a name.
        """
        unit, above = unit_of(cell), self._recent[-1][column : column + 1] if self._recent else [cell]
        return unit is not None and (
            not unit or is_unit(unit) or unit in (unit_of(str(each)) for each in above)
        )

    def stray_rows(self) -> int:
        """Returns how many of the last rows look like results written straight under the table."""
        with np.errstate(all="ignore"):
            return stray_tail(self._numbers(list(self._recent)))

    def pass_numbers(self, numbers: Floats) -> None:
        """Takes note of rows that `Source.take_numbers` read as an array."""
        self._recent.extend(numbers[-LOOK_BACK:])
        self.last_line += len(numbers)

    def add(self, row: Row) -> None:
        kind, self._gap = self._kind_of(row), 0
        self._held.append((row, kind))
        self._held_data += kind is Kind.DATA
        self._settle(is_last=len(self._held) > HEAD_ROWS and not self._held_data)

    def _kind_of(self, row: Row) -> Kind:
        pattern, numeric, first = self._pattern, self._pattern.numeric, row.cells[0]
        if any(self._repeats(row, own) for own in self._own):
            return Kind.OWN_HEADER
        is_commented_out = first[:1] == "#" and 0 in numeric and unit_of(first[1:]) is not None
        if (
            row.filled == ["#"]
            or is_commented_out
            or (is_remark(first) and (0 in numeric or "# " in first or not pattern.fits(row)))
        ):
            return Kind.TEXT
        names = {row.cells[i] for i in row.words & numeric if any(map(str.isalpha, row.cells[i]))}
        if numeric and not row.values and self.width > 1 and not is_missing(row.filled[0]):
            is_apart = row.gap or (not self._header and row.length > self._last_length)
            if len(names) > 1 or (names and is_apart and len(row.filled) > 1):
                return Kind.OTHER_HEADER
            is_lone = len(row.filled) == 1 and (row.gap or names or first[:1] == "#")
            if (is_lone or len(row.cells) != pattern.length) and any(map(str.isalpha, row.filled[0])):
                return Kind.TEXT
        is_remarked = self.width - 1 in numeric <= row.values and self.width not in row.values
        if (
            (not is_remarked)
            if row.length > self.width
            else pattern.is_spaced and len(row.cells) != pattern.length
        ):
            return Kind.UNEVEN
        is_in_margin = first and self._recent and self._recent[-1][0] == "" and row.cell(self._probe) in names
        if row.values and row.filled[0][0].isalpha() and (row.filled[0] in names or is_in_margin):
            return Kind.LABELLED
        return Kind.DATA if row.values & numeric or not numeric else Kind.INCOMPLETE

    def _repeats(self, row: Row, own: Row) -> bool:
        """Returns whether the row repeats the header row `own`, whatever notes stand beside either."""
        names = [own.cell(i) for i in self._numeric]
        is_same = len(names) > 1 and all(names) and names == [row.cell(i) for i in self._numeric]
        return is_same or row.filled == own.filled

    @property
    def _last_length(self) -> int:
        return sum(cell != "" for cell in self._recent[-1]) if self._recent else self.width

    def _settle(self, is_last: bool) -> None:
        while self._held and not self.end and (self._held_data or is_last):
            held = list(self._held)
            count = next((i for i, (_row, kind) in enumerate(held) if kind is Kind.DATA), len(held))
            verdict = self._verdict(held[:count], held[count:], is_last)
            if verdict is None:
                return
            if verdict == "ends":
                self._end_among(held)
                return
            if verdict == "doubtful":
                self.doubtful_seam = self.doubtful_seam or (self.last_line, held[count][0].line)
            repeats_header = any(kind is Kind.OWN_HEADER for _row, kind in held[:count])
            for row, kind in held[: count + 1]:
                self._held.popleft()
                self._held_data -= kind is Kind.DATA
                is_preamble = repeats_header and kind in (Kind.OTHER_HEADER, Kind.LABELLED, Kind.UNEVEN)
                self._take(row, Kind.TEXT if is_preamble else kind)

    def _verdict(
        self, seam: list[tuple[Row, Kind]], rest: list[tuple[Row, Kind]], is_last: bool
    ) -> Verdict | None:
        """Decides whether the table goes on after the seam, or returns None until more rows are seen."""
        if self._is_endless or not self._numeric or not self._recent:
            return "goes on"
        if not rest:
            return "ends"
        kinds = [kind for _row, kind in seam]
        if self._header and any(self._repeats(row, self._header) for row, _kind in seam):
            return "goes on"
        gap = sum(self._gap_above(row) for row, _kind in [*seam, rest[0]])
        if not gap and not {Kind.TEXT, Kind.OTHER_HEADER} & set(kinds):
            return "goes on"
        below = [rest[0][0]]
        for row, kind in rest[1:]:
            if kind is Kind.OTHER_HEADER or self._gap_above(row) > max(gap, 1):
                break
            if kind is Kind.DATA:
                below.append(row)
        else:
            if len(below) < LOOK_AHEAD and not is_last and len(rest) < HEAD_ROWS:
                return None
        is_wide = gap > 1 or (gap and any(not is_remark(row.cells[0]) for row, _kind in seam))
        is_full = 2 * sum(map(self._pattern.fits, below)) > len(below)
        if not is_wide and is_full and len(below) >= LOOK_AHEAD and Kind.OTHER_HEADER not in kinds:
            return "goes on"
        numbers = self._numbers(list(self._recent)), self._numbers([row.cells for row in below])
        with np.errstate(all="ignore"):
            if Kind.OTHER_HEADER in kinds:
                is_faulty_row = self._header and not gap and len(seam) == 1 and continues_trend(*numbers)
                return "goes on" if is_faulty_row else "ends"
            # A change of width makes any seam a wide one.
            is_narrower = np.isnan(numbers[1]).all(axis=0) & ~np.isnan(numbers[0][-3:]).any(axis=0)
            return judge_seam(*numbers, bool(is_wide or is_narrower.any()))

    def _gap_above(self, row: Row) -> int:
        """Counts the empty rows above this one. A row with only notes beside the table counts as empty."""
        is_aside = bool(self._numeric) and not any(row.cells[: max(self._pattern.numeric) + 1])
        return row.gap // (self._spacing + 1) + is_aside

    def _numbers(self, rows: list[list[str] | Floats]) -> Floats:
        def number(cell: str | float) -> float:
            if not isinstance(cell, str):
                return cell
            found = read_number(cell.partition("±")[0].strip().replace(",", ".", "." not in cell), ".")
            return found[0] if found else moment_of(cell.strip())

        return np.array([[number(row[i]) if i < len(row) else np.nan for i in self._numeric] for row in rows])

    def _end_among(self, held: list[tuple[Row, Kind]]) -> None:
        """Ends the table among the held rows. Faulty rows straight under the table still belong to it."""
        has_more = any(kind is Kind.DATA for _row, kind in held)
        while held and held[0][0].gap <= self._spacing and held[0][1] in (Kind.INCOMPLETE, Kind.UNEVEN):
            if has_more and held[0][0].words & self._pattern.numeric:
                break  # The title of what follows.
            self._take(*held.pop(0))
        if len(held) >= HEAD_ROWS or any(row.values for row, _kind in held):
            self.end = held[0][0].line
        else:
            for row, _kind in held:
                self._count("text", row.line)
        self._held.clear()

    def _take(self, row: Row, kind: Kind) -> None:
        if passed_over := {Kind.TEXT: "text", Kind.OWN_HEADER: "header", Kind.UNEVEN: "uneven"}.get(kind):
            self._count(passed_over, row.line)
            return
        if row.gap and self._recent:
            self._count("blank", row.line - row.gap, row.gap)
        if row.length > self.width:
            self._count("remark", row.line)
        elif len(row.cells) <= max(self._pattern.numeric, default=0):
            self._count("short", row.line)
        self._rows.append((row.cells + [""] * self.width)[: self.width])
        self._recent.append(row.cells)
        self.last_line = row.line

    def _count(self, kind: str, line: int, count: int = 1) -> None:
        self.counts[kind] += count
        self._first_lines.setdefault(kind, line)

    def check(self, row_count: int) -> None:
        if self.counts["uneven"] > 1 + row_count / 4:
            raise UserError(
                _(
                    "Line {line} and many others do not have the table's {width} cells. "
                    "Check the separator, and put quotes around any cell that contains it."
                ).format(line=self._first_lines["uneven"], width=self.width)
            )

    def notes(self) -> list[Note]:
        return [
            Note(_sentence(kind, count).format(count=count, line=self._first_lines[kind], width=self.width))
            for kind, count in self.counts.items()
        ]


def _sentence(kind: str, count: int) -> str:
    return {
        "blank": ngettext(
            "The empty line {line} was skipped.",
            "{count:,} empty lines were skipped, the first on line {line}.",
            count,
        ),
        "header": ngettext(
            "Line {line} repeats the header and was skipped.",
            "{count:,} lines repeat the header and were skipped, the first on line {line}.",
            count,
        ),
        "text": ngettext(
            "Line {line} is text, not data, and was skipped.",
            "{count:,} lines are text, not data, and were skipped, the first on line {line}.",
            count,
        ),
        "uneven": ngettext(
            "Line {line} does not have the table's {width} cells and was left out.",
            "{count:,} lines without the table's {width} cells were left out, the first on line {line}.",
            count,
        ),
        "remark": ngettext(
            "The words after the last column on line {line} were skipped.",
            "The words after the last column were skipped on {count:,} lines, the first on line {line}.",
            count,
        ),
        "short": ngettext(
            "Line {line} ends early, so its last cells are empty.",
            "{count:,} lines end early, so their last cells are empty. The first is line {line}.",
            count,
        ),
    }[kind]
