"""The time from starting Python to the first painted window, beside a bare PySide6 and pyqtgraph window."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from costfit_gui.words.language import LANGUAGES

ROUNDS = 9
MOST_TIMES_BARE = 2

# Both programs end when a turn of their event loop leaves the window exposed, and so painted.
WATCH = """
import os, time
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

def look():
    if any(window.isExposed() for window in QApplication.topLevelWindows()) and is_ready():
        QApplication.processEvents()
        print(time.time(), flush=True)
        os._exit(0)

def watch(*_app, run=QApplication.exec):
    timer = QTimer(interval=1, timeout=look)
    timer.start()
    return run()

QApplication.exec = watch
"""
BARE = """
import pyqtgraph
is_ready = lambda: True
app = QApplication([])
plot = pyqtgraph.plot([1, 3, 2])
app.exec()
"""
COSTFIT = """
from costfit_gui.cli import main
def is_ready():
    sessions = [each._session for each in QApplication.topLevelWidgets() if each.inherits("QMainWindow")]
    return sessions[0].runner.frame is not None
main([])
"""


def seconds_to_paint(program: str, language: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        Path(home, "settings.ini").write_text(f"[General]\nlanguage={language}\n")
        environment = {**os.environ, "COSTFIT_HOME": home}
        environment.pop("OPENBLAS_NUM_THREADS")  # Importing costfit set it, and the bare window would not.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed costfit is compiled, as pyqtgraph is.
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(environment):
            environment["QT_QPA_PLATFORM"] = "offscreen"
        start = time.time()
        painted = subprocess.check_output(
            [sys.executable, "-c", WATCH + program], env=environment, timeout=60
        )
    return float(painted) - start


def main() -> int:
    cases = {"bare window": (BARE, "en")} | {f"costfit ({code})": (COSTFIT, code) for code in LANGUAGES}
    # They take turns, so that other programs slow them alike. The first round fills the caches.
    rounds = [[seconds_to_paint(*case) for case in cases.values()] for _ in range(ROUNDS + 1)][1:]
    ratios = []
    for index, name in enumerate(cases):
        ratios.append(statistics.median(times[index] / times[0] for times in rounds))
        print(f"{name:<14} {statistics.median(times[index] for times in rounds):.2f} s   {ratios[-1]:.2f}×")
    print(f"Medians of {ROUNDS} starts, until the data is drawn. The target is at most {MOST_TIMES_BARE}×.")
    return int(max(ratios) > MOST_TIMES_BARE)


if __name__ == "__main__":
    sys.exit(main())
