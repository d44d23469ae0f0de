"""Finds the slip behind a wrong number, by making each known slip and comparing."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from costfit_gui.core.basics import Refusal
from costfit_gui.core.bias_variance.expectation import typed_distribution
from costfit_gui.core.digits import shown
from costfit_gui.core.spec import Mistake
from costfit_gui.lessons.lesson import Query
from costfit_gui.lessons.quantities import COUNTS, QUANTITIES, right_number
from costfit_gui.lessons.scene import BIAS_VARIANCE, Scene
from costfit_gui.words.language import N_, UserError, _

Slip = tuple[float, str]
"""The number that a slip gives, and the hint for it."""

SAME, NEAR = 0.01, 0.05
MISTAKE_HINTS: dict[Mistake, str] = {
    "plus-sign": N_("That comes from adding α times the slope. The update subtracts it, to go downhill."),
    "sequential": N_("That uses the new w in b’s slope. Take both slopes before either parameter moves."),
    "no-average": N_("That uses the sum over the rows. Divide it by m."),
    "double-gradient": N_("That uses twice the slope. The 2 from the square cancels the ½."),
    "b-sign": N_("That has the wrong sign on ∂J/∂b. The error is f − y in both slopes."),
    "frozen-b": N_("That leaves b where it was. Every step updates b too."),
    "no-sigmoid": N_("That uses z as the prediction. Put z through the sigmoid first."),
    "wrong-log-loss": N_("That uses ln f for every row. A row with y = 0 has the loss −ln(1 − f)."),
}


def hint_for(given: float, right: float, scene: Scene, query: Query) -> str:
    """Empty if no known slip gives this number."""
    if query.check in COUNTS:
        return ""
    slips = _error_slips if QUANTITIES[query.check].workspaces == BIAS_VARIANCE else _descent_slips
    for value, hint in slips(right, scene, query):
        if math.isclose(given, value, rel_tol=SAME) and not math.isclose(value, right, rel_tol=SAME):
            return hint
    if math.isclose(given, -right, rel_tol=SAME):
        return _("The size is right, but look at the sign.")
    if sorted(shown(given)) == sorted(shown(right)):
        return _(
            "Those are the right digits in the wrong order. Books misprint them too: trust your own sum."
        )
    if math.isclose(given, right, rel_tol=NEAR):
        return _("Close. Keep more digits, and round only at the end.")
    return ""


def _descent_slips(right: float, scene: Scene, query: Query) -> Iterator[Slip]:
    check, model = query.check, scene.lab.model
    has_rows = scene.bench == "fit"
    if check in ("log-odds", "log-loss"):
        other = replace(query, f=1 - query.f)
        yield from _rerun(scene, other, _("That swaps f and 1 − f. Which class is this about?"))
    if check == "log-odds":
        yield math.exp(right), _("Those are the odds. Now take their logarithm.")
    is_logarithm = has_rows and model.uses_log_loss and check in ("loss", "cost")
    if is_logarithm or check in ("log-odds", "log-loss"):
        yield right / math.log(10), _("That uses the base-10 logarithm. Use the natural one, ln.")
    if has_rows and not model.uses_log_loss and check in ("loss", "cost", "best-cost"):
        if model.half:
            yield 2 * right, _("That is twice the right value. Did you leave out the ½?")
        else:
            yield right / 2, _("That is half the right value. This convention has no ½.")
    if has_rows and check in ("cost", "best-cost"):
        yield right * len(scene.regression.rows.y), _("That is the sum of the losses. J is their mean.")
    if "step" not in QUANTITIES[check].needs or query.step is None:
        return
    if query.step or check.startswith("slope"):
        if has_rows and not model.half:
            halved = replace(scene, lab=replace(scene.lab, model=replace(model, half=True)))
            yield from _rerun(
                halved, query, _("That keeps the ½. Without it, every slope is twice as steep.")
            )
        for mistake, hint in MISTAKE_HINTS.items():
            if query.step or mistake not in ("plus-sign", "frozen-b"):
                yield from _rerun(scene.with_run(mistake=mistake), query, _(hint))
    for step in (query.step - 1, query.step + 1):
        if step >= 0:
            hint = _("That is the value at step {other}, and the question is about step {step}.")
            yield from _rerun(scene, replace(query, step=step), hint.format(other=step, step=query.step))


def _rerun(scene: Scene, query: Query, hint: str) -> list[Slip]:
    with suppress(Refusal, UserError):  # Not every slip can be made on every model.
        return [(right_number(scene, query), hint)]
    return []


def _error_slips(right: float, scene: Scene, query: Query) -> Iterator[Slip]:
    spec = scene.lab.bias_variance
    if query.check == "expectation":
        values = typed_distribution(spec.values).values
        yield float(values.sum()), _("That is the plain sum. Weigh each value by its probability.")
        yield float(values.mean()), _("That treats the values as equally likely, and here they are not.")
    elif query.check in ("expected-error", "test-error"):
        total = scene.errors.total
        yield total - spec.noise**2, _("That is bias² + variance. The noise σ² is part of the error too.")
        yield total - spec.noise**2 + spec.noise, _("That adds σ. The noise enters as σ².")
        yield scene.errors.train, _("That is the training error.")
    elif query.check == "training-error":
        yield scene.errors.test, _("That is the test error.")
    else:
        yield math.sqrt(right), _("That is the square root of the answer. Square it.")
