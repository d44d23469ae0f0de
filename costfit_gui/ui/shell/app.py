"""Starting the application."""

import gc
import signal
from collections.abc import Callable

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtWidgets import QApplication

from costfit_gui.files.examples import OPENING_EXAMPLE, example_lab
from costfit_gui.state.jobs import stop_all_jobs
from costfit_gui.state.session import Session
from costfit_gui.ui.shell.appearance import Appearance, apply_appearance
from costfit_gui.ui.shell.errors import catch_errors
from costfit_gui.ui.shell.shell import Shell
from costfit_gui.ui.widgets.typing import watch_typing


def make_application() -> QApplication:
    app = QApplication.instance() or QApplication(["costfit"])
    assert isinstance(app, QApplication)
    app.setApplicationName("costfit")
    app.setDesktopFileName("costfit")
    if app.property("collector") is None:
        gc.freeze()  # The imported modules need never be scanned, which keeps each collection short.
        # A collection that a worker happens to provoke would destroy widgets on the wrong thread.
        app.setProperty("collector", GarbageCollector())
        watch_typing(app)
    apply_appearance(Appearance.saved())
    return app


def open_window() -> Shell:
    shell = Shell(make_application(), Session(example_lab(OPENING_EXAMPLE)))
    shell.window.show()
    return shell


def run_application(prepare: Callable[[Shell], None]) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        shell = open_window()
        catch_errors(shell.session)
        prepare(shell)
        return QApplication.exec()
    finally:
        stop_all_jobs()
