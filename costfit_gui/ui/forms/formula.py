"""Fields for formulas that know the table: they complete its names, or say what each name is."""

import re
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QStringListModel, Qt, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter

from costfit_gui.core.data.formulas import exact_condition
from costfit_gui.core.lab.equations import input_names, read_equation
from costfit_gui.core.models.equations.equation import parameters_of
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tokens import COLUMN_FUNCTIONS, FUNCTION_NAMES, RESERVED, written_name
from costfit_gui.settings.descent import EQUATION_TEXT, LAW
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import describe, label, note_label, row
from costfit_gui.ui.widgets.fields import DropDown, FormulaField, TextField
from costfit_gui.words.language import _
from costfit_gui.words.models.laws import LAW_TITLES, law_sentence, names_sentence

BEGUN_NAME = re.compile(r"\[[^\]]*$|[^\W\d]\w*$")
ACCEPTING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab
MOST_OFFERED = 30


class CompletingField(TextField):
    """A text field that offers the names of columns and functions as the user types."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._offered = session, QStringListModel(self)
        self.names = QCompleter(self._offered, self)
        self.names.setWidget(self)
        self.names.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.names.activated[str].connect(self._complete)  # type: ignore[index]
        self.textEdited.connect(self._offer)

    @property
    def is_offering(self) -> bool:
        popup = self.names.popup()
        return popup is not None and popup.isVisible()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.names.popup()
        if popup and popup.isVisible() and event.key() in (*ACCEPTING_KEYS, Qt.Key.Key_Escape):
            popup.hide()
            if event.key() in ACCEPTING_KEYS:
                self._complete(popup.currentIndex().data() or self._offered.stringList()[0])
            event.accept()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        return not self.is_offering and super().focusNextPrevChild(is_forward)

    def _begun(self) -> str:
        before = self.text()[: self.cursorPosition()]
        match = BEGUN_NAME.search(before)
        return match[0] if match and before.count('"') % 2 == 0 else ""

    @Slot()
    def _offer(self) -> None:
        """Offer completions, but not for a whole name, so that Enter then accepts the formula."""
        begun, names = self._begun(), list(self._session.lab.table.places)
        start = begun.lstrip("[").casefold()
        is_whole = begun == begun.lstrip("[") and start in {*map(str.casefold, names), *RESERVED}
        offered = [written_name(name) for name in names if name.casefold().startswith(start)]
        functions = dict.fromkeys((*FUNCTION_NAMES, *COLUMN_FUNCTIONS))
        offered += [f"{name}(" for name in functions if name.startswith(begun.lower())]
        self._offered.setStringList(offered[:MOST_OFFERED])
        if begun and offered and not is_whole:
            self.names.complete()
        elif popup := self.names.popup():
            popup.hide()

    @Slot(str)
    def _complete(self, name: str) -> None:
        count = len(self._begun())
        self.setSelection(self.cursorPosition() - count, count)
        self.insert(name)


class ConditionField(CompletingField):
    """A field for the condition that chooses the rows."""

    def parse(self, text: str) -> Any:
        """Check the condition against the table. A refused one stays in the field to be corrected."""
        return exact_condition(self._session.lab.table, text)


class EquationField(FormulaField):
    """A field for an equation, with a list of laws. It says which names are columns or parameters."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.names = session, note_label()
        self.laws = DropDown([(name, _(title)) for name, title in LAW_TITLES.items()])
        self.laws.setObjectName("law")
        self.laws.setFixedWidth(self.laws.sizeHint().height())
        self.laws.setStyleSheet("QComboBox { padding: 0; }")
        describe(self.laws, _(LAW.title), _(LAW.tip))
        self.laws.show_value(None)
        self.laws.edited.connect(self._use_law)
        self.lines.removeWidget(self.field)
        self.lines.insertLayout(
            0, row(label(f"{EQUATION_TEXT.symbol} "), self.field, self.laws, grow=self.field, spacing=1)
        )
        self.lines.addWidget(self.names)
        self.field.textChanged.connect(self._show_names)

    def show_value(self, value: str) -> None:
        super().show_value(value)
        self._show_names()

    @Slot(object)
    def _use_law(self, law: str) -> None:
        self.laws.show_value(None)
        self.field.setModified(False)
        self._session.choose(LAW, law)

    @Slot()
    def _show_names(self) -> None:
        """List the equation's columns and parameters, or say what those of a law mean.

        An unfinished formula keeps the last list.
        """
        lab, text = self._session.lab, self.field.text()
        with suppress(Refusal):
            meaning = ""
            if text == lab.model.equation and text:
                names = input_names(lab), parameters_of(text, input_names(lab))
                meaning = law_sentence(lab.table, lab.model)
            else:
                read = read_equation(lab.table, lab.model.y, text, lab.model.x)
                names = read.columns, read.parameters
            self.names.setText(meaning or (names_sentence(*names) if any(names) else ""))
        self.names.setVisible(bool(self.names.text()))
