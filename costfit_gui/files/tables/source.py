"""The interface that text files and sheets share: rows of cells, handed over a few at a time."""

from typing import Protocol

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import MAX_COLUMNS
from costfit_gui.words.language import UserError, _

WHOLE_WIDTH = slice(0, None)

Record = tuple[int, list[str]]
"""A record holds the line on which a row starts, from 1, and the row's cells."""


class Source(Protocol):
    """A reader that gives rows of cells a few at a time, and can go back to any line."""

    separator: str | None

    def rewind(self, line: int, width: int = 0) -> None:
        """Moves to this line. The table's width, if known, helps to split lines that have only spaces."""

    def take(self) -> list[Record]:
        """Returns the next few milliseconds' worth of rows, or [] at the end."""

    def take_numbers(self, width: int, mark: str) -> Floats | None:
        """Returns the next rows as an array, much faster than `take`, if they hold only plain numbers.

        Otherwise it returns None, and the rows stay to be taken.
        """

    def share_read(self) -> float: ...


class ListSource:
    """A `Source` for rows that are already in memory."""

    separator: str | None = None

    def __init__(self, rows: list[list[str]]) -> None:
        self._rows, self._taken = rows, 0

    def rewind(self, line: int, width: int = 0) -> None:
        self._taken = line - 1

    def take(self) -> list[Record]:
        first, self._taken = self._taken, self._taken + 10
        return list(enumerate(self._rows[first : self._taken], first + 1))

    def take_numbers(self, width: int, mark: str) -> None:
        return None

    def share_read(self) -> float:
        return min(self._taken / len(self._rows), 1)


def records_in(source: Source, columns: slice, last_line: int | None) -> list[Record]:
    """Returns the source's next rows, cut to these columns and to this last line."""
    records = source.take()
    if columns == WHOLE_WIDTH and last_line is None:
        return records
    return [(line, cells[columns]) for line, cells in records if line <= (last_line or line)]


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise UserError(
            _("It has {count:,} columns, and the limit is {limit:,}.").format(count=width, limit=MAX_COLUMNS)
        )
