"""Appearance, layout, help and unexpected errors."""

import re
import sys

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QCheckBox,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QPushButton,
    QScrollBar,
    QTableView,
    QWidget,
)

from costfit_gui.settings.catalogue import locked_by
from costfit_gui.ui.classroom.page import PageView
from costfit_gui.ui.dialogs.manual import JOBS, MANUAL, PAGES, Manual, section_name
from costfit_gui.ui.shell.errors import catch_errors
from costfit_gui.ui.widgets.cards import Panel, Split
from costfit_gui.ui.widgets.fields import TextField
from costfit_gui.ui.widgets.sliders import Slider

WORKSPACES = ["fit", "bias_variance", "function"]


def test_a_new_theme_keeps_the_run(student):
    student.run_to_end()
    equation = student.panel("fit").equation.text()
    student.menu("theme:dark")
    assert student.window.grab().toImage().pixelColor(2, 300).lightness() < 60
    assert student.panel("fit").equation.text() == equation
    assert student.status.startswith("Converged")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_large_text_fits_a_small_projector(student, language):
    student.menu("large_text")
    student.menu(f"language:{language}")
    student.example("curved-classes")
    for workspace in WORKSPACES:
        student.menu(f"workspace:{workspace}")
        needed = student.workspace.minimumSizeHint()
        assert needed.width() <= 1350 and needed.height() <= 620


@pytest.mark.parametrize("workspace", WORKSPACES)
def test_every_control_has_a_name(student, workspace):
    student.menu(f"workspace:{workspace}")
    for widget in student.window.findChildren(QWidget):
        is_control = isinstance(widget, QAbstractButton | QAbstractSlider | QComboBox | QLineEdit)
        if is_control and widget.isVisible() and not isinstance(widget, QScrollBar):
            has_text = isinstance(widget, QAbstractButton) and widget.text()
            assert has_text or widget.accessibleName() or widget.parent().accessibleName(), widget


def test_the_layout_is_remembered_until_it_is_reset(student):
    def columns():
        return student.window.findChild(Split, "fit_columns")

    usual = columns().sizes()
    student.drag(columns().handle(2), QPointF(3, 50), QPointF(-60, 50))
    moved = columns().sizes()
    assert moved != usual
    student.menu("theme:dark")
    assert columns().sizes() == moved
    student.menu("reset_layout")
    assert columns().sizes() == usual


def test_only_wanted_panels_show(student):
    student.session.set_locks(locked_by(["alpha"], "fit"), frozenset({"controls", "fit", "loss"}))
    student.settle()
    visible = student.shown_panels()
    assert visible == {"controls", "fit", "loss"}
    assert not student.field("alpha").isEnabled()


def test_f1_opens_the_page_of_the_panel_in_focus(student):
    student.panel("runs").compare.setFocus()
    student.press(Qt.Key.Key_F1)
    manual = student.window.findChild(Manual)
    assert manual.page.source().fileName() == "explain.md"
    assert "Compare α" in manual.page.toPlainText()


def test_the_manual_lists_every_page_and_has_no_broken_link():
    assert {page.stem for page in MANUAL.glob("*.md")} == set(PAGES)
    for page in MANUAL.rglob("*.md"):
        text = re.sub("`.*?`", "", page.read_text(encoding="utf-8"))
        assert text.startswith("# "), page.name
        for file, section in re.findall(r"\]\(([^)#]*)#?([^)]*)", text):
            target = page.parent / (file or page.name)
            assert target.exists(), (page.name, file)
            if section:
                headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert section in map(section_name, headings), (page.name, section)


def test_the_job_pages_stay_short_and_each_has_one_picture():
    start, *jobs = ((MANUAL / f"{name}.md").read_text(encoding="utf-8") for name in JOBS)
    assert len(" ".join([start, *jobs]).split()) <= 6000
    assert [job.count("](images/") for job in jobs] == [1] * 8
    assert [name for name in PAGES[1:] if f"]({name}.md)" not in start] == []


def test_the_manual_lists_the_jobs_first_and_a_link_lands_on_its_section(student):
    student.menu("manual")
    manual = student.window.findChild(Manual)
    titles = [manual.contents.item(row).text().strip() for row in range(manual.contents.count())]
    assert titles[:3] == ["Jobs", "Start here", "Watch a descent"] and titles[len(JOBS) + 1] == "Reference"
    manual.contents.setCurrentRow(len(JOBS))
    student.press(Qt.Key.Key_Down, widget=manual.contents)
    assert manual.page.source().fileName() == "window.md"
    manual.page.anchorClicked.emit(QUrl("instructors.md#open-homework"))
    student.settle()
    assert manual.contents.currentItem().text().strip() == "Handouts and marking"
    assert manual.page.cursorForPosition(QPoint(30, 8)).block().text() == "Open homework"


