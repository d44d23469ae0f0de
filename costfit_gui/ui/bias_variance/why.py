"""The split into bias², variance and σ², derived on the fits at the marker."""

import numpy as np
from PySide6.QtGui import QResizeEvent

from costfit_gui.core.bias_variance.study import Study
from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance.base import StudyPanel
from costfit_gui.ui.derivation import DerivationView
from costfit_gui.ui.widgets.basic import column
from costfit_gui.words.bias_variance import marker_place
from costfit_gui.words.derivations.split import error_split
from costfit_gui.words.language import _


class SplitPanel(StudyPanel):
    """Derives the bias-variance decomposition a line at a time."""

    name = "why"

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Why"), _("Where the formulas come from, a line at a time"))
        self.view = DerivationView(session.study_updater)
        self.printed = [self.view.formulas]
        self.setLayout(column(self.view))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.has_changed.forget()
        self.redraw()

    def clear(self) -> None:
        self.view.show_derivation(_("Nothing to show yet"))

    @np.errstate(all="ignore")
    def draw(self, study: Study) -> None:
        marker = self.session.lab.bias_variance.marker
        fits = study.fan.predictions(marker)
        if fits.truth is None:
            self.view.show_derivation(
                _("Bias and noise can be separated only when the true function is known.")
            )
        else:
            split = error_split(
                fits.values, fits.truth, study.sets.spec.noise, marker_place(study.fan, marker)
            )
            self.view.show_derivation(split, is_whole=self.is_still)
