"""Every setting of the two descent workspaces: its name, field and meaning."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from costfit_gui.core.functions import PRESETS
from costfit_gui.core.lab import Bench, Lab
from costfit_gui.core.mistakes import NEED_LOG_LOSS
from costfit_gui.core.spec import MAX_DEGREE, MAX_STEPS
from costfit_gui.state.runner import Runner
from costfit_gui.ui.controls.alpha import AlphaField
from costfit_gui.ui.controls.columns import (
    ColumnChoice,
    InputsChoice,
    with_inputs,
    with_model_kind,
    with_target,
)
from costfit_gui.ui.widgets.fields import Check, Choice, Counter, FormulaField, NumberField, NumbersField
from costfit_gui.ui.widgets.form import Setting
from costfit_gui.words.language import N_, UserError, _
from costfit_gui.words.runs import MISTAKE_NAMES, OPTIMIZER_NAMES

PRESET_NAMES = {
    "parabola": N_("Parabola"),
    "double-well": N_("Double well"),
    "plateau": N_("Flat plateau"),
    "hills": N_("Hills and valleys"),
    "saddle": N_("Saddle"),
    "narrow-valley": N_("Narrow curved valley"),
}


def _of_model(
    name: str, title: str, tip: str, field: Any, applies: Callable[[Lab], bool] = lambda _lab: True
) -> Setting:
    return Setting(
        name,
        title,
        tip,
        field,
        lambda lab: getattr(lab.model, name),
        lambda lab, value: lab.with_model(**{name: value}),
        applies,
    )


def _of_run(bench: Bench, name: str, title: str, tip: str, field: Any) -> Setting:
    return Setting(
        name if bench == "fit" else f"function.{name}",
        title,
        tip,
        field,
        lambda lab: getattr(lab.runs(bench).current, name),
        lambda lab, value: lab.with_run(bench, **{name: value}),
    )


def _names(lab: Lab) -> list[str]:
    return [column.name for column in lab.table.columns]


def data_settings() -> list[Setting]:
    models = Choice([("linear", _("Linear regression")), ("logistic", _("Logistic regression"))])
    return [
        Setting(
            "x",
            _("Input x"),
            _("The column to predict from"),
            InputsChoice(),
            lambda lab: (_names(lab), lab.model.x, lab.model.y),
            with_inputs,
        ),
        Setting(
            "y",
            _("Target y"),
            _("The column to predict"),
            ColumnChoice(),
            lambda lab: (_names(lab), lab.model.y),
            with_target,
        ),
        Setting(
            "model",
            _("Model"),
            _("Linear predicts a number. Logistic predicts one of two classes."),
            models,
            lambda lab: lab.model.model,
            with_model_kind,
        ),
        _of_model("degree", _("Degree"), _("The highest power of x in the model"), Counter(0, MAX_DEGREE)),
    ]


def alpha_setting(runner: Runner) -> Setting:
    return _of_run(
        runner.bench, "alpha", _("Learning rate α"), _("How far each step moves"), AlphaField(runner)
    )


def scaling_setting() -> Setting:
    tip = _("Train on z-scores, which makes the bowl rounder. Results stay in the data’s own units.")
    return _of_model("scaled", _("Scale inputs"), tip, Check(_("Scale inputs")))


def start_and_limit(bench: Bench) -> list[Setting]:
    start = NumbersField()
    start.setPlaceholderText(_("zeros") if bench == "fit" else "")
    limit = NumberField(whole=True, optional=True)
    limit.setPlaceholderText(_("Auto"))
    limit_tip = _("The most steps that a run takes, up to {limit}").format(limit=f"{MAX_STEPS:,}")
    return [
        _of_run(
            bench,
            "start",
            _("Start"),
            _("The first w, then b, with commas between. With scaling on, they are in scaled units."),
            start,
        ),
        _of_run(bench, "steps", _("Step limit"), limit_tip, limit),
    ]


def descent_settings(bench: Bench) -> list[Setting]:
    optimizers = Choice([(key, _(name)) for key, name in OPTIMIZER_NAMES.items()])
    impossible = (*NEED_LOG_LOSS, "no-average") if bench == "function" else ()
    mistakes = Choice(
        [(None, _("None")), *((key, _(name)) for key, name in MISTAKE_NAMES.items() if key not in impossible)]
    )
    stop_tip = _("Stop once the run converges or diverges. Otherwise it takes every step up to the limit.")
    return [
        _of_run(bench, "stop_early", _("Stop early"), stop_tip, Check(_("Stop early"))),
        _of_run(bench, "optimizer", _("Optimizer"), _("How the gradient becomes a step"), optimizers),
        _of_run(
            bench, "mistake", _("Mistake"), _("Run a known wrong update, beside the right one"), mistakes
        ),
    ]


def cost_settings() -> list[Setting]:
    losses = Choice([("log", _("Log loss")), ("squared", _("Squared error"))])
    conventions = Choice([(True, "1/2m"), (False, _("1/m (MSE)"))])
    hold_b = Setting(
        "intercept",
        _("Hold b at 0"),
        _("Fit w alone, so that the line passes through the origin"),
        Check(_("Hold b at 0")),
        lambda lab: not lab.model.intercept,
        lambda lab, is_held: lab.with_model(intercept=not is_held),
    )
    return [
        hold_b,
        _of_model(
            "loss",
            _("Loss"),
            _("What the sigmoid is trained on"),
            losses,
            lambda lab: lab.model.model == "logistic",
        ),
        _of_model(
            "half",
            _("Convention"),
            _("Whether squared error is divided by 2m or by m"),
            conventions,
            lambda lab: not lab.model.uses_log_loss,
        ),
        _of_model(
            "l2", _("Penalty λ"), _("An L2 penalty adds λ/2m · Σw² to J, and never touches b"), NumberField()
        ),
        _of_model(
            "test_fraction",
            _("Test share"),
            _("The share of rows held out for testing, such as 0.25"),
            NumberField(),
        ),
    ]


def random_settings() -> list[Setting]:
    size = NumberField(whole=True, optional=True)
    size.setPlaceholderText(_("all rows"))
    return [
        Setting(
            "batch_size",
            _("Batch size"),
            _("The rows in each step. 1 is stochastic descent, and empty is all rows."),
            size,
            lambda lab: lab.fit_runs.current.batch_size or None,
            lambda lab, value: lab.with_run(batch_size=value or 0),
        ),
        Setting(
            "seed",
            _("Seed"),
            _("The same seed gives the same batches and the same test rows"),
            NumberField(whole=True),
            lambda lab: lab.fit_runs.current.seed,
            lambda lab, value: lab.with_model(split_seed=value).with_run(seed=value),
        ),
    ]


def function_settings() -> list[Setting]:
    def with_preset(lab: Lab, key: str) -> Lab:
        spec, run = PRESETS[key]
        return replace(lab, function=spec, function_runs=replace(lab.function_runs, current=run))

    def range_setting(name: str, title: str) -> Setting:
        def write(lab: Lab, ends: tuple[float, ...] | None) -> Lab:
            if ends is None or len(ends) != 2 or ends[0] >= ends[1]:
                raise UserError(_("A range is two numbers, the lower one first, such as -3, 3."))
            changes: dict[str, Any] = {name: ends}
            return replace(lab, function=replace(lab.function, **changes))

        tip = _("The lowest and highest value in view")
        return Setting(
            "function",
            title,
            tip,
            NumbersField(),
            lambda lab: getattr(lab.function, name),
            write,
            lambda lab: name == "w_range" or "b" in re.findall("[a-z]+", lab.function.formula.lower()),
        )

    presets = Choice([(key, _(name)) for key, name in PRESET_NAMES.items()])
    presets.setPlaceholderText(_("Your own"))
    formulas = {spec.formula: key for key, (spec, _run) in PRESETS.items()}
    formula_tip = _("A formula in w, or in w and b, such as (w - 2)^2 + sin(3b). Press Enter to use it.")
    return [
        Setting(
            "function",
            _("Function"),
            _("A ready function to descend on"),
            presets,
            lambda lab: formulas.get(lab.function.formula),
            with_preset,
        ),
        Setting(
            "function", "J =", formula_tip, FormulaField(), lambda lab: lab.function.formula, Lab.with_formula
        ),
        range_setting("w_range", _("Range of w")),
        range_setting("b_range", _("Range of b")),
    ]
