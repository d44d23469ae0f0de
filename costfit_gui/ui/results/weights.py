"""The weights of the minimum against λ: the regularisation path. A click or a drag sets λ."""

import numpy as np
from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.core.digits import rounded, shown
from costfit_gui.core.models.kind import PenaltyName
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import kept_style
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.results.base import ResultsPanel, has_many_classes
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import LiveLabel, column, row
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.ui.widgets.sheet import copy_sheets
from costfit_gui.words.language import _
from costfit_gui.words.results.curves import SWEPT_NAMES, path_sheet

MOST_NAMED, MOST_DRAWN = 8, 200


class WeightsPanel(ResultsPanel):
    """Plots each weight of the minimum against the L1 or the L2 penalty."""

    name = "weights"
    shows_groups = False
    manual_page = "models"

    def __init__(self, session: Session) -> None:
        super().__init__(
            session, session.results_updater, _("Weights"), _("The weights against the penalty λ")
        )
        self.plot, self.readout = self.new_plot(), LiveLabel("muted")
        self.penalty_tabs = Segments(
            [
                ("l2", "L2", _("L2 shrinks all the weights")),
                ("l1", "L1", _("L1 brings the weights to 0 one by one")),
            ]
        )
        self.setLayout(
            column(
                self.plot, row(self.penalty_tabs, self.readout, grow=self.readout), grow=self.plot, spacing=1
            )
        )
        self._path, self._chosen = session.results_updater.weight_path, ""
        self.penalty_tabs.edited.connect(self._choose)
        self.plot.grabs = lambda pointer: (
            bool(self._path.points) and self.plot.is_near(pointer, x=self._place())
        )
        self.plot.clicked.connect(self._point)
        self.plot.dragged.connect(self._point)
        self.plot.key_pressed.connect(self._key)

    def suits(self, model: ModelSpec) -> bool:
        return model.takes_l1 and model.degree > 0

    def applies(self) -> bool:
        """A line with one input has only one weight, and so no weights to compare."""
        model, columns = self.session.lab.model, self.session.lab.table.columns
        has_several = len(model.x) * model.degree > 1 or any(columns[each].words for each in model.x)
        return super().applies() and (has_several or has_many_classes(model))

    @property
    def _penalty(self) -> PenaltyName:
        """This is the penalty that the user chose here, or else L2 if only that is in use."""
        model = self.session.lab.model
        return "l2" if self._chosen == "l2" or (not self._chosen and model.l2 and not model.l1) else "l1"

    def fill_menu(self, menu: QMenu) -> None:
        if self._path.points and self.source.results:
            sheet = path_sheet(self.source.results.problem, self._penalty, self._path.points)
            menu.addAction(_("Copy the numbers"), self.session.unless_withheld(lambda: copy_sheets([sheet])))

    def refresh(self) -> None:
        results, title = self.source.results, _(SWEPT_NAMES[self._penalty])
        self.penalty_tabs.show_value(self._penalty)
        is_wanted = (
            results
            and self.suits(results.problem.data.spec)
            and not self.session.runners["fit"].options.hides("minimum")
        )
        if is_wanted:
            self.session.results_updater.trace_weights(self._penalty)
        if results and is_wanted and self._path.points:
            self._draw_path(results.problem, title)
        else:
            self.readout.show_text("")
            self.plot.clear(title, _("weight"), _("Comparing…") if self._path.is_busy else "")

    def _draw_path(self, problem: Fit, title: str) -> None:
        c, points, count = colours(), self._path.points, len(problem.data.labels)
        if self.has_changed("path", id(points), title):
            x, weights, sketch = (
                np.array([each.value for each in points]),
                np.array([each.weights for each in points]),
                Sketch(),
            )
            # The weights that outlast the largest penalties are the ones that are named.
            order = np.argsort(-np.abs(weights[: 1 + len(x) // 2]).sum(axis=0), kind="stable")
            sketch.rule(c.muted, y=0, dash="solid")
            for index in order[MOST_NAMED:MOST_DRAWN]:
                sketch.line(x, weights[:, index], faded(c.muted, 0.45), 1)
            for number, index in enumerate(order[:MOST_NAMED]):
                colour, dash = kept_style(number)
                sketch.line(x, weights[:, index], colour, 2, dash, problem.data.labels[index][:40])
            name = _("{name} (scaled)").format(name=_("weight")) if problem.data.spec.scaled else _("weight")
            self.plot.set_axes(
                Axis(title, x[-1] / 1.1, x[0] * 1.1, is_log=True),
                Axis(name, *padded(np.append(weights, 0), 0.08)),
            )
            self.plot.set_backdrop(sketch)
        live, value = Sketch(), getattr(self.session.lab.model, self._penalty)
        live.rule(c.model, x=self._place(), width=1.5, dash="dot")
        self.plot.set_live(live)
        text = _("Click or drag to set the penalty.")
        if value and problem.optimum:
            zeros = int(np.count_nonzero(problem.optimum.theta[:count] == 0))
            text = _("At {value}, {zeros} of the {count} weights are 0.").format(
                value=shown(getattr(problem.data.spec, self._penalty)), zeros=zeros, count=count
            )
        self.readout.show_text(text)

    def _place(self) -> float:
        """Return the x of the λ in use. One that is off the path is drawn at its nearer end."""
        points = self._path.points
        return float(
            np.clip(getattr(self.session.lab.model, self._penalty), points[-1].value, points[0].value)
        )

    def _set(self, value: float) -> None:
        """Set λ. Beyond the path's left end it is 0."""
        if points := self._path.points:
            self._chosen = self._penalty
            value = rounded(min(value, points[0].value), 2) if value >= points[-1].value else 0.0
            self.session.choose(SETTINGS["fit"][self._penalty], value)
            self.redraw()

    @Slot(object)
    def _choose(self, name: str) -> None:
        self._chosen = name
        self.redraw()

    @Slot(Pointer)
    def _point(self, pointer: Pointer) -> None:
        self._set(pointer.x)

    @Slot(int)
    def _key(self, key: int) -> None:
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self._path.points:
            self._set(self._place() * 1.5 ** (1 if key == Qt.Key.Key_Right else -1))
