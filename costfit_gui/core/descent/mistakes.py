"""Known mistakes, each as the way in which its gradient differs from the right one."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.models.losses import Loss
from costfit_gui.core.sigmoid import sigmoid


@dataclass(frozen=True)
class Mistake:
    """The defaults are those of the right update."""

    name: str
    sign: int = 1
    """−1 adds the step."""
    times: float = 1
    """What every derivative is multiplied by."""
    b_times: int = 1
    averages: bool = True
    turns: Callable[[int], list[list[int]]] | None = None
    """Given the number of parameters: the groups that move one after another."""
    log_loss_slopes: Callable[[Floats, Floats], Floats] | None = None
    """What it takes for dL/dz, from z and y."""

    def obstacle(self, has_b: bool, loss: type[Loss] | None, has_memory: bool) -> str | None:
        """The code of the reason why it cannot be made, if there is one. A typed function has no loss."""
        needs = {
            "mistake_needs_b": (self.b_times != 1 or self.turns) and not has_b,
            "mistake_needs_log_loss": self.log_loss_slopes and not (loss and loss.is_likelihood),
            "mistake_needs_rows": not (self.averages or loss),
            "mistake_needs_plain": self.turns and has_memory,
        }
        return next((code for code, is_unmet in needs.items() if is_unmet), None)

    def factors(self, parameter_count: int, row_count: int) -> Floats:
        """What each derivative is multiplied by, the sign of the update included."""
        factors = np.full(
            parameter_count, float(self.sign * self.times * (1 if self.averages else row_count))
        )
        factors[-1] *= self.b_times
        return factors

    def slopes(self, rows: RowCost, theta: Floats) -> Floats:
        return (self.log_loss_slopes or rows.loss.slopes)(rows.scores(theta), rows.y)

    def gradient(self, cost: Cost, row_count: int, alpha: Floats | float, theta: Floats) -> Floats:
        """For one θ, or for each row of several."""
        if wrong := self.log_loss_slopes:
            assert isinstance(cost, RowCost)
            total = cost.chained(theta, cost.design, lambda z: wrong(z, cost.y))
            gradient = total / row_count + cost.penalty.gradient(theta)
        else:
            gradient = cost.gradient(theta)
        factors = self.factors(theta.shape[-1], row_count)
        if self.turns:
            moved = theta.copy()
            for earlier, turn in pairwise(self.turns(theta.shape[-1])):
                moved[..., earlier] -= (alpha * gradient * factors)[..., earlier]
                gradient[..., turn] = cost.gradient(moved)[..., turn]
        return gradient * factors


NO_MISTAKE = Mistake("")
MISTAKES = {
    mistake.name: mistake
    for mistake in (
        Mistake("sequential", turns=lambda count: [list(range(count - 1)), [count - 1]]),
        Mistake("plus-sign", sign=-1),
        Mistake("b-sign", b_times=-1),
        Mistake("no-average", averages=False),
        Mistake("double-gradient", times=2),
        Mistake("frozen-b", b_times=0),
        Mistake("no-sigmoid", log_loss_slopes=lambda z, y: z - y),
        # −y ln f − (1 − y) ln f is −ln f, whatever y is.
        Mistake("wrong-log-loss", log_loss_slopes=lambda z, _y: -sigmoid(-z)),
    )
}
