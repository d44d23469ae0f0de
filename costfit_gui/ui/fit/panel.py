"""The data, with the model of this step drawn through it."""

import math

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.files.tables.new_row import typed_inputs
from costfit_gui.state.running.ranges import steady
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel, overlays
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.fit.curves import FitCurve
from costfit_gui.ui.fit.points import PointEditor
from costfit_gui.ui.fit.rivals import RivalFits
from costfit_gui.ui.fit.units import unit_sketch
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, FitView
from costfit_gui.ui.fit.view_choice import shows_unit, view_of
from costfit_gui.ui.fit.views import FitMap
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, tool_button
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.words.fits import equation_at
from costfit_gui.words.language import N_, _

MOST_TERMS = 16
MOST_NAMED_INPUTS = 6


def _data_title(problem: Fit) -> str:
    *inputs, target = (
        isolated(problem.data.table.columns[index].name) for index in problem.data.spec.columns
    )
    counted = _("{count} inputs").format(count=len(inputs))
    return _("{y} against {x}").format(
        y=target, x=counted if len(inputs) > MOST_NAMED_INPUTS else ", ".join(inputs)
    )


class FitPanel(DescentPanel):
    """Plots the data and the model at the step in view, with its equation and its score."""

    name = "fit"
    heading = N_("Fit")
    manual_page = "fit"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.view: FitView | None = None
        self.plot = self.new_plot(_("The data and the fit"))
        self.equation = LiveLabel("title")
        self.score = LiveLabel()
        self.scale = Segments(
            [
                (False, _("Probability"), _("Show f, the probability of class 1")),
                (True, _("Log-odds"), _("Show z = ln(f / (1 − f)), where the sigmoid is a straight line")),
            ]
        )
        self.stop_editing = tool_button(
            _("Editing points ×"),
            _("A drag now changes the data. Click to stop."),
            lambda: session.set_edits_points(False),
            "tab",
        )
        self.tools = [self.scale, self.stop_editing]
        self.stop_editing.hide()
        session.restrictions_changed.connect(self._show_editing)
        self.scale.hide()
        self.setLayout(column(self.equation, self.plot, self.score, grow=self.plot, spacing=1))
        self.printed = [self.equation, self.plot, self.score]
        self.editor = PointEditor(session, runner, self.plot, lambda: self.view)
        self.rivals = RivalFits(self)
        self.rivals.changed.connect(self.redraw)
        self.scale.edited.connect(lambda chosen: runner.set_options(log_odds=chosen))
        session.selection_changed.connect(self.redraw)

    @Slot()
    def _show_editing(self) -> None:
        self.stop_editing.setChecked(True)
        self.stop_editing.setVisible(self.session.edits_points and not self.session.lab.is_typed)

    def fill_menu(self, menu: QMenu) -> None:
        self.editor.add_switch(menu)
        self.add_switch(menu, _("Show the residuals"), "residuals")
        self.add_switch(menu, _("Show each squared error as a square"), "squares")
        self.add_switch(menu, _("Show the best fit"), "best_fit")
        if self.view and self.view.can_compare_losses:
            self.add_switch(menu, _("Compare the losses"), "compare_losses")
        frame = self.runner.frame
        if frame and has_rows(frame.problem):
            text = equation_at(frame.problem, frame.snapshot.theta)
            menu.addAction(_("Copy the equation"), lambda: QGuiApplication.clipboard().setText(text))

    def clear(self) -> None:
        lab, self.view = self.session.lab, None
        for readout in (self.equation, self.score):
            readout.show_text("")
        self.scale.hide()
        self.equation.set_line_count(1)
        names = [lab.table.columns[index].label for index in lab.model.columns]
        if not self.editor.show_bare_points():
            self.plot.clear(*(names if len(names) == 2 else ("x", "y")))

    def draw(self, frame: Frame) -> None:
        problem, options, snapshot = frame.problem, self.runner.options, frame.snapshot
        assert has_rows(problem)
        if self.has_changed("view", problem, options, self.plot.zoom) or self.view is None:
            self._set_view(view_of(problem, options))
        view = self.view
        assert view is not None
        self._show_editing()
        if self.has_changed("backdrop", view, frame.threshold):
            self.plot.set_backdrop(view.backdrop(frame).then(self.editor.changed_points()))
            self.scale.setVisible(isinstance(view, FitCurve) and view.has_classes)
            self.scale.show_value(options.log_odds)
        if self.has_changed("equation", problem, self.width()):
            usual = problem.optimum.theta if problem.optimum else problem.default_start
            typical = equation_at(problem, usual - 0.01234 * problem.scales, MOST_TERMS)
            length = self.equation.fontMetrics().horizontalAdvance(typical) / max(self.width(), 1)
            self.equation.set_line_count(min(math.ceil(length + 0.15), 3))
        self.rivals.follow(problem if view.compares_losses else None)
        if self.has_changed("overlay", view, frame.threshold, overlays(frame), self.rivals.count):
            others = view.other_runs(frame)
            for fit in self.rivals.drawn():
                view.draw_model(others, fit, frame.threshold)
            self.plot.set_overlay(others)
        is_bare = self.runner.is_untouched
        theta = problem.optimum.theta if is_bare and problem.optimum else snapshot.theta
        if options.unit is not None and shows_unit(problem, options):
            live = unit_sketch(view, frame, options.unit)
        else:
            live = view.bare(theta) if is_bare else view.live(frame)
        self._mark_selection(live, view, theta)
        self._mark_prediction(live, view, theta)
        self.plot.set_live(live)
        self.equation.show_text(_data_title(problem) if is_bare else equation_at(problem, theta, MOST_TERMS))
        self.score.setVisible(not options.hides("score"))
        if is_bare:
            self.score.show_text("")
        elif snapshot.confusion:
            self.score.show_text(
                _("Accuracy {percent}%").format(percent=f"{100 * snapshot.confusion.accuracy:.1f}")
            )
        else:
            self.score.show_text("" if snapshot.r_squared is None else f"R² = {shown(snapshot.r_squared)}")

    def _set_view(self, view: FitView) -> None:
        """Use a new view, keeping the axes still while the same columns are edited or refitted."""
        had_view = self.view is not None
        self.view = view
        old = self.plot.natural_axes
        x, y = view.axes
        if (old[0].label, old[1].label) == (x.label, y.label) and (had_view or self.editor.holds_axes):
            x, y = (
                new.over(was.span if self.editor.holds_axes else steady(was.span, new.span))
                for was, new in zip(old, view.axes, strict=True)
            )
        self.plot.set_axes(x, y)
        view.axes = self.plot.x_axis, self.plot.y_axis

    def _mark_selection(self, sketch: Sketch, view: FitView, theta: Floats) -> None:
        selected = self.session.selected_rows[:MOST_LIVE_ROWS]
        for rows in view.sets.values():
            if len(selected):
                positions = np.searchsorted(rows.indices, selected).clip(max=len(rows) - 1)
                chosen = rows.pick(positions[rows.indices[positions] == selected])
                sketch.dots(*view.places(chosen, theta), colours().text, 14, "ring")

    def _mark_prediction(self, sketch: Sketch, view: FitView, theta: Floats) -> None:
        """Mark the row that was typed into Predict."""
        inputs = typed_inputs(view.problem, self.runner.options.new_row)
        if (
            inputs is not None
            and isinstance(view, FitCurve | FitMap)
            and not self.runner.options.hides("score")
        ):
            z = view.problem.data.predictor.scores(theta, inputs[:, None])
            x, y = (inputs[view.along], view.heights(z)) if isinstance(view, FitCurve) else inputs[:2]
            sketch.dots(x, y, colours().model, 11, "diamond", label=_("prediction"))
