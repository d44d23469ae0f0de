"""This module splits a typed formula into tokens, and refuses whatever is not on the whitelist."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NoReturn

from costfit_gui.core.operations import FUNCTIONS, OTHER_SPELLINGS
from costfit_gui.core.refusal import Refusal

CONSTANT_NAMES = ("pi", "e")
FUNCTION_NAMES = tuple(FUNCTIONS)
OF_TWO_VALUES = ("min", "max")
"""Without two values in brackets behind them, these are ordinary names."""
COLUMN_FUNCTIONS = ("mean", "sd", "median", "min", "max", "elapsed", "year", "month", "day")
"""These are functions only in a table's formulas, and only with one column in brackets behind them."""
ONLY_WHEN_CALLED = {*OF_TWO_VALUES, "asinh", "acosh", "atanh"}
"""Without a bracket behind them, these are free to name a column or a parameter."""
LONGEST_SYMBOL = 2
"""In an equation, a name of up to this many letters means another thing in another letter case."""
ARITHMETIC = {symbol: symbol for symbol in ("+", "-", "*", "/", "**", "(", ")", ",")} | {
    "−": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "^": "**",
}
ORDER = {symbol: symbol for symbol in ("<", "<=", ">", ">=")} | {"≤": "<=", "≥": ">="}
LOGIC = (
    ORDER
    | {symbol: symbol for symbol in ("==", "!=", "and", "or", "not")}
    | {"=": "==", "≠": "!=", "<>": "!="}
)
RESERVED = {*CONSTANT_NAMES, *FUNCTION_NAMES, "and", "or", "not"} - ONLY_WHEN_CALLED
RAISED_DIGITS, FRACTIONS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "¼-¾⅐-⅞"
IS_RAISED = re.compile(rf"\s*(?:\^|\*\*|[⁻{RAISED_DIGITS}])")
WITH_UNIT = re.compile(r"(.+?)( ?)[(\[].*[)\]]")
NAME = rf"[^\W\d{RAISED_DIGITS}{FRACTIONS}πᐟ][^\W{RAISED_DIGITS[1:]}πᐟ]*|π"
"""A name may hold ⁰ or a fraction, as E⁰ and t½ do. Any other raised digit begins a power."""
_RAISED_NUMBER = rf"[{RAISED_DIGITS}]{{1,9}}+(?![{RAISED_DIGITS}])"
TOKEN = (
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    r"|\[(?P<bracketed>(?:[^\]]|\]\])++)\]"
    r"""|(?P<word>"(?:[^"]|"")*+"|'[^']*'|[“”][^“”]*[“”]|[‘’][^‘’]*[‘’])"""
    r"|(?P<name>{phrases}" + NAME + r"|√)"
    rf"|(?P<power>⁻?{_RAISED_NUMBER})(?:[/⁄ᐟ](?P<root>{_RAISED_NUMBER}))?"
    rf"|(?P<fraction>(?<![\w])(?<![0-9] )[{FRACTIONS}])"
    r"|\*\*|[<>=!]=|<>|\S"
)


Kind = Literal["number", "variable", "constant", "function", "column_function", "word", "symbol"]


@dataclass(frozen=True)
class Token:
    """A token is one number, name, quoted word or symbol of a formula, with its place in the text."""

    kind: Kind
    text: str
    """This is the canonical spelling, which may differ from what was typed."""
    span: tuple[int, int]

    @property
    def is_operand(self) -> bool:
        """This is true for an operand, and for the end of one, such as a closing bracket or a ²."""
        if self.kind == "symbol":
            return self.text.endswith((")", ".0"))
        return self.kind not in ("function", "column_function")


def tokens_of(
    text: str,
    variables: Collection[str],
    *,
    logic: bool,
    as_typed: bool,
    is_open: bool = False,
    keeps_case: bool = False,
    is_of_table: bool = True,
) -> Iterator[Token]:
    """Yields the tokens of a formula, and raises a `Refusal` at the first one that is not allowed.

    `as_typed` forgives letter case and missing brackets. Without it, no new name can change a meaning.
    With `is_open`, as in an equation, any unknown name is a variable too. With `keeps_case`, the letter case
    of a short name is not forgiven. With `logic` and `is_of_table`, there are functions of whole columns.
    """
    phrases = sorted((each for each in variables if _is_phrase(each, as_typed)), key=len, reverse=True)
    longest_first = "".join(rf"{re.escape(name)}(?!(?<=\w)\w)|" for name in phrases)
    symbols = ARITHMETIC | (LOGIC if logic else ORDER if is_open else {})
    one_column = rf"\s*\(\s*(?:{longest_first}{NAME}|\[(?:[^\]]|\]\])++\])\s*\)"
    has_column_functions = logic and is_of_table and not is_open
    for match in re.finditer(TOKEN.replace("{phrases}", longest_first), text, re.IGNORECASE):
        found, span = match[0], match.span()
        if match["number"] and float(found) < float("inf"):
            yield Token("number", repr(float(found)), span)
        elif match["bracketed"] and (logic or is_open):
            name = match["bracketed"].replace("]]", "]")
            if re.search(r"[*^]|\s[-−+]\s", name) and not name_among(name, variables):
                raise Refusal("formula_square_brackets")
            yield Token("variable", name_among(name, variables) or _refuse(name, variables), span)
        elif match["word"] and logic:
            yield Token("word", found[1:-1].replace('""', '"'), span)
        elif match["name"] and found.lower() not in symbols:
            name, after = "pi" if found == "π" else found, text[match.end() :]
            variable = name_among(name, variables, keeps_case=keeps_case and len(name) <= LONGEST_SYMBOL)
            if is_open and not as_typed and variable != name:
                variable = None
            if variable and name in CONSTANT_NAMES and not (as_typed and _without_unit(variable) == name):
                variable = None
            if has_column_functions and name.lower() in COLUMN_FUNCTIONS:
                if re.match(one_column, after, re.IGNORECASE):
                    yield Token("column_function", name.lower(), span)
                    continue
                if not variable and after.lstrip().startswith("(") and not _has_comma(after):
                    raise Refusal("formula_one_column", function=name.lower())
            yield Token(*_meaning(name, variable, after, variables, is_open), span)
        elif match["power"]:
            power, root = (int(_lowered(each or "1")) for each in match.group("power", "root"))
            yield Token("symbol", f"** {power}.0" if root == 1 else f"** ({power}.0 / {root}.0)", span)
        elif match["fraction"]:
            yield Token("number", repr(unicodedata.numeric(found)), span)
        elif found.lower() in symbols:
            yield Token("symbol", symbols[found.lower()], span)
        else:
            raise Refusal("formula_symbol", symbol=found if match["number"] else found[0])


