"""What text files and sheets have in common: rows of cells, handed over a few at a time."""

from typing import Protocol

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import MAX_COLUMNS
from costfit_gui.words.language import UserError, _

WHOLE_WIDTH = slice(0, None)

Record = tuple[int, list[str]]
"""The line on which a row starts, from 1, and its cells."""


class Source(Protocol):
    separator: str | None

    def rewind(self, line: int, width: int = 0) -> None:
        """Go on from this line. The table's width, if known, helps to split lines that have only spaces."""

    def take(self) -> list[Record]:
        """The next few milliseconds' worth of rows, and none at the end."""

    def take_numbers(self, width: int, mark: str) -> Floats | None:
        """The same rows, much faster, if they hold only plain numbers. If not, they stay to be taken."""

    def share_read(self) -> float: ...


class ListSource:
    """Rows that are already in memory."""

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
    """The next rows, cut to a block."""
    records = source.take()
    if columns == WHOLE_WIDTH and last_line is None:
        return records
    return [(line, cells[columns]) for line, cells in records if line <= (last_line or line)]


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise UserError(
            _("It has {count:,} columns, and the limit is {limit:,}.").format(count=width, limit=MAX_COLUMNS)
        )
