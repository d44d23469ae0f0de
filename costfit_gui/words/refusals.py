"""A sentence for each reason why the core refuses its input."""

from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.words import editing, study_refusals
from costfit_gui.words.language import N_, _
from costfit_gui.words.models import laws

SENTENCES = {
    "out_of_range": N_("“{setting}” must be between {low} and {high}."),
    "unknown_name": N_("“{setting}” cannot be “{name}”. It can be: {known}."),
    "not_a_range": N_("“{setting}” takes two numbers, the lower one first, such as -3, 3."),
    "not_a_number": N_("“{text}” is not a number. Write it like 0.01, 3e-7, 1/6 or 25%."),
    "not_whole": N_("“{text}” is not a whole number."),
    "empty_table": N_("The table is empty: type or paste numbers into it, or open a file."),
    "choose_columns": N_("A fit needs two columns of numbers, one for x and one for y."),
    "x_is_y": N_("“{column}” is both x and y: choose two different columns."),
    "no_complete_rows": N_(
        "No row in use has a number in every chosen column. Fill in the cells, or choose other columns."
    ),
    "no_numbers": N_("“{column}” has no numbers. Choose another column."),
    "text_column": N_(
        "“{column}” holds text such as “{example}”, but a column needs numbers or two classes."
    ),
    "unclear_dates": N_(
        "The dates in “{column}” could be day first or month first: choose the date order when you read "
        "the file (--date-order), or write them like 2024-03-31."
    ),
    "not_two_classes": N_(
        "A model of two classes needs exactly two different values in “{column}”, not {count}."
    ),
    "stray_class": N_(
        "A model of two classes needs exactly two different values in “{column}”, not {count}. "
        "The rarest is “{value}”, in row {row}."
    ),
    "class_count": N_(
        "A model of many classes needs {low} to {high} different values in “{column}”, not {count}. "
        "For two values, use logistic regression."
    ),
    "class_without_rows": N_(
        "No training row of the class “{label}” in “{column}” has a value in every chosen column. "
        "Fill in those rows, or exclude them."
    ),
    "too_many_weights": N_(
        "With these classes the model has {count} parameters, and the limit is {limit}: "
        "lower the degree or use fewer inputs."
    ),
    "too_many_scores": N_("Rows × classes may be at most {limit}: use fewer rows."),
    "unseen_class": N_(
        "There is no cross-validation, because all the rows of the class “{label}” are in one fold, so the "
        "other folds cannot learn it. Add rows of that class, or exclude it."
    ),
    "unknown_column": N_("There is no column “{column}”. The columns are: {known}."),
    "constant_input": N_(
        "“{column}” never varies, so the data cannot determine both its w and b: choose another x, or hold "
        "b at 0."
    ),
    "one_row": N_("One row cannot determine both w and b: add a row, or hold b at 0."),
    "no_parameters": N_(
        "Degree 0 with b held at 0 leaves nothing to fit: raise the degree, or do not hold b."
    ),
    "extreme_numbers": N_(
        "The numbers in “{column}” are too large or too small: use a unit that brings them "
        "between {low} and {high}."
    ),
    "extreme_terms": N_(
        "At degree {degree} the powers of x are too large or too small to compute with: "
        "lower the degree, or change the unit of x."
    ),
    "too_many_terms": N_(
        "This model has {count} terms, and the limit is {limit}: lower the degree or use fewer inputs."
    ),
    "too_many_values": N_("Rows × terms may be at most {limit}: lower the degree or use fewer inputs."),
    "too_many_steps": N_("A run of this model can record at most {limit} steps: lower “{setting}”."),
    "start_length": N_("“{setting}” needs a single number, or one for each of {names}, but has {given}."),
    "bad_start": N_("J is undefined or too large at this start: choose another start."),
    "newton_with_l1": N_(
        "Newton’s method needs a smooth J, but the L1 penalty has a sharp corner: choose another optimizer."
    ),
    "newton_with_network": N_("Newton’s method cannot train a network: choose another optimizer."),
    "mistake_with_network": N_("The mistake “{mistake}” is not offered for a network."),
    "bad_layers": N_(
        "“{setting}” needs 1 to {layers} whole numbers from 1 to {units}, one for each layer, such as 8, 8."
    ),
    "network_too_large": N_(
        "This network has {count} parameters, and the limit is {limit}: use fewer units or fewer inputs."
    ),
    "training_diverged": N_("The network diverged on some of the rows: use a smaller α."),
    "derived_with_network": N_(
        "“{name}” is not computed, because a single weight of a network has no meaning."
    ),
    "mistake_needs_b": N_(
        "The mistake “{mistake}” needs a model with exactly one b, which is not held at 0."
    ),
    "mistake_needs_log_loss": N_("The mistake “{mistake}” needs logistic regression with log loss."),
    "mistake_needs_rows": N_("The mistake “{mistake}” needs data."),
    "mistake_needs_plain": N_("The mistake “{mistake}” needs plain gradient descent."),
    "history_columns": N_(
        "The history has {count} columns of numbers, which do not fit this model’s {names}: "
        "check the inputs and the degree, or put a header such as step, J, w, b above the columns."
    ),
    "history_repeats": N_(
        "Every row of the history is the same. If your program stores an array that it then changes in "
        "place, store a copy, such as w.copy(). Print J as well."
    ),
    "history_needs_plain_model": N_(
        "Check my numbers does not work with softmax or an L1 penalty. "
        "Export the run as a script, and compare your program with that script."
    ),
    "history_has_b": N_(
        "The history has a b, but this model holds b at 0. Use the same model as your program."
    ),
    "history_too_long": N_(
        "The history goes past step {limit}, which is the limit for a history with so few rows. "
        "Give only its first part."
    ),
    "one_number": N_(
        "“{column}” has a number in only one row, which is too few to fit: choose another column."
    ),
    "formula_too_long": N_("A formula may have at most {limit} characters."),
    "formula_name": N_("The formula has the unknown name “{name}”. It may use: {known}."),
    "formula_symbol": N_("A formula cannot contain “{symbol}”."),
    "formula_square_brackets": N_("Square brackets hold a column’s name. Group terms with round brackets."),
    "formula_comma": N_(
        "A comma belongs only between the two values of min or max, as in max(x, 0). Write a decimal as 0.5."
    ),
    "formula_exponent": N_("Write a power of ten with no space, as in 3e-7, and a multiple of e as 3*e."),
    "formula_syntax": N_(
        "The formula is incomplete: check its brackets and operators. "
        "Put a function’s bracket directly after its name, as in 2*sin(x)^2."
    ),
    "formula_constant": N_("The formula must contain a variable, such as w."),
    "function_names": N_("A function can have one or two variables, but this one has: {names}."),
    "function_joined_names": N_("“{name}” would be read as one name. For a product, write {product}."),
    "formula_undefined": N_("The formula has no value in this range: change the formula or the range."),
    "too_many_derived": N_("There can be at most {limit} derived quantities."),
    "derived_name_taken": N_("The name “{name}” is taken: give this quantity another name."),
    "derived_undefined": N_("“{name}” has no value at these parameters. Check its formula."),
    "too_few_rows_to_fold": N_("Cross-validation needs at least three rows."),
    "group_count": N_(
        "Cross-validation by groups needs 2 to {limit} groups, and “{column}” has {count}. "
        "Choose another column."
    ),
    "too_many_folds": N_("So many folds would take too long on this table: use fewer folds."),
    "unseen_category": N_(
        "There is no cross-validation, because all the rows where “{column}” is “{label}” are in one fold, "
        "so the other folds cannot predict them. Take “{column}” out of the inputs, or leave those rows out."
    ),
    "undecided_fold": N_(
        "There is no cross-validation, because when one fold is left out, the other rows cannot determine "
        "every parameter. Use a simpler model, or more rows."
    ),
    "separable_fold": N_(
        "There is no cross-validation, because the classes are separable when one of the folds is left out. "
        "Add a penalty λ."
    ),
    "each_count": N_(
        "“{column}” has {count} different values, but Fit each group needs 1 to {limit}. "
        "Choose another column."
    ),
    "each_is_fitted": N_(
        "“{column}” is the x or the y of the fit, so it cannot also make the groups. Choose another column."
    ),
    "each_needs_parameters": N_("Fit each group needs a linear or logistic model, or an equation."),
    "group_without_rows": N_("No training row of this group has a number in every chosen column."),
    "group_of_one_class": N_("All the rows of this group are of one class."),
    "group_undecided": N_(
        "The rows of this group cannot determine every parameter. "
        "Add rows, hold a parameter, or fit a simpler model."
    ),
    "group_separable": N_("A boundary separates this group’s classes, so it needs a penalty λ."),
    "group_without_minimum": N_("With this loss, the group has no exact minimum."),
    "inverse_of_several": N_(
        "Finding x from y needs a model with one input. With several inputs, many different x give the same "
        "y."
    ),
    "inverse_of_words": N_("Finding x from y needs an input of numbers, but “{column}” holds words."),
    "inverse_target": N_("Finding x from y needs a y that is a number or has two classes."),
    "inverse_of_classes": N_(
        "For classes, give a probability between 0 and 1 as a level, and leave the readings empty."
    ),
    "reading_not_positive": N_("With relative error, every reading must be above 0."),
    "too_many_y_values": N_("To find x from y, give at most {limit} levels and samples in all."),
    **study_refusals.REFUSALS,
    **editing.REFUSALS,
    **laws.REFUSALS,
}
MOST_LISTED = 16


def listed(items: list[str] | tuple[str, ...]) -> str:
    return ", ".join(items[:MOST_LISTED]) + (", …" if len(items) > MOST_LISTED else "")


def refusal_sentence(code: str, details: dict[str, object]) -> str:
    return _(SENTENCES[code]).format(**{name: _spelled(value) for name, value in details.items()})


def _spelled(value: object) -> str:
    if isinstance(value, list | tuple):
        return listed([isolated(str(item)) for item in value])
    if isinstance(value, float):
        return shown(value)
    return f"{value:,}" if isinstance(value, int) else isolated(str(value))
