"""Each row's residual, against the prediction or an input."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.digits import shown
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import NO_ROWS, Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, dot_size, draw_set
from costfit_gui.ui.results.base import ResultsPanel
from costfit_gui.ui.results.groups import add_group_keys, draw_members
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, label, row
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.language import _
from costfit_gui.words.results.scores import ROW_NAMES

PREDICTION = -1


class ResidualsPanel(ResultsPanel):
    """Plots the best fit's residuals. A click on a point selects its row."""

    name = "residuals"
    needs_scores = True

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(
            session,
            source,
            _("Residuals"),
            _("If the residuals show a pattern, the model has missed something in the data"),
        )
        self.plot = self.new_plot()
        self.against = DropDown()
        self.readout = LiveLabel("muted")
        describe(self.against, _("Against"), _("What is on the horizontal axis"))
        self.against.setMinimumContentsLength(12)
        tools = row(label(_("Against"), "muted"), self.against, self.readout, grow=self.readout)
        self.setLayout(column(self.plot, tools, grow=self.plot, spacing=1))
        self._chosen: int | None = None
        self._points: list[tuple[Indices, Floats, Floats]] = []
        self.against.edited.connect(self._choose)
        self.plot.clicked.connect(self._select)
        session.selection_changed.connect(self.redraw)

    def suits(self, model: ModelSpec) -> bool:
        return not model.has_classes

    def clear(self) -> None:
        self.readout.show_text("")
        self._points = []
        self.plot.clear(_("predicted"), _("residual (y − f)"))

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        if self.has_changed("points", fit, self._chosen, results.groups):
            self._draw_points(results, fit, record)
        live = Sketch()
        selected = self.session.selected_rows[:MOST_LIVE_ROWS]
        text = _("Click a point to find its row.")
        for rows, x, residuals in self._points if not self.is_still else ():
            places = np.searchsorted(rows, selected).clip(max=len(rows) - 1)
            if len(places := places[rows[places] == selected]):
                live.dots(x[places], residuals[places], colours().text, 14, "ring")
                text = _("Row {row}: the residual is {value}.").format(
                    row=f"{rows[places[0]] + 1:,}", value=shown(residuals[places[0]])
                )
        self.readout.show_text(text)
        self.plot.set_live(live)

    def _draw_points(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        data, c, sketch = fit.problem.data, colours(), Sketch()
        inputs, sets = data.selection.inputs, data.selection.sets
        usual = 0 if len(inputs) == 1 else PREDICTION
        chosen = self._chosen if self._chosen is not None and self._chosen < len(inputs) else usual
        self.against.set_options([(PREDICTION, _("predicted")), *enumerate(each.name for each in inputs)])
        self.against.show_value(chosen)
        sketch.rule(c.muted, y=0, dash="solid")
        self._points, size = [], dot_size(len(sets["training"])) - 1
        if has_groups := bool(results.groups) and results.each == record.each:
            add_group_keys(sketch, record)
        fits = [each.results and each.results.fit for each in results.groups] if has_groups else [fit]
        for number, part in enumerate(fits):
            for rowset, z in part.scores.items() if part else ():
                assert part
                rows = part.problem.data.selection.sets[rowset]
                x, residuals = (
                    z if chosen == PREDICTION else rows.inputs[chosen],
                    data.loss.residuals(z, rows.y),
                )
                self._points.append((rows.indices, x, residuals))
                if has_groups:
                    draw_members(sketch, x, residuals, number, rowset, size)
                else:
                    draw_set(
                        sketch, x, residuals, size, rowset, _(ROW_NAMES[rowset]) if len(sets) > 1 else ""
                    )
        own = data.table.columns[data.spec.columns[-1] if chosen == PREDICTION else inputs[chosen].column]
        name = (
            _("predicted {column}").format(column=own.label)
            if chosen == PREDICTION
            else Axis.of(own, 0, 1).label
        )
        name = inputs[chosen].name if chosen != PREDICTION and inputs[chosen].is_indicator else name
        ends = padded([end(x) for _rows, x, _residuals in self._points for end in (np.min, np.max)])
        reach = (
            max(float(np.fmax.reduce(np.abs(each[2]), initial=0)) for each in self._points)
            if record.scores["training"]["rmse"]
            else 1.0
        )
        up = f"y − f ({record.unit})" if record.unit else _("residual (y − f)")
        up = "ln y − ln f" if data.loss.is_relative else up
        self.plot.set_axes(replace(Axis.of(own, *ends), label=name), Axis(up, *padded([-reach, reach])))
        self.plot.set_backdrop(sketch)

    @Slot(object)
    def _choose(self, chosen: int) -> None:
        self._chosen = chosen
        self.redraw()

    @Slot(Pointer)
    def _select(self, pointer: Pointer) -> None:
        if (
            self._points
            and self.source.results
            and self.source.results.problem.data.table is self.session.lab.table
        ):
            rows, x, y = (np.concatenate(each) for each in zip(*self._points, strict=True))
            place = self.plot.nearest(pointer, x, y)
            self.session.select_rows(NO_ROWS if place is None else rows[[place]])
