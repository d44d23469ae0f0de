"""The named checks of number tasks. Each computes the right answer."""

from collections.abc import Callable
from functools import partial

import numpy as np

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.models.losses import LogLoss
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.choosing import candidates
from costfit_gui.core.results.results import ScoredSet
from costfit_gui.core.sigmoid import log_odds
from costfit_gui.core.tokens import name_among
from costfit_gui.lessons.checks.page_run import BIAS_VARIANCE, DESCENT, FIT, NamedCheck, PageRun, register
from costfit_gui.lessons.checks.rounding import zero_margin
from costfit_gui.lessons.format.lesson import Query
from costfit_gui.words.language import UserError, _

QUANTITIES: dict[str, NamedCheck[Callable[[PageRun, Query], float]]] = {}
COUNTS = ("steps", "best-degree", "validated-degree", "zero-weights", "stopping-step")
"""The checks whose answers are whole numbers, which must be answered exactly."""

quantity = partial(register, QUANTITIES)


def right_number(page_run: PageRun, query: Query) -> float:
    """Returns the right answer to a query. A value that is only rounding error around 0 becomes 0."""
    return 0.0 if noise_around_zero(page_run, query) else computed_number(page_run, query)


def noise_around_zero(page_run: PageRun, query: Query) -> float:
    """Returns how far rounding can move an answer that is really 0, or 0 for any other answer."""
    if query.answer is not None or query.check in COUNTS:
        return 0.0

    def margin() -> float:
        value, has_step = computed_number(page_run, query), "step" in QUANTITIES[query.check].needs
        try:
            return float(zero_margin(value, computed_number, page_run, query, has_step=has_step))
        except (Refusal, UserError):  # It has no value close by, as at the edge of a function's domain.
            return 0.0

    return page_run.remembered(("noise", query), margin)


def computed_number(page_run: PageRun, query: Query) -> float:
    if query.answer is not None:
        return query.answer
    with np.errstate(all="ignore"):
        value = float(page_run.remembered(query, lambda: QUANTITIES[query.check].compute(page_run, query)))
    if not np.isfinite(value):
        raise UserError(_("The answer is not a finite number."))
    return value


@quantity("prediction", FIT, "step", "x")
def _prediction(page_run: PageRun, query: Query) -> float:
    if len(query.x) != (count := len(page_run.regression.data.selection.inputs)):
        raise UserError(_("“x” needs one number for each of the {count} inputs.").format(count=count))
    f = page_run.regression.data.predict(page_run.at(query.step).theta, np.array(query.x)[:, None])
    return float(f.max())  # Of many classes, this is the probability of the one that is predicted.


@quantity("loss", FIT, "step", "row")
def _loss(page_run: PageRun, query: Query) -> float:
    rows = page_run.regression.data.rows
    place = page_run.regression.data.selection.training.indices == query.row - 1
    if not place.any():
        raise UserError(_("Row {row} is not among the training rows.").format(row=query.row))
    return float(rows.loss.values(rows.scores(page_run.at(query.step).theta), rows.y)[place][0])


@quantity("cost", DESCENT, "step")
def _cost(page_run: PageRun, query: Query) -> float:
    return page_run.at(query.step).cost


@quantity("slope", DESCENT, "step", "name")
@quantity("slope-w", DESCENT, "step")
@quantity("slope-b", DESCENT, "step")
def _slope(page_run: PageRun, query: Query) -> float:
    return float(page_run.at(query.step).gradient[page_run.place_of(query.name or query.check[-1])])


@quantity("parameter", DESCENT, "step", "name")
@quantity("w", DESCENT, "step")
@quantity("b", DESCENT, "step")
def _parameter(page_run: PageRun, query: Query) -> float:
    return float(page_run.at(query.step).readout[page_run.place_of(query.name or query.check)])


@quantity("best-parameter", DESCENT, "name")
@quantity("best-w", DESCENT)
@quantity("best-b", DESCENT)
def _best_parameter(page_run: PageRun, query: Query) -> float:
    return float(page_run.minimum.shown[page_run.place_of(query.name or query.check[-1])])


@quantity("best-cost", DESCENT)
def _best_cost(page_run: PageRun, _query: Query) -> float:
    return float(page_run.minimum.shown[-1])


@quantity("alpha-limit", FIT)
def _alpha_limit(page_run: PageRun, _query: Query) -> float:
    if (limit := stability_limit(page_run.problem, page_run.run)) is None:
        raise UserError(_("This kind of descent has no limit for α."))
    return limit.alpha


