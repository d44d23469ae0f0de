"""The sentence under a workspace, with the buttons that would help."""

from functools import partial
from typing import Any

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.descent.diagnosis import Status
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.runner import Runner
from costfit_gui.state.session import Buttons, Notice, NoticeKind, Session
from costfit_gui.words.bias_variance import caution, model_name, verdict_sentence
from costfit_gui.words.language import _
from costfit_gui.words.runs import fix_label, status_sentence

KINDS: dict[Status, NoticeKind] = {"converged": "good", "diverged": "error"}


def run_status(session: Session, runner: Runner) -> Notice:
    frame = runner.frame
    if frame is None:
        return (
            Notice(runner.refusal, "warning") if runner.refusal else Notice(_("Preparing the data…"), "plain")
        )
    if not runner.has_run:
        by_hand = runner.options.hide_curve
        return Notice(
            _("Move the sliders to fit by hand.") if by_hand else _("Press Run to watch gradient descent."),
            "plain",
        )
    if not (frame.verdict and runner.has_seen_end):
        return Notice(_("Descending…") if runner.can_stop else _("Paused."), "plain")
    buttons: Buttons = ()
    if (fix := frame.verdict.fix) and session.allows(session.lab.with_fix(runner.workspace, fix)):

        def apply() -> None:
            if session.edit(fix_label(fix), lambda lab: lab.with_fix(runner.workspace, fix)):
                runner.run()

        buttons = ((fix_label(fix), apply),)
    return Notice(
        status_sentence(frame.trace, frame.verdict), KINDS.get(frame.verdict.status, "warning"), buttons
    )


def study_status(session: Session) -> Notice:
    explorer, study = session.explorer, session.explorer.study
    if explorer.refusal and not explorer.is_slow:
        return Notice(explain(explorer.refusal), "warning", _way_out(session, explorer.refusal))
    if explorer.is_slow or study is None:
        text = _("Fitting {count} training sets…").format(count=f"{session.lab.bias_variance.repeats:,}")
        return Notice(text, "info" if study else "plain")
    rivals, current = study.rivals, study.current
    oddity = caution(study.sets, current, rivals.best)
    if not session.shows_panel("errors"):  # The verdict would give away what a lesson hides.
        return Notice(oddity, "plain")
    is_good, use_best = rivals.verdict(current) in ("best", "close"), _("Use {model}")
    best = {rivals.along: getattr(rivals.best, rivals.along)}
    fixes = () if is_good else _fix(session, use_best.format(model=model_name(rivals, rivals.best)), **best)
    if study.sets.has_classes and current.unsettled:
        fixes += _fix(session, _("Use λ = 1"), l2=1.0)
    return Notice(
        f"{verdict_sentence(rivals, current)} {oddity}".strip(), "good" if is_good else "warning", fixes
    )


def _way_out(session: Session, refusal: Refusal) -> Buttons:
    spec = session.lab.bias_variance
    if refusal.code == "too_many_sets":
        limit = refusal.details["limit"]
        return _fix(session, _("Use {count} training sets").format(count=f"{limit:,}"), repeats=limit)
    if refusal.code in ("too_many_terms", "too_many_values") and spec.degree > 1:
        return _fix(session, _("Use degree 1"), degree=1)
    if spec.source == "table":
        return _fix(session, _("Use a known truth"), source="truth")
    return _fix(session, _("Use the wave"), truth=BiasVarianceSpec().truth)


def _fix(session: Session, text: str, /, **settings: Any) -> Buttons:
    button = text, partial(session.edit, text, lambda lab: lab.with_study(**settings))
    return (button,) if session.allows(session.lab.with_study(**settings)) else ()
