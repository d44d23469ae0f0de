"""This module finds wild rows: outliers far from all other rows, such as a typing slip or a logger's −999."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Flags, Floats, Indices, blocks, spread_out
from costfit_gui.core.models import LINEAR
from costfit_gui.core.models.exact.settling import RANK_TOLERANCE
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.bends import without_bends
from costfit_gui.core.results.decades import is_led_by_largest_rows

FEWEST_ROWS = 6
LARGEST_SHARE = 0.25
"""More than this share of the rows is a second group, and not a set of outliers."""
VALUE_GAP, INPUT_GAP = 20, 5
"""A wild value lies beyond the others by more than this many times their range.

Less will do for an input of a linear model, where such a row decides the slope by itself.
"""
RESIDUAL_GAP = 2.5
"""A wild residual is more than this many times the largest ordinary one."""
CHANCE = 1e-3
"""This is about how often normal scatter may pass for wild rows."""
SAMPLED_ROWS, REFITS, MOST_EXTRA_POWERS = 1000, 4, 2
SMALLEST_RIDGE = 1e-12
"""This keeps a refit solvable when the rows that it keeps do not decide every parameter."""
NEGLIGIBLE_RESIDUAL = 1e-7
"""A residual counts as at least this share of the largest y, so that rounding makes no row wild."""


@dataclass(frozen=True, eq=False)
class WildRows:
    """This lists the outlying rows, and the columns to look at in the first of them."""

    rows: Indices
    """These are the rows' indices in the table, ascending."""
    columns: tuple[int, ...]
    """This is the column in which the first row stands out, or those that may be why it misses the fit."""


@np.errstate(all="ignore")
def wild_rows(problem: Fit, checkpoint: Checkpoint = no_checkpoint) -> WildRows | None:
    """Finds the rows in use that have an extreme value, or lie far from the fit of the others."""
    selection, y_column = problem.data.selection, problem.data.spec.columns[-1]
    rows = selection.training.joined_to(selection.validation).joined_to(selection.test)
    if len(rows) < FEWEST_ROWS:
        return None
    coded = {each.column for each in selection.codings}
    numbers = [
        (each.column, values)
        for each, values in zip(selection.inputs, rows.inputs, strict=True)
        if not each.is_indicator
    ]
    numbers = [each for each in numbers if each[0] not in coded]
    found: list[tuple[tuple[int, ...], Flags]] = [
        ((column,), _far_out(values, INPUT_GAP if problem.data.spec.kind.is_linear else VALUE_GAP))
        for column, values in paced(numbers, checkpoint)
    ]
    if y_column not in coded:
        spans_decades = problem.data.loss.is_relative or (
            is_led_by_largest_rows(problem) and rows.y.min() > 0
        )
        found.append(((y_column,), _far_out(np.log(rows.y) if spans_decades else rows.y, VALUE_GAP)))
        is_usable = ~np.any([flags for _columns, flags in found], axis=0)
        cells = (numbers[0][0], y_column) if len(numbers) == 1 else (y_column,)
        exact = _linear_stand_in(problem, checkpoint) if problem.is_trained else problem
        if exact:
            found.append((cells, _far_from_the_fit(exact, rows, is_usable, MOST_EXTRA_POWERS, checkpoint)))
        # A fit that may bend can reach any row that lies well beyond the others.
        beyond = [(column, is_usable & _far_out(values, 1)) for column, values in paced(numbers, checkpoint)]
        if not problem.is_trained and any(flags.any() for _column, flags in beyond):
            is_off = _far_from_the_fit(problem, rows, is_usable, 0, checkpoint)
            found += [((column,), flags & is_off) for column, flags in beyond]
    is_wild = np.any([np.zeros(len(rows), np.bool_), *(flags for _columns, flags in found)], axis=0)
    if not is_wild.any():
        return None
    first = np.flatnonzero(is_wild)[np.argmin(rows.indices[is_wild])]
    return WildRows(np.sort(rows.indices[is_wild]), next(columns for columns, flags in found if flags[first]))


def _linear_stand_in(problem: Fit, checkpoint: Checkpoint) -> Fit | None:
    """Returns a linear fit of the same rows, if there is one. A network would bend to reach a wild row."""
    spec = replace(problem.data.spec, model=LINEAR.name, degree=1, intercept=True, loss=None, l1=0, l2=0)
    with suppress(Refusal):
        return prepare(problem.data.table, replace(spec, sigma=None), checkpoint)
    return None


