"""File > Export a PDF report."""

from pathlib import Path

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.state.fitting.report_contents import ReportUpdater
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.widgets.dialogs import ask_save_path
from costfit_gui.words.language import UserError, _


class Reporter(QObject):
    """Asks what goes into the PDF report, waits for the computation to finish, and writes the file.

    It imports the report only when asked, since that brings in every workspace.
    """

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._updater = ReportUpdater(session, self)
        self._waiting: Path | None = None
        """The report is written to this path once its contents have been computed."""
        self._updater.changed.connect(self._write_when_ready)
        self._updater.failed.connect(self._fail)

    def export(self) -> None:
        from costfit_gui.ui.report.dialog import ReportDialog
        from costfit_gui.ui.report.report import request_contents

        self._end()
        session, playback = self._session, self._session.player.playback
        if playback.is_playing:
            playback.seek(playback.step)  # The report is of one step.
        dialog = ReportDialog(session, self._updater, self._window)
        is_wanted = dialog.exec()
        dialog.deleteLater()
        name = (session.lab.classroom.file_stem or "report") + ".pdf"
        if is_wanted and (
            path := ask_save_path(self._window, _("Export a PDF report"), name, _("PDF document"))
        ):
            self._waiting, text = path, _("Saving “{file}”…").format(file=path.name)
            session.notify("report", Notice(text, buttons=((_("Cancel"), self._end),)))
            request_contents(self._updater, session, session.lab.report)
        else:
            self._updater.stop()

    def _end(self) -> None:
        self._waiting = None
        self._updater.stop()
        self._session.dismiss("report")

    @Slot(str)
    def _fail(self, sentence: str) -> None:
        self._end()
        self._session.notify("report", Notice(sentence, "error"))

    @Slot()
    def _write_when_ready(self) -> None:
        from costfit_gui.ui.report.report import write_report

        path, contents, session = self._waiting, self._updater.contents, self._session
        if path is None or contents is None:
            return
        self._end()
        try:
            write_report(session, path, contents)
        except UserError as error:
            self._fail(str(error))
        else:
            session.confirm("report", _("Saved “{file}”.").format(file=path.name))
