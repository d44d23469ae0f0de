"""A long run of the monkey."""

import ctypes
import gc
import os
import re
import sys
import tempfile
import threading
import traceback
import warnings
from pathlib import Path

from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import (
    QApplication,
)

from costfit_gui.state.remembered.preferences import preferences
from tests.ui.monkey.monkey import Monkey


def memory_in_mb():
    """What is in use: the C library is first asked to give back what has been freed."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak(seed, count):
    """Unlike the test, it goes on after a fault, and reports memory, objects and threads (on Linux)."""
    folder = Path(tempfile.mkdtemp())
    os.environ["COSTFIT_HOME"] = str(tempfile.mkdtemp())
    preferences().setValue("language", "en")
    warnings.simplefilter("error")
    monkey, found = Monkey(seed, folder), set()

    def on_message(kind, _context, text):
        if (
            kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
            and "This plugin does not support" not in text
        ):
            monkey.faults.append(text)

    qInstallMessageHandler(on_message)
    sys.excepthook = lambda _kind, error, _trace: monkey.faults.append(
        "".join(traceback.format_exception(error))
    )
    for done in range(1, count + 1):
        try:
            monkey.act()
        except Exception:
            fault = monkey.faults[0] if monkey.faults else traceback.format_exc()
            monkey.faults.clear()
            if (kind := re.sub(r"[\d.]+", "", fault[-300:])) not in found:
                found.add(kind)
                print(f"FAULT at action {done}", *monkey.log, fault, sep="\n", flush=True)
        if done % 1000 == 0:
            memory, threads = memory_in_mb(), len(list(Path("/proc/self/task").iterdir()))
            objects = f"{len(gc.get_objects())} objects, {len(QApplication.allWidgets())} widgets"
            print(f"{done} actions: {memory:.0f} MB, {objects}, {threads} threads", flush=True)
    monkey.close()
    print(f"controls: {len(monkey.chance.used)} used, of {len(monkey.chance.seen)} seen")
    print("never used:", *sorted(monkey.chance.seen - monkey.chance.used.keys()), sep="\n  ")
    print("windows:", *sorted(monkey.windows))
    print(f"seed {seed}: {count} actions, J checked {monkey.costs_checked} times, {len(found)} faults")
    print(
        f"after closing: {len(QApplication.allWidgets())} widgets, {threading.active_count()} Python threads"
    )
    return len(found)


if __name__ == "__main__":
    sys.exit(min(soak(int(sys.argv[1]), int(sys.argv[2])), 1))
