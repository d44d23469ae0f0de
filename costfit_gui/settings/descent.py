"""The settings of the Fit workspace, in the order of its form."""

from collections.abc import Callable
from dataclasses import replace

from costfit_gui.core.descent.mistakes import MISTAKES
from costfit_gui.core.descent.optimizers import OPTIMIZERS
from costfit_gui.core.digits import shown
from costfit_gui.core.lab.choices import with_inputs, with_model_kind, with_target
from costfit_gui.core.lab.columns import with_condition
from costfit_gui.core.lab.equations import with_law, with_loss_formula, with_typed_equation
from costfit_gui.core.models.losses import LOSSES
from costfit_gui.core.parts import takes
from costfit_gui.settings.held_out import HELD_OUT
from costfit_gui.settings.network import ACTIVATION, HIDDEN, PREDICTS
from costfit_gui.settings.setting import (
    Columns,
    Number,
    Numbers,
    Options,
    Setting,
    SettingValues,
    Toggle,
    Typed,
)
from costfit_gui.words.language import N_, _
from costfit_gui.words.mistakes import MISTAKE_WORDS
from costfit_gui.words.models import MODEL_TITLES
from costfit_gui.words.models.laws import LAW_TITLES
from costfit_gui.words.models.losses import LOSS_WORDS
from costfit_gui.words.optimizers import OPTIMIZER_WORDS

NOT_FOR_EQUATIONS = "a model that is no --equation"
NEEDS_TERMS = "a linear, logistic or softmax --model"
WHOLE = Number(is_whole=True)
LOSS_TITLES = {loss.name: LOSS_WORDS[loss].title for loss in LOSSES}
OPTIMIZER_TITLES = {name: OPTIMIZER_WORDS[kind].title for name, kind in OPTIMIZERS.items()}
MISTAKE_TITLES = {None: N_("None")} | {name: MISTAKE_WORDS[name].title for name in MISTAKES}


def _if_model_takes(setting: str) -> Callable[[SettingValues], bool]:
    return lambda chosen: chosen.model.kind.takes(setting)


def _if_model_has_minimum(chosen: SettingValues) -> bool:
    return not chosen.model.kind.is_trained


def _optimizers(chosen: SettingValues) -> dict[str, str]:
    return {
        name: title
        for name, title in OPTIMIZER_TITLES.items()
        if _if_model_has_minimum(chosen)
        or not OPTIMIZERS[name].uses_curvature
        or name == chosen.run.optimizer
    }


def _losses(chosen: SettingValues) -> dict[str | None, str]:
    usual, *others = chosen.model.target.losses
    return {None: LOSS_TITLES[usual], **{name: LOSS_TITLES[name] for name in others}}


def offered_mistakes(chosen: SettingValues, has_rows: bool) -> dict[str | None, str]:
    loss = chosen.model.loss_type if has_rows else None
    impossible = {
        name
        for name, each in MISTAKES.items()
        if each.obstacle(not has_rows or chosen.model.kind.has_one_b, loss, False)
    }
    return {
        name: title for name, title in MISTAKE_TITLES.items() if name not in impossible - {chosen.run.mistake}
    }


