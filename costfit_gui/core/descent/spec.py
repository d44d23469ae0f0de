"""The settings of a run, and their bounds."""

from dataclasses import dataclass

from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.descent.optimizers import OPTIMIZERS, Momentum, Optimizer
from costfit_gui.core.parts import made_from
from costfit_gui.core.refusal import MAX_SEED, bounded, check_bounds, require_known
from costfit_gui.core.tolerances import HUGE, TINY

MAX_STEPS = 10_000_000
MAX_START = 1e30
MIN_ALPHA, MAX_ALPHA = TINY, HUGE
DEFAULT_STEPS = 100_000
NEAR_OVERFLOW = 1e150
"""A run ends before a parameter grows this large, or J as large as its square."""


@dataclass(frozen=True)
class EarlierAlpha:
    """The α of a run up to the step from which it was continued with another."""

    until_step: int = bounded(0, 0, MAX_STEPS)
    alpha: float = bounded(1.0, MIN_ALPHA, MAX_ALPHA)

    def __post_init__(self) -> None:
        check_bounds(self, "run.")


@dataclass(frozen=True)
class RunSpec:
    """The settings of one run of gradient descent, as they are saved."""

    alpha: float | None = bounded(None, MIN_ALPHA, MAX_ALPHA)
    """The learning rate. None means the α that is suggested for the problem."""
    steps: int | None = bounded(None, 0, MAX_STEPS)
    """The step limit. None leaves it to `planned_steps`, which usually gives DEFAULT_STEPS."""
    stop_early: bool = True
    start: tuple[float, ...] | None = bounded(None, -MAX_START, MAX_START)
    """The first θ, in training coordinates and with b last. None means the problem's default start."""
    optimizer: str = "plain"
    batch_size: int = bounded(0, 0, MAX_SEED)
    """The number of rows in each step. 0 means all of them."""
    seed: int = bounded(0, 0, MAX_SEED)
    mistake: str | None = None
    earlier_alphas: tuple[EarlierAlpha, ...] = ()
    momentum: float = bounded(Momentum.momentum, 0, 0.9999)
    decay: float = bounded(0.0, 0, 1e6)

    def __post_init__(self) -> None:
        check_bounds(self, "run.")
        require_known("run.optimizer", self.optimizer, OPTIMIZERS)
        if self.mistake is not None:
            require_known("run.mistake", self.mistake, MISTAKES)

    @property
    def continued_from(self) -> int:
        return max((earlier.until_step for earlier in self.earlier_alphas), default=0)

    def make_optimizer(self) -> Optimizer:
        return made_from(OPTIMIZERS[self.optimizer], self)
