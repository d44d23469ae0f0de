"""The layout of the bias-variance workspace."""

from PySide6.QtWidgets import QWidget

from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance.controls import ControlsPanel
from costfit_gui.ui.bias_variance.errors import ErrorsPanel
from costfit_gui.ui.bias_variance.expectation import ListPanel, PredictionsPanel
from costfit_gui.ui.bias_variance.fan import FanPanel
from costfit_gui.ui.bias_variance.transport import SetTransport
from costfit_gui.ui.widgets.basic import column
from costfit_gui.ui.widgets.cards import Card, Split


class BiasVarianceWorkspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        controls, fan, errors = (Card(kind(session)) for kind in (ControlsPanel, FanPanel, ErrorsPanel))
        expectation = Card(PredictionsPanel(session), ListPanel(session))
        middle = Split(session, "bias_variance_middle", (fan, 54), (expectation, 46), vertical=True)
        columns = Split(session, "bias_variance_columns", (controls, 19), (middle, 40), (errors, 41))
        self.transport = SetTransport(session)
        self.setLayout(column(columns, self.transport, grow=columns, spacing=6))
