"""Data, and gradient descent as a student would write it: plain loops that share no code with the app."""

import math

import numpy as np

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec

THREE_POINTS = [1, 2, 3], [1, 2, 3]
FIVE_HOUSES = [2104, 1416, 1534, 852, 3210], [400, 232, 315, 178, 870]


def table_of(x, y):
    return Table.of_numbers(**{f"x{n + 1}": values for n, values in enumerate(np.atleast_2d(x))}, y=y)


def problem_of(x, y, **settings):
    """Unscaled, unless the settings say otherwise. Several inputs are the rows of x."""
    count = len(np.atleast_2d(x))
    return prepare(table_of(x, y), ModelSpec(tuple(range(count)), count, **({"scaled": False} | settings)))


def history_of(problem, **run):
    trace = run_to_end(problem, RunSpec(stop_early=False, **run))
    return np.column_stack([trace.costs, trace.thetas])


def gradient(x, y, theta):
    error = theta[:-1] @ x + theta[-1] - y
    return np.append(x @ error, error.sum()) / len(y)


def sample(model, rows=30, inputs=1, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(1, 1.2, (inputs, rows))
    z = random.uniform(0.5, 1.5, inputs) @ x - 0.6 + random.logistic(size=rows)
    return x, (z + 3 if model == "linear" else (z > 0).astype(float))


def student_run(x, y, alpha, steps, model="linear", bug=None, printed=None):
    """A row (J, w₁, …, b) for the start and for each update."""
    rows, m = list(zip(np.atleast_2d(x).T.tolist(), np.asarray(y, float).tolist(), strict=True)), len(y)
    w, b = [0.0] * len(rows[0][0]), 0.0

    def score(inputs):
        return sum(weight * value for weight, value in zip(w, inputs, strict=True)) + b

    def sigmoid(z):
        return (1 + math.tanh(z / 2)) / 2

    def ln(value):
        return math.log(value) if value > 0 else math.nan

    def error(inputs, target):
        if model == "linear" or bug == "no-sigmoid":
            return score(inputs) - target
        return sigmoid(score(inputs)) - (1 if bug == "wrong-log-loss" else target)

    def loss(inputs, target):
        z = score(inputs)
        if model == "linear" or printed == "squared-error":
            return (z - target) * (z - target) / 2
        f = z if printed == "ln-z" else sigmoid(z)
        return -target * ln(f) - (1 - target) * ln(f if printed == "ln-f-twice" else 1 - f)

    def derivative(j):
        total = sum(error(inputs, target) * (1 if j is None else inputs[j]) for inputs, target in rows)
        return total if bug == "no-average" else 2 * total / m if bug == "double-gradient" else total / m

    history = []
    for _step in range(steps + 1):
        cost = sum(loss(*row) for row in rows) / {"sum": 1, "doubled": m / 2}.get(printed, m)
        history.append([cost, *w, b])
        dj_dw, dj_db = [derivative(j) for j in range(len(w))], derivative(None)
        if bug == "b-first":
            b -= alpha * dj_db
            dj_dw, dj_db = [derivative(j) for j in range(len(w))], 0
        for j in range(len(w)):
            slope = derivative(j) if bug == "each" else dj_dw[j]
            w[j] = w[j] + alpha * slope if bug == "plus-sign" else w[j] - alpha * slope
        if bug in ("sequential", "each"):
            dj_db = derivative(None)
        if bug != "frozen-b":
            b = b + alpha * dj_db if bug in ("plus-sign", "b-sign") else b - alpha * dj_db
    return np.array(history)


def as_text(rows, header="", form=".4g", labels=None, separator=","):
    lines = [[format(value, form) for value in row] for row in np.reshape(rows, (len(rows), -1))]
    if labels is not None:
        lines = [[str(label), *line] for label, line in zip(labels, lines, strict=False)]
    return "\n".join(filter(None, [header, *(separator.join(line) for line in lines)]))
