"""Words for editing and generating data."""

import numpy as np

from costfit_gui.core.data.default_columns import rows_without_sigma, uncertainty_name
from costfit_gui.core.data.formulas import sources_of
from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.generate import Kind
from costfit_gui.core.models.selection import Selection
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.words.language import N_, _, ngettext
from costfit_gui.words.models.laws import time_sentences

KIND_NAMES: dict[Kind, str] = {
    "line": N_("A line"),
    "curve": N_("A curve"),
    "classes": N_("Two classes"),
    "ring": N_("A ring"),
    "xor": "XOR",
    "spirals": N_("Two spirals"),
}
REFUSALS: dict[str, str] = {
    "table_full": N_("A table can hold at most {rows} rows, {columns} columns and {cells} cells."),
    "column_name_length": N_("A column needs a name of 1 to {limit} characters."),
    "column_name_taken": N_("Another column is already called “{column}”. Choose another name."),
    "last_column": N_("A table needs at least one column."),
    "number_too_large": N_("That number is too large for a cell."),
    "computed_cell": N_(
        "“{column}” is a formula column. Change its formula in Data, or change the cells that it uses."
    ),
    "circular_formula": N_(
        "The formulas are circular: {circle}. A column cannot depend on itself, so change one of them."
    ),
    "column_in_formula": N_(
        "“{column}” is used by the formula of {users}: change or delete that formula first."
    ),
    "column_in_condition": N_("“{column}” is used by the condition {condition}: change the condition first."),
    "not_a_condition": N_("{condition} is not a condition. Write a comparison, such as x > 0."),
    "not_a_definition": N_("Write “{text}” as NAME = FORMULA."),
    "no_rows_meet": N_("No row meets the condition {condition}. Change the condition, or clear it."),
    "none_held_out": N_(
        "No row in use meets the condition {condition}, so none is held out. Change the condition."
    ),
    "incomplete_held_out": N_(
        "None of the rows that are held out by {condition} can be used. "
        "Check “{column}” in the first of them: it is empty, or is not written as in the other rows."
    ),
    "all_held_out": N_(
        "Every row is held out by {conditions}, so none is left for training. Hold out fewer rows."
    ),
    "held_out_twice": N_(
        "The validation condition and the test condition are both met by row {row} ({count} in all). "
        "Change a condition, so that no row is in both sets."
    ),
    "shares_too_large": N_("The validation share and the test share may add up to at most {limit}."),
    "held_out_class": N_(
        "Row {row} is held out and has the class “{label}” in “{column}”, but no training row has that "
        "class. Hold out other rows, or exclude that class."
    ),
    "file_other_length": N_(
        "“{file}” has {theirs} rows and the table has {own}. "
        "To add columns, both need the same number of rows."
    ),
    "file_other_order": N_(
        "The column “{column}” shows that “{file}” has its rows in another order: sort the file like the "
        "table."
    ),
    "file_other_class": N_(
        "“{file}” has the class “{label}” in “{column}”, but no training row has that class. "
        "Correct or remove those rows in the file."
    ),
    "held_out_word": N_(
        "“{column}” is “{label}” only in held-out rows, so nothing can be learnt about it. "
        "Take “{column}” out of the inputs, or leave those rows out."
    ),
    "file_lacks_column": N_(
        "“{file}” has no column “{column}”, which the model needs. Its columns are: {known}."
    ),
    "file_other_unit": N_(
        "“{column}” is in {theirs} in “{file}”, but in {own} in the table. Use the same unit in both."
    ),
    "file_other_kind": N_(
        "“{column}” holds dates or times in the table or in “{file}”, but not in both. "
        "Write it the same way in both."
    ),
    "formula_word": N_(
        "The quoted word “{word}” must be compared with a column. A column’s name goes in [ ]."
    ),
    "formula_text": N_('“{column}” holds words, so compare it with a word, as in [{column}] == "{example}".'),
    "formula_one_column": N_(
        "{function} takes the name of one column, as in {function}(x). "
        "To apply it to a calculation, first make that a formula column."
    ),
    "formula_not_dates": N_("{function} needs dates, and “{column}” holds none."),
    "formula_not_times": N_("The function elapsed needs dates or times, and “{column}” holds neither."),
    "formula_no_words": N_("“{column}” holds no words, so it cannot be compared with “{word}”."),
    "formula_unknown_word": N_("No cell of “{column}” holds “{word}”. Its words include: {known}."),
    "derived_term_changed": N_(
        "“{name}” was written when {weight} belonged to “{term}”. Check its formula, and enter it again."
    ),
    "derived_target_changed": N_(
        "“{name}” was written when y was “{column}”. Check its formula, and enter it again."
    ),
    "formula_bare_date": N_('“{column}” holds dates. Put a date in quotes, like "2024-03-31".'),
    "formula_date": N_('“{column}” holds dates. Write “{word}” like "2024-03-31".'),
    "filled_target": N_(
        "Cells of “{column}” were filled in from the label above them, so it cannot be y. "
        "Choose another y, or read the file with those cells left empty."
    ),
    "one_category": N_(
        "“{column}” is “{label}” in every row in use, so it explains nothing: choose another x."
    ),
    "too_many_categories": N_(
        "“{column}” holds text such as “{example}”, but an input can have at most {limit} different words. "
        "Choose another input."
    ),
    "bootstrap_many_classes": N_(
        "This workspace cannot use softmax. Choose a y that is a number or has two classes."
    ),
    "bootstrap_category": N_(
        "“{column}” has more than two different words, so this workspace cannot use it. Choose another input."
    ),
}


