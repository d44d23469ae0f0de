"""Finds the slip behind a wrong number, by making each known slip and comparing."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.digits import shown
from costfit_gui.core.parts import takes
from costfit_gui.core.refusal import Refusal
from costfit_gui.lessons.checks.page_run import BIAS_VARIANCE, PageRun
from costfit_gui.lessons.checks.quantities import COUNTS, QUANTITIES, computed_number
from costfit_gui.lessons.format.lesson import Query
from costfit_gui.words.language import UserError, _, current_language
from costfit_gui.words.mistakes import MISTAKE_WORDS

LARGEST_EXPONENT = 300
"""A typed power of ten is clipped to this, so that it neither overflows nor becomes 0."""
SLIP_TOLERANCE = 0.01
"""A typed number matches a slip's within this share, which allows for rounding by hand."""


@dataclass(frozen=True)
class Slip:
    """A known mistake in working out a number, and the hint for a student who made it."""

    deed: str
    """What the student did, to follow "14 of 40"."""
    hint: str


Slips = Iterator[tuple[float, Slip]]
"""Each slip comes with the wrong number that it gives."""


def slip_behind(text: str, given: float, right: float, page_run: PageRun, query: Query) -> Slip | None:
    if query.check in COUNTS:
        return None
    is_error = query.check and QUANTITIES[query.check].workspaces == BIAS_VARIANCE
    slips = (_error_slips if is_error else _descent_slips)(right, page_run, query) if query.check else ()
    for value, slip in page_run.remembered(("slips", query, current_language()), lambda: list(slips)):
        if math.isclose(given, value, rel_tol=SLIP_TOLERANCE) and not math.isclose(
            value, right, rel_tol=SLIP_TOLERANCE
        ):
            return slip
    if math.isclose(given, -right, rel_tol=SLIP_TOLERANCE):
        return Slip(_("had the wrong sign"), _("The size is right, but look at the sign."))
    if sorted(shown(given)) == sorted(shown(right)):
        hint = _(
            "Your answer has the right digits in the wrong order. "
            "Copy it again from your own calculation, since a book can have a misprint."
        )
        return Slip(_("swapped digits"), hint)
    if _is_rounded(text, given, right):
        return Slip(_("kept too few digits"), _("Nearly right. Keep more digits, and round only at the end."))
    return None


def _is_rounded(text: str, given: float, right: float) -> bool:
    """Whether the right number, rounded or cut off at the last digit that was typed, is the one given."""
    try:
        last = Decimal(text.strip().replace("−", "-").replace(",", ".")).as_tuple().exponent
    except InvalidOperation:
        return False
    unit = 10.0 ** max(min(int(last), LARGEST_EXPONENT), -LARGEST_EXPONENT)
    return (
        given * right > 0 and -0.5 <= (abs(right) - abs(given)) / unit < 1 and abs(given / right - 1) < 0.25
    )


def _descent_slips(right: float, page_run: PageRun, query: Query) -> Slips:
    check, model = query.check, page_run.lab.model
    has_rows = page_run.workspace == "fit"
    if check in ("log-odds", "log-loss"):
        swapped = Slip(
            _("swapped f and 1 − f"), _("Your answer swaps f and 1 − f. Which class is the question about?")
        )
        yield from _rerun(page_run, replace(query, f=1 - query.f), swapped)
    if check == "log-odds":
        hint = _("Your answer is the odds. Now take their logarithm.")
        yield math.exp(right), Slip(_("stopped at the odds"), hint)
    is_logarithm = has_rows and model.loss_type.is_likelihood and check in ("loss", "cost")
    if is_logarithm or check in ("log-odds", "log-loss"):
        hint = _("Your answer uses the base-10 logarithm. Use the natural one, ln.")
        yield right / math.log(10), Slip(_("used the base-10 logarithm"), hint)
    if has_rows and takes(model.loss_type, "half") and check in ("loss", "cost", "best-cost"):
        if model.half:
            hint = _("Your answer is twice the right value. Did you leave out the ½?")
            yield 2 * right, Slip(_("left out the ½"), hint)
        else:
            hint = _("Your answer is half the right value. This convention has no ½.")
            yield right / 2, Slip(_("kept the ½"), hint)
    if has_rows and check in ("cost", "best-cost"):
        summed = Slip(
            _("took the sum for the mean"), _("Your answer is the sum of the losses. J is their mean.")
        )
        yield right * len(page_run.regression.data.rows.y), summed
    if "step" not in QUANTITIES[check].needs or query.step is None:
        return
    if query.step or check.startswith("slope"):
        if has_rows and not model.half:
            halved = replace(page_run, lab=replace(page_run.lab, model=replace(model, half=True)))
            hint = _("Your answer keeps the ½. Without it, every slope is twice as steep.")
            yield from _rerun(halved, query, Slip(_("kept the ½"), hint))
        for name, mistake in MISTAKES.items():
            if query.step or (mistake.sign > 0 and mistake.b_times):  # The others leave the slopes alone.
                words = MISTAKE_WORDS[name]
                slip = Slip(_("made the mistake “{mistake}”").format(mistake=_(words.title)), _(words.hint))
                yield from _rerun(page_run.variant(mistake=name), query, slip)
    for step in (query.step - 1, query.step + 1):
        if step >= 0:
            hint = _("Your answer is the value at step {other}, and the question is about step {step}.")
            slip = Slip(_("were one step off"), hint.format(other=step, step=query.step))
            yield from _rerun(page_run, replace(query, step=step), slip)


def _rerun(page_run: PageRun, query: Query, slip: Slip) -> Slips:
    with suppress(Refusal, UserError):  # Not every slip can be made on every model.
        yield computed_number(page_run, query), slip


def _error_slips(right: float, page_run: PageRun, query: Query) -> Slips:
    spec = page_run.lab.bias_variance
    if query.check == "expectation":
        values = typed_distribution(spec.values).values
        hint = _("Your answer is the plain sum. Multiply each value by its probability.")
        yield float(values.sum()), Slip(_("took the sum for the mean"), hint)
        hint = _("Your answer treats the values as equally likely, and here they are not.")
        yield float(values.mean()), Slip(_("ignored the probabilities"), hint)
    elif query.check in ("expected-error", "test-error"):
        rest = page_run.study.errors.total - spec.noise**2
        hint = _("Your answer is bias² + variance. The noise σ² is part of the error too.")
        yield rest, Slip(_("left out σ²"), hint)
        yield rest + spec.noise, Slip(_("took σ for σ²"), _("Your answer adds σ. Add σ² instead."))
        yield (
            page_run.study.errors.train,
            Slip(_("mixed up training and test"), _("Your answer is the training error.")),
        )
    elif query.check == "training-error":
        yield (
            page_run.study.errors.test,
            Slip(_("mixed up training and test"), _("Your answer is the test error.")),
        )
    else:
        hint = _("Your answer is the square root of the right value. Square it.")
        yield math.sqrt(right), Slip(_("did not square"), hint)
