"""Made-up data with a known truth. One recipe gives the same table on every computer, in every release."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import MAX_SEED, bounded, check_bounds

Kind = Literal["line", "curve", "classes", "ring", "xor", "spirals"]

TRUTHS: dict[Kind, str] = {
    "line": "y = 2x + 1",
    "curve": "y = 0.1x³ − 1.5x² + 6x + 1",
    "classes": "y = 1 ⇔ x1 + x2 > 10",
    "ring": "y = 1 ⇔ (x1 − 5)² + (x2 − 5)² > 9",
    "xor": "y = 1 ⇔ (x1 > 5) ≠ (x2 > 5)",
    "spirals": "(x1, x2) = 5 ± 4.5t·(cos 3πt, sin 3πt)",
}
SHAPES = "ring", "xor", "spirals"
SHAPE_NOISE = 0.15
"""Each input of a ring, XOR or spirals gets this share of the noise, so that 1 leaves the shape clear."""


@dataclass(frozen=True)
class Recipe:
    """The settings from which a table of made-up data is generated."""

    kind: Kind = "line"
    size: int = bounded(30, 2, 1_000_000)
    noise: float = bounded(1.0, 0, 1000)
    """The σ of the normal noise that is added to y or, for a straight boundary, to x1 + x2."""
    seed: int = bounded(0, 0, MAX_SEED)

    def __post_init__(self) -> None:
        check_bounds(self, "recipe.")

    @property
    def sigma(self) -> float:
        """This is the σ of the noise that is really added."""
        return self.noise * (SHAPE_NOISE if self.kind in SHAPES else 1)


def generate(recipe: Recipe) -> tuple[Table, ModelSpec]:
    """Return the recipe's table, and the model that suits it.

    Inputs lie between 0 and 10, but for a shape's noise, and have two decimals. y has at most three.
    """
    # NumPy promises never to change this generator's stream, which it does not promise of default_rng.
    random = np.random.RandomState(recipe.seed)
    noise = recipe.noise * random.standard_normal(recipe.size)
    if recipe.kind == "classes":
        return _two_classes(random, noise), ModelSpec(x=(0, 1), y=2, model="logistic")
    if recipe.kind in SHAPES:
        y = np.arange(recipe.size) % 2
        places = _shape(recipe.kind, y, *random.random_sample((2, recipe.size))) + (5 + 5j)
        places += SHAPE_NOISE * (noise + 1j * recipe.noise * random.standard_normal(recipe.size))
        table = Table.of_numbers(x1=places.real.round(2) + 0.0, x2=places.imag.round(2) + 0.0, y=y)
        return table, ModelSpec(x=(0, 1), y=2, model="logistic")

    # One x from each of `size` equal stretches, so that even a few points cover the range.
    x = np.floor((np.arange(recipe.size) + random.random_sample(recipe.size)) * 1000 / recipe.size) / 100
    table = Table.of_numbers(x=x, y=np.round(true_y(recipe.kind, x) + noise, 3) + 0.0)
    return table, ModelSpec(x=(0,), y=1, degree=1 if recipe.kind == "line" else 3)


def true_y(kind: Kind, x: Floats) -> Floats:
    return 2 * x + 1 if kind == "line" else ((0.1 * x - 1.5) * x + 6) * x + 1


def _two_classes(random: "np.random.RandomState", noise: Floats) -> Table:
    hundredths = np.floor(random.random_sample((2, len(noise))) * 1000) + np.array([[0], [1]])
    y = np.arange(len(noise)) % 2
    # Mirroring a point through the centre, with its noise, swaps its class. That keeps the classes even.
    is_one = hundredths.sum(axis=0) + 100 * noise > 1000.5
    x1, x2 = np.where(is_one == y, hundredths, [[1000], [1001]] - hundredths) / 100
    return Table.of_numbers(x1=x1, x2=x2, y=y)


def _shape(kind: Kind, y: Indices, u: Floats, v: Floats) -> NDArray[np.complex128]:
    """Return a point of each row's class, as a complex number about 0. u and v are uniform from 0 to 1."""
    if kind == "ring":
        return np.asarray(np.where(y, 3.5 + 1.2 * u, 2.5 * u**0.5) * np.exp(2j * np.pi * v))
    if kind == "xor":  # The rows take the four quadrants in turn.
        return np.asarray((0.4 + 4.4 * u + (0.4 + 4.4 * v) * 1j) * 1j ** (np.arange(len(y)) % 4))
    along = 0.1 + 0.9 * u**0.5
    return np.asarray((2 * y - 1) * 4.5 * along * np.exp(3j * np.pi * along))
