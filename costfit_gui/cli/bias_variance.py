"""`costfit bias-variance` prints the test error and its parts for each polynomial degree."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from costfit_gui.cli.options import (
    DATA_SETTINGS,
    Parser,
    add_data_options,
    add_settings,
    blamed_on,
    given,
    open_lab,
    print_json,
    read_options,
)
from costfit_gui.core.bias_variance.errors import Errors
from costfit_gui.core.bias_variance.sets import TrainingSets, resample, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.sweeps import Sweep, sweep_degrees, usual_degrees
from costfit_gui.core.digits import shown
from costfit_gui.core.models.spec import MAX_DEGREE
from costfit_gui.core.refusal import Refusal, require_between
from costfit_gui.settings.catalogue import explain
from costfit_gui.settings.simulated import BIAS_VARIANCE, has_truth
from costfit_gui.words import bias_variance as words
from costfit_gui.words.editing import definition_lines
from costfit_gui.words.language import UserError
from costfit_gui.words.runs import coding_sentences
from costfit_gui.words.sheets import aligned

HIGHEST_DEFAULT_DEGREE = 12
COMMON_SETTINGS = ("repeats", "l2", "seed")


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    values = given(options, BIAS_VARIANCE)
    settings = {each.name: value for each, value in values.items()}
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
                *reading,
            ],
            "needs a FILE",
        )
        sets, notes = simulate(BiasVarianceSpec(**settings)), []
    sweep = sweep_degrees(sets, options.degrees or usual_degrees(sets, HIGHEST_DEFAULT_DEGREE))
    notes.append(words.method_sentence(sets))
    if options.file:
        notes.append(words.unknown_truth_sentence(sets.has_classes))
    # One degree's caution speaks for the higher ones.
    notes += [text for errors in sweep.errors if (text := words.caution(sets, errors, sweep.best))][:1]
    if options.json:
        degrees = [describe(errors, sets.has_classes) for errors in sweep.errors]
        used = {name: getattr(sets.spec, name) for name in COMMON_SETTINGS} | {"points": sets.points}
        print_json({"degrees": degrees, "best_degree": sweep.best.degree, **used, "notes": notes})
    else:
        print("\n".join([*notes, "", *report(sweep, sets.has_classes)]))
    return 0


def parser() -> Parser:
    parser = Parser("bias-variance", "Split the test error into bias², variance and noise, degree by degree.")
    parser.add_argument("file", type=Path, nargs="?", metavar="FILE", help="a table or a lab to resample")
    parser.add_argument("--degrees", type=degrees, metavar="LIST", help="such as 1,3,9 (default: 0-12)")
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
    wanted: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]+)\s*(?:[-–]\s*([0-9]+)\s*)?", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise argparse.ArgumentTypeError(f"write degrees like 0-12 or 1,3,9, not “{text}”")
        low, high = int(match[1]), int(match[2] or match[1])
        try:
            require_between("--degrees", high, 0, MAX_DEGREE)
        except Refusal as refusal:  # argparse would replace its reason with "invalid value".
            raise UserError(explain(refusal)) from None
        wanted.update(range(low, high + 1))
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


def describe(errors: Errors, has_classes: bool) -> dict[str, Any]:
    measure = "log_loss" if has_classes else "mse"
    row = {"degree": errors.degree, **errors.parts}
    row |= {f"train_{measure}": errors.train, f"test_{measure}": errors.test}
    return row if errors.noise is None else row | {"sampling_error": errors.sampling_error}


def report(sweep: Sweep, has_classes: bool) -> list[str]:
    def cells(errors: Errors) -> dict[str, str]:
        train, test = words.error_names(has_classes)
        row = {"degree": str(errors.degree)}
        row |= {words.PART_NAMES[name]: shown(value) for name, value in errors.parts.items()}
        row |= {"sum": shown(errors.total)} if errors.parts else {}
        row[test] = shown(errors.test)
        row |= {"±": shown(errors.sampling_error, 2)} if errors.noise is not None else {}
        return row | {train: shown(errors.train)}

    rows = [cells(errors) for errors in sweep.errors]
    lines = aligned([list(rows[0]), *(list(row.values()) for row in rows)])
    return [*lines, "", f"Least test error: degree {sweep.best.degree}"]
