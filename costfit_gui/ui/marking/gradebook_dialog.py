"""Asks which column of a gradebook gets the scores, and shows what would change before anything is saved."""

from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from costfit_gui.files.atomic import is_same_file
from costfit_gui.lessons.desk.gradebook_report import GradebookReport, fill_gradebook
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.widgets.basic import column, describe, label, padded, restyle, row
from costfit_gui.ui.widgets.dialogs import ask_save_path
from costfit_gui.ui.widgets.fields import CheckBox, DropDown
from costfit_gui.words.language import UserError, _


class GradebookDialog(QDialog):
    """The dialog that previews and saves a copy of a gradebook with the scores filled in."""

    manual_page = "instructors"

    def __init__(self, parent: QWidget, marker: MarkingState, source: Path) -> None:
        super().__init__(parent)
        assert marker.sheet and marker.sheet.roster
        self._sheet, self._source = marker.sheet, source
        self._report: GradebookReport | None = None
        self.setWindowTitle(_("The gradebook"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        gradebook, title = marker.sheet.roster.gradebook, marker.sheet.graded.handout.title or _("Score")
        named = gradebook.columns_named(title)
        places = sorted(gradebook.grade_columns, key=lambda place: place not in named)
        options: list[tuple[int | str, str]] = [
            (place, f"{place + 1}. {gradebook.headings[place]}")
            for place in places
            if place != marker.sheet.roster.id_column
        ]
        if gradebook.worksheet_column is None:
            options.append((title, _("A new column, “{title}”").format(title=title)))
        self._columns = [value for value, _text in options]
        self._question = _("Choose the column above. These have the handout’s name: {names}").format(
            names="; ".join(gradebook.headings[place] for place in named)
        )
        self.column = DropDown(options)
        self.column.setPlaceholderText(_("Choose a column"))
        self.column.show_value(gradebook.column_for(title))
        self.replace = CheckBox(_("Replace the grades that differ"))
        self.preview, self.message = QPlainTextEdit(readOnly=True), label("", wrap=True)
        self.save = QPushButton(_("Save a copy…"), default=True)
        close = QPushButton(_("Close"), autoDefault=False)
        question = _("Which column gets the scores?")
        describe(self.column, question)
        describe(self.replace, self.replace.text(), _("Only numbers are replaced. EX and N/A always stay."))
        describe(self.preview, _("What the copy will hold"))
        self.column.edited.connect(self._choose)
        self.replace.edited.connect(self._show)
        self.save.clicked.connect(self._save)
        close.clicked.connect(self.reject)
        top = row(label(question), self.column, grow=self.column)
        bottom = row(self.message, self.save, close, grow=self.message)
        self.setLayout(padded(column(top, self.preview, self.replace, bottom, grow=self.preview, spacing=8)))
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
        if (index := self.column.currentIndex()) >= 0:
            try:
                self._report = fill_gradebook(
                    self._sheet, self._columns[index], replace_numbers=self.replace.isChecked()
                )
                text = "\n\n".join(self._report.lines)
            except UserError as error:
                text = str(error)
        if any(credit.status == "mismatch" for credit in self._sheet.credits.values()):
            text += "\n\n" + _("To decide an ID mismatch, select its row in Marks, and press “Credit to…”.")
        self.preview.setPlainText(text)
        self.save.setEnabled(self._report is not None)
        self.replace.setVisible(bool(self._report and self._report.filled.differing))
        self._tell(_("This is a preview. Nothing is saved yet."), "muted")

    def _tell(self, sentence: str, role: str) -> None:
        self.message.setText(sentence)
        restyle(self.message, "role", role)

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
            self._tell(str(error), "problem")
        else:
            self._tell(_("Saved “{file}”.").format(file=path.name), "")
