"""No number on the screen is NaN, and J is that of the lab's own data."""

import re

import numpy as np
from PySide6.QtWidgets import (
    QLabel,
    QLineEdit,
    QWidget,
)
from scipy.special import expit, logsumexp

from costfit_gui.core.formula import parse_formula
from costfit_gui.core.models.problem import has_rows
from costfit_gui.files.tables.new_row import labels_of
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.widgets.sheet import SheetView
from tests.core.models.test_losses import TEXTBOOK

NOT_A_NUMBER = re.compile(r"\b(nan|inf)\b", re.IGNORECASE)


ACTIVATIONS = {"tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sigmoid": expit}


def standardised(values):
    spread = values.std(axis=-1, keepdims=True)
    varies = np.ptp(values, axis=-1, keepdims=True) > 1e-12 * np.abs(values).max(axis=-1, keepdims=True)
    return np.where(varies, (values - values.mean(axis=-1, keepdims=True)) / spread, 0)


def network_cost(problem, theta):
    """θ holds layer after layer, and for each unit its weights and then its b."""
    spec, rows = problem.data.spec, problem.data.selection.training
    a = standardised(rows.inputs) if spec.scaled else rows.inputs
    outputs = len(problem.data.selection.codings[-1].labels) if spec.predicts == "many-classes" else 1
    squares = 0
    for units in (*spec.hidden, outputs):
        layer, theta = np.split(theta, [units * (len(a) + 1)])
        w, b = np.hsplit(layer.reshape(units, -1), [-1])
        z, squares = w @ a + b, squares + np.sum(w**2)
        a = ACTIVATIONS[spec.activation](z)
    assert not len(theta)
    if spec.has_classes:
        z = z if outputs > 1 else np.vstack([np.zeros_like(z), z])
        losses = logsumexp(z, axis=0) - z[rows.y.astype(int), np.arange(len(rows))]
    else:
        losses = (z[0] - (standardised(rows.y) if spec.scaled else rows.y)) ** 2 / 2
    scale = 1 if spec.has_classes or spec.half else 2
    return scale * (losses.mean() + problem.data.l2 / 2 / len(rows) * squares), 1e-12


def fresh_cost(problem, theta):
    """J from the rows and the textbook formulas, and the rounding error that it may have."""
    if not has_rows(problem):
        formula = parse_formula(problem.function.formula, problem.names)
        return float(formula.value(**dict(zip(problem.names, theta, strict=True)))), problem.zero_cost
    spec, rows = problem.data.spec, problem.data.selection.training
    columns = [*(each.column for each in problem.data.selection.inputs), spec.y]
    for index, values in zip(columns, [*rows.inputs, rows.y], strict=True):
        if not labels_of(problem, index):
            assert np.array_equal(problem.data.table.columns[index].values[rows.indices], values)
    if problem.is_trained:
        return network_cost(problem, theta)
    loss, terms = problem.data.loss, problem.data.spec.kind.is_linear
    design = problem.data.predictor.jacobian(theta, rows.inputs)
    by_class = theta.reshape(len(design), -1).T
    if len(by_class) > 1:
        z = by_class @ design
        losses = logsumexp(z, axis=0) - z[rows.y.astype(int), np.arange(len(rows))]
    else:
        z = theta @ design if terms else problem.data.predictor.scores(theta, rows.inputs)
        losses = loss.values(z, rows.y) if loss.is_typed else TEXTBOOK[spec.loss_type](loss, z, rows.y)
    weights = problem.data.table.columns[spec.sigma].values[rows.indices] ** -2.0 if spec.used_sigma else None
    cost = np.mean(losses if weights is None else losses * weights)
    if terms:
        w, l1 = theta[: len(problem.data.labels)], spec.l1 if spec.takes_l1 else 0
        cost += loss.scale / len(rows) * (spec.l2 / 2 * np.sum(w**2) + l1 * np.sum(np.abs(w)))
    rounding = 1e-13 * ((np.abs(by_class) @ np.abs(design)).max() + np.abs(rows.y).max())
    return cost, problem.zero_cost + rounding * (1 + rounding + 2 * np.sqrt(abs(cost)))


def _text_of(widget):
    if isinstance(widget, Plot):
        return widget.legend.accessibleName() + " " + widget.canvas.accessibleDescription()
    if isinstance(widget, SheetView):
        return " ".join(cell.text for row in widget.sheet.rows for cell in row)
    return widget.text()


def check_texts(window):
    for widget in window.findChildren(QWidget):
        if isinstance(widget, QLabel | QLineEdit | FormulaView | Plot | SheetView) and widget.isVisible():
            assert not NOT_A_NUMBER.search(text := _text_of(widget)), text


def check_numbers(window, session):
    """Gives how often a J on the screen was compared with one from the textbook."""
    checked = 0
    check_texts(window)
    runner, lab = session.runner, session.lab
    if runner is None or runner.frame is None:
        return 0
    frame, problem = runner.frame, runner.frame.problem
    if runner.is_settled:
        if has_rows(problem):
            assert problem.data.spec == lab.model and problem.data.table is lab.table
        else:
            assert problem.function == lab.function
        assert frame.trace.run == lab.runs(runner.workspace).current
    for history in window.findChildren(HistoryPanel):
        if not (history.isVisible() and history.runner is runner and history.readout.full_text):
            continue
        if history.is_still:  # It is being filmed, and is not painted on the screen meanwhile.
            continue
        shown = float(history.readout.full_text.split()[2].replace("−", "-"))
        with np.errstate(all="ignore"):
            cost, rounding = fresh_cost(problem, frame.snapshot.theta)
        assert abs(shown - cost) <= 6e-4 * abs(cost) + 2 * rounding, (shown, cost)
        checked += 1
    return checked
