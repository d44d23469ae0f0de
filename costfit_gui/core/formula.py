"""This module parses typed formulas. Only whitelisted tokens reach the parser, and no text is executed."""

import ast
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from itertools import islice, pairwise
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.expression import Expression, Leaf, OfColumn, name_in
from costfit_gui.core.operations import COMPARISONS, FUNCTIONS, LOGIC
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tokens import Token, tokens_of

MAX_LENGTH = 250
CONSTANTS = {"pi": np.pi, "e": np.e}
SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
SIGNS |= {ast.And: "and", ast.Or: "or"}
EXPONENT = re.compile(r"\s*e[-+]?[0-9]", re.IGNORECASE)
LEFT_SIDE = re.compile(r"^\s*[a-z]\s*(\([\w ,]*\))?\s*=", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Formula:
    """A formula is parsed text that can be evaluated on arrays. True is 1, and false is 0.

    Outside its domain it is NaN or infinite without a warning, so callers must check.
    """

    tree: Expression

    @property
    def leaves(self) -> frozenset[Leaf]:
        return frozenset(self.tree.leaves)

    @property
    def used(self) -> frozenset[str]:
        return frozenset(map(name_in, self.leaves))

    @property
    def is_condition(self) -> bool:
        return self.tree.operation in COMPARISONS | LOGIC

    def value(self, **variables: Floats) -> Floats:
        return self.evaluate(variables, np.broadcast(*variables.values()).shape)

    @np.errstate(all="ignore")
    def evaluate(self, leaves: dict[Any, Any], shape: tuple[int, ...]) -> Floats:
        values: Floats = np.add(self.tree.value(leaves), np.zeros(shape))
        return values

    def derivative(self, by: str, variables: dict[str, Any]) -> float:
        with np.errstate(all="ignore"):
            return float(self.tree.with_slopes(variables, (by,))[1].get(by, 0.0))


def parse_formula(text: str, variables: Collection[str]) -> Formula:
    """Parses a formula that has no comparisons. A left side such as "J(w) =" is ignored."""
    if len(text) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    text = LEFT_SIDE.sub("", text)
    return _parse(text, list(tokens_of(text, variables, logic=False, as_typed=True)))


@lru_cache(maxsize=64)
def parse_equation(text: str, inputs: tuple[str, ...]) -> tuple[Formula, tuple[str, ...]]:
    """Parses a model's equation, and returns it with the names of its parameters.

    Every variable that is not an input is a parameter. They come in the order of their first use.
    """
    tokens = _within_limit(tokens_of(text, inputs, logic=False, as_typed=False, is_open=True))
    names = (each.text for each in tokens if each.kind == "variable" and each.text not in inputs)
    return _parse(text, tokens, is_equation=True), tuple(dict.fromkeys(names))


def parse_rule(
    text: str, variables: Collection[str], *, as_typed: bool = False, is_of_table: bool = True
) -> Formula:
    """Parses a formula that may also have comparisons, logic, names in brackets and words in quotes.

    Its length is limited in tokens, not in characters. That of a table may have functions of whole columns.
    """
    tokens = _within_limit(tokens_of(text, variables, logic=True, as_typed=as_typed, is_of_table=is_of_table))
    return _parse(text, tokens)


def _within_limit(tokens: Iterable[Token]) -> list[Token]:
    if len(first := list(islice(tokens, MAX_LENGTH + 1))) > MAX_LENGTH:
        raise Refusal("formula_too_long", limit=MAX_LENGTH)
    return first


def _parse(text: str, tokens: list[Token], *, is_equation: bool = False) -> Formula:
    """Builds a formula from tokens. In an equation, a false comparison makes its whole product 0."""
    source: list[str] = []
    for before, (number, token) in zip([None, *tokens], enumerate(tokens), strict=False):
        if before and before.kind == "number" and token.text == "e" and EXPONENT.match(text, before.span[1]):
            raise Refusal("formula_exponent")
        is_after_operand = before and before.is_operand
        if is_after_operand and (
            token.kind in ("variable", "constant", "function", "column_function")
            or (token.kind, token.text) == ("symbol", "(")
        ):
            source.append("*")  # 2w and (w − 1)(w + 1), as they are written on paper
        source.append(f"t{number}" if token.kind in ("variable", "word", "column_function") else token.text)
    try:
        tree = ast.parse(" ".join(source), mode="eval").body
    except (SyntaxError, MemoryError, RecursionError):
        raise Refusal("formula_syntax") from None
    names = {f"t{number}": token for number, token in enumerate(tokens)}
    return Formula(_Compiler(names, is_equation).expression(tree))


@dataclass(frozen=True)
class _Compiler:
    tokens: dict[str, Token]
    is_equation: bool

    def expression(self, tree: ast.expr) -> Expression:
        match tree:
            case ast.Constant(float(number)):
                return Expression.number(number)
            case ast.Name(name) if name in CONSTANTS:
                return Expression.number(CONSTANTS[name])
            case ast.Name() if (word := self._text_of(tree, "word")) is not None:
                raise Refusal("formula_word", word=word)
            case ast.Name() if variable := self._text_of(tree, "variable"):
                return Expression.variable(variable)
            case ast.UnaryOp(ast.UAdd(), operand) | ast.UnaryOp(ast.USub(), ast.UnaryOp(ast.USub(), operand)):
                return self.expression(operand)
            case ast.UnaryOp(sign, operand):
                return Expression.of(
                    "not" if isinstance(sign, ast.Not) else "negative", self.expression(operand)
                )
            case ast.Call(called, [argument], []) if function := self._text_of(called, "column_function"):
                if not (column := self._text_of(argument, "variable")):
                    raise Refusal("formula_one_column", function=function)
                return Expression.variable(OfColumn(function, column))
            case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
                if len(arguments) == len(FUNCTIONS[name].derivatives):
                    return Expression.of(name, *map(self.expression, arguments))
                if len(arguments) > 1:
                    raise Refusal("formula_comma")
            case ast.Tuple([_first, *_others]):
                raise Refusal("formula_comma")
            case ast.BinOp(left, joint, right) if type(joint) in SIGNS:
                both = Expression.of(SIGNS[type(joint)], self.expression(left), self.expression(right))
                return both.switched() if self.is_equation else both
            case ast.BoolOp(word_between, parts):
                return reduce(partial(Expression.of, SIGNS[type(word_between)]), map(self.expression, parts))
            case ast.Compare(left, tests, others):
                pairs = zip(tests, pairwise([left, *others]), strict=True)
                halves = (self._comparison(SIGNS[type(test)], *pair) for test, pair in pairs)
                return reduce(partial(Expression.of, "*" if self.is_equation else "and"), halves)
        raise Refusal("formula_syntax")

    def _text_of(self, tree: ast.expr, kind: str) -> str | None:
        token = self.tokens.get(tree.id) if isinstance(tree, ast.Name) else None
        return token.text if token and token.kind == kind else None

    def _comparison(self, sign: str, left: ast.expr, right: ast.expr) -> Expression:
        for one, other, order in ((left, right, 1), (right, left, -1)):
            variable, word = self._text_of(one, "variable"), self._text_of(other, "word")
            if variable and word is not None:
                return Expression.of(
                    sign, *[Expression.variable((variable, word)), Expression.number(0)][::order]
                )
        return Expression.of(sign, self.expression(left), self.expression(right))
