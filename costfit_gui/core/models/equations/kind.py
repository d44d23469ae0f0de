"""This module fits an equation to some rows: its best minimum, its parameters' scales, and a start."""

from dataclasses import replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.digits import rounded
from costfit_gui.core.expression import Leaf
from costfit_gui.core.formula import parse_equation
from costfit_gui.core.formula_units import solved_units
from costfit_gui.core.models.costs import RowCost, cost_at, mean_weight
from costfit_gui.core.models.doubts import Doubts
from costfit_gui.core.models.equations.equation import (
    MAX_ROWS_BY_PARAMETERS,
    Equation,
    EquationCost,
    assigned_texts,
    assignments,
    parameters_of,
)
from costfit_gui.core.models.equations.finding import (
    Found,
    polished,
    rank_at,
    require_defined,
)
from costfit_gui.core.models.equations.laws import INPUT_UNITS, UNITS_OF_NUMBERS, law_in
from costfit_gui.core.models.equations.many_rows import least_squares_of
from costfit_gui.core.models.exact.newton import Newton
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.settling import falls_without_end, require_loss_defined
from costfit_gui.core.models.kind import ModelKind
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Input, Rows, Selection
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.training_fit import TrainingFit, gauss_newton_factor, nonlinear_fit
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE, SMALLEST_SQUARABLE, SUM_ROUNDING
from costfit_gui.core.units import MAX_UNIT_LENGTH, Unit

WIDEST_START = 0.4
TRIED_ROWS = 300
LEAST_NOISE = 1e-9
"""The noise counts as at least this share of y, so that a perfect fit can have unfixed parameters too."""
LEAST_SINGULAR_VALUE = 1e-8
"""A singular value counts as at least this share of the noise, so that it can be divided by."""
DIRECTION_NOISE = 1e-3
"""A smaller part of a direction may be only rounding, and must not count however flat the direction is."""
BACK_AT_MINIMUM = 1e-4
"""A trial run has come back to the minimum once its J is within this share of the least."""


class EquationKind(ModelKind):
    """In this kind of model z is the user's own equation, in column names and named parameters."""

    settings = frozenset({"equation", "guess", "hold", "time_zero", "units"})
    accepts_categories = False

    def fit(
        self,
        training: Rows,
        selection: Selection,
        spec: ModelSpec,
        checkpoint: Checkpoint,
        near: Floats | None = None,
    ) -> TrainingFit:
        return _fitted(training, spec, selection.inputs, checkpoint, near)

    def parameter_units(self, problem: Fit) -> list[Unit | None]:
        """Returns the units that were typed, and for the other parameters those that the columns require."""
        spec, columns = problem.data.spec, problem.data.table.columns
        inputs: dict[Leaf, Unit | None] = {}
        for each in problem.data.selection.inputs:
            unit = columns[each.column].known_unit
            inputs[each.name] = unit.difference if unit and each.origin else unit
        input_names = tuple(each.name for each in problem.data.selection.inputs)
        formula, names = parse_equation(spec.equation, input_names)
        numbers = None
        if law := law_in(spec.equation, input_names):
            numbers = UNITS_OF_NUMBERS
            inputs = {name: unit or INPUT_UNITS.get(law.key) for name, unit in inputs.items()}
        units = solved_units(formula.tree, inputs, columns[spec.columns[-1]].known_unit, numbers)
        for name, typed in assigned_texts(spec.units, "model.units", names).items():
            units[name] = Unit.of(typed[:MAX_UNIT_LENGTH])
        return [units[name] for name in (*problem.names, *dict(problem.data.predictor.held_values))]


@np.errstate(all="ignore")
def _fitted(
    training: Rows, spec: ModelSpec, inputs: tuple[Input, ...], checkpoint: Checkpoint, near: Floats | None
) -> TrainingFit:
    """Fits the equation. The least squares are found first, and any other loss starts from there."""
    raw, guess = _raw_cost(training, spec, inputs)
    names, squares = raw.predictor.names, raw.as_squares()
    if near is None:
        first = least_squares_of(squares, guess, training.indices, checkpoint)
    else:
        rank = rank_at(squares, near[None], checkpoint)
        # Absolute error needs nothing of the least squares but a start, and `near` is a better one.
        nearest = (
            Optimum(near, cost_at(squares, near))
            if raw.loss.has_kink
            else polished(squares, near, rank, checkpoint)
        )
        first = Found(nearest, rank, Doubts())
    found, rank, doubts = first.optimum, first.rank, first.doubts
    if not np.isfinite(found.cost):
        require_defined("equation_undefined", raw, found.theta, training.indices)
    loss = raw.loss.tuned(lambda: _residuals(raw, first.optimum.theta))
    raw = replace(raw, loss=loss)
    if not loss.is_quadratic:
        require_loss_defined(raw, found.theta)
        found = polished(raw, found.theta, rank, checkpoint)
    has_no_minimum = loss.is_typed and falls_without_end(raw, found)
    best = first.optimum.theta if has_no_minimum else found.theta
    if first.factor and loss.is_quadratic:
        natural_root, units = first.factor
    else:
        if not np.isfinite(cost_at(raw, best)):
            raise Refusal("no_fit_found")
        natural, units = raw.in_natural_sizes(best, checkpoint)
        natural_root = gauss_newton_factor(natural, best / units, checkpoint)
    lengths = np.linalg.norm(natural_root, axis=0)
    changes = np.where(lengths > SMALLEST_SQUARABLE, units / lengths, 1.0)
    pulls = 1 / (changes * mean_weight(squares.weights) ** 0.5)
    sizes = np.array([rounded(each, 1) for each in changes]) if spec.scaled else np.ones(len(names))
    if not np.all((pulls * sizes < LARGEST_SQUARABLE) & (pulls * sizes > SMALLEST_SQUARABLE)):
        raise Refusal("equation_needs_scaling")
    rows = raw.in_sizes(sizes)
    theta, root, term_sizes = best / sizes, natural_root * (sizes / units), pulls * sizes
    optimum = Optimum(theta, cost_at(rows, theta), is_bottom=found.is_bottom)
    if near is not None or len(guess) == len(names):
        start = (np.array([guess[name] for name in names]) if near is None else near) / sizes
    else:
        spread = np.average(
            (training.y - np.average(training.y, weights=squares.weights)) ** 2, weights=squares.weights
        )
        start = _start_near(rows, theta, spread**0.5 / term_sizes, checkpoint)
    if not found.is_bottom:
        doubts = replace(doubts, unfixed=tuple(compress(names, _are_unfixed(rows, root, theta))))
    if doubts.rival:
        doubts = replace(doubts, rival=polished(raw, doubts.rival.theta, rank, checkpoint))
    fit = replace(
        nonlinear_fit(rows, names, start, optimum, checkpoint, root), searched_rank=rank, doubts=doubts
    )
    return replace(fit, optimum=None, best=None, has_no_minimum=True) if has_no_minimum else fit


