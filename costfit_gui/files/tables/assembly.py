"""Reads the rows that a layout points to, and puts the table and its notes together."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.default_columns import uncertainty_name
from costfit_gui.core.data.table import MAX_CELLS, MAX_ROWS, Column, Table
from costfit_gui.files.tables.columns import RawColumn, file_marks
from costfit_gui.files.tables.labels import with_labels_filled
from costfit_gui.files.tables.meaning import Interpreter
from costfit_gui.files.tables.options import SPACES, Note, Reading, ReadOptions
from costfit_gui.files.tables.source import Source, check_width
from costfit_gui.files.tables.structure.blocks import Block
from costfit_gui.files.tables.structure.body import Body
from costfit_gui.files.tables.structure.layout import Layout, layout_notes, other_tables, place_facts
from costfit_gui.files.tables.structure.names import distinct, names_and_units
from costfit_gui.files.tables.structure.rows import unit_of
from costfit_gui.files.tables.totals import without_totals
from costfit_gui.files.tables.vocabulary import MISSING_CODE, PLUS_MINUS
from costfit_gui.words.language import UserError, _, ngettext

Progress = Callable[[float], None]
FEWEST_ROWS_AT_ONCE = 100
"""A wide table comes a few rows at a time, which is too few to be worth a visit to every column."""
GATHERING_SHARE = 0.8


def assemble(source: Source, layout: Layout, options: ReadOptions, progress: Progress) -> Reading:
    """Reads the layout's block as a table."""
    block, notes = layout.block, list[Note]()
    if not block.data:
        raise UserError(_("It has no rows of data."))
    body, doubled = block.body(), _with_plus_minus(block)
    check_width(block.rectangle.columns.stop - block.columns.start)
    headings = names_and_units(block, options, notes)
    if len(source.column_names) == body.width:
        headings = [(name, "") for name in source.column_names]
    gathered = _gather(source, block, body, doubled, options, progress)
    for index in reversed(doubled):
        name, unit = headings[index]
        headings.insert(index + 1, (uncertainty_name(name or f"column {index + 1}"), unit))
        text = _(
            "The numbers after ± in “{name}” were put in a column of their own. "
            "If every row has one, they are used as uncertainties when “{name}” is the target."
        )
        notes.append(Note(text.format(name=name)))
    row_count = gathered[0].row_count
    body.check(row_count)
    others = other_tables(source, layout, body)
    notes = [*layout_notes(layout, body, others, options), *notes, *body.notes()]

    kept = [
        (raw, *heading)
        for raw, heading in zip(gathered, headings, strict=True)
        if heading[0] or not raw.is_empty
    ]
    if not row_count or not kept:
        raise UserError(_("It has no rows of data."))
    if empty := len(gathered) - len(kept):
        text = ngettext("{count} empty column was skipped.", "{count} empty columns were skipped.", empty)
        notes.append(Note(text.format(count=empty)))
    names = distinct([name for _raw, name, _unit in kept], notes)
    declared = MISSING_CODE.search("\n".join(" ".join(row.filled) for row in layout.above))
    interpreter = Interpreter(gathered, options, notes)
    columns = []
    for index, (raw, _name, unit) in enumerate(kept):
        column = interpreter.column(raw, index, names[index], unit, declared[1] if declared else None)
        columns.append(replace(column, unit=column.unit or unit))
        progress(GATHERING_SHARE + (1 - GATHERING_SHARE) * (index + 1) / len(kept))
    columns = with_labels_filled(_in_their_values_units(columns), options, notes)
    table = Table.of(without_totals(columns, notes, source.checkpoint))

    cells = replace(block.rectangle, bottom=body.last_line)
    summary = _summary(table.row_count, block.header_line, row_count - table.row_count, body, notes)
    summary = ", ".join([summary, *place_facts(cells, others, bool(body.end or options.cells))])
    used = replace(options, decimal=interpreter.mark, header_row=block.header_line, clock=interpreter.clock)
    return Reading(table, used, summary, tuple(notes), cells, tuple(others))


def _with_plus_minus(block: Block) -> list[int]:
    rows = block.data[:50]
    return [
        index
        for index in sorted(block.pattern.numeric)
        if any(index in row.values and PLUS_MINUS.search(row.cells[index]) for row in rows)
    ]


