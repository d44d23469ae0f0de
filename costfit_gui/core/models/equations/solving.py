"""An equation on some rows: its best minimum, each parameter's natural size, and a start worth watching."""

from dataclasses import replace
from itertools import compress

import numpy as np

from costfit_gui.core.arrays import Floats, Indices, spread_out
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.costs import RowCost, cost_at, mean_weight
from costfit_gui.core.models.equations.equation import (
    MAX_ROWS_BY_PARAMETERS,
    Equation,
    EquationCost,
    assignments,
    parameters_of,
)
from costfit_gui.core.models.equations.search import SEARCHED_ROWS, Search
from costfit_gui.core.models.exact.damped import newton_step
from costfit_gui.core.models.exact.optimum import Optimum, split_directions
from costfit_gui.core.models.exact.settling import (
    RANK_TOLERANCE,
    WALL,
    has_fallen_away,
    lowest,
    require_loss_defined,
    settled,
    squares_root,
)
from costfit_gui.core.models.losses import SquaredError
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.solved import Solved, usual_curvature
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.core.refusal import Refusal

WIDEST_START = 0.4


@np.errstate(all="ignore")
def solve_equation(
    training: Rows, spec: ModelSpec, input_names: list[str], checkpoint: Checkpoint, near: Floats | None
) -> Solved:
    raw, guess = _raw_cost(training, spec, tuple(input_names))
    names = raw.equation.names
    given = (
        near
        if near is not None
        else np.array([guess[name] for name in names])
        if len(guess) == len(names)
        else None
    )
    if near is None:
        found, rank = _least_squares(raw, training, given, guess, checkpoint)
    else:
        found = settled(raw, near, rank := _rank(raw, [near]), checkpoint)
        _require_defined("equation_undefined", training.indices[~np.isfinite(raw.scores(found.theta))])
    loss = spec.make_loss().tuned(lambda: _residuals(raw, found.theta))
    raw, first = replace(raw, loss=loss), found.theta
    if not loss.is_quadratic:
        require_loss_defined(raw, first)
        found = settled(raw, first, rank, checkpoint)
    has_no_minimum = loss.is_typed and has_fallen_away(raw, found)
    best = first if has_no_minimum else found.theta
    raw_root = np.nan_to_num(squares_root(raw, best, checkpoint)).clip(-WALL, WALL)
    if not np.isfinite(cost_at(raw, best)):
        raise Refusal("no_fit_found")
    pulls = np.linalg.norm(raw_root, axis=0) / mean_weight(training.weights) ** 0.5
    pulls = np.where((pulls > 1e-100) & (pulls < 1e100), pulls, 1.0)
    natural = 1 / (pulls * mean_weight(training.weights) ** 0.5)
    sizes = np.array([rounded(each, 1) for each in natural]) if spec.scaled else np.ones(len(names))
    rows = replace(raw, equation=replace(raw.equation, sizes=tuple(sizes.tolist())))
    theta, root, term_sizes = best / sizes, raw_root * sizes, pulls * sizes
    optimum = None if has_no_minimum else Optimum(theta, cost_at(rows, theta), is_bottom=found.is_bottom)
    start = (
        given / sizes
        if given is not None
        else _start_near(rows, theta, float(training.y.std()) / term_sizes, checkpoint)
    )
    flat = split_directions(root / term_sizes, RANK_TOLERANCE)[1]
    steepest = max(np.linalg.norm(each, 2) ** 2 for each in (root, squares_root(rows, start, checkpoint)))
    curvatures = np.linalg.svd(root, compute_uv=False)[: max(len(names) - flat.shape[1], 1)] ** 2
    return Solved(
        names=names,
        labels=names,
        predictor=rows.equation,
        rows=rows,
        cost=rows,
        optimum=optimum,
        best=(rows.equation, theta) if optimum else None,
        best_root=root * loss.scale**0.5,
        start=start,
        term_sizes=term_sizes,
        per_unit_of_z=1 / pulls,
        largest_curvature=float(np.clip(steepest * usual_curvature(rows, start, theta), 1e-200, 1e200)),
        smallest_curvature=float(curvatures[-1]) * loss.scale * loss.is_quadratic,
        collinear=tuple(compress(names, np.abs(flat).max(axis=1, initial=0) > 1e-6)),
        searched_rank=rank,
        has_no_minimum=has_no_minimum,
    )


def _raw_cost(rows: Rows, spec: ModelSpec, inputs: tuple[str, ...]) -> tuple[EquationCost, dict[str, float]]:
    """Squared error in the data's units, and the guess."""
    names = parameters_of(spec.equation, inputs)
    held, guess = assignments(spec.hold, "model.hold", names), assignments(spec.guess, "model.guess", names)
    if not (count := len(names) - len(held)):
        raise Refusal("all_held")
    if count * len(rows) > MAX_ROWS_BY_PARAMETERS:
        raise Refusal("equation_too_large", limit=MAX_ROWS_BY_PARAMETERS)
    equation = Equation(spec.equation, inputs, tuple(held.items()), (1.0,) * count)
    cost = EquationCost(rows.inputs, rows.y, SquaredError(), np.zeros(count), rows.weights, equation=equation)
    return cost, {name: value for name, value in guess.items() if name not in held}


