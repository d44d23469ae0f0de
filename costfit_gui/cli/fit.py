"""`costfit fit` runs gradient descent without the window, and prints the result."""

import math
import sys
from pathlib import Path
from time import monotonic
from typing import Any, get_args

from costfit_gui.cli.extras import extras
from costfit_gui.cli.opening import open_lab
from costfit_gui.cli.options import Parser, add_fit_options, add_results_options, blamed_on, print_json
from costfit_gui.cli.results import checked_record, groups_output, results_json, results_lines
from costfit_gui.core.arrays import Floats
from costfit_gui.core.descent.diagnosis import diagnose
from costfit_gui.core.descent.learning_rate import stability_limit
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import Trace, descend
from costfit_gui.core.descent.verdict import Fix, Verdict
from costfit_gui.core.digits import shown
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.kind import PenaltyName
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.results.choosing import SweptSetting
from costfit_gui.core.results.trained import fit_at
from costfit_gui.files.atomic import is_same_file
from costfit_gui.settings.catalogue import SETTINGS, run_summary
from costfit_gui.words.cells import label_value
from costfit_gui.words.editing import definition_lines
from costfit_gui.words.fits import best_equation, coding_sentences, equation_at, results_equation
from costfit_gui.words.language import UserError
from costfit_gui.words.models import words_of
from costfit_gui.words.runs.verdicts import fix_label, status_sentence


def main(arguments: list[str]) -> int:
    parser = Parser("fit", "Run gradient descent on a table or a saved lab, without a window.")
    parser.add_argument("file", type=Path, metavar="FILE")
    add_fit_options(parser)
    add_results_options(parser)
    parser.add_argument(
        "--curve", choices=get_args(SweptSetting), help="list the errors against this setting"
    )
    parser.add_argument("--path", choices=get_args(PenaltyName), help="list the weights against this penalty")
    parser.add_argument("--other-starts", action="store_true", help="train a network from four more seeds")
    parser.add_argument("--predict", metavar="X1,X2,...", help="predict for these inputs, in their order")
    parser.add_argument("--history", type=Path, metavar="OUT.csv", help="write every step to this file")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args(arguments)
    if options.history and is_same_file(options.history, options.file):
        raise UserError("--history would overwrite the data file.")

    lab, notes = open_lab(options.file, options)
    if lab.results.each is not None:
        notes.append("The descent is on all the rows together. The results are those of each group.")
    with blamed_on(options.file, notes):
        problem = prepare(lab.table, lab.model)
    # A model with a minimum has its results at once, and its faults are told before a long run.
    trace = run_with_progress(problem, lab.fit_runs.current) if problem.is_trained else None
    with blamed_on(options.file, notes):
        fitted = fit_at(trace, trace.steps) if trace else problem
        results, record, results_notes = checked_record(fitted, lab)
        extra_json, extra_lines = (
            groups_output(results, record, lab, options) if record.groups else extras(fitted, lab, options)
        )
    trace = trace or run_with_progress(problem, lab.fit_runs.current)
    verdict = diagnose(trace)
    if options.history:
        from costfit_gui.files.export.spreadsheets import export_history

        export_history(options.history, trace)

    notes += [*definition_lines(lab.table, lab.model), *coding_sentences(lab.table, problem.data.selection)]
    result = describe(problem, trace, verdict) | {
        "results": results_json(record, results_notes),
        "notes": notes,
    }
    if options.json:
        print_json(result | extra_json)
    else:
        print(
            "\n".join(
                [
                    *report(problem, trace, verdict, result),
                    *results_lines(record, results_notes),
                    *extra_lines,
                ]
            )
        )
    return 0


def run_with_progress(problem: Fit, run: RunSpec) -> Trace:
    is_watched = bool(sys.stderr and sys.stderr.isatty())
    due = monotonic() + 0.5
    line = ""
    for trace in descend(problem, run):
        if is_watched and monotonic() > due:
            line = (
                f"step {trace.steps:,} of at most {trace.update.step_limit:,}, J = {shown(trace.costs[-1])}"
            )
            line = line.ljust(70)
            print(line, end="\r", file=sys.stderr, flush=True)
            due = monotonic() + 0.2
    if line:
        print(" " * len(line), end="\r", file=sys.stderr)
    return trace


