"""The learning rate: a log slider with the limit marked on it, and a field."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.digits import shown
from costfit_gui.state.running.runner import Runner
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, label, row, tool_button
from costfit_gui.ui.widgets.fields import NumberField
from costfit_gui.ui.widgets.sliders import Slider
from costfit_gui.words.language import _

ALPHA_RANGE = 1e-12, 1e3
"""The slider reaches from the tiny α that unscaled inputs need to the large α that a flat cost allows."""


class AlphaField(QWidget):
    """A slider and a field for the learning rate. Its value is None while α is automatic."""

    edited = Signal(object)
    gesture = Signal(bool)
    refused = Signal(str)

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._value: float | None = None
        self._shown: object = None
        self.slider, self.field = Slider(*ALPHA_RANGE, 450, log=True), NumberField(8, optional=True)
        self.automatic = tool_button(
            _("Auto"), _("Let costfit choose α for this data"), self._toggle_automatic, "tab"
        )
        self.note = LiveLabel("muted")
        for widget in (self.slider, self.field):
            describe(
                widget,
                _("Learning rate α"),
                _("How far each step moves. The red mark on the slider is the limit for α."),
            )
            widget.edited.connect(self.edited)
        self.slider.gesture.connect(self.gesture)
        self.field.refused.connect(self.refused)
        heading = row(label(_("Learning rate α")), self.field, self.automatic, grow=self.field, spacing=4)
        self.setLayout(column(heading, self.slider, self.note, spacing=0))
        runner.frame_changed.connect(self._follow_frame)

    def show_value(self, value: float | None) -> None:
        self._value, frame = value, self._runner.frame
        alpha = frame.trace.update.alpha if value is None and frame else value
        self.automatic.setChecked(value is None)
        self.field.show_value(alpha)
        if alpha is not None:
            self.slider.show_value(alpha)
        limit = (
            stability_limit(frame.problem, frame.trace.run)
            if frame and not self._runner.options.hides("limit")
            else None
        )
        self.slider.set_mark(limit.alpha if limit else None)
        notes = []
        if frame and frame.trace.run.earlier_alphas:
            notes.append(
                _("From step {step}.").format(step=f"{frame.trace.run.earlier_alphas[-1].until_step:,}")
            )
        if limit:
            text = _("Diverges above {value}.") if limit.is_exact else _("Safe up to {value}.")
            notes.append(text.format(value=shown(limit.alpha)))
        self.note.show_text(" ".join(notes))

    @Slot()
    def _follow_frame(self) -> None:
        update = self._runner.frame.trace.update if self._runner.frame else None
        if (state := (update, self._runner.options.hides("limit"))) != self._shown:
            self._shown = state
            self.show_value(self._value)

    def _toggle_automatic(self) -> None:
        frame = self._runner.frame
        self.edited.emit(frame.trace.update.alpha if self._value is None and frame else None)
