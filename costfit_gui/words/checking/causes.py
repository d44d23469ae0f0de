"""The title and fix of each cause that Check my numbers can name, and what each common wrong factor means."""

from typing import NamedTuple

from costfit_gui.core.checking.candidates import COST_CONVENTION, NO_STEP, OTHER_CONVENTION
from costfit_gui.words.language import N_
from costfit_gui.words.mistakes import MISTAKE_WORDS


class Cause(NamedTuple):
    """The name of a cause of wrong numbers, and how to fix it in words and in code."""

    title: str
    fix: str
    """This advice is for a program whose update has the fault. `COST_FIXES` has that for a fault in J."""
    code: str
    """This is the fix as a line of NumPy."""


BOTH_SLOPES = "dw, db = np.mean((f - y) * x), np.mean(f - y)"
UPDATE = "w, b = w - alpha * dw, b - alpha * db"
HALF_MEAN = "J = np.sum((f - y) ** 2) / (2 * m)"
MEAN = "J = np.sum((f - y) ** 2) / m"
LOG_LOSS = "J = -np.mean(y * np.log(f) + (1 - y) * np.log(1 - f))"
SIGMOID = "f = 1 / (1 + np.exp(-(w * x + b)))"
SAME_SHAPES = "f, y = f.ravel(), y.ravel()"
WITH_SEVERAL_INPUTS = {
    "np.mean((f - y) * x)": "X.T @ (f - y) / m",
    "w * x + b": "X @ w + b",
    "np.zeros(2,": "np.zeros(X.shape[1] + 1,",
}
"""With several inputs, X has a column for each, and these parts of a line take another form."""
_CODE = {
    "sequential": UPDATE,
    "plus-sign": UPDATE,
    "frozen-b": UPDATE,
    "no-sigmoid": SIGMOID,
}
CAUSES = {
    name: Cause(words.title, words.fix, _CODE.get(name, BOTH_SLOPES)) for name, words in MISTAKE_WORDS.items()
} | {
    OTHER_CONVENTION: Cause(
        N_("the other convention for the ½"),
        N_(
            "This is not a mistake. One J divides by 2m and the other by m: switch the convention here "
            "(--no-half) or in your program."
        ),
        "",
    ),
    COST_CONVENTION: Cause(N_("J and its gradient in different conventions"), "", ""),
    NO_STEP.name: Cause(
        N_("every step multiplied by 0"),
        N_(
            "With integers, 1/m is 0 in C, Java and Python 2. "
            "Divide the sum by m instead, and store the new w and b."
        ),
        BOTH_SLOPES,
    ),
    "stale-gradient": Cause(
        N_("the gradient of the start used in every step"),
        N_("Compute f inside the loop, from the present w and b."),
        "for step in range(steps): f = w * x + b; ...",
    ),
    "broadcast": Cause(
        N_("an (m, 1) array minus an (m,) array"),
        N_(
            "With these shapes, f − y is an m × m table that pairs every f with every y. "
            "Give f and y the same shape."
        ),
        SAME_SHAPES,
    ),
    "missing-x": Cause(
        N_("x left out of ∂J/∂w"), N_("Multiply each row’s error by its x."), "dw = np.mean((f - y) * x)"
    ),
    "not-reset": Cause(
        N_("the gradient’s sums never reset"),
        N_("Start the sums from 0 in every step. In PyTorch, call zero_grad()."),
        BOTH_SLOPES,
    ),
    "skipped-row": Cause(
        N_("a row left out of the sum"),
        N_("Let the loop go over all m rows, from the first to the last."),
        "for i in range(len(y)): ...",
    ),
    "penalised-b": Cause(
        N_("b penalised too"),
        N_("Apply the penalty only to w, not to b."),
        "dw, db = np.mean((f - y) * x) + lam / m * w, np.mean(f - y)",
    ),
    "row-by-row": Cause(
        N_("an update after each row"),
        N_("That is stochastic descent. For batch descent, sum over all the rows first, and update once."),
        BOTH_SLOPES,
    ),
    "integer-parameters": Cause(
        N_("parameters stored as whole numbers"),
        N_("An array of integers cuts off every fraction. Start from floats."),
        "theta = np.zeros(2, dtype=float)",
    ),
}
COST_FIXES = {
    COST_CONVENTION: N_(
        "Your J and your gradient use different conventions, which differ by a factor of 2. "
        "Use 1/2m for both, or 1/m for both."
    ),
    "no-average": N_("Divide the sum over the rows by m in J."),
    "no-sigmoid": N_("Use f = 1 / (1 + e^−z), not z itself, in J."),
    "wrong-log-loss": N_("The second term of the loss is (1 − y) ln(1 − f), not (1 − y) ln f."),
    "broadcast": CAUSES["broadcast"].fix,
    "skipped-row": N_("Let the sum in J go over all m rows, from the first to the last."),
    "penalised-b": N_("In J, apply the penalty only to w, not to b."),
}
BEFORE_THE_COST = {"no-sigmoid": SIGMOID, "broadcast": SAME_SHAPES}
"""For these causes, this line must come before the right line for J."""

FACTORS = {
    "m": N_("{factor} is m, the number of rows: a sum was not divided by m."),
    "1/m": N_("{factor} is 1/m: something was divided by m twice."),
    "m²": N_("{factor} is m²: 1/2*m multiplies by m. Write 1/(2*m)."),
    "2m": N_("{factor} is 2m: the sum was not divided by 2m."),
    "m/2": N_("{factor} is m/2: the sum was divided by 2 in place of m."),
    "m/n": N_("{factor} is the number of rows over the number of columns: m must count the rows."),
    "-1": N_("{factor} means that a minus sign is missing, or that there is an extra one."),
    "2": N_("{factor} means that a ½ is missing, or that there is an extra 2."),
    "1/2": N_("{factor} means that there is an extra ½."),
    "1/ln 10": N_("{factor} is 1/ln 10: use the natural logarithm, np.log or LN, not the one to base 10."),
    "1/ln 2": N_("{factor} is 1/ln 2: use the natural logarithm, np.log or LN, not the one to base 2."),
}
OTHER_DESCENTS = {
    "changing-alpha": N_("Each step goes straight downhill, but with an α that changes."),
    "momentum": N_(
        "Your steps match descent with momentum. If you meant to use momentum, choose it here too."
    ),
    "penalty": N_(
        "Your steps match a J with a penalty on w. If you meant to use a penalty, set the same λ here."
    ),
}
SCALINGS = {
    "none": N_("no scaling"),
    "zscore": N_("z-scores"),
    "zscore-sample": N_("z-scores over m − 1"),
    "min-max": N_("min-max scaling"),
    "mean-normalisation": N_("mean normalisation"),
    "max": N_("division by the largest value"),
}
