"""The named checks of number tasks. Each computes the right answer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.learning_rate import stability_limit
from costfit_gui.core.losses import LogLoss
from costfit_gui.core.snapshot import log_odds
from costfit_gui.lessons.lesson import Query
from costfit_gui.lessons.scene import BIAS_VARIANCE, DESCENT, FIT, Check, Scene, register
from costfit_gui.words.language import UserError, _

QUANTITIES: dict[str, Check[Callable[[Scene, Query], float]]] = {}
COUNTS = ("steps", "best-degree")
"""These must be answered exactly."""

quantity = partial(register, QUANTITIES)


def right_number(scene: Scene, query: Query) -> float:
    with np.errstate(all="ignore"):
        value = float(QUANTITIES[query.check].compute(scene, query))
    if not np.isfinite(value):
        raise UserError(_("The answer is not a finite number."))
    return value


@quantity("prediction", FIT, "step", "x")
def _prediction(scene: Scene, query: Query) -> float:
    if len(query.x) != (count := len(scene.lab.model.x)):
        raise UserError(_("“x” needs one number for each of the {count} inputs.").format(count=count))
    return float(scene.regression.predict(scene.at(query.step).theta, np.array(query.x)[:, None])[0])


@quantity("loss", FIT, "step", "row")
def _loss(scene: Scene, query: Query) -> float:
    rows, place = scene.regression.rows, scene.regression.selection.training.indices == query.row - 1
    if not place.any():
        raise UserError(_("Row {row} is not among the training rows.").format(row=query.row))
    return float(rows.loss.losses(scene.at(query.step).theta @ rows.design[:, place], rows.y[place])[0])


@quantity("cost", DESCENT, "step")
def _cost(scene: Scene, query: Query) -> float:
    return scene.at(query.step).cost


@quantity("slope-w", DESCENT, "step")
@quantity("slope-b", DESCENT, "step")
def _slope(scene: Scene, query: Query) -> float:
    return float(scene.at(query.step).gradient[scene.place_of(query.check[-1])])


@quantity("w", DESCENT, "step")
@quantity("b", DESCENT, "step")
def _parameter(scene: Scene, query: Query) -> float:
    return float(scene.at(query.step).readout[scene.place_of(query.check)])


@quantity("best-w", DESCENT)
@quantity("best-b", DESCENT)
def _best_parameter(scene: Scene, query: Query) -> float:
    return float(scene.minimum.shown[scene.place_of(query.check[-1])])


@quantity("best-cost", DESCENT)
def _best_cost(scene: Scene, _query: Query) -> float:
    return float(scene.minimum.shown[-1])


@quantity("alpha-limit", FIT)
def _alpha_limit(scene: Scene, _query: Query) -> float:
    if (limit := stability_limit(scene.problem, scene.run)) is None:
        raise UserError(_("This kind of descent has no limit for α."))
    return limit.alpha


@quantity("steps", DESCENT)
def _steps(scene: Scene, _query: Query) -> float:
    return scene.trace.steps


@quantity("likelihood", FIT, "step")
def _likelihood(scene: Scene, query: Query) -> float:
    if not scene.lab.model.uses_log_loss:
        raise UserError(_("The likelihood needs logistic regression with log loss."))
    snapshot = scene.at(query.step)
    return float(np.exp(-len(scene.regression.rows.y) * (snapshot.cost - snapshot.penalty)))


@quantity("log-odds", DESCENT, "f")
def _log_odds(_scene: Scene, query: Query) -> float:
    return log_odds(query.f)


@quantity("log-loss", DESCENT, "f", "y")
def _log_loss(_scene: Scene, query: Query) -> float:
    return float(LogLoss().losses(np.array(log_odds(query.f)), np.array(query.y)))


@quantity("expectation", BIAS_VARIANCE)
def _expectation(scene: Scene, _query: Query) -> float:
    spec = scene.lab.bias_variance
    return typed_distribution(spec.values, spec.probabilities).expectation


@quantity("bias-squared", BIAS_VARIANCE)
@quantity("variance", BIAS_VARIANCE)
@quantity("noise", BIAS_VARIANCE)
def _part(scene: Scene, query: Query) -> float:
    return scene.errors.parts[query.check.replace("-", "_")]


@quantity("expected-error", BIAS_VARIANCE)
def _expected_error(scene: Scene, _query: Query) -> float:
    return scene.errors.total


@quantity("training-error", BIAS_VARIANCE)
def _training_error(scene: Scene, _query: Query) -> float:
    return scene.errors.train


@quantity("test-error", BIAS_VARIANCE)
def _test_error(scene: Scene, _query: Query) -> float:
    return scene.errors.test


@quantity("best-degree", BIAS_VARIANCE)
def _best_degree(scene: Scene, _query: Query) -> float:
    return scene.sweep.best.degree
