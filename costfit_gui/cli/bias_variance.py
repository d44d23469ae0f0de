"""`costfit bias-variance`: the test error and its parts, degree by degree."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from costfit_gui.cli.options import (
    Parser,
    add_data_options,
    number,
    numbers,
    open_lab,
    print_json,
    whole_number,
)
from costfit_gui.core.basics import Refusal, require_between
from costfit_gui.core.bias_variance.errors import Errors
from costfit_gui.core.bias_variance.sets import TrainingSets, resample, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec, Spacing
from costfit_gui.core.bias_variance.sweeps import Sweep, sweep_degrees, usual_degrees
from costfit_gui.core.digits import shown
from costfit_gui.core.spec import MAX_DEGREE
from costfit_gui.words import bias_variance as words
from costfit_gui.words.language import UserError
from costfit_gui.words.refusals import explain
from costfit_gui.words.runs import coding_sentence

HIGHEST_DEFAULT_DEGREE = 12
TRUTH_SETTINGS = ("truth", "points", "noise", "spacing", "x_range")
COMMON_SETTINGS = ("repeats", "l2", "seed")


def main(arguments: list[str]) -> int:
    options = parser().parse_args(arguments)
    given = {name: value for name, value in vars(options).items() if value is not None}
    settings = {name: given.pop(name) for name in (*TRUTH_SETTINGS, *COMMON_SETTINGS) if name in given}
    if options.file:
        _refuse(settings.keys() & TRUTH_SETTINGS, "is for a known truth, and cannot be used with a FILE")
        sets, notes = table_sets(options, settings)
    else:
        _refuse(given.keys() - {"degrees", "json"}, "needs a FILE")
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
    parser.add_argument("--repeats", type=whole_number, metavar="N", help="training sets (default: 500)")
    parser.add_argument("--l2", type=number, metavar="LAMBDA", help="add λ/2m · Σw² to J (default: 0)")
    parser.add_argument("--seed", type=whole_number, metavar="N", help="default: 0")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    group = parser.add_argument_group("a known truth (without a FILE)")
    group.add_argument("--truth", metavar="FORMULA", help='a function of x (default: "sin(2*pi*x)")')
    group.add_argument("--points", type=whole_number, metavar="N", help="in a training set (default: 20)")
    group.add_argument("--noise", type=number, metavar="SIGMA", help="its standard deviation (default: 0.3)")
    group.add_argument("--spacing", choices=get_args(Spacing), help="of the training x (default: even)")
    group.add_argument("--x-range", type=interval, metavar="LOW,HIGH", help="default: 0,1")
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
            require_between("degrees", high, 0, MAX_DEGREE)
        except Refusal as refusal:  # argparse would replace its reason with "invalid value".
            raise UserError(explain(refusal)) from None
        wanted.update(range(low, high + 1))
    return sorted(wanted)


def interval(text: str) -> tuple[float, float]:
    low, high = numbers(text)
    return low, high


def _refuse(names: set[str], reason: str) -> None:
    if names:
        raise UserError(f"--{min(names).replace('_', '-')} {reason}.")


def table_sets(options: argparse.Namespace, settings: dict[str, Any]) -> tuple[TrainingSets, list[str]]:
    # Here --l2 and --seed are the study's, and must not touch a saved lab's fit or its held-out rows.
    data_options = argparse.Namespace(**vars(options) | dict.fromkeys(COMMON_SETTINGS))
    lab, notes = open_lab(options.file, data_options)
    spec = replace(lab.bias_variance, source="table", **settings)
    try:
        sets = resample(spec, lab.table, lab.model)
    except Refusal as refusal:
        raise UserError(f"{options.file.name}: {explain(refusal)}") from None
    notes += [coding_sentence(lab.table, coding) for coding in sets.selection.codings]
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
    rows.insert(0, {heading: heading for heading in rows[0]})
    widths = {heading: max(len(row[heading]) for row in rows) for heading in rows[0]}
    lines = ["  ".join(cell.rjust(widths[heading]) for heading, cell in row.items()) for row in rows]
    return [*lines, "", f"Least test error: degree {sweep.best.degree}"]
