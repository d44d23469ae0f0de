"""Draws every group's rows and fit in one plot, each in its own colour and shape."""

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.selection import RowSet
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.session import NO_ROWS
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.sketch import MOST_DOTS, Sketch
from costfit_gui.ui.fit.curves import FitCurve
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, class_style, dot_size, draw_group
from costfit_gui.ui.fit.views import FitParity
from costfit_gui.ui.results.inverse import mark_crossings, widened_for_crossings
from costfit_gui.ui.theme import colours, faded
from costfit_gui.words.language import _
from costfit_gui.words.models import words_of
from costfit_gui.words.results.groups import group_heading, group_names

MOST_BANDS = 6
"""More confidence bands than this would hide one another."""


def draw_members(sketch: Sketch, x: Floats, y: Floats, number: int, rowset: RowSet, size: float) -> None:
    colour, shape = class_style(number)
    draw_group(sketch, x, y, faded(colour, 0.85), size, shape, rowset, "")


def add_group_keys(sketch: Sketch, record: FitRecord) -> None:
    sketch.key(f"{group_heading(record)}:", colours().card, "none")
    for number, name in enumerate(group_names(record)):
        sketch.key(name, *class_style(number))
    if record.counts.keys() & {"validation", "test"}:
        sketch.key(_("held-out rows (hollow)"), colours().muted, "ring")


def draw_groups(plot: Plot, results: Results, record: FitRecord) -> None:
    """Draws a curve for each group or, with several inputs, its predictions against the actual values."""
    whole, sketch = results.problem, Sketch()
    has_curves = len(whole.data.selection.inputs) == 1
    view = (FitCurve if has_curves else FitParity)(whole, ViewOptions())
    view.outside = view.outside.pick(NO_ROWS)
    x, y = view.natural_axes()
    if has_curves:
        x, y = widened_for_crossings(x, y if view.has_classes else view.target_axis(), record)
    plot.set_axes(x, y)
    view.axes = plot.x_axis, plot.y_axis
    add_group_keys(sketch, record)
    size, most = dot_size(len(view.training)) - 1, MOST_DOTS // len(results.groups)
    for number, group in enumerate(results.groups):
        fit = group.results.fit if group.results else None
        if group.results and fit and isinstance(view, FitCurve):
            beyond = [each.x for each in group.results.inverse if each.x is not None]
            _draw_curve(sketch, view, fit, beyond, number, len(results.groups) <= MOST_BANDS)
        for rowset, every in group.selection.sets.items():
            rows = every.pick(spread_out(len(every), most)) if len(every) > most else every
            if has_curves:
                across, up = view.places(rows, whole.default_start)
                if rows.weights is not None and len(view.training) <= MOST_LIVE_ROWS:
                    sigmas = rows.weights**-0.5
                    sketch.segments(across, up - sigmas, across, up + sigmas, colours().muted, 1.2, "± σ")
                draw_members(sketch, across, up, number, rowset, size)
            elif fit:
                up = whole.data.loss.link.predictions(fit.predictor.scores(fit.theta, rows.inputs))
                draw_members(sketch, view.places(rows, whole.default_start)[0], up, number, rowset, size)
    if isinstance(view, FitParity):
        view.draw_guide(sketch, record.threshold)
    if any(len(each.selection.training) > most for each in results.groups):
        sketch.key(_("at most {count:,} rows of each").format(count=most), colours().card, "none")
    mark_crossings(sketch, record, view.axes)
    plot.set_backdrop(sketch)


def _draw_curve(
    sketch: Sketch, view: FitCurve, fit: BestFit, crossings: list[float], number: int, has_band: bool
) -> None:
    """Draws a group's curve over its own rows, and on to any crossing beyond them."""
    data, colour = fit.problem.data, class_style(number)[0]
    low, high = data.selection.input_ranges[:, 0].tolist()
    ends = np.clip([min([low, *crossings]), max([high, *crossings])], *view.axes[0].span)
    across = np.linspace(ends[0], ends[1], words_of(data.spec).curve_points)
    heights = view.curve_heights(fit.predictor.scores(fit.theta, across[None]))
    if has_band and (band := fit.interval(across[None])) is not None:
        below, above = view.band_heights(band, heights)
        sketch.band(across, below, above, faded(colour, 0.18))
        sketch.key(_("95% confidence band"), faded(colours().muted, 0.25), "area")
    sketch.line(across, heights, colour)
