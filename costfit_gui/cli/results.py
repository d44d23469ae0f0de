"""The results of `costfit fit`, for programs and for people."""

from dataclasses import asdict
from typing import Any

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import Regression
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.results import FitRecord, assess
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import _
from costfit_gui.words.results import OBSTACLES, parameter_sheet
from costfit_gui.words.scores import ROWSETS, score_sheet


def checked_record(problem: Regression, lab: Lab) -> tuple[FitRecord, list[str]]:
    """With the reasons for whatever is missing. What the user asked for wrongly is refused."""
    results, record = assess(problem, lab.results, lab.threshold)
    for each in [results.no_folds, *(results.fit.derived(lab.results.derived) if results.fit else ())]:
        if isinstance(each, Refusal) and each.code not in ("separable_fold", "too_few_rows_to_fold"):
            raise each
    notes = [
        record.obstacle and _(OBSTACLES[record.obstacle]),
        results.no_folds and explain(results.no_folds),
    ]
    return record, [each for each in notes if isinstance(each, str)]


def results_json(record: FitRecord, notes: list[str]) -> dict[str, Any]:
    return {
        "parameters": [asdict(each.estimate) | {"unit": each.unit} for each in record.parameters],
        "derived": [asdict(each.estimate) | {"unit": each.unit} for each in record.derived],
        **{rowset: record.scores.get(rowset) for rowset in ROWSETS},
        "notes": notes,
    }


def results_lines(record: FitRecord, notes: list[str]) -> list[str]:
    tables = [
        "Results, of the exact minimum:",
        *parameter_sheet(record).lines(),
        "",
        *score_sheet(record).lines(),
    ]
    return ["", *tables * bool(record.scores), *notes]
