"""A typed equation as a model, and its cost."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.formula import Formula, parse_equation
from costfit_gui.core.models.costs import RowCost
from costfit_gui.core.models.losses import Shares
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tokens import name_among
from costfit_gui.core.typed_numbers import typed_number

MAX_PARAMETERS, MAX_ROWS_BY_PARAMETERS = 12, 12_000_000
OPERATIONS = 10
"""About how much dearer a row is than one of a line."""


@dataclass(frozen=True)
class Equation:
    text: str
    inputs: tuple[str, ...]
    held: tuple[tuple[str, float], ...]
    sizes: tuple[float, ...]
    """What each free parameter is counted in."""

    @cached_property
    def formula(self) -> Formula:
        return parse_equation(self.text, self.inputs)[0]

    @cached_property
    def all_names(self) -> tuple[str, ...]:
        return parse_equation(self.text, self.inputs)[1]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the free parameters."""
        return tuple(name for name in self.all_names if name not in dict(self.held))

    @property
    def parameter_count(self) -> int:
        return len(self.names)

    @cached_property
    def to_data_units(self) -> Floats:
        return np.diag(self.sizes)

    @cached_property
    def from_data_units(self) -> Floats:
        return np.diag(np.reciprocal(self.sizes))

    def leaves(self, thetas: Floats, inputs: Floats) -> dict[str, Any]:
        """With several θ, each value gets a row for each."""
        values = thetas * self.sizes
        free = zip(self.names, values.T[..., None] if values.ndim > 1 else values, strict=True)
        return {
            **{name: np.float64(value) for name, value in self.held},
            **dict(free),
            **dict(zip(self.inputs, inputs, strict=True)),
        }

    def scores(self, theta: Floats, inputs: Floats) -> Floats:
        return self.formula.evaluate(self.leaves(theta, inputs), (*theta.shape[:-1], inputs.shape[1]))

    @np.errstate(all="ignore")
    def linearised(self, theta: Floats, inputs: Floats) -> tuple[Floats, Floats]:
        """A slope of 0·∞, as that of xⁿ by n at x = 0, is 0."""
        z, slopes = self.formula.with_slopes(self.leaves(theta, inputs), self.names)
        jacobian = np.empty((len(self.names), *theta.shape[:-1], inputs.shape[1]))
        for row, name, size in zip(jacobian, self.names, self.sizes, strict=True):
            np.multiply(slopes[name], size, out=row)
        jacobian[~np.isfinite(jacobian)] = 0
        return z, jacobian

    def jacobian(self, theta: Floats, inputs: Floats) -> Floats:
        return self.linearised(theta, inputs)[1]


@dataclass(frozen=True, eq=False)
class EquationCost(RowCost):
    """Its design is the inputs."""

    equation: Equation = field(kw_only=True)

    @property
    def size(self) -> int:
        return OPERATIONS * len(self.y) * len(self.penalty)

    @cached_property
    def largest_row_curvature(self) -> float:
        return 0.0

    def scores_in(self, thetas: Floats, rows: slice) -> Floats:
        return self.equation.scores(thetas, self.design[:, rows])

    def linearised(self, theta: Floats, rows: slice = slice(None)) -> tuple[Floats, Floats]:
        return self.equation.linearised(theta, self.design[:, rows])

    def chained(self, theta: Floats, design: Floats, shares: Shares) -> Floats:
        z, jacobian = self.equation.linearised(theta, design)
        gradient: Floats = np.vecdot(jacobian, shares(z)).T
        return gradient


def assignments(text: str, setting: str, names: tuple[str, ...]) -> dict[str, float]:
    """From NAME = VALUE, with commas between. A comma in a number is not followed by a name."""
    found = {}
    for part in filter(None, re.split(r"[,;]\s*(?=[^\W\d]|$)|\s+(?=[^\W\d]\w*\s*=)", text.strip())):
        name, sign, value = (each.strip() for each in part.partition("="))
        if not sign:
            raise Refusal("not_assignments", setting=setting)
        if (known := name_among(name, names)) is None:
            raise Refusal("unknown_parameter", setting=setting, name=name, known=list(names))
        found[known] = typed_number(value)
    return found


def parameters_of(text: str, inputs: tuple[str, ...]) -> tuple[str, ...]:
    names = parse_equation(text, inputs)[1]
    if not 0 < len(names) <= MAX_PARAMETERS:
        raise Refusal("parameter_count", count=len(names), limit=MAX_PARAMETERS)
    return names
