"""The named checks of goals. Each runs the student's settings, and says what is missing, if anything."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from costfit_gui.core.descent.spec import DEFAULT_STEPS
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.classroom import Evidence
from costfit_gui.core.lab.lab import Lab, Runs
from costfit_gui.lessons.checks.page_run import BIAS_VARIANCE, DESCENT, NamedCheck, PageRun, register
from costfit_gui.lessons.format.lesson import GoalTask
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.format.setup_keys import SETUP_SETTINGS
from costfit_gui.settings.catalogue import changed_settings, controls_of, locked_by
from costfit_gui.settings.setting import with_values
from costfit_gui.words.endings import ending_sentence
from costfit_gui.words.language import _

GOALS: dict[str, NamedCheck[Callable[[PageRun, PageRun, float], str]]] = {}
"""Each check takes the student's attempt, the page as it was set up, and the task's `within`."""
CHANGEABLE = {
    workspace: [
        name
        for name, each in settings.items()
        if each.path.startswith(("model.", "run.", "bias_variance."))
        and each.is_lockable
        and not each.control
    ]
    for workspace, settings in SETUP_SETTINGS.items()
}
"""For each workspace, the settings that a goal may let a student change, and that an answer records."""

SAME_MINIMUM = 1e-3
"""Two minima are the same if their parameters differ by at most this share of each one's scale."""
goal = partial(register, GOALS)


def evidence_in(lab: Lab, setup: Setup) -> Evidence:
    """Returns the lab's model and run settings, which are the answer to a goal."""
    return Evidence(lab.model, lab.runs(setup.workspace).current, lab.bias_variance)


def attempt_of(task: GoalTask, page: PageRun, evidence: Evidence) -> PageRun:
    """Returns the page with the student's values for the settings that the task frees, and for no others."""
    steps = DEFAULT_STEPS if evidence.run.steps is None else min(evidence.run.steps, DEFAULT_STEPS)
    evidence = replace(evidence, run=replace(evidence.run, steps=steps))
    values = {each: each.value_in(evidence) for each in task.settings}
    return replace(page, lab=with_values(page.lab, values))


def has_changed_other_settings(task: GoalTask, attempt: PageRun, evidence: Evidence) -> bool:
    """Whether the student was looking at another run than the one that is marked."""
    workspace = task.setup.workspace
    claimed = replace(attempt.lab, model=evidence.model, bias_variance=evidence.bias_variance)
    changed = changed_settings(attempt.lab, claimed.with_runs(workspace, Runs(evidence.run)))
    others = locked_by(controls_of(workspace).keys() - task.change, workspace) - {
        each.key for each in task.settings
    }
    return bool(changed & others or (workspace != "bias_variance" and evidence.run.earlier_alphas))


@goal("converges", DESCENT, "within")
def _converges(attempt: PageRun, _page: PageRun, within: float) -> str:
    if not attempt.verdict.has_reached_minimum:
        return ending_sentence(attempt.trace, attempt.verdict)
    if attempt.trace.steps > within:
        missing = _("The run converges, but in {steps} steps, and the goal is at most {most}.")
        return missing.format(steps=f"{attempt.trace.steps:,}", most=shown(within))
    return ""


@goal("diverges", DESCENT)
def _diverges(attempt: PageRun, _page: PageRun, _within: float) -> str:
    return "" if attempt.verdict.status == "diverged" else ending_sentence(attempt.trace, attempt.verdict)


@goal("lower-cost", DESCENT)
def _lower_cost(attempt: PageRun, page: PageRun, _within: float) -> str:
    reached, to_beat = attempt.at(None).cost, page.at(None).cost
    missing = _("Your run ends at J = {reached}, and the goal is a J below {to_beat}.")
    return "" if reached < to_beat else missing.format(reached=shown(reached), to_beat=shown(to_beat))


@goal("starts-near-minimum", DESCENT, "within")
def _starts_near_minimum(attempt: PageRun, page: PageRun, within: float) -> str:
    cost, enough = attempt.at(0).cost, page.minimum.minimum.cost + within
    missing = _(
        "J is {cost} where you set it by hand, and the goal is {enough} or less. Steps of a run do not count."
    )
    return "" if cost <= enough else missing.format(cost=shown(cost), enough=shown(enough))


@goal("other-valley", DESCENT)
def _other_valley(attempt: PageRun, page: PageRun, _within: float) -> str:
    if not attempt.verdict.has_reached_minimum:
        return ending_sentence(attempt.trace, attempt.verdict)
    ours, theirs = attempt.minimum.minimum.theta, page.minimum.minimum.theta
    is_same = ours.shape != theirs.shape or np.all(
        np.abs(ours - theirs) <= SAME_MINIMUM * page.problem.scales
    )
    return _("That run ends in the same valley as before.") if is_same else ""


def _missed_fit_quality(wanted: tuple[str, ...], attempt: PageRun, _page: PageRun, _within: float) -> str:
    verdict = attempt.study.sweep.verdict(attempt.study.errors)
    if verdict in wanted:
        return ""
    return {
        "underfits": _("This model underfits: a more flexible one has a lower test error."),
        "overfits": _("This model overfits: a simpler one has a lower test error."),
    }.get(verdict, _("This model’s test error is the least, or very near it."))


goal("underfits", BIAS_VARIANCE)(partial(_missed_fit_quality, ("underfits",)))
goal("overfits", BIAS_VARIANCE)(partial(_missed_fit_quality, ("overfits",)))
goal("best-model", BIAS_VARIANCE)(partial(_missed_fit_quality, ("best", "close")))


@goal("test-error-below", BIAS_VARIANCE, "within")
def _test_error_below(attempt: PageRun, _page: PageRun, within: float) -> str:
    error = attempt.study.errors.test
    missing = _("The test error is {error}, and the goal is {enough} or less.")
    return "" if error <= within else missing.format(error=shown(error), enough=shown(within))
