"""The named checks of choice tasks. Each runs the page and says what happened."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from costfit_gui.core.bias_variance.sweeps import Verdict
from costfit_gui.core.diagnosis import Status
from costfit_gui.lessons.lesson import Query
from costfit_gui.lessons.scene import BIAS_VARIANCE, DESCENT, Check, Scene, register
from costfit_gui.words.language import UserError, _

OUTCOMES: dict[str, Check[Callable[[Scene, Query], str]]] = {}
DIRECTIONS = ("down", "stays", "up")

outcome = partial(register, OUTCOMES)


@outcome("status", DESCENT, outcomes=get_args(Status))
def _status(scene: Scene, _query: Query) -> str:
    return scene.verdict.status


@outcome("w-moves", DESCENT, "step", outcomes=DIRECTIONS)
@outcome("b-moves", DESCENT, "step", outcomes=DIRECTIONS)
@outcome("cost-moves", DESCENT, "step", outcomes=DIRECTIONS)
def _direction(scene: Scene, query: Query) -> str:
    if query.step is None:
        raise UserError(_("No step follows the end of a run: give “step” as a number."))
    place = -1 if query.check == "cost-moves" else scene.place_of(query.check[0])
    before, after = (scene.at(step).readout[place] for step in (query.step, query.step + 1))
    return "up" if after > before else "down" if after < before else "stays"


@outcome("fit", BIAS_VARIANCE, outcomes=get_args(Verdict))
def _fit(scene: Scene, _query: Query) -> str:
    return scene.sweep.verdict(scene.errors)
