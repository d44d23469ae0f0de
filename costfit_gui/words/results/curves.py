"""The names and tables of the curves against the degree, λ and the number of rows."""

from collections.abc import Sequence

from costfit_gui.core.digits import shown
from costfit_gui.core.models.kind import PathPoint
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.results.choosing import Candidate, SweptSetting, is_in_order
from costfit_gui.words.language import N_, _
from costfit_gui.words.results.scores import ROWSETS
from costfit_gui.words.sheets import Entry, Sheet, headings

SWEPT_NAMES: dict[SweptSetting, str] = {
    "degree": N_("degree"),
    "l2": N_("L2 penalty λ"),
    "l1": N_("L1 penalty λ₁"),
    "rows": N_("training rows"),
}
DIGITS = 6
NEARLY_EQUAL = 0.1
"""Validation errors within this share of each other often change places with another split of the rows."""


def validated_title(problem: Fit) -> str:
    return _(ROWSETS["validation" if len(problem.data.selection.validation) else "cross_validation"][0])


def error_name(problem: Fit) -> str:
    return _("log loss") if problem.data.spec.has_classes else "MSE"


def order_sentence(problem: Fit) -> str:
    """Says which rows each fit of a learning curve is given."""
    if is_in_order(problem.data.selection.training):
        return _("The rows are sorted, so they were shuffled first.")
    return _("Each fit takes the first training rows.")


def simpler_sentence(
    swept_setting: SweptSetting, found: Sequence[Candidate], in_use: float | None = None
) -> str:
    """Recommends the simplest model with nearly the least error. It is "" if that one has the least."""
    least = min(found, key=lambda each: each.validated)
    near = [each.value for each in found if each.validated <= (1 + NEARLY_EQUAL) * least.validated]
    simplest = min(near) if swept_setting == "degree" else max(near)
    if simplest == least.value:
        return ""
    if simplest == in_use:
        sentence = _("This is the simplest model whose error is within {share:.0%} of the least.")
        return sentence.format(share=NEARLY_EQUAL)
    sentence = _(
        "Prefer {setting} = {value}. It is simpler, and its error is within {share:.0%} of the least."
    )
    return sentence.format(setting=_(SWEPT_NAMES[swept_setting]), value=shown(simplest), share=NEARLY_EQUAL)


def _numbers(*values: float) -> tuple[Entry, ...]:
    return tuple(Entry(shown(value, DIGITS), is_number=True) for value in values)


def candidate_sheet(problem: Fit, swept_setting: SweptSetting, found: Sequence[Candidate]) -> Sheet:
    errors = (f"{each} {error_name(problem)}" for each in (_("Training"), validated_title(problem)))
    rows = (_numbers(each.value, each.training, each.validated) for each in found)
    return Sheet((headings(_(SWEPT_NAMES[swept_setting]), *errors), *rows))


def path_sheet(problem: Fit, swept_setting: SweptSetting, path: Sequence[PathPoint]) -> Sheet:
    rows = (_numbers(each.value, *each.weights) for each in path)
    return Sheet((headings(_(SWEPT_NAMES[swept_setting]), *problem.data.labels), *rows))
