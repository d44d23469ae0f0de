"""Words for typed equations and losses."""

from collections.abc import Callable, Sequence

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.data.times import counts_from_earliest, is_clock, origin_of
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.equations.laws import law_in
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.words.cells import clock_text, date_text, number_text
from costfit_gui.words.language import N_, _

LAW_TITLES = {
    "decay": N_("Exponential decay"),
    "power": N_("Power law"),
    "arrhenius": N_("Arrhenius, in °C"),
    "arrhenius-kelvin": N_("Arrhenius, in K"),
    "avrami": N_("Avrami"),
    "hall-petch": N_("Hall-Petch"),
    "saturation": N_("Saturation"),
    "transition": N_("Transition (tanh)"),
    "gaussian": N_("Gaussian peak"),
    "lorentzian": N_("Lorentzian peak"),
    "pseudo-voigt": N_("Pseudo-Voigt peak"),
    "two-peaks": N_("Two Gaussian peaks"),
    "damped": N_("Damped oscillation"),
}
ARRHENIUS = N_("{Q} is the activation energy, and {A} is the pre-exponential factor.")
PEAK = N_(
    "{x0} is the centre, {A} the height above the baseline {y0}, and {FWHM} the full width at half maximum."
)
LAW_MEANINGS = {
    "decay": N_("{y0} is the final level, {A} the distance from it at 0, and {tau} the time constant."),
    "power": N_("{n} is the exponent, and {A} is the value where the input is 1."),
    "arrhenius": ARRHENIUS,
    "arrhenius-kelvin": ARRHENIUS,
    "avrami": N_("{k} is the rate constant, and {n} is the Avrami exponent."),
    "hall-petch": N_("{sigma0} is the strength with very large grains, and {k} is the Hall-Petch slope."),
    "saturation": N_("{V} is the level that is approached, and half of it is reached at {K}."),
    "transition": N_(
        "{x0} is the middle of the transition, and {C} its half-width. The shelves are {A} − {B} and "
        "{A} + {B}."
    ),
    "gaussian": PEAK,
    "lorentzian": PEAK,
    "pseudo-voigt": N_(
        "{x0} is the centre, {A} the height above the baseline {y0}, {FWHM} the full width at half maximum, "
        "and {eta} the Lorentzian share."
    ),
    "two-peaks": N_(
        "{x1} and {x2} are the centres, {A1} and {A2} the heights above the baseline {y0}, and {FWHM1} and "
        "{FWHM2} the full widths at half maximum."
    ),
    "damped": N_(
        "{y0} is the resting level, {A} the amplitude at 0, {tau} the decay time, {omega} the angular "
        "frequency, and {phi} the phase in radians."
    ),
}
REFUSALS = {
    "no_equation": N_("Choose a law, or type an equation that uses column names and your own parameters."),
    "equation_without_input": N_(
        "The equation names no input. Write x for the input, or one of these columns: {known}. "
        "Write a product with *, as in k*x."
    ),
    "parameter_count": N_(
        "An equation needs 1 to {limit} parameters, and this one has {count}. "
        "Every name that is not a column is a parameter."
    ),
    "equation_words": N_(
        "“{column}” holds more than two words, so an equation cannot compute with it. Use another column."
    ),
    "equation_decides_inputs": N_("An equation’s inputs are the columns that it names: change the equation."),
    "equation_too_large": N_(
        "For an equation, rows × parameters may be at most {limit}: use fewer rows or fewer parameters."
    ),
    "name_is_parameter": N_("“{name}” is a parameter of the equation: rename the column or the parameter."),
    "not_assignments": N_("Write “{setting}” like a = 1, k = 2e-3."),
    "unknown_parameter": N_("“{setting}” names “{name}”, but the parameters are: {known}."),
    "all_held": N_("Every parameter is held, which leaves nothing to fit. Hold fewer parameters."),
    "equation_undefined": N_(
        "The equation has no value on these rows: {rows}. Change the equation, or exclude those rows."
    ),
    "guess_undefined": N_(
        "With this guess the equation has no value on these rows: {rows}. Change the guess, or clear it."
    ),
    "no_fit_found": N_(
        "The search found no parameters for which the equation stays finite: give a guess for them."
    ),
    "loss_without_f": N_("A loss must contain f, the prediction, as in (f - y)^4."),
    "loss_undefined": N_(
        "This loss has no value on {count} of the rows, near their best fit. Change the formula of the loss."
    ),
    "bad_sigma": N_(
        "An uncertainty must be above 0, but “{column}” is 0 or less on these rows: {rows}. "
        "Correct or exclude those rows."
    ),
    "not_positive": N_(
        "Relative error needs every y above 0, but “{column}” is 0 or less on these rows: {rows}. "
        "Use another loss, or exclude those rows."
    ),
    "equation_needs_scaling": N_(
        "This equation’s parameters are too large or too small for descent without scaling. Scale the inputs."
    ),
    "newton_needs_curvature": N_(
        "Newton’s method needs a curvature, and absolute error has none: choose another optimizer."
    ),
    "history_needs_steps": N_(
        "Only final values were given, so the number of steps is unknown. "
        "Set the step limit (--steps) to the number of steps that your program took."
    ),
    "history_needs_line": N_(
        "A history can be checked only for linear or logistic regression, and not for Newton’s method."
    ),
    "fold_without_minimum": N_(
        "There is no cross-validation, because J has no minimum when one of the folds is left out. "
        "Use a simpler model, or more rows."
    ),
}


def names_sentence(columns: Sequence[str], parameters: Sequence[str]) -> str:
    """Says which of an equation's names are columns, and which are parameters."""
    columns_text, parameters_text = (", ".join(map(isolated, each)) or "—" for each in (columns, parameters))
    return _("Columns: {columns}. Parameters: {parameters}.").format(
        columns=columns_text, parameters=parameters_text
    )


def law_sentence(table: Table, model: ModelSpec, spell: Callable[[str], str] = str) -> str:
    """Says what the parameters mean, under the equation's own names, if the equation is one of the laws."""
    inputs = tuple(table.columns[index].name for index in model.x)
    if not (model.equation and (law := law_in(model.equation, inputs))):
        return ""
    return _(LAW_MEANINGS[law.key]).format_map(
        {name: isolated(spell(own)) for name, own in law.names.items()}
    )


def time_sentences(table: Table, model: ModelSpec) -> list[str]:
    """Says from which moment the model counts each of its dates and times."""
    sentences, counted = [], times_among(table, model)
    for column in (table.columns[index] for index in model.columns):
        if column.is_date and column not in counted:
            text, first = (
                _("“{column}” is counted in days since 1970-01-01, so {date} is {days}."),
                origin_of(column, None) // 1,
            )
            sentences.append(
                text.format(column=isolated(column.name), date=date_text(first), days=int(first))
            )
    for column in counted:
        origin = origin_of(column, model.time_zero)
        if column.is_date:
            text, moment = _("“{column}” counts in days from {moment}."), date_text(origin)
        elif counts_from_earliest(column, model.time_zero) or is_clock(column):
            text, moment = _("“{column}” counts in seconds from {moment}."), clock_text(origin)
            if origin:
                text += " " + _("That is {seconds} in the table.")
        else:
            text, moment = _("“{column}” is taken as a duration, in seconds from its own zero."), ""
        sentences.append(
            text.format(column=isolated(column.name), moment=moment, seconds=number_text(origin))
        )
    return sentences


def times_among(table: Table, model: ModelSpec) -> list[Column]:
    inputs = [table.columns[index] for index in model.x] if model.kind.takes("time_zero") else []
    return [each for each in inputs if each.is_date or each.is_time]
