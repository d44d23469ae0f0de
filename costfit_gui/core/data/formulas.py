"""Formula columns and conditions, worked out on a table."""

from dataclasses import replace
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.data.coding import as_numbers, class_words, folded, is_missing
from costfit_gui.core.data.column_functions import DATE_PARTS, STATISTICS, function_unit, function_values
from costfit_gui.core.data.table import NO_WORD, Column, Table
from costfit_gui.core.data.unit_names import unit_in_name
from costfit_gui.core.expression import Leaf, OfColumn, name_in
from costfit_gui.core.formula import Formula, parse_rule
from costfit_gui.core.formula_units import carried_unit
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tokens import Token, respelled, tokens_of
from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.core.units import MAX_UNIT_LENGTH, Unit, text_of


def exact_formula(table: Table, typed: str, own_name: str = "") -> str:
    """Return a typed formula as it is stored, with every name written exactly, or raise a refusal.

    It may use `own_name`, so that the caller can refuse it as circular.
    """
    names, typed = [*table.places, *filter(None, [own_name])], typed.strip().removeprefix("=")
    names = list(dict.fromkeys(names))
    for leaf in parse_rule(typed, names, as_typed=True).leaves:
        if (name := name_in(leaf)) in table.places:
            _check_leaf(table, leaf, table.columns[table.places[name]])
    tokens = list(tokens_of(typed, names, logic=True, as_typed=True))
    for side in (tokens, tokens[::-1]):
        for place, token in enumerate(side[:-2]):
            is_alone = place == 0 or side[place - 1].text not in ("+", "-", "*", "/", "**")
            if is_alone and token.kind == "variable" and token.text in table.places:
                _check_comparison(table.columns[table.places[token.text]], *side[place + 1 : place + 3])
    return respelled(typed, names)


def exact_condition(table: Table, typed: str) -> str:
    text = exact_formula(table, typed) if typed.strip() else ""
    if text and not parse_rule(text, table.places).is_condition:
        raise Refusal("not_a_condition", condition=text)
    return text


def sources_of(table: Table, formula: str) -> frozenset[str]:
    return parse_rule(formula, table.places).used if formula else frozenset()


def relatives_of(table: Table, index: int) -> set[int]:
    """Return the column, those that it is computed from, and those that are computed from any of these."""
    sources = {column.name: sources_of(table, column.formula) for column in table.columns}
    order, names = _in_order(sources), {table.columns[index].name}
    for name in reversed(order):
        names |= sources[name] if name in names else set()
    for name in order:
        names |= {name} if sources[name] & names else set()
    return {table.places[name] for name in names}


def rows_where(table: Table, condition: str) -> Flags:
    """Return whether each row meets the condition. A row for which it has no value does not."""
    meets: Flags = values_of(table, parse_rule(condition, table.places)) > 0
    return meets


def rows_in_use(table: Table, condition: str) -> Flags:
    """Return whether each row is not excluded and meets the condition, if there is one."""
    return ~table.excluded & rows_where(table, condition) if condition else ~table.excluded


def values_of(table: Table, formula: Formula) -> Floats:
    values = formula.evaluate(
        {leaf: _leaf_values(table, leaf) for leaf in formula.leaves}, (table.row_count,)
    )
    values[np.isinf(values)] = np.nan
    return values


def recomputed(table: Table, before: Table | None = None) -> Table:
    """Return the table with every formula column up to date.

    A column is not computed again if it and its sources are the same as in `before`.
    """
    formulas = {each.name: parse_rule(each.formula, table.places) for each in table.columns if each.formula}
    unchanged = set(map(id, before.columns)) if before else set()
    if before and before.excluded is not table.excluded:
        unchanged -= {
            id(each) for each in table.columns if each.formula and needs_all_rows(table, each.formula)
        }
    for name in _in_order({name: formula.used for name, formula in formulas.items()}):
        columns, places = list(table.columns), table.places
        if name in formulas and not unchanged >= {
            id(columns[places[n]]) for n in (name, *formulas[name].used)
        }:
            own = replace(columns[places[name]], values=values_of(table, formulas[name]))
            columns[places[name]] = own if own.typed_unit else _with_carried_unit(table, own, formulas[name])
            table = replace(table, columns=tuple(columns))
    return table


