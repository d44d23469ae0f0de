"""The parameters of the exact minimum and whatever follows from them, each with its uncertainty."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats, blocks
from costfit_gui.core.formula import parse_rule
from costfit_gui.core.models.features import Features
from costfit_gui.core.models.problem import Regression
from costfit_gui.core.pacing import Checkpoint, carry_on, paced
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.spec import Definition

Obstacle = Literal["separable", "not_convex", "penalty", "collinear", "no_spare_rows", "other_loss"]
"""Why there are no errors. With the first two there is no exact minimum either."""

ROUNDING = 2e-14


@dataclass(frozen=True)
class Estimate:
    name: str
    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass(frozen=True, eq=False)
class Spread:
    root: Floats
    """S such that S·Sᵀ is the covariance of the standardised parameters."""
    noise: float
    """σ of the rows about the fit. 0 for classes."""
    freedom: float
    """The degrees of freedom of t. Infinite for Wald's normal intervals."""
    reach: float
    """How many standard errors a 95% interval reaches each way."""


@dataclass(frozen=True, eq=False)
class BestFit:
    problem: Regression
    features: Features
    theta: Floats
    """On the standardised features."""
    values: Floats
    """In the data's units."""
    scores: tuple[Floats, Floats]
    """z of each training row, and of each test row."""
    spread: Spread | None

    def estimate(self, name: str, value: float, gradient: Floats) -> Estimate:
        """Of something with this gradient by the parameters in the data's units."""
        from scipy.special import stdtr  # Only here, to keep start-up light.

        if self.spread is None:
            return Estimate(name, value)
        with np.errstate(all="ignore"):
            se = math.hypot(*(gradient @ self.features.to_data_units @ self.spread.root))
        margin = self.spread.reach * se
        if not math.isfinite(abs(value) + margin):
            return Estimate(name, value)
        p = float(2 * stdtr(self.spread.freedom, -abs(value) / se)) if se else None
        return Estimate(name, value, se, value - margin, value + margin, p)

    def parameters(self) -> tuple[Estimate, ...]:
        parts = zip(
            parameter_names(self.problem), self.values.tolist(), np.eye(len(self.values)), strict=True
        )
        return tuple(self.estimate(*each) for each in parts)

    def standardised_weights(self) -> Floats | None:
        """Each w in standard deviations of its input and, for numbers, of y. Only without powers."""
        data = self.problem.data
        if data.spec.degree != 1 or self.problem.terms.collinear or not data.y_variance:
            return None
        return self.theta[: len(self.features.terms)] / (1 if data.spec.has_classes else data.y_variance**0.5)

    def derived(self, definitions: tuple[Definition, ...]) -> list[Estimate | Refusal]:
        """Each may use those before it. The error is carried to first order."""
        names = self.problem.names
        values, slopes = (
            dict(zip(names, self.values, strict=True)),
            dict(zip(names, np.eye(len(names)), strict=True)),
        )
        found: list[Estimate | Refusal] = []
        for each in definitions:
            try:
                if each.name in values:
                    raise Refusal("derived_name_taken", name=each.name)
                formula = parse_rule(each.formula, values, as_typed=True)
                if formula.leaves != formula.used:
                    raise Refusal("formula_symbol", symbol='"')
                if not np.isfinite(value := formula.evaluate(values, ())):
                    raise Refusal("derived_undefined", name=each.name)
            except Refusal as refusal:
                found.append(refusal.with_traceback(None))
                continue
            with np.errstate(all="ignore"):
                parts = (formula.derivative(name, values) * slopes[name] for name in formula.used)
                values[each.name], slopes[each.name] = value, sum(parts, np.zeros(len(names)))
            found.append(self.estimate(each.name, float(value), slopes[each.name]))
        return found

    @np.errstate(all="ignore")
    def interval(self, inputs: Floats, *, of_new_row: bool = False) -> Floats | None:
        """Shape (2, rows): the 95% interval of z, or with the rows' own scatter that of a new y."""
        if self.spread is None:
            return None
        design = self.features.design(inputs)
        errors = np.hypot(np.linalg.norm(self.spread.root.T @ design, axis=0), self.spread.noise * of_new_row)
        ends: Floats = self.theta @ design + np.outer([-1, 1], self.spread.reach * errors)
        return ends


def parameter_names(problem: Regression) -> tuple[str, ...]:
    return (*problem.terms.names, *problem.names[len(problem.terms.names) :])


def obstacle_to_errors(problem: Regression) -> Obstacle | None:
    loss, spec = problem.data.loss, problem.data.spec
    causes: dict[Obstacle, object] = {
        "separable": problem.has_no_minimum,
        "not_convex": problem.optimum is None,
        "penalty": spec.l2 and problem.terms.names,
        "no_spare_rows": len(problem.data.rows.y) <= len(problem.names),
        "collinear": problem.terms.collinear,
        "other_loss": not (loss.is_quadratic or loss.is_likelihood),
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def best_fit_of(problem: Regression, checkpoint: Checkpoint = carry_on) -> BestFit | None:
    from scipy.special import stdtrit  # Only here, to keep start-up light.

    if problem.terms.best is None or problem.optimum is None:
        return None
    (features, theta), selection, loss = problem.terms.best, problem.data.selection, problem.data.loss
    scores = tuple(
        scores_of(features, theta, rows.inputs, checkpoint) for rows in (selection.training, selection.test)
    )
    y, spread, root = selection.training.y, None, problem.terms.best_root
    values, miss = problem.in_data_units(problem.optimum), np.linalg.norm(scores[0] - y)
    if not problem.data.spec.has_classes and miss <= ROUNDING * np.linalg.norm(y):  # A perfect fit.
        noise_floor = ROUNDING * np.abs(features.to_data_units) @ np.full(len(theta), np.abs(theta).max())
        values, miss = (
            np.where(np.abs(values) < np.minimum(noise_floor, problem.zero_sizes), 0.0, values),
            0 * miss,
        )
    if root is not None and obstacle_to_errors(problem) is None:
        freedom, noise = math.inf if loss.is_likelihood else len(y) - len(theta), 0.0
        if not loss.is_likelihood:
            noise = float(miss / freedom**0.5)
        inverse = np.linalg.inv(np.linalg.qr(root, mode="r")) * (loss.scale / len(y)) ** 0.5
        spread = Spread(
            inverse * (1 if loss.is_likelihood else noise), noise, freedom, float(stdtrit(freedom, 0.975))
        )
    return BestFit(problem, features, theta, values, (scores[0], scores[1]), spread)


def scores_of(features: Features, theta: Floats, inputs: Floats, checkpoint: Checkpoint) -> Floats:
    z = np.empty(inputs.shape[1])
    for part in paced(blocks(len(z), max(512, 400_000 // len(theta))), checkpoint):
        z[part] = features.scores(theta, inputs[:, part])
    return z
