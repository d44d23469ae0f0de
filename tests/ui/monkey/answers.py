"""Answers the dialogs that block the action that opened them."""

import re
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMessageBox

from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.marking.desk import MarkingWindow
from costfit_gui.ui.report.dialog import ReportDialog
from costfit_gui.ui.widgets.dialogs import Button
from costfit_gui.words.language import _
from tests.ui.monkey.files import write_more_columns, write_more_rows
from tests.ui.monkey.numbers import check_texts
from tests.ui.monkey.texts import TYPED

MEANT_FOR = {
    "The handout that you gave out": ["handout.costfit"],
    "The gradebook from your platform": ["gradebook.csv", "canvas.csv"],
}
WRITTEN_FOR = {
    "Test on": write_more_rows,
    "Validate on": write_more_rows,
    "Add columns from a file": write_more_columns,
}
"""The files that suit a file dialog, by its title. Some must be written to match the open table."""


class Answerer:
    def __init__(self, chance, hands, work, folder):
        self._chance, self._hands, self._work, self._folder = chance, hands, work, folder
        self.timer = QTimer(interval=5)
        self.timer.timeout.connect(self._look)
        self.timer.start()

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, ReportDialog):
            self._work_on_report(dialog)
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(self._chance.choice(TYPED))
            dialog.accept()
        elif isinstance(dialog, QFileDialog):
            self._choose_files(dialog)
        elif isinstance(dialog, QMessageBox):
            weights = [1 if dialog.standardButton(each) == Button.Cancel else 3 for each in dialog.buttons()]
            (button,) = self._chance.choices(dialog.buttons(), weights)
            # From the event loop, as the answer may open another dialog while this call still runs.
            QTimer.singleShot(0, dialog, partial(self._answer, dialog, button))

    def _work_on_report(self, dialog):
        """Most turns are let pass, so that the preview is often drawn before the next change."""
        if self._chance.random() < (0.03 if has_running_jobs() else 0.15):
            if self._chance.random() < 0.03:
                self._chance.log.append("leave the report")
                dialog.done(int(self._chance.random() < 0.7))
            else:
                self._hands.use_control(dialog)
                check_texts(dialog)

    def _answer(self, box, button):
        self._chance.log.append(f"  {box.text()[:50]} {button.text()}")
        answer = box.standardButton(button)
        self._work.was_asked = answer == Button.Discard
        if answer == Button.Save or button.text() == _("&Replace it"):
            self._work.permit_saving()
        if answer == Button.Yes and isinstance(box.parent(), MarkingWindow):
            self._work.permitted.update(self._folder.rglob("*-feedback.pdf"))
        button.click()

    def _choose_files(self, dialog):
        """Only ever inside the monkey's own folder."""
        is_saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            paths = [self._folder / self._chance.choice(["hand-ins", "hand-ins", "labs", "labs", "written"])]
        elif is_saving:
            paths = [self._folder / f"saved{self._chance.randrange(3)}.{dialog.defaultSuffix()}"]
        else:
            paths = self._files_to_open(dialog)
        dialog.selectedFiles = lambda: list(map(str, paths))
        is_accepted = self._chance.random() < 0.9
        self._chance.log.append(
            f"  file {' '.join(path.name for path in paths)}" if is_accepted else "  no file"
        )
        if is_accepted and is_saving:
            self._work.permitted.update(paths)  # The real dialog asks before it gives an existing name.
        QDialog.done(dialog, int(is_accepted))

    def _files_to_open(self, dialog):
        files, title = sorted(self._folder.iterdir()), dialog.windowTitle()
        if self._chance.random() < 0.15:
            return [self._chance.choice(files)]
        if write := {_(each): write for each, write in WRITTEN_FOR.items()}.get(title):
            return write(self._folder / "written", self._work.lab.table, self._chance)
        patterns = {_(each): names for each, names in MEANT_FOR.items()}.get(title)
        patterns = patterns or re.findall(r"\*\.\w+", dialog.selectedNameFilter())
        return [self._chance.choice([each for each in files if any(map(each.match, patterns))] or files)]
