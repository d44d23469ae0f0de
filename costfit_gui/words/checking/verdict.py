"""Words for Check my numbers: the verdict, the fix, and how the history was read."""

import math
from collections.abc import Iterator

from costfit_gui.core.checking.candidates import CandidateProgram
from costfit_gui.core.checking.finding import Cell, Finding
from costfit_gui.core.checking.history import COST, has_two_units
from costfit_gui.core.checking.inference import digits_of
from costfit_gui.core.checking.scalings import Scaling
from costfit_gui.core.digits import shown
from costfit_gui.words.checking.causes import BOTH_SLOPES, CAUSES, SCALINGS, WITH_SEVERAL_INPUTS
from costfit_gui.words.checking.parts import advice_without_a_cause, cost_line, fixes, part_sentences
from costfit_gui.words.language import _, ngettext
from costfit_gui.words.refusals import listed
from costfit_gui.words.runs.verdicts import fix_label, status_sentence


def fault_name(candidate: CandidateProgram) -> str:
    is_other_order = candidate.causes == ("sequential",) and not candidate.can_be_run
    titles = [_(CAUSES[cause].title) for cause in candidate.causes]
    return _("parameters updated one after another") if is_other_order else " + ".join(titles)


def verdict_sentence(finding: Finding) -> str:
    """Says whether the student's numbers match the right run, and where and why they differ.

    An inferred α comes first, because steps that are all too long look just like a larger α.
    """
    sentences = []
    if alpha := finding.inferred.alpha:
        question = _(
            "α = {alpha} was inferred from your numbers. Which α did you type? The rest of this check is "
            "valid only if you typed the same α."
        )
        sentences.append(question.format(alpha=shown(alpha, digits_of(alpha))))
    if "intercept" in finding.inferred.model:
        sentences.append(_("Your numbers were compared with a model that has no b."))
    if finding.outcome == "match":
        count = finding.rows_agreeing
        match = ngettext(
            "Your numbers match the right run, in the {count} row that you gave.",
            "Your numbers match the right run, in all {count} rows.",
            count,
        )
        sentences.append(match.format(count=f"{count:,}"))
    elif finding.first_difference is not None:
        sentences += [_difference_sentence(finding), *part_sentences(finding)]
    elif finding.unused:
        sentence = _(
            "The numbers that were read match the right run, but these columns change and were not "
            "understood: {labels}."
        )
        sentences.append(sentence.format(labels=listed(finding.unused)))
    else:
        sentences.append(_("The numbers that change match the right run."))
    if repeated := finding.history.repeated:
        sentence = _("These columns are the same in every row, so they were left out: {labels}.")
        sentences.append(sentence.format(labels=listed(repeated)))
    return " ".join(sentences)


def _difference_sentence(finding: Finding) -> str:
    sentence = {
        "fault": _("Your numbers first differ at step {step}, and one cause reproduces them all: {faults}."),
        "ambiguous": _(
            "Your numbers first differ at step {step}, and more than one explanation fits: {faults}."
        ),
        "unknown": _("Your numbers first differ at step {step}, and no known mistake reproduces them."),
    }[finding.outcome]
    if finding.faulty_program and finding.faulty_program.causes[1:]:
        sentence = _(
            "Your numbers first differ at step {step}, and two causes together reproduce them: {faults}."
        )
    if finding.outcome == "unknown" and (finding.has_untried_mistakes or finding.part_verdicts.merit):
        sentence = _("Your numbers first differ at step {step}.")
    faults = [fault_name(candidate) for candidate in finding.candidates]
    if finding.right_stride:
        faults.append(_("a right run, recorded every {count} steps").format(count=finding.right_stride))
    if finding.right_alpha:
        faults.append(_("a right run with α = {alpha}").format(alpha=shown(finding.right_alpha)))
    step = min(cell.label for cell in finding.cells if cell.differs)
    return sentence.format(step=f"{step:,}", faults="; ".join(faults))


def advice_sentence(finding: Finding) -> str:
    """Says what the student should do next, or returns "" if there is nothing to do."""
    sentences = []
    if finding.inferred.alpha and finding.part_verdicts.update:
        sentences.append(
            _(
                "If you typed another α, your steps are too long or too short by a constant factor: look "
                "for a missing 1/m or an extra 2."
            )
        )
    if finding.history.repeated:
        sentences.append(
            _(
                "If your program stores an array that it then changes in place, "
                "store a copy, such as w.copy()."
            )
        )
    if "intercept" in finding.inferred.model:
        sentences.append(_("If your model is meant to have a b, your program never updates it."))
    return " ".join([*sentences, *_next_steps(finding)])


def _next_steps(finding: Finding) -> Iterator[str]:
    if finding.faulty_program:
        yield from dict.fromkeys(words for words, _lines in fixes(finding.faulty_program, finding.problem))
        if finding.may_have_no_b:
            yield _(
                "If your model has no b on purpose, this is not a mistake: hold b at 0 here (--no-intercept)."
            )
    elif finding.unused:
        yield _("Choose what each of those columns holds, or mark it as left out.")
    elif finding.right_alpha:
        yield _("Which α did you type? If it is the one that is set here, your program has that mistake.")
    elif finding.candidates and finding.outcome == "ambiguous":
        yield _(
            "To find the real cause, print the step number, J, w and b, with more digits and for more steps."
        )
    elif finding.outcome == "match":
        yield from _about_a_match(finding)
    elif finding.outcome == "unknown":
        yield from advice_without_a_cause(finding)