def _with_carried_unit(table: Table, column: Column, formula: Formula) -> Column:
    units: dict[Leaf, Unit | None] = {}
    for leaf in formula.leaves:
        own = table.columns[table.places[name_in(leaf)]].known_unit
        units[leaf] = function_unit(leaf.function, own) if isinstance(leaf, OfColumn) else own
    unit = carried_unit(formula.tree, units)
    if len(text_of(unit)) > MAX_UNIT_LENGTH or unit_in_name(column.name):
        unit = None
    return replace(column, unit=text_of(unit), carried_unit=unit)


def needs_all_rows(table: Table, formula: str) -> bool:
    """Whether the formula has a function of a whole column, so that some rows alone give other values."""
    return any(isinstance(leaf, OfColumn) for leaf in parse_rule(formula, table.places).leaves)


def _in_order(sources: dict[str, frozenset[str]]) -> list[str]:
    try:
        return list(TopologicalSorter(sources).static_order())
    except CycleError as cycle:
        raise Refusal("circular_formula", circle=" → ".join(reversed(cycle.args[1]))) from None


def _words_of(column: Column) -> dict[str, list[int]]:
    return class_words(column, np.broadcast_to(True, len(column.values)))


def _check_leaf(table: Table, leaf: Leaf, column: Column) -> None:
    words = _words_of(column)
    if isinstance(leaf, OfColumn) and leaf.function not in STATISTICS:
        if column.unclear_dates:
            raise Refusal("unclear_dates", column=column.name)
        if leaf.function in DATE_PARTS and not column.is_date:
            raise Refusal("formula_not_dates", function=leaf.function, column=column.name)
        if not (column.is_date or column.is_time):
            raise Refusal("formula_not_times", column=column.name)
    elif not isinstance(leaf, tuple):
        if words and (len(words) != 2 or column.unclear_dates):
            raise Refusal(
                "formula_text", column=column.name, example=column.words[next(iter(words.values()))[0]][:40]
            )
    elif column.unclear_dates:
        raise Refusal("unclear_dates", column=column.name)
    elif table.row_count and not column.words and number_or_date(column, leaf[1]) is None:
        raise Refusal(
            "formula_date" if column.is_date else "formula_no_words", column=column.name, word=leaf[1]
        )


def _check_comparison(column: Column, sign: Token, other: Token) -> None:
    """Refuse a comparison with a date without quotes, which is a subtraction, or with a word in no cell."""
    if column.is_date and other.kind == "number" and sign.text in ("<", "<=", ">", ">=", "==", "!="):
        raise Refusal("formula_bare_date", column=column.name)
    is_word = other.kind == "word" and column.words and number_or_date(column, other.text) is None
    if is_word and sign.text in ("==", "!=") and folded(other.text) not in map(folded, column.words):
        raise Refusal(
            "formula_unknown_word",
            column=column.name,
            word=other.text,
            known=[each[:40] for each in column.words[:8]],
        )


def _leaf_values(table: Table, leaf: Leaf) -> Floats:
    if isinstance(leaf, OfColumn):
        column = table.columns[table.places[leaf.column]]
        return function_values(leaf.function, column, _leaf_values(table, leaf.column), table.excluded)
    if isinstance(leaf, str):
        index = table.places[leaf]
        column = table.columns[index]
        is_coded = len(_words_of(column)) == 2 and not column.unclear_dates
        return (
            as_numbers(table, index, np.broadcast_to(True, table.row_count))[0] if is_coded else column.values
        )
    column, wanted = table.columns[table.places[leaf[0]]], folded(leaf[1])
    number = number_or_date(column, wanted)
    signs = np.sign(column.values - number) if number is not None else column.values * 0 - 1
    if column.codes is None:
        return signs
    of_code = [
        0
        if word == wanted
        else np.nan
        if is_missing(word) or number is not None
        else 1
        if word > wanted
        else -1
        for word in map(folded, column.words)
    ]
    return np.where(column.codes == NO_WORD, signs, np.array([*of_code, np.nan])[column.codes])


def number_or_date(column: Column, word: str) -> float | None:
    try:
        if not column.is_date:
            return typed_number(word)
        moment = datetime.fromisoformat(word.strip().upper())
        return (moment.replace(tzinfo=None) - datetime(1970, 1, 1)) / timedelta(days=1)
    except ValueError:
        return None
