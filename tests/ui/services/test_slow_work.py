"""Work that takes long shows progress, and can be cancelled and started again."""

import threading

import pytest
from PySide6.QtTest import QTest

from costfit_gui.state.fitting.history_check import HistoryCheck
from costfit_gui.state.jobs import Job, jobs_older_than
from costfit_gui.ui.services import slow_work
from tests.ui.answering import click_notice
from tests.ui.student import LEFT, process_events, wait_until

BEGINNINGS = {
    "Preparing the fit…": lambda student: student.session.edit("", lambda lab: lab.with_model(degree=2)),
    "Working out the results…": lambda student: student.action("workspace:results").trigger(),
    "Fitting the training sets…": lambda student: student.action("workspace:bias_variance").trigger(),
    "Trying each α…": lambda student: student.runner.set_options(tab="sweep"),
    "Comparing…": lambda student: student.action("compare").trigger(),
}


@pytest.fixture
def may_work(monkeypatch):
    """No job that can be cancelled begins its work until this event is set."""
    event, start = threading.Event(), Job.start

    def start_late(job, work, *callbacks, **named):
        def late(worker):
            while not event.wait(0.005):
                worker.checkpoint()
            return work(worker)

        is_late = isinstance(job.parent(), (*slow_work.TEXTS, HistoryCheck))
        start(job, late if is_late else work, *callbacks, **named)

    monkeypatch.setattr(Job, "start", start_late)
    monkeypatch.setattr(slow_work, "PATIENCE_SECONDS", 0.01)
    yield event
    event.set()


def cancel(student, text):
    wait_until(lambda: text in student.notices)
    QTest.mouseClick(student.contents.notices.banners[slow_work.KEY].buttons[0], LEFT)
    process_events()
    assert "The work was cancelled." in student.notices
    assert all(job.parent() is student.session.runners["function"] for job in jobs_older_than(0))


@pytest.mark.parametrize("text", BEGINNINGS)
def test_slow_work_is_cancelled_and_started_again(student, may_work, text):
    BEGINNINGS[text](student)
    cancel(student, text)
    is_in_status = text not in ("Trying each α…", "Comparing…")
    assert student.workspace.status.message.text().startswith("Cancelled.") == is_in_status
    may_work.set()
    click_notice(student, "Start again")
    wait_until(lambda: slow_work.KEY not in student.session.notices)
    assert student.session.player.is_settled
    assert "Cancelled" not in student.workspace.status.message.text()
    assert len(student.session.lab.fit_runs.kept) == (4 if text == "Comparing…" else 0)


def test_a_change_takes_the_place_of_cancelled_work(student, may_work):
    BEGINNINGS["Preparing the fit…"](student)
    # The first change also prepares Any function. That work is out of sight, so Cancel must leave it alone.
    hidden = student.session.runners["function"]
    wait_until(lambda: any(job.parent() is hidden for job in jobs_older_than(slow_work.PATIENCE_SECONDS)))
    cancel(student, "Preparing the fit…")
    may_work.set()
    student.set("degree", 3)
    wait_until(lambda: slow_work.KEY not in student.session.notices)
    assert len(student.runner.frame.problem.names) == 4


def test_a_slow_check_is_cancelled(student, may_work):
    student.action("check").trigger()
    dialog = student.services.side_windows.dialogs["check"]
    dialog.check.set_source("3\n2\n1")
    wait_until(lambda: dialog.verdict.message.text() == "Checking…")
    QTest.mouseClick(dialog.verdict.buttons[0], LEFT)
    student.settle()
    assert not dialog.isVisible() and dialog.check.finding is None
