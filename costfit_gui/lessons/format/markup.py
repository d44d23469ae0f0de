"""Turns a lesson's markup into Qt's rich text, or into plain text. HTML tags in a lesson stay text."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby

from costfit_gui.words.formulas import Line
from costfit_gui.words.language import _
from costfit_gui.words.tex import from_tex

CONTROL = re.compile(r"\[\[([^\[\]]+)\]\]")
"""This matches [[the English name of a control]], which is shown in the current language."""
MARKS = (
    (re.compile(r"\*\*([^*]+)\*\*"), r"<b>\1</b>", r"\1"),
    (re.compile(r"\^\{([^{}]+)\}"), r"<sup>\1</sup>", r"^(\1)"),
    (re.compile(r"_\{([^{}]+)\}"), r"<sub>\1</sub>", r"_(\1)"),
)
ITEM = re.compile(r"\s*(?:(-)|\d{1,2}\.) +(?=\S)")
SHOWN_APART = re.compile(
    r"(?m)^[ \t]*(?:\$\$(?P<tex>(?s:.+?))\$\$|!\[(?P<alt>[^\]\n]*)\]\((?P<file>[^\n]+)\))[ \t]*$"
)


@dataclass(frozen=True)
class Picture:
    """A picture in a lesson's text: its file name, and the description that stands in for it."""

    file: str
    description: str


def blocks_of(text: str) -> list[str | Line | Picture]:
    """Splits a text into prose, formulas and pictures.

    Formulas and pictures stand on lines of their own. A bad formula raises UserError.
    """
    blocks: list[str | Line | Picture] = []
    end = 0
    for match in SHOWN_APART.finditer(text):
        apart = (
            Line(from_tex(match["tex"]), "centred") if match["tex"] else Picture(match["file"], match["alt"])
        )
        blocks += [text[end : match.start()].strip(), apart]
        end = match.end()
    return [each for each in (*blocks, text[end:].strip()) if each]


def rich_line(text: str) -> str:
    line = CONTROL.sub(lambda name: f"**{_(name[1])}**", " ".join(text.split()))
    line = escape(line, quote=False)
    for pattern, rich, _plain in MARKS:
        line = pattern.sub(rich, line)
    return line


def rich_text(text: str) -> str:
    """Converts markup to HTML.

    Blank lines separate paragraphs. In a paragraph that starts with >, each line is a centred formula.
    """
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        if paragraph.lstrip().startswith(">"):
            lines = (rich_line(line.strip().removeprefix(">")) for line in paragraph.splitlines())
            paragraphs.append(f'<p align="center">{"<br>".join(lines)}</p>')
        else:
            paragraphs.append(_with_lists(paragraph))
    return "".join(paragraphs)


def _with_lists(paragraph: str) -> str:
    """Converts a paragraph to HTML, where a line that starts with "- " or "1. " is a list item."""
    html = ""
    for tag, lines in groupby(
        paragraph.splitlines(), lambda line: (item := ITEM.match(line)) and ("ul" if item[1] else "ol")
    ):
        if tag:
            items = (rich_line(ITEM.sub("", line, count=1)) for line in lines)
            html += f"<{tag}><li>{'</li><li>'.join(items)}</li></{tag}>"
        else:
            html += f"<p>{rich_line(' '.join(lines))}</p>"
    return html


def plain_text(text: str) -> str:
    def flat(match: re.Match[str]) -> str:
        return Line(from_tex(match["tex"])).plain if match["tex"] else match["alt"]

    text = SHOWN_APART.sub(flat, text)
    line = CONTROL.sub(lambda name: _(name[1]), " ".join(re.sub(r"(?m)^\s*>", "", text).split()))
    for pattern, _rich, plain in MARKS:
        line = pattern.sub(plain, line)
    return line
