"""The sentence under a workspace, with the buttons that would help."""

import math
from collections.abc import Callable
from functools import partial

from costfit_gui.core.data.coding import MAX_CATEGORIES
from costfit_gui.core.descent.verdict import Fix, Status, use_penalty
from costfit_gui.core.lab.columns import classes_of_target, one_against_the_rest
from costfit_gui.core.models import SOFTMAX
from costfit_gui.core.models.problem import has_rows
from costfit_gui.core.tokens import written_name
from costfit_gui.settings.descent import DATA, MODEL
from costfit_gui.state.jobs import Job
from costfit_gui.state.running.player import Player
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Buttons, Notice, NoticeKind, Session
from costfit_gui.words.editing import left_out_sentence
from costfit_gui.words.endings import ending_sentence
from costfit_gui.words.language import _
from costfit_gui.words.results.parameters import obstacle_sentence
from costfit_gui.words.runs.verdicts import fix_label, status_sentence

KINDS: dict[Status, NoticeKind] = {"converged": "good", "diverged": "error"}
DOUBTFUL_CAUSES = {"other_minimum", "unchecked", "dead", "saturated"}
DOUBTFUL_CAUSES |= {"overfitting", "underfitting", "beaten_by_a_line"}
"""A run with one of these causes gets a warning, even if it has converged."""
MOST_CLASS_BUTTONS = 4


def _is_cancelled(player: Player) -> bool:
    """Whether all the work that the player or its results wait for has been cancelled by the user."""
    return {job.is_held for job in player.findChildren(Job) if job.is_busy} == {True}


def under_way(player: Player, text: str, kind: NoticeKind = "plain") -> Notice:
    return Notice(_("Cancelled.") if _is_cancelled(player) else text, kind)


def _searching(session: Session, runner: Runner) -> Notice | None:
    if runner.is_preparing and runner.workspace == "fit" and session.lab.model.equation:
        return Notice(_("Searching for the best parameters…"), "plain", ((_("Cancel"), runner.give_up),))
    return None


def _without_frame(session: Session, runner: Runner) -> Notice:
    """Returns the status when there is no frame to draw.

    For a target with several classes, it offers to fit one class against the rest, or softmax.
    """
    if runner.has_given_up:
        return Notice(runner.refusal, "warning", ((_("Search again"), runner.reset),))
    if not runner.refusal or runner.is_preparing:
        return _searching(session, runner) or under_way(runner, _("Preparing the data…"))

    if runner.workspace == "fit" and session.lab.model.loss_type.is_relative:
        return Notice(
            runner.refusal, "warning", _fix_button(session, runner, Fix("squared", model={"loss": None}))
        )

    def single_out(label: str) -> None:
        session.edit(_("One class against the rest"), lambda lab: one_against_the_rest(lab, label))

    is_softmax = session.lab.model.has_classes and not session.lab.model.has_threshold
    is_free = runner.workspace == "fit" and not (session.is_locked(DATA) or is_softmax)
    labels = classes_of_target(session.lab, MAX_CATEGORIES) if is_free else []
    buttons: list[tuple[str, Callable[[], object]]] = [
        (label[:20], partial(single_out, label)) for label in labels[:MOST_CLASS_BUTTONS]
    ]
    if len(labels) > len(buttons):
        formula = f"{written_name(session.lab.table.columns[session.lab.model.columns[-1]].name)} == "
        buttons.append((_("Another…"), partial(session.propose_formula, formula)))
    offer = " " + _("Fit one class against the rest:") if buttons else ""
    if labels and not session.is_locked(MODEL):
        buttons.append((_("Use softmax"), partial(session.choose, MODEL, SOFTMAX.name)))
    return Notice(runner.refusal + offer, "warning", tuple(buttons))


def data_status(session: Session) -> Notice:
    runner = session.runners["fit"]
    if runner.frame is None or not has_rows(problem := runner.frame.problem):
        return _without_frame(session, runner)
    selection, text = problem.data.selection, _("The fit uses {used} of {total} rows.")
    text = text.format(used=f"{selection.row_count:,}", total=f"{problem.data.table.row_count:,}")
    return Notice(f"{text} {left_out_sentence(selection)}", "plain")


