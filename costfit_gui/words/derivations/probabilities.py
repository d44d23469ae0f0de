"""Derives log loss from the likelihood, and the log-odds from the sigmoid."""

import numpy as np
from numpy import exp, log

from costfit_gui.core.digits import shown
from costfit_gui.words.derivations.steps import Derivation, Numbers, Step, complex_sigmoid
from costfit_gui.words.language import _

ROW_ROUNDING = 1e-11
"""One row's value below this is shown as 0, because rounding would make equal lines differ."""


def _about_row(n: Numbers) -> str:
    text = _("The values are those of row {row}, where y = {y} and f = {f}. Select a row to use it.")
    return text.format(row=n.row_number, y=shown(n.y[n.row]), f=shown(complex_sigmoid(n.z()[n.row])))


def likelihood(n: Numbers) -> Derivation:
    m, y, f, not_f = len(n.y), n.y, complex_sigmoid(n.z()), complex_sigmoid(-n.z())
    own = np.where(y == 1, f, not_f)
    product, cost = np.prod(own) or np.nan, np.mean(np.logaddexp(0, (1 - 2 * y) * n.z()))
    steps = (
        Step(
            "P = Π «p»",
            _(
                "The likelihood P is the chance of all the rows. "
                "Each gives p = f if y = 1, and 1 − f if y = 0."
            ),
            (product,),
        ),
        Step(
            "= Π «f^[y] (1 − f)^[1 − y]»",
            _("Any number to the power 0 is 1, so the exponents pick the right factor."),
            (np.prod(f**y * not_f ** (1 - y)) or np.nan,),
        ),
        Step(
            "«ln» P = «Σ ln»(f^[y] (1 − f)^[1 − y])",
            _("A logarithm turns the product into a sum, and keeps its peak in the same place."),
            (log(product), np.sum(log(f**y * not_f ** (1 - y)))),
        ),
        Step(
            "= Σ («y ln f + (1 − y) ln(1 − f)»)",
            _("The exponents come down in front."),
            (np.sum(y * log(f) + (1 - y) * log(not_f)),),
        ),
        Step(
            "«−{1|m}» ln P = {1|m} Σ (−y ln f − (1 − y) ln(1 − f))",
            _("Take the mean, and change the sign, so that a better fit has a lower value."),
            (-log(product) / m, np.mean(-y * log(f) - (1 - y) * log(not_f))),
        ),
        Step("= «J»", _("That is log loss. The least J is the greatest likelihood."), (cost,)),
    )
    return Derivation(n.about, steps)


def one_line(n: Numbers) -> Derivation:
    y, z = n.y[n.row], n.z()[n.row]
    if_one, if_zero = -log(complex_sigmoid(z)), -log(complex_sigmoid(-z))
    kept = "= −y ln f «~− (1 − y) ln(1 − f)~»" if y else "= «~−y ln f~» − (1 − y) ln(1 − f)"
    steps = (
        Step(
            f"L = −ln f ¶[{_('if')} ]y = 1,    −ln(1 − f) ¶[{_('if')} ]y = 0",
            _("The loss is −ln of the chance that the model gave to what happened."),
            (if_one if y else if_zero,),
        ),
        Step(
            "= «y» (−ln f) + «(1 − y)» (−ln(1 − f))",
            _("Of y and 1 − y, one is 1 and the other 0. So they work as a switch."),
            (y * if_one + (1 - y) * if_zero,),
        ),
        Step(
            "= «−y ln f − (1 − y) ln(1 − f)»",
            _("This is the one line that books print. Note the 1 − f in its second logarithm."),
            (-y * log(complex_sigmoid(z)) - (1 - y) * log(complex_sigmoid(-z)),),
        ),
        Step(
            kept,
            _("For this row the other term is multiplied by 0, and drops out."),
            (np.logaddexp(0, (1 - 2 * y) * z),),
        ),
    )
    return Derivation(_about_row(n), steps, ROW_ROUNDING)


def log_odds(n: Numbers) -> Derivation:
    z = n.z()[n.row]
    f, not_f = exp(-np.logaddexp(0, -z)), exp(-np.logaddexp(0, z))
    steps = (
        Step(
            "f = {1|1 + e^[−z]}",
            _("The sigmoid turns any z = wx + b into a probability."),
            (f, complex_sigmoid(z)),
        ),
        Step(
            "«1 − f» = {«e^[−z]»|1 + e^[−z]}",
            _("What is left is the chance of the other class."),
            (not_f, exp(-z) / (1 + exp(-z))),
        ),
        Step(
            "«{f|1 − f}» = {1|e^[−z]}",
            _("Divide one by the other, and the denominators cancel."),
            (f / not_f, 1 / exp(-z)),
        ),
        Step("= «e^[z]»", _("These are the odds of class 1."), (exp(z),)),
        Step(
            "«ln» {f|1 − f} = «z»",
            _("Take the logarithm. So the log-odds is a straight line in x."),
            (log(f / not_f), z),
        ),
    )
    return Derivation(_about_row(n), steps, ROW_ROUNDING)
