"""The words of a typed formula. Whatever is not on the whitelist is refused here."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NoReturn

from costfit_gui.core.refusal import Refusal

CONSTANT_NAMES = ("pi", "e")
FUNCTION_NAMES = ("sin", "cos", "tan", "atan", "tanh", "exp", "ln", "log", "log10", "sqrt", "abs", "sigmoid")
ARITHMETIC = {symbol: symbol for symbol in ("+", "-", "*", "/", "**", "(", ")")} | {
    "−": "-",
    "×": "*",
    "·": "*",
    "÷": "/",
    "^": "**",
    "²": "** 2.0",
    "³": "** 3.0",
    "⁴": "** 4.0",
}
LOGIC = {symbol: symbol for symbol in ("<", "<=", ">", ">=", "==", "!=", "and", "or", "not")} | {
    "=": "==",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "<>": "!=",
}
RESERVED = {*CONSTANT_NAMES, *FUNCTION_NAMES, "and", "or", "not"}
BEFORE_UNIT = re.compile(r"^(.+?) [(\[].*[)\]]$")
NAME = r"[^\W\d²³⁴π][^\W²³⁴π]*|π"
TOKEN = (
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    r"|\[(?P<bracketed>(?:[^\]]|\]\])++)\]"
    r"""|(?P<word>"(?:[^"]|"")*+"|'[^']*'|[“”][^“”]*[“”]|[‘’][^‘’]*[‘’])"""
    r"|(?P<name>{phrases}" + NAME + r")|\*\*|[<>=!]=|<>|\S"
)


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "variable", "constant", "function", "word", "symbol"]
    text: str
    """Its one true spelling."""
    span: tuple[int, int]

    @property
    def is_operand(self) -> bool:
        """Or the end of one, as a bracket or a raised digit is."""
        return self.text.endswith((")", ".0")) if self.kind == "symbol" else self.kind != "function"


def tokens_of(
    text: str, variables: Collection[str], *, logic: bool, as_typed: bool, is_open: bool = False
) -> Iterator[Token]:
    """`as_typed` forgives letter case and missing brackets. Without it, no new name can change a meaning.

    With `is_open`, any unknown name is a variable too.
    """
    phrases = [name for name in variables if as_typed and re.fullmatch(r"[^\W\d]\w*( \w+)+", name)]
    longest_first = "".join(rf"{re.escape(name)}\b|" for name in sorted(phrases, key=len, reverse=True))
    symbols = ARITHMETIC | LOGIC if logic else ARITHMETIC
    for match in re.finditer(TOKEN.replace("{phrases}", longest_first), text, re.IGNORECASE):
        found, span = match[0], match.span()
        if match["number"] and float(found) < float("inf"):
            yield Token("number", repr(float(found)), span)
        elif match["bracketed"] and (logic or is_open):
            name = match["bracketed"].replace("]]", "]")
            yield Token("variable", name_among(name, variables) or _refuse(name, variables), span)
        elif match["word"] and logic:
            yield Token("word", found[1:-1].replace('""', '"'), span)
        elif match["name"] and found.lower() not in symbols:
            is_called = text[match.end() :].lstrip().startswith("(")
            name = "pi" if found == "π" else found
            is_known = (
                name in CONSTANT_NAMES
                or name.lower() in FUNCTION_NAMES
                or (as_typed and name_among(name, variables))
            )
            if is_open and not is_known and is_called and len(name) > 2 and name not in variables:
                _refuse(name, variables)  # A mistyped function must not pass for a parameter.
            is_own = is_open and not is_known
            yield (
                Token("variable", name, span)
                if is_own
                else _named(name, span, variables, is_called, as_typed)
            )
        elif found.lower() in symbols:
            yield Token("symbol", symbols[found.lower()], span)
        else:
            raise Refusal("formula_symbol", symbol=found if match["number"] else found[0])


def _named(
    name: str, span: tuple[int, int], variables: Collection[str], is_called: bool, as_typed: bool
) -> Token:
    if is_called and name.lower() in FUNCTION_NAMES:
        return Token("function", name.lower(), span)
    if name in CONSTANT_NAMES and not (as_typed and name in variables):
        return Token("constant", name, span)
    if variable := name_among(name, variables):
        return Token("variable", variable, span)
    if name.lower() in CONSTANT_NAMES:
        return Token("constant", name.lower(), span)
    if name.lower() in FUNCTION_NAMES:
        raise Refusal("formula_syntax")
    return _refuse(name, variables)


def name_among(name: str, variables: Collection[str]) -> str | None:
    """Exactly, or else the only one that is alike: as t is to T, w1 to w₁, or age to Age (day)."""

    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).strip().casefold()

    alike = [name] if name in variables else [each for each in variables if plain(each) == plain(name)]
    alike = alike or [each for each in variables if plain(BEFORE_UNIT.sub(r"\1", each)) == plain(name)]
    return alike[0] if len(alike) == 1 else None


def _refuse(name: str, variables: Collection[str]) -> NoReturn:
    raise Refusal("formula_name", name=name, known=[*variables, *CONSTANT_NAMES, *FUNCTION_NAMES])


def written_name(name: str) -> str:
    is_plain = re.fullmatch(NAME, name) and name.lower() not in {*RESERVED, "π"}
    return name if is_plain else f"[{name.replace(']', ']]')}]"


def written_word(word: str) -> str:
    return '"' + word.replace('"', '""') + '"'


def respelled(
    text: str, variables: Collection[str], renamed: Mapping[str, str] | None = None, *, is_open: bool = False
) -> str:
    """With each name written exactly. Without `renamed`, the text is as the user typed it."""
    for token in reversed(
        list(tokens_of(text, variables, logic=not is_open, as_typed=renamed is None, is_open=is_open))
    ):
        if token.kind in ("variable", "constant"):
            before, after = text[: token.span[0]], text[token.span[1] :]
            name = written_name((renamed or {}).get(token.text, token.text))
            name = name if token.kind == "variable" and token.text in variables else token.text
            # A name must not run into its neighbours, as e2 would in 3e2.
            left, right = (" " * bool(re.match(r"[^\W²³⁴]", end)) for end in (before[-1:], after))
            text = before + left + name + right + after
    return text.strip()
