"""This module steps to the minimum of a parabola plus a penalty, for a fit that keeps its Hessian."""

import numpy as np
from numpy.linalg import norm

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.exact.proximal import active_set_minimum, invertible
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.pacing import Checkpoint
from costfit_gui.core.tolerances import TINY

GRAM_ROUNDING = 1e-14
"""An eigenvalue of a Gram matrix or a Hessian below this share of the largest is mostly rounding."""
WORST_CONDITION = 1e11
"""With its penalty, a Hessian may have this condition number, at which each step still gains three digits."""


class Parabola:
    """This is a fit's J as its Hessian describes it, with its penalty. Each step goes to its minimum.

    θ weighs orthonormal terms. `to_weights` turns it into the parameters that the penalty is on.
    """

    def __init__(self, penalty: Penalty, to_weights: Floats, outputs: int, checkpoint: Checkpoint) -> None:
        self._penalty, self._to_weights, self._checkpoint = penalty, to_weights, checkpoint
        self._outputs = outputs
        self.weights = np.zeros(len(penalty.strengths))
        """These are the parameters after the last step under L1, whose zeros the next step starts from."""
        self._ridge = (to_weights.T * penalty.strengths[::outputs]) @ to_weights
        if penalty.has_l1:
            self._from_weights = np.asarray(np.linalg.inv(to_weights), np.float64)

    def bend(self, of_loss: Floats, least_share: float) -> None:
        """Takes a new Hessian of the loss, which must curve everywhere by this share of its mean."""
        count, outputs = len(self._ridge), self._outputs
        usual, hessian = np.trace(of_loss) / len(of_loss), of_loss.copy()
        by_class, classes, terms = (
            hessian.reshape(count, outputs, count, outputs),
            range(outputs),
            range(count),
        )
        by_class[:, classes, :, classes] += self._ridge
        if self._penalty.has_l1:
            on_weights = mixed(self._from_weights.T, mixed(self._from_weights.T, hessian).T)
            is_free = self._penalty.l1_slopes(np.ones(len(hessian))) == 0
            shift = is_free[:, None] / outputs**0.5 if outputs > 1 else None
            self._on_weights = invertible(on_weights, shift)
        if outputs > 1:  # Adding one number to the z of every class changes nothing.
            by_class[terms, :, terms, :] += usual / outputs
        largest = hessian.diagonal().max()
        hessian[np.diag_indices(len(hessian))] += GRAM_ROUNDING * largest + TINY
        self._inverse = np.asarray(np.linalg.inv(hessian), np.float64)
        self._is_sound = norm(self._inverse) * max(least_share * usual, largest / WORST_CONDITION) < 1

    def step(self, theta: Floats, of_loss: Floats) -> tuple[Floats, float]:
        """Returns the move from θ and how far it moves z, which is infinite if the Hessian is in doubt."""
        if not (self._is_sound and np.isfinite(of_loss.sum())):
            return 0 * theta, np.inf
        weights, strengths = mixed(self._to_weights, theta), self._penalty.l1_strengths
        gradient = of_loss + mixed(self._to_weights.T, self._penalty.gradient(weights))
        if strengths is None:
            move = -self._inverse @ gradient
        else:
            slopes = mixed(self._from_weights.T, gradient) + self._on_weights @ (self.weights - weights)
            self.weights = active_set_minimum(
                self._on_weights, slopes, self.weights, strengths, self._checkpoint
            )
            move = mixed(self._from_weights, self.weights - weights)
        return move, float(norm(centred(move, self._outputs)))


def mixed(matrix: Floats, values: Floats) -> Floats:
    """Applies a matrix on the terms to the first axis of `values`, for each class alike."""
    return (matrix @ values.reshape(len(matrix), -1)).reshape(values.shape)


def centred(theta: Floats, outputs: int) -> Floats:
    """Returns the θ with the same predictions whose weights sum to 0 over the classes, if it has several."""
    by_term = theta.reshape(-1, outputs)
    return theta if outputs == 1 else (by_term - by_term.mean(axis=1, keepdims=True)).ravel()
