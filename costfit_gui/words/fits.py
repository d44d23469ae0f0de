"""Words for a fit: its equation, and how its columns of words became numbers."""

from costfit_gui.core.arrays import Floats
from costfit_gui.core.data.coding import Coding
from costfit_gui.core.data.table import Table
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.selection import Selection
from costfit_gui.core.models.terms.features import MAX_TERMS
from costfit_gui.words.language import _
from costfit_gui.words.models import words_of
from costfit_gui.words.refusals import listed


def equation_at(problem: Fit, theta: Floats, most_terms: int = MAX_TERMS) -> str:
    return words_of(problem.data.spec).written(problem, theta, most_terms)


def best_equation(problem: Fit, near: Floats, most_terms: int = MAX_TERMS) -> str:
    """Writes the model at its minimum, or returns "" if it has none."""
    return words_of(problem.data.spec).written_best(problem, near, most_terms)


def results_equation(problem: Fit, most_terms: int = MAX_TERMS) -> str:
    """Writes the very minimum that the table of parameters lists, also where others are as good."""
    return best_equation(problem, problem.optimum.theta, most_terms) if problem.optimum else ""


def coding_sentence(table: Table, coding: Coding, *alike: Coding) -> str:
    """Says how a column became numbers, along with any other columns that have the same coding."""
    names = listed([isolated(table.columns[each.column].name) for each in (coding, *alike)])
    if len(coding.labels) > 2:
        return _("{column}: {count} classes, numbered from 0: {labels}").format(
            column=names,
            count=len(coding.labels),
            labels=", ".join(isolated(label[:40]) for label in coding.labels),
        )
    text = _("{column}: “{label}” counts as {number}")
    if coding.labels[1] == shown(coding.numbers[1]):
        text = _("{column}: the values are {other} and {number}")
    return text.format(
        other=shown(coding.numbers[0]),
        column=names,
        label=isolated(coding.labels[1]),
        number=shown(coding.numbers[1]),
    )


def coding_sentences(table: Table, selection: Selection) -> list[str]:
    """Says how each column of words became numbers. Columns with the same coding share a sentence."""
    groups: dict[object, list[Coding]] = {}
    for each in selection.codings:
        groups.setdefault((each.labels, each.numbers), []).append(each)
    return [
        *(coding_sentence(table, *each) for each in groups.values()),
        *reference_sentences(table, selection),
    ]


def reference_sentences(table: Table, selection: Selection) -> list[str]:
    text = _("{column}: each other value is compared with “{label}”")
    return [
        text.format(column=isolated(table.columns[each.column].name), label=isolated(each.labels[0]))
        for each in selection.categories
    ]