def _in_their_values_units(columns: list[Column]) -> list[Column]:
    """Converts uncertainties in per cent to the units of their values, so that 40 ± 5% has 2."""
    return columns[:1] + [
        replace(own, values=np.abs(before.values) * own.values / 100, unit=before.unit)
        if own.name == uncertainty_name(before.name) and own.unit == "%" != before.unit
        else own
        for before, own in pairwise(columns)
    ]


def _split_at_plus_minus(cell: str) -> tuple[str, str]:
    """Splits a cell such as 3.2 ± 0.2 mm into value and uncertainty. Both get the unit, unless it is %."""
    value, spread, *more = [*PLUS_MINUS.split(cell), ""]
    unit = unit_of(spread.strip()) or ""
    if more[1:]:
        return cell, ""
    shares_unit = unit != "%" and unit_of(value.strip()) == ""
    return (value + unit if shares_unit else value), spread


def _gather(
    source: Source, block: Block, body: Body, doubled: list[int], options: ReadOptions, progress: Progress
) -> list[RawColumn]:
    columns = [RawColumn(source.checkpoint) for _column in range(body.width + len(doubled))]
    source.rewind(block.data[0].line, block.split_width)
    mark = ""
    while not body.end:
        is_quick = mark and block.is_whole_sheet and body.is_steady
        numbers = _take_numbers(source, body.width, mark) if is_quick else None
        if numbers is not None:
            body.pass_numbers(numbers)
            for column, values in zip(columns, numbers.T, strict=True):
                column.add_numbers(values, mark)
        elif rows := block.take_rows(source, body, FEWEST_ROWS_AT_ONCE):
            for index in reversed(doubled):
                rows = [[*row[:index], *_split_at_plus_minus(row[index]), *row[index + 1 :]] for row in rows]
            for index, column in enumerate(columns):
                column.add_cells([row[index] for row in rows])
            mark = "" if doubled else _plain_mark(columns, options)
        else:
            break
        check_size(columns[0].row_count, body.width)
        progress(GATHERING_SHARE * source.share_read())
    return columns


def _plain_mark(columns: list[RawColumn], options: ReadOptions) -> str:
    """Returns the decimal mark if the rows so far are bare numbers that settle it, and otherwise ""."""
    marks = file_marks(columns) | ({options.decimal} if options.decimal else set())
    marks = marks or ({"."} if options.separator in (",", SPACES) else set())
    is_bare = all(column.holds_numbers and not column.shared_unit for column in columns)
    return marks.pop() if is_bare and len(marks) == 1 and marks != {options.separator} else ""


def _take_numbers(source: Source, width: int, mark: str) -> Floats | None:
    blocks: list[Floats] = []
    while sum(map(len, blocks)) < FEWEST_ROWS_AT_ONCE:
        if (block := source.take_numbers(width, mark)) is None:
            break
        source.checkpoint()
        blocks.append(block)
    return np.concatenate(blocks) if blocks else None


def check_size(row_count: int, width: int) -> None:
    if row_count > MAX_ROWS:
        raise UserError(_("It has more than {limit:,} rows, which is the limit.").format(limit=MAX_ROWS))
    if row_count * width > MAX_CELLS:
        raise UserError(_("It has more than {limit:,} cells, which is the limit.").format(limit=MAX_CELLS))


def _summary(row_count: int, header_row: int, totals: int, body: Body, notes: list[Note]) -> str:
    """Describes the reading in a short list of facts, such as "47 rows, header on line 1"."""
    facts = [
        ngettext("{count:,} row", "{count:,} rows", row_count).format(count=row_count),
        _("header on line {line}").format(line=header_row) if header_row else _("no header"),
    ]
    if totals:
        text = ngettext("totals row skipped", "{count:,} totals rows skipped", totals)
        facts.append(text.format(count=totals))
    if misfits := body.counts["uneven"]:
        text = ngettext("{count:,} uneven line left out", "{count:,} uneven lines left out", misfits)
        facts.append(text.format(count=misfits))
    if doubts := len({note.column for note in notes if note.alternative and note.column is not None}):
        text = ngettext("{count} column can be read two ways", "{count} columns can be read two ways", doubts)
        facts.append(text.format(count=doubts))
    return ", ".join(facts)
