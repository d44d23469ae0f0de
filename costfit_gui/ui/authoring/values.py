"""The editor's fields for single values. Each has `show_value`, and emits `edited` with None for no value."""

import re
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QSizePolicy, QWidget

from costfit_gui.core.typed_numbers import typed_number, typed_numbers
from costfit_gui.lessons.capturing import file_name
from costfit_gui.lessons.drafting import version_of, with_version
from costfit_gui.lessons.format.beside import content_of, require_picture
from costfit_gui.lessons.format.shapes import Amount, Amounts, Flag, OneOf, Plain, SomeOf, Wording
from costfit_gui.lessons.format.varying import int_if_whole
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.teaching.lesson_drafter import LessonDrafter
from costfit_gui.ui.widgets.basic import column, describe, label, menu_text, plain_tip, row, tool_button
from costfit_gui.ui.widgets.dialogs import ask_open_path
from costfit_gui.ui.widgets.essay import LongTextField
from costfit_gui.ui.widgets.fields import DropDown, TextField
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.words.language import N_, UserError, _

MARKS = {
    N_("Bold"): "**{}**",
    N_("List"): "\n\n- {}\n",
    N_("Subscript"): "_{{{}}}",
    N_("Superscript"): "^{{{}}}",
    N_("Formula"): "\n\n$$ {} $$\n\n",
}
SAMPLE_FORMULA = r"J = \frac{1}{2m} \sum (f - y)^2"
FEWEST_LINES_FOR_MARKS = 5
COMMA_BETWEEN_ITEMS = re.compile(r",(?![^{]*\}\})")
"""This matches a comma that is not inside a {{formula}}."""


class FlagField(QCheckBox):
    """A check box, which is clear while its key is left out."""

    edited = Signal(object)

    def __init__(self, shape: Flag, title: str) -> None:
        super().__init__(menu_text(title))
        self._ticked_value = not shape.is_inverted
        self.clicked.connect(self._tell)

    def show_value(self, value: object) -> None:
        self.setChecked(value is self._ticked_value)

    @Slot()
    def _tell(self) -> None:
        self.edited.emit(self.isChecked() == self._ticked_value)


class TypedField(TextField):
    """A line for a string, a number or a list of numbers. A {{formula}} may stand for any number."""

    def __init__(self, shape: Plain | Amount | Amounts, author: LessonDrafter) -> None:
        super().__init__()
        self._shape = shape
        self._word = shape.word if isinstance(shape, Amount) else ""
        self.setPlaceholderText(_(shape.empty) if isinstance(shape, Amount) and shape.empty else "")
        self.refused.connect(author.complain)

    def parse(self, text: str) -> Any:
        text, shape = text.strip(), self._shape
        if not text or isinstance(shape, Plain):
            return text or None
        if isinstance(shape, Amount):
            return self._word if self._word and text in (self._word, _(self._word)) else _number(text)
        if "{{" in text:
            return [_number(item.strip()) for item in COMMA_BETWEEN_ITEMS.split(text)]
        return [int_if_whole(each) for each in typed_numbers(text)]

    def spell(self, value: Any) -> str:
        if self._word and value == self._word:
            return _(self._word)
        return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _number(text: str) -> float | str:
    return text if "{{" in text else int_if_whole(typed_number(text))


