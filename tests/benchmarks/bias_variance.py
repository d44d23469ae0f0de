"""A sweep of 13 degrees and 500 training sets, against a loop of scikit-learn fits on the same sets.

Then how the real window follows a dragged slider.
"""

import sys
from dataclasses import replace
from functools import partial
from itertools import cycle
from time import perf_counter
from timeit import timeit

import numpy as np
from PySide6.QtCore import QTimer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from costfit_gui.core.bias_variance.sets import simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import sweep_degrees
from costfit_gui.ui.shell.app import open_window
from tests.benchmarks.responsiveness import spin
from tests.ui.student import Student

DEGREES = range(13)
TARGET = 20
DRAG_SECONDS = 3
LEAST_PICTURES_PER_SECOND = 5
LONGEST_GAP_MS = 100
CASES = {
    "evenly spaced x": {},
    "random x": {"spacing": "random"},
    "random x, λ = 0.1": {"spacing": "random", "l2": 0.1},
}


def scikit_learn_loop(sets):
    """The terms are built once for each set, which flatters the loop. It returns each degree's variance."""
    spec = sets.spec
    batch = sets.batch(range(spec.repeats))
    model = Ridge(spec.l2) if spec.l2 else LinearRegression()
    predictions = np.empty((len(DEGREES), *batch.test_y.shape))
    for number, y in enumerate(batch.y.reshape(spec.repeats, -1)):
        x = batch.inputs[number % len(batch.inputs), 0]
        everywhere = (np.append(x, sets.test_inputs) - x.mean()) / x.std()
        terms = PolynomialFeatures(DEGREES[-1]).fit_transform(everywhere[:, None])
        terms[:, 1:] /= terms[: len(x), 1:].std(axis=0)
        for degree in DEGREES:
            design = terms[:, : degree + 1]
            predictions[degree, number] = model.fit(design[: len(x)], y).predict(design[len(x) :])
    return predictions.var(axis=1).mean(axis=1)


def sweeps_are_fast():
    ratios = []
    for name, settings in CASES.items():
        sets = simulate(BiasVarianceSpec(**settings))
        variances = [errors.variance for errors in sweep_degrees(sets, DEGREES).errors]
        ours = timeit(partial(sweep_degrees, sets, DEGREES), number=5) / 5
        start = perf_counter()
        expected = scikit_learn_loop(sets)
        theirs = perf_counter() - start
        # Beyond these degrees scikit-learn drops directions that it takes for rounding.
        np.testing.assert_allclose(variances[:6], expected[:6], rtol=1e-6)
        ratios.append(theirs / ours)
        print(f"{name}: {ours * 1000:.0f} ms against {theirs:.1f} s, {ratios[-1]:.0f}× (target {TARGET}×)")
    return min(ratios) >= TARGET


def drag(student, setting):
    """Sweep a slider to and fro. Returns the new pictures each second, and the event loop's gaps in ms."""
    slider, study_updater = student.field(setting).slider, student.session.study_updater
    notches, hand, studies = cycle([*range(3, 15), *range(15, 3, -1)]), QTimer(interval=30), set()
    hand.timeout.connect(lambda: slider.setSliderPosition(next(notches) * slider.maximum() // 15))
    slider.setSliderDown(True)
    hand.start()
    ticks = spin(DRAG_SECONDS, until=lambda: studies.add(study_updater.study))
    hand.stop()
    slider.setSliderDown(False)
    return len(studies) / DRAG_SECONDS, np.diff(ticks) * 1000


def window_keeps_up():
    student, is_met = Student(open_window()), True
    student.session.show_workspace("bias_variance")
    for name, settings in CASES.items():
        for setting in ("degree", "noise"):
            student.open_lab(replace(student.session.lab, bias_variance=BiasVarianceSpec(**settings)))
            rate, gaps = drag(student, setting)
            p99 = np.percentile(gaps, 99)
            is_met &= rate >= LEAST_PICTURES_PER_SECOND and p99 <= LONGEST_GAP_MS
            print(f"{name}, dragging {setting}: {rate:.0f} pictures/s, 99th-percentile gap {p99:.0f} ms")
    student.session.halt()
    return is_met


if __name__ == "__main__":
    sys.exit(not all([sweeps_are_fast(), window_keeps_up()]))
