"""The editor's field for any shape of the lesson format. A table or a list is made of its parts' fields."""

from functools import partial
from itertools import count
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QMenu, QToolButton, QWidget

from costfit_gui.lessons.format.shapes import (
    Flag,
    Keys,
    ListOf,
    Named,
    OneOf,
    Plain,
    ReadBy,
    Shape,
    SomeOf,
    StringOrTable,
    Wording,
)
from costfit_gui.state.teaching.lesson_drafter import LessonDrafter
from costfit_gui.ui.authoring.tab_order import follow_layout_with_tab, tab_stops
from costfit_gui.ui.authoring.values import FlagField, OneOfField, SomeOfField, TypedField, WordingField
from costfit_gui.ui.widgets.basic import column, describe, discard, label, menu_text, row, tool_button
from costfit_gui.ui.widgets.fields import DropDown, TextField
from costfit_gui.words.language import _
from costfit_gui.words.lesson_keys import KEY_TITLES

TOP = Qt.AlignmentFlag.AlignTop
INDENT = 14
TITLE_LETTERS = 15
OUTLINE_KEYS = ("page", "task", "kind")
"""These keys have no field, because the editor's outline and its buttons set them."""


def field_for(shape: Shape, title: str, author: LessonDrafter) -> Any:
    """Makes the field for a shape. It has `show_value`, and emits `edited` with the whole new value."""
    field: QWidget
    match shape:
        case ReadBy():
            return field_for(shape.shape, title, author)
        case Keys():
            return KeysField(shape, author)
        case ListOf():
            return ListField(shape, title, author)
        case Named():
            return NamedField(shape, title, author)
        case StringOrTable():
            return TwoWaysField(shape, title, author)
        case Flag():
            field = FlagField(shape, title)
        case Wording():
            field = WordingField(shape, author)
        case OneOf():
            field = OneOfField(shape)
        case SomeOf():
            field = SomeOfField(shape)
        case _:
            field = TypedField(shape, author)
    describe(field.focusProxy() or field, title)
    return field


def _first_value(shape: Shape) -> Any:
    """Returns the value of a key that has just been added, or None if it has to be typed."""
    match shape:
        case ReadBy():
            return _first_value(shape.shape)
        case Flag():
            return not shape.is_inverted
        case OneOf():
            return next(iter(shape.titles))
        case SomeOf():
            return []
        case StringOrTable():
            return shape.string[2]
    return None


def _title_of(key: str, shape: Keys) -> str:
    return _(shape.titles.get(key) or KEY_TITLES.get(key, key))


class _Rows(QWidget):
    """Rows of fields above a button that adds one. A subclass says which rows there are."""

    edited = Signal(object)

    def __init__(self, author: LessonDrafter, add_text: str) -> None:
        super().__init__()
        self._author = author
        self.fields: dict[Any, Any] = {}
        self.removers: dict[Any, QToolButton] = {}
        self._rows: dict[Any, QWidget] = {}
        self.add = tool_button(f"+ {add_text}", add_text)
        self._layout = column(row(self.add, None))
        self.setLayout(self._layout)

    @property
    def parts(self) -> list[QWidget]:
        return [*sorted(self._rows.values(), key=self._layout.indexOf), self.add]

    def _make_row(self, key: Any) -> QWidget:
        raise NotImplementedError

    def _remove(self, key: Any) -> None:
        raise NotImplementedError

    def _set(self, key: Any, value: Any) -> None:
        raise NotImplementedError

    def _row(self, key: Any, shape: Shape, title: str, head: QWidget | None, *, is_fixed: bool) -> QWidget:
        """Makes a row. A table goes under its head, and any other field beside it."""
        field = self.fields[key] = field_for(shape, title, self._author)
        field.edited.connect(partial(self._set, key))
        holder, grid = QWidget(), QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        grid.setColumnStretch(1, 1)
        holder.setLayout(grid)
        is_table = isinstance(field, KeysField | NamedField) or (
            isinstance(field, ListField) and field.has_tables
        )
        if head and is_table:
            head.setProperty("role", "title")
            field.setContentsMargins(INDENT, 0, 0, 0)
            grid.addWidget(head, 0, 0, 1, 2)
            grid.addWidget(field, 1, 0, 1, 3)
        elif head and not isinstance(field, FlagField):
            head.setFixedWidth(TITLE_LETTERS * self.fontMetrics().averageCharWidth())
            if isinstance(head, QLabel):  # Its first line is level with the text in a field.
                head.setContentsMargins(
                    0, (QLineEdit().sizeHint().height() - self.fontMetrics().height()) // 2, 0, 0
                )
            grid.addWidget(head, 0, 0, TOP)
            grid.addWidget(field, 0, 1)
        else:
            grid.addWidget(field, 0, 0, 1, 2)
        if not is_fixed:
            tip = _("Remove “{name}”").format(name=title)
            self.removers[key] = tool_button("×", tip, partial(self._remove, key))
            grid.addWidget(self.removers[key], 0, 2, TOP)
        return holder

    def _show_rows(self, values: dict[Any, Any]) -> None:
        """Shows a row for each of these values. Rows that stay are kept, so that typing goes on in them."""
        for key in [key for key in self._rows if key not in values]:
            self._layout.removeWidget(self._rows[key])
            discard(self._rows.pop(key))
            del self.fields[key]
        for place, (key, value) in enumerate(values.items()):
            if key not in self._rows:
                self._rows[key] = self._make_row(key)
                self._layout.insertWidget(place, self._rows[key])
                self._rows[key].show()
            self.fields[key].show_value(value)

    def _begin_typing(self, key: Any) -> None:
        if key in self.fields:
            follow_layout_with_tab(self.window())
            (tab_stops(self.fields[key]) or [self.add])[0].setFocus()