def _most_wild(row_count: int) -> int:
    return max(2, int(LARGEST_SHARE * row_count))


def _far_out(values: Floats, gap: float) -> Flags:
    """Flags the values that lie beyond a gap of `gap` times the range of all the rest."""
    sample = np.sort(values[spread_out(len(values), SAMPLED_ROWS)])
    outer = _most_wild(len(sample))
    low, high = float(sample[outer]), float(sample[-1 - outer])
    if low == high and np.count_nonzero(values != low) > 1:
        return np.zeros(len(values), np.bool_)  # Mostly one value, as of a dose that is usually 0.
    smallest, largest = float(values.min()), float(values.max())
    for known in (sample, values):  # The sample widens the range quickly, and usually far enough.
        while smallest < low - (reach := gap * (high - low)) or largest > high + reach:
            near = known[(known >= low - reach) & (known <= high + reach)]
            if (ends := (float(near.min()), float(near.max()))) == (low, high):
                break
            low, high = ends
        else:
            return np.zeros(len(values), np.bool_)
    is_far: Flags = (values < low - reach) | (values > high + reach)
    return is_far & (np.count_nonzero(is_far) <= _most_wild(len(values)))


def _far_from_the_fit(
    problem: Fit, rows: Rows, is_usable: Flags, most_extra_powers: int, checkpoint: Checkpoint
) -> Flags:
    """Flags the rows that lie far from a robust fit.

    Wild rows pull an ordinary fit towards them and hide each other, so the others are fitted without them.
    """
    is_wild = np.zeros(len(rows), np.bool_)
    usable = np.flatnonzero(is_usable)
    if problem.data.best is None or (spare := len(usable) - len(problem.names)) < 4:
        return is_wild
    predictor, theta = problem.data.best
    weights = problem.data.loss.weights_of_squares(rows.y, rows.weights)
    roots = np.broadcast_to(1.0, len(rows)) if weights is None else weights**0.5

    sample = usable[spread_out(len(usable), max(SAMPLED_ROWS, 5 * len(theta)))]
    usual = predictor.scores(theta, rows.inputs[:, sample])
    # The parameters of an equation may differ in size by many powers of ten.
    units = (
        1.0 if problem.data.spec.kind.is_linear else problem.scales[:, None] / (np.abs(usual).max() or 1.0)
    )
    # The ends of a curve lie far from a straight line and are not wild, so the fit may bend as well.
    extra_powers = min(most_extra_powers, (spare - 3) // 2)
    is_relative = problem.data.loss.is_relative
    level = np.log if is_relative else np.positive
    middle, spread = level(usual).mean(), level(usual).std()

    def linearised(places: Indices | slice) -> tuple[Floats, Floats]:
        """Returns these rows' residuals and Jacobian, in units of each row's uncertainty."""
        z, jacobian = predictor.linearised(theta, rows.inputs[:, places])
        standard = (level(z) - middle) / spread
        powers = [standard * z if is_relative else standard]
        for _extra in range(extra_powers):
            powers.append(powers[-1] * standard)
        both = np.vstack([rows.y[places] - z, jacobian * units, *powers[1:]])
        if weights is not None:
            both *= roots[places]
        if not np.isfinite(both.sum()):
            both[~np.isfinite(both)] = 0
        return both[0], both[1:]

    residuals, jacobian = linearised(sample)
    is_kept = _least_trimmed_squares(residuals, jacobian, rows.y[sample], checkpoint)
    basis, to_basis = _orthonormal(jacobian[:, is_kept])
    shift = residuals[is_kept] @ basis @ to_basis
    misses = np.empty(len(rows))
    parts = list(blocks(len(rows), max(512, 40_000 // len(theta))))
    for part in paced(parts, checkpoint):
        residuals, jacobian = linearised(part)
        # The fit is less sure where a row lies beyond the others, which widens what is ordinary there.
        in_basis = to_basis @ jacobian
        leverage = np.einsum("ij,ij->j", in_basis, in_basis)
        misses[part] = (residuals - shift @ jacobian) / np.sqrt(np.maximum(leverage, 1))
    misses = misses if len(usable) == len(rows) else misses[usable]
    rounding = NEGLIGIBLE_RESIDUAL * float(np.abs(rows.y[sample] * roots[sample]).max())
    is_apart = _beyond_a_gap(np.maximum(np.abs(misses), rounding), spare - extra_powers)
    if not is_apart.any():
        return is_wild
    # What the model itself, with no extra bend, leaves of the other rows shows whether its shape is wrong.
    residuals, jacobian = linearised(np.setdiff1d(sample, usable[is_apart]))
    basis, to_basis = _orthonormal(jacobian[: len(theta)])
    shift = residuals @ basis @ to_basis
    left = np.empty(len(rows))
    for part in paced(parts, checkpoint):
        residuals, jacobian = linearised(part)
        left[part] = residuals - shift @ jacobian[: len(theta)]
    inputs = rows.inputs[:, usable]
    order = np.argsort(inputs[0] if len(inputs) == 1 else predictor.scores(theta, inputs), kind="stable")
    is_wild[usable[order]] = without_bends(is_apart[order], left[usable[order]], rounding)
    return is_wild


def _orthonormal(jacobian: Floats) -> tuple[Floats, Floats]:
    """Returns an orthonormal basis of the Jacobian's span, and the matrix that takes its columns there."""
    basis, lengths, directions = np.linalg.svd(jacobian.T, full_matrices=False)
    rank = np.count_nonzero(lengths > RANK_TOLERANCE * lengths[0])
    return basis[:, :rank], directions[:rank] / lengths[:rank, None]


def _least_trimmed_squares(residuals: Floats, jacobian: Floats, y: Floats, checkpoint: Checkpoint) -> Flags:
    """Flags the rows that lie near the best fit to three quarters of the rows.

    This is least trimmed squares, from the usual fit, from rows with a middling y, and from middling inputs.
    """
    count = len(y) - int(LARGEST_SHARE * (len(y) - len(jacobian)))
    basis = _orthonormal(jacobian)[0]
    sizes = np.array([np.abs(residuals), np.abs(y - np.median(y)), np.square(basis).sum(axis=1)])
    ridge = SMALLEST_RIDGE * np.eye(basis.shape[1])
    for _refit in paced(range(REFITS), checkpoint):  # The three starts are refitted together.
        is_small = sizes <= np.partition(sizes, count - 1)[:, count - 1, None]
        kept = np.where(is_small[:, None], basis.T, 0)
        shifts = np.linalg.solve(kept @ basis + ridge, kept @ residuals[:, None])[..., 0]
        sizes = np.abs(residuals - shifts @ basis.T)
    smallest = np.partition(sizes, count - 1)[:, :count]
    best = np.square(smallest).sum(axis=1).argmin()
    is_near: Flags = sizes[best] <= RESIDUAL_GAP * smallest[best, -1]
    return is_near


def _beyond_a_gap(sizes: Floats, spare_rows: int) -> Flags:
    """Flags the largest set of residuals that stands apart from the rest by more than chance."""
    most = min(_most_wild(len(sizes)), spare_rows - 3)
    # A gap among all the rows would also show in a sample that reaches from the middle to the largest.
    upper = np.sort(np.append(sizes[spread_out(len(sizes), SAMPLED_ROWS)], sizes.max()))[SAMPLED_ROWS // 2 :]
    if len(upper) and np.all(upper[1:] <= RESIDUAL_GAP * upper[:-1]) and np.sum(sizes >= upper[0]) > most:
        return np.zeros(len(sizes), np.bool_)
    parted = np.partition(sizes, -most - 1)
    largest = np.sort(parted[-most - 1 :])[::-1]
    left = np.square(parted[: -most - 1]).sum() + np.cumsum(np.square(largest[::-1]))[::-1]
    for count in np.flatnonzero(largest[:-1] > RESIDUAL_GAP * largest[1:])[::-1] + 1:
        # The tail of Student's t at the smallest of them, for each way to pick so many rows.
        log_chance = (spare_rows - count) / 2 * -math.log1p(count * largest[count - 1] ** 2 / left[count])
        log_ways = math.lgamma(len(sizes) + 1) - math.lgamma(count + 1) - math.lgamma(len(sizes) - count + 1)
        if log_chance + log_ways < math.log(CHANCE):
            return sizes > float(largest[count])
    return np.zeros(len(sizes), np.bool_)
