"""Background work that the user asked for, and that reports in one notice."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Slot

from costfit_gui.state.jobs import Job, Worker
from costfit_gui.state.session import Buttons, Notice, Session
from costfit_gui.words.language import _

Result = TypeVar("Result")

QUIET_MS = 150
"""Work that ends sooner shows no progress, which would only flicker."""


class JobWithProgress(QObject):
    """A background job that shows its progress, a Cancel button and any failure in one notice."""

    def __init__(self, session: Session, key: str, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._key = session, key
        self._job = Job(self)
        self._text = ""
        self._share: float | None = None
        self._ticks = QTimer(self, interval=QUIET_MS)
        self._ticks.timeout.connect(self._show_progress)

    @property
    def is_busy(self) -> bool:
        return self._job.is_busy

    def start(
        self,
        text: str,
        work: Callable[[Worker], Result],
        done: Callable[[Result], object],
        fixes: Buttons = (),
    ) -> None:
        """`work` may report the share that it has done. `fixes` go beside the message of a failure."""

        def finish(result: Result) -> None:
            self._dismiss()
            done(result)

        def fail(sentence: str) -> None:
            self._ticks.stop()
            self._session.notify(self._key, Notice(sentence, "error", fixes))

        self._dismiss()
        self._text, self._share = text, None
        self._ticks.start()
        self._job.start(work, finish, self._note_share, fail)

    def cancel(self) -> None:
        self._job.cancel()
        self._dismiss()

    def confirm(self, text: str) -> None:
        self._session.confirm(self._key, text)

    def wait(self) -> None:
        """Waits until the job ends. The window goes on painting, but clicks and keys are held back."""
        flags = QEventLoop.ProcessEventsFlag
        while self.is_busy:
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)

    def _note_share(self, share: float) -> None:
        self._share = share

    @Slot()
    def _show_progress(self) -> None:
        if self.is_busy:
            self._session.notify(
                self._key, Notice(self._text, "info", ((_("Cancel"), self.cancel),), self._share)
            )
        else:
            self._dismiss()

    @Slot()
    def _dismiss(self) -> None:
        self._ticks.stop()
        self._session.dismiss(self._key)
