"""A CSV file, split into cells in a way that lets every untouched byte be written back as it was."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from costfit_gui.core.pacing import no_checkpoint
from costfit_gui.files.tables.formats.text import encoding_of
from costfit_gui.words.language import UserError, _

MAX_BYTES = 5_000_000
SAMPLE_LENGTH = 50_000
SEPARATORS = ",;\t:"
BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
WELL_QUOTED = re.compile(r'\s*"(?:[^"]++|"")*+"\s*|[^"]*')


@dataclass(frozen=True)
class Row:
    """One row of a CSV file, with its cells and its line ending exactly as they are written."""

    written: list[str]
    """Each cell is kept as it is in the file, with its quotes."""
    end: str

    def cell(self, place: int) -> str:
        text = self.written[place].strip() if place < len(self.written) else ""
        return (text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text).strip()

    @property
    def cells(self) -> list[str]:
        return [self.cell(place) for place in range(len(self.written))]


class CsvText:
    """The rows of a CSV file, with the encoding and separator that are needed to write it back."""

    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
            if len(content) > MAX_BYTES or content.startswith((b"PK\3\4", b"\xd0\xcf")):
                raise UserError(
                    _("A gradebook must be a CSV file of at most {limit} MB. Save a workbook as CSV.").format(
                        limit=MAX_BYTES // 10**6
                    )
                )
            self._mark = next(filter(content.startswith, BYTE_ORDER_MARKS), b"")
            self._encoding = BYTE_ORDER_MARKS.get(self._mark) or encoding_of(
                io.BytesIO(content), no_checkpoint
            )
            text = content[len(self._mark) :].decode(self._encoding, "surrogateescape")
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(_("It cannot be opened: {reason}.").format(reason=reason)) from None
        self.separator = max(SEPARATORS, key=lambda each: _regularity(_rows(text[:SAMPLE_LENGTH], each)))
        self.rows = _rows(text, self.separator)

    def with_cells(self, place: int, cells: Mapping[int, str]) -> bytes:
        """Returns the file's bytes with new cells, given by row number, in the column `place`.

        It raises UnicodeError if the file's encoding cannot hold them.
        """
        lines = []
        for number, row in enumerate(self.rows):
            written = list(row.written)
            if (text := cells.get(number)) is not None:
                written += [""] * (place + 1 - len(written))
                written[place] = f'"{text}"' if self.separator in text and text[0] != '"' else text
            lines.append(self.separator.join(written) + row.end)
        return self._mark + "".join(lines).encode(self._encoding, "surrogateescape")


def _rows(text: str, separator: str) -> list[Row]:
    rows, written = [], []
    for cell, end in re.findall(
        rf'((?: *+"(?:[^"]++|"")*+")?[^{separator}\r\n]*+)({separator}|\r\n|\r|\n|\Z)', text
    ):
        written.append(cell)
        if end != separator:
            rows.append(Row(written, end))
            written = []
    return rows


def _regularity(rows: list[Row]) -> tuple[int, int, int]:
    """Scores a separator by the rows that it gave.

    The true separator splits the most rows without breaking a quote, and into equally many cells.
    """
    widths = Counter(
        len(row.written) for row in rows if row.written[1:] and all(map(WELL_QUOTED.fullmatch, row.written))
    )
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return widths.total(), count, width
