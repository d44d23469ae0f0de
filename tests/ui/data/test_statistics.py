"""The Summary and Correlations tabs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from costfit_gui.core.data.table import Column, Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.lessons.secrecy import Secrecy
from costfit_gui.state.teaching.page_guard import guard_on_page
from tests.lessons.writing import source


def open_table(student, table, tab):
    student.open_lab(Lab(table, "a.csv"))
    student.menu("workspace:data")
    return student.panel(tab)


def texts(view, row):
    return [each.text for each in view.sheet.rows[row]]


def choose_in_menu(student, panel, text):
    menu = panel.parentWidget().menu
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == text).trigger()
    student.settle()


@pytest.fixture
def table():
    words = Column.of_cells("<b>kind</b>", ["<i>a", "b", "<i>a", "b", "c"])
    numbers = Table.of_numbers(x=[1, 2, 3, 50, 99], y=[2, 4, 9, 0, 0], k=[7] * 5)
    return replace(Table.of([*numbers.columns, words]), excluded=np.arange(5) == 3)


def test_the_summary_counts_the_rows_in_use_and_gives_either_sd(student, table):
    panel = open_table(student, table, "summary")
    student.set("where", "x < 60")
    assert panel.counted.full_text == (
        "These statistics use 3 of 5 rows. 1 row is excluded. Only rows where x < 60 are counted."
    )
    assert texts(panel.table, 1)[:7] == ["x", "3", "2", "1", "1", "2", "3"]
    assert texts(panel.table, 0)[3] == "SD (m − 1)"
    student.choose(panel.sd, "SD divides by m")
    assert (texts(panel.table, 0)[3], texts(panel.table, 1)[3]) == ("SD (m)", "0.8165")
    student.drag(panel.table.viewport(), panel.table.visualItemRect(panel.table.item(3, 0)).center())
    assert panel.words.isVisible() and texts(panel.words, 1) == ["<b>kind</b>", "<i>a", "2", "66.7"]
    choose_in_menu(student, panel, "Copy as a table")
    assert (
        "y\t3\t5\t2.9439\t2\t4\t9" in (copied := QApplication.clipboard().text()) and "b\t1\t33.3" in copied
    )


def test_a_cell_of_the_matrix_explains_itself(student, table):
    panel = open_table(student, table, "correlations")
    student.set("where", "x < 60")
    student.drag_on(panel.plot, (2, -1))
    assert panel.readout.full_text == "r is 0.9707 over 3 rows for “x” and “y”."
    student.drag_on(panel.plot, (3, -1))
    assert "one of them is constant" in panel.readout.full_text
    choose_in_menu(student, panel, "Copy as a table")
    assert "x\t1.0000\t0.9707\t—" in QApplication.clipboard().text()


@pytest.mark.parametrize("tab", ["summary", "correlations"])
@pytest.mark.parametrize("shape", [(0, 0), (2, 0), (2, 1), (1000, 4)])
def test_any_shape_of_table_is_shown_and_makes_a_figure(student, tab, shape):
    cells = np.random.default_rng(0).normal(size=shape) * 1e-200
    panel = open_table(student, Table.of(Column(f"c{k}", each) for k, each in enumerate(cells)), tab)
    assert f"{shape[1]} of {shape[1]} rows" in panel.counted.full_text
    choose_in_menu(student, panel, "Copy as a figure")
    assert not QApplication.clipboard().image().isNull()


def test_a_large_table_is_counted_only_while_in_view(student):
    x, y = np.random.default_rng(0).normal(size=(2, 20_000))
    panel = open_table(student, Table.of_numbers(x=x, y=y), "summary")
    before = panel.statistics
    student.panel("band")
    student.set("where", "x > 0")
    assert panel.statistics is before
    student.panel("summary")
    assert panel.statistics.value[1].sample_sd == pytest.approx(pd.Series(y[x > 0]).std())


@pytest.mark.parametrize(
    ("setup", "hides", "hidden"),
    [
        ("", "", set()),
        ("", '"summary"', {"summary"}),
        ("", '"table"', {"summary", "correlations"}),
        ('hide = ["cost-value"]', "", {"summary", "correlations"}),
        ('hide = ["minimum"]\npanels = ["summary"]', "", {"correlations"}),
        ('panels = ["summary"]', '"minimum"', {"summary", "correlations"}),
    ],
)
def test_a_page_that_hides_an_answer_hides_the_statistics(setup, hides, hidden):
    task = f'kind = "number"\ncheck = "best-w"\nhides = [{hides}]'
    lesson = parse_lesson(source(task, f'workspace = "data"\n{setup}'))
    page = lesson.pages[0]
    guard = guard_on_page(lesson, page, list(page.tasks), Secrecy(("", "", "", 0), (), (), {}))
    assert guard.hidden & {"summary", "correlations"} == hidden
