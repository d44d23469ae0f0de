"""Derives the gradient, and shows why both parameters are updated at once."""

from typing import Any

import numpy as np
from numpy import log, mean

from costfit_gui.core.digits import added, shown
from costfit_gui.words.derivations.steps import Derivation, Numbers, Step, complex_sigmoid
from costfit_gui.words.formulas import factor
from costfit_gui.words.language import _

GRADIENT_ROUNDING = 1e-10
"""A derivative below this share of the size of the errors and of y is only rounding."""


def _rounding_level(n: Numbers, errors: Any) -> float:
    """Returns the size below which a derivative is only rounding error, and is shown as 0."""
    size = float(np.abs(errors).max() + np.abs(n.y).max())
    return GRADIENT_ROUNDING * size * min(1, float(np.abs(n.x).max()) or 1)


def _updates(n: Numbers, errors: Any, reason: str) -> tuple[Step, Step]:
    slopes = float(mean(errors * n.x)), float(mean(errors))
    by_w, by_b = (0.0 if abs(slope) < _rounding_level(n, errors) else slope for slope in slopes)
    w, b = (
        f"{shown(old)} − {shown(n.alpha)} × {factor(slope)} = {shown(added(old, -n.alpha * slope))}"
        for old, slope in ((n.w, by_w), (n.b, by_b))
    )
    return (
        Step("w ← w − α {1|m} Σ (f − y)«x»", reason, beside="b ← b − α {1|m} Σ (f − y)"),
        Step(
            f"w ← «{w}»",
            _("Both derivatives use the same f, so both are computed before w or b changes."),
            beside=f"b ← «{b}»",
        ),
    )


def squared_gradient(n: Numbers) -> Derivation:
    m, y, f = len(n.y), n.y, n.z()

    def cost(z: Any) -> Any:
        return np.sum((z - y) ** 2) / (2 * m)

    by_w, by_b = n.slope(lambda z: z), n.slope(lambda z: z, "b")
    steps = (
        Step(
            "{∂J|∂w} = {∂|∂w} «{1|2m} Σ (f − y)²»",
            _("Write J out. Only f = wx + b depends on w."),
            (n.slope(cost),),
        ),
        Step(
            "= {1|2m} Σ «{∂|∂w}» (f − y)²",
            _("The slope of a sum is the sum of the slopes."),
            (np.sum(n.slope(lambda z: (z - y) ** 2)) / (2 * m),),
        ),
        Step(
            "= {1|2m} Σ «2(f − y) {∂f|∂w}»",
            _("The chain rule: the slope of the square, times the slope of what is inside it."),
            (np.sum(2 * (f - y) * by_w) / (2 * m),),
        ),
        Step(
            "= «{1|m}» Σ (f − y) {∂f|∂w}",
            _("The 2 cancels the ½. That is what the ½ is for."),
            (mean((f - y) * by_w),),
        ),
        Step("= {1|m} Σ (f − y)«x»", _("f = wx + b, so its slope in w is x."), (mean((f - y) * n.x),)),
        Step(
            "{∂J|∂b} = {1|m} Σ (f − y) «{∂f|∂b}»",
            _("The same steps give this derivative for b."),
            (n.slope(cost, "b"), mean((f - y) * by_b)),
        ),
        Step("= {1|m} Σ «(f − y)»", _("The slope of wx + b in b is 1."), (mean(f - y),)),
        *_updates(
            n,
            f - y,
            _(
                "Move each parameter in the direction opposite to its slope. "
                "The two updates differ only by the factor x."
            ),
        ),
    )
    return Derivation(n.about, steps, _rounding_level(n, f - y))


def log_loss_gradient(n: Numbers) -> Derivation:
    y, f, not_f = n.y, complex_sigmoid(n.z()), complex_sigmoid(-n.z())

    def cost(z: Any) -> Any:
        return mean(-y * log(complex_sigmoid(z)) - (1 - y) * log(complex_sigmoid(-z)))

    by_f, errors = -y / f + (1 - y) / not_f, (1 - y) * f - y * not_f
    steps = (
        Step(
            "{∂J|∂w} = {∂|∂w} {1|m} Σ «(−y ln f − (1 − y) ln(1 − f))»",
            _("Write J out. f is the sigmoid of z = wx + b."),
            (n.slope(cost),),
        ),
        Step(
            "= {1|m} Σ «(−{y|f} + {1 − y|1 − f}) {∂f|∂w}»",
            _("The chain rule. The slope of ln f is 1/f."),
            (mean(by_f * n.slope(complex_sigmoid)),),
        ),
        Step(
            "= {1|m} Σ «{f − y|f (1 − f)}» {∂f|∂w}",
            _("Put both fractions over one denominator."),
            (mean(errors / (f * not_f) * n.slope(complex_sigmoid)),),
        ),
        Step(
            "= {1|m} Σ {f − y|f (1 − f)} «f (1 − f) x»",
            _("The chain rule again: the sigmoid’s slope is f(1 − f), and that of z is x."),
            (mean(errors / (f * not_f) * f * not_f * n.x),),
        ),
        Step(
            "= {1|m} Σ «(f − y)»x", _("f(1 − f) cancels, and leaves the plain error."), (mean(errors * n.x),)
        ),
        Step(
            "{∂J|∂b} = {1|m} Σ «(f − y)»",
            _("The same steps give this derivative for b, because the slope of z in b is 1."),
            (n.slope(cost, "b"), mean(errors)),
        ),
        *_updates(n, errors, _("These are the updates of linear regression. Only f differs.")),
    )
    return Derivation(n.about, steps, _rounding_level(n, errors))


def both_updates(n: Numbers, has_classes: bool) -> Derivation:
    def errors(w: float) -> Any:
        return (complex_sigmoid(n.z(w)) if has_classes else n.z(w)) - n.y

    by_w = float(mean(errors(n.w) * n.x))
    w = n.w - n.alpha * by_w
    by_b, late = float(mean(errors(n.w))), float(mean(errors(w)))
    first = f"{{∂J|∂w}}(w, b) = {shown(by_w)}"
    b = shown(n.b - n.alpha * by_b)
    late_b = shown(n.b - n.alpha * late)
    names = (f"¶[{name}]" for name in (_("Simultaneous: right"), _("Sequential: wrong")))
    steps = (
        Step(next(names), _("Two programs start from the same w and b."), beside=next(names)),
        Step(first, _("Both take the same slope in w."), beside=first),
        Step(
            f"«tmp_w =» w − α {{∂J|∂w}} = {shown(w)}",
            _(
                "The simultaneous program keeps the new w in a temporary variable. "
                "The sequential one changes w at once."
            ),
            beside=f"«w ←» w − α {{∂J|∂w}} = {shown(w)}",
        ),
        Step(
            f"{{∂J|∂b}}(«{shown(n.w)}», b) = {shown(by_b)}",
            _("So they take the slope in b at different places."),
            beside=f"{{∂J|∂b}}(«{shown(w)}», b) = {shown(late)}",
        ),
        Step(
            f"w ← {shown(w)},  b ← «{b}»",
            _(
                "Only the simultaneous update is gradient descent. "
                "The sequential one is a different algorithm, though it often reaches the minimum too."
            ),
            beside=f"w = {shown(w)},  b ← «{late_b}»",
        ),
    )
    return Derivation(n.about, steps)
