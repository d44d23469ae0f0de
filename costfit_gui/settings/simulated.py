"""The settings of the bias-variance workspace, in the order of its form, and those of generated data."""

from dataclasses import replace

from costfit_gui.core.bias_variance.spec import MIN_POINTS, TRUTHS
from costfit_gui.core.descent.spec import MAX_STEPS
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.settings.descent import WHOLE
from costfit_gui.settings.setting import Number, Numbers, Options, Setting, SettingValues, Toggle, Typed
from costfit_gui.words.editing import KIND_NAMES
from costfit_gui.words.language import N_

TRUTH_NAMES = {
    "wave": N_("Wave"),
    "line": N_("Straight line"),
    "parabola": N_("Parabola"),
    "bump": N_("Bump"),
    "step": N_("Smooth step"),
    "corner": N_("Corner"),
}


def has_truth(chosen: SettingValues) -> bool:
    return chosen.bias_variance.source == "truth"


def predicts_numbers(chosen: SettingValues) -> bool:
    return has_truth(chosen) or not chosen.model.has_classes


def has_polynomial(chosen: SettingValues) -> bool:
    return not (chosen.bias_variance.has_equation and predicts_numbers(chosen))


def is_by_step(chosen: SettingValues) -> bool:
    return chosen.bias_variance.against == "step" and predicts_numbers(chosen)


BIAS_VARIANCE = tuple(
    replace(setting, path=f"bias_variance.{setting.path}", workspace="bias_variance")
    for setting in (
        Setting(
            "source",
            Options({"truth": N_("A known truth"), "table": N_("Your table")}),
            N_("Data"),
            N_("Make training sets from a function, or draw them from the table of the Fit workspace"),
            "main",
            flag="",
            control="truth",
        ),
        Setting(
            "truth",
            Options({formula: TRUTH_NAMES[key] for key, formula in TRUTHS.items()}, other=N_("Your own")),
            N_("Truth"),
            N_("Choose the true function that the model must learn"),
            "main",
            has_truth,
            is_shortcut=True,
        ),
        Setting(
            "truth", Typed(), "f(x) =", N_("The true function, such as x^2 + sin(3x)"), "main", has_truth
        ),
        Setting(
            "equation",
            Typed(N_("a polynomial")),
            N_("Equation"),
            N_("An equation to fit in place of the polynomial. To compare several, type b; ax; ax + b."),
            "main",
            predicts_numbers,
            symbol="h(x) =",
        ),
        Setting(
            "equation_number",
            WHOLE,
            N_("Equation in view"),
            N_("Which of the equations is in view, counted from 1"),
            "nowhere",
            lambda chosen: not has_polynomial(chosen),
            flag="",
        ),
        Setting(
            "step",
            Number(True, slider=(1, MAX_STEPS, 28)),
            N_("Steps of descent"),
            N_("Descent on each training set stops after this many steps"),
            "main",
            is_by_step,
            flag="",
        ),
        Setting(
            "degree",
            Number(True, slider=(0, MAX_DEGREE, MAX_DEGREE)),
            N_("Degree"),
            N_("The highest power of x in the model"),
            "main",
            has_polynomial,
            flag="",
        ),
        Setting(
            "l2",
            Number(slider=(1e-6, 1e3, 36)),
            N_("Penalty λ"),
            N_("An L2 penalty adds λ/2m · Σw² to J. It does not include b."),
            "main",
            has_polynomial,
        ),
        Setting(
            "points",
            Number(True, slider=(MIN_POINTS, 100, 100 - MIN_POINTS)),
            N_("Points"),
            N_("The points in each training set"),
            "main",
            has_truth,
        ),
        Setting(
            "noise",
            Number(slider=(0, 1, 100)),
            N_("Noise σ"),
            N_("The standard deviation of the noise on each y"),
            "main",
            has_truth,
        ),
        Setting(
            "alpha",
            Number(empty=N_("Auto")),
            N_("Learning rate α"),
            N_("How far each step moves"),
            applies=is_by_step,
        ),
        Setting(
            "intercept",
            Toggle(is_inverted=True),
            N_("Hold b at 0"),
            N_("Fit w alone, so that the line passes through the origin"),
            applies=has_polynomial,
            flag="--no-intercept",
        ),
        Setting(
            "spacing",
            Options({"even": N_("Even"), "random": N_("Random")}),
            N_("Spacing of x"),
            N_("Whether every training set has the same evenly spaced x, or its own random x"),
            applies=has_truth,
        ),
        Setting(
            "x_range",
            Numbers(is_range=True),
            N_("Range of x"),
            N_("The lowest and highest x"),
            applies=has_truth,
            control="truth",
        ),
        Setting("repeats", WHOLE, N_("Training sets"), N_("How many training sets are fitted")),
        Setting("seed", WHOLE, N_("Seed"), N_("The same seed gives the same training sets")),
        Setting(
            "values",
            Typed(),
            N_("Values"),
            N_("Type numbers, separated by commas. Press Enter to use them."),
            "panel",
            flag="",
            is_lockable=False,
        ),
        Setting(
            "probabilities",
            Typed(N_("all equal")),
            N_("Probabilities"),
            N_(
                "Type one probability for each value, such as 0.5, 1/4, 25%. "
                "Leave this empty if all are equal."
            ),
            "panel",
            flag="",
            is_lockable=False,
        ),
    )
)
RECIPE = (
    Setting(
        "recipe.kind",
        Options(KIND_NAMES),
        N_("Shape"),
        N_("The true pattern from which the data is generated"),
    ),
    Setting("recipe.size", WHOLE, N_("Size"), N_("The number of rows")),
    Setting(
        "recipe.noise",
        Number(),
        N_("Noise"),
        N_("The standard deviation σ of the noise. More noise makes classes overlap."),
    ),
    Setting("recipe.seed", WHOLE, N_("Seed"), N_("The same seed gives the same data on every computer.")),
)
