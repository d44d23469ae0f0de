"""y against x for every row. A drag along x chooses the rows that are used."""

import math

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.arrays import spread_out
from costfit_gui.core.data.coding import MAX_CATEGORIES, class_words, word_numbers
from costfit_gui.core.data.table import Column
from costfit_gui.core.lab.columns import band_of, with_band
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.core.tokens import written_word
from costfit_gui.settings.descent import WHERE, X, Y
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.session import NO_ROWS, Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, dot_size, outside_colour
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.live_panel import LivePanel
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import LiveLabel, column, row
from costfit_gui.words.cells import date_text, number_text
from costfit_gui.words.language import _

MOST_DRAWN_ROWS = 200_000


class BandPanel(LivePanel):
    """Plots all rows, and turns a drag along x into a condition on the rows."""

    name = "band"
    manual_page = "data"

    def __init__(self, session: Session) -> None:
        self._runner = runner = session.runners["fit"]
        super().__init__(
            session, "data", runner.frame_changed, _("Rows in use"), _("The target against an input")
        )
        self.plot, self.hint = self.new_plot(), LiveLabel("muted")
        self.hint.show_text(_("Drag along x to use only those rows. Drag an axis to pan."))
        choices = row(Form(session, [X]), Form(session, [Y]), spacing=14)
        for place in (0, 1):
            choices.setStretch(place, 1)
        self.setLayout(column(choices, self.plot, self.hint, grow=self.plot, spacing=3))
        self._anchor = 0.0
        self.plot.grabs = lambda _pointer: self._x_column is not None and not session.is_locked(WHERE)
        self.plot.grabbed.connect(self._grab)
        self.plot.dragged.connect(self._drag)
        self.plot.clicked.connect(self._select)
        session.selection_changed.connect(self.redraw)
        session.document.changed.connect(self.redraw)

    @property
    def _x_column(self) -> int | None:
        """The column on the x axis is the first input that holds numbers, or None."""
        lab = self.session.lab
        numeric = (
            index
            for index in lab.model.x
            if np.isfinite(lab.table.columns[index].values[:: 1 + lab.table.row_count // 1000]).any()
        )
        return None if lab.model.y is None else next(numeric, None)

    def refresh(self) -> None:
        lab, along, frame = self.session.lab, self._x_column, self._runner.frame
        if along is None or lab.model.y is None:
            self.has_changed.forget()
            self.plot.clear("x", "y", _("Choose an x that holds numbers, and a y."))
            return
        x, y = lab.table.columns[along], lab.table.columns[lab.model.y]
        if is_new := self.has_changed("points", x, y):
            self._draw_all_rows(x, lab.model.y)
        problem = frame.problem if frame and has_rows(frame.problem) else None
        is_current = problem is not None and (problem.data.table, problem.data.spec.columns) == (
            lab.table,
            lab.model.columns,
        )
        if self.has_changed("used", problem, is_current, self.plot.zoom) or is_new:
            self.plot.set_overlay(self._used_rows(problem) if problem and is_current else Sketch())
        live, selected = Sketch(), self.session.selected_rows[:MOST_LIVE_ROWS]
        if band := band_of(lab, along):
            low, high = self.plot.view.y_range
            live.area([*band, *band[::-1]], [low, low, high, high], faded(colours().model, 0.1))
            for end in band:
                live.rule(colours().model, x=end, dash="solid")
        selected = selected[selected < lab.table.row_count] if not self.is_still else NO_ROWS
        live.dots(self._x[selected], self._y[selected], colours().text, 14, "ring")
        self.plot.set_live(live)

    def _draw_all_rows(self, x: Column, target: int) -> None:
        lab, sketch = self.session.lab, Sketch()
        y, names = lab.table.columns[target], None
        self._x, self._y = x.values, y.values
        if 0 < len(words := sorted(class_words(y, ~lab.table.excluded))) <= MAX_CATEGORIES:
            self._y, names = word_numbers(y, words), tuple(enumerate(words))
        some = spread_out(len(self._x), MOST_DRAWN_ROWS)
        sketch.dots(self._x[some], self._y[some], outside_colour(), dot_size(len(some)) - 1)
        ends = [
            padded([np.fmin.reduce(each, initial=np.inf), np.fmax.reduce(each, initial=-np.inf)])
            for each in (self._x, self._y)
        ]
        self.plot.set_axes(
            Axis.of(x, *ends[0]),
            Axis.of(y, *ends[1], names or ()),
        )
        self.plot.set_backdrop(sketch)

    def _used_rows(self, problem: Fit) -> Sketch:
        selection, c, sketch = problem.data.selection, colours(), Sketch()
        for rows in (each.indices for each in selection.sets.values()):
            some = rows[spread_out(len(rows), MOST_DRAWN_ROWS // 2)]
            sketch.dots(self._x[some], self._y[some], c.data, dot_size(len(self._x)), label=_("rows in use"))
        sketch.key(_("rows not used") if selection.unwanted.any() else "", outside_colour(), "circle")
        if problem.data.best and len(selection.inputs) == 1 and not selection.codings:
            (features, theta), across = problem.data.best, np.linspace(*self.plot.x_axis.span, 200)
            sketch.line(across, features.scores(theta, across[None]), c.best, 1.5, "dash", _("best fit"))
        return sketch

    @Slot(Pointer)
    def _select(self, pointer: Pointer) -> None:
        if self._x_column is not None:
            place = self.plot.nearest(pointer, self._x, self._y)
            self.session.select_rows(NO_ROWS if place is None else np.array([place]))

    @Slot(Pointer)
    def _grab(self, pointer: Pointer) -> None:
        """Begin a drag. Near an end of the band it moves that end, and elsewhere it starts a new band."""
        band = band_of(self.session.lab, self._x_column) if self._x_column is not None else None
        near, far = sorted(band, key=lambda end: abs(end - pointer.x)) if band else (math.inf, 0.0)
        self._anchor = far if band and self.plot.is_near(pointer, x=near) else self._rounded(pointer.x)

    @Slot(Pointer)
    def _drag(self, pointer: Pointer) -> None:
        if (along := self._x_column) is not None and (x := self._rounded(pointer.x)) != self._anchor:
            is_date = self.session.lab.table.columns[along].is_date
            low, high = (
                written_word(date_text(end)) if is_date else number_text(end)
                for end in sorted((self._anchor, x))
            )
            self.session.edit(_(WHERE.title), lambda lab: with_band(lab, along, low, high))

    def _rounded(self, x: float) -> float:
        """Round x to about the width of a pixel."""
        low, high = self.plot.x_axis.span
        return round(x, -math.floor(math.log10((high - low) / 200)))
