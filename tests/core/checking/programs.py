"""Gradient descent as students write it in NumPy, mistakes and all. It shares no code with the app."""

import numpy as np

SCALINGS = {
    "none": lambda v: v,
    "zscore": lambda v: (v - v.mean()) / v.std(),
    "zscore-sample": lambda v: (v - v.mean()) / v.std(ddof=1),
    "min-max": lambda v: (v - v.min()) / np.ptp(v),
    "mean-normalisation": lambda v: (v - v.mean()) / np.ptp(v),
}
NAMED = ("sequential", "plus-sign", "no-average", "stale-gradient", "broadcast", "missing-x", "not-reset")
NAMED += ("skipped-row", "row-by-row", "frozen-b")
UNLISTED = ("b-not-averaged", "w-sign", "last-row-only", "x-squared", "cost-unsquared")


def run(x, y, alpha, steps, bugs=(), start=None, is_logistic=False):
    """A row (J, w₁, …, b) for the start and for each update."""
    design, m = np.column_stack([x.T, np.ones(len(y))]), len(y)
    theta = np.zeros(design.shape[1]) if start is None else np.array(start, float)
    first, total, rows, usual = theta.copy(), 0, [], slice(int("skipped-row" in bugs), None)

    def predict(theta):
        return (1 + np.tanh(design @ theta / 2)) / 2 if is_logistic else design @ theta

    def gradient(theta, only=usual):
        f = predict(first if "stale-gradient" in bugs else theta)
        error = (f[:, None] - y).sum(axis=1) if "broadcast" in bugs else f - y
        factors = design ** (0 if "missing-x" in bugs else 2 if "x-squared" in bugs else 1)
        slopes = error[only] @ factors[only] / (1 if "no-average" in bugs else m)
        slopes[-1] *= m if "b-not-averaged" in bugs else 0 if "frozen-b" in bugs else 1
        slopes[0] = error[-1] * design[-1, 0] / m if "last-row-only" in bugs else slopes[0]
        slopes[0] *= -1 if "w-sign" in bugs else 1
        return -slopes if "plus-sign" in bugs else slopes

    for _step in range(steps + 1):
        z = design @ theta
        losses = np.logaddexp(0, z) - y * z if is_logistic else (z - y) ** 2 / 2
        rows.append([np.mean(np.abs(z - y) if "cost-unsquared" in bugs else losses), *theta])
        total = total * ("not-reset" in bugs) + gradient(theta)
        if "row-by-row" in bugs:
            for row in range(m):
                theta = theta - alpha * m * gradient(theta, slice(row, row + 1))
        elif "sequential" in bugs:
            theta[:-1] -= alpha * gradient(theta)[:-1]
            theta[-1] -= alpha * gradient(theta)[-1]
        else:
            theta = theta - alpha * total
    return np.array(rows)
