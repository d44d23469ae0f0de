"""What a panel shows, taken from it in the colours of paper."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QTableView, QWidget

from costfit_gui.core.lab.paperwork import FigureStyle
from costfit_gui.state.running.ranges import padded
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.theme import paper_colours
from costfit_gui.ui.widgets.basic import LiveLabel
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.sheets import Entry, Sheet, headings

MOST_DRAWN_ROWS, MOST_CELLS = 40, 5000
PAPER_ZOOM = 0.85
"""Lines and dots are this much finer on paper than on the screen."""
NUMBER = re.compile(r"−?[\d.,]+(e−?\d+)?")


@dataclass(frozen=True, eq=False)
class Chart:
    """One plot of a figure, with all its marks."""

    view: Viewport
    """The viewport's rectangle is set when the figure is painted."""
    sketch: Sketch
    has_axes: bool


@dataclass(frozen=True)
class Caption:
    """A piece of text in a figure. Its role, such as "heading" or "muted", decides its style."""

    text: str
    role: str = ""


FigurePart = Chart | Caption | Sheet | list[Line]


@runtime_checkable
class FitFigure(Protocol):
    """A panel whose figure can carry its equation, and can leave out the rows that were not used."""

    shows_unused_rows: bool

    def equation_lines(self) -> list[Line]: ...


def dots_per_inch() -> int:
    """Return the screen's resolution, which paper uses too because text is measured with screen fonts."""
    return round(QGuiApplication.primaryScreen().logicalDotsPerInchY())


def size_of(style: FigureStyle) -> QSize:
    return QSize(*(round(each / 2.54 * dots_per_inch()) for each in (style.width, style.height)))


def plots_of(panel: Panel) -> list[Plot]:
    return [each for each in panel.printed if isinstance(each, Plot)]


def style_for(panel: Panel) -> FigureStyle:
    labels = (axis.label for plot in plots_of(panel) for axis in plot.natural_axes)
    lab = panel.session.lab
    style = lab.style_of(" / ".join([panel.name, *labels]))
    if not isinstance(panel, FitFigure):
        return style
    if style.condition not in (None, lab.model.where):
        style = replace(style, x_range=None, y_range=None)
    return replace(style, condition=lab.model.where)


def parts_of(panel: Panel, style: FigureStyle) -> list[FigurePart]:
    with on_paper(panel, style):
        return drawn_parts(panel, style)


@contextmanager
def on_paper(panel: Panel, style: FigureStyle) -> Iterator[None]:
    """Within this context only `drawn_parts` draws the panel, which keeps what has not changed."""
    with ExitStack() as stack:
        stack.callback(panel.refresh)
        stack.callback(_start_afresh, panel, is_still=False)
        for plot in plots_of(panel):
            stack.enter_context(plot.on_paper(size_of(style), style.x_range, style.y_range))
        if isinstance(panel, FitFigure):
            panel.shows_unused_rows = style.shows_unused_rows
            stack.callback(setattr, panel, "shows_unused_rows", True)
        _start_afresh(panel, is_still=True)
        yield


def drawn_parts(panel: Panel, style: FigureStyle) -> list[FigurePart]:
    with paper_colours():
        equation = panel.equation_lines() if isinstance(panel, FitFigure) and style.shows_equation else []
        panel.refresh()
        found = [part for each in panel.printed if each.isVisibleTo(panel) for part in _parts(each, style)]
        parts: list[FigurePart] = [Caption(style.title, "heading"), equation, *found, panel.sheet()]
        return [each for each in parts if not _is_empty(each)]


def sheets_of(panel: Panel, most_rows: int) -> list[Sheet]:
    sheets = [
        *(_sheet(each, most_rows) for each in panel.printed if isinstance(each, QTableView)),
        panel.sheet(),
    ]
    return [each for each in sheets if each.rows]


