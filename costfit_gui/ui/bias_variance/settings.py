"""Every setting of the bias-variance workspace: its name, field and meaning."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from costfit_gui.core.bias_variance.spec import MAX_POINTS, MAX_REPEATS, MIN_POINTS, TRUTHS
from costfit_gui.core.lab import Lab
from costfit_gui.core.spec import MAX_DEGREE
from costfit_gui.state.bias_variance import with_settings
from costfit_gui.ui.controls.settings import data_settings
from costfit_gui.ui.widgets.fields import Choice, NumberField, NumbersField, TextField
from costfit_gui.ui.widgets.form import Setting
from costfit_gui.ui.widgets.sliders import Slider, SliderField
from costfit_gui.words.bias_variance import TRUTH_NAMES
from costfit_gui.words.language import UserError, _

SLIDER_L2 = 1e-6, 1e3
SLIDER_POINTS = MIN_POINTS, 100


def _has_truth(lab: Lab) -> bool:
    return lab.bias_variance.source == "truth"


def _setting(
    name: str, title: str, tip: str, field: Any, applies: Callable[[Lab], bool] = lambda _lab: True
) -> Setting:
    return Setting(
        f"bias_variance.{name}",
        title,
        tip,
        field,
        lambda lab: getattr(lab.bias_variance, name),
        lambda lab, value: with_settings(lab, **{name: value}),
        applies,
    )


def _slider_field(slider: Slider, field: NumberField, tidy: Callable[[float], float]) -> SliderField:
    """`tidy` adjusts what the slider gives, and leaves what is typed alone."""
    pair = SliderField(slider, field)
    slider.edited.disconnect()
    slider.edited.connect(lambda value: pair.edited.emit(tidy(value)))
    return pair


def source_settings() -> list[Setting]:
    sources = Choice([("truth", _("A known truth")), ("table", _("Your table"))])
    source_tip = _("Make training sets from a function, or draw them from the table of the Fit workspace")
    presets = Choice([(formula, _(TRUTH_NAMES[key])) for key, formula in TRUTHS.items()])
    presets.setPlaceholderText(_("Your own"))
    formula_tip = _("The true function, such as x^2 + sin(3x). Press Enter to use it.")
    return [
        _setting("source", _("Data"), source_tip, sources),
        _setting("truth", _("Truth"), _("A ready function to learn"), presets, _has_truth),
        _setting("truth", "f(x) =", formula_tip, TextField(), _has_truth),
        *(
            replace(setting, applies=lambda lab: not _has_truth(lab))
            for setting in data_settings()
            if setting.name != "degree"
        ),
    ]


def slider_settings() -> list[Setting]:
    degree = _slider_field(Slider(0, MAX_DEGREE, MAX_DEGREE), NumberField(6, whole=True), round)
    l2 = _slider_field(Slider(*SLIDER_L2, 36, log=True), NumberField(6), lambda l2: l2 * (l2 > SLIDER_L2[0]))
    points = _slider_field(
        Slider(*SLIDER_POINTS, SLIDER_POINTS[1] - MIN_POINTS), NumberField(6, whole=True), round
    )
    l2_tip = _("An L2 penalty adds λ/2m · Σw² to J, and never touches b")
    points_tip = _("The points in each training set, up to {limit}").format(limit=f"{MAX_POINTS:,}")
    noise_tip = _("The standard deviation of the noise on each y")
    return [
        _setting("degree", _("Degree"), _("The highest power of x in the model"), degree),
        _setting("l2", _("Penalty λ"), l2_tip, l2),
        _setting("points", _("Points"), points_tip, points, _has_truth),
        _setting("noise", _("Noise σ"), noise_tip, SliderField(Slider(0, 1, 100)), _has_truth),
    ]


def rare_settings() -> list[Setting]:
    def with_range(lab: Lab, ends: tuple[float, ...] | None) -> Lab:
        if ends is None or len(ends) != 2:
            raise UserError(_("A range is two numbers, the lower one first, such as -3, 3."))
        return with_settings(lab, x_range=ends)

    spacings = Choice([("even", _("Even")), ("random", _("Random"))])
    spacing_tip = _("Whether every training set has the same evenly spaced x, or its own random x")
    x_range = _setting("x_range", _("Range of x"), _("The lowest and highest x"), NumbersField(), _has_truth)
    sets_tip = _("How many training sets are fitted, up to {limit}").format(limit=f"{MAX_REPEATS:,}")
    return [
        _setting("spacing", _("Spacing of x"), spacing_tip, spacings, _has_truth),
        replace(x_range, write=with_range),
        _setting("repeats", _("Training sets"), sets_tip, NumberField(whole=True)),
        _setting("seed", _("Seed"), _("The same seed gives the same training sets"), NumberField(whole=True)),
    ]


def list_settings() -> list[Setting]:
    chances = TextField()
    chances.setPlaceholderText(_("all equal"))
    chances_tip = _("One for each value, such as 0.5, 1/4, 25%. Leave it empty for equal chances.")
    return [
        _setting(
            "values", _("Values"), _("Numbers with commas between. Press Enter to use them."), TextField()
        ),
        _setting("probabilities", _("Probabilities"), chances_tip, chances),
    ]
