"""What the panels of a descent share."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from costfit_gui.core.basics import Indices
from costfit_gui.core.kept import KeptRun, landmark_steps
from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.contained import contained
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import Dash
from costfit_gui.ui.drawing.viewport import Axis
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.words.language import _

KEPT_DASHES: tuple[Dash, ...] = ("solid", "dash", "dashdot", "dot")


class DescentPanel(Panel):
    """It draws the runner's frame whenever that changes and it is on screen."""

    manual_page = "explain"

    def __init__(self, session: Session, runner: Runner, title: str, purpose: str = "") -> None:
        super().__init__(session, title)
        self.runner = runner
        self.setWhatsThis(purpose)
        self._keys: dict[str, tuple[object, ...]] = {}
        runner.frame_changed.connect(self.redraw)

    def draw(self, frame: Frame) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        """There is nothing to show, because the data or settings were refused."""
        raise NotImplementedError

    @Slot()
    def redraw(self) -> None:
        if not self.isVisible():
            return
        if self.runner.frame:
            self.draw(self.runner.frame)
        else:
            self._keys.clear()
            self.clear()

    @contained
    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    @contained
    def resizeEvent(self, event: QResizeEvent) -> None:
        self.redraw()

    def has_changed(self, part: str, *key: object) -> bool:
        """Whether what `part` depends on differs from the last time that this was asked."""
        changed = self._keys.get(part) != key
        self._keys[part] = key
        return changed

    def add_switch(self, menu: QMenu, text: str, option: str) -> None:
        action = menu.addAction(text)
        action.setCheckable(True)
        action.setChecked(getattr(self.runner.options, option))
        action.toggled.connect(lambda checked: self.runner.set_options(**{option: checked}))


def clear_plot(plot: Plot, x_label: str, y_label: str, message: str = "") -> None:
    sketch = Sketch()
    sketch.text(0.5, 0.5, message or _("Nothing to show yet"), colours().muted, (0.5, 0.5))
    plot.set_axes(Axis(x_label, 0, 1), Axis(y_label, 0, 1))
    plot.set_live(Sketch())
    plot.set_overlay(Sketch())
    plot.set_backdrop(sketch)


@dataclass(frozen=True)
class Overlay:
    run: KeptRun
    label: str
    colour: str
    dash: Dash
    count: int
    """How many of its recorded steps to show."""


def kept_style(index: int) -> tuple[str, Dash]:
    series = colours().series
    return series[index % len(series)], KEPT_DASHES[index % len(KEPT_DASHES)]


def kept_label(run: KeptRun, frame: Frame) -> str:
    name = _("WRONG: {mistake}").format(mistake=run.name) if run.run.mistake else run.name
    return _("{name} (older data)").format(name=name) if run.is_stale(frame.problem) else name


def overlays(frame: Frame) -> list[Overlay]:
    """Other runs, up to the step in view. At the end of this run, or with none, they show whole."""
    styled = [(run, *kept_style(index)) for index, run in enumerate(frame.kept)]
    if frame.right_run:
        styled.append((frame.right_run, colours().best, "solid"))
    return [
        Overlay(
            run,
            kept_label(run, frame),
            colour,
            dash,
            len(run.steps) if frame.is_at_end else run.count_until(frame.snapshot.step),
        )
        for run, colour, dash in styled
        if run.belongs_with(frame.problem)
    ]


@lru_cache(maxsize=4)
def steps_to_draw(last: int) -> Indices:
    """Enough steps for a curve on a linear or a log axis. Neighbours come in pairs, so a zigzag shows."""
    if last <= 600:
        return np.arange(last + 1)
    even = np.linspace(1, last, 120).astype(np.intp)
    return np.unique(np.concatenate([landmark_steps(last), even - 1, even]))


def run_colour(frame: Frame) -> str:
    return colours().error if frame.trace.run.mistake else colours().model


def run_label(frame: Frame, usual: str) -> str:
    return _("WRONG update") if frame.trace.run.mistake else usual
