"""File > Export: the history, the data with predictions, and the run as a script."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.models.problem import has_rows
from costfit_gui.files.export.spreadsheets import export_history, export_predictions
from costfit_gui.state.job_with_progress import JobWithProgress
from costfit_gui.state.jobs import Worker
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.ui.widgets.dialogs import Button, ask, ask_save_path
from costfit_gui.words.language import _


class Exporter(QObject):
    """Asks where to export the run in view, and writes the file in the background."""

    def __init__(self, session: Session, saver: Saver, window: QWidget) -> None:
        super().__init__(window)
        self.session, self._saver, self.window = session, saver, window
        self._progress_job = JobWithProgress(session, "export", self)

    def may_close(self) -> bool:
        if not self._progress_job.is_busy:
            return True
        answers = {Button.Cancel: _("&Wait"), Button.Discard: _("&Close without it")}
        return ask(self.window, _("An export is still being written."), answers) == Button.Discard

    def history(self) -> None:
        if trace := self._finished_run():
            self._export(
                "_history.csv",
                _("CSV table"),
                lambda path, worker: export_history(path, trace, worker.checkpoint, worker.report),
            )

    def predictions(self) -> None:
        if trace := self._finished_run(needs_data=True):
            problem, threshold = trace.problem, self.session.lab.threshold
            assert has_rows(problem)
            self._export(
                "_predictions.csv",
                _("CSV table"),
                lambda path, worker: export_predictions(
                    path, problem, trace.thetas[-1], threshold, worker.checkpoint, worker.report
                ),
            )

    def script(self) -> None:
        from costfit_gui.files.export.script import export_script  # Only here, to keep start-up light.

        if trace := self._finished_run(needs_data=True):
            self._export(
                "_run.py",
                _("Python script"),
                lambda path, worker: export_script(path, trace, worker.checkpoint),
            )

    def animation(self, panels: list[Panel]) -> None:
        from costfit_gui.ui.figures.animation import AnimationDialog  # Only here, to keep start-up light.

        if self.session.screen in ("data", "results"):
            self._send_to_fit()
        elif self.session.runner is None or self._finished_run():
            AnimationDialog(self.session, panels, self._saver.suggested_name("_run.gif"), self.window).open()

    def _send_to_fit(self) -> None:
        button = _("Go to Fit"), lambda: self.session.show_workspace("fit")
        self.session.notify(
            "edit", Notice(_("This export is for a run in the Fit workspace."), "warning", (button,))
        )

    def _finished_run(self, *, needs_data: bool = False) -> Trace | None:
        """Return the finished run in view, or else show why there is nothing to export and return None."""
        session, runner = self.session, self.session.runner
        if self._progress_job.is_busy:
            session.refuse(_("Another export is still being written. Try again when it has finished."))
        elif runner is None or (needs_data and runner.workspace != "fit"):
            self._send_to_fit()
        elif runner.frame is None and runner.refusal:
            session.refuse(runner.refusal)
        elif not runner.has_run:

            def run() -> None:
                session.dismiss("edit")
                runner.run()

            session.notify("edit", Notice(_("There is no run to export yet."), "warning", ((_("Run"), run),)))
        elif runner.is_computing or runner.frame is None or runner.frame.verdict is None:
            session.refuse(_("The run is still being computed: wait for it, or press Stop."))
        else:
            return runner.frame.trace
        return None

    def _export(self, ending: str, kind: str, write: Callable[[Path, Worker], Path | None]) -> None:
        """Ask for a path and call `write`, which returns the path of a second file if it made one."""
        path = ask_save_path(self.window, _("Export"), self._saver.suggested_name(ending), kind)
        if path is None:
            return

        def done(beside: Path | None) -> None:
            if beside:
                text = _("Exported “{file}”, and its data as “{data}”. Keep the two together.")
                self._progress_job.confirm(text.format(file=path.name, data=beside.name))
            else:
                self._progress_job.confirm(_("Exported “{file}”.").format(file=path.name))

        self._progress_job.start(
            _("Writing “{file}”…").format(file=path.name), lambda worker: write(path, worker), done
        )
