import gc

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMainWindow, QMessageBox

from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.shell.app import open_window
from tests.ui.student import Student, process_events, wait_until


@pytest.fixture
def no_unanswered_dialogs(qtbot):
    """A question that the test did not expect fails it, where it would otherwise wait for ever."""
    seen, unanswered = [None], []

    def look():
        dialog = QApplication.activeModalWidget()
        if dialog is seen[0] and isinstance(dialog, QMessageBox | QFileDialog | QInputDialog):
            unanswered.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
            dialog.reject()
        seen[0] = dialog

    timer = QTimer(interval=2000, timeout=look)
    timer.start()
    yield
    timer.stop()
    assert unanswered == []


@pytest.fixture
def no_stray_windows(qapp):
    """A widget that is shown without a parent opens as a window, which can keep the app from quitting."""
    strays = []

    def look(_window):
        strays.extend(
            type(each).__name__
            for each in QApplication.topLevelWidgets()
            if each.isVisible() and each.windowType() == Qt.WindowType.Window
            if not isinstance(each, QMainWindow | QDialog)
        )

    qapp.focusWindowChanged.connect(look)
    yield lambda: look(None)
    qapp.focusWindowChanged.disconnect(look)
    look(None)
    assert strays == []


@pytest.fixture
def shell(no_unanswered_dialogs, no_stray_windows):
    """The real window at 1366×768, on the opening example."""
    shell = open_window()
    window, session = shell.window, shell.session
    window.showNormal()
    window.resize(1366, 768)
    window.activateWindow()
    wait_until(lambda: session.runners["fit"].frame and window.isActiveWindow())
    yield shell
    session.document.mark_saved(session.lab, session.document.file)
    assert window.close()
    assert not has_running_jobs()
    window.deleteLater()
    process_events()
    gc.collect()


@pytest.fixture
def student(shell):
    student = Student(shell)
    student.settle()
    return student
