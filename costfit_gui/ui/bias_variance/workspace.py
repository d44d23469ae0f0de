"""The layout of the bias-variance workspace."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFormLayout, QPushButton

from costfit_gui.core.bias_variance.sets import Bootstrap
from costfit_gui.core.bias_variance.study import Study
from costfit_gui.settings.catalogue import SETTINGS, placed
from costfit_gui.settings.descent import MODEL, X, Y
from costfit_gui.settings.setting import Number
from costfit_gui.settings.simulated import has_truth
from costfit_gui.state.session import Session
from costfit_gui.state.study_status import study_status
from costfit_gui.ui.bias_variance.base import StudyPanel
from costfit_gui.ui.bias_variance.errors import ErrorsPanel
from costfit_gui.ui.bias_variance.expectation import ListPanel, PredictionsPanel
from costfit_gui.ui.bias_variance.fan import FanPanel
from costfit_gui.ui.bias_variance.why import SplitPanel
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.forms.panel import SettingsPanel
from costfit_gui.ui.transport import Transport
from costfit_gui.ui.widgets.basic import column, label, push_button
from costfit_gui.ui.widgets.cards import Card
from costfit_gui.ui.workspace import WorkspaceView
from costfit_gui.words.bias_variance import columns_sentence, method_sentence
from costfit_gui.words.language import _


class MethodNote(StudyPanel):
    """Says how the training sets are made."""

    name = "method"

    def __init__(self, session: Session) -> None:
        super().__init__(session, "", "")
        self.text = label("", "muted", wrap=True)
        self.setLayout(column(self.text))

    def draw(self, study: Study) -> None:
        columns = [columns_sentence(study.sets)] if isinstance(study.sets, Bootstrap) else []
        self.text.setText("\n\n".join([method_sentence(study.sets, study.current), *columns]))

    def clear(self) -> None:
        self.text.clear()


def _settings_panel(session: Session, note: MethodNote) -> SettingsPanel:
    """Build the study's settings. Its choice of columns is shared with the Fit workspace."""
    main = placed("bias_variance", "main")
    equation = SETTINGS["bias_variance"]["equation"]
    numbers = [each for each in main if isinstance(each.kind, Number)]
    source = Form(
        session,
        [*(each for each in main if each not in (*numbers, equation)), X, Y, MODEL, equation],
        lambda each, chosen: each.applies(chosen) if each in main else not has_truth(chosen),
    )
    sliders = Form(session, numbers)
    sliders.rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
    sliders.rows.setVerticalSpacing(2)
    panel = SettingsPanel(session, session.study_updater, source, sliders, below=note)
    panel.manual_page = note.manual_page
    return panel


def sets_transport(session: Session, *extras: QPushButton) -> Transport:
    study_updater = session.study_updater

    def position() -> str:
        text = _("training set {number} of {count}") if study_updater.study else ""
        return text.format(
            number=f"{study_updater.position + 1:,}", count=f"{study_updater.playback.steps + 1:,}"
        )

    purpose = _("Show one training set after another")
    return Transport(session, study_updater, purpose, position, partial(study_status, session), *extras)


class BiasVarianceWorkspace(WorkspaceView):
    """Arranges the settings, the fits and the errors of a bias-variance study."""

    def __init__(self, session: Session, send_to_fit: Callable[[], None]) -> None:
        super().__init__(session, "bias_variance")
        study_updater, self.method = session.study_updater, MethodNote(session)
        settings, fan, errors = map(
            Card, (_settings_panel(session, self.method), FanPanel(session), ErrorsPanel(session))
        )
        expectation = Card(PredictionsPanel(session), ListPanel(session), SplitPanel(session))
        middle = self.split("bias_variance_middle", (fan, 54), (expectation, 46), vertical=True)
        self.send = push_button(_("Send to Fit"), _("Descend on this model in the Fit workspace"))
        self.send.clicked.connect(lambda: send_to_fit())

        study_updater.state_changed.connect(self._offer_sending)

        self.lay_out(
            self.split("bias_variance_columns", (settings, 19), (middle, 40), (errors, 41)),
            sets_transport(session, self.send),
        )

    @Slot()
    def _offer_sending(self) -> None:
        self.send.setEnabled(self._session.study_updater.can_play)
