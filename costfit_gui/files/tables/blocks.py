"""Finds the rectangular blocks of numbers in a sheet.

A block grows from the most typical row: sideways to the empty columns around it, up to its header, and down
as far as `Body` walks. Its cells are then wiped, and the next block grows from what is left.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from costfit_gui.core.pacing import Checkpoint
from costfit_gui.files.tables.addresses import Rectangle
from costfit_gui.files.tables.body import Body
from costfit_gui.files.tables.headers import Top, find_top, top_at
from costfit_gui.files.tables.options import SPACES
from costfit_gui.files.tables.rows import Pattern, Row, is_blank, read_head, within
from costfit_gui.files.tables.source import Source

MOST_BLOCKS = 12


@dataclass(frozen=True)
class Block:
    columns: slice
    """Of the sheet. The rows here hold only these cells."""
    pattern: Pattern
    top: Top
    data: list[Row]
    """The first rows only."""
    spacing: int
    """How many empty lines stand between any two rows."""
    last_line: int | None = None
    """Where the user said that it ends."""

    def body(self) -> Body:
        return Body(self.pattern, self.top, self.spacing, is_endless=self.last_line is not None)

    @property
    def width(self) -> int:
        return self.body().width

    @property
    def split_width(self) -> int:
        """How many cells a line is split into, where spaces part them and none are cut off."""
        return self.pattern.length if self.columns == slice(0, None) else 0

    @property
    def rectangle(self) -> Rectangle:
        rows = [*filter(None, [self.top.header]), *self.data]
        used = [i for i in range(self.width) if any(row.cell(i) for row in rows)] or [0]
        columns = range(self.columns.start + used[0], self.columns.start + used[-1] + 1)
        return Rectangle(columns, rows[0].line, rows[-1].line)

    @property
    def promise(self) -> float:
        """How much it looks like the data, rather than like settings or results."""
        rows = sum(map(self.pattern.fits, self.data))
        return (rows - 0.9) * min(len(self.pattern.numeric), 2) ** 2 * (2 if self.top.header else 1)


def head_of(source: Source, line: int, checkpoint: Checkpoint) -> list[Row]:
    """A space can be part of a name, so lines are split at spaces into the width that suits most of them."""
    rows = read_head(source, line, 0, checkpoint)
    if source.separator != SPACES or not rows:
        return rows
    usual, common = Pattern.of(rows, True).length, Counter(len(row.cells) for row in rows).most_common(3)

    def even_rows(width: int) -> tuple[int, int, list[Row]]:
        split = read_head(source, line, width, checkpoint)
        even = [row for row in split if len(row.cells) == width]
        return sum(len(row.values) for row in even), len(even), split

    widths = [usual, *(width for width, _count in common if 1 < width < usual)]
    return max(map(even_rows, widths), key=lambda found: found[:2])[2]


def find_blocks(rows: list[Row], is_spaced: bool, checkpoint: Checkpoint) -> Iterator[Block]:
    for count in range(MOST_BLOCKS):
        if not rows or (count and not any(row.values for row in rows)):
            return
        columns = _columns_around(rows, Pattern.of(rows, is_spaced))
        own = within(rows, columns)
        block = max(
            _stacked(own, columns, Pattern.of(own, is_spaced), checkpoint), key=lambda each: each.promise
        )
        yield block
        rows = _without(rows, block)


def chosen_block(
    rows: list[Row], is_spaced: bool, header_row: int | None, cells: Rectangle | None, checkpoint: Checkpoint
) -> Block | None:
    """The block that starts with these rows, within what the user has said about it."""
    columns = slice(cells.columns.start, cells.columns.stop) if cells else slice(0, None)
    rows = [row for row in within(rows, columns) if not cells or cells.has_line(row.line)]
    if not rows:
        return None
    first = next((i for i, row in enumerate(rows) if i and row.values), 0)
    seed = next(list(run) for _key, run in groupby(rows[first:], lambda row: bool(row.values)))
    seed = (
        rows[bool(first) :]
        if cells and cells.bottom
        else seed[: 1 + sum(not row.gap for row in seed[1:]) or None]
    )
    pattern = Pattern.of(seed, is_spaced)
    if not cells and (columns := _columns_around(rows[: first + len(seed)], pattern)) != slice(0, None):
        rows = within(rows, columns)
        pattern = Pattern.of(within(seed, columns), is_spaced)
    top = top_at(rows, pattern, 0) if header_row else find_top(rows, pattern, _first_fitting(rows, pattern))
    if header_row == 0 or not top.header:
        top = Top(0)
    return _walked(
        Block(columns, pattern, top, rows[top.start :], _spacing(rows), cells and cells.bottom), checkpoint
    )


def _first_fitting(rows: list[Row], pattern: Pattern) -> int:
    return next((i for i, row in enumerate(rows) if pattern.fits(row)), 0)


def _spacing(rows: list[Row]) -> int:
    return min((row.gap for row in rows[1:]), default=0) if len(rows) > 2 else 0


def _stacked(rows: list[Row], columns: slice, pattern: Pattern, checkpoint: Checkpoint) -> Iterator[Block]:
    """The blocks of this pattern, from the top down."""
    spacing = _spacing(rows)
    while any(map(pattern.fits, rows)):
        top = find_top(rows, pattern, _first_fitting(rows, pattern))
        yield (block := _walked(Block(columns, pattern, top, rows[top.start :], spacing), checkpoint))
        rows = rows[top.start + max(len(block.data), 1) :]


def _walked(block: Block, checkpoint: Checkpoint) -> Block:
    """Without the rows under its end."""
    body = block.body()
    for row in block.data:
        checkpoint()
        body.add(row)
        if body.end:
            break
    body.keep([])
    return replace(block, data=[row for row in block.data if not body.end or row.line < body.end])


def _columns_around(rows: list[Row], pattern: Pattern) -> slice:
    """Empty columns part a block from what is beside it, unless that has the same top and bottom."""
    if pattern.is_spaced or not pattern.numeric:
        return slice(0, None)
    runs = [list(run) for fits, run in groupby(range(len(rows)), lambda i: pattern.fits(rows[i])) if fits]
    core = max(runs, key=len)
    above = (
        row for row in rows[: core[0]][::-1] if 2 * len(row.words & pattern.numeric) >= len(pattern.numeric)
    )
    header = next((row for row in above if len(row.filled) > 1), None)
    seen = [*filter(None, [header]), *(rows[i] for i in core)]
    used = {i for row in seen for i, cell in enumerate(row.cells) if cell}
    strips = [list(run) for is_used, run in groupby(range(max(used) + 1), used.__contains__) if is_used]
    main = max(strips, key=lambda strip: len(pattern.numeric.intersection(strip)))

    def ends(strip: list[int]) -> tuple[int, int]:
        first, last = core[0], core[-1]
        while first and not rows[first].gap and rows[first - 1].values.intersection(strip):
            first -= 1
        while last + 1 < len(rows) and not rows[last + 1].gap and rows[last + 1].values.intersection(strip):
            last += 1
        return first, last

    def belongs(strip: list[int]) -> bool:
        is_named = header and not header.is_setting and all(i in header.words for i in strip)
        if is_named and 1 in (len(strip), len(main)):
            return True
        is_full = all(any(rows[index].cell(i) for i in strip) for index in core)
        is_level = not pattern.numeric.intersection(strip) or ends(strip) == ends(main)
        return is_full and is_level and bool(is_named or not header or header.words.intersection(strip))

    apart = [strip for strip in strips if strip is not main and not belongs(strip)]
    left = max((strip[-1] + 1 for strip in apart if strip < main), default=0)
    return slice(left, min((strip[0] for strip in apart if strip > main), default=None))


def _without(rows: list[Row], block: Block) -> list[Row]:
    rectangle, left, gap = block.rectangle, [], 0
    for row in rows:
        if rectangle.has_line(row.line):
            wiped = range(len(row.cells))[block.columns]
            cells = ["" if i in wiped else cell for i, cell in enumerate(row.cells)]
            row = Row(row.line, cells, row.values.difference(wiped), row.gap)
        if is_blank(row.cells):
            gap += row.gap + 2
        else:
            left.append(replace(row, gap=row.gap + gap))
            gap = 0
    return left
