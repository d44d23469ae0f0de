"""The settings of the bias-variance workspace, in the order of its form, and those of generated data."""

from dataclasses import replace

from costfit_gui.core.bias_variance.spec import MIN_POINTS, TRUTHS
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.settings.descent import WHOLE
from costfit_gui.settings.setting import Number, Numbers, Options, Setting, SettingValues, Typed
from costfit_gui.words.bias_variance import TRUTH_NAMES
from costfit_gui.words.editing import KIND_NAMES
from costfit_gui.words.language import N_


def has_truth(chosen: SettingValues) -> bool:
    return chosen.bias_variance.source == "truth"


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
            N_("A ready function to learn"),
            "main",
            has_truth,
            is_shortcut=True,
        ),
        Setting(
            "truth", Typed(), "f(x) =", N_("The true function, such as x^2 + sin(3x)"), "main", has_truth
        ),
        Setting(
            "degree",
            Number(True, slider=(0, MAX_DEGREE, MAX_DEGREE)),
            N_("Degree"),
            N_("The highest power of x in the model"),
            "main",
            flag="",
        ),
        Setting(
            "l2",
            Number(slider=(1e-6, 1e3, 36)),
            N_("Penalty λ"),
            N_("An L2 penalty adds λ/2m · Σw² to J, and never touches b"),
            "main",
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
            N_("Numbers with commas between. Press Enter to use them."),
            "panel",
            flag="",
            is_lockable=False,
        ),
        Setting(
            "probabilities",
            Typed(N_("all equal")),
            N_("Probabilities"),
            N_("One for each value, such as 0.5, 1/4, 25%. Leave it empty for equal chances."),
            "panel",
            flag="",
            is_lockable=False,
        ),
    )
)
RECIPE = (
    Setting("recipe.kind", Options(KIND_NAMES), N_("Shape"), N_("The truth behind the data")),
    Setting("recipe.size", WHOLE, N_("Size"), N_("The number of rows")),
    Setting(
        "recipe.noise", Number(), N_("Noise"), N_("σ of the noise. With classes, it makes them overlap.")
    ),
    Setting("recipe.seed", WHOLE, N_("Seed"), N_("The same seed gives the same data on every computer.")),
)
