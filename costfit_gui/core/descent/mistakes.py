"""Known mistakes, each as the way in which its gradient differs from the right one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.models.costs import Cost, RowCost
from costfit_gui.core.models.losses import LogLoss, Loss
from costfit_gui.core.sigmoid import sigmoid

Move = Callable[[Floats], Floats]
"""A function that returns α times the gradient that a program computes at θ."""


@dataclass(frozen=True)
class Mistake:
    """The way in which a wrong update differs from the right one.

    The defaults are those of the right update.
    """

    name: str
    sign: int = 1
    """It is −1 if the step is added to θ instead of being subtracted."""
    times: float = 1
    """What every derivative is multiplied by."""
    b_times: int = 1
    averages: bool = True
    turns: Callable[[int], list[list[int]]] | None = None
    """Given the number of parameters, it returns the groups of them that are updated one after another."""
    log_loss_slopes: Callable[[Floats, Floats], Floats] | None = None
    """The wrong dL/dz of log loss, as a function of z and y."""
    own_gradient: Callable[[RowCost, Floats], Floats] | None = None
    """The function that the program computes in place of the gradient, for one θ."""
    own_loop: Callable[[Move, Floats, RowCost], Iterator[Floats]] | None = None
    """A loop other than θ ← θ − move(θ). Given the move, the start and the rows, it yields each next θ."""
    goes_by_row: bool = False
    """True if it updates θ after every row, and counts a pass over the rows as one step."""

    @property
    def changes_the_loop(self) -> bool:
        return self.own_loop is not None or self.goes_by_row

    @property
    def only_multiplies(self) -> bool:
        """Whether its gradient is the right one times `factors`."""
        return not (self.turns or self.log_loss_slopes or self.own_gradient)

    @property
    def is_only_in_programs(self) -> bool:
        """Whether a run cannot make this mistake, so that Check my numbers replays it in a slow loop."""
        return self.own_gradient is not None or self.changes_the_loop

    def combined_with(self, other: "Mistake") -> "Mistake":
        """Return the update that has both mistakes."""
        looping, sloping = (self, other) if self.changes_the_loop else (other, self)
        return Mistake(
            "two",
            self.sign * other.sign,
            self.times * other.times,
            self.b_times * other.b_times,
            self.averages and other.averages,
            self.turns or other.turns,
            self.log_loss_slopes or other.log_loss_slopes,
            sloping.own_gradient or looping.own_gradient,
            looping.own_loop,
            looping.goes_by_row,
        )

    def obstacle(self, has_b: bool, loss: type[Loss] | None, has_memory: bool) -> str | None:
        """Return the code of the reason why this mistake cannot be made, or None if it can.

        `loss` is None for a typed function.
        """
        needs = {
            "mistake_needs_b": (self.b_times != 1 or self.turns) and not has_b,
            "mistake_needs_log_loss": self.log_loss_slopes and loss is not LogLoss,
            "mistake_needs_rows": not (self.averages or loss),
            "mistake_needs_plain": self.turns and has_memory,
        }
        return next((code for code, is_unmet in needs.items() if is_unmet), None)

    def factors(self, parameter_count: int, row_count: int) -> Floats:
        """Return what each derivative is multiplied by, the sign of the update included."""
        factors = np.full(
            parameter_count, float(self.sign * self.times * (1 if self.averages else row_count))
        )
        factors[-1] *= self.b_times
        return factors

    def slopes(self, rows: RowCost, theta: Floats) -> Floats:
        return (self.log_loss_slopes or rows.loss.slopes)(rows.scores(theta), rows.y)

    def gradient(self, cost: Cost, row_count: int, alpha: Floats | float, theta: Floats) -> Floats:
        """Return the gradient that the wrong update follows, for one θ or for each row of several."""
        gradient_at: Callable[[Floats], Floats] = cost.gradient
        if self.own_gradient:
            assert isinstance(cost, RowCost)
            gradient_at = partial(self.own_gradient, cost)
        if wrong := self.log_loss_slopes:
            assert isinstance(cost, RowCost)
            total = cost.chained(theta, cost.design, lambda z: wrong(z, cost.y))
            gradient = total / row_count + cost.penalty.gradient(theta)
        else:
            gradient = gradient_at(theta)
        factors = self.factors(theta.shape[-1], row_count)
        if self.turns:
            moved = theta.copy()
            for earlier, turn in pairwise(self.turns(theta.shape[-1])):
                moved[..., earlier] -= (alpha * gradient * factors)[..., earlier]
                gradient[..., turn] = gradient_at(moved)[..., turn]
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
