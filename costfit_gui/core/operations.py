"""This module defines the functions and operators of typed formulas, each with its derivatives.

They take numbers, arrays or symbols. True is 1, false is 0, and NaN is a value that is missing.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from costfit_gui.core.sigmoid import sigmoid


@dataclass(frozen=True)
class Operation:
    """An operation is a function or an operator of a formula, together with its partial derivatives."""

    function: Callable[..., Any]
    derivatives: tuple[Callable[..., Any], ...] = ()
    """There is one for each argument, called with the arguments and the result. A true or false has none."""


def _of_one(function: Callable[[Any], Any], derivative: Callable[[Any], Any]) -> Operation:
    return Operation(function, (lambda u, _w: derivative(u),))


def _special(name: str) -> Callable[[Any], Any]:
    def function(u: Any) -> Any:
        import scipy.special  # Only here, to keep start-up light.

        return getattr(scipy.special, name)(u)

    return function


def _power(u: Any, v: Any) -> Any:
    """Returns u to the power v. A whole power is taken of |u|, as NumPy is 30 times slower below 0."""
    if not (isinstance(u, np.ndarray) and isinstance(v, float) and v > 2 and v.is_integer()):
        return u**v
    return np.copysign(np.abs(u) ** v, u) if v % 2 else np.abs(u) ** v


def _erf_slope(u: Any) -> Any:
    return 2 / np.sqrt(np.pi) * np.exp(-(u**2))


def _is_less(u: Any, v: Any, if_equal: float = 0.0) -> Any:
    return np.heaviside(v - u, if_equal)


def _truth(u: Any) -> Any:
    return np.abs(np.sign(u))


def _both(u: Any, v: Any) -> Any:
    """Returns the logical and. One false argument makes it false, even if the other is NaN."""
    return np.where((u == 0) | (v == 0), 0.0, _truth(u) * _truth(v))


FUNCTIONS: dict[str, Operation] = {
    "sin": _of_one(np.sin, np.cos),
    "cos": _of_one(np.cos, lambda u: -np.sin(u)),
    "tan": _of_one(np.tan, lambda u: 1 / np.cos(u) ** 2),
    "asin": _of_one(np.arcsin, lambda u: 1 / np.sqrt(1 - u * u)),
    "acos": _of_one(np.arccos, lambda u: -1 / np.sqrt(1 - u * u)),
    "atan": _of_one(np.arctan, lambda u: 1 / (1 + u * u)),
    "sinh": _of_one(np.sinh, np.cosh),
    "cosh": _of_one(np.cosh, np.sinh),
    "tanh": _of_one(np.tanh, lambda u: 1 / np.cosh(u) ** 2),
    "asinh": _of_one(np.arcsinh, lambda u: 1 / np.sqrt(u * u + 1)),
    "acosh": _of_one(np.arccosh, lambda u: 1 / np.sqrt(u * u - 1)),
    "atanh": _of_one(np.arctanh, lambda u: 1 / (1 - u * u)),
    "exp": Operation(np.exp, (lambda _u, w: w,)),
    "ln": _of_one(np.log, lambda u: 1 / u),
    "log": _of_one(np.log, lambda u: 1 / u),
    "log10": _of_one(np.log10, lambda u: 1 / (u * np.log(10))),
    "sqrt": Operation(np.sqrt, (lambda _u, w: 0.5 / w,)),
    "abs": _of_one(np.abs, np.sign),
    "sigmoid": _of_one(sigmoid, lambda u: sigmoid(u) * sigmoid(-u)),
    "erf": _of_one(_special("erf"), _erf_slope),
    "erfc": _of_one(_special("erfc"), lambda u: -_erf_slope(u)),
    "min": Operation(np.minimum, (lambda u, v, _w: _is_less(u, v, 1.0), lambda u, v, _w: _is_less(v, u))),
    "max": Operation(np.maximum, (lambda u, v, _w: _is_less(v, u, 1.0), lambda u, v, _w: _is_less(u, v))),
}
OTHER_SPELLINGS = {"arcsin": "asin", "arccos": "acos", "arctan": "atan", "√": "sqrt"}
OTHER_SPELLINGS |= {"arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh"}
COMPARISONS: dict[str, Operation] = {
    "<": Operation(_is_less),
    "<=": Operation(lambda u, v: _is_less(u, v, 1.0)),
    ">": Operation(lambda u, v: _is_less(v, u)),
    ">=": Operation(lambda u, v: _is_less(v, u, 1.0)),
    "==": Operation(lambda u, v: 1 - _truth(u - v)),
    "!=": Operation(lambda u, v: _truth(u - v)),
}
LOGIC: dict[str, Operation] = {
    "not": Operation(lambda u: 1 - _truth(u)),
    "and": Operation(_both),
    "or": Operation(lambda u, v: 1 - _both(1 - _truth(u), 1 - _truth(v))),
}
OPERATIONS: dict[str, Operation] = {
    "negative": _of_one(np.negative, lambda _u: -1.0),
    "+": Operation(operator.add, (lambda _u, _v, _w: 1.0, lambda _u, _v, _w: 1.0)),
    "-": Operation(operator.sub, (lambda _u, _v, _w: 1.0, lambda _u, _v, _w: -1.0)),
    "*": Operation(operator.mul, (lambda _u, v, _w: v, lambda u, _v, _w: u)),
    "/": Operation(operator.truediv, (lambda _u, v, _w: 1 / v, lambda _u, v, w: -w / v)),
    "**": Operation(_power, (lambda u, v, _w: v * _power(u, v - 1), lambda u, _v, w: w * np.log(u))),
    **FUNCTIONS,
    **COMPARISONS,
    **LOGIC,
}


MEETINGS = ("min", "max", *COMPARISONS)
"""The two arguments of these operations are equal somewhere, as the terms of a difference are."""