DATA = Setting("table", None, N_("The data"), place="nowhere", flag="", control="data")
X = Setting(
    "model.x",
    Columns(),
    N_("Input x"),
    N_("The column to predict from"),
    "main",
    applies=lambda chosen: len(chosen.model.x) < 2 or not chosen.model.equation,
    control="columns",
    choose=with_inputs,
)
Y = Setting(
    "model.y",
    Columns(False),
    N_("Target y"),
    N_("The column to predict"),
    "main",
    control="columns",
    choose=with_target,
)
SWAP = Setting(
    "model.swapped",
    Columns(),
    N_("Swap"),
    N_("Swap which of the two values counts as 1"),
    "nowhere",
    flag="--swap",
    control="columns",
)
WHERE = Setting(
    "model.where",
    Typed(N_('all rows, or a condition such as  0 < x < 5 and alloy == "brass"'), is_condition=True),
    N_("Use rows where"),
    N_("Only rows that meet this condition are fitted. Type a condition, or drag along the plot."),
    "nowhere",
    control="data",
    summary=str,
    choose=with_condition,
)
MODEL = Setting(
    "model.model",
    Options(MODEL_TITLES),
    N_("Model"),
    N_(
        "Linear regression predicts a number. Logistic regression predicts one of two classes, and softmax "
        "one of many. An equation is a formula that you type. A network can learn any shape."
    ),
    "main",
    choose=with_model_kind,
)
EQUATION_TEXT = Setting(
    "model.equation",
    Typed(N_("choose a law, or type"), is_formula=True),
    N_("Equation"),
    N_(
        "Column names in the equation are its inputs. All other names are parameters. "
        "Press Enter to use the equation."
    ),
    "main",
    _if_model_takes("equation"),
    part_of=("model",),
    summary=str,
    symbol="f =",
    choose=with_typed_equation,
)
LAW = replace(
    EQUATION_TEXT,
    kind=Options(LAW_TITLES),
    title=N_("Law"),
    tip=N_("Choose a common law. Its equation is written with your input column."),
    place="nowhere",
    summary=None,
    symbol="",
    choose=with_law,
    is_shortcut=True,
)
GUESS = Setting(
    "model.guess",
    Typed(N_("none: search")),
    N_("Guess"),
    N_(
        "First guesses for the parameters, such as k = 0.1, n = 2. "
        "costfit searches for any that you leave out."
    ),
    applies=_if_model_takes("guess"),
    needs="--equation",
    part_of=("model",),
    group="model",
)
TIME_ZERO = Setting(
    "model.time_zero",
    Options({"earliest": N_("Count from the earliest row"), "own": N_("Count from the column’s own zero")}),
    N_("Zero of time"),
    N_(
        "Choose where the equation’s time is 0: at the earliest row, or at the column’s own zero (1970 for "
        "dates, 0:00 for times)"
    ),
    "nowhere",
    _if_model_takes("time_zero"),
    "--equation",
    part_of=("model",),
)
LOSS = Setting(
    "model.loss",
    Options(LOSS_TITLES, _losses),
    N_("Loss"),
    N_("The loss measures how wrong the prediction for one row is"),
    applies=_if_model_has_minimum,
    summary=lambda name: _(LOSS_TITLES[name]),
    group="model",
)
LOSS_FORMULA = Setting(
    "model.loss_formula",
    Typed(is_formula=True),
    N_("Loss formula"),
    N_("Type the loss of one row as a formula of the prediction f and the target y"),
    applies=lambda chosen: chosen.model.loss_type.is_typed,
    flag="",
    part_of=("loss",),
    summary=str,
    symbol="L =",
    choose=with_loss_formula,
    group="model",
)
THRESHOLD = Setting(
    "threshold",
    Number(slider=(0, 1, 100)),
    N_("Threshold"),
    N_(
        "A row is predicted to be class 1 when f is at least the threshold. "
        "The threshold does not change the fit."
    ),
    "panel",
    lambda chosen: chosen.model.has_threshold,
)
SIGMA = Setting(
    "model.sigma",
    Columns(False, N_("None")),
    N_("Uncertainty σ"),
    N_("Choose a column with the uncertainty of each y. Each row then has the weight 1/σ²."),
    applies=lambda chosen: chosen.model.takes_sigma,
    needs="a y that is a number, not a class, a loss other than relative, and no network",
    control="columns",
    summary=lambda _column: _("weighted by 1/σ²"),
    group="rows",
)
SCALED = Setting(
    "model.scaled",
    Toggle(),
    N_("Scale inputs"),
    N_(
        "Train on scaled inputs (z-scores), which usually needs fewer steps. "
        "Results stay in the data’s own units."
    ),
    "main",
    flag="",
    summary=lambda _is_scaled: _("not scaled"),
)
SCALING_TITLES = {
    "zscore": N_("Before the powers"),
    "terms": N_("Each term, SD over m"),
    "terms-sample": N_("Each term, SD over m − 1"),
    "min-max": N_("Each term, from 0 to 1"),
}
SCALING = Setting(
    "model.scaling",
    Options(SCALING_TITLES),
    N_("Scaling"),
    N_(
        "Whether the inputs are scaled before they are raised to their powers, or each term is scaled after, "
        "as in scikit-learn. That changes the minimum only if there is a penalty."
    ),
    applies=lambda chosen: chosen.model.scaled and chosen.model.kind.takes("scaling"),
    part_of=("scaled",),
    summary=lambda name: _("scaling: {way}").format(way=_(SCALING_TITLES[name])),
    group="model",
)
ALPHA = Setting(
    "run.alpha",
    Number(empty=N_("Auto"), widget="learning rate"),
    N_("Learning rate α"),
    N_("How far each step moves"),
    "main",
)
START = Setting(
    "run.start",
    Numbers(N_("Auto")),
    N_("Start"),
    N_(
        "The starting values, separated by commas: w and then b, or an equation’s parameters. "
        "A single number is used for all of them. If the inputs are scaled, give scaled values."
    ),
    summary=lambda start: (
        _("from {start}").format(start=", ".join(shown(value, 3) for value in start))
        if len(start) <= 2
        else ""
    ),
)
STEPS = Setting(
    "run.steps", Number(True, N_("Auto")), N_("Step limit"), N_("The most steps that a run takes")
)
UPDATE = (
    Setting(
        "run.stop_early",
        Toggle(),
        N_("Stop when settled"),
        N_(
            "Stop as soon as the run converges or diverges. If this is off, the run goes on to the step "
            "limit."
        ),
        flag="",
        control="steps",
    ),
    Setting(
        "run.optimizer",
        Options(OPTIMIZER_TITLES, _optimizers),
        N_("Optimizer"),
        N_("How the gradient becomes a step"),
        summary=lambda name: _(OPTIMIZER_TITLES[name]),
    ),
    Setting(
        "run.momentum",
        Number(),
        N_("Momentum β"),
        N_("The share of the last step’s velocity that the next one keeps"),
        applies=lambda chosen: takes(OPTIMIZERS[chosen.run.optimizer], "momentum"),
        needs="--optimizer momentum",
        part_of=("optimizer",),
        summary=lambda beta: f"β = {shown(beta)}",
    ),
    Setting(
        "run.decay",
        Number(),
        N_("Decay of α"),
        N_("With a decay D, the update from step k uses α / (1 + D·k)"),
        part_of=("alpha",),
        summary=lambda decay: _("decay {value}").format(value=shown(decay)),
    ),
)
MISTAKE = Setting(
    "run.mistake",
    Options(MISTAKE_TITLES, lambda chosen: offered_mistakes(chosen, has_rows=True)),
    N_("Mistake"),
    N_("Run a common wrong update beside the right one, to compare them"),
    applies=_if_model_has_minimum,
)
BATCH_SIZE = Setting(
    "run.batch_size",
    Number(True, N_("all rows")),
    N_("Batch size"),
    N_("The number of rows in each step. Type 1 for stochastic descent, or leave it empty to use all rows."),
    applies=lambda chosen: not OPTIMIZERS[chosen.run.optimizer].uses_curvature,
    needs="another --optimizer",
    summary=lambda size: _("batches of {size}").format(size=size),
    group="rows",
)
L2 = Setting(
    "model.l2",
    Number(may_be_automatic=lambda chosen: chosen.model.kind.is_trained),
    N_("L2 penalty λ"),
    N_("An L2 penalty adds λ/2m · Σw² to J. It does not include b."),
    applies=_if_model_takes("l2"),
    needs=NOT_FOR_EQUATIONS,
    summary=lambda l2: _("automatic λ") if l2 is None else f"λ = {shown(l2)}",
    group="model",
)

