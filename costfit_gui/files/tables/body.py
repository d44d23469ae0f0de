"""Tells the rows of data from the blank lines, remarks and repeated headers between them."""

from collections import Counter
from dataclasses import replace

from costfit_gui.files.tables.layout import Layout
from costfit_gui.files.tables.options import Note, ReadOptions
from costfit_gui.files.tables.rows import Row, is_blank, unit_of
from costfit_gui.files.tables.source import Record
from costfit_gui.files.tables.vocabulary import is_missing, is_remark
from costfit_gui.words.language import UserError, _, ngettext

_DIGITS = frozenset("0123456789")
_BEFORE_DIGITS = " \t+-−.($€£₩"


class Body:
    def __init__(self, layout: Layout) -> None:
        self.next_table: int | None = None
        """The line on which another table starts. Nothing is read from there on."""
        self.counts: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}
        self._pattern, self._width = layout.pattern, layout.width
        self._headings = [row.filled for row in (layout.header, layout.units) if row]
        self._probe = min(layout.pattern.numeric, default=0)
        self._gap = range(0)
        self._heading: int | None = None

    def keep(self, records: list[Record]) -> list[list[str]]:
        """The rows of data, each as wide as the table."""
        rows, width, probe, headings = [], self._width, self._probe, self._headings
        for line, cells in records:
            is_ordinary = (
                len(cells) == width
                and cells[probe].lstrip(_BEFORE_DIGITS)[:1] in _DIGITS
                and not (self._gap or self._heading or cells in headings)
                and (probe == 0 or not is_remark(cells[0]))
            )
            if is_ordinary:
                rows.append(cells)
            elif self._is_data(line, [cell.strip() for cell in cells]):
                rows.append((cells + [""] * self._width)[: self._width])
            elif self.next_table:
                break
        return rows

    @property
    def is_steady(self) -> bool:
        return not (self._gap or self._heading)

    def _is_data(self, line: int, cells: list[str]) -> bool:
        if is_blank(cells):
            self._gap = range(self._gap.start or line, line + 1)
            return False
        values = frozenset(i for i, cell in enumerate(cells) if unit_of(cell) is not None)
        row = Row(line, cells, values, bool(self._gap))
        if self._heading and values:
            self.next_table = self._heading
            self.counts["text"] -= 1
            return False
        gap, self._gap = self._gap, range(0)
        if row.filled in self._headings:
            self._heading = None
            self._count("header", line)
        elif self._pattern.starts_table(row):
            self._heading = line
            self._count("text", line)
        elif self._is_text(row):
            self._count("text", line)
        elif self._is_misfit(row):
            self._count("misfit", line)
        else:
            if gap:
                self._count("blank", gap[0], len(gap))
            if row.length > self._width:
                self._count("remark", line)
            elif len(cells) < self._pattern.length and len(cells) <= max(self._pattern.numeric, default=0):
                self._count("short", line)
            return True
        return False

    def _is_text(self, row: Row) -> bool:
        numeric = self._pattern.numeric
        if is_remark(row.cells[0]) and not (
            0 not in numeric and self._pattern.fits(row) and "# " not in row.cells[0]
        ):
            return True
        if row.values or not numeric or self._width == 1 or is_missing(row.filled[0]):
            return False
        if not any(map(str.isalpha, row.filled[0])):  # Such as "2; 4": mistyped data, which stays in sight.
            return False
        is_lone = len(row.filled) == 1 and (
            row.after_gap or bool(row.words & numeric) or row.cells[0][:1] == "#"
        )
        return is_lone or len(row.cells) != self._pattern.length

    def _is_misfit(self, row: Row) -> bool:
        """Whether there is no telling which cell belongs in which column."""
        extra = range(self._width, row.length)
        if extra:
            is_remarked = self._width - 1 in row.values & self._pattern.numeric and self._pattern.fits(
                replace(row, cells=row.cells[: self._width])
            )
            return not is_remarked or self._width in row.values
        return self._pattern.is_spaced and len(row.cells) != self._pattern.length

    def _count(self, kind: str, line: int, count: int = 1) -> None:
        self.counts[kind] += count
        self._first_lines.setdefault(kind, line)

    def check(self, row_count: int) -> None:
        if self.counts["misfit"] > 1 + row_count / 4:
            raise UserError(
                _(
                    "Line {line} and many others do not have the table's {width} cells. "
                    "Check the separator, and put quotes around any cell that contains it."
                ).format(line=self._first_lines["misfit"], width=self._width)
            )

    def notes(self, options: ReadOptions) -> list[Note]:
        notes = [
            Note(_sentence(kind, count).format(count=count, line=self._first_lines[kind], width=self._width))
            for kind, count in self.counts.items()
            if count
        ]
        if self.next_table:
            text = _("Another table starts on line {line}. Everything from there on was passed over.")
            other = replace(options, header_row=self.next_table)
            notes.append(Note(text.format(line=self.next_table), None, other, _("Read that table")))
        return notes


def _sentence(kind: str, count: int) -> str:
    return {
        "blank": ngettext(
            "The empty line {line} was passed over.",
            "{count:,} empty lines were passed over, the first on line {line}.",
            count,
        ),
        "header": ngettext(
            "Line {line} repeats the header and was passed over.",
            "{count:,} lines repeat the header and were passed over, the first on line {line}.",
            count,
        ),
        "text": ngettext(
            "Line {line} is text, not data, and was passed over.",
            "{count:,} lines are text, not data, and were passed over, the first on line {line}.",
            count,
        ),
        "misfit": ngettext(
            "Line {line} does not have the table's {width} cells and was left out.",
            "{count:,} lines without the table's {width} cells were left out, the first on line {line}.",
            count,
        ),
        "remark": ngettext(
            "The words after the last column on line {line} were passed over.",
            "The words after the last column were passed over on {count:,} lines, the first on line {line}.",
            count,
        ),
        "short": ngettext(
            "Line {line} ends early, so its last cells are empty.",
            "{count:,} lines end early, so their last cells are empty. The first is line {line}.",
            count,
        ),
    }[kind]