def _lowered(raised: str) -> str:
    return unicodedata.normalize("NFKC", raised).replace("−", "-")


def _meaning(
    name: str, variable: str | None, after: str, variables: Collection[str], is_open: bool
) -> tuple[Kind, str]:
    """Returns the kind and the canonical spelling of a name that is followed by the text `after`.

    `variable` is the one of `variables` that the name matches, if any.
    """
    function = OTHER_SPELLINGS.get(name.lower(), name.lower())
    is_called = after.lstrip().startswith("(")
    if is_called and function in FUNCTIONS and (function not in OF_TWO_VALUES or _has_comma(after)):
        return "function", function
    if variable:
        return "variable", variable
    if name == "e" and (not is_open or IS_RAISED.match(after)):
        return "constant", name
    if name == "pi" or (name.lower() == "pi" and not is_open):
        return "constant", "pi"
    if is_called and function in OF_TWO_VALUES:
        raise Refusal("formula_comma")
    if function in RESERVED & FUNCTIONS.keys():
        raise Refusal("formula_syntax")
    # A mistyped function must not pass for a parameter.
    return ("variable", name) if is_open and not (is_called and len(name) > 2) else _refuse(name, variables)


def _has_comma(call: str) -> bool:
    """Returns whether a call has a comma directly inside its first pair of brackets."""
    depth = 0
    for letter in call.lstrip():
        depth += (letter == "(") - (letter == ")")
        if depth == 0 or (letter, depth) == (",", 1):
            return depth == 1
    return False


def _without_unit(name: str) -> str:
    """Returns Load for "Load (kN)" or "Load(kN)". A name such as ln(D) has no unit."""
    match = WITH_UNIT.fullmatch(name)
    return match[1] if match and (match[2] or not is_function_name(match[1])) else name


def _is_phrase(name: str, as_typed: bool) -> bool:
    """Returns whether a name is more than one token, and still needs no square brackets.

    That is so for one such as x⁵, which saved formulas hold, and in typing for several words or a unit.
    """
    if re.fullmatch(r"[^\W\d²³⁴π][^\W²³⁴π]*", name):
        return not re.fullmatch(NAME, name)
    words = _without_unit(name)
    return as_typed and bool(re.fullmatch(r"[^\W\d]\w*( \w+)*", words)) and (" " in name or words != name)


def name_among(name: str, variables: Collection[str], *, keeps_case: bool = False) -> str | None:
    """Returns the variable that a name matches exactly, or else the only similar one, or else None.

    For example, t is similar to T, w1 to w₁, and age to "Age (day)".
    """

    def plain(text: str) -> str:
        text = unicodedata.normalize("NFKC", text).strip().lstrip("#!")  # A header may be a comment.
        return text if keeps_case else text.casefold()

    alike = [name] if name in variables else [each for each in variables if _without_unit(each) == name]
    alike = alike or [each for each in variables if plain(each) == plain(name)]
    alike = alike or [each for each in variables if plain(_without_unit(each)) == plain(name)]
    return alike[0] if len(alike) == 1 else None


def _refuse(name: str, variables: Collection[str]) -> NoReturn:
    raise Refusal("formula_name", name=name, known=[*variables, *CONSTANT_NAMES, *FUNCTION_NAMES])


def written_name(name: str) -> str:
    is_plain = re.fullmatch(NAME, name) and name.lower() not in {*RESERVED, "π"}
    return name if is_plain else f"[{name.replace(']', ']]')}]"


def is_function_name(name: str) -> bool:
    return name.lower() in {*FUNCTIONS, *OTHER_SPELLINGS, *COLUMN_FUNCTIONS}


def written_word(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def respelled(
    text: str,
    variables: Collection[str],
    renamed: Mapping[str, str] | None = None,
    *,
    is_open: bool = False,
    keeps_case: bool = False,
) -> str:
    """Returns the formula with each name written exactly, and replaced as `renamed` says.

    Without `renamed`, the text is read as a user's typing, so missing brackets are forgiven.
    """
    tokens = tokens_of(
        text, variables, logic=not is_open, as_typed=renamed is None, is_open=is_open, keeps_case=keeps_case
    )
    for token in reversed(list(tokens)):
        if token.kind in ("variable", "constant"):
            before, after = text[: token.span[0]], text[token.span[1] :]
            name = written_name((renamed or {}).get(token.text, token.text))
            name = name if token.kind == "variable" and token.text in variables else token.text
            if is_function_name(name) and after.lstrip().startswith("(") and token.text in variables:
                name = f"[{name}]"  # It is a factor, and must not become a call.
            # A name must not run into its neighbours, as e2 would in 3e2.
            left, right = (
                " " if re.match(rf"[^\W{RAISED_DIGITS}]", end) else "" for end in (before[-1:], after)
            )
            text = before + left + name + right + after
    return text.strip()
