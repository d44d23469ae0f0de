"""The named checks of goals. Each runs the student's settings, and says what is missing, if anything."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from costfit_gui.core.classroom import Evidence
from costfit_gui.core.digits import shown
from costfit_gui.core.lab import Lab, Runs, changed_settings
from costfit_gui.core.spec import DEFAULT_STEPS
from costfit_gui.lessons.controls import CONTROLS, Workspace, settings_behind
from costfit_gui.lessons.lesson import GoalTask
from costfit_gui.lessons.scene import BIAS_VARIANCE, DESCENT, Check, Scene, register
from costfit_gui.lessons.setup import MODEL_KEYS, RUN_KEYS, Setup
from costfit_gui.words.language import _
from costfit_gui.words.runs import status_sentence

GOALS: dict[str, Check[Callable[[Scene, Scene, float], str]]] = {}
"""Given the student's attempt, the page as it was set up, and the task's `within`."""
CHANGEABLE: dict[Workspace, tuple[str, ...]] = {
    "fit": (*RUN_KEYS, *MODEL_KEYS),
    "function": tuple(RUN_KEYS),
    "bias-variance": ("degree", "l2", "points", "noise"),
}

goal = partial(register, GOALS)


def evidence_in(lab: Lab, setup: Setup) -> Evidence:
    return Evidence(lab.model, lab.runs(setup.bench).current, lab.bias_variance)


def attempt_of(task: GoalTask, page: Scene, evidence: Evidence) -> Scene:
    """The page with the settings that the task lets a student change. Nothing else is taken from them."""

    def taken(spec: object) -> dict[str, Any]:
        return {name: getattr(spec, name) for name in task.change if hasattr(spec, name)}

    lab = page.lab
    if task.setup.workspace == "bias-variance":
        lab = replace(lab, bias_variance=replace(lab.bias_variance, **taken(evidence.bias_variance)))
        return replace(page, lab=lab)
    limit = evidence.run.steps
    run = replace(evidence.run, steps=DEFAULT_STEPS if limit is None else min(limit, DEFAULT_STEPS))
    return replace(page, lab=lab.with_model(**taken(evidence.model))).with_run(**taken(run))


def has_strayed(task: GoalTask, attempt: Scene, evidence: Evidence) -> bool:
    """Whether the student was looking at another run than the one that is marked."""
    workspace = task.setup.workspace
    claimed = replace(attempt.lab, model=evidence.model, bias_variance=evidence.bias_variance)
    changed = changed_settings(attempt.lab, claimed.with_runs(attempt.bench, Runs(evidence.run)))
    return bool(changed & settings_behind({*CONTROLS[workspace], "legs"} - set(task.change), workspace))


@goal("converges", DESCENT, "within")
def _converges(attempt: Scene, _page: Scene, within: float) -> str:
    if attempt.verdict.status != "converged":
        return status_sentence(attempt.trace, attempt.verdict)
    if attempt.trace.steps > within:
        missing = _("It converges, but in {steps} steps, and the goal is at most {most}.")
        return missing.format(steps=f"{attempt.trace.steps:,}", most=shown(within))
    return ""


@goal("diverges", DESCENT)
def _diverges(attempt: Scene, _page: Scene, _within: float) -> str:
    return "" if attempt.verdict.status == "diverged" else status_sentence(attempt.trace, attempt.verdict)


@goal("lower-cost", DESCENT)
def _lower_cost(attempt: Scene, page: Scene, _within: float) -> str:
    reached, to_beat = attempt.at(None).cost, page.at(None).cost
    missing = _("Your run ends at J = {reached}, and the one to beat ends at {to_beat}.")
    return "" if reached < to_beat else missing.format(reached=shown(reached), to_beat=shown(to_beat))


@goal("starts-near-minimum", DESCENT, "within")
def _starts_near_minimum(attempt: Scene, page: Scene, within: float) -> str:
    cost, enough = attempt.at(0).cost, page.minimum.minimum.cost + within
    missing = _(
        "J is {cost} where you set it by hand, and the goal is {enough} or less. Steps of a run do not count."
    )
    return "" if cost <= enough else missing.format(cost=shown(cost), enough=shown(enough))


@goal("other-valley", DESCENT)
def _other_valley(attempt: Scene, page: Scene, _within: float) -> str:
    if attempt.verdict.status != "converged":
        return status_sentence(attempt.trace, attempt.verdict)
    ours, theirs = attempt.minimum.minimum.theta, page.minimum.minimum.theta
    is_same = ours.shape != theirs.shape or np.all(np.abs(ours - theirs) <= 1e-3 * page.problem.scales)
    return _("That run ends in the same valley as before.") if is_same else ""


def _is_fit(attempt: Scene, *wanted: str) -> str:
    verdict = attempt.sweep.verdict(attempt.errors)
    if verdict in wanted:
        return ""
    return {
        "underfits": _("This model underfits: a more flexible one has a lower test error."),
        "overfits": _("This model overfits: a simpler one has a lower test error."),
    }.get(verdict, _("This model’s test error is the least, or very near it."))


@goal("underfits", BIAS_VARIANCE)
def _underfits(attempt: Scene, _page: Scene, _within: float) -> str:
    return _is_fit(attempt, "underfits")


@goal("overfits", BIAS_VARIANCE)
def _overfits(attempt: Scene, _page: Scene, _within: float) -> str:
    return _is_fit(attempt, "overfits")


@goal("best-model", BIAS_VARIANCE)
def _best_model(attempt: Scene, _page: Scene, _within: float) -> str:
    return _is_fit(attempt, "best", "close")


@goal("test-error-below", BIAS_VARIANCE, "within")
def _test_error_below(attempt: Scene, _page: Scene, within: float) -> str:
    error = attempt.errors.test
    missing = _("The test error is {error}, and the goal is {enough} or less.")
    return "" if error <= within else missing.format(error=shown(error), enough=shown(within))
