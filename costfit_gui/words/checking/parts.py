"""What Check my numbers says of a program's two parts, J and the update."""

from collections.abc import Iterator

from costfit_gui.core.checking.candidates import OTHER_CONVENTION, CandidateProgram
from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.checking.history import COST
from costfit_gui.core.checking.row_tests import PartVerdicts, telling_factors
from costfit_gui.core.digits import shown
from costfit_gui.core.models.problem import Fit
from costfit_gui.words.checking.causes import (
    BEFORE_THE_COST,
    CAUSES,
    COST_FIXES,
    FACTORS,
    HALF_MEAN,
    LOG_LOSS,
    MEAN,
    OTHER_DESCENTS,
)
from costfit_gui.words.language import _
from costfit_gui.words.refusals import listed

MOST_PARAMETERS_NAMED = 4


def part_sentences(finding: Finding) -> Iterator[str]:
    """Says which of J and the update is right, which is shown to be wrong, and what cannot be told."""
    part_verdicts = finding.part_verdicts
    if finding.right_alpha or any(OTHER_CONVENTION in each.causes for each in finding.candidates):
        return
    yield from _about_the_cost(part_verdicts)
    yield from _about_the_update(part_verdicts, finding.problem.names)
    if finding.outcome != "unknown":
        return
    if finding.columns_agreeing and not part_verdicts.update:
        yield _("These columns match the right run in every row: {names}.").format(
            names=listed(finding.columns_agreeing)
        )
    has_cost = COST in finding.alignment.layout
    if has_cost and part_verdicts.cost.is_right is None and not part_verdicts.prints_rmse:
        yield _("These numbers cannot tell whether your J is right.")
    if part_verdicts.update is None and not part_verdicts.other_descent:
        yield _("These numbers cannot tell whether your update is right.")


def _about_the_cost(part_verdicts: PartVerdicts) -> Iterator[str]:
    cost = part_verdicts.cost
    if part_verdicts.prints_rmse:
        yield _("Your J is the RMSE, the root of the mean squared error.")
    elif cost.is_right:
        yield _("Your J is right for your own parameters.")
    elif cost.is_right is False and cost.factor is None:
        yield _("Your J does not match your own w and b.")
    elif cost.is_right is False:
        yield _("Your J is {factor} times the right one.").format(factor=shown(cost.factor or 0))


def _about_the_update(part_verdicts: PartVerdicts, names: tuple[str, ...]) -> Iterator[str]:
    if part_verdicts.update:
        yield _("Your update is right.")
        return
    if part_verdicts.other_descent:
        yield _(OTHER_DESCENTS[part_verdicts.other_descent])
        return
    groups: dict[tuple[bool | None, float | None], list[str]] = {}
    for name, ratio in zip(names, part_verdicts.steps, strict=False):
        groups.setdefault((ratio.is_right, ratio.factor), []).append(name)
    for (is_right, factor), some in list(groups.items())[:MOST_PARAMETERS_NAMED]:
        sentences: dict[float | None, str] = {
            None: _("The step in {names} is wrong, and not by a constant factor."),
            0: _("There is no step in {names}."),
            1: _("The step in {names} is right."),
        }
        if is_right is not None:
            sentence = sentences.get(factor, _("The step in {names} is {factor} times the right one."))
            yield sentence.format(names=listed(some), factor=shown(factor or 0))


def fixes(faulty_program: CandidateProgram, problem: Fit) -> Iterator[tuple[str, list[str]]]:
    """Yields what to change, in words and in NumPy. Each cause is mended only in the parts that have it."""
    for program in faulty_program.singles or (faulty_program,):
        (cause,) = program.causes
        if not program.has_right_cost:
            yield _(COST_FIXES[cause]), [BEFORE_THE_COST.get(cause, ""), cost_line(problem)]
        if not program.has_right_update or cause == OTHER_CONVENTION:
            yield _(CAUSES[cause].fix), [CAUSES[cause].code]


def cost_line(problem: Fit) -> str:
    """Returns the right J in NumPy, or "" if there is a penalty or a loss other than squared or log loss."""
    loss = problem.data.loss
    if problem.data.rows.penalty or not (loss.is_likelihood or loss.is_quadratic):
        return ""
    return LOG_LOSS if loss.is_likelihood else HALF_MEAN if loss.scale == 1 else MEAN


def advice_without_a_cause(finding: Finding) -> list[str]:
    """Returns advice for when no known mistake fits. It blames a part only if that is shown to be wrong."""
    return [*_explained_factors(finding)] or [*_what_to_look_at(finding)] or [*_what_to_give(finding)]


def _explained_factors(finding: Finding) -> Iterator[str]:
    telling = telling_factors(finding.problem)
    ratios = finding.part_verdicts.cost, *finding.part_verdicts.steps
    for factor in dict.fromkeys(each.factor for each in ratios if each.is_right is False):
        names = [name for name in FACTORS if telling[name] == factor]
        yield from (_(FACTORS[name]).format(factor=shown(factor or 0)) for name in names[:2])


def _what_to_look_at(finding: Finding) -> Iterator[str]:
    part_verdicts = finding.part_verdicts
    if part_verdicts.cost.is_right is False:
        yield _("Look at the lines that compute J.")
    steps = zip(finding.problem.names, part_verdicts.steps, strict=False)
    if wrong := [name for name, each in steps if each.is_right is False]:
        yield _("Look at the derivative and the update of {names}.").format(names=listed(wrong))
        yield _("If your program has batches or another optimizer, choose the same here first.")


def _what_to_give(finding: Finding) -> Iterator[str]:
    """Says what would let the check tell more, when nothing is shown to be wrong."""
    history, part_verdicts = finding.history, finding.part_verdicts
    if part_verdicts.other_descent or (part_verdicts.update and part_verdicts.prints_rmse):
        return
    if finding.has_untried_mistakes:
        yield _("These rows are too far apart to try every known mistake: print the first steps as well.")
        return
    if not (part_verdicts.update or part_verdicts.cost.is_right or part_verdicts.prints_rmse):
        yield _("First make sure that your program has the same data and model as the run here.")
    has_single_steps = (
        history.labels is not None and history.row_count > 2 and history.labels[1] - history.labels[0] == 1
    )
    if not (has_single_steps and len(finding.alignment.layout) > len(finding.problem.names)):
        yield _(
            "Print the step number, J, w and b for each of the first steps, so that J and the update can be "
            "checked separately."
        )
