"""The settings of a run: what is minimised (`ModelSpec` or `FunctionSpec`), and how (`RunSpec`)."""

from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.basics import require_between

Model = Literal["linear", "logistic"]
LossName = Literal["log", "squared"]
Optimizer = Literal["plain", "momentum", "adam"]
Mistake = Literal[
    "sequential",
    "plus-sign",
    "b-sign",
    "no-average",
    "double-gradient",
    "frozen-b",
    "no-sigmoid",
    "wrong-log-loss",
]

MAX_DEGREE = 15
MAX_TERMS = 200
MAX_STEPS = 10_000_000
MAX_SEED = 2**31 - 1
MAX_START = 1e30
MAX_L2 = 1e12
MIN_ALPHA, MAX_ALPHA = 1e-300, 1e300
DEFAULT_STEPS = 100_000


@dataclass(frozen=True)
class ModelSpec:
    """A cost on a table. Columns are 0-based indices."""

    x: tuple[int, ...] = ()
    y: int | None = None
    model: Model = "linear"
    degree: int = 1
    intercept: bool = True
    scaled: bool = True
    swapped: tuple[int, ...] = ()
    """Two-valued columns whose values trade places."""
    loss: LossName = "log"
    """The loss of a logistic model. A linear one always uses squared error."""
    half: bool = True
    """Squared error is divided by 2m rather than by m."""
    l2: float = 0.0
    test_fraction: float = 0.0
    split_seed: int = 0

    def __post_init__(self) -> None:
        require_between("degree", self.degree, 0, MAX_DEGREE)
        require_between("l2", self.l2, 0, MAX_L2)
        require_between("test-fraction", self.test_fraction, 0, 0.9)
        require_between("seed", self.split_seed, 0, MAX_SEED)

    @property
    def columns(self) -> tuple[int, ...]:
        return self.x if self.y is None else (*self.x, self.y)

    @property
    def uses_log_loss(self) -> bool:
        return self.model == "logistic" and self.loss == "log"


@dataclass(frozen=True)
class FunctionSpec:
    """A typed J(w) or J(w, b), and the ranges of w and b to look at."""

    formula: str = "(w - 5)^2"
    w_range: tuple[float, float] = (-1.0, 11.0)
    b_range: tuple[float, float] = (-3.0, 3.0)

    def __post_init__(self) -> None:
        for low, high in (self.w_range, self.b_range):
            require_between("range", low, -1e9, 1e9)
            require_between("range", high, low + 1e-6 * max(1, abs(low)), 2e9)


@dataclass(frozen=True)
class Leg:
    """An earlier part of a run that was continued with another α."""

    until_step: int
    alpha: float

    def __post_init__(self) -> None:
        require_between("steps", self.until_step, 0, MAX_STEPS)
        require_between("alpha", self.alpha, MIN_ALPHA, MAX_ALPHA)


@dataclass(frozen=True)
class RunSpec:
    alpha: float | None = None
    """None follows the data."""
    steps: int | None = None
    """The step limit. None is DEFAULT_STEPS, or fewer where there is no minimum to wait for."""
    stop_early: bool = True
    """Stop before `steps` once the run has converged or diverged."""
    start: tuple[float, ...] | None = None
    """In training coordinates, with b last. None is all zeros."""
    optimizer: Optimizer = "plain"
    batch_size: int = 0
    """0 uses every row in every step."""
    seed: int = 0
    mistake: Mistake | None = None
    legs: tuple[Leg, ...] = ()

    def __post_init__(self) -> None:
        if self.alpha is not None:
            require_between("alpha", self.alpha, MIN_ALPHA, MAX_ALPHA)
        require_between("steps", self.steps or 0, 0, MAX_STEPS)
        require_between("batch-size", self.batch_size, 0, MAX_SEED)
        require_between("seed", self.seed, 0, MAX_SEED)
        for value in self.start or ():
            require_between("start", value, -MAX_START, MAX_START)
