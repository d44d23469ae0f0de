"""Opens a table or a saved lab, and applies the options of the command line to it."""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from costfit_gui.cli.options import given
from costfit_gui.core.data.default_columns import default_x, default_y, is_clear_choice, is_two_valued
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.choices import (
    holds_many_classes,
    likeliest_many_classes,
    opening_model,
    possible_inputs,
    with_inputs,
    with_target,
)
from costfit_gui.core.lab.columns import with_definitions
from costfit_gui.core.lab.equations import require_factors_apart, with_equation
from costfit_gui.core.lab.held_out import with_held_out, with_held_out_file
from costfit_gui.core.lab.joining import side_by_side
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models import EQUATION
from costfit_gui.core.models.losses import TypedLoss
from costfit_gui.core.models.model import MODELS
from costfit_gui.files.atomic import protect_source
from costfit_gui.files.tables import Note, ReadOptions, read_side_by_side, read_table
from costfit_gui.settings.descent import (
    EQUATION_TEXT,
    FIT,
    LOSS,
    LOSS_FORMULA,
    LOSS_TITLES,
    MODEL,
    STEPS,
    SWAP,
    X,
    Y,
)
from costfit_gui.settings.held_out import FOLDS, GROUP, HELD_OUT, HELD_OUT_BY
from costfit_gui.settings.results import EACH, LEVELS, READINGS
from costfit_gui.settings.setting import (
    SettingValues,
    with_columns_found,
    with_formulas_read,
    with_values,
)
from costfit_gui.words.editing import changes_sentence
from costfit_gui.words.language import UserError


def read_options(options: argparse.Namespace) -> ReadOptions:
    return ReadOptions(**{each.name: getattr(options, each.name) for each in fields(ReadOptions)})


