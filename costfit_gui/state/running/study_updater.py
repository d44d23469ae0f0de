"""Keeps the bias-variance study in step with the lab, and plays its training sets."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Slot

from costfit_gui.core.bias_variance.sets import training_sets
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models import LINEAR, LOGISTIC, SOFTMAX
from costfit_gui.core.refusal import Refusal
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.running.player import Player

if TYPE_CHECKING:
    from costfit_gui.core.bias_variance.study import Study

GRACE_MS = 500
SLOW_MS = 600
AS_STUDIED: dict[str, Any] = {
    "degree": 1,
    "l2": 0.0,
    "l1": 0.0,
    "scaling": "zscore",
    "intercept": True,
    "scaled": True,
    "loss": None,
    "half": True,
    "sigma": None,
    "equation": "",
    "guess": "",
    "hold": "",
    "units": "",
}
"""A study takes only the columns, the kind of model and the held-out rows from the Fit workspace."""


def as_studied(lab: Lab, **others: Any) -> Lab:
    """Returns the lab with the polynomial model that has the same target as its own."""
    kind = next(each for each in (LINEAR, LOGISTIC, SOFTMAX) if each.target is lab.model.target)
    return lab.with_model(**AS_STUDIED | others, model=kind.name)


class StudyUpdater(Player):
    """Computes the bias-variance study in the background, but only while its workspace is in view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "bias_variance", speeds_up=False)
        self.study: Study | None = None
        self.refusal: Refusal | None = None
        """Why there is no study."""
        self.is_slow = False
        """Whether the study in view is out of date or a preview, and the right one is taking a while."""
        self._is_active = False
        self._whole: Study | None = None
        """The last study that was no preview."""
        self._job, self._has_changed = Job(self, GRACE_MS), ChangeTracker()
        self._slow_timer = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow_timer.timeout.connect(self._mark_as_slow)
        self.playback.changed.connect(self._show)
        document.replaced.connect(self.reset)
        document.changed.connect(self._follow_lab)

    @property
    def is_settled(self) -> bool:
        return not self._job.is_busy

    @property
    def can_play(self) -> bool:
        return self.refusal is None

    def set_active(self, is_active: bool) -> None:
        self._is_active = is_active
        if not is_active and self._job.is_busy:
            self._job.cancel()
            self._has_changed.forget()
        self.stop()
        self._follow_lab()

    @Slot()
    def _follow_lab(self) -> None:
        if not self._is_active:
            return
        # Only here, to keep start-up light.
        from costfit_gui.core.bias_variance.study import preview_sets, study_of, study_settings

        lab, earlier = self.document.lab, self._whole
        spec, model = lab.bias_variance, as_studied(lab).model

        def work(worker: Worker) -> "Study | Refusal":
            try:
                sets = training_sets(spec, lab.table, model)
                if preview := preview_sets(sets):
                    worker.report(study_of(preview, checkpoint=worker.checkpoint))
                return study_of(sets, earlier, worker.checkpoint)
            except Refusal as refusal:  # Its details choose the fix, so a sentence is not enough.
                return refusal.with_traceback(None)

        if self._has_changed("study", study_settings(spec), spec.source == "table" and (lab.table, model)):
            self._job.start(work, self._accept, self._accept_preview)
            if not self._slow_timer.isActive():
                self._slow_timer.start()
        self._show()

    def _accept(self, result: "Study | Refusal") -> None:
        self.study, self.refusal = (None, result) if isinstance(result, Refusal) else (result, None)
        self._whole, self.is_slow = self.study, False
        self._slow_timer.start()  # Newer work may be waiting its turn.
        self._show()

    def _accept_preview(self, study: "Study") -> None:
        self.study, self.refusal, self.is_slow = study, None, True
        self._show()

    @Slot()
    def _mark_as_slow(self) -> None:
        if self._job.is_busy:
            self.is_slow = True
            self.state_changed.emit()

    @Slot()
    def _show(self) -> None:
        self.playback.set_length(self.study.sets.spec.repeats - 1 if self.study else 0, is_growing=False)
        self.frame_changed.emit()
        self.state_changed.emit()
