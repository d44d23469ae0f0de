"""The layout of the bias-variance workspace."""

from PySide6.QtWidgets import QWidget

from costfit_gui.state.session import Session


class BiasVarianceWorkspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
