"""Starting the application."""

import gc
import signal
from collections.abc import Callable

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from costfit_gui.files.examples import OPENING_EXAMPLE, example_lab
from costfit_gui.state.jobs import stop_all_jobs
from costfit_gui.state.session import Session
from costfit_gui.ui.appearance import Appearance, apply_appearance
from costfit_gui.ui.errors import catch_errors
from costfit_gui.ui.typing import watch_typing
from costfit_gui.ui.window import Window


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


def open_window() -> Window:
    window = Window(Session(example_lab(OPENING_EXAMPLE)))
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    app.commitDataRequest.connect(window.close_for_log_off, Qt.ConnectionType.DirectConnection)
    window.show()
    return window


def run_application(prepare: Callable[[Window], None]) -> int:
    app = make_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        window = open_window()
        catch_errors(window.session)
        prepare(window)
        return app.exec()
    finally:
        stop_all_jobs()
