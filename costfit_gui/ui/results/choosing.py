"""The validation error against the degree, λ or the number of training rows. A click picks that model."""

import numpy as np
from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.results.choosing import MOST_SIZES, Candidate, SweptSetting, sweeps_of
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
from costfit_gui.ui.widgets.sheet import copy_sheets
from costfit_gui.words.language import _
from costfit_gui.words.results.curves import (
    SWEPT_NAMES,
    candidate_sheet,
    error_name,
    order_sentence,
    simpler_sentence,
    validated_title,
)

WIDE_RANGE = 9
"""Errors that differ by more than this factor need a log axis, or the small ones look alike."""
MOST_ABOVE, MOST_BELOW = 300, 30
"""A log axis ends at about these factors from the least validation error, so that its valley is clear."""


def _error_axis(name: str, training: Floats, validated: Floats, needed: float, may_be_log: bool) -> Axis:
    """Returns an axis that holds the least errors and `needed`. Far larger errors are off the chart."""
    least, most = validated.min(), max(validated.max(), needed)
    low = min(training.min(), least)
    if may_be_log and 0 < WIDE_RANGE * least < most:
        ends = np.log10([max(low, least / MOST_BELOW), min(most, max(needed, MOST_ABOVE * least))])
        bottom, top = padded(ends, 0.1)
        return Axis(_("{axis} (log scale)").format(axis=name), 10**bottom, 10**top, is_log=True)
    top = max(min(most, max(needed, WIDE_RANGE * least)), min(training.max(), WIDE_RANGE * least))
    return Axis(name, *padded([low, top], 0.1))


