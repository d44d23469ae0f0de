"""Lays text, pictures and formulas down the pages of a PDF. Text is never taken for markup."""

from collections.abc import Sequence

from PySide6.QtCore import QIODevice, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QTextLayout,
    QTextOption,
)

from costfit_gui.ui.drawing.typeset import Typesetter
from costfit_gui.ui.theme import LIGHT
from costfit_gui.words.formulas import Line

POINTS = 10
MARGIN_MM = 18


class Paper:
    def __init__(self, device: QIODevice, title: str) -> None:
        self._writer = QPdfWriter(device)
        self._writer.setTitle(title)
        self._writer.setCreator("costfit")
        # Formulas are measured with the screen's fonts, so the page counts in the screen's pixels.
        self._writer.setResolution(round(QGuiApplication.primaryScreen().logicalDotsPerInchY()))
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
        """It moves to the next page unless `keep` more lines fit under it."""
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
        """For short cells: a row is never split between pages."""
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

    def pictures(self, pictures: Sequence[tuple[str, QImage]]) -> None:
        """Two to a row, each under its caption."""
        width = self.width / 2 - self._em
        for first in range(0, len(pictures), 2):
            pair = pictures[first : first + 2]
            heights = [width * image.height() / image.width() for _caption, image in pair]
            self._make_room(max(heights) + 2 * self._em)
            self.table_row(
                [caption for caption, _image in pair] + [""] * (2 - len(pair)), (1, 1), LIGHT.muted
            )
            for place, ((_caption, image), height) in enumerate(zip(pair, heights, strict=True)):
                self._painter.drawImage(QRectF(place * self.width / 2, self._top, width, height), image)
            self._top += max(heights) + self._em

    def formulas(self, lines: Sequence[Line]) -> None:
        typesetter = Typesetter(_font())
        for line in lines:
            self._make_room(typesetter.paint(None, [line], self.width))
            self._painter.save()
            self._painter.translate(0, self._top)
            self._top += typesetter.paint(self._painter, [line], self.width)
            self._painter.restore()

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
    font = QGuiApplication.font()
    font.setPointSizeF(POINTS * scale)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # A search of the PDF would not find "fit" in a ligature.
    return font
