"""The sentences for what Bias and variance refuses."""

from costfit_gui.words.language import N_

REFUSALS = {
    "truth_undefined": N_(
        "The true function has no usable value at x = {x}: change the function or the range of x."
    ),
    "bootstrap_rows": N_("Resampling needs between {low} and {high} usable rows, and the table has {count}."),
    "bootstrap_constant_input": N_(
        "“{column}” has the same value in every row, so no curve can be fitted: choose another x."
    ),
    "too_many_sets": N_(
        "With {rows} rows and degrees up to {degree}, the limit is {limit} training sets (--repeats)."
    ),
    "too_many_sets_for_equations": N_(
        "With {rows} rows and these equations, the limit is {limit} training sets (--repeats)."
    ),
    "too_many_equations": N_("At most {limit} equations can be compared."),
    "not_an_input": N_(
        "“{name}” is not one of the chosen inputs ({known}): choose it as x, or use another name."
    ),
    "study_equation_undefined": N_(
        "A fit of {equation} has no usable value at some x, so its error cannot be measured: "
        "change the equation or the range of x."
    ),
    "no_closed_form": N_(
        "The error can be shown by step only with squared error and a model that is linear in its "
        "parameters. Change the model, or use the exact fits."
    ),
    "study_diverges": N_(
        "With α = {alpha}, descent does not converge on some training sets: α must be below {limit}."
    ),
    "nothing_left_out": N_(
        "Every training set contains every row, so no row is left for testing: use more training sets."
    ),
    "list_too_long": N_("A list may have at most {limit} characters."),
    "list_empty": N_("Type some values, such as 3, 4, 5."),
    "list_value_too_large": N_("A value in a list may be at most {limit} in size."),
    "probability_count": N_(
        "Each value needs one probability (values: {values}, probabilities: {probabilities})."
    ),
    "probability_negative": N_("A probability cannot be negative."),
    "probability_sum": N_("The probabilities add up to {total}, but they must add up to 1."),
}
