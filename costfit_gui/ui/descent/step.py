"""The arithmetic of the step under the cursor."""

from PySide6.QtCore import QTimer, Slot

from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.widgets.basic import column, scrolling
from costfit_gui.ui.widgets.fields import CheckBox
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.language import N_, _
from costfit_gui.words.worked_step import gradient_sheet, worked_step


class StepPanel(DescentPanel):
    """Shows the cost, the derivatives and the update of the step in view, worked out."""

    name = "step"
    heading = N_("This step")
    purpose = N_("The cost, the derivatives and the update, worked out")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.formulas = FormulaView(self.title)
        self._area, self.gradient = scrolling(column(self.formulas, None)), SheetView(_("The whole gradient"))
        self.whole_gradient = CheckBox(_("List the whole gradient"))
        self.whole_gradient.edited.connect(lambda is_on: runner.set_options(whole_gradient=is_on))
        self.setLayout(column(self._area, self.gradient, self.whole_gradient, spacing=1))
        self.clear()
        session.selection_changed.connect(self.redraw)
        self._scrolling = QTimer(self, singleShot=True, interval=0)
        self._scrolling.timeout.connect(self._scroll_to_weight)
        self._seeks_weight = False

    @Slot()
    def show_weight(self) -> None:
        """Bring the lines about a network's chosen weight into view, once they are drawn."""
        self._seeks_weight = True
        self.redraw()

    @Slot()
    def _scroll_to_weight(self) -> None:
        """They run from a note to the first result."""
        lines, typesetter = self.formulas.lines, self.formulas.typesetter
        end = next((place for place, line in enumerate(lines) if line.kind == "result"), 0)
        first = max((place for place in range(end) if lines[place].kind == "note"), default=0)
        top = typesetter.paint(None, lines[:first], self.formulas.width())
        self._area.verticalScrollBar().setValue(round(top))

    def draw(self, frame: Frame) -> None:
        has_more = len(frame.problem.names) > 2
        self._show_parts(has_more=has_more, is_listed=has_more and self.runner.options.whole_gradient)
        if self.gradient in self.printed:
            self.gradient.show_sheet(gradient_sheet(frame.snapshot))
            return
        selected = self.session.selected_rows
        row = int(selected[0]) if len(selected) else 0
        self.formulas.set_lines(worked_step(frame.snapshot, self.runner.pair, row))
        if self.has_changed("room", self.size(), len(self.formulas.lines), has_more):
            self.formulas.fit_into(self._area.size() * 0.9, self.formulas.lines)
        if self.has_changed("kind", frame.problem.is_trained):
            self._area.verticalScrollBar().setValue(0)
        if self._seeks_weight:
            self._seeks_weight = False
            self._scrolling.start()

    def _show_parts(self, *, has_more: bool, is_listed: bool) -> None:
        self.printed = [self.gradient if is_listed else self.formulas]
        self._area.setVisible(not is_listed)
        self.gradient.setVisible(is_listed)
        self.whole_gradient.setVisible(has_more and not self.session.is_presenting)
        self.whole_gradient.show_value(is_listed)

    def clear(self) -> None:
        self.formulas.set_lines([])
        self._show_parts(has_more=False, is_listed=False)
