"""Lays text, pictures and formulas down A4 pages, for a PDF or its preview. Text is never read as markup."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPageSize, QPainter, QPdfWriter, QTextLayout, QTextOption

from costfit_gui.files.atomic import atomic_write
from costfit_gui.ui.drawing.typeset import Typesetter
from costfit_gui.ui.figures.painting import SheetLayout, moved, paint_figure, paper_font
from costfit_gui.ui.figures.parts import FigurePart, dots_per_inch
from costfit_gui.ui.theme import LIGHT, paper_colours
from costfit_gui.words.formulas import Line
from costfit_gui.words.sheets import Sheet
from costfit_gui.words.typesetting import with_powers_of_ten

POINTS = 10
MARGIN_MM = 18
A4 = QPageSize.PageSizeId.A4
MOST_UNSPLIT_ROWS = 16
"""A table with more rows than this may run on to the next page."""


@dataclass(frozen=True, eq=False)
class Block:
    """A strip of a page that is never split, such as a line of text, a table's row or a figure."""

    height: float
    paint: Callable[[QPainter], object] | None = None
    """This is None for a gap, which is left out at the top of a page."""
    room: float = 0
    """The block starts a new page unless this much room is left."""
    stays_with_next: bool = False
    headings: "Block | None" = None
    """A table's row repeats these above itself when it starts a page."""


Page = list[tuple[float, Block]]
"""A page lists its blocks, each with the distance of its top from the upper margin."""