class KeysField(_Rows):
    """A table with known keys. Its menu offers those that have no row yet."""

    def __init__(self, shape: Keys, author: LessonDrafter) -> None:
        rest = [key for key in shape.shapes if key not in shape.shown]
        super().__init__(author, _title_of(rest[0], shape) if len(rest) == 1 else _("More"))
        self._shape, self._title = shape, partial(_title_of, shape=shape)
        self._value: dict[str, Any] = {}
        self._blank: set[str] = set()
        """The keys that have no value, but keep their row because the author is filling it in."""
        if len(rest) == 1:
            self.add.clicked.connect(lambda: self._add(rest[0]))
        else:
            self.add.setMenu(menu := QMenu(self))
            self.add.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            menu.aboutToShow.connect(self._offer)

    def show_value(self, value: Any) -> None:
        self._value = value if isinstance(value, dict) else {}
        wanted = {*self._shape.shown, *self._value, *self._blank}
        # A key that another workspace has left behind gets a row too, so that it can be removed.
        keys = [
            key for key in (*self._shape.shapes, *self._value) if key in wanted and key not in OUTLINE_KEYS
        ]
        self._show_rows({key: self._value.get(key) for key in keys})
        self.add.setVisible(bool(self._shape.shapes.keys() - self.fields.keys()))

    def _make_row(self, key: str) -> QWidget:
        title = self._title(key)
        head = label(title, wrap=True)
        return self._row(
            key, self._shape.shapes.get(key, Plain()), title, head, is_fixed=key in self._shape.shown
        )

    @Slot()
    def _offer(self) -> None:
        (menu := self.add.menu()).clear()
        for key in sorted(self._shape.shapes.keys() - self.fields.keys(), key=self._title):
            menu.addAction(menu_text(self._title(key)), partial(self._add, key))

    def _add(self, key: str) -> None:
        self._set(key, _first_value(self._shape.shapes[key]))
        self._begin_typing(key)

    def _set(self, key: str, value: Any) -> None:
        (self._blank.add if value is None else self._blank.discard)(key)
        self._tell(self._value | {key: value})

    def _remove(self, key: str) -> None:
        self._blank.discard(key)
        self._tell(self._value | {key: None})

    def _tell(self, table: dict[str, Any]) -> None:
        self.show_value({key: value for key, value in table.items() if value is not None})
        self.edited.emit(self._value or None)


