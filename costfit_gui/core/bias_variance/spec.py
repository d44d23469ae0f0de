"""The settings of the bias-variance workspace."""

from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.descent.spec import MAX_ALPHA, MAX_STEPS, MIN_ALPHA
from costfit_gui.core.models.spec import MAX_DEGREE, MAX_L2, require_range
from costfit_gui.core.refusal import MAX_SEED, Refusal, bounded, check_bounds

FitQuality = Literal["underfits", "best", "close", "overfits"]
Source = Literal["truth", "table"]
Spacing = Literal["even", "random"]
Against = Literal["degree", "l2", "points", "step"]

MIN_POINTS, MAX_POINTS = 2, 2000
MIN_REPEATS, MAX_REPEATS = 2, 50_000
MAX_LIST_LENGTH = 5000
MAX_EQUATIONS = 6


@dataclass(frozen=True)
class BiasVarianceSpec:
    """The settings of a bias-variance study, as they are saved."""

    truth: str = "sin(2*pi*x)"
    points: int = bounded(20, MIN_POINTS, MAX_POINTS)
    noise: float = bounded(0.3, 0, 1e9)
    """σ, the standard deviation of the noise on y."""
    degree: int = bounded(3, 0, MAX_DEGREE)
    l2: float = bounded(0.0, 0, MAX_L2)
    """λ, as in the Fit workspace: J gains λ/2m · Σw² on standardised terms."""
    repeats: int = bounded(500, MIN_REPEATS, MAX_REPEATS)
    """The number of training sets."""
    seed: int = bounded(0, 0, MAX_SEED)
    source: Source = "truth"
    """A table is resampled by bootstrap, and ignores truth, points, noise, spacing and x_range."""
    spacing: Spacing = "even"
    x_range: tuple[float, float] = bounded((0.0, 1.0), -1e9, 1e9)
    against: Against = "degree"
    """What the errors are plotted against."""
    marker: float = bounded(0.25, 0, 1)
    """Where the predictions are examined, as a share of the way along x."""
    values: str = "3, 4, 5, 2, 1, 8, 6"
    """A typed list whose expectation is worked out."""
    probabilities: str = ""
    """The typed probability of each of `values`, or empty if they are equally likely."""
    intercept: bool = True
    """Whether the polynomial has a constant term b."""
    equation: str = ""
    """Typed equations, with semicolons between, which take the place of the polynomial."""
    equation_number: int = bounded(1, 1, MAX_EQUATIONS)
    """Which of the equations is in view, counted from 1."""
    step: int = bounded(100, 0, MAX_STEPS)
    """Descent stops after this many steps, if the errors are plotted against the step."""
    alpha: float | None = bounded(None, MIN_ALPHA, MAX_ALPHA)
    """The learning rate of that descent. None chooses one that is safe for every set."""

    def __post_init__(self) -> None:
        check_bounds(self, "bias_variance.")
        require_range("bias_variance.x_range", self.x_range)
        if max(len(self.values), len(self.probabilities), len(self.equation)) > MAX_LIST_LENGTH:
            raise Refusal("list_too_long", limit=MAX_LIST_LENGTH)

    @property
    def has_equation(self) -> bool:
        return bool(self.equation.replace(";", " ").strip())


TRUTHS = {
    "wave": "sin(2*pi*x)",
    "line": "2x - 1",
    "parabola": "8(x - 0.5)^2 - 1",
    "bump": "2exp(-40(x - 0.5)^2) - 1",
    "step": "tanh(20(x - 0.5))",
    "corner": "4abs(x - 0.5) - 1",
}
