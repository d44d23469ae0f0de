"""The marking desk's state: a handout, its hand-ins, and the instructor's marking, which is saved at once."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.grading import HandIn, grade
from costfit_gui.lessons.desk.reviews import Conflict, CreditKey, Entry, Reviews, load_reviews, merge_reviews
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.words.language import UserError, _

HANDOUT, PLACE = "desk/handout", "desk/hand_ins"


def _remembered(key: str) -> Path | None:
    path = str(preferences().value(key, ""))
    return Path(path) if path and os.path.exists(path) else None  # noqa: PTH110, as it never raises.


class MarkingState(QObject):
    """Marks the hand-ins in the background, and saves each of the instructor's decisions."""

    marked = Signal()
    """Marking has started or finished, so `sheet` was cleared or holds new hand-ins."""
    changed = Signal()
    students_changed = Signal()
    """Other hand-ins now count, so whatever sums up the class is out of date."""
    conflicted = Signal()
    """Another desk changed something that this one has changed too, and `conflicts` holds both values."""
    told = Signal(str, bool)
    """This carries a sentence for the user, and whether it is about a problem."""
    progressed = Signal(int, int)
    """This carries the number of files that are marked so far, and the number of all."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.handout, self.place = _remembered(HANDOUT), _remembered(PLACE)
        """With no handout, the hand-ins are open homework. Both paths start as the desk last left them."""
        self.sheet: MarkSheet | None = None
        self.job = Job(self)
        self.conflicts: list[Conflict] = []
        self._gradebook: Gradebook | None = None
        self._assignment: Path | None = None
        self._known: dict[object, HandIn] = {}
        """The hand-ins of this assignment that need no marking again. Only the worker uses it."""
        self._seen = Reviews()
        """What the marking file held when this desk last read it."""
        self._students: list[HandIn] = []
        self.marked.connect(self._follow_students)
        self.changed.connect(self._follow_students)

    @Slot()
    def _follow_students(self) -> None:
        students = list(self.sheet.students) if self.sheet else []
        if students != self._students:
            self._students = students
            self.students_changed.emit()

    def mark(self) -> None:
        handout, place = self.handout, self.place
        for key, path in ((HANDOUT, handout), (PLACE, place)):
            preferences().setValue(key, str(path or ""))
        if place is None:
            self.marked.emit()
            return

        if (handout or place) != self._assignment:
            self._assignment, self._gradebook, self._known = handout or place, None, {}
        gradebook, known = self._gradebook, self._known

        def work(worker: Worker) -> MarkSheet:
            graded = grade(handout, place, worker.checkpoint, worker.report, known=known)
            reviews = load_reviews(graded.beside, graded.handout.id)
            with suppress(UserError):  # Other hand-ins may not fit the gradebook that was chosen earlier.
                return MarkSheet.of(graded, reviews, gradebook)
            return MarkSheet.of(graded, reviews)

        def accept(sheet: MarkSheet) -> None:
            self.sheet, self._seen = sheet, sheet.reviews
            self.marked.emit()
            self.changed.emit()

        def fail(sentence: str) -> None:
            self.marked.emit()
            self.told.emit(sentence, True)

        self.sheet = None
        self.job.start(work, accept, lambda counts: self.progressed.emit(*counts), fail)
        self.marked.emit()
        self.progressed.emit(0, 0)

    def cancel(self) -> None:
        self.job.cancel()
        self.marked.emit()
        self.told.emit(
            _("Marking was cancelled. Press “Mark again” to continue from where it stopped."), False
        )

    def use_gradebook(self, gradebook: Gradebook) -> None:
        """From now on, each typed ID is compared with the uploader's row in this gradebook."""
        if sheet := self.sheet:
            self.sheet, self._gradebook = MarkSheet.of(sheet.graded, sheet.reviews, gradebook), gradebook
            self.changed.emit()

    def count(self, hand_in: HandIn) -> None:
        """Makes this hand-in the one that counts, among the files with its ID."""
        if self.sheet:
            self.decide({("counted", self.sheet.who(hand_in)): hand_in.file})

    def credit(self, hand_in: HandIn, student_id: str) -> None:
        """Credits the hand-in to a student, or to nobody if the ID is empty."""
        self.decide({("credited", CreditKey(hand_in.file, hand_in.who)): student_id})

    def decide(self, entries: Mapping[Entry, Any]) -> None:
        if sheet := self.sheet:
            self.sheet = sheet.with_reviews(sheet.reviews.with_entries(entries))
            self.synchronize()

    def synchronize(self) -> None:
        """Saves this desk's changes, and takes in those of other desks.

        If saving fails, the changes stay in the window, and the next save takes them along.
        """
        if (sheet := self.sheet) is None:
            return
        try:
            merged, conflicts = merge_reviews(
                sheet.graded.beside, sheet.graded.handout.id, self._seen, sheet.reviews
            )
        except UserError as error:
            self.changed.emit()
            self.told.emit(str(error), True)
            return
        self.sheet, self._seen = sheet.with_reviews(merged), merged
        self.conflicts += conflicts
        self.changed.emit()
        if conflicts:
            self.conflicted.emit()
