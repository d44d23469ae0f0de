"""Choosing a block of a file, and then its columns."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from costfit_gui.core.lab.lab import Excerpt
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes
from costfit_gui.files.tables import ReadOptions
from costfit_gui.settings.descent import Y
from costfit_gui.ui.dialogs.column_chooser import ColumnChooser
from costfit_gui.ui.dialogs.import_preview import ImportPreview
from tests.ui.answering import click_notice
from tests.ui.services.test_files import columns, open_path
from tests.ui.student import LEFT, wait_until

OTHER = {"f": [10, 20], "z": [7, 9]}


@pytest.fixture
def data(tmp_path):
    (tmp_path / "two.csv").write_text("t,d\n1,2\n2,4.5\n3,6\n4,8.5\n\nf,z\n10,7\n20,9\n")
    return tmp_path / "two.csv"


def opened_preview(student, button="Preview"):
    click_notice(student, button)
    preview = student.window.findChild(ImportPreview)
    preview.activateWindow()
    wait_until(preview.isActiveWindow)
    student.settle()
    return preview


def place(view, row, column):
    return view.visualRect(view.model().index(row, column)).center()


def drag(student, view, first, last):
    QTest.mousePress(view.viewport(), LEFT, pos=place(view, *first))
    QTest.mouseMove(view.viewport(), place(view, *last))
    QTest.mouseRelease(view.viewport(), LEFT, pos=place(view, *last))
    student.settle()


def test_the_notice_offers_the_other_table(student, data):
    open_path(student, data)
    assert "one of 2 tables" in student.notices and list(columns(student)) == ["t", "d"]
    click_notice(student, "Read A7:B9")
    student.settle()
    assert columns(student) == OTHER


def test_the_preview_lists_the_tables(student, data):
    open_path(student, data)
    preview = opened_preview(student)
    student.choose(preview.tables, "A7:B9")
    assert {index.row() for index in preview.raw.selectedIndexes()} == {6, 7, 8}
    student.click(preview.use)
    assert columns(student) == OTHER


def test_dragged_cells_are_saved_undone_and_offered_again(student, data):
    open_path(student, data)
    preview = opened_preview(student)
    drag(student, preview.raw, (0, 0), (3, 1))
    assert preview.cells.text() == "A1:B4"
    student.click(preview.use)
    assert columns(student) == {"t": [1, 2, 3], "d": [2, 4.5, 6]}
    assert lab_from_bytes(lab_to_bytes(student.session.lab)).excerpt == Excerpt("A1:B4")
    open_path(student, data)
    assert student.session.lab.excerpt == Excerpt()
    click_notice(student, "Read A1:B4 again")
    student.settle()
    assert student.session.lab.table.row_count == 3
    student.menu("undo")
    assert (student.session.lab.table.row_count, student.session.lab.excerpt) == (4, Excerpt())


def test_cells_can_be_marked_with_the_keyboard_or_typed(student, data):
    open_path(student, data)
    preview = opened_preview(student)
    QTest.mouseClick(preview.raw.viewport(), LEFT, pos=place(preview.raw, 6, 0))
    QTest.keyPress(preview.raw, Qt.Key.Key_Shift)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down):
        QTest.keyPress(preview.raw, key, Qt.KeyboardModifier.ShiftModifier)
    QTest.keyRelease(preview.raw, Qt.Key.Key_Shift)
    student.settle()
    assert preview.cells.text() == "A7:B8"
    student.type(preview.cells, "7-9")
    assert "like B3:D20" in preview.status.message.text() and not preview.use.isEnabled()
    student.type(preview.cells, "a7:b")
    student.click(preview.use)
    assert columns(student) == OTHER


def test_a_file_that_was_refused_still_shows_its_cells(student, data):
    open_path(student, data, options=ReadOptions(header_row=6))
    preview = opened_preview(student, "Reading options")
    drag(student, preview.raw, (6, 0), (8, 1))
    student.click(preview.use)
    assert columns(student) == OTHER


def test_the_chooser_opens_only_when_no_pair_is_clearly_best(student, data, tmp_path):
    (path := tmp_path / "three.csv").write_text("load,stretch,width\n1.5,2,9\n2.5,4.5,7\n3,6,6.5\n")
    open_path(student, path)
    chooser = student.window.findChild(ColumnChooser)
    student.choose(chooser.form.fields[Y], "stretch")
    assert (student.session.lab.model.x, student.session.lab.model.y) == ((0,), 1)
    open_path(student, data)
    assert not any(each.isVisible() for each in student.window.findChildren(ColumnChooser))
