"""Gives the final verdicts on J and on the update, from the replays and the student's own rows together."""

from dataclasses import replace

import numpy as np

from costfit_gui.core.checking.candidates import COST_CONVENTION, RIGHT, CandidateProgram, is_plain
from costfit_gui.core.checking.evidence import inconclusive, is_cost_off, supported_verdicts
from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.checking.history import COST
from costfit_gui.core.checking.replays import Replays
from costfit_gui.core.checking.row_tests import (
    MOST_ROWS,
    PartVerdicts,
    Ratio,
    Rows,
    cost_ratio,
    is_telling_factor,
    trusted_costs,
    verdicts_from_rows,
)
from costfit_gui.core.pacing import Checkpoint

IS_RIGHT = Ratio(True, 1.0)


def final_verdicts(finding: Finding, is_alpha_inferred: bool, checkpoint: Checkpoint) -> PartVerdicts:
    """Return the verdicts on J and on the update.

    They come from the programs that reproduce the history if there are any, and otherwise from its rows.
    """
    problem, alignment, history = finding.problem, finding.alignment, finding.history
    replays = Replays(problem, finding.run, history, checkpoint)
    own = PartVerdicts((Ratio(),) * len(problem.names))
    if alignment.has_all_parameters(problem):
        rows = Rows(problem, history, alignment, checkpoint)
        alpha = finding.run.alpha if is_plain(problem, finding.run) else None
        own = supported_verdicts(verdicts_from_rows(rows, alpha), rows, alpha, is_alpha_inferred)
    if finding.outcome == "match":
        return _by_programs(finding, [RIGHT], own, replays)
    if finding.candidates:
        may_be_right = bool(finding.right_stride or finding.right_alpha or finding.may_have_no_b)
        programs = [*finding.candidates, RIGHT] if may_be_right else list(finding.candidates)
        return _by_programs(finding, programs, own, replays)
    if own.cost.is_right is None and own.update is None and COST in alignment.layout:
        return _beside_the_right_run(finding, replays) or own
    return own


def _by_programs(
    finding: Finding, programs: list[CandidateProgram], own: PartVerdicts, replays: Replays
) -> PartVerdicts:
    """Call a part right, or wrong, if it is so in every program that gives these numbers."""
    problem, alignment, first = finding.problem, finding.alignment, programs[0]
    at = alignment.timing.steps(finding.history, slice(None))
    has_moved, are_single = bool(at[-1]), bool((np.diff(at) == 1).all())
    updates = {each.has_right_update for each in programs}
    steps, cost = own.steps, own.cost
    if len(updates) > 1 or not has_moved:
        steps = tuple(map(inconclusive, steps))
        update = None
    elif update := updates.pop():
        steps = (IS_RIGHT,) * len(steps)
    elif are_single and any(each.differs for each in steps):
        steps = tuple(replace(each, is_right=False) if each.differs else each for each in steps)
    elif len(programs) == 1 and not (
        first.update.is_only_in_programs or first.update.turns or first.update.log_loss_slopes
    ):
        factors = first.update.factors(len(steps), len(problem.data.rows.y)).tolist()
        steps = tuple(Ratio(each == 1, each, differs=each != 1) for each in factors)
    elif not are_single:  # Over several steps, one parameter's error spreads to the others.
        steps = tuple(map(inconclusive, steps))

    costs = {each.has_right_cost for each in programs} if COST in alignment.layout else set()
    if costs == {True}:
        cost = IS_RIGHT
    elif costs == {False}:
        cost = Ratio(False, cost.factor if cost.differs else replays.cost_factor_of(first), differs=True)
    if len(costs) > 1 or any(COST_CONVENTION in each.causes for each in programs):
        cost = inconclusive(cost)  # With the ½ or without it, J is right.
    return PartVerdicts(steps, cost, update, own.prints_rmse)


def _beside_the_right_run(finding: Finding, replays: Replays) -> PartVerdicts | None:
    """Judge J against that of the right run, if the printed parameters follow that run.

    J alone shows that the run is the right one only if it is a multiple that means something, or the RMSE.
    """
    problem, alignment, rows = finding.problem, finding.alignment, slice(MOST_ROWS)
    series, steps = alignment.layout[COST], alignment.steps(finding.history, COST, rows)
    if not (steps[-1] and replays.follows([alignment])):
        return None
    before, right, after = (
        trusted_costs(problem, replays.right.walk.thetas(np.maximum(steps + shift, 0)))
        for shift in (-1, 0, 1)
    )
    cost, is_rmse = cost_ratio(series.values[rows], series.tolerances[rows], right, 0 * right, problem)
    if len(alignment.layout) == 1:
        is_multiple = is_rmse or (cost.factor and is_telling_factor(cost.factor, problem))
        if not (is_multiple and len(right) > 2 and np.ptp(right) > 0.05 * right.max()):
            return None
    if not is_cost_off(series, right, (before, after), problem, are_one_step_away=True):
        cost = inconclusive(cost)
    return PartVerdicts((IS_RIGHT,) * len(problem.names), cost, True, is_rmse)