def _about_a_match(finding: Finding) -> Iterator[str]:
    if finding.ending and finding.part_verdicts.update and finding.ending[1].status != "converged":
        trace, verdict = finding.ending
        if finding.inferred.alpha:
            yield _("If you typed that α, your code is right.")
        else:
            yield _("Your code is right.")
        yield status_sentence(trace, verdict)
        if verdict.fix:
            yield fix_label(verdict.fix) + "."
    if finding.candidates:
        sentence = _("The following would give the same numbers, so they cannot rule it out: {faults}.")
        yield sentence.format(faults="; ".join(map(fault_name, finding.candidates)))


def fix_lines(finding: Finding) -> list[str]:
    """Returns the corrected lines of NumPy."""
    part_verdicts, problem, loss = finding.part_verdicts, finding.problem, finding.problem.data.loss
    lines = []
    if finding.faulty_program:
        lines = [line for _words, some in fixes(finding.faulty_program, problem) for line in some]
    elif finding.outcome == "unknown" and (loss.is_likelihood or loss.is_quadratic) and loss.scale == 1:
        lines = [cost_line(problem)] if part_verdicts.cost.is_right is False else []
        lines += [BOTH_SLOPES] if part_verdicts.update is False else []
    for one, several in WITH_SEVERAL_INPUTS.items() if len(problem.data.labels) > 1 else ():
        lines = [each.replace(one, several) for each in lines]
    return list(dict.fromkeys(filter(None, lines)))


def scaling_name(scaling: Scaling) -> str:
    name = _(SCALINGS[scaling.way])
    return _("{scaling}, of y too").format(scaling=name) if scaling.has_y else name


def inferred_sentence(finding: Finding) -> str:
    inferred, parts = finding.inferred, []
    if inferred.alpha:
        parts.append(f"α = {shown(inferred.alpha, digits_of(inferred.alpha))}")
    if inferred.start:
        parts.append(
            _("the start ({values})").format(values=listed([shown(each) for each in inferred.start]))
        )
    if inferred.scaling:
        parts.append(scaling_name(inferred.scaling))
    if "half" in inferred.model:
        parts.append(_("J with the ½") if inferred.model["half"] else _("J without the ½"))
    if "intercept" in inferred.model:
        parts.append(_("a model with no b"))
    return _("Inferred from your numbers: {settings}.").format(settings="; ".join(parts)) if parts else ""


def taken_as(finding: Finding) -> dict[str, tuple[str, str]]:
    """Maps each column's label to its role, and to the name of the quantity that it was taken as."""
    history, problem = finding.history, finding.problem
    taken = {history.step_label: ("step", _("step"))} if history.step_label else {}
    for quantity, series in finding.alignment.layout.items():
        name = (*problem.names, "J")[quantity]
        taken[series.label] = "cost" if quantity == COST else "bias" if name == "b" else "weight", name
    return (
        taken
        | dict.fromkeys([*history.asides, *history.repeated], ("aside", _("left out")))
        | dict.fromkeys(finding.unused, ("", "?"))
    )


def reading_notes(finding: Finding) -> list[str]:
    """Says what was assumed in order to line the history up with the run."""
    alignment, timing, ending = finding.alignment, finding.alignment.timing, finding.ending
    columns = [f"{label} → {name}" for label, (_role, name) in taken_as(finding).items()]
    notes = [_("Read as: {columns}.").format(columns=listed(columns))]
    if timing.stride > 1:
        notes.append(_("Your rows were read as {count} steps apart.").format(count=timing.stride))
    if first_row := _first_row_note(finding):
        notes.append(first_row)
    if timing.cost_lag > 0:
        notes.append(_("In each row, J is from before the update, and w and b are from after it."))
    elif timing.cost_lag < 0:
        notes.append(_("In each row, w and b are from before the update, and J is from after it."))
    if not alignment.in_data_units:
        notes.append(_("Your w and b were read as those of the scaled inputs."))
    elif has_two_units(finding.problem) and set(alignment.layout) != {COST}:
        notes.append(_("Your w and b were read in the data’s own units."))
    if finding.is_rough:
        notes.append(
            _("Not every digit agrees, but rounding during the calculation explains the difference.")
        )
    if finding.outcome == "match" and ending and ending[1].status == "converged":
        sentence = _("With these settings, the run converges by step {step}.")
        notes.append(sentence.format(step=f"{ending[0].steps:,}"))
    return notes


def _first_row_note(finding: Finding) -> str:
    """Says how many updates the first row was taken to follow, if its own step number does not tell."""
    labels, count = finding.history.labels, finding.first_step
    if labels is None:
        sentence = _("Your first row was read as step {step}, where step 0 is the start.")
        return sentence.format(step=f"{count:,}") if count else ""
    if labels[0] == count:
        return ""
    sentence = ngettext(
        "Your step {step} was read as coming after {count} update.",
        "Your step {step} was read as coming after {count} updates.",
        count,
    )
    sentence = sentence if count else _("Your step {step} was read as the start.")
    return sentence.format(step=f"{labels[0]:,}", count=f"{count:,}")


def side_by_side(finding: Finding) -> tuple[list[str], list[list[str]]]:
    """Returns the headers and rows of a table that compares the first differing row, or else the last row."""
    headers = [_("Quantity"), _("Step"), _("Yours"), _("Right")]
    headers += [_("Reproduced")] if finding.faulty_program is not None else []
    rows = [
        [
            cell.name,
            f"{cell.label:,}",
            ("≠ " if cell.differs else "") + _number(cell.yours, cell),
            *(_number(value, cell) for value in (cell.right, cell.wrong) if value is not None),
        ]
        for cell in finding.cells
    ]
    return headers, rows


def _number(value: float, cell: Cell) -> str:
    """Writes a value with the usual digits, or as many more as it takes to see the cell's difference."""
    if not math.isfinite(value):
        return _("not a finite number")
    counts = (None, *range(6, 17)) if cell.differs else ()
    return shown(value, next((n for n in counts if shown(cell.yours, n) != shown(cell.right, n)), None))
