"""A small table of results, whose cells explain themselves and copy as a table."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QMimeData, QRectF, Qt, Signal, Slot
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from costfit_gui.files.export.clipboard import sheets_as_html, sheets_as_text
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import plain_tip, set_up_table
from costfit_gui.ui.widgets.items import Index
from costfit_gui.words.sheets import Sheet

Align, BAR = Qt.AlignmentFlag, Qt.ItemDataRole.UserRole
COUNTS = BAR + 1
BAR_LINES, SQUEEZED_LINES, NARROWEST_LINES, WIDEST_LINES = 4, 4, 6, 13
PADDING = 18
ROW_MARGIN = 3
"""A row can lose this many pixels at its bottom with no harm to its text."""


def copy_sheets(sheets: Sequence[Sheet]) -> None:
    content = QMimeData()
    content.setText(sheets_as_text(sheets))
    content.setHtml(sheets_as_html(sheets))
    QGuiApplication.clipboard().setMimeData(content)


def paint_bar(painter: QPainter, room: QRectF, length: float) -> None:
    """Paint a bar from the middle of `room`, rightwards for a positive length and leftwards otherwise."""
    bar = QRectF(
        room.center().x(), room.top() + room.height() / 4, length * room.width() / 2, room.height() / 2
    )
    painter.fillRect(bar.normalized(), faded(colours().model, 0.75))
    painter.fillRect(QRectF(bar.left() - 0.5, room.top(), 1, room.height()), faded(colours().muted, 0.6))


def paint_histogram(painter: QPainter, room: QRectF, counts: Sequence[int]) -> None:
    """Paint bars that fill `room`. A bin that is not empty is at least a pixel high."""
    width, tallest = room.width() / max(len(counts), 3), max(counts)
    for place, count in enumerate(counts):
        height = max(room.height() * count / tallest, min(count, 1))
        bar = QRectF(room.left() + place * width, room.bottom() - height, 0.85 * width, height)
        painter.fillRect(bar, faded(colours().data, 0.7))


def _shared(columns: Sequence[Sequence[int]], room: int) -> list[int]:
    """Returns the widths that fill `room`, as far as they can. Each column lists its widths, rising."""
    for less, more in pairwise(zip(*columns, strict=True)):
        if sum(more) > room:
            share = (room - sum(less)) / (sum(more) - sum(less))
            return [int(low + share * (high - low)) for low, high in zip(less, more, strict=True)]
    return [each[-1] for each in columns]


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if (length := index.data(BAR)) is not None:
            room = QRectF(option.rect)
            room.setWidth(max(0, room.width() - option.fontMetrics.horizontalAdvance("−0.00") - PADDING))
            paint_bar(painter, room, length)
        if counts := index.data(COUNTS):
            paint_histogram(painter, QRectF(option.rect).adjusted(4, 3, -4, -3), counts)


class SheetView(QTableWidget):
    """Shows a Sheet of results, and emits the explanation of the selected cell."""

    explained = Signal(str)

    def __init__(self, name: str, least_name_lines: int = WIDEST_LINES) -> None:
        super().__init__()
        self._least_name_lines = least_name_lines
        self.sheet = Sheet()
        self._widths: list[tuple[int, int, int, int]] = []
        """Each column has a squeezed, a narrow, a natural and a whole width."""
        self.setAccessibleName(name)
        self.setItemDelegate(_Bars(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        set_up_table(self, 5)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 2px 11px 2px 3px; }")
        self.itemSelectionChanged.connect(self._explain)

    def show_sheet(self, sheet: Sheet) -> None:
        if sheet == self.sheet:
            return
        self.sheet, (titles, *rows) = sheet, sheet.rows or [()]
        self.setColumnCount(len(titles))
        self.setRowCount(len(rows))
        metrics, line = self.fontMetrics(), self.fontMetrics().height()
        self._widths = []
        for place, entries in enumerate(zip(*sheet.rows, strict=True)):
            is_number = sheet.is_number_column(place)
            for number, entry in enumerate(entries):
                item = QTableWidgetItem(entry.text)
                item.setTextAlignment(
                    (Align.AlignRight if is_number else Align.AlignLeft) | Align.AlignVCenter
                )
                item.setToolTip(plain_tip(entry.why or entry.text))
                item.setData(BAR, entry.bar)
                if entry.counts:
                    item.setData(COUNTS, entry.counts)
                self.setItem(number - 1, place, item) if number else self.setHorizontalHeaderItem(place, item)
            widths = [metrics.horizontalAdvance(each.text) for each in entries]
            # A number that is cut short would read as another number.
            numbers = [width for width, each in zip(widths, entries, strict=True) if each.is_number]
            few = NARROWEST_LINES if place else self._least_name_lines
            squeezed, narrow, natural = (
                max([min(max(widths), lines * line), *numbers]) + PADDING
                for lines in (SQUEEZED_LINES if place else min(few, 2 * SQUEEZED_LINES), few, WIDEST_LINES)
            )
            if any(each.bar is not None for each in entries):
                natural = max(natural, max(numbers) + BAR_LINES * line + PADDING)
            self._widths.append((squeezed, narrow, natural, max(natural, max(widths) + PADDING)))
        self._share_width()
        self._explain()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _share_width(self) -> None:
        """Long words and bars give way. If that is not enough, the view ends between two columns."""
        room, narrow = self.viewport().width(), [each[1] for each in self._widths]
        if sum(each[0] for each in self._widths) <= room:
            widths = _shared(self._widths, room)
        elif count := sum(edge <= room for edge in accumulate(narrow)):
            widths = _shared(self._widths[:count], room)
            widths[-1] += room - sum(widths)
            widths += narrow[count:]
        else:
            widths = narrow
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Leaves out a row that the bottom edge would cut."""
        super().paintEvent(event)
        view = self.viewport().rect()
        if (last := self.rowAt(view.height() - ROW_MARGIN)) > self.rowAt(0):
            top = self.rowViewportPosition(last)
            if top + self.rowHeight(last) - ROW_MARGIN > view.height():
                with QPainter(self.viewport()) as painter:
                    painter.fillRect(view.adjusted(0, top, 0, 0), faded(colours().card, 1))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()  # The row that was left out has moved into view.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_sheets([self.sheet])
        else:
            super().keyPressEvent(event)

    @Slot()
    def _explain(self) -> None:
        chosen = [
            each
            for each in self.selectedIndexes()
            if each.row() + 1 < len(self.sheet.rows) and each.column() < len(self.sheet.rows[0])
        ]
        self.explained.emit(self.sheet.rows[chosen[0].row() + 1][chosen[0].column()].why if chosen else "")
