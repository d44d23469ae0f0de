"""`costfit bias-variance` prints the parts of the test error by degree, equation or step of descent."""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from costfit_gui.cli.opening import open_lab, read_options
from costfit_gui.cli.options import (
    DATA_SETTINGS,
    Parser,
    add_data_options,
    add_settings,
    blamed_on,
    given,
    print_json,
)
from costfit_gui.core.bias_variance.errors import Errors
from costfit_gui.core.bias_variance.fan import fan_of
from costfit_gui.core.bias_variance.fitting import affordable
from costfit_gui.core.bias_variance.parameters import MeanParameter
from costfit_gui.core.bias_variance.sets import TrainingSets, resample, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import (
    Sweep,
    sweep_degrees,
    sweep_equations,
    sweep_steps,
    usual_degrees,
)
from costfit_gui.core.descent.spec import MAX_STEPS
from costfit_gui.core.digits import shown
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.core.refusal import Refusal, require_between
from costfit_gui.settings.catalogue import explain
from costfit_gui.settings.simulated import BIAS_VARIANCE, has_polynomial, has_truth
from costfit_gui.words import bias_variance as words
from costfit_gui.words.editing import definition_lines
from costfit_gui.words.fits import coding_sentences
from costfit_gui.words.language import UserError
from costfit_gui.words.sheets import aligned

Means = dict[Errors, tuple[MeanParameter, ...]]

HIGHEST_DEFAULT_DEGREE = 12
MOST_ROWS = 200
COMMON_SETTINGS = ("repeats", "l2", "seed")
ROW_NAMES = {"degree": "degree", "equation_number": "equation", "step": "step"}
"""For each sweep, the field of `Errors` that names a row."""


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    values = given(options, BIAS_VARIANCE)
    settings = {each.name: value for each, value in values.items()}
    settings["against"] = "step" if options.by_step or options.steps else "degree"
    if options.by_step or options.steps:
        if len(options.degrees or ()) > 1:
            raise UserError("--by-step follows one model: give --degrees a single degree.")
        settings |= {"degree": options.degrees[0]} if options.degrees else {}
    elif "alpha" in settings:
        raise UserError("--alpha needs --by-step.")
    if options.file:
        _refuse(
            [each.option for each in values if each.applies is has_truth],
            "is for a known truth, and cannot be used with a FILE",
        )
        sets, notes = table_sets(options, settings)
    else:
        reading = [
            f"--{name.replace('_', '-')}"
            for name, value in vars(read_options(options)).items()
            if value is not None
        ]
        _refuse(
            [
                *(each.option for each in given(options, DATA_SETTINGS)),
                *(["--column"] if options.column else []),
                *(["--add-columns"] if options.add_columns else []),
                *(["--all-inputs"] if options.all_inputs else []),
                *reading,
            ],
            "needs a FILE",
        )
        sets, notes = simulate(BiasVarianceSpec(**settings)), []
    if "equation" in settings and sets.has_classes:
        raise UserError("--equation predicts a number, and cannot be used with classes.")
    if sets.equations:
        polynomial = [each.option for each in values if each.applies is has_polynomial]
        _refuse([*polynomial, *(["--degrees"] if options.degrees else [])], "cannot be used with an equation")
    is_by_step = sets.spec.against == "step"
    wanted = options.degrees or (
        [sets.spec.degree] if is_by_step else usual_degrees(sets, HIGHEST_DEFAULT_DEGREE)
    )
    sets = sets if "repeats" in settings else affordable(sets, wanted[-1])
    sweep = sweep_of(sets, wanted, options.steps)
    notes.append(words.method_sentence(sets, sweep.best))
    if options.file:
        notes.append(words.unknown_truth_sentence(sets.has_classes))
    cautions = [text for errors in sweep.errors if (text := words.caution(sets, errors, sweep.best))]
    notes += (
        cautions if sweep.along == "equation_number" else cautions[:1]
    )  # One degree speaks for the higher ones.
    is_listed = options.steps if is_by_step else options.degrees or sets.equations or not sets.spec.intercept
    averaged = sweep.errors if is_listed and not sets.has_classes else ()
    means = {errors: fan_of(sets, errors).parameters for errors in averaged}
    if options.json:
        print_json(summary(sets, sweep, means) | {"notes": notes})
    else:
        print("\n".join([*notes, "", *report(sets, sweep, means)]))
    return 0


def sweep_of(sets: TrainingSets, degrees: Sequence[int], steps: Sequence[int] | None) -> Sweep:
    if sets.spec.against == "step":
        if len(sets.equations) > 1:
            raise UserError("--by-step follows one model: give --equation a single equation.")
        return sweep_steps(sets, steps)
    if sets.equations:
        return sweep_equations(sets)
    return sweep_degrees(sets, degrees)


