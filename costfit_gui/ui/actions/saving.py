"""Saving the lab, and asking before unsaved work is lost."""

import re
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QMessageBox, QWidget

from costfit_gui.core.lab import Lab
from costfit_gui.files.lab_file import SUFFIX, is_lab_file, save_lab
from costfit_gui.state.session import Session
from costfit_gui.ui.actions.errand import Errand
from costfit_gui.ui.actions.recent import remember_file
from costfit_gui.ui.widgets.dialogs import ask_save_path
from costfit_gui.words.language import _

Button = QMessageBox.StandardButton


def ask(window: QWidget, question: str, answers: dict[Button, str]) -> Button:
    """The first answer is the default. Esc gives Cancel."""
    box = QMessageBox(QMessageBox.Icon.Warning, "costfit", "", parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    for button, text in answers.items():
        box.addButton(button).setText(text)
    box.setDefaultButton(next(iter(answers)))
    answer = Button(box.exec())
    box.deleteLater()
    return answer


class Saver(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._document, self._window = session, session.document, window
        self._errand = Errand(session, "saving", self)
        self._saved: Lab | None = session.lab
        """The lab as it could be opened again."""
        self._opened_count = 0
        self._document.replaced.connect(self._on_replaced)
        self._document.changed.connect(self._on_changed)

    def suggested_name(self, ending: str) -> str:
        path, lab = self._document.path, self._session.lab
        title = lab.classroom.file_stem or lab.title
        stem = path.stem if path else re.sub(r"\.[A-Za-z]{3,4}$", "", title)
        return (re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", stem)[:80].strip(" .") or "lab") + ending

    def save(self) -> None:
        if self._document.path:
            self._write(self._document.path)
        else:
            self.save_as()

    def save_as(self) -> None:
        name = self.suggested_name(SUFFIX)
        while path := ask_save_path(self._window, _("Save the lab"), name, _("costfit lab")):
            # A name such as "week 1.2" needs the suffix too, but nobody has agreed to replace that file yet.
            full = path if is_lab_file(path) else path.with_name(path.name + SUFFIX)
            if full == path or not full.exists():
                self._write(full)
                return
            name = full.name

    def may_discard(self, *, only_data: bool = False) -> bool:
        """Offer to save what is about to be lost: the whole lab, or only its data."""
        self._errand.wait()
        lab = self._session.lab
        has_saved_data = self._saved is not None and self._saved.table is lab.table
        if not self._document.is_modified or (only_data and has_saved_data):
            return True
        name = self._document.path.name if self._document.path else lab.title or _("Untitled")
        question = _("“{name}” has changes that are not saved. Save them in a lab file?").format(
            name=name[:80]
        )
        answers = {Button.Save: _("&Save"), Button.Discard: _("&Don’t save"), Button.Cancel: _("Cancel")}
        answer = ask(self._window, question, answers)
        if answer == Button.Save:
            self.save()
            self._errand.wait()
        return answer == Button.Discard or not self._document.is_modified

    def start_on_new_data(self, *, is_kept_elsewhere: bool) -> None:
        """Save must not put other data over the old lab's file. Data that is on disk needs no saving yet."""
        lab = self._session.lab
        saved = self._saved or Lab(replace(lab.table))
        if is_kept_elsewhere:
            saved = saved.with_new_data(lab.table, lab.title, lab.model, lab.credit)
            saved = saved.with_runs("fit", replace(saved.fit_runs, current=lab.fit_runs.current))
        self._mark_saved(saved, None)

    def _write(self, path: Path) -> None:
        self._errand.wait()  # Two saves at once could finish in the wrong order.
        lab, opened_count = self._session.lab, self._opened_count

        def done(_none: None) -> None:
            if opened_count == self._opened_count:
                self._mark_saved(lab, path)
            remember_file(path)
            self._errand.confirm(_("Saved “{file}”.").format(file=path.name))

        self._errand.start(
            _("Saving “{file}”…").format(file=path.name),
            lambda task: save_lab(path, lab, task.checkpoint),
            done,
            ((_("Save elsewhere…"), self.save_as),),
        )

    def _mark_saved(self, lab: Lab, path: Path | None) -> None:
        self._saved = lab
        self._document.mark_saved(lab, path)

    @Slot()
    def _on_replaced(self) -> None:
        self._saved = None
        self._opened_count += 1

    @Slot()
    def _on_changed(self) -> None:
        if not self._document.is_modified:
            self._saved = self._session.lab