def results_status(session: Session) -> Notice:
    runner, results_updater = session.runners["fit"], session.results_updater
    if (frame := runner.frame) is None:
        return _without_frame(session, runner)
    if results_updater.record is None or not results_updater.is_settled:
        return _searching(session, runner) or under_way(runner, _("Working out the results…"))
    if (obstacle := results_updater.record.obstacle) and not results_updater.record.scores:
        fix = (
            use_penalty(1.0)
            if obstacle == "separable"
            else Fix("squared" if obstacle == "endless" else "log_loss", model={"loss": None})
        )
        return Notice(obstacle_sentence(results_updater.record), "warning", _fix_button(session, runner, fix))
    if results_updater.record.groups:
        return Notice(_("Each group has its own fit. The descent in Fit uses all the rows together."), "info")
    if results_updater.record.step is not None:
        return _network_results_status(session, frame, results_updater.record.step)
    lead = _("These are the results of the exact minimum.")
    lead = (
        _("These are the results of the best minimum found.") if results_updater.record.is_searched else lead
    )
    no_folds = results_updater.results and results_updater.results.no_folds
    is_separable = no_folds and no_folds.code == "separable_fold"
    if is_separable and (button := _fix_button(session, runner, use_penalty(1.0))):
        return Notice(f"{lead} {_('Cross-validation needs a penalty λ.')}", "warning", button)
    if not runner.has_run:
        return _not_run_status(runner, lead, "info")
    if frame.verdict is None:
        return Notice(f"{lead} {_('Descending…')}", "info")
    if frame.verdict.status == "converged" and frame.verdict.cause not in ("other_minimum", "lower_minimum"):
        return Notice(f"{lead} {_('The run has reached this minimum.')}", "good")
    why = _("See why"), partial(session.show_workspace, "fit")
    return Notice(f"{lead} {_('The run has not reached this minimum.')}", "warning", (why,))


def _not_run_status(runner: Runner, lead: str, kind: NoticeKind) -> Notice:
    run = _("Run"), partial(runner.go_to, math.inf)
    return Notice(
        f"{lead} {_('Gradient descent has not been run.')}", kind, (run,) if runner.can_play else ()
    )


def _network_results_status(session: Session, frame: Frame, step: int) -> Notice:
    lead, runner = _("These are the results of step {step}.").format(step=f"{step:,}"), session.runners["fit"]
    if not runner.has_run:
        return _not_run_status(runner, lead, "warning")
    if not frame.is_at_end:
        return Notice(lead, "info", ((_("Go to the last step"), partial(runner.go_to, math.inf)),))
    if frame.verdict and frame.verdict.fix is None and frame.verdict.status == "converged":
        return Notice(f"{lead} {_('The run has settled there.')}", "good")
    why = _("See why"), partial(session.show_workspace, "fit")
    return Notice(f"{lead} {_('The run can be improved.')}", "warning", (why,))


def _fix_button(session: Session, runner: Runner, fix: Fix | None) -> Buttons:
    if (
        fix is None
        or not session.offers_fixes
        or not session.allows(session.lab.with_fix(runner.workspace, fix))
    ):
        return ()
    label = fix_label(fix)

    def apply() -> None:
        if session.edit(label, lambda lab: lab.with_fix(runner.workspace, fix)) and runner.has_run:
            runner.run()

    return ((label, apply),)


def run_status(session: Session, runner: Runner) -> Notice:
    if (frame := runner.frame) is None:
        return _without_frame(session, runner)
    if searching := _searching(session, runner):
        return searching
    if runner.is_preparing and _is_cancelled(runner):
        return Notice(_("Cancelled. The plots still show the fit from before your change."), "warning")
    if not runner.has_run:
        if runner.options.hide_curve:
            return Notice(_("Move the sliders to fit by hand."), "plain")
        if runner.options.hides("run"):
            return Notice(runner.options.run_condition, "plain")
        return Notice(_("Press Run to watch gradient descent."), "plain")
    if frame.verdict and runner.has_seen_end and runner.options.hides("verdict"):
        return Notice(_("The run has ended."), "plain")
    if not (frame.verdict and runner.has_seen_end):
        return Notice(_("Descending…") if runner.can_stop else _("Paused."), "plain")
    buttons = _fix_button(session, runner, frame.verdict.fix)
    is_brief = "minimum" in runner.options.hidden or "cost-value" in runner.options.hidden
    is_brief = is_brief or ("limit" in runner.options.hidden and frame.verdict.status != "converged")
    return Notice(
        (ending_sentence if is_brief else status_sentence)(frame.trace, frame.verdict),
        "warning" if frame.verdict.cause in DOUBTFUL_CAUSES else KINDS.get(frame.verdict.status, "warning"),
        buttons,
    )