def parser() -> Parser:
    parser = Parser("bias-variance", "Split the test error into bias², variance and noise, degree by degree.")
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="a table or a lab to resample")
    parser.add_argument("--degrees", type=degrees, metavar="LIST", help="such as 1,3,9 (default: 0-12)")
    parser.add_argument(
        "--by-step", action="store_true", help="follow one model through the steps of descent"
    )
    parser.add_argument(
        "--steps", type=steps, metavar="LIST", help="the same, at only these steps, such as 10,1000"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_settings(
        parser, "the training sets", (each for each in BIAS_VARIANCE if each.applies is not has_truth)
    )
    add_settings(
        parser,
        "a known truth (without a FILE)",
        (each for each in BIAS_VARIANCE if each.applies is has_truth),
    )
    add_data_options(parser)
    return parser


def degrees(text: str) -> list[int]:
    return _whole_numbers(text, "degrees", MAX_DEGREE)


def steps(text: str) -> list[int]:
    return _whole_numbers(text, "steps", MAX_STEPS)


def _whole_numbers(text: str, name: str, highest: int) -> list[int]:
    wanted: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]+)\s*(?:[-–]\s*([0-9]+)\s*)?", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise argparse.ArgumentTypeError(f"write {name} like 0-12 or 1,3,9, not “{text}”")
        low, high = int(match[1]), int(match[2] or match[1])
        try:
            require_between(f"--{name}", high, 0, highest)
        except Refusal as refusal:  # argparse would replace its reason with "invalid value".
            raise UserError(explain(refusal)) from None
        wanted.update(range(low, high + 1)[: MOST_ROWS + 1])
    if len(wanted) > MOST_ROWS:
        raise UserError(f"--{name} takes at most {MOST_ROWS} numbers.")
    return sorted(wanted)


def _refuse(options: list[str], reason: str) -> None:
    if options:
        raise UserError(f"{min(options)} {reason}.")


def table_sets(options: argparse.Namespace, settings: dict[str, Any]) -> tuple[TrainingSets, list[str]]:
    lab, notes = open_lab(options.file, options)
    spec = replace(lab.bias_variance, source="table", **settings)
    with blamed_on(options.file):
        sets = resample(spec, lab.table, lab.model)
    notes += [*definition_lines(lab.table, lab.model), *coding_sentences(lab.table, sets.selection)]
    return sets, [*notes, words.columns_sentence(sets)]


def summary(sets: TrainingSets, sweep: Sweep, means: Means) -> dict[str, Any]:
    name, best = ROW_NAMES[sweep.along], sweep.best
    rows = [{name: getattr(errors, name)} | describe(errors, sets.has_classes) for errors in sweep.errors]
    for row, errors in zip(rows, sweep.errors, strict=True):
        if errors in means:
            row["parameters"] = {
                each.name: {"mean": each.mean, "standard_error": each.standard_error}
                for each in means[errors]
            }
    used = {each: getattr(sets.spec, each) for each in COMMON_SETTINGS} | {"points": sets.points}
    if sweep.along == "step":
        used |= {"alpha": best.alpha} | (
            {"equation": best.equation} if best.equation else {"degree": best.degree}
        )
    return {f"{name}s": rows, f"best_{name}": getattr(best, name), **used}


def describe(errors: Errors, has_classes: bool) -> dict[str, Any]:
    measure = "log_loss" if has_classes else "mse"
    row = errors.parts | ({"unsure_sets": errors.unsettled + errors.unsure} if errors.equation else {})
    row |= {f"train_{measure}": errors.train, f"test_{measure}": errors.test}
    return row if errors.noise is None else row | {"sampling_error": errors.sampling_error}


def report(sets: TrainingSets, sweep: Sweep, means: Means) -> list[str]:
    name = ROW_NAMES[sweep.along]

    def cells(errors: Errors) -> dict[str, str]:
        train, test = words.error_names(sets.has_classes)
        row = {name: str(getattr(errors, name))}
        row |= {words.PART_NAMES[name]: shown(value) for name, value in errors.parts.items()}
        row |= {"sum": shown(errors.total)} if errors.parts else {}
        row[test] = shown(errors.test)
        row |= {"±": shown(errors.sampling_error, 2)} if errors.noise is not None else {}
        return row | {train: shown(errors.train)}

    rows = [cells(errors) for errors in sweep.errors]
    lines = aligned([list(rows[0]), *(list(row.values()) for row in rows)])
    listed = [
        f"  {words.model_name(sweep, errors)}: {words.parameter_list(parameters)}".replace(
            "\N{NO-BREAK SPACE}", " "
        )
        for errors, parameters in means.items()
        if parameters
    ]
    lines += ["", "Mean parameters ± standard error:", *listed] if listed else []
    best = (
        words.model_title(sets, sweep.best) if sweep.along == "step" else words.model_name(sweep, sweep.best)
    )
    return [*lines, "", f"Least test error: {best}"]
