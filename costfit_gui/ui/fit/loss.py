"""One row's loss against its prediction, with all the rows as dots on the curve."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.descent.contributions import contributions_of
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import FitData, has_rows
from costfit_gui.core.parts import made_from
from costfit_gui.core.sigmoid import log_odds
from costfit_gui.core.tolerances import SMALLEST_SQUARABLE
from costfit_gui.state.running.ranges import Range, padded, steady
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import Dash
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.fit.view import class_style
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import column, describe, label, row, scrolling
from costfit_gui.ui.widgets.fields import NumberField, Segments
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import N_, _
from costfit_gui.words.models.losses import LOSS_WORDS, likelihood_line

RIVAL_DASHES: tuple[Dash, ...] = ("dash", "dot", "dashdot")
LARGEST_ERROR, LARGEST_LOG_RATIO = 1e140, 400
"""Errors and log ratios are capped here for the axis, so that their squares and exponentials stay finite."""
LEAST_ERROR_SHARE = 1e-3
"""The axis covers at least this relative error, or share of y's spread, so a perfect fit has a curve."""
LEAST_PROBABILITY = 1e-9
"""A tried probability stays this far from 0 and 1, where the log loss is infinite."""


class LossPanel(DescentPanel):
    """Plots the loss function, and works out the loss of one row or of a prediction that the user tries."""

    name = "loss"
    heading = N_("Loss")
    purpose = N_("One row’s loss against its prediction")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.plot, self.formulas = self.new_plot(), FormulaView()
        self.tried_f = NumberField(5, optional=True)
        describe(
            self.tried_f,
            _("Try a prediction"),
            _("Type a prediction f to see its loss, or click on the plot"),
        )
        self.tried_y = Segments(
            [
                (number, f"y = {number}", _("The true class of the prediction that you try"))
                for number in (1, 0)
            ]
        )
        self.tried_y.show_value(1)
        self._f: float | None = None
        self._y = 1
        self._reach: Range | None = None
        self._try_label = label(_("Try f ="), "muted")
        self.plot.setMinimumHeight(9 * self.fontMetrics().height())
        tries = row(self._try_label, self.tried_f, self.tried_y, None)
        self.printed = [self.plot, self.formulas]
        self.setLayout(column(scrolling(column(self.plot, tries, self.formulas, grow=self.plot, spacing=1))))
        self.tried_f.edited.connect(self._try_f)
        self.tried_y.edited.connect(self._try_y)
        self.plot.grabs = lambda pointer: self._f is not None and self.plot.is_near(pointer, x=self._f)
        self.plot.clicked.connect(self._point)
        self.plot.dragged.connect(self._point)
        session.selection_changed.connect(self._forget_try)

    @classmethod
    def suits(cls, lab: Lab) -> bool:
        return lab.model.has_threshold or not lab.model.has_classes

    def clear(self) -> None:
        self.formulas.set_lines([])
        self.plot.clear(_("prediction f"), _("loss L"))

    def draw(self, frame: Frame) -> None:
        problem, snapshot, c = frame.problem, frame.snapshot, colours()
        if not has_rows(problem) or problem.data.rows.outputs > 1:
            self.has_changed.forget()
            self.clear()
            return
        has_classes, indices = problem.data.spec.has_classes, problem.data.selection.training.indices
        selected = self.session.selected_rows
        focus = problem.data.selection.training.position_from(int(selected[0])) if len(selected) else 0
        positions = np.append(spread_out(len(indices), 150), focus)
        shares, y = contributions_of(problem.data, snapshot, positions), problem.data.rows.y[positions]
        z_of_rows = problem.data.rows.of_rows(positions).scores(snapshot.theta)
        across = shares.predictions if has_classes else -problem.data.loss.residuals(z_of_rows, y)
        # Without their weights, so that they lie on the curve.
        losses = problem.data.loss.values(z_of_rows, y)
        for widget in (self._try_label, self.tried_f, self.tried_y):
            widget.setVisible(has_classes)
        self._draw_curves(problem.data, across, float(y[-1]) if problem.data.loss.is_typed else 0.0)

        live = Sketch()
        if has_classes:
            for number, (colour, shape) in enumerate(map(class_style, (0, 1))):
                live.dots(across[y == number], losses[y == number], colour, 7, shape)
        else:
            live.dots(across, losses, faded(c.data, 0.85), 7, label=_("rows"))
        if has_classes and self._f is not None:
            target, z = float(self._y), log_odds(self._f)
            loss = float(problem.data.loss.values(np.array(z), np.array(target)))
            f, place, lines = self._f, self._f, []
        else:
            target, z = float(y[-1]), float(z_of_rows[-1])
            if has_classes:
                self._y = int(target)
                self.tried_y.show_value(self._y)
            f = float(shares.predictions[-1])
            place = float(across[-1])
            loss = float(losses[-1])
            heading = _("Row {row}: y = {y}, f = {f}").format(
                row=indices[focus] + 1, y=shown(target), f=shown(f)
            )
            lines = [] if has_classes else [Line(heading, "note")]
            live.key(heading if has_classes else "", c.text, "ring")
        live.dots(place, loss, c.text, 14, "ring")
        self.plot.set_live(live)
        lines += LOSS_WORDS[type(problem.data.loss)].one_row(problem.data.loss, target, f, z)
        if problem.data.loss.is_likelihood:
            lines.append(likelihood_line(len(indices), max(snapshot.cost - snapshot.penalty, 0)))
        self.formulas.set_lines(lines)

    def _draw_curves(self, data: FitData, errors: Floats, target: float) -> None:
        """Draw the run's loss, and the model's other losses dashed. A typed loss may depend on `target`."""
        size = float(np.clip(np.nan_to_num(np.abs(errors)).max(), SMALLEST_SQUARABLE, LARGEST_ERROR))
        has_classes, is_relative = data.spec.has_classes, data.loss.is_relative
        if is_relative:
            size = float(np.clip(size, LEAST_ERROR_SHARE, LARGEST_LOG_RATIO))
        else:
            size = max(size, LEAST_ERROR_SHARE * data.y_variance**0.5)
        self._reach = (
            (-0.02, 1.02) if has_classes else steady(self._reach, (-1.3 * size, 1.3 * size), slack=0.1)
        )
        if not self.has_changed("curves", data.loss, data.spec.scales_y, self._reach, target):
            return
        sketch, c = Sketch(), colours()
        places = np.linspace(0.002, 0.998, 250) if has_classes else np.linspace(*self._reach, 161)
        z = np.log(places / (1 - places)) if has_classes else places + target
        z, target = (np.exp(places), 1.0) if is_relative else (z, target)
        others = [
            kind
            for kind in data.spec.target.losses.values()
            if kind is not type(data.loss) and not (kind.is_typed or kind.is_relative or is_relative)
        ]
        # A loss with a setting of its own, such as Huber's δ, cannot be drawn until it is chosen.
        rivals = [made_from(kind, replace(data.spec, half=not has_classes, delta=None)) for kind in others]
        for y, name in enumerate(LOSS_WORDS[type(data.loss)].curves):
            colour = c.classes[y] if has_classes else c.error
            label = name.format(half="½ " if data.loss.scale == 1 else "")
            sketch.line(places, data.loss.values(z, np.array(y + target)), colour, label=label)
            for rival, dash in zip(rivals, RIVAL_DASHES, strict=False):
                if np.isfinite(heights := rival.values(z, np.array(y + target))).all():
                    sketch.line(places, heights, c.muted, 1, dash, _(LOSS_WORDS[type(rival)].title))
        bottom, top = padded(np.append(data.loss.values(z, np.array(has_classes + target)), 0), 0)
        top = min(max(top, 1.2), 4.2) if has_classes else top
        error = "ln f − ln y" if is_relative else _("error f − y")
        error = _("{name} (scaled)").format(name=error) if data.spec.scales_y else error
        across = Axis(_("prediction f") if has_classes else error, *self._reach)
        self.plot.set_axes(across, Axis(_("loss L"), bottom - 0.06 * (top - bottom), top))
        self.plot.set_backdrop(sketch)

    @Slot(object)
    def _try_f(self, f: float | None) -> None:
        self._f = None if f is None else min(max(f, LEAST_PROBABILITY), 1 - LEAST_PROBABILITY)
        self.tried_f.show_value(self._f)
        self.redraw()

    @Slot(object)
    def _try_y(self, y: int) -> None:
        self._y = y
        self._try_f(0.5 if self._f is None else self._f)

    @Slot(Pointer)
    def _point(self, pointer: Pointer) -> None:
        if self.tried_f.isVisible():
            self._try_f(min(max(round(pointer.x, 2), 0.01), 0.99))

    @Slot()
    def _forget_try(self) -> None:
        self._try_f(None)
