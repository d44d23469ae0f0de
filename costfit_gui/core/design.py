"""Some rows of a table, expanded into a model's terms, with their cost."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, paced
from costfit_gui.core.costs import Cost, RowCost, SquaredCost
from costfit_gui.core.features import Features
from costfit_gui.core.losses import loss_of
from costfit_gui.core.rows import Rows
from costfit_gui.core.spec import ModelSpec

LARGEST_TERM = 1e100


@dataclass(frozen=True, eq=False)
class Design:
    features: Features
    rows: RowCost
    """Without a penalty."""
    fold: SquaredCost
    """For a linear model, the same cost. For the others, a bowl that curves at least as much."""
    is_linear: bool

    @classmethod
    def of(cls, features: Features, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> "Design":
        with np.errstate(all="ignore"):
            terms = features.design(rows.inputs, checkpoint)
            numbers = paced([*terms, features.to_data_units, features.from_data_units], checkpoint)
            if not all(np.abs(values).max() < LARGEST_TERM for values in numbers):
                raise Refusal("extreme_terms", degree=spec.degree)
        loss = loss_of(spec)
        fold = SquaredCost.of(terms, rows.y, spec.intercept, loss.largest_curvature / 2, checkpoint)
        return cls(features, RowCost(terms, rows.y, loss, np.zeros(len(terms))), fold, spec.model == "linear")

    @property
    def cost(self) -> Cost:
        return self.fold if self.is_linear else self.rows

    @property
    def term_sizes(self) -> Floats:
        """The root mean square of each term, or 1 where it is all zeros."""
        sizes = np.linalg.norm(self.fold.matrix, axis=0) / np.sqrt(self.rows.loss.largest_curvature)
        return np.where(sizes > 1 / LARGEST_TERM, sizes, 1.0)
