"""Words for Check my numbers: the verdict, the fix, and how the history was read."""

import math

from costfit_gui.core.checking.comparison import Cell, Finding
from costfit_gui.core.checking.history import COST
from costfit_gui.core.checking.suspects import COST_CONVENTION, OTHER_CONVENTION, Suspect
from costfit_gui.core.descent.mistakes import NO_MISTAKE
from costfit_gui.core.digits import shown
from costfit_gui.core.models.problem import Fit
from costfit_gui.words.language import N_, _, ngettext
from costfit_gui.words.mistakes import MISTAKE_WORDS

CONVENTIONS = {
    OTHER_CONVENTION: (
        N_("the other convention for the ½"),
        N_(
            "That is no mistake, but one of you divides by 2m and the other by m: switch the convention here "
            "(--no-half) or in your program."
        ),
    ),
    COST_CONVENTION: (
        N_("J and its gradient in different conventions"),
        N_(
            "Your updates are right, but your J is off by a factor of 2: use 1/2m or 1/m "
            "in both J and its gradient."
        ),
    ),
}
FAULTS = {name: (words.title, words.fix) for name, words in MISTAKE_WORDS.items()} | CONVENTIONS
"""The name of each, and its fix."""


def fault_name(suspect: Suspect) -> str:
    if suspect.update.turns and not suspect.can_be_run:
        return _("parameters updated one after another")
    return _(FAULTS[str(suspect.fault)][0])


def verdict_sentence(finding: Finding) -> str:
    if finding.outcome == "match":
        count = finding.rows_agreeing
        return ngettext(
            "Your numbers match the right run, in the {count} row that you gave.",
            "Your numbers match the right run, in all {count} rows.",
            count,
        ).format(count=f"{count:,}")
    sentence = {
        "fault": _("Your numbers first differ at step {step}, and one cause reproduces them all: {faults}."),
        "ambiguous": _(
            "Your numbers first differ at step {step}, and more than one explanation fits: {faults}."
        ),
        "unknown": _("Your numbers first differ at step {step}, and no known mistake reproduces them."),
    }[finding.outcome]
    if finding.has_untried_mistakes:
        sentence = _("Your numbers first differ at step {step}.")
    faults = [fault_name(suspect) for suspect in finding.suspects]
    if finding.right_stride:
        faults.append(_("a right run, recorded every {count} steps").format(count=finding.right_stride))
    return sentence.format(step=f"{finding.first_difference:,}", faults="; ".join(faults))


def advice_sentence(finding: Finding) -> str:
    """What to do next. Empty if there is nothing to do."""
    if finding.culprit and finding.culprit.fault:
        return _(FAULTS[finding.culprit.fault][1])
    if finding.outcome == "ambiguous":
        return _(
            "To tell them apart, print the step number, J, w and b, with more digits and for more steps."
        )
    if finding.has_untried_mistakes:
        return _("These rows are too far apart to try every known mistake: print the first steps as well.")
    if finding.outcome == "unknown":
        return _("First make sure that your program has the same data, α, start and scaling as the run here.")
    if finding.suspects:
        return _(
            "These numbers would be the same with this mistake, so they cannot rule it out: {faults}."
        ).format(faults="; ".join(map(fault_name, finding.suspects)))
    return ""


def reading_notes(problem: Fit, finding: Finding) -> list[str]:
    """What was assumed in order to line the history up with the run."""
    alignment, timing, culprit = finding.alignment, finding.alignment.timing, finding.culprit
    has_scaled_parameters = problem.data.spec.scaled and set(alignment.layout) != {COST}
    notes = [
        (
            culprit is not None and culprit.update is NO_MISTAKE and culprit.mistake is not None,
            _("Your updates are right: the mistake is only in the J that you print."),
        ),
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
        (
            finding.is_rough,
            _("Not every digit agrees, but rounding on the way is enough to explain that."),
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
