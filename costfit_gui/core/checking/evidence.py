"""Decides whether a difference from the right numbers is evidence that J, or the update, is wrong.

A right J differs if the program has other data or units, or prints J at another point of its loop. A right
update differs for the same reasons, or if it has momentum, say. So a part is called wrong only if the other
part shows that the data and the units are those here, and no right way to write the part gives its numbers.
"""

from dataclasses import replace

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.checking.candidates import convention_factor
from costfit_gui.core.checking.history import COST, Series
from costfit_gui.core.checking.row_tests import (
    PartVerdicts,
    Ratio,
    Rows,
    cost_slack,
    costs_in_other_measures,
    is_telling_factor,
    update_verdict,
)
from costfit_gui.core.models.problem import Fit

ROUNDING = 0.01
"""Rounding on the way, or a small number added inside a logarithm, can move a result by this share."""
ROWS_OF_A_PATTERN = 3
"""This many wrong rows make a pattern. One mistyped number spoils only its own J and two steps."""


def supported_verdicts(
    measured: PartVerdicts, rows: Rows, alpha: float | None, is_alpha_inferred: bool
) -> PartVerdicts:
    """Return the same verdicts, with "cannot tell" for every difference that is no evidence of a fault."""
    steps, cost = measured.steps, measured.cost
    are_consecutive = _are_consecutive(measured, rows, None if is_alpha_inferred else alpha)
    steps_fit = bool(alpha) and _steps_show_the_data(measured, rows, alpha or 0, is_alpha_inferred)
    if not (steps_fit or _cost_shows_the_data(measured, rows)):
        steps = tuple(map(inconclusive, steps))
        return PartVerdicts(steps, inconclusive(cost), update_verdict(steps), measured.prints_rmse)

    if cost.is_right is False:
        right, slack = rows.right_costs
        before, after = np.append(np.nan, right[:-1]), np.append(right[1:], np.nan)
        series = rows.alignment.layout[COST]
        if not is_cost_off(series, right, (before, after), rows.problem, are_consecutive, slack):
            cost = inconclusive(cost)
    if alpha and measured.update is False:
        is_explained = not are_consecutive or measured.other_descent or _is_other_convention(measured, rows)
        are_off = _steps_off(measured, rows, alpha)
        steps = tuple(
            each if is_off and not is_explained else inconclusive(each)
            for each, is_off in zip(steps, are_off, strict=True)
        )
    return replace(measured, steps=steps, cost=cost, update=update_verdict(steps))


def inconclusive(ratio: Ratio) -> Ratio:
    """Return the ratio with "wrong" changed to "cannot tell". Its factor is kept."""
    return ratio if ratio.is_right else Ratio(None, ratio.factor, differs=ratio.differs)


def is_cost_off(
    series: Series,
    right: Floats,
    neighbours: tuple[Floats, Floats],
    problem: Fit,
    are_one_step_away: bool,
    right_slack: Floats | float = 0.0,
) -> bool:
    """Whether J misses the right one in every usual measure, and wherever in the loop it was computed.

    `neighbours` are the right J before and after each row. If they may be more than one step away, any J
    between theirs and the row's own may be right.
    """
    yours = series.values[: len(right)]
    slack = cost_slack(yours, series.tolerances[: len(right)], problem)
    ranges = [(right, right), *((each if are_one_step_away else right, each) for each in neighbours)]
    for values, value_slack in [(yours, slack), *costs_in_other_measures(yours, slack, problem).values()]:
        for one, other in ranges:
            low, high = np.minimum(one, other), np.maximum(one, other)
            allowed = value_slack + right_slack + ROUNDING * np.abs(high)
            misses = np.maximum(low - values, values - high) - allowed
            if not _is_a_pattern(misses[np.isfinite(misses)] > 0):
                return False
    return True


def _is_a_pattern(are_missed: Flags) -> bool:
    return bool(are_missed.sum() >= ROWS_OF_A_PATTERN or 2 * are_missed.sum() > len(are_missed))


def _varies(values: Floats, slack: Floats) -> bool:
    """Whether the values change by far more than their slack.

    Those that do not agree with almost any data.
    """
    known = np.isfinite(values + slack)
    return bool(known.any() and np.ptp(values[known]) > 20 * np.median(slack[known]))


