"""Finds the slip behind a wrong number, by making each known slip and comparing."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.digits import shown
from costfit_gui.core.parts import takes
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.checks.page_run import BIAS_VARIANCE, PageRun
from costfit_gui.lessons.checks.quantities import COUNTS, QUANTITIES, right_number
from costfit_gui.lessons.format.lesson import Query
from costfit_gui.words.language import UserError, _, current_language
from costfit_gui.words.mistakes import MISTAKE_WORDS

Slip = tuple[float, str]
"""The number that a slip gives, and the hint for it."""

SAME, NEAR = 0.01, 0.05


def hint_for(given: float, right: float, page_run: PageRun, query: Query) -> str:
    """Empty if no known slip gives this number."""
    if query.check in COUNTS:
        return ""
    slips = _error_slips if QUANTITIES[query.check].workspaces == BIAS_VARIANCE else _descent_slips
    if (key := (query, current_language())) not in page_run.numbers:
        page_run.numbers[key] = list(slips(right, page_run, query))
    for value, hint in page_run.numbers[key]:
        if math.isclose(given, value, rel_tol=SAME) and not math.isclose(value, right, rel_tol=SAME):
            return str(hint)
    if math.isclose(given, -right, rel_tol=SAME):
        return _("The size is right, but look at the sign.")
    if sorted(shown(given)) == sorted(shown(right)):
        return _(
            "Those are the right digits in the wrong order. Books misprint them too: trust your own sum."
        )
    if math.isclose(given, right, rel_tol=NEAR):
        return _("Close. Keep more digits, and round only at the end.")
    return ""


def _descent_slips(right: float, page_run: PageRun, query: Query) -> Iterator[Slip]:
    check, model = query.check, page_run.lab.model
    has_rows = page_run.workspace == "fit"
    if check in ("log-odds", "log-loss"):
        other = replace(query, f=1 - query.f)
        yield from _rerun(page_run, other, _("That swaps f and 1 − f. Which class is this about?"))
    if check == "log-odds":
        yield math.exp(right), _("Those are the odds. Now take their logarithm.")
    is_logarithm = has_rows and model.loss_type.is_likelihood and check in ("loss", "cost")
    if is_logarithm or check in ("log-odds", "log-loss"):
        yield right / math.log(10), _("That uses the base-10 logarithm. Use the natural one, ln.")
    if has_rows and takes(model.loss_type, "half") and check in ("loss", "cost", "best-cost"):
        if model.half:
            yield 2 * right, _("That is twice the right value. Did you leave out the ½?")
        else:
            yield right / 2, _("That is half the right value. This convention has no ½.")
    if has_rows and check in ("cost", "best-cost"):
        yield (
            right * len(page_run.regression.data.rows.y),
            _("That is the sum of the losses. J is their mean."),
        )
    if "step" not in QUANTITIES[check].needs or query.step is None:
        return
    if query.step or check.startswith("slope"):
        if has_rows and not model.half:
            halved = replace(page_run, lab=replace(page_run.lab, model=replace(model, half=True)))
            yield from _rerun(
                halved, query, _("That keeps the ½. Without it, every slope is twice as steep.")
            )
        for name, mistake in MISTAKES.items():
            if query.step or (mistake.sign > 0 and mistake.b_times):  # The others leave the slopes alone.
                yield from _rerun(page_run.with_run(mistake=name), query, _(MISTAKE_WORDS[name].hint))
    for step in (query.step - 1, query.step + 1):
        if step >= 0:
            hint = _("That is the value at step {other}, and the question is about step {step}.")
            yield from _rerun(page_run, replace(query, step=step), hint.format(other=step, step=query.step))


def _rerun(page_run: PageRun, query: Query, hint: str) -> list[Slip]:
    with suppress(Refusal, UserError):  # Not every slip can be made on every model.
        return [(right_number(page_run, query), hint)]
    return []


def _error_slips(right: float, page_run: PageRun, query: Query) -> Iterator[Slip]:
    spec = page_run.lab.bias_variance
    if query.check == "expectation":
        values = typed_distribution(spec.values).values
        yield float(values.sum()), _("That is the plain sum. Weigh each value by its probability.")
        yield float(values.mean()), _("That treats the values as equally likely, and here they are not.")
    elif query.check in ("expected-error", "test-error"):
        total = page_run.errors.total
        yield total - spec.noise**2, _("That is bias² + variance. The noise σ² is part of the error too.")
        yield total - spec.noise**2 + spec.noise, _("That adds σ. The noise enters as σ².")
        yield page_run.errors.train, _("That is the training error.")
    elif query.check == "training-error":
        yield page_run.errors.test, _("That is the test error.")
    else:
        yield math.sqrt(right), _("That is the square root of the answer. Square it.")
