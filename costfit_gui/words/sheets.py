"""A small table of results, for the window, the terminal, the clipboard and paper alike."""

import unicodedata
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    text: str
    why: str = ""
    """A sentence that explains it."""
    is_number: bool = False
    bar: float | None = None
    """A length to draw beside it, from −1 to 1."""


@dataclass(frozen=True)
class Sheet:
    rows: tuple[tuple[Entry, ...], ...] = ()
    """The first holds the headings."""

    def without_empty_columns(self) -> "Sheet":
        columns = [each for each in zip(*self.rows, strict=True) if any(entry.text for entry in each[1:])]
        return Sheet(tuple(zip(*columns, strict=True)))

    def is_number_column(self, place: int) -> bool:
        return any(row[place].is_number for row in self.rows)

    def lines(self) -> list[str]:
        """For a terminal, where a Korean letter is two wide."""

        def width(text: str) -> int:
            return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)

        def padded(text: str, place: int) -> str:
            gap = " " * (max(width(row[place].text) for row in self.rows) - width(text))
            return gap + text if self.is_number_column(place) else text + gap

        return [
            "  ".join(padded(each.text, place) for place, each in enumerate(row)).rstrip()
            for row in self.rows
        ]


def headings(*texts: str) -> tuple[Entry, ...]:
    return tuple(map(Entry, texts))
