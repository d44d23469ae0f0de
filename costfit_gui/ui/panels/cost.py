"""The cost over the parameters, with the path of the run on it. A click sets the start."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu

from costfit_gui.core.basics import Floats, Indices
from costfit_gui.core.digits import shown
from costfit_gui.core.experiments import UNSETTLED, basins_of
from costfit_gui.core.functions import Function
from costfit_gui.core.landscape import Grid, Slice, grid_of, ranges_for, with_aspect
from costfit_gui.core.regression import Regression
from costfit_gui.state.jobs import Job
from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.contours import contour_map
from costfit_gui.ui.drawing.plot import Plot, Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.surface import SCREEN_AXES, surface_sketch
from costfit_gui.ui.drawing.viewport import steady, zoomed
from costfit_gui.ui.panels.base import DescentPanel, clear_plot, overlays
from costfit_gui.ui.panels.cost_views import CostView, CurveView, MapView, SurfaceView, Window, parameter_axes
from costfit_gui.ui.theme import colours, faded
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, tool_button
from costfit_gui.ui.widgets.fields import Choice, Segments
from costfit_gui.words.language import _

INSTANT_COST_SIZE = 400
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class CostPanel(DescentPanel):
    name = "cost"
    manual_page = "fit"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner, _("Cost"))
        self.plot, self.hint = Plot(_("The cost over the parameters")), LiveLabel("muted")
        self.kind = Segments(
            [
                ("curve", "J(w)", _("J over one parameter, with its tangent")),
                ("contour", _("Contour"), _("J over two parameters, as a map")),
                ("surface", _("3-D"), _("J over two parameters, as a surface that you can turn")),
            ]
        )
        self.choices = Choice(), Choice()
        self.reset_zoom = tool_button(
            _("Reset zoom"), _("Fit the ranges to the problem again"), self._reset_zoom
        )
        self.tools = [self.kind, *self.choices, self.reset_zoom]
        for choice, name in zip(self.choices, (_("Parameter across"), _("Parameter up")), strict=True):
            describe(choice, name)
            choice.edited.connect(self._choose_pair)
        for widget in self.tools[1:]:
            widget.hide()
        self.setLayout(column(self.plot, self.hint, grow=self.plot, spacing=1))
        self.window_in_view: Window | None = None
        self.view: CostView | None = None
        self._grid: tuple[Window, Grid] | None = None
        self._basins: Indices | None = None
        self._turn, self._tilt = -0.65, 0.5
        self._last_pixel = QPointF()
        self._grid_job, self._basin_job = Job(self, grace_ms=100), Job(self)
        self.kind.edited.connect(lambda chosen: runner.set_options(cost_view=chosen))
        self.plot.pressed.connect(self._press)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(self._release)
        self.plot.wheeled.connect(self._zoom)
        self.plot.key_pressed.connect(self._key)

    def fill_menu(self, menu: QMenu) -> None:
        if self.runner.bench == "function":
            self.add_switch(menu, _("Colour by where each start ends"), "basins")
        menu.addAction(_("Clear tries and trails"), self.runner.clear_marks)

    def clear(self) -> None:
        self.window_in_view = self.view = self._grid = None
        self.hint.show_text("")
        clear_plot(self.plot, "w", _("cost J"))

    def draw(self, frame: Frame) -> None:
        options, names = self.runner.options, frame.problem.names
        kind = "curve" if len(names) == 1 or options.hide_curve else options.cost_view
        free = list(self.runner.pair[: 1 if kind == "curve" else 2])
        if self.has_changed("tools", names, kind, free, options.hide_curve):
            self._show_tools(names, kind, free)
        window = self._update_window(frame, free, self._aspect(frame) if kind == "contour" else None)
        self._update_basins(frame, window)
        if kind != "curve" and self.has_changed("grid", window):
            self._compute_grid(window)
        grid = self._grid[1] if self._grid and self._grid[0] is window else None
        if kind != "curve" and grid is None:
            self.view = None
            self.plot.set_live(Sketch())
            self.plot.set_overlay(Sketch())
            return
        if (
            self.has_changed("backdrop", window, kind, self._turn, self._tilt, id(self._basins))
            or not self.view
        ):
            self.view = self._draw_backdrop(frame, window, kind, grid)
        if self.has_changed("overlay", self.view, frame.problem, overlays(frame), self.runner.trails):
            self.plot.set_overlay(self.view.other_runs(frame, self.runner))
        self.plot.set_live(self.view.live(frame, self.runner))
        self.hint.show_text(self._hint(frame, kind))

    def _show_tools(self, names: tuple[str, ...], kind: str, free: list[int]) -> None:
        self.kind.show_value(kind)
        for other in ("contour", "surface"):
            self.kind.buttons[other].setEnabled(len(names) > 1 and not self.runner.options.hide_curve)
        for which, choice in enumerate(self.choices):
            choice.setVisible(which < len(free) < len(names))
            choice.set_options([((which, index), name) for index, name in enumerate(names)])
            choice.show_value((which, self.runner.pair[which]))

    def _aspect(self, frame: Frame) -> float | None:
        """Scaled parameters share one unit, so they get equal scales, and a round bowl looks round."""
        if not (isinstance(frame.problem, Regression) and frame.problem.spec.scaled):
            return None
        return round(self.plot.usual_aspect(), 2)

    def _update_window(self, frame: Frame, free: list[int], aspect: float | None) -> Window:
        """The ranges stay as they are for as long as they show what matters."""
        problem, trace, old = frame.problem, frame.trace, self.window_in_view
        start = trace.thetas[0]
        has_tame_end = frame.verdict and frame.verdict.status in ("converged", "unfinished", "no_minimum")
        end = (
            trace.thetas[-1]
            if has_tame_end and trace.ending != "overflow" and not trace.run.mistake
            else start
        )
        anchor = problem.optimum.nearest_to(start).theta if problem.optimum else end
        places = np.array([start, anchor])
        is_new_problem = self.has_changed("problem", problem, free)
        is_new_slice = self.has_changed(
            "slice", [] if problem.optimum or len(free) == 1 else np.delete(anchor, free).tolist()
        )
        is_new_shape = self.has_changed("shape", aspect)
        is_zoomed = not self.reset_zoom.isHidden()
        if (
            old
            and not (is_new_problem or is_new_slice or is_new_shape)
            and (is_zoomed or old.holds(places).all())
        ):
            return old
        cost = Slice(problem.sketch, anchor, free)
        ranges = ranges_for(problem, cost, places)
        axes = parameter_axes(frame, free, with_aspect(ranges, aspect))
        old = None if is_new_shape else old
        if (
            old
            and not isinstance(problem, Function)
            and [a.label for a in old.axes] == [a.label for a in axes]
        ):
            # While points are dragged, the bowl should move and the axes should not.
            spans = [steady(was.span, axis.span, slack=0.2) for was, axis in zip(old.axes, axes, strict=True)]
            if Window(cost, np.array(spans), axes).holds(places).all():
                ranges = np.array(spans)
        ranges = with_aspect(ranges, aspect)
        self.reset_zoom.hide()
        self.window_in_view = Window(cost, ranges, parameter_axes(frame, free, ranges))
        return self.window_in_view

    def _compute_grid(self, window: Window) -> None:
        count = 97 if window.cost.size < 60 else 49
        if window.cost.size <= INSTANT_COST_SIZE or self.is_still:
            self._grid_job.cancel()
            self._grid = window, grid_of(window.cost, window.ranges, count)
            return

        def accept(grid: Grid) -> None:
            self._grid = window, grid
            self.redraw()

        self._grid_job.start(lambda task: grid_of(window.cost, window.ranges, count, task.checkpoint), accept)

    def _update_basins(self, frame: Frame, window: Window) -> None:
        problem, run = frame.problem, frame.trace.run
        is_wanted = (
            self.runner.options.basins
            and len(window.ranges) == len(problem.names)
            and window.cost.free[0] == 0
        )
        if self.has_changed("basins", is_wanted and window, run.alpha, run.optimizer, run.steps):
            self._basins = None
            self._basin_job.cancel()
            if is_wanted and isinstance(problem, Function):
                self._basin_job.start(
                    lambda task: basins_of(problem, run, window.ranges, task.checkpoint), self._accept_basins
                )

    def _accept_basins(self, basins: Indices) -> None:
        self._basins = basins
        self.redraw()

    def _draw_backdrop(self, frame: Frame, window: Window, kind: str, grid: Grid | None) -> CostView:
        view: CostView
        if grid is None or kind == "curve":
            view = CurveView(window)
            self.plot.set_axes(window.axes[0], view.heights(frame.trace.thetas[0]))
            self.plot.set_backdrop(self._basin_sketch())
        elif kind == "contour":
            view = MapView(window)
            self.plot.set_axes(*window.axes)
            self.plot.set_backdrop(self._basin_sketch().then(contour_map(grid, shaded=self._basins is None)))
        else:
            view = SurfaceView(window, grid, self._turn, self._tilt)
            self.plot.set_axes(*SCREEN_AXES, visible=False)
            self.plot.set_backdrop(surface_sketch(grid, view.camera))
        return view

    def _basin_sketch(self) -> Sketch:
        sketch, c = Sketch(), colours()
        if self._basins is not None:
            # Turning by the golden angle keeps any number of hues apart.
            count = max(int(self._basins.max()) + 1, 1)
            hues = [
                QColor.fromHslF((0.58 + 0.382 * n) % 1, 0.6, 0.42 + 0.2 * (n % 2), 0.3) for n in range(count)
            ]
            table = np.array([hue.getRgb() for hue in (*hues, faded(c.card, 0))], dtype=np.uint8)
            rgba = table[np.where(self._basins == UNSETTLED, count, self._basins)]
            sketch.image(rgba, self.plot.x_axis.span, self.plot.y_axis.span, smooth=False)
            sketch.key(_("one colour for each valley"), hues[0], "area")
        return sketch

    @property
    def _is_start_locked(self) -> bool:
        return ("start" if self.runner.bench == "fit" else "function.start") in self.session.locked

    def _hint(self, frame: Frame, kind: str) -> str:
        problem, pair = frame.problem, self.runner.pair
        if kind == "curve" and len(problem.names) == 2:
            values = {"name": problem.names[pair[1]], "value": shown(frame.snapshot.theta[pair[1]])}
            return _("A slice at this step’s {name} = {value}").format(**values)
        if kind == "curve" and len(problem.names) > 2:
            return _("A slice: the other parameters are as at this step")
        if len(problem.names) > 2:
            if problem.optimum:
                return _("A slice: the other parameters are held at the minimum")
            return _("A slice: the other parameters are as at the end of the run")
        if self.is_still:
            return ""
        if kind == "surface":
            return _("Drag to turn the surface")
        if self._is_start_locked:
            return ""
        return (
            _("Click to drop a start")
            if self.runner.bench == "function"
            else _("Click or drag to set the start")
        )

    @Slot(object)
    def _choose_pair(self, chosen: tuple[int, int]) -> None:
        which, index = chosen
        pair = list(self.runner.pair)
        if pair[1 - which] == index:
            pair.reverse()
        pair[which] = index
        self.runner.set_options(pair=tuple(pair))

    def _set_start(self, place: Floats) -> None:
        frame, window, runner = self.runner.frame, self.window_in_view, self.runner
        if frame and window:
            start = frame.trace.thetas[0].copy()
            for index, value, (low, high) in zip(window.cost.free, place, window.ranges, strict=False):
                margin = 0.01 * (high - low)
                start[index] = round(
                    float(np.clip(value, low + margin, high - margin)),
                    2 - math.floor(math.log10((high - low) / 2)),
                )
            self.session.edit(
                _("Start"), lambda lab: lab.with_run(runner.bench, start=tuple((start + 0.0).tolist()))
            )

    def _rotate(self, turn: float, tilt: float) -> None:
        self._turn, self._tilt = self._turn + turn, min(max(self._tilt + tilt, 0.05), 1.25)
        self.redraw()

    @Slot(Pointer)
    def _press(self, pointer: Pointer) -> None:
        self._last_pixel = pointer.pixel
        if (
            pointer.button == Qt.MouseButton.LeftButton
            and self.view
            and not isinstance(self.view, SurfaceView)
        ):
            self.session.document.set_gesture(True)
            if self.runner.bench == "function" and not self._is_start_locked:
                self.runner.drop_start()
            self._drag(pointer)

    @Slot(Pointer)
    def _drag(self, pointer: Pointer) -> None:
        if isinstance(self.view, SurfaceView):
            move, self._last_pixel = pointer.pixel - self._last_pixel, pointer.pixel
            self._rotate(move.x() / 120, move.y() / 200)
        elif self.view:
            self._set_start(np.array([pointer.x, pointer.y]))

    @Slot(Pointer)
    def _release(self, _pointer: Pointer) -> None:
        self.session.document.set_gesture(False)

    @Slot(int)
    def _key(self, key: int) -> None:
        frame, window = self.runner.frame, self.window_in_view
        if key in ARROWS and frame and window:
            across, up = ARROWS[Qt.Key(key)]
            if isinstance(self.view, SurfaceView):
                self._rotate(0.12 * across, -0.08 * up)
            else:
                moves = np.array([across, up])[: len(window.ranges)] * np.ptp(window.ranges, axis=1) / 40
                self._set_start(frame.trace.thetas[0][window.cost.free] + moves)

    @Slot(Pointer)
    def _zoom(self, pointer: Pointer) -> None:
        frame, window = self.runner.frame, self.window_in_view
        if frame and window:
            centres = (
                window.ranges.mean(axis=1) if isinstance(self.view, SurfaceView) else (pointer.x, pointer.y)
            )
            ranges = np.array(
                [zoomed(axis.span, c, pointer.wheel) for axis, c in zip(window.axes, centres, strict=False)]
            )
            self.window_in_view = Window(window.cost, ranges, parameter_axes(frame, window.cost.free, ranges))
            self.reset_zoom.show()
            self.redraw()

    def _reset_zoom(self) -> None:
        self.window_in_view = None
        self.redraw()
