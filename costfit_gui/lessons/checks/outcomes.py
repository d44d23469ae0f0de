"""The named checks of choice tasks. Each runs the page and says what happened."""

import math
from collections.abc import Callable
from functools import partial
from typing import get_args

from costfit_gui.core.bias_variance.spec import FitQuality
from costfit_gui.core.descent.diagnosis import status_of
from costfit_gui.core.descent.verdict import Status
from costfit_gui.core.tolerances import SUM_ROUNDING
from costfit_gui.lessons.checks.page_run import BIAS_VARIANCE, DESCENT, NamedCheck, PageRun, register
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.format.lesson import Query
from costfit_gui.words.language import UserError, _

OUTCOMES: dict[str, NamedCheck[Callable[[PageRun, Query], str]]] = {}
DIRECTIONS = ("down", "stays", "up")

outcome = partial(register, OUTCOMES)


@outcome("status", DESCENT, outcomes=get_args(Status))
def _status(page_run: PageRun, _query: Query) -> str:
    return status_of(page_run.trace, page_run.checkpoint)


@outcome("w-moves", DESCENT, "step", outcomes=DIRECTIONS)
@outcome("b-moves", DESCENT, "step", outcomes=DIRECTIONS)
@outcome("cost-moves", DESCENT, "step", outcomes=DIRECTIONS)
def _direction(page_run: PageRun, query: Query) -> str:
    if query.step is None:
        raise UserError(_("This check needs a step before the end of the run: give “step” as a number."))
    quantity = query.check.removesuffix("-moves")
    before, after = (right_number(page_run, Query(quantity, step)) for step in (query.step, query.step + 1))
    return (
        "stays" if math.isclose(before, after, rel_tol=SUM_ROUNDING) else "up" if after > before else "down"
    )


@outcome("fit", BIAS_VARIANCE, outcomes=get_args(FitQuality))
def _fit(page_run: PageRun, _query: Query) -> str:
    return page_run.study.sweep.verdict(page_run.study.errors)