def read_lab(path: Path, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    """Reads a table or a saved lab, and chooses no model. Returns the lab, and notes on how it was read."""
    if is_saved_lab(path):
        lab, notes = _saved_work(path)
    else:
        reading = read_table(path, read_options(options))
        notes = [reading.summary, *(_with_other_reading(note, reading.options) for note in reading.notes)]
        lab = Lab(reading.table, path.name, excerpt=reading.excerpt).with_results(folds=0)
    lab, more_notes = with_added_columns(lab, options)
    return lab, notes + more_notes


def with_added_columns(lab: Lab, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    if not options.add_columns:
        return lab, []
    table, title, notes = _other_files(options.add_columns, options)
    return replace(lab, table=side_by_side(lab.table, table, title)), notes


def _other_files(paths: list[Path], options: argparse.Namespace) -> tuple[Table, str, list[str]]:
    """Returns one table of these files' columns, a name for it, and notes on how they were read."""
    for path in paths:
        protect_source(path)
    table, notes = read_side_by_side(paths, replace(read_options(options), cells=None, sheet=None))
    return table, " + ".join(path.name for path in paths), notes


def is_saved_lab(path: Path) -> bool:
    return path.suffix.lower() == ".costfit"


def open_lab(path: Path, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    """Opens a table or a saved lab and applies the options. Returns the lab, and notes on its data."""
    lab, notes = read_lab(path, options)
    lab, held_out_notes = with_fit_options(lab, options)
    notes += held_out_notes
    if is_saved_lab(path):
        return lab, notes
    x, y, columns = lab.model.x, lab.model.y, given(options, (X, Y, EQUATION_TEXT))
    is_named = options.all_inputs or (Y in columns and len(columns) > 1)
    if y is not None and not is_named and not is_clear_choice(lab.table, x, y):
        names = [", ".join(f"“{lab.table.columns[index].name}”" for index in each) for each in (x, [y])]
        notes.append(
            f"Other columns would do too: x is {names[0]} and y is {names[1]}. Choose with --x and --y."
        )
    if not given(options, (Y, MODEL, EQUATION_TEXT)) and (classes := opening_model(lab.table)).has_classes:
        name = lab.table.columns[classes.columns[-1]].name
        count = "two" if classes.has_threshold else "several"
        notes.append(f"“{name}” holds {count} classes. To predict them, give --model {classes.model}.")
    return lab, notes


def _with_other_reading(note: Note, used: ReadOptions) -> str:
    """Returns the note's text, with the option that gives its alternative reading if it has one."""
    for name, value in vars(note.alternative or ReadOptions()).items():
        if value is not None and value != getattr(used, name):
            option = name.replace("_", "-")
            switch = f"--{option}" if value else f"--no-{option}"
            spelled = switch if isinstance(value, bool) else f"--{option} {value}"
            return f"{note.text} ({note.alternative_label}: {spelled})"
    return note.text


def _saved_work(path: Path) -> tuple[Lab, list[str]]:
    from costfit_gui.files.lab.lab_file import lab_from_bytes, load_lab  # Only here, to keep start-up light.

    lab, notes = load_lab(path), []
    if own_work := lab.classroom.own_work:
        lab = lab_from_bytes(own_work, path.name)
        notes.append("The lab was saved during a lesson. This is its own data, not the lesson’s.")
    if lab.excerpt.cells:
        notes.append(f"The table was read from cells {lab.excerpt} of “{lab.title}”.")
    return lab, [*notes, *filter(None, [changes_sentence(lab.table)])]


def with_fit_options(lab: Lab, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    """Applies every option of the fit. Returns the lab, and notes on the files of held-out rows."""
    lab, notes = _with_held_out_options(_with_settings(lab, options), options)
    if options.all_inputs:
        if given(options, (X,)) or lab.model.equation or not given(options, (Y,)):
            raise UserError("--all-inputs needs --y, and takes the place of --x and --equation.")
        lab = replace(lab, model=replace(lab.model, x=possible_inputs(lab)))
    return lab, notes


def _with_settings(lab: Lab, options: argparse.Namespace) -> Lab:
    lab = with_definitions(lab, options.column)
    settings = (each for each in (*FIT, FOLDS, GROUP, EACH) if each not in HELD_OUT)
    table, values = lab.table, with_columns_found(lab, given(options, settings))
    if FOLDS in values and values.setdefault(GROUP, None) is not None:
        raise UserError("Give either --folds or --group, not both.")
    derived = {each.name: each for each in (*lab.results.derived, *getattr(options, "derive", ()))}
    lab = lab.with_results(derived=tuple(derived.values()))
    lab = with_values(lab, {each: tuple(some) for each, some in given(options, (LEVELS, READINGS)).items()})
    if values.get(LOSS, TypedLoss.name) not in LOSS_TITLES:
        values |= {LOSS: TypedLoss.name, LOSS_FORMULA: values[LOSS]}
    x, y = values.get(X, ()), values.get(Y, lab.model.y)
    if EQUATION_TEXT in values:
        if x or values.setdefault(MODEL, EQUATION.name) != EQUATION.name:
            raise UserError(
                "--equation names its own inputs and is its own model: leave out --x and --model."
            )
        x = () if Y in values else with_equation(lab.with_model(y=None), values[EQUATION_TEXT]).model.x
    elif lab.model.equation and values.get(MODEL, EQUATION.name) == EQUATION.name and (x or Y in values):
        lab = with_inputs(lab if y is None else with_target(lab, y), x or lab.model.x)
    if Y not in values and (y is None or y in x):
        target = MODELS[values.get(MODEL, lab.model.model)].target
        y = default_y(table, x, has_classes=target.has_threshold)
        if target.has_classes and not target.has_threshold:
            y = likeliest_many_classes(table, x, y)
    grouping = () if values.get(EACH) is None else (values[EACH],)
    if Y not in values and y in grouping:
        y = default_y(table, (*x, *grouping))
    x = x or tuple(column for column in lab.model.x if column != y) or default_x(table, y, grouping)
    lab = with_formulas_read(with_values(lab, values | {X: x, Y: y}), values)
    if EQUATION_TEXT in values:
        require_factors_apart(lab)
    for column in values.get(SWAP, ()):
        if not is_two_valued(table, column):
            raise UserError(
                f"--swap needs a column with two values, which “{table.columns[column].name}” is not."
            )
    for each in values:
        if each.needs and not each.applies(SettingValues.of(lab, "fit")):
            raise UserError(f"{each.option} needs {each.needs}.")
    if (
        lab.model.y is not None
        and MODEL not in values
        and not lab.model.has_classes
        and holds_many_classes(table, lab.model.y)
    ):
        raise UserError(
            f"“{table.columns[lab.model.y].name}” holds text. To predict its classes, give --model softmax."
        )
    if (loss := values.get(LOSS)) and loss not in lab.model.target.losses:
        model = next(name for name, kind in MODELS.items() if loss in kind.target.losses)
        raise UserError(f"--loss {loss} needs --model {model}.")
    if loss and lab.model.loss_type.name != loss:
        raise UserError("A network takes only --loss squared or --loss log.")
    return lab.with_run(stop_early=False) if STEPS in values else lab


def _with_held_out_options(lab: Lab, options: argparse.Namespace) -> tuple[Lab, list[str]]:
    """Applies the options for the validation and test sets. Returns the lab, and notes on their files."""
    notes: list[str] = []
    for name, ways in HELD_OUT_BY.items():
        values, paths = given(options, ways.values()), getattr(options, f"{name}_file", None)
        if len(values) + (paths is not None) > 1:
            raise UserError(f"Give only one of --{name}-fraction, --{name}-where and --{name}-file.")
        if paths:
            table, title, more_notes = _other_files(paths, options)
            lab, notes = with_held_out_file(lab, name, table, title), notes + more_notes
        elif values:
            lab = with_held_out(
                lab, name, **{way: values[each] for way, each in ways.items() if each in values}
            )
    return lab, notes
