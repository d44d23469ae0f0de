"""Puts scores into the empty cells of one column of a gradebook. Every other byte stays as it was."""

from collections.abc import Mapping
from dataclasses import dataclass

from costfit_gui.core.digits import to_hundredths
from costfit_gui.files.export.spreadsheets import csv_cell
from costfit_gui.files.platforms.gradebook import Gradebook, grade_in
from costfit_gui.words.language import UserError, _

EMPTY = ("", "-")
"""Moodle writes a hyphen where there is no grade."""


@dataclass(frozen=True)
class Filled:
    """A gradebook file with one column filled in, and a record of what happened in each row."""

    content: bytes
    heading: str
    maximum: float | None
    """The scores were scaled to these points of the column. It is None if the gradebook gives none."""
    written: dict[int, str]
    """These are the new cells, by row number."""
    kept: dict[int, str]
    """These cells, by row number, already held something and were left as they were."""
    differing: dict[int, tuple[str, str]]
    """For each row whose existing grade is not the student's score, this holds that grade and the score."""
    locked: list[int]
    """These rows have a score, but the platform takes no grade for them."""


def fill_column(
    gradebook: Gradebook,
    column: int | str,
    scores: Mapping[int, float],
    out_of: float,
    *,
    replace_numbers: bool = False,
) -> Filled:
    """Writes `scores`, given by row number, into a column of the gradebook.

    `column` is the index of a column, or the heading of one to add. Words, such as EX, are never replaced.
    """

    def spelled(number: float) -> str:
        return f"{to_hundredths(number):.10g}".replace(".", gradebook.decimal_mark)

    rows, top = gradebook.text.rows, gradebook.heading_row
    if isinstance(column, str):
        heading, place = column, max(len(row.written) for row in rows)
        cells = {number: "" for number, row in enumerate(rows) if number > top and row.written[1:]}
        cells[top], maximum = csv_cell(column), None
        if gradebook.points_row:
            cells[gradebook.points_row], maximum = spelled(out_of), out_of
    else:
        heading, place, cells = gradebook.headings[column], column, {}
        if column not in gradebook.grade_columns:
            raise UserError(
                _("The column “{column}” cannot take scores. Choose another column.").format(column=heading)
            )
        maximum = gradebook.maximum(column)
    scale = maximum / out_of if maximum and out_of else 1
    written, kept, differing, locked = {}, {}, {}, []
    for number, row in gradebook.students.items():
        old = row.cell(place)
        new = spelled(scores[number] * scale) if number in scores else ""
        if new and gradebook.is_locked(number):
            locked.append(number)
        elif new and old in EMPTY:
            written[number] = new
        elif new and grade_in(old) not in (None, grade_in(new)):
            differing[number] = old, new
            if replace_numbers:
                written[number] = new
        if old not in EMPTY and number not in written:
            kept[number] = old
    try:
        content = gradebook.text.with_cells(place, cells | written)
    except UnicodeError:
        cause = _(
            "The gradebook’s encoding has no letters for the heading “{heading}”. Choose another heading."
        )
        raise UserError(cause.format(heading=heading)) from None
    return Filled(content, heading, maximum or None, written, kept, differing, locked)
