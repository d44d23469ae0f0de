"""Typed formulas. Only whitelisted tokens reach the parser, and the tree is walked, never executed."""

import ast
import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import islice, pairwise
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.core.tokens import Token, tokens_of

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
    "log10": (np.log10, lambda u: 1 / (u * np.log(10))),
    "sqrt": (np.sqrt, lambda u: 0.5 / np.sqrt(u)),
    "abs": (np.abs, np.sign),
    "sigmoid": (sigmoid, lambda u: sigmoid(u) * sigmoid(-u)),
}
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
EXPONENT = re.compile(r"\s*e[-+]?[0-9]", re.IGNORECASE)
LEFT_SIDE = re.compile(r"^\s*[a-z]\s*(\([a-z ,]*\))?\s*=", re.IGNORECASE)

Leaf = str | tuple[str, str]
"""A variable, or a variable and a word. The value of the pair is below, at or above 0 as they compare."""
Slopes = dict[str, Any]
"""The derivative by each name that a value depends on."""
Node = Callable[[dict[Any, Any], Collection[str]], tuple[Any, Slopes]]
"""It is given the leaves' values, and the names by which derivatives are wanted."""
Rule = tuple[Callable[[Any, Any], Any], Callable[[Any, Any, Any], Any], Callable[[Any, Any, Any], Any]]
"""w from u and v, then ∂w/∂u and ∂w/∂v from all three."""


@dataclass(frozen=True, eq=False)
class Formula:
    """Outside its domain a formula is NaN or infinite, silently. Callers check. True is 1, and false is 0."""

    leaves: frozenset[Leaf]
    is_condition: bool
    with_slopes: Node
    """It takes numbers, arrays or symbols, and warns as NumPy does."""
    is_linear_in: Callable[[Collection[str]], bool]

    @property
    def used(self) -> frozenset[str]:
        return frozenset(leaf if isinstance(leaf, str) else leaf[0] for leaf in self.leaves)

    def value(self, **variables: Floats) -> Floats:
        return self.evaluate(variables, np.broadcast(*variables.values()).shape)

    @np.errstate(all="ignore")
    def evaluate(self, leaves: dict[Any, Any], shape: tuple[int, ...]) -> Floats:
        values: Floats = np.add(self.with_slopes(leaves, ())[0], np.zeros(shape))
        return values

    def derivative(self, by: str, variables: dict[str, Any]) -> float:
        with np.errstate(all="ignore"):
            return float(self.with_slopes(variables, (by,))[1].get(by, 0.0))


def parse_formula(text: str, variables: Collection[str]) -> Formula:
    """A smooth function, perhaps with J(w) = before it."""
    if len(text) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    text = LEFT_SIDE.sub("", text)
    return _parse(text, list(tokens_of(text, variables, logic=False, as_typed=True)))


@lru_cache(maxsize=64)
def parse_equation(text: str, inputs: tuple[str, ...]) -> tuple[Formula, tuple[str, ...]]:
    """With its parameters, which are all its other names, in the order of their first use."""
    tokens = list(islice(tokens_of(text, inputs, logic=False, as_typed=False, is_open=True), MAX_LENGTH + 1))
    if len(tokens) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    names = (each.text for each in tokens if each.kind == "variable" and each.text not in inputs)
    return _parse(text, tokens), tuple(dict.fromkeys(names))


def parse_rule(text: str, variables: Collection[str], *, as_typed: bool = False) -> Formula:
    """It may also compare, and have names in brackets and words in quotes. Its limit is in tokens."""
    tokens = list(islice(tokens_of(text, variables, logic=True, as_typed=as_typed), MAX_LENGTH + 1))
    if len(tokens) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    return _parse(text, tokens)


