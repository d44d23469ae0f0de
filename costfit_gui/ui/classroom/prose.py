"""A lesson's words on screen."""

import re

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy

from costfit_gui.lessons.format.markup import rich_text

# Qt would break a line between any two Hangul syllables, and inside "w = 0.5".
INSIDE_KOREAN_WORD = re.compile(r"(?<=[^\s>])(?=[가-힣])|(?<=[가-힣])(?=[(])")
BESIDE_AN_OPERATOR = re.compile(r" (?=[=+−] )|(?<= [=+−]) ")
WORD_JOINER, NO_BREAK_SPACE = "\u2060", "\u00a0"


class Prose(QLabel):
    """Wrapped text in a lesson's markup, which lets no tag or link of the author's through."""

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        policy = self.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        self.setSizePolicy(policy)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self.source = text
        html = BESIDE_AN_OPERATOR.sub(NO_BREAK_SPACE, rich_text(text))
        html = INSIDE_KOREAN_WORD.sub(WORD_JOINER, html)
        self.setText(f"<style>p {{ margin: 8px 0; line-height: 115% }}</style>{html}")
