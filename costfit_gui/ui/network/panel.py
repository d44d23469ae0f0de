"""The picture of a network at the step in view: what each unit computes, and each link's weight."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QHideEvent

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.networks.kind import network_of
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.settings.network import HIDDEN
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Plot, Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.network.picture import Layout, Picture
from costfit_gui.ui.network.shape import ShapeEditor
from costfit_gui.ui.widgets.basic import LiveLabel, column
from costfit_gui.ui.widgets.fields import CheckBox
from costfit_gui.words.language import N_, _
from costfit_gui.words.models.network import RowPasses

TILE_POINTS = 24
STRONG_WEIGHT = 3.0
"""A weight of this size has the widest link, so that weights can be seen to grow."""
TABS_OF_A_WEIGHT = "rows", "by_hand"
"""These tabs follow the chosen weight, so a click on a link leaves them open."""
NEXT_KEYS: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_Right: 1}


class NetworkPanel(DescentPanel):
    """Draws the network. Pointing at a unit shows it in Fit, and a click on a link works out its slope."""

    name = "network"
    heading = N_("Network")
    purpose = N_("What each unit computes, and the weight of each link")
    manual_page = "networks"
    weight_chosen = Signal()

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.picture: Picture | None = None
        self._layout: Layout | None = None

    @classmethod
    def suits(cls, lab: Lab) -> bool:
        return lab.model.kind.is_trained

    @cached_property
    def plot(self) -> Plot:
        """The plot and the controls are made when they are first needed, to keep start-up light."""
        plot, self.readout, self.links = self.new_plot(), LiveLabel(), CheckBox(_("Gradient"))
        self.links.setToolTip(
            _("Show on each link the derivative of J with respect to its weight, instead of the weight")
        )
        self.shape = ShapeEditor(self.session, self.links)
        self.printed.append(self.readout)
        self.setLayout(column(self.shape, plot, self.readout, grow=plot, spacing=0))
        self.links.edited.connect(lambda is_on: self.runner.set_options(link_gradients=is_on))
        plot.hovered.connect(self._point)
        plot.clicked.connect(self._click)
        plot.key_pressed.connect(self._key)
        self.session.selection_changed.connect(self.redraw)
        self.session.restrictions_changed.connect(self.redraw)
        return plot

    def clear(self) -> None:
        self.picture = None
        self.plot.clear("", "")
        self.readout.show_text("")
        self.shape.refresh()

    def draw(self, frame: Frame) -> None:
        problem, snapshot, options = frame.problem, frame.snapshot, self.runner.options
        if not (has_rows(problem) and problem.is_trained):
            self.has_changed.forget()
            self.clear()
            return
        plot, network = self.plot, network_of(problem.data.predictor)
        if self.has_changed("layout", problem) or self._layout is None:
            self._layout = Layout(network, _labels(problem))
            plot.set_axes(Axis("", 0, 1), Axis("", 0, 1), network.sizes, visible=False)
            plot.set_backdrop(Sketch())
        if self.has_changed("shape", self.session.lab.model.hidden, self.session.is_locked(HIDDEN)):
            self.shape.refresh()
        hides_slopes = options.hides("slope") or options.hides("step")
        shows_gradient = options.link_gradients and not hides_slopes
        self.links.setEnabled(not hides_slopes)
        self.links.show_value(shows_gradient)
        position, chosen = self._position(problem), self.runner.pair[0]
        with np.errstate(all="ignore"):
            slopes = snapshot.gradient / np.abs(snapshot.gradient * network.is_weight).max()
        strengths = np.nan_to_num(slopes if shows_gradient else snapshot.theta / STRONG_WEIGHT).clip(-1, 1)
        self.picture = Picture(
            self._layout, strengths, _shades(problem, snapshot.theta, position), chosen, options.unit
        )
        sketch = self.picture.sketch("∂J/∂w" if shows_gradient else "w")
        passes, name = RowPasses(problem, snapshot.theta, position), problem.names[chosen]
        if network.sizes[0] > 2:
            sketch.key(_("shades: row {row}").format(row=passes.row_number), "transparent", "none")
        plot.set_live(sketch)
        if options.unit is not None and options.unit < network.sizes[0]:
            self.readout.show_text(
                f"{network.unit_symbols[options.unit]}: {self._layout.labels[0][options.unit]}"
            )
        elif hides_slopes:
            self.readout.show_text(f"{name} = {shown(snapshot.theta[chosen])}")
        else:
            rule = f"∂L/∂{name} = {passes.chain_rule(chosen)}"
            self.readout.show_text(_("Row {row}: {rule}").format(row=passes.row_number, rule=rule))

    def hideEvent(self, event: QHideEvent) -> None:
        if self.window().isVisible():
            self._point(None)

    def _position(self, problem: Fit) -> int:
        selected = self.session.selected_rows
        return problem.data.selection.training.position_from(int(selected[0]) if len(selected) else 0)

    @Slot(object)
    def _point(self, pointer: Pointer | None) -> None:
        tile = (
            self.picture.layout.tile_at(self.plot.view, pointer.pixel) if pointer and self.picture else None
        )
        if tile != self.runner.options.unit:
            self.runner.set_options(unit=tile)

    @Slot(Pointer)
    def _click(self, pointer: Pointer) -> None:
        if self.picture and (index := self.picture.parameter_at(self.plot.view, pointer.pixel)) is not None:
            self._choose(index)

    @Slot(int)
    def _key(self, key: int) -> None:
        if self.picture and key in NEXT_KEYS:
            self._choose((self.picture.chosen + NEXT_KEYS[key]) % len(self.picture.strengths))

    def _choose(self, index: int) -> None:
        """Work out this parameter. The one before it becomes the other axis of the slice."""
        first, second = self.runner.pair
        tab = self.runner.options.tab
        self.runner.set_options(
            pair=(index, second if index == first else first), tab=tab if tab in TABS_OF_A_WEIGHT else "step"
        )
        self.weight_chosen.emit()


def _labels(problem: Fit) -> tuple[tuple[str, ...], tuple[str, ...]]:
    selection = problem.data.selection
    outputs = selection.codings[-1].labels if problem.data.rows.outputs > 1 else ("f",)
    return tuple(isolated(each.name) for each in selection.inputs), tuple(map(isolated, outputs))


def _shades(problem: Fit, theta: Floats, position: int) -> Floats:
    """Returns each tile's shades: over the range of one or two inputs, or else for one training row."""
    selection, inputs = problem.data.selection, problem.data.selection.training.inputs[:, [position]]
    height = width = 1
    if len(inputs) <= 2:
        lines = [np.linspace(low, high, TILE_POINTS) for low, high in selection.input_ranges.T]
        inputs, width = np.reshape(np.meshgrid(*lines), (len(lines), -1)), TILE_POINTS
        height = inputs.shape[1] // width
    return (
        network_of(problem.data.predictor)
        .shades(theta, inputs, problem.data.loss.link)
        .reshape(-1, height, width)
    )