class WordingField(QWidget):
    """A text in the language that is being written. It emits at every key, so that the preview follows."""

    edited = Signal(object)

    def __init__(self, shape: Wording, author: LessonDrafter) -> None:
        super().__init__()
        self._author, self._language = author, author.language
        self._value: Any = None
        self.box = LongTextField(author.session.document, shape.lines)
        self.setFocusProxy(self.box)
        self.setLayout(layout := column(self.box))
        if shape.lines >= FEWEST_LINES_FOR_MARKS:
            marks = [tool_button(_(name), _(name), partial(self._mark, name)) for name in MARKS]
            picture = tool_button(_("Picture…"), _("A PNG or JPEG file"), self._add_picture)
            layout.addLayout(Flow(*marks, picture))
        self.box.textChanged.connect(self._tell)

    def show_value(self, value: Any) -> None:
        self._value, text = value, version_of(value, self._language)
        self.box.setPlaceholderText("" if text else version_of(value))
        if text.strip() != self.box.toPlainText().strip():
            with QSignalBlocker(self.box):
                self.box.setPlainText(text)

    @Slot()
    def _tell(self) -> None:
        self.edited.emit(with_version(self._value, self._language, self.box.toPlainText()))

    def _mark(self, name: str) -> None:
        chosen = self.box.textCursor().selectedText() or (SAMPLE_FORMULA if "$" in MARKS[name] else "…")
        self.box.insertPlainText(MARKS[name].format(chosen))
        self.box.setFocus()

    def _add_picture(self) -> None:
        if path := ask_open_path(self, _("Picture…"), _("A PNG or JPEG file") + " (*.png *.jpg *.jpeg)"):
            try:
                content = content_of(path)
                require_picture(path.name, lambda _name: content)
            except UserError as error:
                self._author.complain(explain(error))
                return
            name = file_name(path.name, path.suffix, content)
            self._author.edit_lesson(lambda _lesson: None, {name: content})
            self.box.insertPlainText(f"\n\n![{_('Picture')}]({name})\n\n")


class OneOfField(DropDown):
    """A list of words by their titles. A word that is not in the list, such as a file's name, is added."""

    def __init__(self, shape: OneOf) -> None:
        super().__init__()
        self._titles = {word: _(title) for word, title in shape.titles.items()}

    def show_value(self, value: Any) -> None:
        if isinstance(value, str):
            self._titles.setdefault(value, value)
        self.set_options(list(self._titles.items()))
        super().show_value(value)


class TickMenu(QMenu):
    """A menu that stays open while its entries are ticked with the mouse or with Space."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if action := self.actionAt(event.position().toPoint()):
            action.trigger()
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (action := self.activeAction()):
            action.trigger()
        else:
            super().keyPressEvent(event)


class SomeOfField(QWidget):
    """A button that names the chosen words, and opens a menu in which they are ticked."""

    edited = Signal(object)

    def __init__(self, shape: SomeOf) -> None:
        super().__init__()
        self._titles = {word: _(title) for word, title in shape.titles.items()}
        self._chosen: list[str] = []
        self.button, self.first = QPushButton(autoDefault=False), DropDown()
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.button.setStyleSheet("text-align: left; padding: 3px 6px")
        self.button.setMenu(menu := TickMenu(self))
        self.ticks = {word: menu.addAction(menu_text(title)) for word, title in self._titles.items()}
        for word, action in self.ticks.items():
            action.setCheckable(True)
            action.triggered.connect(partial(self._toggle, word))
        self.setFocusProxy(self.button)
        self.setLayout(layout := column(self.button))
        if shape.first:
            describe(self.first, _(shape.first))
            layout.addLayout(row(label(_(shape.first), "muted"), self.first, grow=self.first))
            self.first.edited.connect(self._put_first)

    def show_value(self, value: Any) -> None:
        self._chosen = [str(each) for each in value] if isinstance(value, list) else []
        options = [(word, self._titles.get(word, word)) for word in self._chosen]
        listed = ", ".join(title for _word, title in options)
        self.button.setText(menu_text(listed) or _("None"))
        self.button.setToolTip(plain_tip(listed))
        self.first.set_options([each for each in options if each[0] != "controls"])
        for word, action in self.ticks.items():
            action.setChecked(word in self._chosen)

    def _toggle(self, word: str, _is_checked: bool = False) -> None:
        others = [each for each in self._chosen if each != word]
        self.edited.emit(others if word in self._chosen else [*others, word])

    @Slot(object)
    def _put_first(self, word: str) -> None:
        self.edited.emit(list(dict.fromkeys([word, *self._chosen])))
