import threading

import pytest
from PySide6.QtCore import QObject

from costfit_gui.core.refusal import Refusal
from costfit_gui.state.jobs import Job, has_running_jobs, stop_all_jobs
from tests.ui.student import process_events, wait_until


@pytest.fixture
def owner(qtbot):
    yield QObject()
    stop_all_jobs()


def settle():
    wait_until(lambda: not has_running_jobs())
    process_events()


def endless(task):
    while True:
        task.checkpoint()


def test_work_runs_elsewhere_and_is_heard_here(owner):
    threads = []
    Job(owner).start(
        lambda _task: threading.get_ident(), lambda there: threads.extend([there, threading.get_ident()])
    )
    settle()
    assert threads[0] != threads[1] == threading.get_ident()


def test_a_result_that_is_already_queued_is_dropped_when_newer_work_starts(owner):
    job, heard, tasks = Job(owner), [], []
    job.start(lambda task: tasks.append(task) or "old", heard.append)
    while not (tasks and tasks[0].isFinished()):
        pass
    job.start(lambda _task: "new", heard.append)
    settle()
    assert heard == ["new"]


@pytest.mark.parametrize("grace_ms", [0, 20])
def test_newer_work_ends_endless_work(owner, grace_ms):
    job, heard = Job(owner, grace_ms), []
    job.start(endless, heard.append)
    job.start(endless, heard.append)
    job.start(lambda _task: "last", heard.append)
    wait_until(lambda: heard)
    settle()
    assert heard == ["last"]


def test_work_is_cancelled_when_its_owner_is_deleted(owner):
    Job(owner).start(endless, print)
    assert has_running_jobs()
    owner.deleteLater()
    settle()


def test_a_refusal_arrives_as_a_sentence(owner):
    def refuse(_task):
        raise Refusal("no_numbers", column="x")

    heard = []
    Job(owner).start(refuse, print, failed=heard.append)
    settle()
    assert heard == ["“x” has no numbers. Choose another column."]
