"""This module carries units through a formula's tree, and gives none where there is doubt.

A typed number may hide a unit, as 8.314 and /1000 do, so a product with a number has no known unit.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

import numpy as np

from costfit_gui.core.expression import PRODUCTS, SUMS, Expression, Leaf
from costfit_gui.core.operations import COMPARISONS, LOGIC, MEETINGS
from costfit_gui.core.units import CELSIUS, PURE, Unit

KELVIN, DEGREES_CELSIUS = (Unit(((each, Fraction(1)),), is_shifted=each != "K") for each in ("K", "°C"))
FREEZING_POINTS = 273.0, 273.2
"""A number between these is the freezing point of water in kelvin, however it was rounded."""
FINEST_ROOT = 6
COUNTS = {"count", "counts", "개", "명", "건"}
"""The root of a count is its uncertainty, and is no quantity with the root of a unit."""
LOGARITHMS = ("ln", "log", "log10", "asinh", "acosh", "atanh")
"""These give a pure number, whatever the unit of their argument."""
OF_PURE_NUMBERS = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "sigmoid", "erf", "erfc", "exp")
"""These functions take a pure number, and give one."""


def carried_unit(tree: Expression, units: Mapping[Leaf, Unit | None]) -> Unit | None:
    """Returns the unit of a formula, given those of its leaves."""
    return _Carrier(dict(units)).unit_of(tree)


def solved_units(
    tree: Expression,
    inputs: Mapping[Leaf, Unit | None],
    result: Unit | None,
    numbers: Mapping[float, Unit | None] | None = None,
) -> dict[Leaf, Unit | None]:
    """Returns the units that an equation's parameters must have, for it to give the unit `result`.

    With `numbers`, the equation's numbers are known to have these units, and the others to be pure.
    If the units contradict each other anywhere, no parameter gets one.
    """
    parameters = [leaf for leaf in tree.leaves if leaf not in inputs]
    solver = _Solver(dict(inputs), numbers, parameters)
    for _round in range(len(parameters) + 1):  # Each round finds a unit, and the last checks them all.
        solver.require(tree, result)
    return {name: solver.units.get(name) if solver.is_consistent else None for name in parameters}


@np.errstate(all="ignore")
def _number_in(part: Expression) -> float | None:
    return None if part.leaves else float(part.value({}))


def _is_freezing_point(number: float | None) -> bool:
    return number is not None and FREEZING_POINTS[0] <= abs(number) <= FREEZING_POINTS[1]


def _power_of(part: Expression) -> Fraction | None:
    """Returns the exponent of a root or a power, if that is a simple fraction."""
    number = 0.5 if part.operation == "sqrt" else _number_in(part.arguments[1])
    if not number or not math.isfinite(number):
        return None
    power = Fraction(number).limit_denominator(FINEST_ROOT)
    return power if math.isclose(power, number) else None


def _product(left: Unit | None, right: Unit | None, power: Fraction | int) -> Unit | None:
    if left is None or right is None or left.is_shifted or right.is_shifted:
        return None
    return left.times(right, power)


def _plus_number(unit: Unit | None, number: float) -> Unit | None:
    """Returns the unit of a quantity plus a number, which may move it to another scale."""
    if unit is None:
        return None
    if _is_freezing_point(number):
        if number > 0:
            return KELVIN if unit.is_shifted and CELSIUS.fullmatch(unit.text) else None
        return DEGREES_CELSIUS if unit == KELVIN else None
    is_doubtful = unit.is_shifted or (abs(number) == 1 and unit.powers)  # As in 1 + strain, with strain in %.
    return None if is_doubtful else unit


@dataclass
class _Carrier:
    """This finds the unit of each part of a formula from those of its arguments."""

    units: dict[Leaf, Unit | None]
    numbers: Mapping[float, Unit | None] | None = None

    def unit_of(self, part: Expression) -> Unit | None:
        operation, arguments = part.operation, part.arguments
        if operation == "variable":
            return self.units.get(part.leaves[0])
        if operation in (*LOGARITHMS, *COMPARISONS, *LOGIC):
            return PURE
        if (number := _number_in(part)) is not None:
            if self.numbers is not None:
                return self.numbers.get(number, PURE)
            return self.unit_of(arguments[0]) if operation == "negative" else PURE if number == 1 else None
        if operation in OF_PURE_NUMBERS:
            return PURE if self.gives_pure_number(operation) else None
        if operation in SUMS:
            return self._sum(arguments[0], arguments[1], 1 if operation == "+" else -1)
        first, *others = map(self.unit_of, arguments)
        if operation in PRODUCTS:
            return _product(first, others[0], 1 if operation == "*" else -1)
        if operation in ("sqrt", "**"):
            if power := _power_of(part):
                is_count = power.denominator > 1 and first and COUNTS & dict(first.powers).keys()
                return None if is_count else _product(PURE, first, power)
            is_pure = first == PURE if arguments[0].leaves else self.gives_pure_number("exp")
            return PURE if is_pure else None
        if operation in ("min", "max"):
            first, *others = (
                unit for unit, each in zip((first, *others), arguments, strict=True) if each.leaves
            )
            return first if all(each == first for each in others) else None
        return first if operation in ("negative", "abs") and first and not first.is_shifted else None

    def gives_pure_number(self, function: str) -> bool:
        """An exponential may undo a logarithm, as in D0 = exp(b), and so bring back a unit that was lost."""
        return function != "exp"

    def _sum(self, left: Expression, right: Expression, sign: int) -> Unit | None:
        if (number := _number_in(right)) is not None:
            return _plus_number(self.unit_of(left), sign * number)
        if (number := _number_in(left)) is not None:
            is_doubtful = sign < 0 and _is_freezing_point(number)
            return None if is_doubtful else _plus_number(self.unit_of(right), number)
        one, other = self.unit_of(left), self.unit_of(right)
        if one is None or other is None or not one.is_like(other):
            return None
        readings = one.is_shifted + sign * other.is_shifted
        return replace(one, is_shifted=bool(readings)) if readings in (0, 1) else None


@dataclass
class _Solver(_Carrier):
    """This also passes the unit that a part must have down to its arguments, and so to the parameters."""

    parameters: Collection[Leaf] = ()
    is_consistent: bool = field(default=True, init=False)

    def gives_pure_number(self, function: str) -> bool:
        """In a model, the factor before an exponential has the unit."""
        return True

    def require(self, part: Expression, wanted: Unit | None) -> None:
        if not part.leaves:
            return
        own = self.unit_of(part)
        if own and wanted and not own.is_like(wanted):
            self.is_consistent = False
        if part.operation == "variable" and own is None and part.leaves[0] in self.parameters:
            self.units[part.leaves[0]] = wanted
        for argument, unit in zip(part.arguments, self._of_arguments(part, wanted), strict=False):
            self.require(argument, unit)

    def _of_arguments(self, part: Expression, wanted: Unit | None) -> list[Unit | None]:
        operation, known = part.operation, list(map(self.unit_of, part.arguments))
        if operation in (*SUMS, *MEETINGS):
            wanted = None if operation in COMPARISONS else wanted
            numbers = [number for number in map(_number_in, part.arguments) if number is not None]
            if numbers and operation in SUMS:
                is_pure = abs(numbers[0]) == 1 and part.uses(self.parameters)
                self.is_consistent &= not (is_pure and wanted and wanted.powers)
                return [PURE if is_pure else None] * 2
            beside = [unit for unit, each in zip(known, part.arguments, strict=True) if unit and each.leaves]
            found = [*filter(None, [wanted]), *beside]
            return [max(found, key=lambda each: each.is_shifted, default=None)] * 2
        wanted = wanted and wanted.difference
        if operation == "*":
            return [_product(wanted, known[1], -1), _product(wanted, known[0], -1)]
        if operation == "/":
            return [_product(wanted, known[1], 1), _product(known[0], wanted, -1)]
        if operation in ("sqrt", "**"):
            if power := _power_of(part):
                return [_product(PURE, wanted, 1 / power)]
            return [PURE if wanted == PURE else None, PURE]
        return [
            PURE if operation in OF_PURE_NUMBERS else wanted if operation in ("negative", "abs") else None
        ]
