"""Words for the bias-variance workspace."""

import math
from collections.abc import Sequence

from costfit_gui.core.bias_variance.errors import LARGEST_LOG_LOSS, Errors
from costfit_gui.core.bias_variance.expectation import Distribution
from costfit_gui.core.bias_variance.fan import Fan
from costfit_gui.core.bias_variance.parameters import MeanParameter
from costfit_gui.core.bias_variance.sets import Bootstrap, Simulation, TrainingSets
from costfit_gui.core.bias_variance.spec import FitQuality
from costfit_gui.core.bias_variance.sweeps import Sweep
from costfit_gui.core.digits import LONGEST_INTEGER, shown, shown_to
from costfit_gui.core.tolerances import SUM_ROUNDING
from costfit_gui.words.cells import date_text
from costfit_gui.words.formulas import Line, factor
from costfit_gui.words.language import N_, _

PART_NAMES = {
    "bias_squared": N_("bias²"),
    "bias_squared_plus_noise": N_("bias² + noise"),
    "variance": N_("variance"),
    "noise": N_("noise σ²"),
}
VERDICTS: dict[FitQuality, str] = {
    "underfits": N_("Underfitting: the model is too simple, so its bias is high. The best model has {best}."),
    "best": N_("This model has the least test error of those compared."),
    "close": N_("This model’s test error is within 5% of the lowest. The best model has {best}."),
    "overfits": N_(
        "Overfitting: the fit changes too much from one training set to the next, so its variance is high. "
        "The best model has {best}."
    ),
}
STEP_VERDICTS = VERDICTS | {
    "underfits": N_("Underfitting: descent has stopped too soon. The test error is least at {best}."),
    "best": N_("This step has the least test error of those compared."),
    "close": N_("This step’s test error is within 5% of the least, which is at {best}."),
    "overfits": N_(
        "Overfitting: further steps fit the training points better but new data worse. "
        "Stopping early, at {best}, gives the least test error."
    ),
}
SWINGS = N_(
    "Overfitting: the model is close to its training points, but far from the truth between them. "
    "Here this raises the bias more than the variance. The best model has {best}."
)
# Beyond this many times the best test error, the curves have left the picture.
WILD_VARIANCE_RATIO = 1000
FEW_SETS_SHARE, FEW_SETS_RATIO = 0.02, 30
"""The error rests on a few sets if one set gives this share of it, and this many times the average set's."""


def error_names(has_classes: bool) -> tuple[str, str]:
    if has_classes:
        return _("training log loss"), _("test log loss")
    return _("training MSE"), _("test MSE")


def model_name(sweep: Sweep, errors: Errors) -> str:
    if sweep.along == "l2":
        return f"λ = {shown(errors.l2)}"
    if sweep.along == "step":
        return _("step {step}").format(step=f"{errors.step:,}")
    return f"h = {errors.equation}" if errors.equation else _("degree {degree}").format(degree=errors.degree)


def model_title(sets: TrainingSets, errors: Errors) -> str:
    """Names a model with all its settings, such as "Degree 3, λ = 0, step 100 with α = 0.05"."""
    polynomial = _("Degree {degree}, λ = {l2}").format(degree=errors.degree, l2=shown(errors.l2))
    parts = [f"h = {errors.equation}" if errors.equation else polynomial]
    if not (errors.equation or sets.spec.intercept):
        parts.append("b = 0")
    if errors.step is not None:
        parts.append(
            _("step {step} with α = {alpha}").format(step=f"{errors.step:,}", alpha=shown(errors.alpha))
        )
    return ", ".join(parts)


def parameter_list(parameters: Sequence[MeanParameter]) -> str:
    """Writes each mean with its standard error. No line is broken within one of them."""

    def written(each: MeanParameter) -> str:
        error = each.standard_error
        value = f"{shown_to(each.mean, error)} ± {shown(error, 2)}" if error else shown(each.mean)
        return f"{each.name} = {value}".replace(" ", "\N{NO-BREAK SPACE}")

    return ", ".join(map(written, parameters))