def _cost_shows_the_data(measured: PartVerdicts, rows: Rows) -> bool:
    """Whether the student's J shows that their program has the same data and units.

    In a run that diverges, any two costs come to differ by a factor, so only a factor with a meaning counts.
    """
    cost = measured.cost
    has_telling_factor = cost.factor and is_telling_factor(cost.factor, rows.problem)
    if not (cost.is_right or measured.prints_rmse or has_telling_factor):
        return False
    right, slack = rows.right_costs
    series = rows.alignment.layout[COST]
    return _varies(right, slack + series.tolerances[: len(right)])


def _steps_show_the_data(measured: PartVerdicts, rows: Rows, alpha: float, is_alpha_inferred: bool) -> bool:
    """Whether the student's steps show that their program has the same data and units.

    They do if they are right, or go straight downhill, or are off by factors while the slopes change.
    """
    _yours, slack, right, right_slack = rows.moves(alpha)
    are_clear = np.abs(right) > 20 * (slack + right_slack)
    if measured.update:
        return bool(are_clear.sum() - is_alpha_inferred >= 2)
    if measured.other_descent == "changing-alpha":
        return bool((are_clear.sum(axis=1) > 1).sum() >= ROWS_OF_A_PATTERN)
    factors = [each.factor for each in measured.steps]
    has_factors = len(set(factors)) == 1 or all(is_telling_factor(each, rows.problem) for each in factors)
    slopes_change = all(map(_varies, right.T, (slack + right_slack).T))
    return None not in factors and any(factors) and has_factors and slopes_change


def _are_consecutive(measured: PartVerdicts, rows: Rows, typed_alpha: float | None) -> bool:
    """Whether each row is known to be one step after the last, from its label or from its values."""
    if rows.history.labels is not None or len(rows.steps) < 2:
        return bool((np.diff(rows.steps) == 1).all())
    if rows.alignment.timing.cost_lag and measured.cost.is_right:
        return True
    factors = [each.factor for each in measured.steps if each.factor is not None]
    if len(factors) < len(measured.steps):
        return typed_alpha is not None and (1 in factors or _is_too_short_for_two(rows, typed_alpha))
    # A few short steps add up to nearly one step that is as many times as long, in every parameter.
    if not 0 < max(factors) < 1.25 * min(factors):
        return True
    stride = round(max(factors))
    return typed_alpha is not None and (stride < 2 or not rows.could_be_apart(stride, typed_alpha))


def _is_too_short_for_two(rows: Rows, alpha: float) -> bool:
    """Whether the student's first move is too short to be two steps.

    With a small α, two right steps or more lead at least 1.6 times as far downhill as the first does.
    """
    yours, slack, right, _right_slack = (each[1] for each in rows.moves(alpha))
    is_small = alpha * rows.problem.largest_curvature < 0.4
    is_as_trained = np.array_equal(rows.units, np.eye(len(right)))
    return bool(is_small and is_as_trained and yours @ right + slack @ np.abs(right) < 1.5 * right @ right)


def _is_other_convention(measured: PartVerdicts, rows: Rows) -> bool:
    """Whether the steps are those of the other convention for the ½, and the printed J does not deny it."""
    factor = convention_factor(rows.problem)
    has_that_factor = factor is not None and all(each.factor == factor for each in measured.steps)
    return has_that_factor and not measured.cost.is_right


def _steps_off(measured: PartVerdicts, rows: Rows, alpha: float) -> list[bool]:
    """Return for each parameter whether its steps miss the right ones by more than rounding explains."""
    yours, slack, right, right_slack = rows.moves(alpha)
    # A slope that is rounded to some decimals keeps its error as it nears 0.
    sizes = np.fmax(np.abs(right), np.abs(right[1]) / 2) + np.abs(right[1]).max() / 5
    misses = np.abs(yours - right) - slack - right_slack - ROUNDING * sizes
    return [
        (ratio.factor is not None and not 0.8 < ratio.factor < 1.25)
        or _is_a_pattern(each[np.isfinite(each)] > 0)
        for ratio, each in zip(measured.steps, misses.T, strict=True)
    ]
