"""What the bias-variance panels share."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QShowEvent

from costfit_gui.core.bias_variance.study import Study
from costfit_gui.state.bias_variance import Explorer
from costfit_gui.state.session import Session
from costfit_gui.ui.contained import contained
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.cards import Panel


def part_colour(part: str) -> str:
    """The mean fit has the colour of bias, and the fan of fits that of variance."""
    c = colours()
    return {"variance": c.model, "noise": c.muted}.get(part, c.start)


class StudyPanel(Panel):
    """It draws the explorer's study whenever that changes and it is on screen."""

    manual_page = "bias-variance"

    def __init__(self, session: Session, title: str, purpose: str) -> None:
        super().__init__(session, title)
        self.explorer = Explorer.of(session)
        self._state: object = None
        self.setWhatsThis(purpose)
        self.explorer.changed.connect(self.redraw)

    def draw(self, study: Study) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    @Slot()
    def redraw(self) -> None:
        spec = self.session.lab.bias_variance
        state = self.explorer.study, self.explorer.number, spec.marker, spec.against
        if not self.isVisible() or state == self._state:
            return
        self._state = state
        if self.explorer.study:
            self.draw(self.explorer.study)
        else:
            self.clear()

    @contained
    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()
