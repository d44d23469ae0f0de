"""Puts scores into the CSV that a platform exported. Every other byte stays as it was."""

import codecs
import io
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from costfit_gui.core.pacing import carry_on
from costfit_gui.files.export.spreadsheets import csv_cell
from costfit_gui.files.tables.text import encoding_of
from costfit_gui.words.language import UserError, _

LARGEST = 5_000_000
MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
CANVAS_HEADINGS = {"sis user id", "sis login id"}
DECORATION = re.compile(r"^[^:]{1,30}: |\s*\([^()]*\)$")
"""Moodle writes "Assignment: Lab 1 (Real)", and Canvas "Lab 1 (4711)"."""


@dataclass(frozen=True)
class Row:
    written: list[str]
    """Each cell with its quotes."""
    end: str

    def cell(self, place: int) -> str:
        text = self.written[place].strip() if place < len(self.written) else ""
        return (text[1:-1].replace('""', '"') if text[:1] == text[-1:] == '"' else text).strip()


@dataclass(frozen=True)
class Filled:
    content: bytes
    id_heading: str
    score_heading: str
    count: int
    points_possible: float | None
    """Where the gradebook has its own, to which the scores were scaled."""
    missing: list[str]
    """The rows for which there is no hand-in, by ID and name."""
    strangers: list[str]
    """The IDs that are not on the roster."""


class Gradebook:
    def __init__(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                content = file.read(LARGEST + 1)
            if len(content) > LARGEST or content.startswith((b"PK\3\4", b"\xd0\xcf")):
                raise UserError(
                    _("A gradebook must be a CSV file of at most {limit} MB.").format(limit=LARGEST // 10**6)
                )
            self._mark = next(filter(content.startswith, MARKS), b"")
            self._encoding = MARKS.get(self._mark) or encoding_of(io.BytesIO(content), carry_on)
            text = content[len(self._mark) :].decode(self._encoding, "surrogateescape")
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(_("It cannot be opened: {reason}.").format(reason=reason)) from None
        self._separator = max(
            ",;\t", key=lambda each: sum(len(row.written) for row in _rows(text[:5000], each))
        )
        self._rows = _rows(text, self._separator)
        widths = [sum(bool(row.cell(place)) for place in range(len(row.written))) for row in self._rows]
        self._top = next(place for place, width in enumerate(widths) if 2 * width > max(widths) - 1)
        self.headings = list(map(self._rows[self._top].cell, range(len(self._rows[self._top].written))))

    def column_for(self, title: str) -> int | None:
        names = title.casefold().split()
        spellings = ((each, DECORATION.sub("", each), each.rpartition(" (")[0]) for each in self.headings)
        found = (
            place
            for place, some in enumerate(spellings)
            if any(each.casefold().split() == names for each in some)
        )
        return next(found, None) if names else None

    def filled(
        self,
        scores: Mapping[str, float | None],
        out_of: float,
        column: int | str,
        plain: Callable[[str], str],
    ) -> Filled:
        """`scores` go by `plain` ID, and None leaves a cell alone. A `column` that is a heading is added."""
        is_new, body = isinstance(column, str), self._rows[self._top + 1 :]
        place = max(len(row.written) for row in self._rows) if isinstance(column, str) else column
        id_place, owners = self._ids(body, scores, place, plain)
        points_row = next((row for row in body[:3] if row.cell(0).casefold() == "points possible"), None)
        possible = _number(points_row.cell(place)) if points_row else None
        scale = possible / out_of if possible and out_of else 1
        has_commas = self._separator == ";" and not any(
            re.fullmatch(r"\d+\.\d+", row.cell(each)) for row in body for each in range(len(row.written))
        )

        def spelled(number: float) -> str:
            return f"{round(number, 2):.10g}".replace(".", "," if has_commas else ".")

        cells = {
            self._top + 1 + number: spelled(score * scale)
            for number, owner in owners.items()
            if (score := scores[owner]) is not None
        }
        count = len(cells)
        if isinstance(column, str):
            cells[self._top] = csv_cell(column)
            cells |= {self._top + 1 + body.index(points_row): spelled(out_of)} if points_row else {}
        lines = []
        for number, row in enumerate(self._rows):
            written = list(row.written)
            if number in cells or (is_new and number > self._top and len(written) > 1):
                written += [""] * (place + 1 - len(written))
                written[place] = cells.get(number, "")
            lines.append(self._separator.join(written) + row.end)
        heading = column if isinstance(column, str) else self.headings[column]
        try:
            content = self._mark + "".join(lines).encode(self._encoding, "surrogateescape")
        except UnicodeError:
            cause = _("The gradebook’s encoding has no letters for the heading “{heading}”. Choose another.")
            raise UserError(cause.format(heading=heading)) from None
        missing = [
            " ".join(dict.fromkeys((row.cell(id_place), row.cell(0))))
            for number, row in enumerate(body)
            if number not in owners and row is not points_row and row.cell(id_place)
        ]
        on_roster = set(owners.values())
        strangers = [each for each in scores if each not in on_roster]
        return Filled(
            content,
            self.headings[id_place],
            heading,
            count,
            possible if scale != 1 else None,
            missing,
            strangers,
        )

    def _ids(
        self, body: list[Row], ids: Collection[str], score_place: int, plain: Callable[[str], str]
    ) -> tuple[int, dict[int, str]]:
        """The column with the most of these IDs, and whose each of its rows is."""
        is_canvas = not CANVAS_HEADINGS.isdisjoint(each.casefold() for each in self.headings)
        found = {
            place: _owners([plain(row.cell(place).partition("@")[0]) for row in body], ids)
            for place, heading in enumerate(self.headings)
            if place != score_place and not (is_canvas and heading.casefold() == "id")  # Canvas's own number.
        }
        best = max(found, key=lambda place: len(set(found[place].values())), default=None)
        if best is None or not found[best]:
            raise UserError(_("No column of the gradebook holds the student IDs of these hand-ins."))
        return best, found[best]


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


def _owners(cells: list[str], ids: Collection[str]) -> dict[int, str]:
    """A spreadsheet drops the zeros that an ID starts with, and so may a student."""
    owners = {number: cell for number, cell in enumerate(cells) if cell in ids}
    rest: dict[str, tuple[list[int], list[str]]] = {}
    for each in set(ids) - set(owners.values()):
        rest.setdefault(each.lstrip("0"), ([], []))[1].append(each)
    for number, cell in enumerate(cells):
        if cell and number not in owners and cell.lstrip("0") in rest:
            rest[cell.lstrip("0")][0].append(number)
    return owners | {
        numbers[0]: names[0] for numbers, names in rest.values() if len(numbers) == len(names) == 1
    }


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d{1,9}([.,]\d+)?", text) else None
