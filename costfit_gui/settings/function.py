"""The settings of the Any function workspace, in the order of its form."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from costfit_gui.core.lab.function_ranges import has_automatic_ranges, with_valleys_in_view
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.presets import PRESETS
from costfit_gui.core.models.typed_function import parse_function
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.descent import (
    ALPHA,
    BATCH_SIZE,
    MISTAKE,
    MISTAKE_TITLES,
    START,
    STEPS,
    UPDATE,
    offered_mistakes,
)
from costfit_gui.settings.setting import Numbers, Options, Setting, SettingValues, Typed
from costfit_gui.words.language import N_, _

PRESET_TITLES = {
    "parabola": N_("Parabola"),
    "double-well": N_("Double well"),
    "plateau": N_("Flat plateau"),
    "hills": N_("Hills and valleys"),
    "saddle": N_("Saddle"),
    "narrow-valley": N_("Narrow curved valley"),
}


def _with_preset(lab: Lab, formula: str) -> Lab:
    spec, run = next(preset for preset in PRESETS.values() if preset[0].formula == formula)
    return replace(lab, function=spec, function_runs=replace(lab.function_runs, current=run))


def _with_formula(lab: Lab, formula: str) -> Lab:
    """Returns the lab with this J, and with ranges that show its valleys unless the user has typed them."""
    old, lab = lab.function, lab.with_formula(formula)
    is_preset = any(replace(old, formula=spec.formula) == spec for spec, _run in PRESETS.values())
    if formula != old.formula and (is_preset or has_automatic_ranges(old)):
        return replace(lab, function=with_valleys_in_view(lab.function))
    return lab


def _names(chosen: SettingValues) -> tuple[str, ...]:
    with suppress(Refusal):
        return parse_function(chosen.function.formula)[1]
    return ("w",)


def _range_title(place: int, chosen: SettingValues) -> str:
    return _("Range of {name}").format(name=_names(chosen)[place][:12])


RANGE_TIP = N_("The lowest and highest value in view")
FUNCTION = tuple(
    replace(setting, workspace="function")
    for setting in (
        Setting(
            "function.formula",
            Options(
                {PRESETS[key][0].formula: title for key, title in PRESET_TITLES.items()}, other=N_("Your own")
            ),
            N_("Function"),
            N_("Choose an example function for gradient descent"),
            "main",
            choose=_with_preset,
            is_shortcut=True,
        ),
        Setting(
            "function.formula",
            Typed(is_formula=True),
            "J =",
            N_("A formula in one or two variables, such as (w - 2)^2 + sin(3b). Press Enter to use it."),
            "main",
            choose=_with_formula,
        ),
        Setting(
            "function.w_range",
            Numbers(is_range=True),
            N_("Range of w"),
            RANGE_TIP,
            "main",
            control="formula",
            title_for=partial(_range_title, 0),
        ),
        Setting(
            "function.b_range",
            Numbers(is_range=True),
            N_("Range of b"),
            RANGE_TIP,
            "main",
            applies=lambda chosen: len(_names(chosen)) == 2,
            title_for=partial(_range_title, 1),
            control="formula",
        ),
        ALPHA,
        replace(START, place="main"),
        replace(STEPS, place="main"),
        *UPDATE,
        replace(
            MISTAKE, kind=Options(MISTAKE_TITLES, lambda chosen: offered_mistakes(chosen, has_rows=False))
        ),
        replace(BATCH_SIZE, place="nowhere", applies=lambda _chosen: False),
    )
)
