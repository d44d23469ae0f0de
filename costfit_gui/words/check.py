"""Words for Check my numbers: the verdict, the fix, and how the history was read."""

import math
from collections.abc import Iterator

from costfit_gui.core.checking.finding import Cell, Finding
from costfit_gui.core.checking.history import COST, has_two_units
from costfit_gui.core.checking.judging import telling_factors
from costfit_gui.core.checking.suspects import OTHER_CONVENTION, Suspect
from costfit_gui.core.digits import shown
from costfit_gui.words.causes import BOTH_SLOPES, CAUSES, FACTORS, HALF_MEAN, LOG_LOSS, SCALINGS
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.refusals import listed
from costfit_gui.words.runs import fix_label, status_sentence

MOST_PARAMETERS_NAMED = 4


def fault_name(suspect: Suspect) -> str:
    is_other_order = suspect.causes == ("sequential",) and not suspect.can_be_run
    titles = [_(CAUSES[cause].title) for cause in suspect.causes]
    return _("parameters updated one after another") if is_other_order else " + ".join(titles)


def verdict_sentence(finding: Finding) -> str:
    if finding.outcome == "match":
        count = finding.rows_agreeing
        return ngettext(
            "Your numbers match the right run, in the {count} row that you gave.",
            "Your numbers match the right run, in all {count} rows.",
            count,
        ).format(count=f"{count:,}")
    if finding.first_difference is None:
        sentence = _(
            "What was read follows the right run, but these numbers change and were not understood: {labels}."
        )
        return sentence.format(labels=listed(finding.unused))
    sentence = {
        "fault": _("Your numbers first differ at step {step}, and one cause reproduces them all: {faults}."),
        "ambiguous": _(
            "Your numbers first differ at step {step}, and more than one explanation fits: {faults}."
        ),
        "unknown": _("Your numbers first differ at step {step}, and no known mistake reproduces them."),
    }[finding.outcome]
    if finding.culprit and finding.culprit.causes[1:]:
        sentence = _(
            "Your numbers first differ at step {step}, and two causes together reproduce them: {faults}."
        )
    if finding.outcome == "unknown" and (finding.has_untried_mistakes or finding.judgement.merit):
        sentence = _("Your numbers first differ at step {step}.")
    faults = [fault_name(suspect) for suspect in finding.suspects]
    if finding.right_stride:
        faults.append(_("a right run, recorded every {count} steps").format(count=finding.right_stride))
    if finding.right_alpha:
        faults.append(_("a right run with α = {alpha}").format(alpha=shown(finding.right_alpha)))
    sentence = sentence.format(step=f"{finding.first_difference:,}", faults="; ".join(faults))
    is_mistake = (
        not any(OTHER_CONVENTION in each.causes for each in finding.suspects) and not finding.right_alpha
    )
    return " ".join([sentence, *(_judgements(finding) if is_mistake else ())])


def _judgements(finding: Finding) -> Iterator[str]:
    """What is right, and how the rest is wrong."""
    judgement, names = finding.judgement, finding.problem.names
    if judgement.prints_rmse:
        yield _("Your J is the RMSE, the root of the mean squared error.")
    elif (cost := judgement.cost).is_right is not None:
        wrong = (
            _("Your J is not that of your own w and b.")
            if cost.factor is None
            else _("Your J is {factor} times the right one.")
        )
        yield (
            _("Your J is right for your own parameters.")
            if cost.is_right
            else wrong.format(factor=shown(cost.factor or 0))
        )
    if judgement.update:
        yield _("Your update is right.")
        return
    groups: dict[tuple[bool | None, float | None], list[str]] = {}
    for name, ratio in zip(names, judgement.steps, strict=False):
        groups.setdefault((ratio.is_right, ratio.factor), []).append(name)
    for (is_right, factor), some in list(groups.items())[:MOST_PARAMETERS_NAMED]:
        sentences: dict[float | None, str] = {
            None: _("The step in {names} is wrong, and not by one factor."),
            0: _("There is no step in {names}."),
            1: _("The step in {names} is right."),
        }
        if is_right is not None:
            sentence = sentences.get(factor, _("The step in {names} is {factor} times the right one."))
            yield sentence.format(names=listed(some), factor=shown(factor or 0))


def _explained_factors(finding: Finding) -> Iterator[str]:
    telling = telling_factors(finding.problem)
    for factor in dict.fromkeys(each.factor for each in (finding.judgement.cost, *finding.judgement.steps)):
        if factor not in (None, 1) and (names := [name for name in FACTORS if telling[name] == factor]):
            yield from (_(FACTORS[name]).format(factor=shown(factor or 0)) for name in names[:2])


def advice_sentence(finding: Finding) -> str:
    """What to do next. Empty if there is nothing to do."""
    if finding.culprit:
        return " ".join(_(CAUSES[cause].fix) for cause in finding.culprit.causes)
    if finding.unused:
        return _("Say what they are, or that they are to be left out.")
    if finding.right_alpha:
        return _("If your program has the α that is set here, it has that mistake. Otherwise set your own α.")
    if finding.outcome == "ambiguous":
        return _(
            "To tell them apart, print the step number, J, w and b, with more digits and for more steps."
        )
    if finding.outcome == "match":
        return " ".join(_about_a_match(finding))
    if explained := list(_explained_factors(finding)):
        return " ".join(explained)
    if finding.judgement.merit:
        return " ".join(_what_to_look_at(finding))
    if finding.has_untried_mistakes:
        return _("These rows are too far apart to try every known mistake: print the first steps as well.")
    if finding.alignment.has_all_parameters(finding.problem) and finding.history.row_count > 2:
        return _("First make sure that your program has the same data and model as the run here.")
    return _(
        "Print J, w and b for each of the first steps, so that the cost and the update can be judged apart."
    )