@contextmanager
def pdf_file(path: Path, title: str) -> Iterator["Paper"]:
    """Yield a Paper, and then write it to `path`. Raise UserError if the file cannot be written."""
    yield (paper := Paper())
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator("costfit")
    writer.setResolution(dots_per_inch())
    writer.setPageSize(QPageSize(A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:  # A painter that outlives its device crashes the program.
        for number, page in enumerate(paper.pages()):
            if number:
                writer.newPage()
            for top, block in page:
                paper.paint(painter, top, block)
    with atomic_write(path) as file:
        file.write(buffer.data().data())


class Paper:
    """Collects one block under another, and shares them out among numbered pages."""

    def __init__(self) -> None:
        self.size, self._em = QPageSize(A4).sizePixels(dots_per_inch()), dots_per_inch() * POINTS / 72
        self._margin = round(MARGIN_MM / 25.4 * dots_per_inch())
        self.width = self.size.width() - 2 * self._margin
        self._bottom = self.size.height() - 2 * self._margin
        self.blocks: list[Block] = []

    def heading(self, text: str, scale: float = 1.2) -> None:
        self.gap(0.8)
        first = len(self.blocks)
        self.text(text, LIGHT.model, scale=scale, bold=True)
        self.gap(0.15)
        self.join_to_next(len(self.blocks) - first)

    def join_to_next(self, count: int = 1) -> None:
        """Keep the last `count` blocks on one page with the block that comes next."""
        for place in range(max(len(self.blocks) - count, 0), len(self.blocks)):
            self.blocks[place] = replace(self.blocks[place], stays_with_next=True)

    def keep_together(self, lines: float) -> None:
        self.blocks.append(Block(0, room=lines * 1.4 * self._em))

    def gap(self, ems: float) -> None:
        self.blocks.append(Block(ems * self._em, stays_with_next=True))

    def text(
        self, text: str, colour: str = LIGHT.text, *, scale: float = 1, bold: bool = False, indent: float = 0
    ) -> None:
        left = indent * self._em
        for paragraph in text.splitlines():
            layout = _laid_out(paragraph, self.width - left, _font(scale, bold))
            for number in range(layout.lineCount()):
                paint = partial(_paint_lines, [(layout, number, QPointF(left, 0))], colour)
                self.blocks.append(Block(1.1 * layout.lineAt(number).height(), paint))

    def table_row(self, cells: Sequence[str], shares: Sequence[float]) -> None:
        """Write a row of short cells, which is never split between pages."""
        widths, pitch = [self.width * share / sum(shares) for share in shares], 1.45 * self._em
        layouts = [
            _laid_out(cell, width - self._em, _font()) for cell, width in zip(cells, widths, strict=True)
        ]
        lines = [
            (layout, number, QPointF(sum(widths[:place]), number * pitch))
            for place, layout in enumerate(layouts)
            for number in range(layout.lineCount())
        ]
        height = pitch * max(layout.lineCount() for layout in layouts)
        self.blocks.append(Block(height, partial(_paint_lines, lines, LIGHT.text)))

    def figures(self, figures: Sequence[Sequence[FigurePart]], lines: float) -> None:
        """Draw figures side by side, each `lines` lines of text high."""
        size = QSize(self.width // len(figures), round(1.4 * lines * self._em))

        def paint(painter: QPainter) -> None:
            for place, parts in enumerate(figures):
                with moved(painter, place * size.width(), 0):
                    paint_figure(painter, parts, size)

        self.blocks.append(Block(max(paint_figure(None, parts, size) for parts in figures), paint))

    def sheet(self, sheet: Sheet) -> None:
        if not sheet.rows:
            return
        rows = tuple(
            tuple(
                replace(each, text=with_powers_of_ten(each.text)) if each.is_number else each for each in row
            )
            for row in sheet.rows
        )
        layout, headings = SheetLayout(Sheet(rows), self.width), None
        joined = len(rows) - 1 if len(rows) <= MOST_UNSPLIT_ROWS else 3
        self.gap(0.3)
        for number in range(len(rows)):
            paint = partial(layout.paint_row, number=number)
            self.blocks.append(Block(paint(None), paint, stays_with_next=number < joined, headings=headings))
            headings = headings or self.blocks[-1]
        self.blocks.append(Block(0.4 * self._em))

    def formulas(self, lines: Sequence[Line]) -> None:
        typesetter = Typesetter(_font())
        for line in lines:
            paint = partial(typesetter.paint, lines=[line], width=self.width)
            self.blocks.append(Block(paint(None), paint))

    def pages(self) -> list[Page]:
        pages: list[Page] = [[]]
        top = 0.0
        for block, room in zip(self.blocks, self._rooms(), strict=True):
            if block.paint is None and not (top and block.room):
                top += block.height if top else 0
                continue
            if top and top + room > self._bottom:
                pages.append([(0, block.headings)] if block.headings else [])
                top = block.headings.height if block.headings else 0
            pages[-1].append((top, block))
            top += block.height
        return [
            [*page, (self._bottom, Block(0, partial(self._paint_number, number)))]
            for number, page in enumerate(pages, 1)
        ]

    def _rooms(self) -> list[float]:
        """Return the height that each block needs, with those that must share its page if they can."""
        rooms, below = [], 0.0
        for block in reversed(self.blocks):
            below = max(block.room, block.height + (below if block.stays_with_next else 0))
            below = below if below <= self._bottom else block.height
            rooms.append(below)
        return rooms[::-1]

    def paint(self, painter: QPainter, top: float, block: Block) -> None:
        if block.paint:
            with paper_colours(), moved(painter, self._margin, self._margin + top):
                block.paint(painter)

    def _paint_number(self, number: int, painter: QPainter) -> None:
        painter.setFont(_font(0.85))
        painter.setPen(QColor(LIGHT.muted))
        painter.drawText(QRectF(0, 0, self.width, 3 * self._em), Qt.AlignmentFlag.AlignCenter, str(number))


def _laid_out(text: str, width: float, font: QFont) -> QTextLayout:
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
    layout.endLayout()
    return layout


def _paint_lines(lines: list[tuple[QTextLayout, int, QPointF]], colour: str, painter: QPainter) -> None:
    painter.setPen(QColor(colour))
    for layout, number, place in lines:
        layout.lineAt(number).draw(painter, place)


def _font(scale: float = 1, bold: bool = False) -> QFont:
    return paper_font(POINTS * scale, bold)