class _Entries(_Rows):
    """Entries that come and go. Each has a number of its own, so that its row outlasts those around it."""

    def __init__(self, entry: Shape, title: str, author: LessonDrafter) -> None:
        super().__init__(author, _("Add"))
        self._entry, self._title, self._numbers = entry, title, count()
        self._entries: dict[int, Any] = {}
        self._told: Any = object()
        self.add.clicked.connect(self._add)

    def _joined(self) -> Any:
        """Returns the value that the entries make, without those that are still blank."""
        raise NotImplementedError

    def _take(self, value: Any) -> None:
        """Makes the entries from a value that has come from elsewhere, as it does after Undo."""
        raise NotImplementedError

    def _new_entry(self, number: int) -> Any:
        return None

    def show_value(self, value: Any) -> None:
        if value != self._told:
            self._take(value)
            self._told = value
        self._show_rows(self._entries)

    @Slot()
    def _add(self) -> None:
        self._set(number := next(self._numbers), self._new_entry(number))
        self._begin_typing(number)

    def _set(self, key: int, value: Any) -> None:
        self._entries[key] = value
        self._tell()

    def _remove(self, key: int) -> None:
        del self._entries[key]
        self._tell()

    def _tell(self) -> None:
        self._told = self._joined() or None
        self.show_value(self._told)
        self.edited.emit(self._told)


class ListField(_Entries):
    """A list, which has one blank entry while it is empty."""

    def __init__(self, shape: ListOf, title: str, author: LessonDrafter) -> None:
        super().__init__(shape.entry, title, author)
        self._most, self.has_tables = shape.most, isinstance(shape.entry, Keys)

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        self.add.setVisible(len(self._entries) < self._most)

    def _take(self, value: Any) -> None:
        entries = value if isinstance(value, list) else [value]
        self._entries = {next(self._numbers): each for each in entries}

    def _joined(self) -> list[Any]:
        return [each for each in self._entries.values() if each is not None]

    def _make_row(self, key: int) -> QWidget:
        return self._row(key, self._entry, self._title, None, is_fixed=False)


class NamedField(_Entries):
    """A table whose keys the author names."""

    def __init__(self, shape: Named, title: str, author: LessonDrafter) -> None:
        super().__init__(shape.entry, title, author)
        self._shape = shape
        self._names: dict[int, str] = {}
        self.name_fields: dict[int, TextField] = {}

    def _take(self, value: Any) -> None:
        self._names = {next(self._numbers): name for name in (value if isinstance(value, dict) else ())}
        self._entries = {number: value[name] for number, name in self._names.items()}

    def _joined(self) -> dict[str, Any]:
        return {self._names[number]: each for number, each in self._entries.items() if each is not None}

    def _is_taken(self, name: str) -> bool:
        return any(self._names[number] == name for number in self._entries)

    def _new_entry(self, number: int) -> Any:
        names = (f"{self._shape.stem}{each}" for each in count(1))
        self._names[number] = next(name for name in names if not self._is_taken(name))
        return self._shape.first_value

    def _make_row(self, key: int) -> QWidget:
        name = self.name_fields[key] = TextField()
        describe(name, _("Name"))
        name.show_value(self._names[key])
        name.edited.connect(partial(self._rename, key))
        return self._row(key, self._entry, self._title, name, is_fixed=False)

    def _begin_typing(self, key: int) -> None:
        super()._begin_typing(key)
        self.name_fields[key].setFocus()
        self.name_fields[key].selectAll()

    def _rename(self, key: int, name: str) -> None:
        if name and not self._is_taken(name):
            self._names[key] = name
            self._tell()
        elif name != self._names[key]:
            self._author.complain(_("Each entry needs a name of its own."))
        self.name_fields[key].show_value(self._names[key])


class TwoWaysField(QWidget):
    """A value that is a string or a table, under the list that chooses which."""

    edited = Signal(object)

    def __init__(self, shape: StringOrTable, title: str, author: LessonDrafter) -> None:
        super().__init__()
        ways = shape.string, shape.table
        self._values: list[Any] = [first for _title, _shape, first in ways]
        """The latest value of each way, so that trying the other loses nothing."""
        self.way = DropDown([(place, _(way[0])) for place, way in enumerate(ways)])
        self.fields = [field_for(way[1], title, author) for way in ways]
        describe(self.way, title)
        self.way.edited.connect(lambda place: self.edited.emit(self._values[place]))
        for field in self.fields:
            field.edited.connect(self.edited)
        self.setLayout(column(self.way, *self.fields))

    def show_value(self, value: Any) -> None:
        place = self.way.value if value is None else int(isinstance(value, dict))
        self.way.show_value(place)
        self.fields[place].show_value(value)
        self._values[place] = value or self._values[place]
        for other, field in enumerate(self.fields):
            field.setVisible(other == place)