class ChoosingPanel(ResultsPanel):
    """Plots the training and validation errors of models with other degrees, penalties or numbers of rows."""

    name = "choosing"
    manual_page = "models"
    shows_groups = False

    def __init__(self, session: Session) -> None:
        super().__init__(
            session,
            session.results_updater,
            _("Choose a model"),
            _("The validation error against the degree, λ or the number of training rows"),
        )
        self.plot, self.hint = self.new_plot(), LiveLabel("muted")
        self.hint.set_line_count(2)
        self.setting_tabs = Segments(
            [
                ("degree", _("Degree"), _("Compare degrees")),
                ("l2", "L2", _("Compare L2 penalties")),
                ("l1", "L1", _("Compare L1 penalties")),
                ("rows", _("Learning curve"), _("Compare numbers of training rows")),
            ]
        )
        self.setLayout(
            column(self.plot, row(self.setting_tabs, self.hint, grow=self.hint), grow=self.plot, spacing=1)
        )
        self._runner, self._advice = session.runners["fit"], ""
        self.setting_tabs.edited.connect(lambda name: self._runner.set_options(curve=name))
        self._runner.frame_changed.connect(self._follow_option)
        self.plot.clicked.connect(self._pick)
        self.plot.hovered.connect(self._read_out)
        self.plot.key_pressed.connect(self._key)

    @property
    def _swept(self) -> SweptSetting:
        possible = sweeps_of(self.session.lab.model)
        return self._runner.options.curve if self._runner.options.curve in possible else possible[0]

    @property
    def _found(self) -> list[Candidate]:
        return self.session.results_updater.candidates.points

    @property
    def _problem(self) -> Fit | None:
        return self.source.results.problem if self.source.results else None

    def fill_menu(self, menu: QMenu) -> None:
        if self._found and (problem := self._problem):
            sheet = candidate_sheet(problem, self._swept, self._found)
            menu.addAction(_("Copy the numbers"), self.session.unless_withheld(lambda: copy_sheets([sheet])))

    def refresh(self) -> None:
        """Draw the comparison even if the present model has no minimum, because another may have one."""
        updater, swept, problem = self.session.results_updater, self._swept, self._problem
        for name, button in self.setting_tabs.buttons.items():
            button.setVisible(name in sweeps_of(self.session.lab.model))
        self.setting_tabs.show_value(swept)
        updater.compare(swept)
        is_busy = updater.candidates.is_busy or (problem is not None and not updater.is_settled)
        self._advice = ""
        if is_busy:
            self._advice = _("Comparing…")
        elif self._found and problem and problem.data.training and not problem.data.training.step:
            self._advice = _("These networks are at step 0. Press Run to compare trained ones.")
        elif self._found and problem and swept == "rows":
            self._advice = order_sentence(problem)
        elif self._found and not self.session.is_locked(SETTINGS["fit"][swept]):
            advice = simpler_sentence(swept, self._found, getattr(self.session.lab.model, swept))
            self._advice = advice or _("Click a point to use that model.")
        self.hint.show_text(self._advice)
        if self._found and problem:
            self._draw_curves(problem, swept)
        else:
            needs = _("To compare models, set validation rows or folds. J must also have a minimum.")
            needs = (
                _("To compare networks, hold out validation rows.")
                if problem and problem.is_trained
                else needs
            )
            if no_folds := self.source.results and self.source.results.no_folds:
                needs = (
                    _("The classes are separable when a fold is left out. Add a penalty λ.")
                    if no_folds.code == "separable_fold"
                    else _("There is no cross-validation. Scores says why.")
                )
            self.plot.clear(
                _(SWEPT_NAMES[swept]), error_name(problem) if problem else "", self._advice or needs
            )

    def _draw_curves(self, problem: Fit, swept: SweptSetting) -> None:
        sketch, c, x = Sketch(), colours(), self._places()
        training, validated = np.array([(each.training, each.validated) for each in self._found]).T
        needed = validated[-1]
        if swept != "rows":  # The λ in use may lie between two that were tried.
            after = int(np.searchsorted(x, self._place_in_use()))
            needed = max(validated[0], validated[max(after - 1, 0) : after + 1].max())
        up = _error_axis(error_name(problem), training, validated, needed, may_be_log=swept != "rows")
        sketch.line(x, training, c.muted, 1.5, "dash", _("Training"))
        sketch.line(x, validated, c.validation, 2, label=validated_title(problem))
        sketch.dots(x, validated, c.validation, 7)
        is_cut, top = validated > up.high, up.unscaled(up.span[1] - 0.08 * (up.span[1] - up.span[0]))
        sketch.dots(
            x[is_cut], top, c.validation, 8, "triangle", label=_("off the chart") if is_cut.any() else ""
        )
        if swept != "rows":
            sketch.dots(x[validated.argmin()], validated.min(), c.best, 14, "star", label=_("least"))
            sketch.rule(c.model, x=self._place_in_use(), width=1.5, dash="dot", label=_("this model"))
        across = Axis(_(SWEPT_NAMES[swept]), x[0] - 0.4, x[-1] + 0.4, is_whole=True)
        if swept in ("l2", "l1"):
            values = (each.value for each in self._found)
            names = tuple(
                (place, shown(value))
                for place, value in zip(x, values, strict=True)
                if f"{value:e}"[0] != "3"
            )
            across = Axis(across.label, x[0] / 2, 2 * x[-1], is_log=True, names=names)
        elif x[-1] > 5 * MOST_SIZES:
            across = Axis(across.label, x[0] / 1.2, 1.2 * x[-1], is_log=True)
        self.plot.set_axes(across, up)
        self.plot.set_backdrop(sketch)

    def _places(self) -> Floats:
        """Return the x of each candidate. On a logarithmic axis, λ = 0 is a decade before the least other."""
        values = np.array([each.value for each in self._found], np.float64)
        return np.where(
            values > 0, values, values.min(where=values > 0, initial=1e300) / 10 if values.any() else 1.0
        )

    def _place_in_use(self) -> float:
        value = getattr(self.session.lab.model, self._swept)
        return float(
            max(self._problem.data.l2 if value is None and self._problem else value or 0, self._places()[0])
        )

    def _use(self, number: int) -> None:
        self.session.choose(SETTINGS["fit"][self._swept], self._found[number].value)

    def _nearest(self, x: float) -> int:
        axis = self.plot.x_axis
        return int(np.argmin(np.abs(axis.scaled(self._places()) - axis.scaled(x))))

    @Slot()
    def _follow_option(self) -> None:
        if self.has_changed("swept", self._swept):
            self.redraw()

    @Slot(object)
    def _read_out(self, pointer: Pointer | None) -> None:
        text = self._advice
        if pointer and self._found:
            each = self._found[self._nearest(pointer.x)]
            text = _("At {value}: training {training}, validation {validated}").format(
                value=shown(each.value), training=shown(each.training), validated=shown(each.validated)
            )
        self.hint.show_text(text)

    @Slot(Pointer)
    def _pick(self, pointer: Pointer) -> None:
        if self._found and self._swept != "rows":
            self._use(self._nearest(pointer.x))

    @Slot(int)
    def _key(self, key: int) -> None:
        if key in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self._found and self._swept != "rows":
            number = self._nearest(self._place_in_use()) + (1 if key == Qt.Key.Key_Right else -1)
            self._use(min(max(number, 0), len(self._found) - 1))
