"""Editing the data on the fit plot."""

import re

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from costfit_gui.core.lab.edits import blank_lab
from costfit_gui.settings.catalogue import locked_by
from tests.ui.answering import answering, click_notice


def double_click(student, *place):
    plot = student.panel("fit").plot
    for send in (QTest.mouseClick, QTest.mouseDClick, QTest.mouseRelease):
        send(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_of(*place).toPoint())
    student.settle()


def pick_from_popup(student, text):
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if text in action.text())
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    student.settle()


def row(student, index):
    return [column.cell(index) for column in student.session.lab.table.columns]


def test_a_line_can_be_drawn_point_by_point_on_an_empty_table(student):
    student.open_lab(blank_lab())
    assert "empty" in student.status
    for place in [(2, 2), (4, 5), (6, 8)]:
        double_click(student, *place)
    assert student.runner.frame.problem.optimum.theta == pytest.approx([1.5, -1], abs=0.15)


def test_dragging_a_point_moves_the_best_fit_and_is_one_undo_step(student):
    student.example("three-points")
    student.menu("edit_points")
    before = student.session.lab
    student.drag_on(student.panel("fit").plot, (3, 3), (3, 2), (3, 1))
    assert row(student, 2) == pytest.approx([3, 1], abs=0.02)
    assert student.runner.frame.problem.optimum.theta[0] == pytest.approx(0, abs=0.02)
    student.session.document.undo()
    assert student.session.lab is before


def test_a_click_selects_without_moving_and_delete_removes(student):
    student.example("three-points")
    student.menu("edit_points")
    plot, before = student.panel("fit").plot, student.session.lab
    student.drag_on(plot, (2, 2))
    assert student.session.lab is before and student.session.selected_rows.tolist() == [1]
    student.press(Qt.Key.Key_Delete, widget=plot.canvas)
    assert student.session.lab.table.columns[0].values.tolist() == [1, 3]


def test_a_point_can_be_excluded_and_included_again(student):
    student.example("three-points")
    plot = student.panel("fit").plot
    for text, used in [("Exclude", 2), ("Include", 3)]:
        QTest.mouseClick(
            plot.canvas.viewport(), Qt.MouseButton.RightButton, pos=plot.pixel_of(2, 2).toPoint()
        )
        pick_from_popup(student, text)
        assert len(student.runner.frame.problem.data.selection.training) == used


def test_new_points_of_classes_get_the_tables_own_words(student):
    student.example("study-hours")
    student.menu("edit_points")
    double_click(student, 1, 0.8)
    assert row(student, 40) == [pytest.approx(1, abs=0.05), "pass"]
    student.example("curved-classes")
    student.menu("edit_points")
    double_click(student, 850, 35)
    pick_from_popup(student, "bad")
    assert row(student, 160) == [pytest.approx(850, abs=1), pytest.approx(35, abs=1), "bad"]


def test_points_from_a_source_move_only_in_the_editing_mode_and_are_then_marked(student, tmp_path):
    student.example("three-points")
    fit, before = student.panel("fit"), student.session.lab
    double_click(student, 2.5, 1)
    student.drag_on(fit.plot, (3, 3), (3, 2), (3, 1))
    student.click(fit.plot.reset)
    student.press(Qt.Key.Key_Delete, widget=fit.plot.canvas)
    assert student.session.lab is before and not fit.stop_editing.isVisible()
    click_notice(student, "Edit points")
    student.drag_on(fit.plot, (3, 3), (3, 2), (3, 1))
    table = student.panel("table")
    assert table.view.cells.index(2, 1).data().startswith("*") and "edited" in table.counts.text()
    assert "edited" in [key.text for key in fit.plot.legend.keys]
    with answering(tmp_path / "report.pdf"):
        student.menu("report")
    assert re.search(r"\d\scells?\sedited", PdfReader(tmp_path / "report.pdf").pages[0].extract_text())
    student.click(fit.stop_editing)
    assert not student.session.edits_points


def test_locked_data_cannot_be_dragged(student):
    student.example("three-points")
    before = student.session.lab
    student.session.set_locks(locked_by(["data"], "fit"), None)
    double_click(student, 2.5, 1)
    student.drag_on(student.panel("fit").plot, (3, 3), (3, 1))
    assert student.session.lab is before and "locked" in student.notices
