"""The marking desk's state: a handout, its hand-ins, and the instructor's marking, which is saved at once."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from costfit_gui.lessons.desk.grading import HandIn, Question, grade
from costfit_gui.lessons.desk.reviews import Review, Reviews, save_reviews
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.words.language import UserError, _


class Marker(QObject):
    marked = Signal()
    """There is a new pile."""
    changed = Signal()
    told = Signal(str, bool)
    """A sentence, and whether it is about a problem."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.handout: Path | None = None
        self.place: Path | None = None
        self.sheet: MarkSheet | None = None
        self.job = Job(self)
        self._marked_handout = Path()

    def mark(self) -> None:
        if (handout := self.handout) is None or (place := self.place) is None:
            return

        def work(worker: Worker) -> MarkSheet:
            return MarkSheet.of(grade(handout, place, worker.checkpoint, worker.report), handout)

        def accept(sheet: MarkSheet) -> None:
            self.sheet, self._marked_handout = sheet, handout
            self.marked.emit()
            self.changed.emit()

        def tell(share: float) -> None:
            self.told.emit(_("Marking… {percent}%").format(percent=round(100 * share)), False)

        self.sheet = None
        self.marked.emit()
        tell(0)
        self.job.start(work, accept, tell, lambda sentence: self.told.emit(sentence, True))

    def review(self, hand_in: HandIn, question: Question, review: Review) -> None:
        if self.sheet and review != self.sheet.review(hand_in, question):
            self._keep(
                self.sheet, self.sheet.reviews.with_review(self.sheet.written(hand_in, question), review)
            )

    def count(self, hand_in: HandIn) -> None:
        """Of the files with its ID, this is the one."""
        if sheet := self.sheet:
            self._keep(
                sheet, replace(sheet.reviews, counted=sheet.reviews.counted | {hand_in.who: hand_in.file})
            )

    def _keep(self, sheet: MarkSheet, reviews: Reviews) -> None:
        self.sheet = replace(sheet, reviews=reviews)
        self.changed.emit()
        try:
            save_reviews(self._marked_handout, sheet.pile.handout.id, reviews)
        except UserError as error:
            self.told.emit(str(error), True)
