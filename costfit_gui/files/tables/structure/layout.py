"""Chooses one of a sheet's blocks, and says what else the sheet holds."""

from dataclasses import dataclass, replace

from costfit_gui.files.tables.addresses import Rectangle
from costfit_gui.files.tables.options import Note, ReadOptions
from costfit_gui.files.tables.source import WHOLE_WIDTH, Source
from costfit_gui.files.tables.structure.blocks import Block, chosen_block, find_blocks, head_of
from costfit_gui.files.tables.structure.body import Body
from costfit_gui.files.tables.structure.rows import HEAD_ROWS, Row
from costfit_gui.words.language import UserError, _, ngettext

FEW_ROWS = 4


@dataclass(frozen=True)
class Layout:
    """The block that was chosen as a sheet's table, and what else the top of the sheet holds."""

    block: Block
    head: list[Row]
    """These are the sheet's first rows, in full width."""
    blocks: list[Block]
    """These are all the blocks that begin within `head`."""

    @property
    def above(self) -> list[Row]:
        """Returns the rows above the data, such as titles and settings, except those of names and units."""
        top, start = self.block.top, self.block.data[0].line if self.block.data else 0
        used = [row.line for row in (top.header, top.units) if row]
        return [row for row in self.head if row.line < start and row.line not in used]


def find_layout(source: Source, options: ReadOptions) -> Layout | None:
    """Chooses the block that the options point to, or else the likeliest. Returns None if there is none."""
    cells = Rectangle.of(options.cells) if options.cells else None
    head = head_of(source, 1)
    blocks = list(find_blocks(source, head))
    block = max(blocks, key=lambda each: each.data_score * (10 if _runs_on(each, head) else 1), default=None)
    if cells or (block and options.header_row not in (None, block.header_line)):
        line = options.header_row or (cells.top if cells else block.rectangle.top if block else 1)
        cells = cells and replace(cells, top=line)
        block = chosen_block(source, line, options.header_row, cells)
    return Layout(block, head, blocks) if block else None


def required(layout: Layout | None, options: ReadOptions) -> Layout:
    if options.header_row and not (layout and layout.block.header_line == options.header_row):
        text = _("It has nothing on line {line} to use as a header.")
        raise UserError(text.format(line=options.header_row))
    if layout is None:
        raise UserError(_("It has nothing in those cells.") if options.cells else _("It is empty."))
    return layout


def _runs_on(block: Block, head: list[Row]) -> bool:
    """Returns whether the block reaches the last of the sampled rows of a long sheet, and so may go on."""
    return len(head) == HEAD_ROWS and block.rectangle.has_line(head[-1].line)


def other_tables(source: Source, layout: Layout, body: Body) -> list[Rectangle]:
    """Returns the cells of the sheet's other tables, the likeliest first.

    Those under a long table are sought only here, once its end is known.
    """
    found = [(block, layout.head) for block in layout.blocks]
    if body.end and layout.block.data[-1].line < body.last_line:
        below = head_of(source, body.end)
        found += [(block, below) for block in find_blocks(source, below)]
    own, others = replace(layout.block.rectangle, bottom=body.last_line), list[Rectangle]()
    for block, head in sorted(found, key=lambda each: -each[0].data_score):
        cells = block.rectangle
        is_setting = cells.top < own.top and len(block.data) < min(3, len(layout.block.data))
        is_table = len(block.pattern.numeric) > 1 and len(block.data) + bool(block.top.header) > 1
        if is_table and not is_setting and not any(map(cells.overlaps, [own, *others])):
            is_cut = cells.bottom == head[-1].line and len(block.data) > 30
            others.append(replace(cells, bottom=None) if is_cut else cells)
    return others


def place_facts(cells: Rectangle, others: list[Rectangle], is_part: bool) -> list[str]:
    """Returns the summary's phrase for where the table is, if it is only a part of the sheet."""
    if others:
        return [_("cells {cells}, one of {count} tables").format(cells=cells, count=len(others) + 1)]
    return [_("cells {cells}").format(cells=cells)] if is_part else []


def layout_notes(layout: Layout, body: Body, others: list[Rectangle], options: ReadOptions) -> list[Note]:
    """Returns notes on everything around the table that was passed over."""
    block, notes = layout.block, []
    own = replace(block.rectangle, bottom=body.last_line)

    def offer(text: str, cells: Rectangle) -> None:
        other = replace(options, cells=str(cells), header_row=None, turn=None)
        notes.append(Note(text, None, other, _("Read {cells}").format(cells=cells)))

    if others and not (options.cells or options.header_row):
        text = ngettext("Another table is in {cells}.", "Other tables are in {cells}.", len(others))
        text = text.format(cells=", ".join(map(str, others[:4])) + (", …" if len(others) > 4 else ""))
        # A few rows on top are an instrument's settings, and no reason to ask.
        least = min(FEW_ROWS, (body.last_line - own.top) / 4)
        if rivals := [
            each
            for each in others
            if not each.bottom or each.bottom >= own.top or each.bottom - each.top > least
        ]:
            offer(text, rivals[0])
        else:
            notes.append(Note(text))
    stray = 0 if block.last_line else body.stray_rows()
    if seam := body.doubtful_seam or (stray and (body.last_line - stray, body.last_line - stray + 1)):
        text = _(
            "The rows from line {line} on are separate from the others, but were read as part of the table."
        )
        offer(text.format(line=seam[1]), replace(own, bottom=seam[0]))
    if body.end:
        text = _("The table ends on line {last}. Everything from line {line} on was skipped.")
        notes.append(Note(text.format(last=body.last_line, line=body.end)))
    if block.columns != WHOLE_WIDTH and not options.cells:
        notes.append(Note(_("The cells beside {cells} were skipped.").format(cells=own)))
    if count := len(layout.above):
        text = ngettext(
            "{count:,} line above the table was skipped.",
            "{count:,} lines above the table were skipped.",
            count,
        )
        notes.append(Note(text.format(count=count)))
    if block.top.units:
        notes.append(Note(_("Line {line} was read as the columns' units.").format(line=block.top.units.line)))
    return notes
