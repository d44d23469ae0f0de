"""A lesson's few marks, as Qt's rich text. Everything else in a lesson stays text, tags included."""

import re
from html import escape

from costfit_gui.words.language import _

CONTROL = re.compile(r"\[\[([^\[\]]+)\]\]")
"""The English name of a control, which is shown as the window spells it in the current language."""
MARKS = (
    (re.compile(r"\*\*([^*]+)\*\*"), r"<b>\1</b>", r"\1"),
    (re.compile(r"\^\{([^{}]+)\}"), r"<sup>\1</sup>", r"^(\1)"),
)


def rich_line(text: str) -> str:
    line = CONTROL.sub(lambda name: f"**{_(name[1])}**", " ".join(text.split()))
    line = escape(line, quote=False)
    for pattern, rich, _plain in MARKS:
        line = pattern.sub(rich, line)
    return line


def rich_text(text: str) -> str:
    """Blank lines part the paragraphs. Lines that start with > are formulas, each centred on its own line."""
    paragraphs = []
    for paragraph in re.split(r"\n\s*\n", text.strip()):
        if paragraph.lstrip().startswith(">"):
            lines = (rich_line(line.strip().removeprefix(">")) for line in paragraph.splitlines())
            paragraphs.append(f'<p align="center">{"<br>".join(lines)}</p>')
        else:
            paragraphs.append(f"<p>{rich_line(paragraph)}</p>")
    return "".join(paragraphs)


def plain_text(text: str) -> str:
    line = CONTROL.sub(lambda name: _(name[1]), " ".join(re.sub(r"(?m)^\s*>", "", text).split()))
    for pattern, _rich, plain in MARKS:
        line = pattern.sub(plain, line)
    return line
