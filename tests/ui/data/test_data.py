"""The Data workspace."""

import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from costfit_gui.core.lab.columns import band_of
from costfit_gui.core.lab.edits import clear_cells
from costfit_gui.settings.catalogue import locked_by
from tests.ui.answering import answering, click_notice

Key, CTRL, SHIFT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def editor(student):
    student.example("penguins")
    student.menu("workspace:data")
    return student.workspace.editor


def last_column(student):
    return student.session.lab.table.columns[-1]


def test_a_formula_is_completed_previewed_added_changed_and_undone(student, editor):
    before = student.session.lab
    student.type(editor.formula, "ln(body", enter=False)
    student.press(Key.Key_Return, widget=editor.formula.names.popup())
    assert editor.formula.text() == "ln([body mass]" and "incomplete" in editor.preview.full_text
    QTest.keyClicks(editor.formula, ")")
    assert (
        editor.preview.full_text.startswith("8.2295,  8.2428")
        and "2 of 344 rows get no value" in editor.preview.full_text
    )
    student.click(editor.as_y)
    assert student.runner.frame.problem.data.spec.y == len(before.table.columns)
    assert "2 rows are left out" in student.workspace.status.message.text()

    student.workspace.table.view.select_block(0, len(before.table.columns))
    student.type(editor.column_name, "mass", enter=False)
    student.type(editor.unit, "kg", enter=False)
    student.type(editor.formula, "[body mass]/1000")
    assert (last_column(student).label, last_column(student).values[0]) == ("mass (kg)", 3.75)
    for _edit in range(2):
        student.menu("undo")
    assert student.session.lab is before


def test_a_unit_follows_the_formula_and_an_old_typed_one_is_dropped(student, editor):
    place = len(student.session.lab.table.columns)
    student.type(editor.unit, "kg", enter=False)
    student.type(editor.formula, "[body mass]/1000")
    student.workspace.table.view.select_block(0, place)
    assert editor.unit.text() == "kg"
    student.type(editor.formula, "[body mass]/max([flipper length])", enter=False)
    assert (editor.unit.text(), editor.unit.placeholderText()) == ("", "g/mm")
    student.click(editor.add)
    assert last_column(student).unit == "g/mm"


def test_a_transform_takes_one_click_and_its_column_replaces_its_source(student, editor):
    student.click(editor.transforms["1/x"])
    student.click(editor.as_x)
    assert student.runner.frame.problem.data.labels == ("1/[flipper length]",)


def test_a_bad_formula_or_condition_stays_to_be_mended(student, editor):
    student.type(editor.formula, "ln(weight)")
    assert editor.formula.text() == "ln(weight)" and "“weight”" in editor.preview.full_text
    student.set("where", "weight > 3")
    assert student.field("where").text() == "weight > 3" and "“weight”" in student.notices
    assert not student.session.document.is_modified
    student.set("where", "body mass < 0")
    assert (
        student.workspace.status.message.text()
        == "No row meets the condition [body mass] < 0. Change the condition, or clear it."
    )


def test_a_dragged_band_writes_the_condition_and_reaches_the_exports(student, editor, tmp_path):
    plot = student.panel("band").plot
    student.set("where", 'sex == "male"')
    student.drag_on(plot, (180, 5000), (190, 5000), (200, 5000))
    student.drag_on(plot, (200, 5000), (205, 5000), (210, 5000))
    low, high = band_of(student.session.lab, student.session.lab.model.x[0])
    assert (low, high) == pytest.approx((180, 210), abs=0.3) and student.field("where").text().endswith(
        'and sex == "male"'
    )
    rows = student.runner.frame.problem.data.selection.training
    assert low <= rows.inputs.min() and 205 < rows.inputs.max() <= high
    student.menu("workspace:fit")
    assert "rows not used" in [key.text for key in student.panel("fit").plot.legend.keys]
    student.run_to_end()
    with answering(tmp_path / "a.csv"):
        student.menu("export_predictions")
    uses = [row[-1] for row in csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())]
    assert (uses.count("training"), uses.count("outside the condition")) == (len(rows), 344 - len(rows))
    for _drag in range(2):
        student.menu("undo")
    assert student.session.lab.model.where == 'sex == "male"'


def test_a_formula_typed_into_a_cell_offers_a_column(student):
    view = student.panel("table").view
    view.cells.setData(view.cells.index(0, 0), "=price/size")
    click_notice(student, "Make a formula column")
    assert not student.session.document.is_modified
    student.press(Key.Key_Return)
    assert last_column(student).values[0] == 400 / 2.104


def test_the_list_of_inputs_stays_open(student, editor):
    choice = student.field("x")
    choice.menu.popup(choice.mapToGlobal(choice.rect().center()))
    student.click(choice.none)
    for row in (0, 2):
        QTest.mouseClick(
            choice.ticks.viewport(),
            Qt.MouseButton.LeftButton,
            pos=choice.ticks.visualItemRect(choice.ticks.item(row)).center(),
        )
    assert student.session.lab.model.x == (0, 2) and QApplication.activePopupWidget() is choice.menu
    student.click(choice.all)
    assert len(student.session.lab.model.x) == len(student.session.lab.table.columns) - 1
    choice.menu.hide()


def test_one_class_against_the_rest_takes_one_click(student, editor):
    student.set("y", "species")
    assert student.session.lab.model.model == "softmax"
    student.menu("workspace:fit")
    student.set("model", "Logistic regression")
    student.click(next(each for each in student.transport.status.buttons if each.text() == "Chinstrap"))
    problem = student.runner.frame.problem
    assert problem.data.spec.has_classes and problem.data.selection.training.y.sum() == 68


def test_control_and_shift_extend_a_selection_as_in_a_spreadsheet(student, editor):
    student.session.edit("", lambda lab: clear_cells(lab, [([3], range(2, 3))]))
    view, table = student.workspace.table.view, student.session.lab.table
    view.setFocus()
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.cells.index(0, 2)).center()
    )

    def area_after(key):
        student.press(key, CTRL | SHIFT, view)
        ((rows, columns),) = view.areas()
        return int(rows[-1]), columns

    assert area_after(Key.Key_Down) == (2, range(2, 3))
    assert area_after(Key.Key_Down) == (4, range(2, 3))
    assert area_after(Key.Key_Left) == (4, range(3))
    assert area_after(Key.Key_End) == (343, range(2, len(table.columns)))


def test_locked_data_takes_no_formula_and_no_band(student, editor):
    student.session.set_locks(locked_by(["data"], "fit"), None)
    student.drag_on(student.panel("band").plot, (180, 5000), (200, 5000))
    assert not (
        editor.formula.isEnabled()
        or student.field("where").isEnabled()
        or student.session.document.is_modified
    )
