"""Formulas with stacked fractions and italic symbols. `words.formulas` describes the notation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from costfit_gui.ui.contained import contained
from costfit_gui.ui.theme import colours
from costfit_gui.words.formulas import Line

PIECE = re.compile(r"\{(.*?)\|(.*?)\}|~(.*?)~|\^\[(.*?)\]|([^{~^]+|\^)")
# A letter on its own is a variable; "ln", "tmp" and the e of 1e−7 are not.
VARIABLE = re.compile(r"((?<![A-Za-z0-9_])[A-Za-zαβελ](?![A-Za-z])|(?<=[0-9])m|Σ)")
BREAK_BEFORE = re.compile(r"(?= [=+] )")


@dataclass(frozen=True)
class _Box:
    """Texts as (x, rise, font style, text) and rules as (x, rise, width), from the start of the baseline."""

    width: float
    texts: tuple[tuple[float, float, str, str], ...] = ()
    rules: tuple[tuple[float, float, float], ...] = ()

    def moved(self, x: float, rise: float = 0) -> "_Box":
        texts = tuple((left + x, up + rise, style, text) for left, up, style, text in self.texts)
        return _Box(
            self.width + x, texts, tuple((left + x, up + rise, width) for left, up, width in self.rules)
        )

    def over(self, other: "_Box") -> "_Box":
        return _Box(max(self.width, other.width), self.texts + other.texts, self.rules + other.rules)

    def then(self, other: "_Box") -> "_Box":
        return self.over(other.moved(self.width))


class Typesetter:
    def __init__(self, font: QFont) -> None:
        font = QFont(font)
        font.setPointSizeF(1.08 * font.pointSizeF())
        self._fonts = {style: QFont(font) for style in ("upright", "italic", "big", "small", "heading")}
        self._fonts["italic"].setItalic(True)
        for style, scale in (("big", 1.3), ("small", 0.75), ("heading", 0.87)):
            self._fonts[style].setPointSizeF(font.pointSizeF() * scale)
        self._metrics = {style: QFontMetricsF(each) for style, each in self._fonts.items()}
        self._em = self._metrics["upright"].height()
        self._box = lru_cache(maxsize=256)(self._lay_out)

    def _run(self, text: str, style: str | None = None) -> _Box:
        box = _Box(0)
        for index, part in enumerate([text] if style else VARIABLE.split(text)):
            if part:
                kind = style or ("big" if part == "Σ" else "italic" if index % 2 else "upright")
                rise = -0.1 * self._em * (kind == "big")
                box = box.then(_Box(self._metrics[kind].horizontalAdvance(part), ((0, rise, kind, part),)))
        return box

    def _lay_out(self, text: str) -> _Box:
        box, em = _Box(0), self._em
        for match in PIECE.finditer(text):
            top, bottom, struck, raised, plain = match.groups()
            if top is not None:
                upper, lower = self._run(top), self._run(bottom)
                width = max(upper.width, lower.width) + 0.4 * em
                piece = _Box(width, rules=((0.1 * em, 0.27 * em, width - 0.2 * em),))
                piece = piece.over(upper.moved((width - upper.width) / 2, 0.47 * em))
                piece = piece.over(lower.moved((width - lower.width) / 2, -0.52 * em))
            elif struck is not None:
                piece = self._run(struck)
                piece = piece.over(_Box(0, rules=((0, 0.27 * em, piece.width),)))
            else:
                piece = self._run(plain) if raised is None else self._run(raised, "small").moved(0, 0.4 * em)
            box = box.then(piece)
        return box

    def _rows(self, text: str, width: float) -> list[tuple[_Box, bool]]:
        """A formula that is too wide breaks before = or +. Each row says whether it holds a fraction."""
        rows: list[tuple[_Box, bool]] = []
        for part in _break_up(text):
            box, is_tall = self._box(part), "{" in part
            if rows and rows[-1][0].width + box.width <= width:
                rows[-1] = rows[-1][0].then(box), rows[-1][1] or is_tall
            else:
                rows.append((box.moved(1.5 * self._em if rows else 0), is_tall))
        return rows

    def paint(self, painter: QPainter | None, lines: Sequence[Line], width: float) -> float:
        """Draw from the painter's origin, or only measure. Returns the height."""
        top, em, c = 0.0, self._em, colours()
        for line in lines:
            colour = QColor(
                {"formula": c.text, "result": c.model, "note": c.muted, "wrong": c.error}[line.kind]
            )
            if painter:
                painter.setPen(colour)
            if line.kind in ("note", "wrong"):
                flags = Qt.TextFlag.TextWordWrap.value
                box = self._metrics["heading"].boundingRect(QRectF(0, top + 2, width, 0), flags, line.text)
                if painter:
                    painter.setFont(self._fonts["heading"])
                    painter.drawText(QRectF(0, top + 2, width, box.height()), flags, line.text)
                top += box.height() + 2
                continue
            for row, is_tall in self._rows(line.text, width):
                height = (2.15 if is_tall else 1.35) * em
                if painter:
                    self._paint_row(
                        painter, row, top + height / 2 + 0.29 * em, min(1, width / max(row.width, 1))
                    )
                top += height
        return top

    def _paint_row(self, painter: QPainter, row: _Box, baseline: float, squeeze: float) -> None:
        painter.save()
        painter.translate(0, round(baseline))
        painter.scale(squeeze, squeeze)
        for style, font in self._fonts.items():
            if texts := [each for each in row.texts if each[2] == style]:
                painter.setFont(font)
                for x, rise, _style, text in texts:
                    painter.drawText(QPointF(x, -rise), text)
        for x, rise, width in row.rules:
            painter.drawLine(QLineF(x, -round(rise), x + width, -round(rise)))
        painter.restore()


def _break_up(text: str) -> list[str]:
    parts: list[str] = []
    for part in BREAK_BEFORE.split(text):
        is_open = bool(parts) and (
            parts[-1].count("{") > parts[-1].count("}") or parts[-1].count("~") % 2 == 1
        )
        parts.append(parts.pop() + part if is_open else part)
    return parts


class FormulaView(QWidget):
    """As tall as its lines need. Put it in a scroll area."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._typesetter = Typesetter(self.font())
        self._height = 0
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)

    def text(self) -> str:
        return "\n".join(line.plain for line in self.lines)

    def set_lines(self, lines: list[Line]) -> None:
        if lines != self.lines:
            self.lines = lines
            self.setAccessibleDescription(self.text())
            self._measure()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    @contained
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    @contained
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._typesetter.paint(painter, self.lines, self.width())

    def _measure(self) -> None:
        height = round(self._typesetter.paint(None, self.lines, self.width()))
        if height != self._height:
            self._height = height
            self.updateGeometry()
