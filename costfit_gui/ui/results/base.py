"""What the panels of Results share."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QLabel

from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.targets import ManyClassTarget
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.live_panel import LivePanel
from costfit_gui.ui.theme import small_font
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.language import _


def has_many_classes(model: ModelSpec) -> bool:
    return isinstance(model.target, ManyClassTarget)


class ResultsPanel(LivePanel):
    """A panel that draws the results of the best fit, or clears itself if there are none."""

    manual_page = "results"
    shows_groups = True
    """A panel that is about one fit to all the rows hides while each group has its own."""
    needs_scores = False
    """There are no scores if not one of the groups could be fitted."""

    def __init__(self, session: Session, source: ResultsSource, title: str, purpose: str = "") -> None:
        super().__init__(session, "results", source.changed, title, purpose)
        self.source = source

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def suits(self, model: ModelSpec) -> bool:
        return True

    def applies(self) -> bool:
        lab = self.session.lab
        return self.suits(lab.model) and (self.shows_groups or lab.results.each is None)

    def refresh(self) -> None:
        results, record = self.source.results, self.source.record
        # Until the results have caught up with the lab, they may be of the other kind of model.
        is_suited = (
            results and self.suits(results.problem.data.spec) and (results.scored or not self.needs_scores)
        )
        if results and results.fit and record and is_suited:
            self.draw(results, results.fit, record)
        else:
            self.has_changed.forget()
            self.clear()


class Explanation(QLabel):
    """Says what the chosen number means. It keeps its height, so that nothing moves under the pointer."""

    def __init__(self, view: SheetView) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "muted")
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setFont(small_font())
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.setMinimumWidth(1)
        view.explained.connect(self._show)
        self._show("")

    @Slot(str)
    def _show(self, sentence: str) -> None:
        self.setText(sentence or _("Click a number to see what it means."))
