"""The arithmetic of the step under the cursor."""

from costfit_gui.state.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.widgets.basic import column, scrolling
from costfit_gui.words.language import _
from costfit_gui.words.worked_step import worked_step


class StepPanel(DescentPanel):
    name = "step"

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(
            session, runner, _("This step"), _("The cost, the derivatives and the update, worked out")
        )
        self.formulas = FormulaView()
        self.formulas.setAccessibleName(self.title)
        self.printed = [self.formulas]
        self.setLayout(column(scrolling(column(self.formulas, None))))

    def draw(self, frame: Frame) -> None:
        self.formulas.set_lines(worked_step(frame.snapshot, self.runner.pair))

    def clear(self) -> None:
        self.formulas.set_lines([])
