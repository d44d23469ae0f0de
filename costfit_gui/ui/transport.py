"""Run, stop and scrub, and under them the run's status with its fix."""

import math

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPushButton, QWidget

from costfit_gui.core.diagnosis import Fix
from costfit_gui.state.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, label, row
from costfit_gui.ui.widgets.fields import Choice
from costfit_gui.ui.widgets.media import media_button, media_icon
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.ui.widgets.sliders import Slider
from costfit_gui.words.language import _
from costfit_gui.words.runs import fix_label, status_sentence

KINDS = {
    "converged": "good",
    "unfinished": "warning",
    "oscillating": "warning",
    "diverged": "error",
    "no_minimum": "warning",
}
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 20.0)


class Transport(QWidget):
    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__()
        self._session, self._runner = session, runner
        playback = runner.playback
        self.run = QPushButton(_("Run"))
        self.run.setProperty("role", "primary")
        describe(self.run, _("Run"), _("Run gradient descent from the start (Ctrl+R)"))
        self.run.clicked.connect(lambda: runner.run())
        self.buttons = {
            "stop": media_button("stop", _("Stop (Ctrl+.)"), runner.stop),
            "first": media_button("first", _("Back to the start (Ctrl+F7)"), lambda: runner.go_to(0)),
            "back": media_button("back", _("One step back (F7)"), lambda: runner.go_to(playback.step - 1)),
            "play": media_button("play", _("Play or pause (F6)"), runner.toggle_play),
            "forward": media_button(
                "forward", _("One step forward (F8)"), lambda: runner.go_to(playback.step + 1)
            ),
            "last": media_button("last", _("Jump to the end (Ctrl+F8)"), lambda: runner.go_to(math.inf)),
        }
        self.scrubber = Slider(0, 1, 1000)
        self.scrubber.setSingleStep(10)
        describe(
            self.scrubber, _("Step"), _("Drag through the run. Early steps have more room than late ones.")
        )
        self.scrubber.edited.connect(playback.seek_fraction)
        self.position = LiveLabel()
        widest = _("step {step} of {total}").format(step="00,000,000", total="00,000,000")
        self.position.setMaximumWidth(self.fontMetrics().horizontalAdvance(widest))
        self.speed = Choice([(speed, f"{speed:g}×") for speed in SPEEDS])
        self.speed.setMinimumContentsLength(4)
        describe(self.speed, _("Speed"), _("How fast the run plays"))
        self.speed.show_value(playback.speed)
        self.speed.edited.connect(lambda speed: setattr(playback, "speed", speed))
        self.status = Banner()
        self.status.setMinimumHeight(self.run.sizeHint().height() + 4)
        self._status_of: object = None
        buttons = row(*self.buttons.values(), spacing=0)
        line = row(
            self.run,
            buttons,
            self.scrubber,
            self.position,
            label(_("Speed"), "muted"),
            self.speed,
            grow=self.scrubber,
        )
        line.setStretchFactor(self.position, 1)
        self.setLayout(column(line, self.status))
        runner.state_changed.connect(self._refresh)
        session.restrictions_changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        runner, playback, frame = self._runner, self._runner.playback, self._runner.frame
        step, is_playing = frame.snapshot.step if frame else 0, playback.is_playing
        can_advance = frame is not None and (
            not runner.has_run or runner.is_computing or step < playback.steps
        )
        enabled = {"stop": is_playing or (runner.has_run and runner.is_computing), "play": frame is not None}
        enabled |= {"first": step > 0, "back": step > 0, "forward": can_advance, "last": can_advance}
        for name, button in self.buttons.items():
            button.setEnabled(enabled[name])
        if self.buttons["play"].property("playing") != is_playing:
            self.buttons["play"].setProperty("playing", is_playing)
            self.buttons["play"].setIcon(media_icon("pause" if is_playing else "play"))
        self.run.setEnabled(not runner.refusal)
        self.scrubber.setEnabled(playback.steps > 0)
        self.scrubber.show_value(playback.fraction)
        text = _("step {step} of {total}") if runner.has_run else _("step {step}")
        self.position.show_text(text.format(step=f"{step:,}", total=f"{playback.steps:,}"))

        verdict = frame.verdict if frame and runner.has_seen_end and runner.has_run else None
        state = (
            runner.refusal,
            runner.options.hide_curve,
            self._session.locked,
            verdict,
            frame is None,
            runner.has_run,
            is_playing,
            runner.is_computing and runner.has_run,
        )
        if state != self._status_of:
            self._status_of = state
            if frame and verdict:
                fix = verdict.fix if verdict.fix and self._is_allowed(verdict.fix) else None
                buttons = ((fix_label(fix), lambda: self._apply(fix)),) if fix else ()
                self.status.show_message(
                    status_sentence(frame.trace, verdict), KINDS[verdict.status], buttons
                )
            else:
                self.status.show_message(
                    runner.refusal or self._progress(), "warning" if runner.refusal else "plain"
                )

    def _progress(self) -> str:
        runner = self._runner
        if runner.frame is None:
            return _("Preparing the data…")
        if not runner.has_run and runner.options.hide_curve:
            return _("Move the sliders to fit by hand.")
        if not runner.has_run:
            return _("Press Run to watch gradient descent.")
        return _("Descending…") if runner.playback.is_playing or runner.is_computing else _("Paused.")

    def _is_allowed(self, fix: Fix) -> bool:
        return self._session.allows(self._session.lab.with_fix(self._runner.bench, fix))

    def _apply(self, fix: Fix) -> None:
        if self._session.edit(fix_label(fix), lambda lab: lab.with_fix(self._runner.bench, fix)):
            self._runner.run()
