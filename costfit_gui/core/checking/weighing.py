"""The last word on J and on the update, from the replays and the student's own rows together."""

import numpy as np

from costfit_gui.core.checking.comparison import Comparison
from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.checking.history import COST
from costfit_gui.core.checking.judging import Judgement, Ratio, Rows, cost_ratio, judged
from costfit_gui.core.checking.suspects import RIGHT, is_plain
from costfit_gui.core.pacing import Checkpoint


def weighed(finding: Finding, alpha: float | None, checkpoint: Checkpoint) -> Judgement:
    """A program that reproduces the history says the most. Otherwise the rows speak for themselves."""
    problem, alignment, history = finding.problem, finding.alignment, finding.history
    count, has_cost = len(problem.names), COST in alignment.layout
    comparison = Comparison(problem, finding.run, history, checkpoint, None)
    own = Judgement((Ratio(),) * count)
    if alignment.has_all_parameters(problem):
        own = judged(
            Rows(problem, history, alignment, checkpoint), alpha if is_plain(problem, finding.run) else None
        )
    programs = (RIGHT,) if finding.outcome == "match" else finding.suspects
    has_moved = bool(alignment.timing.steps(history, slice(None))[-1])
    if not programs and not own.merit and own.update is None:
        rows = slice(2000)
        if has_cost:
            right = comparison.right.costs(alignment.steps(history, COST, rows))
            series = alignment.layout[COST]
            cost, is_rmse = cost_ratio(
                series.values[rows], series.tolerances[rows], right, 0 * right, problem
            )
            is_told = len(alignment.layout) > 1 or (
                (cost.factor or is_rmse) and np.ptp(right) > 0.05 * right.max() and len(right) > 2
            )
            if is_told and comparison.follows([alignment]):
                return Judgement((Ratio(True, 1.0),) * count, cost, True, is_rmse)
        return own
    if not programs or finding.right_stride:
        return own
    updates = {each.has_right_update for each in programs}
    costs = {each.has_right_cost for each in programs}
    update = updates.pop() if len(updates) == 1 and has_moved else None
    steps, cost = own.steps, own.cost
    if update:
        steps = (Ratio(True, 1.0),) * count
    elif update is False and own.update is None and len(programs) == 1 and not programs[0].quirk:
        mistake = programs[0].update
        if not (mistake.turns or mistake.log_loss_slopes):
            steps = tuple(
                Ratio(each == 1, each) for each in mistake.factors(count, len(problem.data.rows.y)).tolist()
            )
    if has_cost and len(costs) == 1:
        if costs.pop():
            cost = Ratio(True, 1.0)
        elif cost.is_right is not False:
            cost = Ratio(False, comparison.cost_factor_of(programs[0]))
    return Judgement(steps, cost, update, own.prints_rmse)
