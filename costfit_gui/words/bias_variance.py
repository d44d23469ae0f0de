"""Words for the bias-variance workspace."""

from costfit_gui.words.language import N_

REFUSALS = {
    "x_range_order": N_("The range of x must end clearly above where it starts."),
    "truth_undefined": N_(
        "The true function has no usable value at x = {x}: change the function or the range of x."
    ),
    "bootstrap_rows": N_("Resampling needs between {low} and {high} usable rows, and the table has {count}."),
    "bootstrap_constant_input": N_("“{column}” never varies, so no curve can follow it: choose another x."),
    "too_many_sets": N_(
        "With {rows} rows and degrees up to {degree}, the limit is {limit} training sets: use fewer (--repeats)."
    ),
    "nothing_left_out": N_("Every training set drew every row, so none is left to test on: use more sets."),
    "list_too_long": N_("A list may have at most {limit} characters."),
    "list_empty": N_("Type some values, such as 3, 4, 5."),
    "list_item": N_("“{item}” is not a usable number. Write numbers like 2.5, 1/6 or 25%."),
    "probability_count": N_(
        "Each value needs one probability (values: {values}, probabilities: {probabilities})."
    ),
    "probability_negative": N_("A probability cannot be negative."),
    "probability_sum": N_("The probabilities add up to {total}, but they must add up to 1."),
}