def describe(problem: Fit, trace: Trace, verdict: Verdict) -> dict[str, Any]:
    """Returns the run's result under the keys that --json prints."""

    def parameters(in_data_units: Floats, cost: float) -> dict[str, Any]:
        return words.listed_parameters(problem, in_data_units) | {"J": float(cost)}

    def finite(value: float | None) -> float | None:
        return value if value is not None and math.isfinite(value) else None

    selection, spec, words = problem.data.selection, problem.data.spec, words_of(problem.data.spec)
    limit, last = stability_limit(problem, trace.run), snapshot_at(trace, trace.steps)
    optimum = None
    if problem.optimum:
        minimum = problem.optimum
        if verdict.convergence and problem.is_convex and not minimum.is_unique:
            minimum = verdict.convergence.minimum
        is_unique = minimum.is_unique if problem.is_convex and not problem.data.loss.has_kink else None
        optimum = parameters(problem.in_data_units(minimum), minimum.cost)
        optimum |= {"unique": is_unique, "collinear": list(problem.data.collinear)}
    names = [problem.data.table.columns[index].name for index in spec.columns]
    return {
        "status": verdict.status,
        "message": status_sentence(trace, verdict),
        "steps": trace.steps,
        "alpha": trace.update.alpha,
        "alpha_limit": limit and limit.alpha,
        "mistake": trace.run.mistake,
        "loss": {"name": problem.data.loss.name, **vars(problem.data.loss)},
        "x": names[:-1],
        "y": names[-1],
        "terms": words.listed_terms(problem),
        "classes": list(map(label_value, selection.codings[-1].labels)) if spec.has_classes else None,
        "rows_used": len(selection.training),
        "rows_skipped": problem.data.table.row_count - selection.row_count,
        "rows_validation": len(selection.validation),
        "rows_test": len(selection.test),
        **parameters(problem.values_of(trace.thetas[-1]), trace.costs[-1]),
        **({"w_scaled": trace.thetas[-1].tolist(), "l2": problem.data.l2} if problem.is_trained else {}),
        "gradient": [finite(each) for each in last.gradient.tolist()],
        "validation_J": finite(last.held_out_costs.get("validation")),
        "test_J": finite(last.held_out_costs.get("test")),
        "least_validation": verdict.least_validation
        and dict(zip(("step", "J"), verdict.least_validation, strict=True)),
        "r_squared": finite(last.r_squared),
        "accuracy": last.confusion and last.confusion.accuracy,
        "optimum": optimum,
    }


def report(problem: Fit, trace: Trace, verdict: Verdict, result: dict[str, Any]) -> list[str]:
    last = snapshot_at(trace, trace.steps)
    lines = [
        *result["notes"],
        "Rows: {rows_used:,} used, {rows_skipped:,} left out, {rows_test:,} for testing".format(**result)
        + (", {rows_validation:,} for validation".format(**result) if result["rows_validation"] else ""),
        f"Settings: {run_summary(problem, trace.run)}",
        "",
        equation_at(problem, last.theta),
        f"J = {shown(last.cost)}",
    ]
    scores = {"validation J": "validation_J", "test J": "test_J", "R²": "r_squared", "accuracy": "accuracy"}
    lines += [f"{name} = {shown(result[key])}" for name, key in scores.items() if result[key] is not None]
    if least := result["least_validation"]:
        lines.append(f"The validation J was least at step {least['step']:,}: {shown(least['J'])}")
    lines += ["", result["message"]]
    if verdict.status != "converged" and (best := best_equation(problem, last.theta)):
        exact = "Exact minimum" if best == results_equation(problem) else "Nearest of many exact minima"
        lines.append(f"{exact if problem.is_convex else 'Best found'}: {best}")
    if verdict.fix:
        lines.append(f"Try: {fix_label(verdict.fix)}{_option_of(verdict.fix)}")
    return lines


def _option_of(fix: Fix) -> str:
    """Gives the option for a fix that sets a number, as in " (--hidden 16,16)"."""
    name, value = next(iter((fix.model | fix.run).items()))
    if not value or isinstance(value, bool | str):
        return ""
    numbers = ",".join(f"{each:.10g}" for each in (value if isinstance(value, tuple) else (value,)))
    return f" ({SETTINGS['fit'][name].option} {numbers})"
