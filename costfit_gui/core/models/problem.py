"""A problem is everything that descent needs, whether J comes from data or from a typed function.

Its minimum is found first, exactly or by a search from many starts. A run is then judged against it.
θ is in training coordinates: the parameters of the scaled inputs, if scaling is on.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeGuard, TypeVar

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.core.data.table import Table
from costfit_gui.core.digits import rounded
from costfit_gui.core.models.costs import Cost, RowCost, cost_at
from costfit_gui.core.models.doubts import Doubts
from costfit_gui.core.models.exact.local import local_minimum
from costfit_gui.core.models.exact.newton import Newton
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.exact.settling import settled
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.models.selection import Selection
from costfit_gui.core.models.spec import FunctionSpec, ModelSpec
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import SUM_ROUNDING

SAME_MINIMUM_RTOL, SAME_MINIMUM_ATOL = 1e-6, 1e-7
"""Two minima are one if they differ by no more than these shares of their values and of their scales."""


@dataclass(frozen=True, eq=False)
class FitData:
    """This is the part of a problem that exists only if its J is a mean over a table's rows."""

    table: Table
    spec: ModelSpec
    selection: Selection
    predictor: Predictor
    rows: RowCost
    """This is the training cost with its rows, for batches and explanations. `problem.cost` may be faster."""
    squared_error: Cost
    """This is the mean of ½(z − y)², with no weights."""
    held_out_costs: dict[HeldOutSet, Cost]
    """These are the mean losses on the held-out sets that have any rows, without the penalty."""
    drawn_held_out_costs: dict[HeldOutSet, Cost]
    y_variance: float
    rows_on_boundary: int
    """If a boundary separates the classes, this many rows lie on it."""
    labels: tuple[str, ...]
    """Each parameter but b is labelled with the term that it multiplies, or with its own name."""
    best: tuple[Predictor, Floats] | None
    """This is the same minimum as `problem.optimum`, as a predictor and its θ in well-scaled coordinates.

    Predictions come from it, because they would lose digits in the coordinates of an unscaled run.
    """
    hessian_factor: Floats | None
    """This is a matrix R such that RᵀR is the Hessian of the mean loss at `best`."""
    collinear: tuple[str, ...]
    """These are the labels of the parameters that cannot be told apart."""
    searched_rank: int | None
    """This is the Jacobian's rank at an optimum that a search found. It is None for an exact optimum."""
    doubts: Doubts
    """These are the reasons why an optimum that a search found may not be the right one."""
    scaling_gain: float
    """Turning scaling on would make the condition number of J about this many times smaller."""
    training: "Training | None" = None
    """This says how `best` came about, if it is a step of a network's run and not a minimum."""

    @property
    def loss(self) -> Loss:
        return self.rows.loss

    @property
    def l2(self) -> float:
        """This is λ as it is used, also where a network has chosen it."""
        if self.spec.l2 is not None:
            return self.spec.l2
        return rounded(float(self.rows.penalty.strengths.max()) * len(self.rows.y) / self.loss.scale, 1)

    def predict(self, theta: Floats, inputs: Floats) -> Floats:
        return self.loss.link.predictions(self.predictor.scores(theta, inputs))


class Training(NamedTuple):
    """This says which step of a run a network stands at, and trains other networks in the same way."""

    step: int
    passes: float
    """This is how many times those steps went through the rows."""
    repeat: Callable[["Fit", Checkpoint], "Fit"]
    """This returns another problem at the same step of a run with the same settings."""


Data = TypeVar("Data", bound=FitData | None, covariant=True)


