"""Finds the controls of a window, and uses one of them."""

import re

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QGuiApplication, QKeyEvent, QShortcut, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QScrollBar,
    QToolButton,
    QWidget,
)

from costfit_gui.ui.classroom.tasks import TaskView
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.widgets.cards import Card, Panel
from costfit_gui.words.language import _
from tests.ui.monkey.files import FILES
from tests.ui.monkey.texts import TYPED, text_for
from tests.ui.student import LEFT

Key, Modifier = Qt.Key, Qt.KeyboardModifier
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Delete, Key.Key_Return, Key.Key_Escape]
KEYS += [Key.Key_Tab, Key.Key_End, Key.Key_PageDown, Key.Key_F2, Key.Key_7, Key.Key_Space]
CONTROLS = QAbstractButton, QComboBox, QLineEdit, QPlainTextEdit, QAbstractSlider, QAbstractItemView, Plot
RARE_ACTIONS = re.compile(
    "quit|theme:|language:|large_text|manual|shortcuts|lab_plan|lesson:|example:|workspace:"
)
COMMON_ACTIONS = {"run": 5, "last": 4, "undo": 5, "open": 3}
WAYS_OUT = ["Close", "Cancel", "Data", "Fit", "Results", "Bias and variance", "Any function"]
"""These buttons are seldom pressed, so that the monkey stays long enough to reach the others."""


