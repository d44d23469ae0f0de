"""Derives the split of the expected test error into bias², variance and σ²."""

import numpy as np
from numpy import mean

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.words.derivations.steps import Derivation, Step
from costfit_gui.words.language import _

FIT = "f\u0302"
SQUARED_ROUNDING = 1e-20
"""A squared difference below this share of the squared values is only rounding."""


def error_split(fits: Floats, f: float, sigma: float, place: str) -> Derivation:
    """Derives the split at one x, where the true value is `f` and the models predict `fits`.

    A mean square depends only on the noise's mean and variance, so the two values ±σ stand for the noise.
    """
    noise, centre = np.array([[-sigma], [sigma]]), mean(fits)
    bias, spread, rest = f"(f − E[{FIT}])", f"(E[{FIT}] − {FIT})", f"E[(f − {FIT})²]"
    bias_squared, variance = (f - centre) ** 2, mean((centre - fits) ** 2)
    cross = 2 * (f - centre) * mean(centre - fits)
    steps = (
        Step(
            f"E[(y − {FIT})²] = E[(«f + ε» − {FIT})²]",
            _(
                "The expected test error. A fresh y is the truth f plus noise ε, and the fit varies with "
                "the training set."
            ),
            (mean((f + noise - fits) ** 2),),
        ),
        Step(
            f"= {rest} + «2 E[ε] E[f − {FIT}]» + «E[ε²]»",
            _(
                "Multiply out. Fresh noise is independent of the fit, so the mean of their product is the "
                "product of their means."
            ),
            (mean((f - fits) ** 2) + 2 * mean(noise) * mean(f - fits) + mean(noise**2),),
        ),
        Step(
            f"= {rest} + «σ²»",
            _("The noise has a mean of 0, and a variance of σ²."),
            (mean((f - fits) ** 2) + sigma**2,),
        ),
        Step(
            f"= E[(f «− E[{FIT}] + E[{FIT}]» − {FIT})²] + σ²",
            _("Subtract and add the mean fit, which changes nothing."),
            (mean((f - centre + centre - fits) ** 2) + sigma**2,),
        ),
        Step(
            f"= {bias}² + «2 {bias} E[E[{FIT}] − {FIT}]» + E[{spread}²] + σ²",
            _("Multiply out again. The middle part is the cross term."),
            (bias_squared + cross + variance + sigma**2,),
        ),
        Step(
            f"= {bias}² + «~2 {bias} × 0~» + E[{spread}²] + σ²",
            _("On average a fit lies at the mean fit, so the cross term vanishes."),
            (bias_squared + variance + sigma**2,),
        ),
        Step(
            f"= «¶[{_('bias²')}]» + «¶[{_('variance')}]» + σ² = "
            + " + ".join(map(shown, (bias_squared, variance, sigma**2))),
            _("No model has an expected error below σ². A good model balances bias² and variance."),
            ((centre - f) ** 2 + np.var(fits) + sigma**2,),
        ),
    )
    about = _("The values are means over {count} training sets, at {place}.")
    return Derivation(
        about.format(count=f"{len(fits):,}", place=place),
        steps,
        SQUARED_ROUNDING * float(f**2 + mean(fits**2)),
    )
