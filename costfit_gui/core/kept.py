"""A finished run, thinned so that it can be saved and overlaid without being computed again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfit_gui.core.basics import Floats, Indices
from costfit_gui.core.diagnosis import Status
from costfit_gui.core.features import Features
from costfit_gui.core.functions import Function
from costfit_gui.core.problem import Problem
from costfit_gui.core.regression import Regression
from costfit_gui.core.spec import ModelSpec, RunSpec
from costfit_gui.core.trace import Trace

MAX_KEPT = 12
EVERY_STEP_UP_TO = 200


def landmark_steps(last: int) -> Indices:
    """Every early step, then ever sparser pairs of neighbours, so that a zigzag stays a zigzag."""
    if last <= 2 * EVERY_STEP_UP_TO:
        return np.arange(last + 1)
    sparse = np.geomspace(EVERY_STEP_UP_TO, last, 150).round().astype(np.intp)
    return np.unique(np.concatenate([np.arange(EVERY_STEP_UP_TO), sparse - 1, sparse]))


@dataclass(frozen=True)
class KeptRun:
    name: str
    subject: ModelSpec | None
    formula: str
    """The typed function, where there is no `subject`."""
    run: RunSpec
    alpha: float
    status: Status
    data_digest: str
    features: Features | None
    steps: tuple[int, ...]
    thetas: tuple[tuple[float, ...], ...]
    costs: tuple[float, ...]
    is_of_this_table: bool = False
    """The lab's table may have been edited since, but it has not been replaced."""
    is_comparison: bool = False
    """Compare α made it, and the next comparison takes its place."""

    def __post_init__(self) -> None:
        width = self.features.parameter_count if self.features else len(self.thetas[0]) if self.thetas else 0
        if not 0 < len(self.steps) == len(self.thetas) == len(self.costs) or {
            len(t) for t in self.thetas
        } != {width}:
            raise ValueError("the steps, parameters and costs of a kept run do not match")

    @classmethod
    def of(cls, name: str, trace: Trace, status: Status) -> "KeptRun":
        steps, problem = landmark_steps(trace.steps), trace.problem
        regression = problem if isinstance(problem, Regression) else None
        return cls(
            name=name,
            subject=regression.spec if regression else None,
            formula=problem.spec.formula if isinstance(problem, Function) else "",
            run=trace.run,
            alpha=trace.rule.alpha,
            status=status,
            data_digest=regression.table.digest(regression.spec.columns) if regression else "",
            features=regression.features if regression else None,
            steps=tuple(steps.tolist()),
            thetas=tuple(map(tuple, trace.thetas[steps].tolist())),
            costs=tuple(trace.costs[steps].tolist()),
            is_of_this_table=regression is not None,
        )

    @cached_property
    def arrays(self) -> tuple[Indices, Floats, Floats]:
        return np.array(self.steps), np.array(self.thetas), np.array(self.costs)

    def count_until(self, step: int) -> int:
        return max(1, int(np.searchsorted(self.arrays[0], step, side="right")))

    def is_stale(self, problem: Problem) -> bool:
        """Its data, or its function, is no longer what it ran on."""
        if isinstance(problem, Regression):
            columns = self.subject.columns if self.subject else ()
            is_gone = max(columns, default=0) >= len(problem.table.columns)
            return is_gone or problem.table.digest(columns) != self.data_digest
        return isinstance(problem, Function) and problem.spec.formula != self.formula

    def belongs_with(self, problem: Problem) -> bool:
        """Its J measures the same thing as this problem's, so the two can share a plot."""
        if not isinstance(problem, Regression):
            return not self.is_stale(problem)
        has_same_target = self.subject is not None and self.subject.y == problem.spec.y
        return has_same_target and (self.is_of_this_table or not self.is_stale(problem))

    def shares_axes_with(self, problem: Regression) -> bool:
        """Its curve can be drawn over this problem's data."""
        ours, theirs = self.subject, problem.spec
        return ours is not None and (ours.columns, ours.model, ours.swapped) == (
            theirs.columns,
            theirs.model,
            theirs.swapped,
        )

    def path_on(self, problem: Problem) -> Floats | None:
        """Its parameters in this problem's training coordinates, if they mean the same there."""
        thetas = self.arrays[1]
        if not isinstance(problem, Regression):
            return None if self.is_stale(problem) or thetas.shape[1] != len(problem.names) else thetas
        ours, theirs = self.features, problem.features
        if not (
            ours
            and self.shares_axes_with(problem)
            and (ours.terms, ours.intercept) == (theirs.terms, theirs.intercept)
        ):
            return None
        with np.errstate(all="ignore"):
            return thetas if ours == theirs else thetas @ ours.to_data_units.T @ theirs.from_data_units.T
