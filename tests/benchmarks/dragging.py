"""How often a finished path, and any new path, is drawn while α is dragged in the real window.

Run it on a display with `python -m tests.benchmarks.dragging FOLDER [BATCH_SIZE]`.
"""

import itertools
import sys

from tests.benchmarks.responsiveness import spin  # It gives the app a folder of its own, so it comes first.

# isort: split
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.tables import read_table
from costfit_gui.ui.shell.app import open_window
from tests.benchmarks.course import course_problems
from tests.ui.student import LEFT, Student

SECONDS, TARGET, MOST_TERMS = 3, 10, 50


def redraws_a_second(student):
    """The mouse moves 60 times a second, to and fro between the usual α and a hundredth of it."""
    runner, slider, finished, drawn = student.runner, student.field("alpha").slider, [], []
    right, left = (round(slider.x_of(share * runner.frame.trace.update.alpha)) for share in (1, 0.01))
    places = itertools.cycle(QPoint(x, 10) for x in [*range(right, left, -1), *range(left, right)])

    def count():
        frame = runner.frame
        if frame.snapshot.step >= frame.trace.steps - 1 and drawn[-1:] != [frame.trace.run]:
            drawn.append(frame.trace.run)
        if frame.verdict and frame.is_at_end and finished[-1:] != [frame.trace.run]:
            finished.append(frame.trace.run)

    mouse = QTimer(interval=16, timeout=lambda: QTest.mouseMove(slider, next(places)))
    runner.frame_changed.connect(count)
    QTest.mousePress(slider, LEFT, pos=next(places))
    mouse.start()
    spin(SECONDS)
    mouse.stop()
    runner.frame_changed.disconnect(count)
    QTest.mouseRelease(slider, LEFT, pos=next(places))
    student.settle()
    return len(finished) / SECONDS, len(drawn) / SECONDS


def main():
    student, missed = Student(open_window()), False
    batch_size = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    for name, path, settings in course_problems():
        lab = Lab(read_table(path).table, name, model=ModelSpec(**settings))
        student.open_lab(lab.with_run(batch_size=batch_size))
        student.run_to_end()
        rate, drawn = redraws_a_second(student)
        is_judged = len(student.runner.frame.problem.names) <= MOST_TERMS + 1
        missed |= is_judged and rate < TARGET
        print(
            f"{name:28}{drawn:5.1f} drawn and{rate:5.1f} finished a second", f"(target {TARGET})" * is_judged
        )
    student.session.halt()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
