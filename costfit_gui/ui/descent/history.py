"""J per iteration, or the parameters, or the length of each step."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.core.arrays import Floats, Indices, log_spaced
from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import (
    DescentPanel,
    kept_style,
    overlays,
    run_colour,
    run_label,
    steps_to_draw,
)
from costfit_gui.ui.descent.history_axes import RUNAWAY, readable_scales, step_axis, value_axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import Dash
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, add_checkable, column, tool_button
from costfit_gui.ui.widgets.fields import CheckBox, Segments
from costfit_gui.words.language import N_, _
from costfit_gui.words.models import words_of
from costfit_gui.words.results.scores import HELD_OUT_COSTS

MOST_PARAMETERS = 6
FEWEST_HELD_OUT_STEPS, HELD_OUT_NUMBERS = 30, 15_000_000
"""A held-out curve has fewer steps where it would touch more numbers than this, and so stall the window."""
HELD_OUT_DASHES: dict[HeldOutSet, Dash] = {"validation": "dashdot", "test": "dash"}


class HistoryPanel(DescentPanel):
    """Plots J, the parameters or the step length against the step. A click goes to that step."""

    name = "history"
    heading = N_("Per iteration")
    manual_page = "fit"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.plot, self.readout = self.new_plot(_("J per iteration")), LiveLabel("title")
        self.quantity = Segments(
            [
                ("cost", "J", _("The cost at each step")),
                ("parameters", "w, b", _("The parameters at each step")),
                ("step_length", _("Step length"), _("How far each step moves the parameters")),
            ]
        )
        self.log = CheckBox(_("Log"))
        self.log.setToolTip(_("A logarithmic vertical axis"))
        self.stop_there = tool_button(
            _("Early stopping"),
            _("Early stopping keeps the parameters of the step with the least validation J"),
            self._go_to_least_validation,
        )
        self.tools, self.printed = [self.quantity, self.log, self.stop_there], [self.readout, self.plot]
        self.setLayout(column(self.readout, self.plot, grow=self.plot, spacing=1))
        self.stop_there.hide()
        self._hovered: float | None = None
        self._options = runner.options
        self._held_out: dict[HeldOutSet, tuple[Indices, Floats]] = {}
        self._others: list[tuple[Indices, Floats]] = []
        self._whole: Floats = np.empty(0)
        self.quantity.edited.connect(lambda chosen: runner.set_options(history=chosen))
        self.log.edited.connect(lambda checked: runner.set_options(log_cost=checked))
        self.plot.hovered.connect(self._hover)
        self.plot.clicked.connect(self._seek)

    def fill_menu(self, menu: QMenu) -> None:
        text, is_log = _("Logarithmic step axis"), bool(self._options.log_steps)
        add_checkable(menu, text, is_log, lambda checked: self.runner.set_options(log_steps=checked))
        menu.addAction(
            _("Let the run choose the scales"), lambda: self.runner.set_options(log_cost=None, log_steps=None)
        )

    def clear(self) -> None:
        self.readout.show_text("")
        self.stop_there.hide()
        self.plot.clear(_("step"), _("cost J"))

    def draw(self, frame: Frame) -> None:
        options, snapshot, c = self._with_scales(frame), frame.snapshot, colours()
        self.quantity.show_value(options.history)
        self.quantity.buttons["parameters"].setText(
            _(words_of(data.spec).parameters_title)
            if (data := frame.problem.data)
            else ", ".join(frame.problem.names)[:20]
        )
        self.log.show_value(bool(options.log_cost))
        self.log.setEnabled(options.history != "parameters")
        steps = self._steps(frame, snapshot.step)
        series = self._series(frame, steps)
        if self.has_changed("overlay", overlays(frame), options):
            self._draw_other_runs(frame)
        live, others = Sketch(), list(self._others)
        if options.history == "cost":
            others += self._draw_held_out(live, frame)
        self._offer_early_stop(frame)
        for index, (name, values) in enumerate(series.items()):
            colour, dash = kept_style(index - 1) if index else (run_colour(frame), "solid")
            live.line(self._across(steps), values, colour, 2, dash, name)
            if snapshot.step <= 30:
                live.dots(self._across(steps), values, colour, 5)
            live.dots(self._across(steps[-1:]), values[-1], colour, 9)
        self._draw_hover(live, frame)

        floor = self._floor(frame)
        values = np.concatenate([*series.values(), [] if floor is None else [floor], self._whole_run(frame)])
        self.plot.set_axes(step_axis(frame, options, others), value_axis(frame, options, values, others))
        if self.has_changed("backdrop", floor):
            backdrop = Sketch()
            if floor is not None:
                is_searched = frame.problem.data and frame.problem.data.searched_rank is not None
                text = _("best found, J = {value}") if is_searched else _("minimum, J = {value}")
                backdrop.rule(c.best, y=floor, width=1.5, label=text.format(value=shown(floor)))
            self.plot.set_backdrop(backdrop)
        self.plot.set_live(live)
        text = f"J = {shown(snapshot.cost)}"
        for name, cost in snapshot.held_out_costs.items():
            text += f"    {_(HELD_OUT_COSTS[name])} = {shown(cost)}"
        self.readout.show_text("" if options.hides("cost-value") else text)

    def _steps(self, frame: Frame, last: int) -> Indices:
        """Return the steps to draw. A very long run does not store the parameters of every step."""
        steps = steps_to_draw(last)
        return frame.trace.at_hand(steps) if self.runner.options.history == "parameters" else steps

    def _with_scales(self, frame: Frame) -> ViewOptions:
        """Return the view options with log scales chosen from the whole run, so that they hold still."""
        options, trace = self.runner.options, frame.trace
        if self.has_changed("scales", frame.milestone, options, frame.kept):
            steps = self._steps(frame, trace.steps)
            series = np.array(list(self._series(frame, steps).values()))
            curves = [(steps, (np.abs(series) if options.history == "parameters" else series).max(axis=0))]
            others = (
                self._kept_series(each.run) for each in overlays(frame) if each.run.status == "converged"
            )
            longest = max([*curves, *filter(None, others)], key=lambda curve: curve[0].max(initial=0))
            log_cost, log_steps = readable_scales(*longest)
            log_cost &= options.history != "parameters"
            log_steps |= len(frame.kept) > 1 and longest[0][-1] > 30 * min(
                max(each.steps[-1], 1) for each in frame.kept
            )
            if frame.verdict and (least := frame.verdict.least_validation):
                log_steps |= trace.steps > 30 * max(least[0], 1)
            self._options = replace(
                options,
                log_cost=log_cost if options.log_cost is None else options.log_cost,
                log_steps=log_steps if options.log_steps is None else options.log_steps,
            )
        return self._options

    def _draw_other_runs(self, frame: Frame) -> None:
        sketch, self._others = Sketch(), []
        for overlay in overlays(frame):
            if not overlay.run.is_exact and (kept := self._kept_series(overlay.run)):
                is_shown = kept[0] <= overlay.run.steps[overlay.count - 1]
                x, y = kept[0][is_shown], kept[1][is_shown]
                sketch.line(self._across(x), y, overlay.colour, 1.5, overlay.dash, overlay.label)
                self._others.append((x, y))
        self.plot.set_overlay(sketch)

    def _across(self, steps: Indices) -> Floats:
        """Return the x of each step. A log axis has no place for step 0, so that is at its left edge."""
        return np.maximum(steps, 0.5 if self._options.log_steps else 0.0)

    def _floor(self, frame: Frame) -> float | None:
        options, optimum = self.runner.options, frame.problem.optimum
        if optimum is None or options.history != "cost" or options.hides("minimum"):
            return None
        return optimum.cost if optimum.cost > frame.problem.zero_cost else 0.0

    @np.errstate(all="ignore")
    def _series(self, frame: Frame, steps: Indices) -> dict[str, Floats]:
        trace, names = frame.trace, frame.problem.names
        match self.runner.options.history:
            case "cost":
                has_penalty = frame.problem.data and frame.problem.data.rows.penalty
                training = _("training J, with penalty") if has_penalty else _("training J")
                usual = training if frame.snapshot.held_out_costs else "J"
                return {run_label(frame, usual): trace.costs[steps]}
            case "parameters":
                chosen = range(len(names)) if len(names) <= MOST_PARAMETERS else self.runner.pair
                return {names[index]: trace.thetas[steps, index] for index in chosen}
            case "step_length":
                lengths = trace.step_lengths(steps)
                if steps[-1] == frame.snapshot.step:
                    lengths[-1] = np.linalg.norm(frame.snapshot.next_state[0] - trace.thetas[steps[-1]])
                return {run_label(frame, _("step length")): lengths}

    @np.errstate(all="ignore")
    def _kept_series(self, run: KeptRun) -> tuple[Indices, Floats] | None:
        steps, thetas, costs = run.arrays
        match self.runner.options.history:
            case "cost":
                return steps, costs
            case "step_length" if run.network is None:
                is_single = np.diff(steps) == 1
                return steps[:-1][is_single], np.linalg.norm(np.diff(thetas, axis=0), axis=1)[is_single]
        return None

    @np.errstate(all="ignore")
    def _draw_held_out(self, sketch: Sketch, frame: Frame) -> list[tuple[Indices, Floats]]:
        """Draw J on each held-out set up to the step in view, and return those curves.

        They are computed again only when a running trace has doubled or ended.
        """
        trace, snapshot, curves = frame.trace, frame.snapshot, []
        if frame.problem.data and self.has_changed("held out", frame.milestone):
            steps, costs = steps_to_draw(trace.steps), frame.problem.data.drawn_held_out_costs
            most = max(
                FEWEST_HELD_OUT_STEPS, HELD_OUT_NUMBERS // max([1, *(each.size for each in costs.values())])
            )
            steps = trace.at_hand(steps if len(steps) <= most else log_spaced(trace.steps, most))
            self._held_out = {name: (steps, cost.values(trace.thetas[steps])) for name, cost in costs.items()}
        for name, cost in snapshot.held_out_costs.items():
            (x, y), colour = self._held_out[name], getattr(colours(), name)
            x, y = np.append(x[x < snapshot.step], snapshot.step), np.append(y[x < snapshot.step], cost)
            sketch.line(self._across(x), y, colour, 2, HELD_OUT_DASHES[name], _(HELD_OUT_COSTS[name]))
            sketch.dots(self._across(x[-1:]), cost, colour, 8, hollow=True)
            curves.append((x, y))
        if least := self._least_validation(frame):
            step, cost = least
            label = _("least validation J, step {step}").format(step=f"{step:,}")
            sketch.dots(self._across(np.array([step])), cost, colours().validation, 14, "star", label=label)
        return curves

    def _least_validation(self, frame: Frame | None) -> tuple[int, float] | None:
        """Return the step with the least validation J and that J, once the run has been seen to its end."""
        is_known = self.runner.has_seen_end and not self.runner.options.hides("verdict")
        return frame.verdict.least_validation if frame and frame.verdict and is_known else None

    def _offer_early_stop(self, frame: Frame) -> None:
        least = self._least_validation(frame)
        self.stop_there.setVisible(least is not None and least[0] < frame.trace.steps)
        if least:
            self.stop_there.setText(_("Go to step {step}").format(step=f"{least[0]:,}"))

    def _go_to_least_validation(self) -> None:
        if least := self._least_validation(self.runner.frame):
            self.runner.go_to(least[0])

    def _whole_run(self, frame: Frame) -> Floats:
        """Return all of a finished run's values unless it ran off, so that the axis holds still."""
        if frame.verdict is None or frame.verdict.status in RUNAWAY:
            return np.empty(0)
        if self.has_changed("whole", frame.trace, self.runner.options.history, self.runner.options.pair):
            self._whole = np.concatenate(
                list(self._series(frame, self._steps(frame, frame.trace.steps)).values())
            )
        return self._whole

    def _draw_hover(self, sketch: Sketch, frame: Frame) -> None:
        if self._hovered is None or self.is_still or self.runner.options.hides("cost-value"):
            return
        step = np.array([min(max(round(self._hovered), 0), frame.snapshot.step)])
        if self.runner.options.history == "parameters":
            step = frame.trace.at_hand(step)[:1]
        series = self._series(frame, step)
        if self.runner.options.history == "cost":
            series = dict.fromkeys(series, frame.trace.exact_costs(slice(step[0], step[0] + 1)))
        lines = [f"{name} = {shown(values[0], 10)}" for name, values in series.items()]
        x, first = float(self._across(step)[0]), float(next(iter(series.values()))[0])
        sketch.rule(colours().muted, x=x, dash="dot")
        sketch.dots(x, first, colours().text, 11, "ring")
        text = "\n".join([_("step {step}").format(step=f"{step[0]:,}"), *lines])
        sketch.text(x, self.plot.view.y_range[1], text, colours().text, (0, 0))

    @Slot(object)
    def _hover(self, pointer: Pointer | None) -> None:
        self._hovered = pointer.x if pointer else None
        self.redraw()

    @Slot(Pointer)
    def _seek(self, pointer: Pointer) -> None:
        if self.runner.has_run:
            self.runner.go_to(round(pointer.x))
