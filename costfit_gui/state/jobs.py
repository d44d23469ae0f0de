"""All threading. A `Job` runs one piece of work at a time on a QThread, and only the newest is heard."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QThread, QTimer, Signal, Slot
from shiboken6 import isValid

from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import UserError

Result = TypeVar("Result")

HEARTBEAT_MS = 5
LATE_SECONDS = 0.006
LONGEST_WAIT_SECONDS = 0.1
REPORT_SECONDS = 0.025


class Cancelled(BaseException):
    """Unwinds a worker. It is no Exception, so that work which handles errors lets it pass."""


class Worker(QThread):
    """One piece of work. The work gets this object, for its `checkpoint` and `report`."""

    message = Signal(object)

    def __init__(self, number: int, work: Callable[["Worker"], Any], pool: "_Pool") -> None:
        super().__init__()
        self._number, self._work, self._pool = number, work, pool
        self.began = self._last_report = perf_counter()
        self.is_cancelled = False

    def checkpoint(self) -> None:
        """Pauses the work while the GUI thread is running late, and ends it if it was cancelled.

        Small NumPy calls never release the GIL for long, so the window would otherwise stall.
        """
        if not self.is_cancelled and perf_counter() - self._pool.last_beat > LATE_SECONDS:
            began = perf_counter()
            self._pool.beat.clear()
            self._pool.beat.wait(LONGEST_WAIT_SECONDS)
            self._last_report += perf_counter() - began  # Or slow frames would leave the work no time at all.
        self.end_if_cancelled()

    def end_if_cancelled(self) -> None:
        """The checkpoint for work on large arrays, which lets go of the GIL by itself."""
        if self.is_cancelled:
            raise Cancelled

    def report(self, value: object) -> None:
        """Send progress, about once a frame however often it is called."""
        if perf_counter() - self._last_report >= REPORT_SECONDS:
            self._last_report = perf_counter()
            self.message.emit((self._number, "progress", value))

    def run(self) -> None:
        try:
            self.message.emit((self._number, "done", self._work(self)))
        except Cancelled:
            pass
        except Exception as error:
            self.message.emit((self._number, "failed", error))


class _Pool(QObject):
    """Keeps threads alive until they end, cancels those whose job is gone, and beats while any runs."""

    _instance: ClassVar["_Pool | None"] = None
    beaten = Signal()

    def __init__(self) -> None:
        super().__init__(QCoreApplication.instance())
        self.workers: dict[Worker, Job] = {}
        self.beat = threading.Event()
        self.last_beat = 0.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=HEARTBEAT_MS)
        self._timer.timeout.connect(self._on_beat)

    @classmethod
    def instance(cls) -> "_Pool":
        cls._instance = cls._instance or cls()
        return cls._instance

    def start(self, worker: Worker, job: "Job") -> None:
        self.workers[worker] = job
        self.last_beat = perf_counter()
        if not self._timer.isActive():
            self._timer.start()
        worker.start()

    @Slot()
    def _on_beat(self) -> None:
        self.last_beat = perf_counter()
        self.beat.set()
        for worker, job in list(self.workers.items()):
            if worker.isFinished():
                worker.wait()
                del self.workers[worker]
            elif not isValid(job):
                worker.is_cancelled = True
        if not self.workers:
            self._timer.stop()
        self.beaten.emit()


def on_each_beat(slot: Callable[[], None]) -> None:
    """Call the slot every few milliseconds while any job runs, and once when the last has ended."""
    _Pool.instance().beaten.connect(slot)


def jobs_older_than(seconds: float) -> list["Job"]:
    before, workers = perf_counter() - seconds, _Pool.instance().workers.items()
    return [job for each, job in workers if each.began < before and not each.is_cancelled and isValid(job)]


def has_running_jobs() -> bool:
    return bool(_Pool.instance().workers)


def stop_all_jobs() -> None:
    pool = _Pool.instance()
    for worker, job in pool.workers.items():
        job.cancel()
        worker.is_cancelled = True
    pool.beat.set()
    while pool.workers:
        pool.workers.popitem()[0].wait()


@dataclass(frozen=True)
class _Request:
    work: Callable[[Worker], Any]
    done: Callable[[Any], None]
    progress: Callable[[Any], None] | None
    failed: Callable[[str], None] | None


class Job(QObject):
    """A place for background work. Callbacks run on the GUI thread, and never after the parent is gone.

    New work cancels the old. With `grace_ms` the old may first run for that long, so that a picture follows
    a dragged slider rather than waiting for it to rest.
    """

    def __init__(self, parent: QObject, grace_ms: int = 0) -> None:
        super().__init__(parent)
        self._number = 0
        self.is_held = False
        self._running: tuple[Worker, _Request] | None = None
        self._waiting: _Request | None = None
        self._grace = QTimer(self, singleShot=True, interval=grace_ms)
        self._grace.timeout.connect(self.start_waiting)

    @property
    def is_busy(self) -> bool:
        return bool(self._running or self._waiting)

    def start(
        self,
        work: Callable[[Worker], Result],
        done: Callable[[Result], None],
        progress: Callable[[Any], None] | None = None,
        failed: Callable[[str], None] | None = None,
    ) -> None:
        """`failed` gets the sentence of a Refusal or UserError. Any other error is raised again here."""
        self._waiting = _Request(work, done, progress, failed)
        if not (self._running and self._grace.interval() and self._grace.isActive()):
            self.start_waiting()

    def cancel(self) -> None:
        self._number += 1
        self.is_held = False
        if self._running:
            self._running[0].is_cancelled = True
        self._running = self._waiting = None

    def hold(self) -> None:
        """Cancel the work but stay busy, so that the owner goes on waiting, until work is started again."""
        request = self._waiting or (self._running[1] if self._running else None)
        self.cancel()
        self._grace.stop()
        self._waiting, self.is_held = request, request is not None

    @Slot()
    def start_waiting(self) -> None:
        if request := self._waiting:
            self.cancel()
            worker = Worker(self._number, request.work, _Pool.instance())
            worker.message.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
            self._running = worker, request
            self._grace.start()
            _Pool.instance().start(worker, self)

    @Slot(object)
    def _deliver(self, message: tuple[int, str, Any]) -> None:
        number, kind, value = message
        if number != self._number or self._running is None:
            return
        request = self._running[1]
        if kind == "progress":
            if request.progress:
                request.progress(value)
            return
        self._running = None
        try:
            if kind == "done":
                request.done(value)
            elif request.failed and isinstance(value, Refusal | UserError):
                request.failed(explain(value))
            else:
                raise value
        finally:
            self.start_waiting()
