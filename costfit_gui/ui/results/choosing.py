"""The cross-validated error against the degree or λ. A click picks that model."""

import numpy as np
from PySide6.QtCore import Qt, Slot

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.results.choosing import PENALTIES, SweptSetting
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.results.base import ResultsPanel
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import LiveLabel, column, row
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.words.language import _

NO_PENALTY = PENALTIES[0] / 10
"""λ = 0 is drawn at this place on the logarithmic axis."""


class ChoosingPanel(ResultsPanel):
    """Plots the training and cross-validated errors of models with other degrees or penalties."""

    name = "choosing"

    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            session.results_updater,
            _("Choose a model"),
            _("The cross-validated error against the degree or λ"),
        )
        self.plot, self.hint = self.new_plot(), LiveLabel("muted")
        self.setting_tabs = Segments(
            [("degree", _("Degree"), _("Compare degrees")), ("l2", _("Penalty λ"), _("Compare penalties"))]
        )
        self.setLayout(
            column(self.plot, row(self.setting_tabs, self.hint, grow=self.hint), grow=self.plot, spacing=1)
        )
        self._swept_setting: SweptSetting = "degree"
        self.setting_tabs.show_value(self._swept_setting)
        self.setting_tabs.edited.connect(self._set_swept_setting)
        self.plot.clicked.connect(self._pick)
        self.plot.key_pressed.connect(self._key)

    def applies(self) -> bool:
        return self.session.lab.model.kind.takes("degree")

    def refresh(self) -> None:
        """Draw the comparison even if the present model has no minimum, because another may have one."""
        results_updater = self.session.results_updater
        model = self.session.lab.model
        c = colours()
        sketch = Sketch()
        results_updater.compare(self._swept_setting)
        found, record = results_updater.candidates, results_updater.record
        x_label = _("degree") if self._swept_setting == "degree" else _("Penalty λ")
        y_label = (
            _("log loss")
            if model.has_classes
            else "RMSE" + (f" ({record.unit})" if record and record.unit else "")
        )
        is_busy = results_updater.is_comparing or (record is not None and not results_updater.is_settled)
        can_choose = bool(found) and not self.session.is_locked(SETTINGS["fit"][self._swept_setting])
        hint = _("Click a point to use that model.") if can_choose else ""
        self.hint.show_text(_("Comparing…") if is_busy else hint)
        if not found:
            self.plot.clear(
                x_label, y_label, _("Comparing…") if is_busy else _("This needs cross-validation.")
            )
            return
        x = self._places()
        training, validated = np.array([(each.training, each.validated) for each in found]).T
        top = min(validated.max(), max(validated[0], 3 * validated.min()))
        sketch.line(x, training, c.muted, 1.5, "dash", _("Training"))
        sketch.line(x, validated, c.test, 2, label=_("Cross-validated"))
        sketch.dots(x, validated, c.test, 7)
        is_cut = validated > top
        sketch.dots(x[is_cut], top, c.test, 8, "triangle", label=_("off the chart") if is_cut.any() else "")
        sketch.dots(x[validated.argmin()], validated.min(), c.best, 14, "star", label=_("least"))
        sketch.rule(
            c.model,
            x=max(getattr(model, self._swept_setting), NO_PENALTY),
            width=1.5,
            dash="dot",
            label=_("this model"),
        )
        across = Axis(x_label, x[0] - 0.4, x[-1] + 0.4, is_whole=True)
        if self._swept_setting == "l2":
            names = ((NO_PENALTY, "0"), *((each, shown(each)) for each in PENALTIES[::2]))
            across = Axis(x_label, NO_PENALTY / 2, 2 * PENALTIES[-1], is_log=True, names=names)
        self.plot.set_axes(across, Axis(y_label, *padded([training.min(), top], 0.1)))
        self.plot.set_backdrop(sketch)

    def _places(self) -> Floats:
        return np.array([max(each.value, NO_PENALTY) for each in self.session.results_updater.candidates])

    def _use(self, number: int) -> None:
        self.session.choose(
            SETTINGS["fit"][self._swept_setting], self.session.results_updater.candidates[number].value
        )

    def _nearest(self, x: float) -> int:
        axis = self.plot.x_axis
        return int(np.argmin(np.abs(axis.scaled(self._places()) - axis.scaled(x))))

    @Slot(object)
    def _set_swept_setting(self, swept_setting: SweptSetting) -> None:
        self._swept_setting = swept_setting
        self.redraw()

    @Slot(Pointer)
    def _pick(self, pointer: Pointer) -> None:
        if self.session.results_updater.candidates:
            self._use(self._nearest(pointer.x))

    @Slot(int)
    def _key(self, key: int) -> None:
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and (
            count := len(self.session.results_updater.candidates)
        ):
            now = self._nearest(max(getattr(self.session.lab.model, self._swept_setting), NO_PENALTY))
            self._use(min(max(now + (1 if key == Qt.Key.Key_Right else -1), 0), count - 1))
