"""Thirty students will click everything in every order, on a PC with no network."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.files.examples import example_lab
from costfit_gui.words.language import RESOURCES
from tests.ui.monkey.answers import MEANT_FOR, WRITTEN_FOR
from tests.ui.monkey.files import prepared_labs
from tests.ui.monkey.hands import WAYS_OUT
from tests.ui.monkey.monkey import Monkey
from tests.ui.monkey.texts import FITTING


@pytest.mark.parametrize("seed", [1, 2])
def test_a_monkey_breaks_nothing(qtbot, tmp_path, seed):
    monkey = Monkey(seed, tmp_path)
    try:
        # Its path also depends on when background work ends, and may stay long where no J is shown.
        for done in range(1, 2001):
            monkey.act()
            if done >= 250 and monkey.costs_checked > 20:
                break
    finally:
        print(*monkey.log, sep="\n")
        monkey.close()
    assert monkey.costs_checked > 20


def test_the_titles_that_the_monkey_knows_are_the_apps():
    """After a title was reworded, the monkey would miss its field or dialog without a sign."""
    catalogue = (RESOURCES / "locale" / "ko.po").read_text(encoding="utf-8")
    titles = {*FITTING, *MEANT_FOR, *WRITTEN_FOR, *WAYS_OUT} - {"J ="}  # That one has no translation.
    assert [title for title in titles if f'msgid "{title}"' not in catalogue] == []


def test_each_of_the_monkeys_labs_has_results(student):
    for name, lab in prepared_labs().items():
        student.open_lab(lab)
        student.menu("workspace:bias_variance" if name.startswith("study") else "workspace:results")
        session = student.session
        assert (
            session.study_updater.study if name.startswith("study") else session.results_updater.record.scores
        )


# Python reports every socket that it makes. Qt can make one only through its network library.
WATCHED_SELF_TEST = """
import sys
from dataclasses import replace
from pathlib import Path

sockets = []
sys.addaudithook(lambda event, _details: event.startswith("socket.__new__") and sockets.append(event))
from costfit_gui.cli import main

status = main(["self-test"])
maps = Path("/proc/self/maps")
uses_qt_network = "PySide6.QtNetwork" in sys.modules or (maps.exists() and "Qt6Network" in maps.read_text())
seen = len(sockets)
import socket

socket.socket().close()
print(status, seen, uses_qt_network, len(sockets))
"""


def test_no_network_connection_is_opened():
    """The self-test goes through the whole app. The socket made after it shows that the watch works."""
    command = [sys.executable, "-c", WATCHED_SELF_TEST]
    run = subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd=Path(__file__).parents[2], timeout=300
    )
    assert run.stdout.splitlines()[-1] == "0 0 False 1", run.stdout + run.stderr


@pytest.mark.parametrize("handler", ["mousePressEvent", "keyPressEvent", "resizeEvent", "paintEvent"])
def test_an_error_in_any_event_handler_is_reported_and_goes_no_further(qtbot, monkeypatch, handler):
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: errors.append(error))
    widget = type(
        "Broken", (QWidget,), {"__module__": "costfit_gui.ui.broken", handler: lambda *_given: 1 / 0}
    )()
    qtbot.addWidget(widget)
    widget.grab()
    qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
    qtbot.keyClick(widget, "a")
    assert getattr(widget, handler)(None) is None
    assert len(errors) > 1 and all(isinstance(each, ZeroDivisionError) for each in errors)


@pytest.mark.parametrize("deed", ["file", "cell", "discard"])
def test_the_monkey_notices_work_that_changes_unannounced(qtbot, tmp_path, deed):
    monkey = Monkey(0, tmp_path)
    document = monkey.shell.session.document
    monkey.work.check()
    try:
        if deed == "discard":
            document.apply("", replace(document.lab, report=ReportText("Mine")))
            document.open(example_lab("houses"))
            assert monkey.faults == ["unsaved work was discarded without a question"]
            return
        if deed == "file":
            os.utime(tmp_path / "plain.csv", (0, 0))
        else:
            first, *others = document.lab.table.columns
            columns = replace(first, values=first.values + 1), *others
            document.apply("", replace(document.lab, table=replace(document.lab.table, columns=columns)))
        with pytest.raises(AssertionError, match=r"replaced unasked|nothing says so"):
            monkey.work.check()
    finally:
        document.mark_saved(document.lab, None)
        monkey.close()
