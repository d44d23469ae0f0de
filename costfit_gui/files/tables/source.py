"""What text files and sheets have in common: rows of cells, handed over a few at a time."""

from typing import Protocol

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.table import MAX_COLUMNS
from costfit_gui.words.language import UserError, _

PREVIEW_LINES = 40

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

    def preview(self) -> tuple[str, ...]: ...


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise UserError(
            _("It has {count:,} columns, and the limit is {limit:,}.").format(count=width, limit=MAX_COLUMNS)
        )
