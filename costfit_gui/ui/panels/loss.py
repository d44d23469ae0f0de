"""One row's loss against its prediction, with all the rows as dots on the curve."""

import numpy as np
from PySide6.QtCore import Slot

from costfit_gui.core.basics import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.regression import Regression
from costfit_gui.core.shares import shares_of
from costfit_gui.core.snapshot import log_odds
from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.plot import Plot, Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.drawing.viewport import Axis, Range, steady
from costfit_gui.ui.panels.base import DescentPanel, clear_plot
from costfit_gui.ui.panels.fit_views import CLASS_SHAPES, spread_out
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import column, describe, label, row, scrolling
from costfit_gui.ui.widgets.fields import NumberField, Segments
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.one_loss import likelihood_line, loss_lines


class LossPanel(DescentPanel):
    name = "loss"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner, _("Loss"), _("One row’s loss against its prediction"))
        self.plot, self.formulas = Plot(self.whatsThis()), FormulaView()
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
        self.setLayout(column(scrolling(column(self.plot, tries, self.formulas, grow=self.plot, spacing=1))))
        self.tried_f.edited.connect(self._try_f)
        self.tried_y.edited.connect(self._try_y)
        self.plot.pressed.connect(self._point)
        self.plot.dragged.connect(self._point)
        session.selection_changed.connect(self._forget_try)

    def clear(self) -> None:
        self.formulas.set_lines([])
        clear_plot(self.plot, _("prediction f"), _("loss L"))

    def draw(self, frame: Frame) -> None:
        problem, snapshot, c = frame.problem, frame.snapshot, colours()
        assert isinstance(problem, Regression)
        has_classes, indices = problem.spec.model == "logistic", problem.selection.training.indices
        selected = self.session.selected_rows
        focus = min(int(np.searchsorted(indices, selected[0])), len(indices) - 1) if len(selected) else 0
        positions = np.append(spread_out(len(indices), 150), focus)
        shares, y = shares_of(problem, snapshot, positions), problem.rows.y[positions]
        across = shares.predictions if has_classes else shares.errors
        for widget in (self._try_label, self.tried_f, self.tried_y):
            widget.setVisible(has_classes)
        self._draw_curves(problem, shares.errors)

        live = Sketch()
        if has_classes:
            for number, shape in enumerate(CLASS_SHAPES):
                live.dots(across[y == number], shares.losses[y == number], c.classes[number], 7, shape)
        else:
            live.dots(across, shares.losses, faded(c.data, 0.85), 7, label=_("rows"))
        if has_classes and self._f is not None:
            target, z = float(self._y), log_odds(self._f)
            loss = float(problem.rows.loss.losses(np.array(z), np.array(target)))
            f, place, lines = self._f, self._f, []
        else:
            target, z = float(y[-1]), float(snapshot.theta @ problem.rows.design[:, focus])
            f, place, loss = float(shares.predictions[-1]), float(across[-1]), float(shares.losses[-1])
            heading = _("Row {row}: y = {y}, f = {f}").format(
                row=indices[focus] + 1, y=shown(target), f=shown(f)
            )
            lines = [] if has_classes else [Line(heading, "note")]
            live.key(heading if has_classes else "", c.text, "ring")
        live.dots(place, loss, c.text, 14, "ring")
        self.plot.set_live(live)
        lines += loss_lines(problem.spec, target, f, z, loss)
        if problem.spec.uses_log_loss:
            lines.append(likelihood_line(len(indices), max(snapshot.cost - snapshot.penalty, 0)))
        self.formulas.set_lines(lines)

    def _draw_curves(self, problem: Regression, errors: Floats) -> None:
        loss, c, sketch = problem.rows.loss, colours(), Sketch()
        if problem.spec.model == "linear":
            size = float(np.clip(np.nan_to_num(np.abs(errors)).max(), 1e-100, 1e140))
            size = max(size, 1e-3 * problem.y_variance**0.5)
            self._reach = steady(self._reach, (-1.3 * size, 1.3 * size), slack=0.1)
            if self.has_changed("curves", loss, self._reach):
                places = np.linspace(*self._reach, 81)
                heights = loss.losses(places, np.zeros(1))
                sketch.line(places, heights, c.error, label="½ (f − y)²" if problem.spec.half else "(f − y)²")
                self.plot.set_axes(
                    Axis(_("error f − y"), *self._reach), Axis(_("loss L"), -0.05 * heights[0], heights[0])
                )
                self.plot.set_backdrop(sketch)
        elif self.has_changed("curves", loss):
            f = np.linspace(0.002, 0.998, 250)
            half = "½ " if problem.spec.half and not problem.spec.uses_log_loss else ""
            for number, name, logs in (
                (1, "y = 1: −ln f", -np.log(f)),
                (0, "y = 0: −ln(1 − f)", -np.log1p(-f)),
            ):
                squares = (f - number) ** 2 * (0.5 if half else 1)
                main, other = (logs, squares) if problem.spec.uses_log_loss else (squares, logs)
                label = name if problem.spec.uses_log_loss else f"y = {number}: {half}(f − y)²"
                sketch.line(f, main, c.classes[number], label=label)
                sketch.line(
                    f, other, c.muted, 1, "dash", "(f − y)²" if problem.spec.uses_log_loss else _("log loss")
                )
            top = 4.2 if problem.spec.uses_log_loss else 1.2
            self.plot.set_axes(Axis(_("prediction f"), -0.02, 1.02), Axis(_("loss L"), -0.06 * top, top))
            self.plot.set_backdrop(sketch)

    @Slot(object)
    def _try_f(self, f: float | None) -> None:
        self._f = None if f is None else min(max(f, 1e-9), 1 - 1e-9)
        self.tried_f.show_value(self._f)
        self.redraw()

    @Slot(object)
    def _try_y(self, y: int) -> None:
        self._y = y
        self.redraw()

    @Slot(Pointer)
    def _point(self, pointer: Pointer) -> None:
        if self.tried_f.isVisible():
            self._try_f(min(max(round(pointer.x, 2), 0.01), 0.99))

    @Slot()
    def _forget_try(self) -> None:
        self._try_f(None)
