"""A million rows in the real window: the longest stall of each thing a student does, and the app's memory."""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from costfit_gui.state.document import LabFile

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.shell.app import open_window
from costfit_gui.ui.table.panel import TablePanel
from tests.benchmarks.loading import ROWS, clean, write

LONGEST_STALL_MS = 100
MOST_MEGABYTES = 500
QUIET_SECONDS = 0.2


def watch(action):
    """The seconds until the window is idle again, and the longest gap of a 5 ms timer in milliseconds.

    Also the most that the GUI thread itself computed in a gap, which other programs do not lengthen.
    """
    loop, timer = QEventLoop(), QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    start = last_tick = last_busy = time.perf_counter()
    longest, work = 0.0, [time.thread_time()]

    def tick():
        nonlocal last_tick, last_busy, longest
        now = time.perf_counter()
        longest = max(longest, now - last_tick)
        work.append(time.thread_time())
        if has_running_jobs() or now - last_tick > 0.02:
            last_busy = now
        last_tick = now
        if now - last_busy > QUIET_SECONDS:
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    QTimer.singleShot(0, action)
    loop.exec()
    timer.stop()
    return last_busy - start, 1e3 * longest, 1e3 * max(later - earlier for earlier, later in pairwise(work))


def peak_megabytes():
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e6 / 1024
    )


def measure(folder):
    path = write(folder / "million.csv", ROWS, clean)
    shell = open_window()
    window = shell.window
    watch(QApplication.processEvents)
    files, document, panel = shell.services, shell.session.document, window.findChild(TablePanel)
    view = panel.view

    def save():
        document.mark_saved(document.lab, LabFile(folder / "million.costfit", ()))
        files.saver.save()

    def delete_a_row():
        view.select_block(ROWS // 2, 0)
        panel.commands.actions["delete_rows"].trigger()

    actions = {
        "open the CSV": lambda: files.opener.open_path(path),
        "scroll to the end": view.scrollToBottom,
        "sort": lambda: view.cells.sort_by((1, False)),
        "select all": view.selectAll,
        "select one cell": lambda: view.select_block(5, 0),
        "type in a cell": lambda: view.cells.setData(view.currentIndex(), "1.5"),
        "delete a row": delete_a_row,
        "undo": document.undo,
        "save": save,
        "open the lab": lambda: files.opener.open_path(document.file.path),
    }
    is_met = True
    for name, action in actions.items():
        seconds, stall, work = watch(action)
        assert shell.session.runners["fit"].frame.problem.data.table.row_count >= ROWS - 1
        peak = peak_megabytes()
        memory = f"peak so far {peak:.0f} MB" if peak else "memory is not measured on Windows"
        print(
            f"{name:<18} {seconds:5.2f} s, longest stall {stall:3.0f} ms ({work:3.0f} ms of work), {memory}"
        )
        is_met &= stall <= LONGEST_STALL_MS and (peak or 0) < MOST_MEGABYTES
    window.close()
    print(f"Targets: {LONGEST_STALL_MS} ms and {MOST_MEGABYTES} MB.", "Met." if is_met else "MISSED.")
    return is_met


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["COSTFIT_HOME"] = folder
        return 0 if measure(Path(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
