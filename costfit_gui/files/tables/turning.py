"""Makes the rows of a table its columns."""

import csv
import io
import re

from costfit_gui.core.data.table import MAX_COLUMNS
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.body import Body
from costfit_gui.files.tables.layout import Layout
from costfit_gui.files.tables.source import Source
from costfit_gui.words.language import UserError, _

FEWEST_YEARS = 3
_YEAR = re.compile(r"(?:x|y|yr)?((?:18|19|20)\d\d)(?: ?년| \[yr\d+\]| ?\(?p\))?", re.IGNORECASE)


def years_across(layout: Layout) -> dict[int, str]:
    """By their columns, if they run in order, and most of the numbers stand under them."""
    cells = layout.header.cells if layout.header else []
    years = {place: year[1] for place, cell in enumerate(cells) if (year := _YEAR.fullmatch(cell))}
    is_in_order = list(years.values()) in (ascending := sorted(set(years.values())), ascending[::-1])
    others = layout.pattern.numeric - years.keys()
    return years if is_in_order and len(years) >= max(FEWEST_YEARS, 2 * len(others)) else {}


def turned(source: Source, layout: Layout, is_asked: bool, checkpoint: Checkpoint) -> str | None:
    """As text with tabs. None if nobody asked, and there is no reason or no room."""
    years, body, rows = years_across(layout), Body(layout), list[list[str]]()
    if not ((years or is_asked) and layout.data):
        return None
    source.rewind(layout.data[0].line, layout.pattern.length)
    while len(rows) < MAX_COLUMNS and not body.next_table and (records := source.take()):
        checkpoint()
        rows += body.keep(records)
    if len(rows) >= MAX_COLUMNS:
        if is_asked:
            raise UserError(
                _("Only a table of fewer than {limit:,} rows can be turned.").format(limit=MAX_COLUMNS)
            )
        return None
    if years:
        labels = [[row[place].strip() for row in rows] for place in range(min(years))]
        telling = [each for each in labels if len(set(each)) > 1] or labels[-1:]
        unique = next(([each] for each in telling if len(set(each)) == len(each)), telling)
        names = [
            " ".join(filter(None, (each[number] for each in unique))) or f"series {number + 1}"
            for number in range(len(rows))
        ]
        lines = [["year", *names], *([year, *(row[place] for row in rows)] for place, year in years.items())]
    else:
        header = [[layout.header.cell(place) for place in range(layout.width)]] if layout.header else []
        lines = list(map(list, zip(*header, *rows, strict=True)))
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(lines)
    return text.getvalue()
