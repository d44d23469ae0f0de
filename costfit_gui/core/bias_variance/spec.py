"""The settings of the bias-variance workspace."""

from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.basics import Refusal, require_between
from costfit_gui.core.spec import MAX_DEGREE, MAX_SEED

Source = Literal["truth", "table"]
Spacing = Literal["even", "random"]
Against = Literal["degree", "l2", "points"]

MIN_POINTS, MAX_POINTS = 2, 2000
MIN_REPEATS, MAX_REPEATS = 2, 50_000
MAX_NOISE = 1e9
MAX_L2 = 1e12
MAX_LIST_LENGTH = 5000


@dataclass(frozen=True)
class BiasVarianceSpec:
    truth: str = "sin(2*pi*x)"
    points: int = 20
    noise: float = 0.3
    """σ, the standard deviation of the noise on y."""
    degree: int = 3
    l2: float = 0.0
    """λ, as in the Fit workspace: J gains λ/2m · Σw² on standardised terms."""
    repeats: int = 500
    """The number of training sets."""
    seed: int = 0
    source: Source = "truth"
    """A table is resampled by bootstrap, and ignores truth, points, noise, spacing and x_range."""
    spacing: Spacing = "even"
    x_range: tuple[float, float] = (0.0, 1.0)
    against: Against = "degree"
    """What the errors are plotted against."""
    marker: float = 0.25
    """Where the predictions are examined, as a share of the way along x."""
    values: str = "3, 4, 5, 2, 1, 8, 6"
    """A typed list whose expectation is worked out."""
    probabilities: str = ""
    """One for each of `values`, or empty if they are equally likely."""

    def __post_init__(self) -> None:
        require_between("points", self.points, MIN_POINTS, MAX_POINTS)
        require_between("noise", self.noise, 0, MAX_NOISE)
        require_between("degree", self.degree, 0, MAX_DEGREE)
        require_between("l2", self.l2, 0, MAX_L2)
        require_between("repeats", self.repeats, MIN_REPEATS, MAX_REPEATS)
        require_between("seed", self.seed, 0, MAX_SEED)
        require_between("marker", self.marker, 0, 1)
        low, high = self.x_range
        require_between("x-range", low, -1e9, 1e9)
        require_between("x-range", high, -1e9, 1e9)
        if high - low < 1e-6 * max(1, abs(low)):
            raise Refusal("x_range_order")
        if max(len(self.values), len(self.probabilities)) > MAX_LIST_LENGTH:
            raise Refusal("list_too_long", limit=MAX_LIST_LENGTH)


TRUTHS = {
    "wave": "sin(2*pi*x)",
    "line": "2x - 1",
    "parabola": "8(x - 0.5)^2 - 1",
    "bump": "2exp(-40(x - 0.5)^2) - 1",
    "step": "tanh(20(x - 0.5))",
    "corner": "4abs(x - 0.5) - 1",
}