class Hands:
    def __init__(self, chance, work):
        self._chance, self._work = chance, work
        self._last_seen = {}
        """The names of the controls that each kind of window had when it was last used."""

    def use_menu(self, root):
        for menu in [root] if isinstance(root, QMenu) else root.findChildren(QMenu):
            menu.aboutToShow.emit()
        actions = root.actions() if isinstance(root, QMenu) else root.findChildren(QAction)
        actions = [a for a in actions if a.isEnabled() and a.isVisible() and a.text() and not a.menu()]
        if isinstance(root, QMenu):
            root.hide()
        if actions:
            keys = [each.objectName() for each in actions]
            names = ["menu " + (each.objectName() or each.text().partition("\t")[0]) for each in actions]
            weights = [0.15 if RARE_ACTIONS.match(key) else COMMON_ACTIONS.get(key, 1) for key in keys]
            action = self._chance.pick(actions, names, weights)
            is_saving = action.objectName() == "save"
            action.trigger()
            if is_saving:  # Only now is it known which file is the lab's, as an earlier save has ended.
                self._work.permit_saving()

    def use_control(self, root):
        controls = _controls_in(root)
        if not controls:
            self._chance.log.append("close it, as it has no controls")
            root.close()
            return
        names, before = list(map(_name_of, controls)), self._last_seen.get(type(root), ())
        self._last_seen[type(root)] = set(names)
        # What the last action brought into view is usually the next step of a job.
        weights = [
            self._weight(each) * (1 if name in before else 30) / names.count(name) ** 0.5
            for each, name in zip(controls, names, strict=True)
        ]
        control = self._chance.pick(controls, names, weights)
        if isinstance(control, QShortcut):
            control.activated.emit()
        elif isinstance(control, QToolButton | QPushButton) and (menu := control.menu()):
            menu.popup(control.mapToGlobal(QPoint()))
        elif isinstance(control, QAbstractButton):
            control.click()
        elif isinstance(control, QComboBox):
            self._choose_in(control)
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            self._type(control)
        else:
            self._point_at(control.canvas if isinstance(control, Plot) else control)

    def _weight(self, control):
        if isinstance(control, QComboBox):
            return 1 + min(len(set(self._options_of(control)) - self._chance.used.keys()), 8)
        if isinstance(control, QShortcut):
            return 0.1 if control.key().toString() in ("Esc", "F5") else 0.7
        if isinstance(control, QAbstractButton):
            return 0.1 if control.text() in map(_, WAYS_OUT) else 1
        if isinstance(control, QScrollBar | QHeaderView):
            return 0.3
        return 4 if isinstance(control, Plot | QAbstractItemView) else 1.5

    def _options_of(self, box):
        name, columns = _name_of(box), self._work.lab.table.places
        texts = map(box.itemText, range(box.count()))
        return [f"{name}: {'a column' if text in columns else _without_numbers(text)}" for text in texts]

    def _choose_in(self, box):
        if self._chance.random() < 0.2 or not box.count():
            QTest.keyClick(box, self._chance.choice([Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End]))
        else:
            box.setCurrentIndex(place := self._chance.pick(range(box.count()), self._options_of(box)))
            box.activated.emit(place)

    def _type(self, field):
        text = text_for(field, self._work.lab, self._chance)
        self._chance.log.append(f"  type {text[:80]!r}")
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Key.Key_Backspace)
        QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Modifier.NoModifier, text))
        # In a dialog, Enter may also press the button that closes it.
        if self._chance.random() < (0.5 if isinstance(field.window(), QDialog) else 0.9):
            QTest.keyClick(field, Key.Key_Return)
        elif self._chance.random() < 0.5:
            QTest.keyClick(field, self._chance.choice([Key.Key_Tab, Key.Key_Down]))

    def _point_at(self, widget):
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        size = surface.size()
        here, there = (
            QPoint(self._chance.randint(1, size.width() + 1), self._chance.randint(1, size.height() + 1))
            for _end in "ab"
        )
        if (
            isinstance(plot := widget.parent(), Plot)
            and plot.parent().objectName() == "fit"
            and self._chance.random() < 0.4
        ):
            here = self._a_data_point(plot) or here
        elif isinstance(widget, QAbstractItemView) and not isinstance(widget, QHeaderView):
            here = self._a_cell(widget) or here
        how = self._chance.choice(
            ["click", "click", "drag", "drag", "double", "right", "wheel", "hover", "key", "clipboard"]
        )
        self._chance.log.append(f"  {how} {here.toTuple()} {there.toTuple()}")
        if how in ("click", "right"):
            QTest.mouseClick(surface, LEFT if how == "click" else Qt.MouseButton.RightButton, pos=here)
            if how == "right" and isinstance(widget, QAbstractItemView):
                asking = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, here, surface.mapToGlobal(here))
                QApplication.sendEvent(surface, asking)
        elif how == "drag":
            QTest.mousePress(surface, LEFT, pos=here)
            QTest.mouseMove(surface, there)
            QTest.mouseRelease(surface, LEFT, pos=there)
        elif how == "double":
            QTest.mouseClick(surface, LEFT, pos=here)  # A list takes a double click only after this one.
            QTest.mouseDClick(surface, LEFT, pos=here)
            QTest.mouseRelease(surface, LEFT, pos=here)
        elif how == "hover":
            QTest.mouseMove(surface, here)
        elif how == "wheel":
            turn = QPoint(0, self._chance.choice([-1200, -120, 120, 1200]))
            idle = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(surface, QWheelEvent(QPointF(here), QPointF(here), QPoint(), turn, *idle))
        elif how == "key":
            QTest.keyClick(widget, self._chance.choice(KEYS))
        else:
            QGuiApplication.clipboard().setText(self._chance.choice([*TYPED, "1\t2\n3\t4", *FILES.values()]))
            QTest.keyClick(
                widget, self._chance.choice([Key.Key_V, Key.Key_C, Key.Key_X]), Modifier.ControlModifier
            )

    def _a_data_point(self, plot):
        view = plot.parent().view
        if view is None:
            return None
        row = view.training.pick(np.array([self._chance.randrange(len(view.training))]))
        pixel = plot.pixel_of(*(values[0] for values in view.places(row, view.problem.default_start)))
        return pixel.toPoint() if plot.view.rect.contains(pixel) else None

    def _a_cell(self, view):
        """A place near the left of a cell in view, where its tick would be."""
        model = view.model()
        row, column = (
            self._chance.randrange(min(model.rowCount(), 40) + 1),
            self._chance.choice([0, 0, 1, 2, 3, 5]),
        )
        cell = view.visualRect(model.index(row, column))
        place = QPoint(cell.left() + 9, cell.center().y())
        return place if cell.isValid() and view.viewport().rect().contains(place) else None


def _controls_in(root):
    def is_offered(widget):
        return widget.isVisible() and widget.isEnabled() and widget.window() is root

    widgets = [each for each in (root, *root.findChildren(QWidget)) if isinstance(each, CONTROLS)]
    shortcuts = [
        each for each in root.findChildren(QShortcut) if each.isEnabled() and is_offered(each.parent())
    ]
    return [*filter(is_offered, widgets), *shortcuts]


def _name_of(control):
    """The same for a control whatever the data, as far as its panel or window can tell."""
    owner = control.parent() or control
    while not (owner.isWindow() or isinstance(owner, Panel | Card | TaskView)):
        owner = owner.parent()
    if isinstance(control, QShortcut):
        text = control.key().toString()
    else:
        text = control.accessibleName() or (control.text() if isinstance(control, QAbstractButton) else "")
        text = "" if isinstance(owner, TaskView) else _without_numbers(text)
    return f"{type(owner).__name__} {type(control).__name__} {text}"


def _without_numbers(text):
    return re.sub(r"[\d.,₀-₉⁰¹²³⁴-⁹⁽⁾]+", "", text)[:30]