@quantity("steps", DESCENT)
def _steps(page_run: PageRun, _query: Query) -> float:
    return page_run.trace.steps


@quantity("likelihood", FIT, "step")
def _likelihood(page_run: PageRun, query: Query) -> float:
    if not page_run.lab.model.loss_type.is_likelihood:
        raise UserError(_("The likelihood needs logistic regression with log loss."))
    snapshot = page_run.at(query.step)
    return float(np.exp(-len(page_run.regression.data.rows.y) * (snapshot.cost - snapshot.penalty)))


@quantity("log-odds", DESCENT, "f")
def _log_odds(_page_run: PageRun, query: Query) -> float:
    return log_odds(query.f)


@quantity("log-loss", DESCENT, "f", "y")
def _log_loss(_page_run: PageRun, query: Query) -> float:
    return float(LogLoss().values(np.array(log_odds(query.f)), np.array(query.y)))


def _given(value: float | None) -> float:
    if value is None:
        raise UserError(_("This page’s results have no such number."))
    return value


@quantity("estimate", FIT, "name")
@quantity("standard-error", FIT, "name")
def _estimate(page_run: PageRun, query: Query) -> float:
    record = page_run.record()
    known = {each.symbol: each.estimate for each in (*record.parameters, *record.derived)}
    if (name := name_among(query.name, known)) is None:
        cause = _("This model has no parameter {name}. It has: {names}.")
        raise UserError(cause.format(name=query.name, names=", ".join(known)))
    return _given(known[name].value if query.check == "estimate" else known[name].se)


@quantity("training-rmse", FIT)
@quantity("test-rmse", FIT)
@quantity("validated-rmse", FIT)
def _rmse(page_run: PageRun, query: Query) -> float:
    rows: dict[str, ScoredSet] = {"training-rmse": "training", "test-rmse": "test"}
    record = page_run.record(with_folds=query.check not in rows)
    return _given(record.scores.get(rows.get(query.check, "cross_validation"), {}).get("rmse"))


@quantity("validation-mse", FIT)
def _validation_mse(page_run: PageRun, _query: Query) -> float:
    return _given(page_run.record().scores.get("validation", {}).get("mse"))


@quantity("training-accuracy", FIT)
@quantity("test-accuracy", FIT)
def _accuracy(page_run: PageRun, query: Query) -> float:
    rows: ScoredSet = "test" if query.check == "test-accuracy" else "training"
    return _given(page_run.record().scores.get(rows, {}).get("accuracy"))


@quantity("zero-weights", FIT)
def _zero_weights(page_run: PageRun, _query: Query) -> float:
    weights = page_run.minimum.minimum.theta[: len(page_run.regression.data.labels)]
    return int(np.count_nonzero(weights == 0))


@quantity("stopping-step", FIT)
def _stopping_step(page_run: PageRun, _query: Query) -> float:
    least = page_run.verdict.least_validation
    return _given(least[0] if least else None)


@quantity("validated-degree", FIT)
def _validated_degree(page_run: PageRun, _query: Query) -> float:
    tried = candidates(page_run.regression, page_run.lab.results, "degree", page_run.checkpoint)
    best = min(tried, key=lambda each: each.validated, default=None)
    return _given(best.value if best else None)


@quantity("expectation", BIAS_VARIANCE)
def _expectation(page_run: PageRun, _query: Query) -> float:
    spec = page_run.lab.bias_variance
    return typed_distribution(spec.values, spec.probabilities).expectation


@quantity("bias-squared", BIAS_VARIANCE)
@quantity("variance", BIAS_VARIANCE)
@quantity("noise", BIAS_VARIANCE)
def _part(page_run: PageRun, query: Query) -> float:
    return _given(page_run.study.errors.parts.get(query.check.replace("-", "_")))


@quantity("expected-error", BIAS_VARIANCE)
def _expected_error(page_run: PageRun, _query: Query) -> float:
    return page_run.study.errors.total


@quantity("training-error", BIAS_VARIANCE)
def _training_error(page_run: PageRun, _query: Query) -> float:
    return page_run.study.errors.train


@quantity("test-error", BIAS_VARIANCE)
def _test_error(page_run: PageRun, _query: Query) -> float:
    return page_run.study.errors.test


@quantity("best-degree", BIAS_VARIANCE)
def _best_degree(page_run: PageRun, _query: Query) -> float:
    return page_run.study.degrees.best.degree
