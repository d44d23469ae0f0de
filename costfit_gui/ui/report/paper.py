"""Lays text, pictures and formulas down the pages of a PDF. Text is never taken for markup."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextLayout,
    QTextOption,
)

from costfit_gui.files.atomic import atomic_write
from costfit_gui.ui.drawing.typeset import Typesetter
from costfit_gui.ui.figures.painting import SheetLayout, moved, paint_figure, paper_font
from costfit_gui.ui.figures.parts import FigurePart, dots_per_inch
from costfit_gui.ui.theme import LIGHT
from costfit_gui.words.formulas import Line
from costfit_gui.words.sheets import Sheet

POINTS = 10
MARGIN_MM = 18


@contextmanager
def pdf_file(path: Path, title: str) -> Iterator["Paper"]:
    """Yield a Paper, and then write it to `path`. Raise UserError if the file cannot be written."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    with closing(Paper(buffer, title)) as paper:
        yield paper
    with atomic_write(path) as file:
        file.write(buffer.data().data())


class Paper:
    """Writes one block under another on numbered A4 pages, and starts new pages as needed."""

    def __init__(self, device: QIODevice, title: str) -> None:
        self._writer = QPdfWriter(device)
        self._writer.setTitle(title)
        self._writer.setCreator("costfit")
        self._writer.setResolution(dots_per_inch())
        self._writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        self._writer.setPageMargins(QMarginsF(*[MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
        self.width, self._em = self._writer.width(), self._writer.resolution() * POINTS / 72
        self._bottom = self._writer.height() - 2 * self._em
        self._top, self._page = 0.0, 1
        self._painter = QPainter(self._writer)

    def close(self) -> None:
        with self._painter:  # A painter that outlives its device crashes the program.
            self._number_page()

    def heading(self, text: str, scale: float = 1.3, *, keep: float = 6) -> None:
        """Write a heading, on the next page unless `keep` lines fit on this one."""
        self.gap(scale if self._top else 0)
        self.keep_together(keep)
        self.text(text, LIGHT.model, scale=scale, bold=True)
        self.gap(0.3)

    def keep_together(self, lines: float) -> None:
        self._make_room(lines * 1.4 * self._em)

    def gap(self, ems: float) -> None:
        self._top += ems * self._em

    def text(
        self, text: str, colour: str = LIGHT.text, *, scale: float = 1, bold: bool = False, indent: float = 0
    ) -> None:
        left = indent * self._em
        for paragraph in text.splitlines():
            layout = self._lay_out(paragraph, self.width - left, _font(scale, bold))
            for line in map(layout.lineAt, range(layout.lineCount())):
                self._make_room(line.height())
                self._painter.setPen(QColor(colour))
                line.draw(self._painter, QPointF(left, self._top))
                self._top += 1.1 * line.height()

    def table_row(self, cells: Sequence[str], shares: Sequence[float], colour: str = LIGHT.text) -> None:
        """Write a row of short cells, which is never split between pages."""
        widths = [self.width * share / sum(shares) for share in shares]
        layouts = [
            self._lay_out(cell, width - self._em, _font()) for cell, width in zip(cells, widths, strict=True)
        ]
        pitch = 1.45 * self._em
        height = pitch * max(layout.lineCount() for layout in layouts)
        self._make_room(height)
        self._painter.setPen(QColor(colour))
        for place, layout in enumerate(layouts):
            for number in range(layout.lineCount()):
                layout.lineAt(number).draw(
                    self._painter, QPointF(sum(widths[:place]), self._top + number * pitch)
                )
        self._top += height

    def figures(self, figures: Sequence[Sequence[FigurePart]], lines: float) -> None:
        """Draw figures side by side, each `lines` lines of text high."""
        size = QSize(self.width // len(figures), round(1.4 * lines * self._em))
        self._make_room(height := max(paint_figure(None, parts, size) for parts in figures))
        for place, parts in enumerate(figures):
            with moved(self._painter, place * size.width(), self._top):
                paint_figure(self._painter, parts, size)
        self._top += height

    def sheet(self, sheet: Sheet) -> None:
        layout = SheetLayout(sheet, self.width)
        self.gap(0.5)
        heights = [layout.paint_row(None, number) for number in range(len(sheet.rows))]
        self._make_room(sum(heights[:4]))
        for number, height in enumerate(heights):
            page = self._page
            self._make_room(height)
            for each in (0, number) if self._page != page and number else (number,):
                with moved(self._painter, 0, self._top):
                    self._top += layout.paint_row(self._painter, each)
        self.gap(0.5)

    def formulas(self, lines: Sequence[Line]) -> None:
        typesetter = Typesetter(_font())
        for line in lines:
            self._make_room(typesetter.paint(None, [line], self.width))
            with moved(self._painter, 0, self._top):
                self._top += typesetter.paint(self._painter, [line], self.width)

    def _lay_out(self, text: str, width: float, font: QFont) -> QTextLayout:
        layout, option = QTextLayout(text, font, self._writer), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
        layout.endLayout()
        return layout

    def _make_room(self, height: float) -> None:
        if self._top and self._top + height > self._bottom:
            self._number_page()
            self._writer.newPage()
            self._top, self._page = 0.0, self._page + 1

    def _number_page(self) -> None:
        self._painter.setFont(_font(0.85))
        self._painter.setPen(QColor(LIGHT.muted))
        foot = QRectF(0, self._bottom, self.width, 2 * self._em)
        self._painter.drawText(
            foot, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignHCenter, str(self._page)
        )


def _font(scale: float = 1, bold: bool = False) -> QFont:
    return paper_font(POINTS * scale, bold)