def test_every_shortcut_is_in_the_manual_and_used_once(student):
    listed = (MANUAL / "shortcuts.md").read_text(encoding="utf-8")
    keys = [
        a.shortcut().toString()
        for a in student.window.menuBar().findChildren(QAction)
        if a.shortcut().count()
    ]
    assert len(keys) == len(set(keys)) > 15
    if sys.platform != "darwin":
        assert [key for key in keys if key not in listed] == []


def test_an_unexpected_error_is_logged_and_keeps_the_work(student, private_home, monkeypatch):
    student.set("alpha", "0.123")
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    catch_errors(student.session)
    secret = "a student's " + "marks"

    def fail(*_arguments):
        raise ValueError(secret)

    monkeypatch.setattr("costfit_gui.state.running.runner.diagnose", fail)
    student.click(student.transport.run)
    assert "Your work is still here" in student.notices
    assert student.session.lab.fit_runs.current.alpha == 0.123
    student.click(student.contents.notices.banners["error"].buttons[0])
    assert secret in QGuiApplication.clipboard().text()
    log = (private_home / "costfit.log").read_text(encoding="utf-8")
    assert "ValueError" in log and secret not in log
    QGuiApplication.clipboard().clear()


def test_no_panel_flashes_up_as_a_window_of_its_own(student, qapp):
    class Watcher(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                strays.append(watched)
            return False

    strays, watcher = [], Watcher()
    qapp.installEventFilter(watcher)
    for action in ("theme:dark", "workspace:function", "workspace:bias_variance", "lesson:cost"):
        student.menu(action)
    qapp.removeEventFilter(watcher)
    assert strays == []


def test_the_run_keys_step_through_training_sets(student):
    student.menu("workspace:bias_variance")
    student.press(Qt.Key.Key_F8)
    assert student.transport.position.text() == "training set 2 of 500"


@pytest.mark.parametrize("action", [*(f"workspace:{name}" for name in WORKSPACES), "lesson:cost"])
def test_tab_visits_every_control(student, action):
    student.menu(action)
    visited = set()
    for _press in range(90):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        visited.add(QApplication.focusWidget())
    # Of a row of tabs, Tab stops at one, and the arrows lead to the others.
    kinds = QPushButton | QCheckBox | Slider | QComboBox | TextField | QGraphicsView | QTableView
    controls = {
        w
        for w in student.window.findChildren(QWidget)
        if isinstance(w, kinds) and w.isVisible() and w.isEnabled()
    }
    assert [widget.accessibleName() for widget in controls - visited] == []


def test_a_lesson_fits_a_small_screen_at_150_percent(student):
    student.menu("lesson:learning-rate")
    student.window.resize(910, 480)
    student.settle()
    assert student.window.size().toTuple() == (910, 480)


@pytest.mark.parametrize("large_text", [False, True])
def test_the_table_shows_x_and_y_whole(student, large_text):
    if large_text:
        student.menu("large_text")
    view = student.panel("table").view
    assert view.columnViewportPosition(1) + view.columnWidth(1) <= view.viewport().width()


def test_a_lesson_leaves_the_view_as_it_found_it_and_other_workspaces_whole(student):
    student.menu("lesson:cost")
    for _page in range(2):
        student.click(student.window.findChild(PageView).next)
    assert student.runner.options.hide_curve
    student.menu("lesson:your-data")  # It hides nothing, so the other workspaces stay open.
    student.menu("workspace:bias_variance")
    assert student.panel("errors").isVisible()
    student.menu("leave_lesson")
    assert student.workspace.findChild(Panel, "step").isVisible()
    assert not student.runner.options.hide_curve


def test_a_round_bowl_looks_round(student):
    student.set("scaled", True)
    plot = student.panel("cost").plot
    step = plot.pixel_of(100, 100) - plot.pixel_of(0, 0)
    assert step.x() == pytest.approx(-step.y(), rel=0.04)


@pytest.mark.parametrize(
    "part", ["fit.loss.LossPanel.draw", "drawing.sketch.stroke_through", "table.model.shown_cell"]
)
def test_an_error_while_drawing_is_a_notice_and_no_crash(student, monkeypatch, part):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", sys.excepthook)
        catch_errors(student.session)
        patch.setattr(f"costfit_gui.ui.{part}", lambda *_arguments: 1 / 0)
        student.panel("loss")
        student.window.grab()
    assert "Your work is still here" in student.notices


def test_the_manual_is_in_korean_and_says_who_translated_it(student):
    student.menu("language:ko")
    student.menu("manual")
    manual = student.window.findChild(Manual)
    for page in (MANUAL / "ko").glob("*.md"):
        manual.show_page(page.stem)
        assert "AI 모델이 번역" in manual.page.toPlainText()
        korean, english = (each.read_text(encoding="utf-8") for each in (page, MANUAL / page.name))
        assert re.findall(r"images/[\w-]+", korean) == re.findall(r"images/[\w-]+", english), page.name
    assert [name for name in JOBS if not (MANUAL / "ko" / f"{name}.md").exists()] == []
    manual.show_page("command-line")
    assert "costfit fit" in manual.page.toPlainText()