@dataclass(frozen=True, eq=False)
class BaseProblem(Generic[Data]):
    """A problem is a cost to minimise, with its parameters' names, a start and any known minimum."""

    names: tuple[str, ...]
    """These are the parameters' names: w or w₁, w₂, …, then b, or those of an equation."""
    cost: Cost
    drawn_cost: Cost
    """This is the cost that plots use. For a large table it is a close and much cheaper one."""
    largest_curvature: float
    """This is the Hessian's largest eigenvalue if J is quadratic, and otherwise a bound or an estimate."""
    default_start: Floats
    scales: Floats
    """These are the typical sizes of the parameters."""
    zero_sizes: Floats
    """A parameter below its size here, in the data's units, cannot be told from an optimum of 0."""
    zero_cost: float
    """A J below this is rounding, and counts as 0."""
    data: Data
    function: FunctionSpec | None = None
    optimum: Optimum | None = None
    """This is the global minimum of a convex cost, or the best one that a search found."""
    is_convex: bool = False
    is_quadratic: bool = False
    has_bounded_curvature: bool = False
    """This is true if `largest_curvature` holds everywhere, and is not an estimate."""
    has_no_minimum: bool = False
    smallest_curvature: float = 0.0
    """This is the least curvature on the way to the minimum, which sets a run's length, or 0 if unknown."""
    own_units: Floats | None = None
    """This takes the place of the predictor's `to_data_units` if the table itself was scaled beforehand."""

    @cached_property
    def to_data_units(self: "Problem") -> Floats:
        """This matrix turns θ into the parameters in the data's own units. A network has none."""
        if self.own_units is not None:
            return self.own_units
        return self.data.predictor.to_data_units if self.data else np.eye(len(self.names))

    def values_of(self: "Problem", theta: Floats) -> Floats:
        """Returns the parameters in the data's own units, for one θ or for each row of several."""
        if self.data and self.is_trained:
            return self.data.predictor.in_data_units(theta)
        return theta @ self.to_data_units.T

    @property
    def is_trained(self) -> bool:
        """This is true for a network, which has no minimum that a run could be judged against."""
        return self.data is not None and self.data.spec.kind.is_trained

    @property
    def has_b(self) -> bool:
        """This is true if the model has a single intercept. An equation's parameter called b is none."""
        if self.data is None:  # The second variable of a typed function takes the place of b.
            return len(self.names) == 2
        return self.names[-1] == "b" and self.data.spec.kind.takes("intercept")

    @property
    def b_count(self: "Problem") -> int:
        """This counts the intercepts, which are the last parameters: none, one, or one for each class."""
        return len(self.names) - len(self.data.labels) if self.data else int(self.has_b)

    @property
    def has_l1(self) -> bool:
        return self.data is not None and self.data.rows.penalty.has_l1

    def start_from(self: "Problem", start: tuple[float, ...] | None, seed: int = 0) -> Floats:
        """Returns the first θ for a typed start, in which a single number stands for every parameter."""
        if start is None:
            drawn = self.data.predictor.random_start(seed) if self.data else None
            return self.default_start if drawn is None else drawn
        if len(start) == 1:
            return np.full(len(self.names), float(start[0]))
        if len(start) != len(self.names):
            raise Refusal("start_length", setting="run.start", given=len(start), names=list(self.names))
        return np.array(start, dtype=np.float64)

    def nearest_optimum(self: "Problem", theta: Floats) -> Optimum:
        """Returns the minimum nearest to θ, where several are equally good.

        Under L1 or a loss with straight parts, the equally good points lie in a bounded region. If the
        nearest point in a flat direction is outside that region, `optimum` itself is returned.
        """
        assert self.optimum
        nearest = self.optimum.moved_towards(theta)
        if nearest is self.optimum or not (self.has_l1 or (self.data and self.data.loss.has_straight_parts)):
            return nearest
        is_as_low = (
            cost_at(self.cost, nearest.theta) <= self.optimum.cost * (1 + SUM_ROUNDING) + self.zero_cost
        )
        return nearest if is_as_low else self.optimum

    def minimum_near(
        self: "Problem", theta: Floats, checkpoint: Checkpoint = no_checkpoint
    ) -> Optimum | None:
        """Returns the minimum that descent from θ is heading for, which may be local, or None if unknown."""
        known = self._last_minimum.get(key := theta.tobytes())
        if known is None:
            known = (self._minimum_near(theta, checkpoint),)
            self._last_minimum.clear()
            self._last_minimum[key] = known
        return known[0]

    @cached_property
    def _last_minimum(self) -> dict[bytes, tuple[Optimum | None]]:
        """This keeps the last answer of `minimum_near`, as a run's end and its diagnosis ask for the same."""
        return {}

    def _minimum_near(self: "Problem", theta: Floats, checkpoint: Checkpoint) -> Optimum | None:
        if self.data and self.data.searched_rank is not None and (best := self.optimum):
            rows, gap = self.data.rows, np.abs((theta - best.theta) / self.scales).max()
            if rows.loss.has_kink:  # It has no Newton step, so J is followed along the straight way there.
                is_heading_there = np.diff(rows.values(np.linspace(theta, best.theta, 9))).max() <= 0
            else:
                landing = theta - Newton(rows, self.scales).step(theta).direction
                is_heading_there = np.abs((landing - best.theta) / self.scales).max() <= gap / 2
            if is_heading_there and best.is_bottom and not self.data.collinear:
                return best
            found = settled(rows, theta, self.data.searched_rank, checkpoint)
            is_best = best.is_bottom and np.allclose(
                found.theta, best.theta, SAME_MINIMUM_RTOL, SAME_MINIMUM_ATOL * self.scales
            )
            return best if is_best else found if found.is_bottom else None
        if self.optimum is not None:
            return self.nearest_optimum(theta)
        if self.is_convex or self.has_no_minimum or self.is_trained:
            return None
        return local_minimum(self.cost, theta, self.scales, checkpoint)

    def in_data_units(self, minimum: Optimum) -> Floats:
        return self.values_of(minimum.theta) if minimum.refined is None else minimum.refined


Problem = BaseProblem[FitData | None]
"""A problem is a model on a table, or a typed function."""
Fit = BaseProblem[FitData]
"""A fit is a problem that comes from a model on a table. It holds the best fit before any run starts."""


def has_rows(problem: Problem) -> TypeGuard[Fit]:
    return problem.data is not None