def parameters_sentence(parameters: Sequence[MeanParameter], most: int | None = None) -> str:
    listed = parameter_list(parameters[:most]) + (", …" if most and len(parameters) > most else "")
    return _("Mean parameters: {values}").format(values=listed) if parameters else ""


def verdict_sentence(sweep: Sweep, errors: Errors) -> str:
    verdict, best = sweep.verdict(errors), sweep.best
    if sweep.along == "equation_number" and len(sweep.errors) == 1:
        return _("To compare several equations, separate them with semicolons.")
    if sweep.along == "step":
        return _(STEP_VERDICTS[verdict]).format(best=model_name(sweep, best))
    more_variance = (errors.variance or 0) - (best.variance or 0)
    more_bias = (errors.bias_squared or 0) - (best.bias_squared or 0)
    does_swing = verdict == "overfits" and not errors.equation and more_bias > max(more_variance, 0)
    return _(SWINGS if does_swing else VERDICTS[verdict]).format(best=model_name(sweep, best))


def method_sentence(sets: TrainingSets, errors: Errors) -> str:
    """Says how the training sets are made, and how the model is fitted to them."""
    is_searched = errors.step is None and not all(each.is_linear for each in sets.equations)
    is_exact = errors.step is None and not is_searched
    if isinstance(sets, Simulation) and is_exact:
        text = _(
            "There are {sets} training sets of {points} points, each fitted exactly, not by gradient descent."
        )
    elif isinstance(sets, Simulation):
        text = _("There are {sets} training sets of {points} points.")
    elif is_exact:
        text = _(
            "{sets} training sets are drawn with replacement from {points} rows. "
            "Each is fitted exactly, not by gradient descent, and tested on the rows that it left out."
        )
    else:
        text = _(
            "{sets} training sets are drawn with replacement from {points} rows, "
            "and each is tested on the rows that it left out."
        )
    if is_searched:
        text += " " + _(
            "An equation that is nonlinear in its parameters needs a search, which can miss the best fit."
        )
    elif not is_exact and errors.equation:
        text += " " + _(
            "Plain descent starts with every parameter at 0, and takes α = {alpha} with no scaling."
        )
    elif not is_exact:
        text += " " + _(
            "Plain descent starts with every parameter at 0, and takes α = {alpha} on scaled terms."
        )
    return text.format(sets=f"{sets.spec.repeats:,}", points=f"{sets.points:,}", alpha=shown(errors.alpha))


def columns_sentence(sets: Bootstrap) -> str:
    *inputs, y = (sets.table.columns[index].name for index in sets.model.columns)
    return _("“{y}” is predicted from “{x}”, using {used} of the table’s {rows} rows.").format(
        y=y, x="”, “".join(inputs), used=f"{len(sets.rows):,}", rows=f"{sets.table.row_count:,}"
    )


def unknown_truth_sentence(has_classes: bool) -> str:
    if has_classes:
        text = _(
            "Log loss does not split into bias² and variance. "
            "One test row’s loss counts as at most −ln 0.001 = {most}."
        )
        return text.format(most=shown(LARGEST_LOG_LOSS, 4))
    return _("A table’s true function is unknown, so bias² and noise cannot be separated.")


