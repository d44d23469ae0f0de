"""The sentence at the foot of Bias and variance, with its buttons."""

from functools import partial
from typing import Any

from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.session import Buttons, Notice, NoticeKind, Session
from costfit_gui.state.statuses import under_way
from costfit_gui.words.bias_variance import caution, model_name, verdict_sentence
from costfit_gui.words.language import _


def study_status(session: Session) -> Notice:
    study_updater, study = session.study_updater, session.study_updater.study
    if study_updater.refusal and not study_updater.is_slow:
        return Notice(
            explain(study_updater.refusal), "warning", _fix_for_refusal(session, study_updater.refusal)
        )
    if study_updater.is_slow or study is None:
        return under_way(study_updater, _("Fitting the training sets…"), "info" if study else "plain")
    rivals, current = study.rivals, study.current
    oddity = caution(study.sets, current, rivals.best)
    if not session.shows_panel("errors") or study_updater.options.hides("verdict"):
        return Notice(oddity, "plain")
    is_good, use_best = rivals.verdict(current) in ("best", "close"), _("Use {model}")
    best = {rivals.along: getattr(rivals.best, rivals.along)}
    fixes = () if is_good else _fix(session, use_best.format(model=model_name(rivals, rivals.best)), **best)
    if study.sets.has_classes and current.unsettled:
        fixes += _fix(session, _("Use λ = 1"), l2=1.0)
    is_doubted = bool(current.equation and oddity)
    kind: NoticeKind = "good" if is_good and not is_doubted else "warning"
    return Notice(f"{verdict_sentence(rivals, current)} {oddity}".strip(), kind, fixes)


def _fix_for_refusal(session: Session, refusal: Refusal) -> Buttons:
    spec = session.lab.bias_variance
    if refusal.code in ("too_many_sets", "too_many_sets_for_equations"):
        limit = refusal.details["limit"]
        return _fix(session, _("Use {count} training sets").format(count=f"{limit:,}"), repeats=limit)
    if refusal.code in ("too_many_terms", "too_many_values") and spec.degree > 1:
        return _fix(session, _("Use degree 1"), degree=1)
    if refusal.code == "no_closed_form":
        return _fix(session, _("Use the exact fits"), against="degree")
    if refusal.code == "study_diverges":
        return _fix(session, _("Use a safe α"), alpha=None)
    if refusal.details.get("is_of_equation"):
        return _fix(session, _("Use a polynomial"), equation="")
    if spec.source == "table":
        return _fix(session, _("Use a known truth"), source="truth")
    return _fix(session, _("Use the wave"), truth=BiasVarianceSpec().truth)


def _fix(session: Session, text: str, /, **settings: Any) -> Buttons:
    button = text, partial(session.edit, text, lambda lab: lab.with_study(**settings))
    return (button,) if session.offers_fixes and session.allows(session.lab.with_study(**settings)) else ()