def _raw_cost(
    rows: Rows, spec: ModelSpec, inputs: tuple[Input, ...]
) -> tuple[EquationCost, dict[str, float]]:
    """Returns the cost in the data's units, and the user's guess for the parameters that are not held."""
    input_names = tuple(each.name for each in inputs)
    names = parameters_of(spec.equation, input_names)
    held, guess = assignments(spec.hold, "model.hold", names), assignments(spec.guess, "model.guess", names)
    assigned_texts(spec.units, "model.units", names)  # It refuses a list that cannot be read.
    if not (count := len(names) - len(held)):
        raise Refusal("all_held")
    if count * len(rows) > MAX_ROWS_BY_PARAMETERS:
        raise Refusal("equation_too_large", limit=MAX_ROWS_BY_PARAMETERS)
    origins, spans = tuple(each.origin for each in inputs), tuple(np.ptp(rows.inputs, axis=1).tolist())
    equation = Equation(spec.equation, input_names, tuple(held.items()), (1.0,) * count, origins, spans)
    cost = EquationCost(
        rows.inputs, rows.y, spec.make_loss(), Penalty.none(count), rows.weights, predictor=equation
    )
    return cost, {name: value for name, value in guess.items() if name not in held}


def _are_unfixed(rows: RowCost, root: Floats, theta: Floats) -> list[bool]:
    """Flags each parameter that could change many times over, with the others following, at no cost."""
    squares = rows.as_squares()
    y_size = float(squares.weighted(rows.y**2).mean()) ** 0.5
    noise = (2 * cost_at(squares, theta) / len(rows.y)) ** 0.5 + LEAST_NOISE * y_size
    _left, sizes, directions = np.linalg.svd(root * np.abs(theta))
    sizes = np.maximum(np.pad(sizes, (0, len(theta) - len(sizes))), LEAST_SINGULAR_VALUE * noise)
    parts = np.where(np.abs(directions) > DIRECTION_NOISE, directions, 0)
    return list(np.linalg.norm(parts / sizes[:, None], axis=0) * noise > 30)


def _residuals(cost: RowCost, theta: Floats) -> Floats:
    """Returns the residuals or, for a perfect fit, values of y's size, as rounding is no measure of noise."""
    errors, size = cost.scores(theta) - cost.y, float(np.abs(cost.y).max()) or 1.0
    return errors if np.abs(errors).max() > SUM_ROUNDING * size else np.linspace(-size, size, 5)


@np.errstate(all="ignore")
def _start_near(rows: RowCost, best: Floats, reaches: Floats, checkpoint: Checkpoint) -> Floats:
    """Returns a start for descent, as far from the minimum as Newton's method still comes back from.

    The curve stays in view, and no parameter changes its sign.
    """
    is_relative, rows = rows.loss.is_relative, _showing_every_parameter(rows.as_squares(), best)
    shift = np.sign(best) * np.minimum(reaches * len(best) ** -0.5 * 2, np.abs(best))
    least, mean_square = cost_at(rows, best), float(rows.weighted(rows.y**2).mean())
    enough = least * (1 + BACK_AT_MINIMUM) + SUM_ROUNDING * mean_square
    in_view = max(least * 4, 0.15 * mean_square)
    for share in WIDEST_START / 2.0 ** np.arange(12):
        digits = 3 + int(share < 0.05) + int(share < 0.005)
        start = np.array([rounded(each, digits) for each in best - share * shift])
        is_defined = not is_relative or np.all(rows.scores(start) > 0)
        if is_defined and cost_at(rows, start) <= in_view:
            steps = Newton(rows, reaches, checkpoint).steps(start, 25)
            if any(cost_at(rows, theta + step.move) <= enough for theta, step in steps):
                return start
    return best


def _showing_every_parameter(rows: RowCost, theta: Floats) -> RowCost:
    """Samples rows evenly, and adds those that each parameter affects most, as those of a narrow peak."""
    if len(rows.y) <= 2 * TRIED_ROWS:
        return rows
    pulls = np.cumsum(np.abs(rows.jacobian(theta)), axis=1)
    telling = [np.searchsorted(each, np.linspace(0, each[-1], 22)[1:-1]) for each in pulls]
    return rows.of_rows(np.unique(np.concatenate([spread_out(len(rows.y), TRIED_ROWS), *telling])))
