"""Keeps the bias-variance study in step with the lab, and a cursor over its training sets."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from costfit_gui.core.basics import Refusal
from costfit_gui.core.bias_variance.sets import sample_table, simulate, training_sets
from costfit_gui.core.bias_variance.study import Study, preview_sets, study_of, study_settings
from costfit_gui.core.lab import Lab
from costfit_gui.core.table import Table
from costfit_gui.state.jobs import Job, Task
from costfit_gui.state.session import Notice, Session
from costfit_gui.words.language import _

PLAY_MS = 400
GRACE_MS = 500
SLOW_MS = 600
SENT_NOTICE = "sample_sent"


def with_settings(lab: Lab, **settings: Any) -> Lab:
    return replace(lab, bias_variance=replace(lab.bias_variance, **settings))


class Explorer(QObject):
    """It computes only while its workspace is in view."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.study: Study | None = None
        self.refusal: Refusal | None = None
        """Why there is no study."""
        self.is_slow = False
        """The study in view is out of date or a preview, and the right one is taking a while."""
        self.shows_more = False
        """The rarely used settings are unfolded."""
        self._number = 0
        self._asked: object = None
        self._whole: Study | None = None
        """The last study that was no preview."""
        self._sent: tuple[Table, Lab] | None = None
        """The sample last sent to the Fit workspace, and the lab whose own data it displaced."""
        self._job = Job(self, GRACE_MS)
        self._player = QTimer(self, interval=PLAY_MS)
        self._player.timeout.connect(self._advance)
        self._patience = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._patience.timeout.connect(self._admit_slowness)
        session.document.replaced.connect(self._start_afresh)
        session.document.changed.connect(self._follow_lab)
        session.workspace_changed.connect(self._follow_lab)
        self._follow_lab()

    @classmethod
    def of(cls, session: Session) -> "Explorer":
        """The session's one explorer. It is made on first use, and outlives the widgets."""
        return session.findChild(cls) or cls(session)

    @property
    def count(self) -> int:
        return self.study.sets.spec.repeats if self.study else 0

    @property
    def number(self) -> int:
        """Of the training set in view, from 0."""
        return max(0, min(self._number, self.count - 1))

    @property
    def is_playing(self) -> bool:
        return self._player.isActive()

    def go_to(self, number: float) -> None:
        self._player.stop()
        self._number = int(max(0, min(number, self.count - 1)))
        self.changed.emit()

    def toggle_play(self) -> None:
        if self.is_playing or not self.study:
            self.go_to(self.number)
        else:
            self._player.start()
            self._advance()

    def set(self, label: str, **settings: Any) -> None:
        self._session.edit(label, partial(with_settings, **settings))

    def send_to_fit(self) -> None:
        """The degree and λ go, and with them a simulated sample. A table is there already."""
        session, before, label = self._session, self._session.lab, _("Send to Fit")
        spec = before.bias_variance
        if spec.source == "table":
            model = {"degree": spec.degree, "l2": spec.l2, "scaled": True, "intercept": True, "loss": "log"}
            if session.edit(label, lambda lab: lab.with_model(**model)):
                session.show_workspace("fit")
            return
        title = _("Training set {number}").format(number=f"{self.number + 1:,}")

        def with_sample(lab: Lab) -> Lab:
            table, model = sample_table(simulate(spec), self.number)
            return lab.with_new_data(table, title, model)

        own = self._sent[1] if self._sent else before
        if session.replace_data(label, with_sample):
            self._sent = session.lab.table, own
            text = _("Training set {number} has replaced the table. Press Run to descend on it.")
            button = _("Bring back the earlier table"), partial(self._bring_back, own)
            session.notify(SENT_NOTICE, Notice(text.format(number=f"{self.number + 1:,}"), buttons=(button,)))

    def _bring_back(self, own: Lab) -> None:
        self._session.replace_data(
            _("Bring back the earlier table"), lambda lab: lab.with_data_of(own), has_source=False
        )

    @Slot()
    def _start_afresh(self) -> None:
        self.go_to(0)

    @Slot()
    def _follow_lab(self) -> None:
        lab, spec = self._session.lab, self._session.lab.bias_variance
        if self._sent and self._sent[0] is not lab.table:
            self._sent = None
            self._session.dismiss(SENT_NOTICE)
        if self._session.workspace != "bias_variance":
            self._player.stop()
            if self._job.is_busy:
                self._job.cancel()
                self._asked = None
            return
        model = replace(lab.model, degree=1, l2=0, intercept=True, scaled=True, loss="log", half=True)
        asked = study_settings(spec), (lab.table, model) if spec.source == "table" else None
        if asked != self._asked:
            self._asked, earlier = asked, self._whole

            def work(task: Task) -> Study | Refusal:
                try:
                    sets = training_sets(spec, lab.table, model)
                    if preview := preview_sets(sets):
                        task.report(study_of(preview, checkpoint=task.checkpoint))
                    return study_of(sets, earlier, task.checkpoint)
                except Refusal as refusal:  # Its details choose the fix, so a sentence is not enough.
                    return refusal.with_traceback(None)

            self._job.start(work, self._accept, self._accept_preview)
            if not self._patience.isActive():
                self._patience.start()
        self.changed.emit()

    def _accept(self, result: Study | Refusal) -> None:
        self.study, self.refusal = (result, None) if isinstance(result, Study) else (None, result)
        self._whole, self.is_slow = self.study, False
        self._patience.start()  # Newer work may be waiting its turn.
        if self.refusal:
            self._player.stop()
        self.changed.emit()

    def _accept_preview(self, study: Study) -> None:
        self.study, self.refusal, self.is_slow = study, None, True
        self.changed.emit()

    @Slot()
    def _admit_slowness(self) -> None:
        if self._job.is_busy:
            self.is_slow = True
            self.changed.emit()

    @Slot()
    def _advance(self) -> None:
        self._number = (self.number + 1) % self.count
        self.changed.emit()
