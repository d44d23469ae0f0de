"""This module expands some rows of a table into a model's design matrix."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.arrays import Floats, row_blocks
from costfit_gui.core.models.costs import Cost, RowCost, SquaredCost, mean_weight, qr_blocks
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.terms.features import Features
from costfit_gui.core.models.terms.softmax_cost import SoftmaxCost
from costfit_gui.core.pacing import Checkpoint, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE, SMALLEST_SQUARABLE


@dataclass(frozen=True, eq=False)
class Design:
    """A design holds the value of each term on some rows, with their y, and builds costs from them."""

    features: Features
    terms: Floats
    y: Floats
    quadratic_bound: SquaredCost
    """This is squared error at the loss's largest curvature. For a quadratic loss it is the cost itself."""
    term_sizes: Floats
    """These are the root mean square of each term, or 1 where the term is all zeros."""
    weights: Floats | None

    @classmethod
    def of(cls, features: Features, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint) -> "Design":
        with np.errstate(all="ignore"):
            terms = features.design(rows.inputs, checkpoint)
            parts = (terms[part] for part in row_blocks(terms))
            numbers = paced([*parts, features.to_data_units, features.from_data_units], checkpoint)
            if not all(np.abs(values).max() < LARGEST_SQUARABLE for values in numbers):
                raise Refusal("extreme_terms", degree=spec.degree)
        curvature = spec.make_loss().largest_curvature
        quadratic_bound = SquaredCost.of(terms, rows.y, spec.intercept, curvature, checkpoint, rows.weights)
        sizes = np.linalg.norm(quadratic_bound.matrix, axis=0) / np.sqrt(
            curvature * mean_weight(rows.weights)
        )
        return cls(
            features,
            terms,
            rows.y,
            quadratic_bound,
            np.where(sizes > SMALLEST_SQUARABLE, sizes, 1.0),
            rows.weights,
        )

    def along(self, directions: Floats, checkpoint: Checkpoint) -> Floats:
        """Returns a new term for each column of `directions`, which mixes these terms."""
        mixed = np.empty((directions.shape[1], len(self.y)))
        for rows in paced(qr_blocks(self.terms), checkpoint):
            mixed[:, rows] = directions.T @ self.terms[:, rows]
        return mixed

    def row_cost(self, loss: Loss) -> RowCost:
        """Returns the mean loss on these rows, without a penalty."""
        no_penalty, outputs = Penalty.none(self.features.parameter_count), self.features.outputs
        if outputs > 1:
            return SoftmaxCost(self.terms, self.y, loss, no_penalty, class_count=outputs)
        return RowCost(self.terms, self.y, loss, no_penalty, self.weights)

    def cost(self, loss: Loss) -> Cost:
        return self.quadratic_bound if loss.is_quadratic else self.row_cost(loss)

    def short_cost(self, loss: Loss) -> RowCost:
        """Returns the same J as `row_cost` from as few rows as possible."""
        no_penalty = Penalty.none(len(self.terms))
        return self.quadratic_bound.as_rows(no_penalty) if loss.is_quadratic else self.row_cost(loss)


def designs_of(
    unscaled: Features, rows: Rows, spec: ModelSpec, checkpoint: Checkpoint
) -> tuple[Design, Design]:
    """Returns the design of standardised terms, and the one that descent and the penalty see."""
    is_sample = spec.scaling == "terms-sample"
    with np.errstate(all="ignore"):
        standard = Design.of(unscaled.standardised(rows.inputs, checkpoint), rows, spec, checkpoint)
        if not spec.scaled:
            return standard, Design.of(unscaled, rows, spec, checkpoint)
        if spec.scaling == "min-max":
            features = unscaled.with_terms_from_0_to_1(rows.inputs, checkpoint)
        elif is_sample or (spec.scaling == "terms" and spec.degree > 1):
            features = unscaled.with_terms_standardised(rows.inputs, checkpoint, is_sample=is_sample)
        else:
            return standard, standard
    return standard, Design.of(features, rows, spec, checkpoint)


def penalty_of(spec: ModelSpec, features: Features, row_count: int) -> Penalty:
    """Returns the penalty on the weights. Without the ½ it doubles with the loss, so the minimum stays."""
    per_row = spec.make_loss().scale / row_count
    return Penalty.on_weights(
        features.weight_count, features.parameter_count, per_row * (spec.l2 or 0.0), per_row * spec.used_l1
    )