def _least_squares(
    cost: EquationCost, rows: Rows, given: Floats | None, guess: dict[str, float], checkpoint: Checkpoint
) -> tuple[Optimum, int]:
    """From the guess if that leads to a true bottom, and otherwise from a search as well."""
    found = []
    if given is not None:
        _require_defined("guess_undefined", rows.indices[~np.isfinite(cost.scores(given))])
        found = [settled(cost, given, rank := _rank(cost, [given]), checkpoint, is_far=True)]
        if found[0].is_bottom and rank == len(given):
            return found[0], rank
    search = Search(cost, guess, checkpoint)
    starts = search.best()
    if not (starts or found):
        _require_defined("equation_undefined", np.sort(rows.indices[search.rows[search.undefined]]))
        raise Refusal("no_fit_found")
    rank = max(
        _rank(search.cost, starts + [each.theta for each in found]),
        _rank(search.cost, list(search.draws(30))),
    )
    found = [replace(each, is_bottom=each.is_bottom and _rank(cost, [each.theta]) >= rank) for each in found]
    if found and found[0].is_bottom:
        return found[0], rank
    found += [settled(cost, start, rank, checkpoint) for start in starts[: 3 if len(rows) <= 5000 else 1]]
    best = lowest(found)
    _require_defined("equation_undefined", rows.indices[~np.isfinite(cost.scores(best.theta))])
    if rank < len(best.theta) and not guess:
        best = _at_plain_values(cost, best, rank, checkpoint)
    return _with_plus_signs(cost, best), rank


@np.errstate(all="ignore")
def _at_plain_values(cost: EquationCost, found: Optimum, rank: int, checkpoint: Checkpoint) -> Optimum:
    """Where only a·c counts, the search may have met it as a millionth times a million. 1 reads better."""
    flat = split_directions(squares_root(cost, found.theta, checkpoint), RANK_TOLERANCE)[1]
    pulls = np.abs(flat / np.where(found.theta, found.theta, 1)[:, None]).max(axis=1, initial=0)
    start = np.where(pulls > 1e-6 * pulls.max(), 1.0, found.theta)
    if not np.isfinite(cost_at(cost, start)):
        return found
    plain = settled(cost, start, rank, checkpoint)
    return plain if plain.is_bottom and plain.cost <= found.cost * (1 + 1e-9) else found


def _with_plus_signs(cost: RowCost, found: Optimum) -> Optimum:
    """A width that is only ever squared is as good either way."""
    theta, z = found.theta, cost.scores(found.theta)
    for place in np.flatnonzero(theta < 0):
        turned = np.where(np.arange(len(theta)) == place, -theta, theta)
        theta = turned if np.array_equal(cost.scores(turned), z) else theta
    return replace(found, theta=theta)


def _require_defined(code: str, undefined: Indices) -> None:
    if len(undefined):
        raise Refusal(code, rows=(undefined[:20] + 1).tolist())


@np.errstate(all="ignore")
def _rank(cost: RowCost, thetas: list[Floats]) -> int:
    """The most parameters that can be told apart at any of these places."""
    roots = (squares_root(cost, each, carry_on) for each in thetas if np.isfinite(cost_at(cost, each)))
    return max(
        (split_directions(each, RANK_TOLERANCE)[0].shape[1] for each in roots if np.abs(each).max() < 1e100),
        default=0,
    )


def _residuals(cost: RowCost, theta: Floats) -> Floats:
    """Of a perfect fit, y itself: rounding is no measure of the noise."""
    errors, size = cost.scores(theta) - cost.y, float(np.abs(cost.y).max()) or 1.0
    return errors if np.abs(errors).max() > 1e-12 * size else np.linspace(-size, size, 5)


@np.errstate(all="ignore")
def _start_near(rows: RowCost, best: Floats, reaches: Floats, checkpoint: Checkpoint) -> Floats:
    """As far off as Newton's method still comes back from, with the curve in view and no sign changed."""
    rows = rows.of_rows(spread_out(len(rows.y), SEARCHED_ROWS))
    rows = replace(rows, loss=SquaredError())
    shift = np.sign(best) * np.minimum(reaches * len(best) ** -0.5 * 2, np.abs(best))
    least = cost_at(rows, best)
    enough = least * (1 + 1e-4) + 1e-12 * float(rows.weighted(rows.y**2).mean())
    in_view = max(cost_at(rows, best) * 4, 0.15 * float(rows.weighted(rows.y**2).mean()))
    for share in WIDEST_START / 2.0 ** np.arange(12):
        theta = start = np.array(
            [rounded(each, 3 + int(share < 0.05) + int(share < 0.005)) for each in best - share * shift]
        )
        for _step in range(25 if cost_at(rows, start) <= in_view else 0):
            checkpoint()
            step = newton_step(rows, theta, reaches)
            theta = theta - step.share * step.direction
            if cost_at(rows, theta) <= enough:
                return start
    return best
