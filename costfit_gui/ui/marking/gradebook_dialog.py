"""Asks which column of a gradebook gets the scores, and shows what would change before anything is saved."""

from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from costfit_gui.files.atomic import is_same_file
from costfit_gui.lessons.desk.gradebook_report import GradebookReport, fill_gradebook
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.ui.widgets.basic import describe, label, push_button, row, show_message
from costfit_gui.ui.widgets.dialogs import Dialog, ask_save_path
from costfit_gui.ui.widgets.fields import CheckBox, DropDown
from costfit_gui.words.language import UserError, _


class GradebookDialog(Dialog):
    """The dialog that previews and saves a copy of a gradebook with the scores filled in."""

    manual_page = "instructors"

    def __init__(self, parent: QWidget, sheet: MarkSheet, source: Path) -> None:
        super().__init__(parent, _("The gradebook"))
        assert sheet.roster
        self._sheet, self._source = sheet, source
        self._report: GradebookReport | None = None
        gradebook, title = sheet.roster.gradebook, sheet.title or _("Score")
        named = gradebook.columns_named(title)
        places = sorted(gradebook.grade_columns, key=lambda place: place not in named)
        options: list[tuple[int | str, str]] = [
            (place, f"{place + 1}. {gradebook.headings[place]}")
            for place in places
            if place != sheet.roster.id_column
        ]
        if gradebook.worksheet_column is None:
            options.append((title, _("A new column, “{title}”").format(title=title)))
        self._question = _("Choose the column above. These have the handout’s name: {names}").format(
            names="; ".join(gradebook.headings[place] for place in named)
        )
        self.column = DropDown(options)
        self.column.setPlaceholderText(_("Choose a column"))
        self.column.show_value(gradebook.column_for(title))
        self.replace = CheckBox(_("Replace the grades that differ"))
        self.preview, self.message = QPlainTextEdit(readOnly=True), label("", wrap=True)
        self.save = push_button(_("Save a copy…"), clicked=self._save, default=True)
        close = push_button(_("Close"), clicked=self.reject, autoDefault=False)
        question = _("Which column gets the scores?")
        describe(self.column, question)
        describe(self.replace, self.replace.text(), _("Only numbers are replaced. EX and N/A always stay."))
        describe(self.preview, _("What the copy will hold"))
        self.column.edited.connect(self._choose)
        self.replace.edited.connect(self._show)
        top = row(label(question), self.column, grow=self.column)
        bottom = row(self.message, self.save, close, grow=self.message)
        self.set_contents(top, self.preview, self.replace, bottom, grow=self.preview)
        self.resize(parent.size() * 0.65)
        self._show()

    @Slot()
    def _choose(self) -> None:
        """Previews the chosen column. Permission to replace grades does not carry over from another."""
        self.replace.show_value(False)
        self._show()

    @Slot()
    def _show(self) -> None:
        self._report, text = None, self._question
        if (chosen := self.column.value) is not None:
            try:
                self._report = fill_gradebook(self._sheet, chosen, replace_numbers=self.replace.isChecked())
                roster, written = self._sheet.roster, self._report.filled.written
                assert roster
                scores = "\n".join(f"{roster.label(place)}:  {score}" for place, score in written.items())
                text = "\n\n".join(filter(None, (*self._report.lines, scores)))
            except UserError as error:
                text = str(error)
        if self._sheet.mismatches:
            text += "\n\n" + _("To decide an ID mismatch, select its row in Marks, and press “Credit to…”.")
        self.preview.setPlainText(text)
        self.save.setEnabled(self._report is not None)
        self.replace.setVisible(bool(self._report and self._report.filled.differing))
        show_message(self.message, _("This is a preview. Nothing is saved yet."), "muted")

    @Slot()
    def _save(self) -> None:
        name = f"{self._source.stem}-filled{self._source.suffix}"
        path = ask_save_path(self, _("Save the filled gradebook"), name, _("CSV table"))
        if not (path and self._report):
            return
        try:
            if is_same_file(path, self._source):
                raise UserError(_("That is the gradebook that you exported. Choose another name."))
            self._report.write(path)
        except UserError as error:
            show_message(self.message, str(error), "problem")
        else:
            show_message(self.message, _("Saved “{file}”.").format(file=path.name))
