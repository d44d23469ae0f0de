"""This module gives the best parameters with their uncertainties."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats, blocks, spread_out
from costfit_gui.core.models.exact.optimum import FLAT_SHARE, split_directions
from costfit_gui.core.models.exact.settling import RANK_TOLERANCE
from costfit_gui.core.models.kind import kind_of
from costfit_gui.core.models.losses import LARGEST_EXPONENT
from costfit_gui.core.models.predictor import Predictor
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.scores import FIT_ROUNDING
from costfit_gui.core.models.selection import RowSet
from costfit_gui.core.pacing import Checkpoint, no_checkpoint, paced
from costfit_gui.core.tolerances import SUM_ROUNDING

Obstacle = Literal[
    "separable",
    "endless",
    "not_convex",
    "unfixed",
    "no_bottom",
    "penalty",
    "many_classes",
    "trained",
    "collinear",
    "too_few_rows",
    "no_spare_rows",
    "other_loss",
    "indistinct",
]
"""An obstacle is a reason why there are no standard errors.

With the first three there is no minimum either. With "indistinct", some parameters still have errors.
"""
NULL_SPACE_NOISE = 1e-7
"""A smaller part of a flat direction is rounding, and must not cost a parameter its standard error."""
TRIED_ROWS = 1001


@dataclass(frozen=True)
class Estimate:
    """An estimate is a value with its standard error, 95% interval and p-value, where those are known."""

    name: str
    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


@dataclass(frozen=True, eq=False)
class Covariance:
    """This holds the covariance of the fitted parameters, and what is needed to make intervals from it."""

    root: Floats
    """This is a matrix S such that S·Sᵀ is the covariance of the standardised parameters."""
    noise: float
    """This is σ of the residuals or, with uncertainties, the root of the reduced χ². It is 0 for classes."""
    freedom: float
    """These are the degrees of freedom of Student's t. They are infinite for Wald's normal intervals."""
    reach: float
    """This is the critical value: the number of standard errors that a 95% interval reaches each way."""
    flat: Floats
    """The fit does not change along these columns. A quantity that does has no standard error."""
    scatter: float
    """This is σ of a new row's y or, under relative error, of its logarithm."""


@dataclass(frozen=True, eq=False)
class BestFit:
    """This is a model at its minimum, from which estimates and intervals are computed."""

    problem: Fit
    predictor: Predictor
    theta: Floats
    """These are the parameters in the predictor's coordinates, which for a linear model are standardised."""
    values: Floats
    """These are the parameters in the data's units."""
    scores: dict[RowSet, Floats]
    """These are the raw scores z of the training rows, and of each held-out set."""
    spread: Covariance | None

    def estimate(self, name: str, value: float, gradient: Floats) -> Estimate:
        """Returns a quantity's estimate by the delta method, from its value and its gradient by `theta`."""
        from scipy.special import stdtr  # Only here, to keep start-up light.

        if self.spread is None:
            return Estimate(name, value)
        with np.errstate(all="ignore"):
            se, flat = math.hypot(*(gradient @ self.spread.root)), self.spread.flat
            if np.any(np.abs(gradient @ flat) > FLAT_SHARE * np.abs(gradient) @ np.abs(flat)):
                return Estimate(name, value)
        margin = self.spread.reach * se
        if not math.isfinite(abs(value) + margin):
            return Estimate(name, value)
        if name in self._factors and margin < LARGEST_EXPONENT * abs(value):
            low, high = sorted(value * math.exp(side * margin / value) for side in (-1, 1))
            return Estimate(name, value, se, low, high)
        p = float(2 * stdtr(self.spread.freedom, -abs(value) / se)) if se else None
        return Estimate(name, value, se, value - margin, value + margin, p)

    @cached_property
    def _factors(self) -> set[str]:
        """These parameters multiply the whole of f under relative error, so the fit is linear in their logs.

        Their intervals are those of the logs, and cannot include 0.
        """
        data = self.problem.data
        if not (data.loss.is_relative and data.spec.kind.takes("equation")):
            return set()
        inputs = data.selection.training.inputs[:, spread_out(len(data.selection.training), TRIED_ROWS)]
        shares = self.theta[:, None] * self.predictor.jacobian(self.theta, inputs)
        is_factor = np.isclose(
            shares / self.predictor.scores(self.theta, inputs), 1, rtol=SUM_ROUNDING, atol=0
        )
        return set(compress(self.problem.names, np.ravel(is_factor.all(axis=1))))

    def parameters(self) -> tuple[Estimate, ...]:
        """Returns the estimate of each parameter in the data's units, with no input centred."""
        if self.spread is None:
            return tuple(map(Estimate, parameter_names(self.problem), self.values.tolist()))
        parts = zip(
            parameter_names(self.problem), self.values.tolist(), self.predictor.to_data_units, strict=True
        )
        return tuple(self.estimate(*each) for each in parts)

    def centred_coefficients(self) -> dict[str, Estimate]:
        """Returns the coefficients' estimates by symbol, if the written equation centres an input."""
        return {symbol: self.estimate(*each) for symbol, each in self.centred.items()}

    @cached_property
    def centred(self) -> dict[str, tuple[str, float, Floats]]:
        """This maps each centred coefficient's symbol to its term, its value and its gradient by `theta`."""
        found = {}
        for symbol, (term, gradient) in (
            kind_of(self.problem.data.spec).centred_coefficients(self.problem).items()
        ):
            value, rounding = (
                float(gradient @ self.theta),
                FIT_ROUNDING * np.abs(gradient).sum() * np.abs(self.theta).max(),
            )
            found[symbol] = term, 0.0 if abs(value) < rounding else value, gradient
        return found

    def standardised_weights(self) -> Floats | None:
        """Returns each w in standard deviations of its input and, unless y is a class, of y.

        It returns None unless the degree is 1, y varies, and the inputs are not collinear.
        """
        data = self.problem.data
        if (
            not data.spec.kind.takes("degree")
            or data.spec.degree != 1
            or data.collinear
            or not data.y_variance
        ):
            return None
        return self.theta[: len(data.labels)] / (1 if data.spec.has_classes else data.y_variance**0.5)

    @np.errstate(all="ignore")
    def interval(self, inputs: Floats, *, of_new_row: bool = False) -> Floats | None:
        """Returns the 95% confidence interval of z, or the prediction interval of y, shaped (2, rows)."""
        if self.spread is None:
            return None
        pulls = self.spread.root.T @ self.predictor.jacobian(self.theta, inputs)
        z, is_relative = self.predictor.scores(self.theta, inputs), self.problem.data.loss.is_relative
        errors = np.linalg.norm(pulls, axis=0) / (np.abs(z) if is_relative else 1)
        scatter = self.spread.scatter if of_new_row else 0.0
        reaches = np.outer([-1, 1], self.spread.reach * np.hypot(errors, scatter))
        ends: Floats = z * np.exp(reaches) if is_relative else z + reaches
        return ends