def _start_afresh(panel: Panel, *, is_still: bool) -> None:
    panel.is_still = is_still
    panel.has_changed.forget()


def _is_empty(part: FigurePart) -> bool:
    return not (part.text if isinstance(part, Caption) else part.rows if isinstance(part, Sheet) else part)


def _parts(widget: QWidget, style: FigureStyle) -> list[FigurePart]:
    match widget:
        case Plot():
            return _chart(widget, style)
        case FormulaView():
            return [widget.lines]
        case QTableView():
            return [_sheet(widget, MOST_DRAWN_ROWS)]
        case LiveLabel():
            return [Caption(widget.full_text, widget.property("role"))]
        case QLabel():
            return [Caption(widget.text(), widget.property("role"))]
    return []


def _chart(plot: Plot, style: FigureStyle) -> list[FigurePart]:
    sketch = Sketch().then(plot.backdrop).then(plot.overlay).then(plot.live)
    axes = []
    is_cut = False
    wishes = (style.x_label, style.log_x, style.x_range), (style.y_label, style.log_y, style.y_range)
    for which, (axis, (label, is_log, ends)) in enumerate(
        zip((plot.x_axis, plot.y_axis), wishes, strict=True)
    ):
        axis = replace(axis, label=label or axis.label)
        if is_log and can_be_logarithmic(plot, which):
            values = np.concatenate([[axis.high], *(each[which] for each in sketch.points)])
            values = values[(values >= axis.low) & (values <= axis.high)]
            is_cut |= bool((values[1:] <= 0).any())
            low, high = 10 ** np.array(padded(np.log10(values[values > 0])))
            low = axis.low if axis.low > 0 and (ends or len(values) < 2) else low
            axis = replace(axis, is_log=True, low=low, high=axis.high if ends else high)
        axes.append(axis)
    draws_lines_as_curves = any(
        new.is_log != old.is_log for new, old in zip(axes, (plot.x_axis, plot.y_axis), strict=True)
    )
    view = replace(
        plot.view,
        x_axis=axes[0],
        y_axis=axes[1],
        zoom=PAPER_ZOOM,
        is_paper=True,
        draws_lines_as_curves=draws_lines_as_curves,
    )
    note = _("Points at or below 0 are not shown, because the axis is logarithmic.") if is_cut else ""
    return [Chart(view, sketch, plot.has_axes), Caption(note, "muted")]


def can_be_logarithmic(plot: Plot, which: int) -> bool:
    axis, is_shaded = (plot.x_axis, plot.y_axis)[which], plot.backdrop.has_image or plot.live.has_image
    return (
        plot.has_axes
        and axis.high > 0
        and not (is_shaded or axis.is_log or axis.is_date or axis.is_clock or axis.names or axis.is_jittered)
    )


def _sheet(view: QTableView, most_rows: int) -> Sheet:
    if isinstance(view, SheetView):
        return view.sheet
    model, role = view.model(), Qt.ItemDataRole
    columns, count = range(model.columnCount()), model.rowCount()

    if not count:
        return Sheet()

    def entry(row: int, column: int) -> Entry:
        index = model.index(row, column)
        text = str(index.data(role.AccessibleTextRole) or index.data() or "")
        return Entry(text, is_number=bool(NUMBER.fullmatch(text)))

    titles = [
        model.headerData(each, Qt.Orientation.Horizontal, role.AccessibleTextRole)
        or model.headerData(each, Qt.Orientation.Horizontal)
        for each in columns
    ]
    rows = [
        tuple(entry(row, column) for column in columns)
        for row in range(min(count, most_rows, MOST_CELLS // max(len(columns), 1)))
    ]
    is_cut = count > len(rows) and any(entry(len(rows), column).text for column in columns)
    rest = [headings(_("… and more rows"), *[""] * (len(columns) - 1))] if is_cut else []
    return Sheet((headings(*titles), *(row for row in rows if any(each.text for each in row)), *rest))
