"""The words of each known mistake. Its worked lines and script follow from what it declares."""

from dataclasses import dataclass

from costfit_gui.words.language import N_, _


@dataclass(frozen=True)
class MistakeWords:
    """The title of a known mistake, and the advice and formulas that are shown for it."""

    title: str
    fix: str
    """This advice is for a student whose program makes the mistake in its update."""
    hint: str
    """This hint is for a student whose answer in a lesson makes the mistake."""
    slope: str = ""
    """If the mistake changes dL/dz, this is it in symbols, and `script_slopes` is it in NumPy."""
    script_slopes: str = ""


MISTAKE_WORDS = {
    "sequential": MistakeWords(
        N_("b uses the new w"),
        N_("Compute every derivative first, and only then update w and b."),
        N_("Your answer uses the new w in b’s slope. Compute both slopes before you change w or b."),
    ),
    "plus-sign": MistakeWords(
        N_("plus sign in the update"),
        N_("Subtract α times the derivative, and check that the error is f − y, not y − f."),
        N_("Your answer adds α times the slope. The update subtracts it, to go downhill."),
    ),
    "b-sign": MistakeWords(
        N_("flipped sign on ∂J/∂b"),
        N_("Use the same error, f − y, for ∂J/∂b as for ∂J/∂w, and subtract both."),
        N_("Your answer has the wrong sign on ∂J/∂b. The error is f − y in both slopes."),
    ),
    "no-average": MistakeWords(
        N_("1/m left out"),
        N_("Divide the sum over the rows by m in both derivatives."),
        N_("Your answer uses the sum over the rows. Divide that sum by m."),
    ),
    "double-gradient": MistakeWords(
        N_("gradient doubled"),
        N_("Take the extra factor of 2 out of the derivatives: the ½ in J cancels the 2 from the square."),
        N_("Your answer uses twice the slope. The 2 from the square cancels the ½."),
    ),
    "frozen-b": MistakeWords(
        N_("b never updated"),
        N_("Update b in every step as well, and check that the new value is stored."),
        N_("Your answer leaves b unchanged. Every step updates b too."),
    ),
    "no-sigmoid": MistakeWords(
        N_("sigmoid left out"),
        N_("Use f = 1 / (1 + e^−z), not z itself, in the derivatives."),
        N_("Your answer uses z as the prediction. Put z through the sigmoid first."),
        "(z − y)",
        "{z} - y",
    ),
    "wrong-log-loss": MistakeWords(
        N_("(1 − y) ln f in the loss"),
        N_("The error in the derivatives is f − y, not f − 1, which comes from (1 − y) ln f."),
        N_("Your answer uses ln f for every row. A row with y = 0 has the loss −ln(1 − f)."),
        "(f − 1)",
        "f - 1",
    ),
}


def wrong_label(mistake: str) -> str:
    return _("WRONG: {mistake}").format(mistake=_(MISTAKE_WORDS[mistake].title))