def caution(sets: TrainingSets, errors: Errors, best: Errors) -> str:
    """Returns a sentence on why a model's fitted curves look odd, or "" if they do not."""
    equation = errors.equation_in(sets)
    if errors.unsettled and equation and equation.is_linear:
        text = _(
            "In {count} of {sets} sets, the points do not determine every parameter of {equation}. "
            "Of the equally good fits, the one with the smallest scaled parameters is used."
        )
    elif errors.unsettled and equation:
        text = _(
            "In {count} of {sets} sets, {equation} seems to have no single best fit. "
            "The best fit found is used, so these results are uncertain."
        )
    elif errors.unsure:
        text = _(
            "In {count} of {sets} sets, {equation} has several minima. "
            "The search may have missed the lowest, so these results are uncertain."
        )
    elif equation and errors.worst_share > max(FEW_SETS_SHARE, FEW_SETS_RATIO / sets.spec.repeats):
        text = _(
            "One training set gives {share} of the test error of {equation}, so another seed may give a "
            "very different test error."
        )
    elif equation or errors.step is not None:
        return ""
    elif errors.unsettled and sets.has_classes:
        text = _(
            "In {count} of {sets} sets, degree {degree} separates the classes or nearly does, "
            "so no minimum is found."
        )
    elif errors.unsettled:
        text = _(
            "In {count} of {sets} sets, there are too few different x for degree {degree}. "
            "Of the equally good fits, the one with the least Σw² is used."
        )
    elif errors.variance and errors.variance > WILD_VARIANCE_RATIO * best.test > 0:
        text = _("At degree {degree} some curves swing wildly where their training set has no points.")
    else:
        return ""
    return text.format(
        count=f"{errors.unsettled or errors.unsure:,}",
        sets=f"{sets.spec.repeats:,}",
        degree=errors.degree,
        equation=f"h = {errors.equation}",
        share=f"{errors.worst_share:.0%}",
    )


def agreement_sentence(errors: Errors) -> str:
    """Says how the sum of bias², variance and noise compares with the test MSE."""
    if errors.noise is None:
        return unknown_truth_sentence(has_classes=not errors.parts)
    if not errors.sampling_error:
        return _("The test MSE is measured on fresh data. With no noise, it equals the sum exactly.")
    gap = abs(errors.test - errors.total)
    if gap <= errors.sampling_error + SUM_ROUNDING * errors.test:
        text = _(
            "The test MSE is measured on fresh data, and differs from the sum by {gap}. "
            "That is within the sampling error, ±{error}."
        )
    else:
        text = _(
            "The test MSE is measured on fresh data, and differs from the sum by {gap}. That is beyond the "
            "sampling error, ±{error}, which sometimes happens by chance: try another seed."
        )
    return text.format(gap=shown(gap, 2), error=shown(errors.sampling_error, 2))


def marker_place(fan: Fan, marker: float) -> str:
    """Writes the marker's place, such as x = 0.25, with enough digits to tell it from its neighbours."""
    x = fan.x[fan.place(marker)]
    if isinstance(fan.sets, Bootstrap) and fan.sets.table.columns[fan.sets.model.x[0]].is_date:
        return f"x = {date_text(float(x // 1))}"
    step = fan.x[1] - fan.x[0] or 1.0
    return f"x = {shown(round(x, 1 - math.floor(math.log10(step))), 12)}"


def statistic(value: float) -> str:
    """Writes a value with four digits, as the course writes 29/7 = 4.143, but with at least two decimals."""
    return shown(value, len(str(int(abs(value)))) + 2 if 100 <= abs(value) < LONGEST_INTEGER else 4)


def expectation_sum(distribution: Distribution, symbol: str, most_terms: int) -> Line:
    """Works out an expectation, as in E[X] = (3 + 4 + 5)/3 = 12/3 = 4. A long sum shows only its start."""
    values = distribution.values
    chances = distribution.probabilities
    count = len(distribution.values)

    def term(index: int) -> str:
        if chances is not None:
            return f"{factor(values[index])} × {shown(chances[index])}"
        return factor(values[index]) if index else shown(values[index])

    terms = map(term, range(count)) if count <= most_terms else (term(0), term(1), "…")
    working = " + ".join(terms)
    if chances is None:
        working = f"{{{working}|{count}}}"
        if count <= most_terms:
            working += f" = {{{shown(distribution.expectation * count)}|{count}}}"
    return Line(f"E[{symbol}] = {working} = {statistic(distribution.expectation)}", "result")