def _parse(text: str, tokens: list[Token]) -> Formula:
    source: list[str] = []
    for before, (number, token) in zip([None, *tokens], enumerate(tokens), strict=False):
        if (
            before
            and before.kind == "number"
            and token.kind == "constant"
            and EXPONENT.match(text, before.span[1])
        ):
            raise Refusal("formula_exponent")
        is_after_operand = before and before.is_operand
        if is_after_operand and (
            token.kind in ("variable", "constant", "function") or (token.kind, token.text) == ("symbol", "(")
        ):
            source.append("*")  # 2w and (w − 1)(w + 1), as they are written on paper
        source.append(f"t{number}" if token.kind in ("variable", "word") else token.text)
    try:
        tree = ast.parse(" ".join(source), mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise Refusal("formula_syntax") from None
    compiler = _Compiler({f"t{number}": token for number, token in enumerate(tokens)})
    root = compiler.node(tree)
    is_negated = isinstance(tree, ast.UnaryOp) and isinstance(tree.op, ast.Not)
    is_condition = is_negated or isinstance(tree, ast.Compare | ast.BoolOp)

    def is_linear_in(names: Collection[str]) -> bool:
        return _degree(tree, lambda part: compiler.text_of(part, "variable") in names) < 2

    return Formula(frozenset(compiler.leaves), is_condition, root, is_linear_in)


class _Compiler:
    def __init__(self, tokens: dict[str, Token]) -> None:
        self._tokens = tokens
        self.leaves: set[Leaf] = set()

    def node(self, tree: ast.expr) -> Node:
        match tree:
            case ast.Constant(float(number)):
                return _constant(number)
            case ast.Name(name) if name in CONSTANTS:
                return _constant(CONSTANTS[name])
            case ast.Name() if (word := self.text_of(tree, "word")) is not None:
                raise Refusal("formula_word", word=word)
            case ast.Name() if variable := self.text_of(tree, "variable"):
                return self._leaf(variable)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.node(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return _chain(np.negative, lambda _u: -1.0, self.node(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return _logical(lambda u: 1 - _truth(u), self.node(operand))
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                return _chain(*FUNCTIONS[name], self.node(argument))
            case ast.BinOp(left, sign, right) if type(sign) in RULES:
                return _joined(RULES[type(sign)], self.node(left), self.node(right))
            case ast.BoolOp(joint, parts):
                return _logical(_all if isinstance(joint, ast.And) else _any, *map(self.node, parts))
            case ast.Compare(left, tests, others):
                pairs = zip(tests, pairwise([left, *others]), strict=True)
                return _logical(
                    _all, *(self._comparison(COMPARISONS[type(test)], *pair) for test, pair in pairs)
                )
        raise Refusal("formula_syntax")

    def text_of(self, tree: ast.expr, kind: str) -> str | None:
        token = self._tokens.get(tree.id) if isinstance(tree, ast.Name) else None
        return token.text if token and token.kind == kind else None

    def _leaf(self, leaf: Leaf) -> Node:
        self.leaves.add(leaf)
        return lambda values, by: (values[leaf], {str(leaf): 1.0} if leaf in by else {})

    def _comparison(self, test: Callable[[Any, Any], Any], left: ast.expr, right: ast.expr) -> Node:
        def compare(u: Any, v: Any) -> Any:
            return np.where(np.isnan(u) | np.isnan(v), np.nan, test(u, v))

        for one, other, order in ((left, right, 1), (right, left, -1)):
            variable, word = self.text_of(one, "variable"), self.text_of(other, "word")
            if variable and word is not None:
                return _logical(compare, *[self._leaf((variable, word)), _constant(0)][::order])
        return _logical(compare, self.node(left), self.node(right))


def _logical(combine: Callable[..., Any], *parts: Node) -> Node:
    return lambda values, by: (combine(*(part(values, by)[0] for part in parts)), {})


def _truth(u: Any) -> Any:
    return np.abs(np.sign(u))


def _all(*parts: Any) -> Any:
    """One false part settles it, even if another has no value."""
    return reduce(lambda u, v: np.where((u == 0) | (v == 0), 0.0, _truth(u) * _truth(v)), parts)


def _any(*parts: Any) -> Any:
    return 1 - _all(*(1 - _truth(part) for part in parts))


def _constant(number: float) -> Node:
    value = np.float64(number)  # A Python float would raise on overflow, or turn complex.
    return lambda _values, _by: (value, {})


def _chain(function: Callable[[Any], Any], derivative: Callable[[Any], Any], inner: Node) -> Node:
    def node(values: dict[Any, Any], by: Collection[str]) -> tuple[Any, Slopes]:
        u, du = inner(values, by)
        outer = derivative(u) if du else None
        return function(u), {name: outer * slope for name, slope in du.items()}

    return node


def _joined(rule: Rule, left: Node, right: Node) -> Node:
    function, *derivatives = rule

    def node(values: dict[Any, Any], by: Collection[str]) -> tuple[Any, Slopes]:
        (u, du), (v, dv) = left(values, by), right(values, by)
        value, slopes = function(u, v), Slopes()
        for derivative, inner in zip(derivatives, (du, dv), strict=True):
            outer = derivative(u, v, value) if inner else None
            for name, slope in inner.items():
                slopes[name] = slopes[name] + outer * slope if name in slopes else outer * slope
        return value, slopes

    return node


def _degree(tree: ast.expr, is_counted: Callable[[ast.expr], bool]) -> int:
    """In the counted names together: 0, 1, or 2 for anything that is not linear."""
    match tree:
        case ast.UnaryOp(_, operand):
            return _degree(operand, is_counted)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as joint, right):
            first, second = _degree(left, is_counted), _degree(right, is_counted)
            is_sum, is_quotient = isinstance(joint, ast.Add | ast.Sub), isinstance(joint, ast.Div)
            return max(first, second) if is_sum else min(2, first + second * (1 + is_quotient))
    return (
        1
        if is_counted(tree)
        else 2 * any(is_counted(each) for each in ast.walk(tree) if isinstance(each, ast.expr))
    )


RULES: dict[type, Rule] = {
    ast.Add: (operator.add, lambda _u, _v, _w: 1.0, lambda _u, _v, _w: 1.0),
    ast.Sub: (operator.sub, lambda _u, _v, _w: 1.0, lambda _u, _v, _w: -1.0),
    ast.Mult: (operator.mul, lambda _u, v, _w: v, lambda u, _v, _w: u),
    ast.Div: (operator.truediv, lambda _u, v, _w: 1 / v, lambda _u, v, w: -w / v),
    ast.Pow: (operator.pow, lambda u, v, _w: v * u ** (v - 1), lambda u, _v, w: w * np.log(u)),
}
