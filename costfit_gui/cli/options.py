"""The options that several commands share, and the lab that they describe."""

import argparse
import json
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, get_args

from costfit_gui.core.basics import Refusal
from costfit_gui.core.columns import default_x, default_y, find_column, is_two_valued
from costfit_gui.core.lab import Lab
from costfit_gui.core.mistakes import MISTAKES
from costfit_gui.core.spec import LossName, Model, Optimizer
from costfit_gui.files.reading import DATE_ORDERS, Reading, ReadOptions, read_table
from costfit_gui.words.language import UserError
from costfit_gui.words.refusals import explain

SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "spaces": " "}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            f"costfit {command}".strip(),
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        # Without this, argparse takes the value in `--start -1,2` or `--truth -x^2` for an option.
        self._negative_number_matcher = re.compile(r"-(?!-|h$)")

    def error(self, message: str) -> NoReturn:
        raise UserError(message)


def number(text: str) -> float:
    value = float(text.replace("−", "-"))
    if not math.isfinite(value):
        raise ValueError(text)
    return value


def whole_number(text: str) -> int:
    value = number(text)
    if not value.is_integer():
        raise ValueError(text)
    return int(value)


def numbers(text: str) -> tuple[float, ...]:
    return tuple(number(part) for part in text.split(","))


def add_data_options(parser: Parser) -> None:
    group = parser.add_argument_group("data")
    group.add_argument(
        "--x", action="append", metavar="COL", help="an input: a header or a 1-based number; may be repeated"
    )
    group.add_argument("--y", metavar="COL", help="the target (default: the last usable column)")
    group.add_argument("--model", choices=get_args(Model), help="default: linear")
    group.add_argument(
        "--swap", action="append", metavar="COL", help="swap which value of a two-valued column is 1"
    )
    group = parser.add_argument_group("reading the file (each is detected unless given)")
    group.add_argument(
        "--separator",
        type=lambda text: SEPARATOR_NAMES.get(text.lower(), text),
        help="a character, or comma, semicolon, tab or space",
    )
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    group.add_argument(
        "--header-row", type=whole_number, metavar="N", help="the header's line, or 0 for none"
    )
    group.add_argument("--encoding", help="such as utf-8 or cp949")
    group.add_argument("--sheet", help="a workbook's sheet, by name or number")
    group.add_argument("--date-order", choices=DATE_ORDERS)


def add_fit_options(parser: Parser) -> None:
    add_data_options(parser)
    group = parser.add_argument_group("model")
    group.add_argument(
        "--degree", type=whole_number, metavar="N", help="of the polynomial, up to 15 (default: 1)"
    )
    group.add_argument(
        "--no-intercept", dest="intercept", action="store_false", default=None, help="hold b at 0"
    )
    group.add_argument("--scaling", choices=["zscore", "none"], help="default: zscore")
    group.add_argument("--loss", choices=get_args(LossName), help="of a logistic model (default: log)")
    group.add_argument(
        "--no-half", dest="half", action="store_false", default=None, help="divide squared error by m, not 2m"
    )
    group.add_argument("--l2", type=number, metavar="LAMBDA", help="add λ/2m · Σw² to J")
    group.add_argument(
        "--test-fraction", type=number, metavar="F", help="the share of rows held out for testing"
    )
    group = parser.add_argument_group("descent")
    group.add_argument(
        "--alpha", type=number, metavar="A", help="the learning rate (default: computed from the data)"
    )
    group.add_argument("--steps", type=whole_number, metavar="N", help="make exactly N updates")
    group.add_argument(
        "--start", type=numbers, metavar="W1,...,B", help="in training coordinates (default: zeros)"
    )
    group.add_argument("--optimizer", choices=get_args(Optimizer), help="default: plain")
    group.add_argument(
        "--batch-size", type=whole_number, metavar="N", help="rows in a step; 1 is stochastic (default: all)"
    )
    group.add_argument(
        "--seed", type=whole_number, metavar="N", help="for the batches and the test rows (default: 0)"
    )
    group.add_argument("--mistake", choices=MISTAKES, metavar="NAME", help="run a wrong update: %(choices)s")


def _given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name, None)) is not None}


def read_options(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**_given(options, *(field.name for field in fields(ReadOptions))))


def open_lab(path: Path, options: argparse.Namespace) -> tuple[Lab, Reading | None]:
    """The lab for a table or a saved lab, with the options set."""
    if path.suffix.lower() == ".costfit":
        from costfit_gui.files.lab_file import load_lab

        return with_options(load_lab(path), options), None
    reading = read_table(path, read_options(options))
    return with_options(Lab(reading.table, path.name), options), reading


def with_options(lab: Lab, options: argparse.Namespace) -> Lab:
    table = lab.table
    x = tuple(find_column(table, name) for name in options.x or ())
    y = find_column(table, options.y) if options.y is not None else lab.model.y
    if options.y is None and (y is None or y in x):
        y = default_y(table, x)
    x = x or tuple(column for column in lab.model.x if column != y) or default_x(table, y)
    model = _given(options, "model", "degree", "intercept", "loss", "half", "l2", "test_fraction")
    run = _given(options, "alpha", "steps", "start", "optimizer", "batch_size", "seed", "mistake")
    if options.swap:
        model["swapped"] = tuple(find_column(table, name) for name in options.swap)
    if scaling := getattr(options, "scaling", None):
        model["scaled"] = scaling == "zscore"
    if "seed" in run:
        model["split_seed"] = run["seed"]
    if "steps" in run:
        run["stop_early"] = False
    if replace(lab.model, x=x, y=y, **model) != lab.model:
        lab = lab.with_model(x=x, y=y, **model)
    for name in options.swap or ():
        if not is_two_valued(table, find_column(table, name)):
            raise UserError(f"--swap needs a column with two values, which “{name}” is not.")
    if model.get("loss") == "log" and lab.model.model == "linear":
        raise UserError("--loss log needs --model logistic.")
    return lab.with_run(**run)


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Name the file in a refusal of what it holds."""
    try:
        yield
    except Refusal as refusal:
        raise UserError(f"{path.name}: {explain(refusal)}") from None


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False, indent=2))
