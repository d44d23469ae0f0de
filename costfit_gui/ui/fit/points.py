"""Selecting, adding, dragging and deleting points on the fit plot, and dragging its threshold."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.core.arrays import Floats, Indices, spread_out
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab import edits
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.settings.descent import DATA, THRESHOLD
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.session import NO_ROWS, Notice, Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Plot, Pointer
from costfit_gui.ui.drawing.sketch import MOST_DOTS, Sketch
from costfit_gui.ui.fit.view import MOST_LIVE_ROWS, FitView
from costfit_gui.ui.fit.views import FitMap
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import add_checkable, menu_text
from costfit_gui.words.language import _


class PointEditor(QObject):
    """Turns clicks, drags and keys on the fit plot into selections and edits of the data."""

    def __init__(
        self, session: Session, runner: Runner, plot: Plot, view: Callable[[], FitView | None]
    ) -> None:
        super().__init__(plot)
        self._session, self._runner, self._plot, self._view = session, runner, plot, view
        self._dragged_row: int | None = None
        self._edited_table: Table | None = None
        plot.grabs = lambda pointer: self._movable_row(pointer) is not None or self._is_on_threshold(pointer)
        plot.clicked.connect(self._select)
        plot.right_clicked.connect(self._show_menu)
        plot.double_clicked.connect(self._add_at)
        plot.grabbed.connect(self._grab)
        plot.dragged.connect(self._drag)
        plot.gesture.connect(self._end_drag)
        plot.key_pressed.connect(self._key)

    @property
    def holds_axes(self) -> bool:
        """Whether the data was last edited on this plot, whose axes must then not move under the mouse."""
        return self._dragged_row is not None or self._edited_table is self._session.lab.table

    def _columns(self) -> tuple[int, ...]:
        """Return the two table columns on the axes, or () if the axes are not two columns."""
        model, view = self._session.lab.model, self._view()
        if isinstance(view, FitMap):
            return model.x if len(model.x) == 2 else ()
        return model.columns if len(set(model.columns)) == 2 == len(model.columns) else ()

    def _raw_places(self, rows: Indices) -> tuple[Floats, Floats]:
        x, y = (self._session.lab.table.columns[index].values[rows] for index in self._columns())
        return x, y

    def _excluded_rows(self) -> Indices:
        view = self._view()
        has_classes_on_axis = view is not None and view.has_classes and not isinstance(view, FitMap)
        if has_classes_on_axis or not self._columns():
            return NO_ROWS
        return np.flatnonzero(self._session.lab.table.excluded)[:MOST_LIVE_ROWS]

    def add_switch(self, menu: QMenu) -> None:
        session = self._session
        if not session.lab.is_typed:
            action = add_checkable(menu, _("Edit points"), session.edits_points, session.set_edits_points)
            action.setEnabled(not session.is_locked(DATA))

    def changed_points(self) -> Sketch:
        sketch, view = Sketch(), self._view()
        table = view.problem.data.table if view else None
        if view and table and view.can_edit and table.edited_count:
            marks = [
                each
                for index in view.problem.data.spec.columns
                if (each := table.columns[index].edited) is not None
            ]
            for part in view.sets.values() if marks else ():
                edited = part.pick(np.flatnonzero(np.any(marks, axis=0)[part.indices])[:MOST_LIVE_ROWS])
                label = _("edited") if len(edited) else ""
                sketch.dots(
                    *view.places(edited, view.problem.default_start), colours().start, 12, "ring", label=label
                )
        if len(rows := self._excluded_rows()):
            sketch.dots(*self._raw_places(rows), colours().muted, 8, "cross", label=_("excluded"))
        return sketch

    def show_bare_points(self) -> bool:
        """Plot the points without a fit, as when there are too few. Return False if that is not possible."""
        table = self._session.lab.table
        if not self._columns() or table.row_count > MOST_DOTS:
            return False
        x, y = self._raw_places(np.arange(table.row_count))
        if table.row_count > 2 and np.isnan(x + y).all():
            return False
        if not self.holds_axes:
            names = [table.columns[index].label for index in self._columns()]
            spans = [
                padded(values) if np.isfinite(values).sum() > 1 else padded([0, 10, *values], 0.03)
                for values in (x, y)
            ]
            self._plot.set_axes(Axis(names[0], *spans[0]), Axis(names[1], *spans[1]))
        sketch = Sketch()
        sketch.dots(x, y, colours().data, 8)
        if self._session.edits_points:
            sketch.key(_("Double-click to add a point"), colours().card, "none")
        self._plot.set_live(Sketch())
        self._plot.set_overlay(Sketch())
        self._plot.set_backdrop(sketch)
        return True

    def _row_at(self, pointer: Pointer) -> int | None:
        view, frame, table = self._view(), self._runner.frame, self._session.lab.table
        if table.row_count > MOST_DOTS or (view and view.problem.data.table is not table):
            return None
        raw = np.arange(table.row_count) if view is None and self._columns() else self._excluded_rows()
        groups = [(raw, *self._raw_places(raw))] if len(raw) else []
        if view and frame and frame.problem is view.problem:
            for rows in view.sets.values():
                drawn = rows if view.can_edit else rows.pick(spread_out(len(rows)))
                groups.append((drawn.indices, *view.places(drawn, frame.snapshot.theta)))
        if not groups:
            return None
        indices, x, y = (np.concatenate(part) for part in zip(*groups, strict=True))
        place = self._plot.nearest(pointer, x, y)
        return None if place is None else int(indices[place])

    def _is_on_threshold(self, pointer: Pointer) -> bool:
        view = self._view()
        if not (view and view.problem.data.spec.has_threshold) or isinstance(view, FitMap):
            return False
        return self._plot.is_near(pointer, y=view.threshold_height(self._session.lab.threshold))

    def _cells_at(self, pointer: Pointer, target_class: int | None = None) -> dict[int, float | str]:
        """Return the cells of a point at the pointer: numbers as fine as a pixel, or the nearest class."""
        view, table = self._view(), self._session.lab.table
        codings = {coding.column: coding for coding in view.problem.data.selection.codings} if view else {}
        cells: dict[int, float | str] = {}

        def class_cell(column: int, number: int) -> float | str:
            text = codings[column].labels[number]
            return text if text in table.columns[column].words else float(text)

        axes = self._plot.x_axis, self._plot.y_axis
        for column, value, axis in zip(self._columns(), (pointer.x, pointer.y), axes, strict=True):
            is_target = column == self._session.lab.model.y
            if column in codings and (axis.names or (is_target and view and view.has_classes)):
                middle = (
                    view.threshold_height(0.5) if is_target and view else sum(codings[column].numbers) / 2
                )
                cells[column] = class_cell(column, int(value > middle))
            elif column not in codings or column not in self._session.lab.model.swapped:
                cells[column] = (
                    round(value, 2 - math.floor(math.log10((axis.span[1] - axis.span[0]) / 3))) + 0.0
                )
        if target_class is not None and view:
            target = view.problem.data.spec.columns[-1]
            cells[target] = class_cell(target, target_class)
        return cells

    def _write(self, label: str, row: int, cells: dict[int, float | str]) -> None:
        if self._session.edit(label, lambda lab: self._remember(edits.set_point(lab, row, cells))):
            self._session.select_rows(np.array([row]))

    def _remember(self, lab: Lab) -> Lab:
        self._edited_table = lab.table
        return lab

    def _can_edit(self) -> bool:
        view = self._view()
        is_current = view is None or (view.can_edit and view.problem.data.spec == self._session.lab.model)
        return bool(self._columns()) and is_current

    def _movable_row(self, pointer: Pointer) -> int | None:
        return self._row_at(pointer) if self._session.edits_points and self._can_edit() else None

    @Slot(Pointer)
    def _select(self, pointer: Pointer) -> None:
        row = self._row_at(pointer)
        self._session.select_rows(NO_ROWS if row is None else np.array([row]))

    @Slot(Pointer)
    def _grab(self, pointer: Pointer) -> None:
        self._dragged_row = self._movable_row(pointer)

    @Slot(Pointer)
    def _drag(self, pointer: Pointer) -> None:
        row, view = self._dragged_row, self._view()
        if row is None and view:
            value = float(sigmoid(np.array(pointer.y))) if view.in_log_odds else pointer.y
            self._session.choose(THRESHOLD, round(min(max(value, 0.01), 0.99), 2))
        elif row is not None and row < self._session.lab.table.row_count and self._can_edit():
            self._write(_("Move point"), row, self._cells_at(pointer))

    @Slot(bool)
    def _end_drag(self, _is_going_on: bool) -> None:
        self._dragged_row = None

    def _is_editing(self) -> bool:
        """Return whether points may be edited. If not, show a notice that says why."""
        session = self._session
        if not session.edits_points:
            button = _("Edit points"), lambda: session.set_edits_points(True)
            text = _("The data is unchanged. To move, add or delete points, first press Edit points.")
            is_locked = session.is_locked(DATA)
            text = _("The lesson or handout has locked the data.") if is_locked else text
            session.notify("edit", Notice(text, "info", () if is_locked else (button,)))
        return session.edits_points

    @Slot(Pointer)
    def _add_at(self, pointer: Pointer) -> None:
        if isinstance(self._view(), FitMap):
            self._show_menu(pointer)  # The place does not say which class.
        elif self._row_at(pointer) is None:
            self._add(pointer)

    def _add(self, pointer: Pointer, target_class: int | None = None) -> None:
        if self._can_edit() and self._is_editing():
            self._write(
                _("Add point"), self._session.lab.table.row_count, self._cells_at(pointer, target_class)
            )

    @Slot(int)
    def _key(self, key: int) -> None:
        if key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._delete()

    def _delete(self) -> None:
        if len(rows := self._session.selected_rows) and self._is_editing():
            self._session.edit(_("Delete point"), lambda lab: self._remember(edits.delete_rows(lab, rows)))

    @Slot(Pointer)
    def _show_menu(self, pointer: Pointer) -> None:
        self._select(pointer)
        row = self._row_at(pointer)
        menu, view, session = QMenu(self._plot), self._view(), self._session
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if row is not None:
            is_out = bool(session.lab.table.excluded[row])
            text = _("Include point") if is_out else _("Exclude point")
            menu.addAction(
                text,
                lambda: session.edit(
                    text, lambda lab: self._remember(edits.set_excluded(lab, [row], not is_out))
                ),
            )
            menu.addAction(_("Delete point"), self._delete)
        elif isinstance(view, FitMap):
            for number, name in enumerate(view.problem.data.selection.codings[-1].labels):
                text = menu_text(_("Add a point of class “{label}”").format(label=name))
                menu.addAction(text, partial(self._add, pointer, number))
        else:
            menu.addAction(_("Add point"), lambda: self._add(pointer)).setEnabled(self._can_edit())
        self.add_switch(menu)
        menu.popup(self._plot.canvas.viewport().mapToGlobal(pointer.pixel.toPoint()))