def changes_sentence(table: Table) -> str:
    """Says how the table differs from its source, or returns "" if it does not."""
    edited = table.edited_count
    excluded = int(table.excluded.sum())
    deleted = table.deleted_count
    counts = [
        (ngettext("{count:,} cell edited", "{count:,} cells edited", edited), edited),
        (ngettext("{count:,} row excluded", "{count:,} rows excluded", excluded), excluded),
        (ngettext("{count:,} row deleted", "{count:,} rows deleted", deleted), deleted),
    ]
    changes = ", ".join(text.format(count=count) for text, count in counts if count)
    return _("The data was changed in costfit: {changes}.").format(changes=changes) if changes else ""


def formula_columns(table: Table, model: ModelSpec) -> list[Column]:
    """Returns the formula columns that the model or its conditions use."""
    needed = model.needed_columns(table).union(
        *(sources_of(table, each) for each in model.conditions.values())
    )
    return [each for each in table.columns if each.formula not in ("", each.name) and each.name in needed]


def definition_lines(table: Table, model: ModelSpec) -> list[str]:
    """Describes the formula columns that the model uses, its condition, its zero of time and its weights."""
    lines = [f"{each.label} = {each.formula}" for each in formula_columns(table, model)]
    lines += [_("Only rows where {condition}").format(condition=model.where)] if model.where else []
    return [*lines, *handling_lines(table, model)]


def handling_lines(table: Table, model: ModelSpec) -> list[str]:
    """Says which rows the model holds out, where its times start, and how it weighs its rows."""
    return [
        *held_out_lines(model),
        *time_sentences(table, model),
        *filter(None, [weights_sentence(table, model)]),
    ]


def held_out_lines(model: ModelSpec) -> list[str]:
    """Says which file or condition gives each held-out set that is not a random share."""
    sentences = {"validation": _("Validation rows: {source}"), "test": _("Test rows: {source}")}
    return [
        sentences[name].format(source=isolated(way.file) if way.file else way.where)
        for name, way in model.held_out.items()
        if way.where
    ]


def weights_sentence(table: Table, model: ModelSpec) -> str:
    """Says which column weights the rows, or why the target's column of ± uncertainties does not."""
    if model.used_sigma:
        text = _("Each row has the weight 1/σ², with σ from “{column}”.")
        return text.format(column=isolated(table.columns[model.used_sigma[0]].name))
    if model.y is None or not model.takes_sigma:
        return ""
    name = uncertainty_name((target := table.columns[model.y]).name)
    if name not in table.places:
        return ""
    is_missing = rows_without_sigma(table, target, table.columns[table.places[name]])
    text = _("All rows have the same weight, because row {row} has no uncertainty above 0 in “{column}”.")
    return text.format(row=int(np.argmax(is_missing)) + 1, column=isolated(name)) if is_missing.any() else ""


def left_out_sentence(selection: Selection) -> str:
    count = int(np.count_nonzero(selection.left_out))
    text = ngettext(
        "{count} row is left out: a cell is empty or cannot be used.",
        "{count} rows are left out: a cell is empty or cannot be used.",
        count,
    )
    return text.format(count=f"{count:,}") if count else ""
