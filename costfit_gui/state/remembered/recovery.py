"""A copy of unsaved work, which only a crash or a power cut leaves behind."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal, Slot

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.files.lab.lab_file import SUFFIX, save_lab
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import Job, stop_all_jobs
from costfit_gui.state.remembered.preferences import app_folder
from costfit_gui.words.language import UserError, _

SHORTEST_DELAY_MS, LONGEST_DELAY_MS = 2000, 60_000
CELLS_PER_MS = 200
"""A large table takes a while to write, so it is written less often."""


class RecoveryFolder:
    """A folder for one running costfit. Its lock says that the owner is still alive."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.path = folder / f"lab{SUFFIX}"
        self.written_at = 0.0
        """The time when the copy was written. It is set only for an orphan, a copy left by a crash."""
        self._lock = QLockFile(f"{folder}.lock")
        self._lock.setStaleLockTime(0)  # Only the death of its process frees it, never its age.
        self._name_path = folder / "name.txt"

    @property
    def file_name(self) -> str:
        """The name of the lab file that the work belonged to, or "" if there was none."""
        with suppress(OSError):
            return self._name_path.read_text(encoding="utf-8", errors="replace")
        return ""

    def write(self, lab: Lab, file_name: str, checkpoint: Checkpoint) -> None:
        save_lab(self.path, lab, checkpoint)
        with suppress(OSError):
            self._name_path.write_text(file_name, encoding="utf-8", errors="replace")

    def claim(self) -> bool:
        """Tries to lock and create the folder, and returns whether this process now holds it."""
        with suppress(OSError):
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            # A lock that is empty or names another PC says nothing. The system refuses to remove one in use.
            lock = self._lock
            if lock.isLocked() or lock.tryLock(0) or (lock.removeStaleLockFile() and lock.tryLock(0)):
                self._folder.mkdir(exist_ok=True)
                return True
        return False

    def release(self) -> None:
        self._lock.unlock()

    def erase(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self.release()


class Recovery(QObject):
    """Writes recovery copies of unsaved work, and finds the copies that crashes left behind."""

    failed = Signal(str)
    """A copy could not be written. This is emitted only once, until a write succeeds again."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._folder = document, app_folder() / "recovery"
        self.own = RecoveryFolder(self._folder / os.urandom(8).hex())
        self.orphans: list[RecoveryFolder] = []
        """The copies that crashes left behind, newest first."""
        self._superseded: list[RecoveryFolder] = []
        self._written: Lab | None = None
        self._has_failed = self._is_closed = False
        self._job = Job(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.write)
        document.changed.connect(self._follow)

    def find_orphans(self) -> None:
        """Finds the copies left by crashes, and locks them so that no other costfit offers them too."""
        with suppress(OSError):
            for copy in [RecoveryFolder(folder) for folder in self._folder.iterdir() if folder.is_dir()]:
                if copy.path == self.own.path or not copy.claim():
                    continue
                if copy.path.exists():
                    copy.written_at = copy.path.stat().st_mtime
                    self.orphans.append(copy)
                else:
                    copy.erase()
        self.orphans.sort(key=lambda copy: -copy.written_at)

    def discard(self, orphan: RecoveryFolder) -> None:
        self.orphans.remove(orphan)
        orphan.erase()

    def pass_over(self, orphan: RecoveryFolder) -> None:
        """Releases an orphan that is somebody else's, so that it is offered again at the next start."""
        self.orphans.remove(orphan)
        orphan.release()

    def take_over(self, orphan: RecoveryFolder) -> None:
        """Adopts an orphan whose lab is open again, and erases it once this process has its own copy."""
        self.orphans.remove(orphan)
        self._superseded.append(orphan)
        self.write()

    @Slot()
    def write(self) -> None:
        lab = self._document.lab
        if self._job.is_busy or self._is_closed or not self._document.is_modified:
            return
        if self.own.claim():
            name = self._file_name
            self._job.start(
                lambda worker: self.own.write(lab, name, worker.checkpoint),
                lambda _none: self._after_writing(lab),
                failed=self._fail,
            )
        else:
            self._fail(_("The folder for costfit’s settings is read-only or full."))

    @property
    def _file_name(self) -> str:
        return self._document.file.path.name if self._document.file else ""

    def write_now(self) -> None:
        """Writes the copy at once, for when the system is about to end the program without asking."""
        stop_all_jobs()
        if self._document.is_modified and self.own.claim():
            with suppress(UserError):
                self.own.write(self._document.lab, self._file_name, no_checkpoint)

    def close(self) -> None:
        """Erases this process's copy.

        Call it once all jobs have ended. An orphan that nobody decided about is offered next time.
        """
        self._is_closed = True
        self._timer.stop()
        self._erase()
        for orphan in self.orphans:
            orphan.release()

    @Slot()
    def _follow(self) -> None:
        if self._job.is_busy or self._is_closed:
            return
        lab = self._document.lab
        if not self._document.is_modified:
            self._timer.stop()
            if self._written or self._superseded:
                self._erase()
        elif lab is not self._written and not self._timer.isActive():
            cells = lab.table.row_count * len(lab.table.columns)
            self._timer.start(min(SHORTEST_DELAY_MS + cells // CELLS_PER_MS, LONGEST_DELAY_MS))

    def _after_writing(self, lab: Lab) -> None:
        self._written, self._has_failed = lab, False
        while self._superseded:
            self._superseded.pop().erase()
        self._follow()

    def _fail(self, cause: str) -> None:
        if not self._has_failed:
            self._has_failed = True
            self.failed.emit(cause)

    def _erase(self) -> None:
        for copy in (self.own, *self._superseded):
            copy.erase()
        self._written, self._superseded = None, []
