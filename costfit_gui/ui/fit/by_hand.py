"""Sliders for w and b. Each try leaves a dot on J(w), until the student sees the parabola."""

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout

from costfit_gui.core.digits import rounded, shown
from costfit_gui.core.models.equations.equation import MAX_PARAMETERS
from costfit_gui.core.models.landscape import Slice, ranges_around, ranges_for
from costfit_gui.settings.descent import START
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, label, scrolling, tool_button
from costfit_gui.ui.widgets.fields import CheckBox
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.ui.widgets.sliders import Slider, SliderField
from costfit_gui.words.language import N_, _
from costfit_gui.words.models import words_of
from costfit_gui.words.worked_step import parameter


class ByHandPanel(DescentPanel):
    """Lets the student set the parameters with sliders, and shows the resulting J."""

    name = "by_hand"
    heading = N_("By hand")
    purpose = N_("Fit with sliders, and discover the shape of J")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.sliders = [SliderField(Slider(0, 1, 100)) for _parameter in range(MAX_PARAMETERS)]
        self._names = [label() for _slider in self.sliders]
        self._chosen: list[int] = []
        grid = QGridLayout()
        for which, (name, slider) in enumerate(zip(self._names, self.sliders, strict=True)):
            grid.addWidget(name, which, 0)
            grid.addWidget(slider, which, 1)
            slider.edited.connect(lambda value, which=which: self._try(which, value))
            slider.gesture.connect(session.document.set_gesture)
            slider.refused.connect(session.refuse)
        self.readout = LiveLabel("title")
        self.reveal = CheckBox(_("Show the whole curve"))
        self.reveal.edited.connect(
            lambda checked: runner.set_options(hide_curve=not checked, cost_view="curve")
        )
        clear = tool_button(_("Clear tries"), _("Remove the dots from the cost curve"), runner.clear_marks)
        self.advice, self._curve_tools = label("", "muted", wrap=True), (self.reveal, clear)
        self.printed = [self.readout]
        self.setLayout(
            column(
                scrolling(
                    column(self.advice, grid, self.readout, Flow(self.reveal, clear, gap=12), None, spacing=8)
                )
            )
        )
        session.restrictions_changed.connect(self.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.runner.set_options(hide_curve=not self.reveal.isChecked())
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous() and self.window().isVisible():
            self.runner.set_options(hide_curve=False)

    def clear(self) -> None:
        self.readout.show_text("")
        for slider in self.sliders:
            slider.setEnabled(False)

    def draw(self, frame: Frame) -> None:
        problem = frame.problem
        pair = self._chosen = list(
            range(len(problem.names))
            if problem.data and words_of(problem.data.spec).has_slider_for_each_parameter
            else dict.fromkeys(self.runner.pair)
        )
        # A network's sliders follow its run, and stay still during the tries that come after it.
        has_moved = problem.is_trained and frame.snapshot.step > 0 and self.has_changed("step", frame)
        if self.has_changed("ranges", problem, pair) or has_moved:
            self.advice.setText(
                _("Make J as small as you can. Click a link of the network to set its weight here.")
                if problem.is_trained
                else _("Make J as small as you can. Each try leaves a dot on the cost curve.")
            )
            for tool in self._curve_tools:
                tool.setVisible(not problem.is_trained)
            anchor = problem.optimum.theta if problem.optimum else problem.default_start
            for index, slider, name in zip(pair, self.sliders, self._names, strict=False):
                (ends,) = (
                    ranges_around(frame.snapshot.theta[[index]])
                    if problem.is_trained
                    else ranges_for(problem, Slice(problem.drawn_cost, anchor, [index]), anchor[None])
                )
                # Off centre, or the middle of the slider would give the answer away.
                slider.slider.set_span(*(ends + np.ptp(ends) * np.array([0.01, -0.09])).tolist())
                symbol = problem.names[index]
                is_scaled = problem.data and problem.data.spec.scaled
                name.setText((_("{name} (scaled)") if is_scaled else "{name}").format(name=symbol))
                for widget in (slider.slider, slider.field):
                    describe(widget, symbol, _("Set {name} by hand").format(name=symbol))
        for which, (slider, name) in enumerate(zip(self.sliders, self._names, strict=True)):
            slider.setEnabled(not self.session.is_locked(START))
            slider.setVisible(which < len(pair))
            name.setVisible(which < len(pair))
            if which < len(pair):
                value = parameter(frame.snapshot, pair[which])
                slider.show_value(rounded(value) if frame.snapshot.step else value)
        text = f"J = {shown(frame.snapshot.cost)}"
        if self.runner.tries:
            text += "    " + _("your best: {value}").format(
                value=shown(min(each[-1] for each in self.runner.tries))
            )
        self.readout.show_text("" if self.runner.options.hides("cost-value") else text)

    def _try(self, which: int, value: float) -> None:
        runner = self.runner
        if runner.frame:
            wanted = self.session.lab.runs(runner.workspace).current.start
            theta = runner.frame.snapshot.theta.tolist()
            start = list(wanted) if wanted and len(wanted) == len(theta) and not runner.has_run else theta
            start[self._chosen[which]] = value
            runner.begin_try()
            self.session.choose(START, tuple(start))
