"""Choosing an equation or a typed loss, and the usual laws."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.data.table import Table
from costfit_gui.core.data.unit_names import TIME_NAME
from costfit_gui.core.formula import parse_equation
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models import EQUATION
from costfit_gui.core.models.equations.equation import assignments, parameters_of
from costfit_gui.core.models.equations.laws import LAWS, law_parameters
from costfit_gui.core.models.losses import AbsoluteError, Loss, RelativeError, SquaredError, TypedLoss
from costfit_gui.core.models.selection import select_rows
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tokens import name_among, respelled, written_name
from costfit_gui.core.tolerances import SUM_ROUNDING

RELATIVE_LAWS = ("power", "arrhenius", "arrhenius-kelvin")
GREEK_FACTOR = re.compile("[α-γε-ω][A-Za-z]")
"""Before an input, as in ωt, a Greek letter is a factor. A δ is not, as it marks a change."""
TWO_SIDES = re.compile(r"((?:\[[^\]]*\]|[^=<>!\[])*)=(.*)", re.DOTALL)


def input_names(lab: Lab) -> tuple[str, ...]:
    return tuple(lab.table.columns[index].name for index in lab.model.x)


@dataclass(frozen=True)
class ReadEquation:
    """A typed equation, with its names sorted into the target, the input columns and the parameters."""

    text: str
    """The right side of the equation, with every name written exactly."""
    y: int | None
    columns: tuple[str, ...]
    parameters: tuple[str, ...]


def read_equation(table: Table, y: int | None, typed: str, inputs: tuple[int, ...] = ()) -> ReadEquation:
    """Read a typed equation, which may begin with its target, as in `y = `.

    A short name keeps its letter case, since T is not t, unless the equation would then use no column.
    If it still names none, x stands for the only one of the `inputs`, and so does t if that is a time.
    """
    left, right = found.groups() if (found := TWO_SIDES.fullmatch(typed)) else ("", typed)
    name = left.strip().strip("[]")
    exact, alike = (name_among(name, table.places, keeps_case=each) for each in (True, False))
    if alike and (exact or alike not in _read(table, y, right).columns):
        y = table.places[exact or alike]
    read = _read(table, y, right)
    if not read.columns and len(inputs) == 1 and inputs[0] != y:
        column = table.columns[inputs[0]]
        is_time = column.is_date or column.is_time or TIME_NAME.search(column.name)
        if name := next((each for each in ("x", "t")[: 1 + bool(is_time)] if each in read.parameters), None):
            return _read(table, y, respelled(read.text, [name], {name: column.name}, is_open=True))
    return read


def _read(table: Table, y: int | None, typed: str) -> ReadEquation:
    if not typed.strip():
        return ReadEquation("", y, (), ())
    # A name that differs from the target's only in letter case is a parameter, as d may be beside D.
    others = [name for name, place in table.places.items() if place != y]
    for keeps_case in (True, False):
        text = respelled(typed, others, is_open=True, keeps_case=keeps_case)
        formula, parameters = parse_equation(text, tuple(table.places))
        if columns := tuple(name for name in table.places if name in formula.used):
            break
    return ReadEquation(text, y, columns, parameters)


def with_equation(lab: Lab, typed: str) -> Lab:
    """Return the lab with this equation as its model. The columns that it names become the inputs."""
    table, read = lab.table, read_equation(lab.table, lab.model.y, typed, lab.model.x)
    if not read.text:
        return lab.with_model(model=EQUATION.name, equation="", guess="", hold="")
    target = "" if read.y is None else table.columns[read.y].name
    if target in read.columns:
        raise Refusal("x_is_y", column=target)
    if not read.columns:
        raise Refusal(
            "equation_without_input", known=[written_name(name) for name in table.places if name != target]
        )
    names = parameters_of(read.text, tuple(table.places))
    kept = {each: _still_known(getattr(lab.model, each), lab, names) for each in ("guess", "hold")}
    x = tuple(table.places[name] for name in read.columns)
    return lab.with_model(model=EQUATION.name, equation=read.text, x=x, y=read.y, **kept)


def require_factors_apart(lab: Lab) -> None:
    """Refuse an equation in which a product such as ωt would silently be one parameter."""
    inputs = input_names(lab)
    for name in parameters_of(lab.model.equation, inputs) if lab.model.equation else ():
        if GREEK_FACTOR.fullmatch(name) and name_among(name[1], inputs, keeps_case=True):
            raise Refusal("function_joined_names", name=name, product="*".join(name))


def with_typed_equation(lab: Lab, typed: str) -> Lab:
    """Do as `with_equation` does, and question a new equation. One that the lab already holds is accepted."""
    changed = with_equation(lab, typed)
    if typed != lab.model.equation:
        require_factors_apart(changed)
    return changed


def with_law(lab: Lab, law: str) -> Lab:
    """Return the lab with one of the LAWS as its equation.

    A law whose y spans decades brings relative error with it, unless the rows have uncertainties.
    """
    lab = with_equation(lab, law_on(lab, law))
    if law in RELATIVE_LAWS and lab.model.sigma is None and _is_target_positive(lab):
        return lab.with_model(loss=RelativeError.name)
    return lab.with_model(loss=None) if lab.model.loss_type.is_relative else lab


def _is_target_positive(lab: Lab) -> bool:
    """Whether y is above 0 on every row in use."""
    try:
        selection = select_rows(lab.table, replace(lab.model, loss=None))
    except Refusal:
        return False
    return all(np.all(rows.y > 0) for rows in selection.sets.values())


def _still_known(text: str, lab: Lab, names: tuple[str, ...]) -> str:
    with suppress(Refusal):
        values = assignments(text, "", parameters_of(lab.model.equation, input_names(lab)))
        return (
            text
            if values.keys() <= set(names)
            else ", ".join(f"{name} = {values[name]!r}" for name in names if name in values)
        )
    return ""


def law_on(lab: Lab, law: str) -> str:
    """Return the law's equation in the first input. A parameter that has a column's name gets another."""
    taken, name = {each.casefold() for each in lab.table.places}, lab.table.columns[(*lab.model.x, 0)[0]].name

    def free(parameter: str) -> str:
        while parameter.casefold() in taken:
            parameter += "_"
        return parameter

    names = {each: free(each) for each in law_parameters(law)} | {"x": written_name(name)}
    return re.sub(r"[A-Za-z]\w*", lambda match: names.get(match[0], match[0]), LAWS[law])


def with_input_replaced(lab: Lab, old: str, new: Lab) -> Lab:
    """Return `new` with its only input in place of the column `old` in the equation of `lab`."""
    (name,) = input_names(new)
    if name != old and name in parameters_of(lab.model.equation, (old,)):
        raise Refusal("name_is_parameter", name=name)
    return new.with_model(equation=respelled(lab.model.equation, [old], {old: name}, is_open=True))


def with_loss_formula(lab: Lab, typed: str) -> Lab:
    """Return the lab with a typed loss.

    A formula that equals a built-in loss becomes that loss, which has an exact minimum and standard errors.
    """
    f, y = np.random.default_rng(0).normal(0, [1, 30, 1e4], (2, 4, 3))
    values = TypedLoss(typed).values(f, y)
    known: list[tuple[dict[str, object], Loss]] = [
        ({"loss": None, "half": True}, SquaredError(True)),
        ({"loss": None, "half": False}, SquaredError(False)),
        ({"loss": AbsoluteError.name}, AbsoluteError()),
    ]
    for settings, loss in known:
        if np.allclose(values, loss.values(f, y), rtol=SUM_ROUNDING, atol=0):
            return lab.with_model(**settings)
    return lab.with_model(loss=TypedLoss.name, loss_formula=typed.strip())
