"""Typed formulas. Only whitelisted tokens reach the parser, and the tree is walked, never executed."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.sigmoid import sigmoid

MAX_LENGTH = 250
CONSTANTS = {"pi": np.pi, "e": np.e}
FUNCTIONS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "sin": (np.sin, np.cos),
    "cos": (np.cos, lambda u: -np.sin(u)),
    "tan": (np.tan, lambda u: 1 / np.cos(u) ** 2),
    "atan": (np.arctan, lambda u: 1 / (1 + u * u)),
    "tanh": (np.tanh, lambda u: 1 / np.cosh(u) ** 2),
    "exp": (np.exp, np.exp),
    "ln": (np.log, lambda u: 1 / u),
    "log": (np.log, lambda u: 1 / u),
    "sqrt": (np.sqrt, lambda u: 0.5 / np.sqrt(u)),
    "abs": (np.abs, np.sign),
    "sigmoid": (sigmoid, lambda u: sigmoid(u) * sigmoid(-u)),
}
SPELLINGS = str.maketrans(
    {"−": "-", "×": "*", "·": "*", "÷": "/", "π": " pi ", "²": "^2", "³": "^3", "⁴": "^4"}
)
TOKEN = re.compile(r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)|(?P<name>[a-z_]+)|\*\*|\S")
EXPONENT = re.compile(r"[-+]?[0-9]")
LEFT_SIDE = re.compile(r"^\s*[a-z]\s*(\([a-z ,]*\))?\s*=")

Node = Callable[[dict[str, Any], str], tuple[Any, Any]]
"""Given the variables' values and the name of one: the value, and the derivative by that variable."""


@dataclass(frozen=True, eq=False)
class Formula:
    """Outside its domain a formula is NaN or infinite, silently. Callers check."""

    used: frozenset[str]
    _root: Node

    def value(self, **variables: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.add(self._root(variables, "")[0], np.zeros(np.broadcast(*variables.values()).shape))

    def derivative(self, by: str, variables: dict[str, Any]) -> float:
        with np.errstate(all="ignore"):
            return float(self._root(variables, by)[1])


def parse_formula(text: str, variables: tuple[str, ...]) -> Formula:
    if len(text) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    tokens: list[str] = []
    after_operand = False
    for match in TOKEN.finditer(LEFT_SIDE.sub("", text.translate(SPELLINGS).lower())):
        token, kind = match[0], match.lastgroup
        if kind == "name" and token not in (*variables, *CONSTANTS, *FUNCTIONS):
            raise Refusal("formula_name", name=token, known=[*variables, *CONSTANTS, *FUNCTIONS])
        if kind is None and token not in ("+", "-", "*", "/", "^", "**", "(", ")"):
            raise Refusal("formula_symbol", symbol=token)
        if kind == "number":
            if not np.isfinite(float(token)):
                raise Refusal("formula_symbol", symbol=token)
            token = repr(float(token))
        if token == "e" and tokens and tokens[-1][0].isdigit() and EXPONENT.match(match.string, match.end()):
            raise Refusal("formula_exponent")
        if after_operand and (kind == "name" or token == "("):
            tokens.append("*")  # 2w and (w − 1)(w + 1), as they are written on paper
        tokens.append("**" if token == "^" else token)
        after_operand = token == ")" or (kind is not None and token not in FUNCTIONS)
    try:
        tree = ast.parse(" ".join(tokens), mode="eval")
    except (SyntaxError, MemoryError, RecursionError):
        raise Refusal("formula_syntax") from None
    return Formula(frozenset(tokens) & frozenset(variables), _compile(tree.body))


def _compile(tree: ast.expr) -> Node:
    match tree:
        case ast.Constant(float(number)):
            return _constant(number)
        case ast.Name(name) if name in CONSTANTS:
            return _constant(CONSTANTS[name])
        case ast.Name(name) if name not in FUNCTIONS:
            return lambda values, by: (values[name], float(name == by))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _compile(operand)
        case ast.UnaryOp(ast.USub(), operand):
            return _chain(np.negative, lambda _u: -1.0, _compile(operand))
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            return _chain(*FUNCTIONS[name], _compile(argument))
        case ast.BinOp(left, operator, right) if type(operator) in RULES:
            rule, first, second = RULES[type(operator)], _compile(left), _compile(right)
            return lambda values, by: rule(*first(values, by), *second(values, by))
    raise Refusal("formula_syntax")


def _constant(number: float) -> Node:
    pair = np.float64(number), 0.0  # A Python float would raise on overflow, or turn complex.
    return lambda _values, _by: pair


def _chain(function: Callable[[Any], Any], derivative: Callable[[Any], Any], inner: Node) -> Node:
    def node(values: dict[str, Any], by: str) -> tuple[Any, Any]:
        u, du = inner(values, by)
        return function(u), derivative(u) * du if du else 0.0

    return node


def _power(u: Any, du: Any, v: Any, dv: Any) -> tuple[Any, Any]:
    value = u**v
    return value, (v * u ** (v - 1) * du if du and v else 0.0) + (value * np.log(u) * dv if dv else 0.0)


RULES: dict[type, Callable[[Any, Any, Any, Any], tuple[Any, Any]]] = {
    ast.Add: lambda u, du, v, dv: (u + v, du + dv),
    ast.Sub: lambda u, du, v, dv: (u - v, du - dv),
    ast.Mult: lambda u, du, v, dv: (u * v, du * v + u * dv if du or dv else 0.0),
    ast.Div: lambda u, du, v, dv: (u / v, (du - u / v * dv) / v if du or dv else 0.0),
    ast.Pow: _power,
}
