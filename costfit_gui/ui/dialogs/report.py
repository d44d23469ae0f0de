"""What goes into the report besides the results."""

from dataclasses import replace

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import column, padded, row
from costfit_gui.words.language import _


def usual_title(lab: Lab) -> str:
    return (lab.classroom.handout and lab.classroom.handout.title) or _("Lab report")


class ReportDialog(QDialog):
    """What is typed goes into the lab however the dialog is closed."""

    manual_page = "results"

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, lab, form = session, session.lab, QFormLayout()
        self.setWindowTitle(_("Export a PDF report"))
        self.name = QLineEdit(lab.classroom.student_name, maxLength=200)
        self.title = QLineEdit(lab.report.title, maxLength=200, placeholderText=usual_title(lab))
        self.text = QPlainTextEdit(
            tabChangesFocus=True, placeholderText=_("Your method, discussion and conclusion")
        )
        self.text.setPlainText(lab.report.text)
        self._kept = [
            run
            for run in lab.fit_runs.kept
            if session.workspace == "fit" and (run.record or run.ran_on(lab.table)) and not run.is_comparison
        ]
        self.fits = QListWidget()
        self.fits.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for run in self._kept:
            QListWidgetItem(run.name, self.fits).setCheckState(
                Qt.CheckState.Checked if run.is_of_this_table else Qt.CheckState.Unchecked
            )
        self.fits.setFixedHeight(min(len(self._kept), 6) * max(self.fits.sizeHintForRow(0), 0) + 8)
        self.fits.scrollToBottom()
        rows = {_("Name"): self.name, _("Title"): self.title, _("Your text"): self.text}
        for title, field in {**rows, **({_("Kept fits"): self.fits} if self._kept else {})}.items():
            field.setAccessibleName(title)
            form.addRow(title, field)
        self.save, close = QPushButton(_("&Save…"), default=True), QPushButton(_("Close"))
        self.save.setProperty("role", "primary")
        self.save.clicked.connect(self.accept)
        close.clicked.connect(self.reject)
        self.finished.connect(self._store)
        self.setLayout(padded(column(form, row(None, self.save, close), spacing=8)))
        self.resize(34 * self.fontMetrics().height(), 20 * self.fontMetrics().height() + self.fits.height())

    def chosen(self) -> list[KeptRun]:
        return [
            run
            for place, run in enumerate(self._kept)
            if self.fits.item(place).checkState() == Qt.CheckState.Checked
        ]

    @Slot()
    def _store(self) -> None:
        QGuiApplication.inputMethod().commit()
        lab, text = self._session.lab, ReportText(self.title.text().strip(), self.text.toPlainText())
        classroom = replace(lab.classroom, student_name=self.name.text().strip())
        self._session.document.apply(_("Report"), replace(lab, report=text, classroom=classroom))
