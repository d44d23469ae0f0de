"""Transposes a table whose variables are its rows."""

import re

from costfit_gui.core.data.table import MAX_COLUMNS
from costfit_gui.core.data.unit_names import is_unit
from costfit_gui.files.tables.source import Source
from costfit_gui.files.tables.structure.blocks import Block
from costfit_gui.files.tables.structure.body import Body
from costfit_gui.words.language import UserError, _

FEWEST_ACROSS = 3
_YEAR = re.compile(r"(?:x|y|yr)?((?:18|19|20)\d\d)(?: ?년| \[yr\d+\]| ?\(?p\))?", re.IGNORECASE)
_LAST_PART = re.compile(r"[^(\[]+[(\[](.+)[)\]]|.+?[/,] ?(\S+)")


def reason_to_turn(block: Block) -> str:
    """Returns a sentence on why the table is transposed, or "" if each column seems to be one variable."""
    if years_across(block):
        return _("The years were in the top row, so the table was turned: each year is now a row.")
    numeric, header = block.pattern.numeric, block.top.header
    labels = [" ".join(filter(None, row.cells[: min(numeric, default=0)])) for row in block.data]
    if not (all(labels) and 1 < len(set(labels)) == len(labels) and len(numeric) >= FEWEST_ACROSS):
        return ""
    # Under a header, a label is a specimen's name, unless it has a unit and the header has none.
    has_units = 2 * sum(map(_has_unit, labels)) > len(labels) and not any(
        _has_unit(header.cell(i)) for i in numeric if header
    )
    if has_units or (len(numeric) > len(labels) and not header):
        return _(
            "Each row was one labelled variable, so the table was turned: each variable is now a column."
        )
    return ""


def _has_unit(label: str) -> bool:
    """Returns whether the label ends in a unit, like "mass (g)" or "mass, g" but not "steel (annealed)"."""
    parts = _LAST_PART.fullmatch(label)
    return bool(parts and is_unit(parts[1] or parts[2]))


def years_across(block: Block) -> dict[int, str]:
    """Returns the header's years by column, if they run in order and most of the numbers stand under them."""
    cells = block.top.header.cells if block.top.header else []
    years = {place: year[1] for place, cell in enumerate(cells) if (year := _YEAR.fullmatch(cell))}
    is_in_order = list(years.values()) in (ascending := sorted(set(years.values())), ascending[::-1])
    others = block.pattern.numeric - years.keys()
    return years if is_in_order and len(years) >= max(FEWEST_ACROSS, 2 * len(others)) else {}


def turned(source: Source, block: Block, body: Body, is_asked: bool) -> list[list[str]] | None:
    """Returns the transposed rows. A table with too many rows gives None, or an error if the user asked."""
    source.rewind(block.data[0].line, block.split_width)
    rows = block.take_rows(source, body, MAX_COLUMNS)
    if len(rows) >= MAX_COLUMNS:
        if is_asked:
            text = _("Only a table of fewer than {limit:,} rows can be turned.")
            raise UserError(text.format(limit=MAX_COLUMNS))
        return None
    if years := years_across(block):
        labels = [[row[place].strip() for row in rows] for place in range(min(years))]
        telling = [each for each in labels if len(set(each)) > 1] or labels[-1:]
        unique = next(([each] for each in telling if len(set(each)) == len(each)), telling)
        names = [
            " ".join(filter(None, (each[number] for each in unique))) or f"series {number + 1}"
            for number in range(len(rows))
        ]
        return [["year", *names], *([year, *(row[place] for row in rows)] for place, year in years.items())]
    header = [[block.top.header.cell(place) for place in range(body.width)]] if block.top.header else []
    return [list(line) for line in zip(*header, *rows, strict=True) if any(line)]