def _what_to_look_at(finding: Finding) -> Iterator[str]:
    judgement = finding.judgement
    if judgement.cost.is_right is False and not judgement.prints_rmse:
        yield _("Look at the lines that compute J.")
    if wrong := [
        name
        for name, each in zip(finding.problem.names, judgement.steps, strict=False)
        if each.is_right is False
    ]:
        yield _("Look at the derivative and the update of {names}.").format(names=listed(wrong))


def _about_a_match(finding: Finding) -> Iterator[str]:
    if finding.ending and finding.judgement.update and (verdict := finding.ending[1]).status != "converged":
        yield _("Your code is right.")
        yield status_sentence(*finding.ending)
        yield from [fix_label(verdict.fix) + "."] if verdict.fix else []
    if finding.suspects:
        sentence = _(
            "These numbers would be the same with this mistake, so they cannot rule it out: {faults}."
        )
        yield sentence.format(faults="; ".join(map(fault_name, finding.suspects)))


def fix_lines(finding: Finding) -> list[str]:
    """In NumPy, for one input."""
    if finding.culprit:
        return list(dict.fromkeys(filter(None, (CAUSES[cause].code for cause in finding.culprit.causes))))
    judgement, loss = finding.judgement, finding.problem.data.loss
    if (
        finding.outcome != "unknown"
        or not judgement.merit
        or not (loss.is_likelihood or loss.is_quadratic)
        or loss.scale != 1
    ):
        return []
    is_cost_wrong = judgement.cost.is_right is False and not judgement.prints_rmse
    return [LOG_LOSS if loss.is_likelihood else HALF_MEAN] * is_cost_wrong + [BOTH_SLOPES] * (
        judgement.update is False
    )


def inferred_sentence(finding: Finding) -> str:
    inferred, parts = finding.inferred, []
    if inferred.alpha:
        parts.append(f"α = {shown(inferred.alpha)}")
    if inferred.start:
        parts.append(
            _("the start ({values})").format(values=listed([shown(each) for each in inferred.start]))
        )
    if scaling := inferred.scaling:
        parts.append(
            (_("{scaling}, of y too") if scaling.has_y else "{scaling}").format(
                scaling=_(SCALINGS[scaling.way])
            )
        )
    sentence = _("Inferred from your numbers: {settings}.").format(settings="; ".join(parts)) if parts else ""
    return sentence + f" {_('If your α is another, your steps are off by that factor.')}" * bool(
        inferred.alpha
    )


def taken_as(finding: Finding) -> dict[str, tuple[str, str]]:
    """By each column's label: its role, and the name of what it was taken as."""
    history, problem = finding.history, finding.problem
    taken = {history.step_label: ("step", _("step"))} if history.step_label else {}
    for quantity, series in finding.alignment.layout.items():
        name = (*problem.names, "J")[quantity]
        taken[series.label] = "cost" if quantity == COST else "bias" if name == "b" else "weight", name
    return (
        taken
        | dict.fromkeys(history.asides, ("aside", _("left out")))
        | dict.fromkeys(finding.unused, ("", "?"))
    )


def reading_notes(finding: Finding) -> list[str]:
    """What was assumed in order to line the history up with the run."""
    alignment, timing, ending = finding.alignment, finding.alignment.timing, finding.ending
    has_scaled_parameters = has_two_units(finding.problem) and set(alignment.layout) != {COST}
    columns = [f"{label} → {name}" for label, (_role, name) in taken_as(finding).items()]
    has_converged = finding.outcome == "match" and ending and ending[1].status == "converged"
    notes = [
        (True, _("Read as: {columns}.").format(columns=listed(columns))),
        (timing.stride > 1, _("Your rows were read as {count} steps apart.").format(count=timing.stride)),
        (
            finding.first_step > 0,
            _("Your first row was read as step {step}, where step 0 is the start.").format(
                step=f"{finding.first_step:,}"
            ),
        ),
        (timing.cost_lag > 0, _("In each row, J is from before the update, and w and b are from after it.")),
        (
            has_scaled_parameters and alignment.in_data_units,
            _("Your w and b were read in the data’s own units."),
        ),
        (not alignment.in_data_units, _("Your w and b were read as those of the scaled inputs.")),
        (finding.is_rough, _("Not every digit agrees, but rounding on the way is enough to explain that.")),
        (
            has_converged,
            _("With these settings, the run converges by step {step}.").format(
                step=f"{ending[0].steps if ending else 0:,}"
            ),
        ),
    ]
    return [note for applies, note in notes if applies]


def side_by_side(finding: Finding) -> tuple[list[str], list[list[str]]]:
    """The headers and the rows of a table of the first row that differs, or else of the last."""
    headers = [_("Quantity"), _("Step"), _("Yours"), _("Right")]
    headers += [_("Reproduced")] * (finding.culprit is not None)
    rows = [
        [
            cell.name,
            f"{cell.step:,}",
            ("≠ " if cell.differs else "") + _number(cell.yours, cell),
            *(_number(value, cell) for value in (cell.right, cell.wrong) if value is not None),
        ]
        for cell in finding.cells
    ]
    return headers, rows


def _number(value: float, cell: Cell) -> str:
    """With the usual digits, or as many more as it takes to see a difference."""
    if not math.isfinite(value):
        return _("not a finite number")
    counts = (None, *range(6, 17)) if cell.differs else ()
    return shown(value, next((n for n in counts if shown(cell.yours, n) != shown(cell.right, n)), None))
