"""A run as an animated GIF: its panels are drawn at one step after another, and encoded in the background."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QProgressBar, QWidget

from costfit_gui.files.export.gif import write_gif
from costfit_gui.state.jobs import Job, has_running_jobs
from costfit_gui.state.running.player import Player
from costfit_gui.state.session import Session
from costfit_gui.ui.figures.output import figure_image
from costfit_gui.ui.figures.parts import Caption, drawn_parts, on_paper, plots_of, style_for
from costfit_gui.ui.widgets.basic import label, push_button, row
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.ui.widgets.dialogs import Dialog, ask_save_path
from costfit_gui.ui.widgets.fields import CheckBox
from costfit_gui.words.language import _

MOST_FRAMES = 60
SECONDS, REST_MS = 6, 1500
WIDTH_CM, HEIGHT_CM = 12.0, 9.0
PIXELS_ACROSS = 1280


def can_move(panel: Panel) -> bool:
    return bool(plots_of(panel)) or panel.name == "step"


def frame_steps(player: Player) -> list[int]:
    """Return the steps to film: every early step, and then ever longer strides, as in playback."""
    last = player.playback.steps
    if player.workspace == "bias_variance":
        return list(range(min(last + 1, MOST_FRAMES // 3)))
    steps = [0]
    for step in np.geomspace(1, max(last, 1), min(last, MOST_FRAMES - 1)):
        steps.append(max(steps[-1] + 1, round(step)))
    return steps


class AnimationRecorder(QObject):
    """Draws panels at one step after another, and writes the frames as a GIF."""

    progressed = Signal(float)
    ended = Signal(str)
    """This signal carries the reason for a failure, or "" on success."""

    def __init__(self, player: Player, panels: Sequence[Panel], path: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._player, self._panels, self._path = player, panels, path
        self._steps = frame_steps(player)
        self._frames = list[Image.Image]()
        self._cursor = player.position
        self._job, self._timer = Job(self), QTimer(self, interval=1)
        self._timer.timeout.connect(self._record_frame)
        self._timer.start()
        self._styles = [replace(style_for(each), width=WIDTH_CM, height=HEIGHT_CM) for each in panels]
        self._on_paper = ExitStack()
        for panel, style in zip(panels, self._styles, strict=True):
            panel.setUpdatesEnabled(False)  # The screen would show it in the colours of paper.
            self._on_paper.callback(panel.setUpdatesEnabled, True)
            self._on_paper.enter_context(on_paper(panel, style))
        player.go_to(0)

    def cancel(self) -> None:
        self._job.cancel()
        self._stop()

    def _stop(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            self._player.go_to(self._cursor)
            self._on_paper.close()

    @Slot()
    def _record_frame(self) -> None:
        if has_running_jobs():
            return
        self._frames.append(self._picture())
        self.progressed.emit(0.9 * len(self._frames) / len(self._steps))
        if len(self._frames) < len(self._steps):
            self._player.go_to(self._steps[len(self._frames)])
            return
        self._stop()
        frames, path, self._frames = self._frames, self._path, []
        times = [*[min(500, 10 * round(100 * SECONDS / len(frames)))] * (len(frames) - 1), REST_MS]
        self._job.start(
            lambda worker: write_gif(path, frames, times, worker.checkpoint),
            lambda _nothing: self.ended.emit(""),
            failed=self.ended.emit,
        )

    def _picture(self) -> Image.Image:
        across = min(len(self._panels), 2 if len(self._panels) != 3 else 3)
        width = min(PIXELS_ACROSS // across, 900)
        height = round(width * HEIGHT_CM / WIDTH_CM)
        picture = Image.new("RGB", (across * width, math.ceil(len(self._panels) / across) * height), "white")
        is_set = self._player.workspace == "bias_variance"
        place = (_("training set {number}") if is_set else _("step {number}")).format(
            number=f"{self._player.position + is_set:,}"
        )
        for number, (panel, style) in enumerate(zip(self._panels, self._styles, strict=True)):
            parts = [
                Caption(f"{style.title or panel.title}, {place}", "muted"),
                *drawn_parts(panel, replace(style, title="")),
            ]
            image = figure_image(parts, style, width * 2.54 / WIDTH_CM)
            tile = Image.frombytes(
                "RGB", (image.width(), image.height()), bytes(image.constBits()), "raw", "BGRX"
            )
            tile.thumbnail((width + 2, height + 2))
            picture.paste(tile, (number % across * width, number // across * height))
        return picture


class AnimationDialog(Dialog):
    """Asks which panels go into the GIF, and shows the progress of recording it."""

    manual_page = "saving"

    def __init__(self, session: Session, panels: Sequence[Panel], name: str, parent: QWidget) -> None:
        super().__init__(parent, _("Animated GIF"))
        self._session, self._name = session, name
        self._recorder: AnimationRecorder | None = None
        self.boxes = {
            panel: CheckBox(panel.title)
            for panel in sorted(filter(can_move, panels), key=lambda each: each.name != "fit")
        }
        for panel, box in self.boxes.items():
            box.setChecked(panel.name in ("fit", "cost", "fan") or len(self.boxes) == 1)
        self.progress, self.problem = QProgressBar(textVisible=False), label("", "problem", wrap=True)
        self.save = push_button(_("&Save…"), clicked=self._save, role="primary", default=True)
        self.cancel = push_button(_("Cancel"), clicked=self.reject)
        self.finished.connect(self._stop)
        advice = label(
            _("Choose the panels. They play side by side, from the first step to the last."), wrap=True
        )
        buttons = row(None, self.cancel, self.save)
        self.set_contents(advice, *self.boxes.values(), self.progress, self.problem, buttons)

    @Slot()
    def _save(self) -> None:
        panels = [panel for panel, box in self.boxes.items() if box.isChecked()]
        self.problem.setText("" if panels else _("Tick at least one panel."))
        if panels and (path := ask_save_path(self, _("Export"), self._name, _("Animated GIF"))):
            self.save.setEnabled(False)
            self._name = path.name
            self._recorder = AnimationRecorder(self._session.player, panels, path, self)
            self._recorder.progressed.connect(self._show_progress)
            self._recorder.ended.connect(self._end)

    @Slot(float)
    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(100 * share))

    @Slot(str)
    def _end(self, problem: str) -> None:
        self.problem.setText(problem)
        self.save.setEnabled(True)
        if not problem:
            self._session.confirm("export", _("Exported “{file}”.").format(file=self._name))
            self.accept()

    @Slot()
    def _stop(self) -> None:
        if self._recorder:
            self._recorder.cancel()
