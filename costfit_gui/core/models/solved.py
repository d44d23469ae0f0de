"""What is learnt from some training rows, by any kind of model."""

from dataclasses import dataclass, field

import numpy as np

from costfit_gui.core.arrays import Floats, spread_out
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.models.doubts import Doubts
from costfit_gui.core.models.exact.optimum import Optimum
from costfit_gui.core.models.problem import LinearTerms, Predictor


@dataclass(frozen=True, eq=False)
class Solved:
    """`ProblemWith` and `FitData` describe the fields."""

    names: tuple[str, ...]
    labels: tuple[str, ...]
    predictor: Predictor
    rows: RowCost
    cost: Cost
    optimum: Optimum | None
    best: tuple[Predictor, Floats] | None
    best_root: Floats | None
    start: Floats
    term_sizes: Floats
    """The root mean square of ∂z/∂θ."""
    per_unit_of_z: Floats
    """How far each parameter moves in the data's units, when z moves by 1."""
    largest_curvature: float
    smallest_curvature: float
    collinear: tuple[str, ...]
    terms: LinearTerms | None = None
    searched_rank: int | None = None
    has_no_minimum: bool = False
    rows_on_boundary: int = 0
    doubts: Doubts = field(default_factory=Doubts)


@np.errstate(all="ignore")
def usual_curvature(rows: RowCost, *thetas: Floats) -> float:
    """Of the loss: its bound or, where it has none, about the most that a run through these places meets."""
    if rows.loss.is_bounded:
        return rows.loss.largest_curvature
    some = rows.of_rows(spread_out(len(rows.y), 2000))
    first, *_others = scores = [some.scores(theta) for theta in thetas]
    secant = np.abs(rows.loss.slopes(first, some.y)).mean() / np.abs(first - some.y).mean()
    # At a kink a run jitters by about α, which must be small beside the way there.
    found = [
        secant * (10 if rows.loss.has_kink else 1),
        *(np.abs(rows.loss.curvatures(z, some.y)).mean() for z in scores),
    ]
    return float(max((each for each in found if 0 < each < 1e200), default=1.0))
