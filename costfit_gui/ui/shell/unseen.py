"""What a command draws with Qt, with no window on the screen."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from costfit_gui.core.lab.lab import Lab, Workspace
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.fitting.report_contents import ReportUpdater
from costfit_gui.state.jobs import has_running_jobs, stop_all_jobs
from costfit_gui.state.session import Session
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.figures.animation import AnimationRecorder
from costfit_gui.ui.marking.feedback import feedback_files
from costfit_gui.ui.presenting.panels import makers
from costfit_gui.ui.report.report import request_contents, write_report
from costfit_gui.ui.report.sections import with_only
from costfit_gui.ui.shell.app import make_application
from costfit_gui.words.language import UserError, set_language


def _application() -> QApplication:
    if os.name != "nt":  # On Windows that platform finds no fonts, and the usual one needs no display.
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    return make_application()


def _finish_jobs(app: QApplication) -> None:
    app.processEvents()
    while has_running_jobs():
        app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        app.processEvents()  # The last job's result may start another.


def report(
    lab: Lab,
    path: Path,
    workspace: Workspace,
    language: str,
    sections: Sequence[str] | None,
    new_row: tuple[tuple[str, str], ...],
) -> None:
    """Write the report of one workspace, with the named sections or else the lab's own choice."""
    app, session, failures = _application(), Session(lab), list[str]()
    try:
        LessonState(session)  # It withholds the results that would give away a handout's answers.
        session.document.open(lab)
        _finish_jobs(app)
        session.show_workspace(workspace)
        session.runners["fit"].set_options(new_row=new_row)
        _finish_jobs(app)
        if sections is not None:
            session.document.amend(replace(session.lab, report=with_only(session, lab.report, sections)))
        set_language(language)
        updater = ReportUpdater(session, session)
        updater.failed.connect(failures.append)
        request_contents(updater, session, session.lab.report)
        while updater.contents is None and not failures:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        if updater.contents is None:
            raise UserError(failures[0])
        write_report(session, path, updater.contents)
    finally:
        session.halt()


def write_feedback(sheet: MarkSheet, folder: Path) -> int:
    """Write the students' feedback files into the folder, and return their number."""
    _application()
    try:
        return len(list(feedback_files(sheet, folder)))
    finally:
        stop_all_jobs()


def film(lab: Lab, names: Sequence[str], path: Path) -> None:
    """Run the lab's descent and write the named panels as an animated GIF."""
    app, session, endings = _application(), Session(lab), list[str]()
    runner = session.runners["fit"]
    make = makers(session, KeptRunsEditor(session, runner, session))
    panels = [make[name]() for name in names]
    runner.go_to(math.inf)
    try:
        if unsuited := [panel.name for panel in panels if not panel.applies()]:
            raise UserError(f"This model has no panel “{unsuited[0]}”.")
        while not runner.is_settled:  # A worker may have ended before its result has been delivered.
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for panel in panels:
            panel.refresh()  # A figure's saved style is found by the labels of its axes.
        AnimationRecorder(runner, panels, path, session).ended.connect(endings.append)
        while not endings:
            app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    finally:
        session.halt()
    if endings[0]:
        raise UserError(endings[0])