FIT = (
    DATA,
    X,
    Y,
    SWAP,
    WHERE,
    MODEL,
    LAW,
    EQUATION_TEXT,
    Setting(
        "model.degree",
        Number(is_whole=True, widget="counter"),
        N_("Degree"),
        N_("The highest power of x in the model"),
        "main",
        _if_model_takes("degree"),
        NEEDS_TERMS,
        summary=lambda degree: _("degree {degree}").format(degree=degree),
    ),
    HIDDEN,
    ACTIVATION,
    PREDICTS,
    ALPHA,
    SCALED,
    SCALING,
    GUESS,
    Setting(
        "model.hold",
        Typed(N_("none")),
        N_("Hold"),
        N_("Parameters that are not fitted but keep the value that you give, such as n = 2"),
        applies=_if_model_takes("hold"),
        needs="--equation",
        part_of=("model",),
        summary=str,
        group="model",
    ),
    Setting(
        "model.units",
        Typed(N_("from the columns")),
        N_("Units"),
        N_("Units of the parameters, such as tau = s, A = mV. They replace those that the columns give."),
        applies=_if_model_takes("units"),
        needs="--equation",
        part_of=("model",),
        group="model",
    ),
    TIME_ZERO,
    START,
    STEPS,
    Setting(
        "model.intercept",
        Toggle(is_inverted=True),
        N_("Hold b at 0"),
        N_("Fit w alone, so that the line passes through the origin"),
        applies=_if_model_takes("intercept"),
        needs=NEEDS_TERMS,
        flag="--no-intercept",
        summary=lambda _is_free: "b = 0",
        group="model",
    ),
    LOSS,
    LOSS_FORMULA,
    Setting(
        "model.delta",
        Number(empty=N_("Auto")),
        N_("Huber’s δ"),
        N_(
            "An error larger than δ counts by its size, not by its square. "
            "Auto takes δ from the spread of the residuals, in a way that resists outliers."
        ),
        applies=lambda chosen: takes(chosen.model.loss_type, "delta"),
        needs="--loss huber",
        part_of=("loss",),
        summary=lambda delta: f"δ = {shown(delta)}",
        group="model",
    ),
    Setting(
        "model.half",
        Options({True: "1/2m", False: N_("1/m (MSE)")}),
        N_("Convention"),
        N_("Whether squared error is divided by 2m or by m"),
        applies=lambda chosen: takes(chosen.model.loss_type, "half"),
        flag="--no-half",
        summary=lambda _half: "1/m",
        group="model",
    ),
    L2,
    Setting(
        "model.l1",
        Number(),
        N_("L1 penalty λ₁"),
        N_("An L1 penalty adds λ₁/m · Σ|w| to J, which brings some weights to exactly 0"),
        applies=lambda chosen: chosen.model.takes_l1,
        needs=f"{NEEDS_TERMS}, and its usual --loss",
        control="l2",
        summary=lambda l1: f"λ₁ = {shown(l1)}",
        group="model",
    ),
    SIGMA,
    *HELD_OUT,
    THRESHOLD,
    *UPDATE,
    MISTAKE,
    BATCH_SIZE,
    Setting(
        "run.seed",
        WHOLE,
        N_("Seed"),
        N_("The same seed gives the same batches, the same held-out rows and the same start of a network"),
        control="batch_size",
        part_of=("test_fraction",),
        also=("model.split_seed",),
        group="rows",
    ),
)
