"""Rectangles of cells, written as in a spreadsheet. In a text file, a row's number is its line."""

import re
from dataclasses import dataclass

from costfit_gui.words.language import UserError, _

ADDRESS = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,7}):([A-Z]{1,3})([1-9][0-9]{0,7})?")


@dataclass(frozen=True)
class Rectangle:
    """A range of cells such as B3:D20. Columns are counted from 0, and lines from 1."""

    columns: range
    top: int
    bottom: int | None
    """This is the last line, or None to go as far as the table does."""

    @classmethod
    def of(cls, address: str) -> "Rectangle":
        if parts := ADDRESS.fullmatch(re.sub(r"[\s$]", "", address).upper()):
            left, right = sorted(map(column_index, parts.group(1, 3)))
            top, *bottom = sorted(int(line) for line in parts.group(2, 4) if line)
            return cls(range(left, right + 1), top, bottom[0] if bottom else None)
        raise UserError(_("Write the cells like B3:D20, or like B3:D to read on to the end of the table."))

    def __str__(self) -> str:
        left, right = column_letters(self.columns[0]), column_letters(self.columns[-1])
        return f"{left}{self.top}:{right}{self.bottom or ''}"

    def has_line(self, line: int) -> bool:
        return self.top <= line <= (self.bottom or line)

    def overlaps(self, other: "Rectangle") -> bool:
        shares_lines = self.has_line(other.top) or other.has_line(self.top)
        return shares_lines and (other.columns[0] in self.columns or self.columns[0] in other.columns)


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def column_index(letters: str) -> int:
    return (26 * (column_index(letters[:-1]) + 1) if letters[1:] else 0) + ord(letters[-1]) - ord("A")
