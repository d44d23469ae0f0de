"""The options that several commands share, and the lab that they describe."""

import argparse
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar, get_args

from costfit_gui.core.basics import Refusal
from costfit_gui.core.columns import default_x, default_y, find_column, is_two_valued
from costfit_gui.core.lab import Lab
from costfit_gui.core.mistakes import MISTAKES
from costfit_gui.core.spec import LossName, Model, Optimizer
from costfit_gui.core.typed_numbers import typed_number, typed_numbers, typed_whole_number
from costfit_gui.files.reading import DATE_ORDERS, ReadOptions, read_table
from costfit_gui.words.editing import changes_sentence
from costfit_gui.words.language import UserError
from costfit_gui.words.refusals import explain

Value = TypeVar("Value")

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


def _reading(read: Callable[[str], Value]) -> Callable[[str], Value]:
    """argparse would replace a refusal's reason with "invalid value"."""

    def read_option(text: str) -> Value:
        try:
            return read(text)
        except Refusal as refusal:
            raise argparse.ArgumentTypeError(explain(refusal)) from None

    return read_option


number, whole_number, numbers = _reading(typed_number), _reading(typed_whole_number), _reading(typed_numbers)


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


def open_lab(path: Path, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    """The lab for a table or a saved lab, with the options set, and notes on its data."""
    if path.suffix.lower() == ".costfit":
        lab, notes = _saved_work(path)
        return with_options(lab, options), notes
    reading = read_table(path, read_options(options))
    notes = [reading.summary, *(note.text for note in reading.notes)]
    return with_options(Lab(reading.table, path.name), options), notes


def _saved_work(path: Path) -> tuple[Lab, list[str]]:
    from costfit_gui.files.lab_file import lab_from_bytes, load_lab  # Only here, to keep start-up light.

    lab, notes = load_lab(path), []
    if own_work := lab.classroom.own_work:
        lab = lab_from_bytes(own_work, path.name)
        notes.append("The lab was saved during a lesson. This is its own data, not the lesson’s.")
    return lab, [*notes, *filter(None, [changes_sentence(lab.table)])]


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
