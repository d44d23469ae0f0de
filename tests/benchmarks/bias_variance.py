"""A sweep of 13 degrees and 500 training sets, against a loop of scikit-learn fits on the same sets."""

import sys
from functools import partial
from time import perf_counter
from timeit import timeit

import numpy as np
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from costfit_gui.core.bias_variance.sets import simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import sweep_degrees

DEGREES = range(13)
TARGET = 20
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


def main():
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
    return int(min(ratios) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