def parameter_names(problem: Fit) -> tuple[str, ...]:
    return (*problem.data.labels, *problem.names[len(problem.data.labels) :])


def obstacle_to_errors(problem: Fit) -> Obstacle | None:
    loss, spec = problem.data.loss, problem.data.spec
    causes: dict[Obstacle, object] = {
        "trained": problem.is_trained,
        "separable": problem.has_no_minimum and spec.has_classes,
        "endless": problem.has_no_minimum,
        "not_convex": problem.optimum is None,
        "penalty": problem.data.rows.penalty,
        "many_classes": problem.data.rows.outputs > 1,
        "too_few_rows": len(problem.data.rows.y) < len(problem.names),
        "no_spare_rows": len(problem.data.rows.y) <= len(problem.names),
        "collinear": problem.data.collinear and not spec.kind.takes("hold"),
        "unfixed": problem.data.doubts.unfixed,
        "no_bottom": problem.optimum and not problem.optimum.is_bottom,
        "other_loss": not (loss.is_quadratic or loss.is_likelihood or loss.is_relative),
        "indistinct": problem.data.collinear,
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def best_fit_of(problem: Fit, checkpoint: Checkpoint = no_checkpoint) -> BestFit | None:
    if problem.data.best is None or problem.optimum is None:
        return None
    (predictor, theta), selection = problem.data.best, problem.data.selection
    scores = {
        name: scores_of(predictor, theta, rows.inputs, checkpoint) for name, rows in selection.sets.items()
    }
    training, y = scores["training"], selection.training.y
    values = problem.in_data_units(problem.optimum)
    root = problem.data.hessian_factor
    errors = problem.data.loss.residuals(training, y)
    is_exact = not (problem.data.spec.has_classes or problem.is_trained)
    if is_exact and np.linalg.norm(training - y) <= FIT_ROUNDING * np.linalg.norm(y):
        rounding = FIT_ROUNDING * np.abs(predictor.to_data_units) @ np.full(len(theta), np.abs(theta).max())
        values = np.where(np.abs(values) < np.minimum(rounding, problem.zero_sizes), 0.0, values)
        errors = 0 * y
    has_errors = obstacle_to_errors(problem) in (None, "indistinct")
    spread = _covariance(problem, root, errors) if has_errors and root is not None else None
    return BestFit(problem, predictor, theta, values, scores, spread)


def _covariance(problem: Fit, root: Floats, errors: Floats) -> Covariance:
    from scipy.special import stdtrit  # Only here, to keep start-up light.

    rows, loss = problem.data.rows, problem.data.loss
    inverse, flat = split_directions(root, RANK_TOLERANCE if problem.data.collinear else 0)
    flat[np.abs(flat) * np.linalg.norm(root, axis=0)[:, None] < NULL_SPACE_NOISE] = 0
    freedom = math.inf if loss.is_likelihood else len(errors) - inverse.shape[1]
    noise = float(rows.weighted(errors) @ errors / freedom) ** 0.5
    inverse = inverse * (loss.scale / len(errors)) ** 0.5 * (1 if loss.is_likelihood else noise)
    usual_sigma = 1.0 if rows.weights is None else float(np.median(rows.weights**-0.5))
    return Covariance(inverse, noise, freedom, float(stdtrit(freedom, 0.975)), flat, noise * usual_sigma)


def scores_of(features: Predictor, theta: Floats, inputs: Floats, checkpoint: Checkpoint) -> Floats:
    parts = paced(blocks(inputs.shape[1], max(512, 400_000 // len(theta))), checkpoint)
    return np.concatenate([features.scores(theta, inputs[:, part]) for part in parts], axis=-1)


@np.errstate(all="ignore")
def loose_parameters(fit: BestFit) -> list[str]:
    """Returns the named parameters that may be 0 and are so correlated that only a mix of them is known."""
    if fit.spread is None or not fit.problem.data.spec.kind.takes("hold") or fit.problem.data.collinear:
        return []
    errors = np.linalg.norm(fit.spread.root, axis=1)
    directions = fit.spread.root / errors[:, None]
    may_be_zero = fit.spread.reach * errors > np.abs(fit.theta)
    is_tied = (np.abs(directions @ directions.T) > 0.99) & np.outer(may_be_zero, may_be_zero)
    return list(compress(fit.problem.names, is_tied.sum(axis=1) > 1))
