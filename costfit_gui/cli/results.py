"""Formats the parameters and scores of `costfit fit` as JSON and as text."""

import argparse
from dataclasses import asdict
from typing import Any

from costfit_gui.cli.extras import extras
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.derived import derived_estimates
from costfit_gui.core.results.results import FitRecord, Results, results_and_record
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.results.groups import group_name, said_of_groups
from costfit_gui.words.results.inverse import inverse_notes, inverse_sheet
from costfit_gui.words.results.parameters import (
    cautions,
    obstacle_sentence,
    parameter_sheet,
    results_title,
)
from costfit_gui.words.results.scores import ROWSETS, confusion_sheet, score_sheet

NO_FAULT_OF_THE_OPTIONS = (
    "separable_fold",
    "unseen_category",
    "unseen_class",
    "undecided_fold",
    "fold_without_minimum",
    "training_diverged",
    "too_few_rows_to_fold",
    "derived_term_changed",
)


def checked_record(problem: Fit, lab: Lab) -> tuple[Results, FitRecord, list[str]]:
    """Returns the fit's results, with notes on whatever is missing or doubtful.

    A refusal that the user's own options caused is raised instead.
    """
    results, record = results_and_record(problem, lab.results, lab.threshold)
    parts = [each.results for each in results.groups if each.results] or [results]
    # What only some groups refuse, such as the logarithm of their w, is no fault of the options.
    shared = set.intersection(*({each.code for each in _refusals(part, lab)} for part in parts))
    faults = (each for each in _refusals(parts[0], lab) if each.code in shared - {*NO_FAULT_OF_THE_OPTIONS})
    if fault := results.no_groups or results.no_inverse or next(faults, None):
        raise fault
    return results, record, _notes(results, record, lab)


def _refusals(results: Results, lab: Lab) -> list[Refusal]:
    found = [results.no_folds, *(derived_estimates(results.fit, lab.results.derived) if results.fit else ())]
    return [each for each in found if isinstance(each, Refusal)]


def _notes(results: Results, record: FitRecord, lab: Lab) -> list[str]:
    refusals = list(map(explain, _refusals(results, lab)))
    if results.each:
        said = (
            (each.value, map(explain, _refusals(each.results, lab)))
            for each in results.groups
            if each.results
        )
        refusals = said_of_groups(results.each, said)
    notes = (obstacle_sentence(record), *cautions(results), *refusals, *inverse_notes(record))
    return [each for each in notes if each]


def groups_output(
    results: Results, record: FitRecord, lab: Lab, options: argparse.Namespace
) -> tuple[dict[str, Any], list[str]]:
    """Returns the JSON key `groups`, and the lines that --predict, --curve and --path add for each group."""
    assert record.each
    groups, lines = [], []
    for group, each in zip(results.groups, record.groups, strict=True):
        name = group_name(record.each, each.value)
        found: dict[str, Any] = {"name": name, "rows_used": each.row_count, "results": None}
        if group.results and each.record:
            more, own_lines = extras(group.results.problem, lab, options)
            found |= {"results": results_json(each.record, _notes(group.results, each.record, lab)), **more}
            lines += ["", f"{record.each.name} = {name}:", *own_lines[1:]] if own_lines else []
        groups.append(found | {"error": group.refusal and explain(group.refusal, "option")})
    return {"groups": groups}, lines


def results_json(record: FitRecord, notes: list[str]) -> dict[str, Any]:
    return {
        "parameters": [asdict(each.estimate) | {"unit": each.unit} for each in record.parameters],
        "derived": [asdict(each.estimate) | {"unit": each.unit} for each in record.derived],
        **{rowset: record.scores.get(rowset) for rowset in ROWSETS},
        "confusion": {rowset: each.counts for rowset, each in record.confusions.items()} or None,
        "by_class": {
            rowset: [each.of_class(number) for number in range(len(each.counts))]
            for rowset, each in record.confusions.items()
        }
        or None,
        "inverse": [asdict(each) for each in record.inverse],
        "notes": notes,
    }


def results_lines(record: FitRecord, notes: list[str]) -> list[str]:
    tables = [
        f"{results_title(record)}:",
        *parameter_sheet(record).lines(),
        "",
        *score_sheet(record).lines(),
    ]
    if inverse := inverse_sheet(record).lines():
        tables += ["", "x from y:", *inverse]
    for rowset, confusion in record.confusions.items():
        tables += ["", *confusion_sheet(confusion, record.classes, rowset).lines()]
    if not record.scores:
        return ["", *notes]
    return ["", *notes, "", *tables] if notes else ["", *tables]
