"""Saving the lab, and asking before unsaved work is lost."""

import re
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from costfit_gui.files.lab.lab_file import SUFFIX, Fingerprint, fingerprint, is_lab_file, save_lab
from costfit_gui.state.document import LabFile
from costfit_gui.state.job_with_progress import JobWithProgress
from costfit_gui.state.jobs import Worker
from costfit_gui.state.remembered.recent import remember_file
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.dialogs import Button, ask, ask_save_path
from costfit_gui.words.language import _


class Saver(QObject):
    """Saves the lab in the background, and asks before replacing a file that was changed elsewhere."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._document, self._window = session, session.document, window
        self._progress_job = JobWithProgress(session, "saving", self)

    def suggested_name(self, ending: str) -> str:
        file, lab = self._document.file, self._session.lab
        title = lab.classroom.file_stem or lab.title
        stem = file.path.stem if file else re.sub(r"\.[A-Za-z]{3,4}$", "", title)
        return (re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", stem)[:80].strip(" .") or "lab") + ending

    def save(self) -> None:
        self._progress_job.wait()
        file = self._document.file
        if file is None:
            self.save_as()
        elif not file.path.exists() or fingerprint(file.path) == file.fingerprint:
            self._write(file.path)
        else:
            self._save_beside_changed(file.path)

    def save_as(self, name: str = "", title: str = "") -> None:
        name = name or self.suggested_name(SUFFIX)
        while path := ask_save_path(self._window, title or _("Save the lab"), name, _("costfit lab")):
            # A name such as "week 1.2" needs the suffix too, but nobody has agreed to replace that file yet.
            full = path if is_lab_file(path) else path.with_name(path.name + SUFFIX)
            if full == path or not full.exists():
                self._write(full)
                return
            name = full.name

    def may_discard(self) -> bool:
        """Offer to save any unsaved changes, and return whether the lab may now be replaced."""
        self._progress_job.wait()
        if not self._document.is_modified:
            return True
        question = _("“{name}” has changes that are not saved. Save them in a lab file?").format(
            name=(self._document.name or _("Untitled"))[:80]
        )
        answers = {Button.Save: _("&Save"), Button.Discard: _("&Don’t save"), Button.Cancel: _("Cancel")}
        answer = ask(self._window, question, answers)
        if answer == Button.Save:
            self.save()
            self._progress_job.wait()
        return answer == Button.Discard or not self._document.is_modified

    def _save_beside_changed(self, path: Path) -> None:
        question = _(
            "“{file}” has been changed by another window or program since you opened or saved it. "
            "Replacing it would erase those changes."
        )
        answers = {
            Button.Save: _("Save a &copy…"),
            Button.Discard: _("&Replace it"),
            Button.Cancel: _("Cancel"),
        }
        answer = ask(self._window, question.format(file=path.name), answers)
        if answer == Button.Save:
            self.save_as(str(path.with_stem(_("{name} (copy)").format(name=path.stem))))
        elif answer == Button.Discard:
            self._write(path)

    def _write(self, path: Path) -> None:
        self._progress_job.wait()  # Two saves at once could finish in the wrong order.
        lab = self._session.lab

        def work(worker: Worker) -> Fingerprint:
            save_lab(path, lab, worker.checkpoint)
            return fingerprint(path)

        def done(written: Fingerprint) -> None:
            self._document.mark_saved(lab, LabFile(path, written))
            remember_file(path)
            self._progress_job.confirm(_("Saved “{file}”.").format(file=path.name))

        text = _("Saving “{file}”…").format(file=path.name)
        self._progress_job.start(text, work, done, ((_("Save elsewhere…"), self.save_as),))
