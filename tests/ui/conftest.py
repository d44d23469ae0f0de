import gc

import pytest

from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.app import make_application, open_window
from tests.ui.student import Student, process_events, wait_until


@pytest.fixture
def window(qtbot):
    """The real window at 1366×768, on the opening example."""
    make_application()
    window = open_window()
    window.showNormal()
    window.resize(1366, 768)
    window.activateWindow()
    wait_until(lambda: window.session.runners["fit"].frame and window.isActiveWindow())
    yield window
    document = window.session.document
    document.mark_saved(document.lab, document.path)
    assert window.close()
    assert not has_running_jobs()
    window.deleteLater()
    process_events()
    gc.collect()


@pytest.fixture
def student(window):
    student = Student(window)
    student.settle()
    return student
