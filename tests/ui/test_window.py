"""Appearance, layout, help, pictures and unexpected errors."""

import re
import sys

import pytest
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollBar, QWidget

from costfit_gui.ui.actions.help import MANUAL, PAGES, Manual
from costfit_gui.ui.errors import catch_errors
from costfit_gui.ui.widgets.cards import Card, Panel, Split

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
    needed = student.window.minimumSizeHint()
    assert needed.width() <= 1366 and needed.height() <= 700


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
    student.session.restrict(frozenset({"alpha"}), frozenset({"controls", "fit", "loss"}))
    student.settle()
    visible = {panel.name for panel in student.workspace.findChildren(Panel) if panel.isVisible()}
    assert visible == {"controls", "fit", "loss"}
    assert not student.field("alpha").isEnabled()


def test_a_panel_is_copied_as_a_sharp_picture(student):
    fit = student.panel("fit")
    menu = next(card for card in student.workspace.findChildren(Card) if card.current is fit).menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "Copy as picture").trigger()
    image = QGuiApplication.clipboard().image()
    assert image.size() == fit.size() * 3
    point = fit.plot.canvas.viewport().mapTo(fit, fit.plot.pixel_of(3.21, 870)) * 3
    assert image.pixelColor(point.toPoint()).lightness() < 140
    QGuiApplication.clipboard().clear()


def test_f1_opens_the_page_of_the_panel_in_focus(student):
    student.panel("runs").compare.setFocus()
    student.press(Qt.Key.Key_F1)
    manual = student.window.findChild(Manual)
    assert manual.page.source().fileName() == "explain.md"
    assert "Compare α" in manual.page.toPlainText()


def test_the_manual_lists_every_page_and_has_no_broken_link():
    assert {page.stem for page in MANUAL.glob("*.md")} == set(PAGES)
    for page in MANUAL.glob("*.md"):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (MANUAL / target).exists(), (page.name, target)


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

    monkeypatch.setattr("costfit_gui.state.runner.diagnose", fail)
    student.click(student.transport.run)
    assert "Your work is still here" in student.notices
    assert student.session.lab.fit_runs.current.alpha == 0.123
    student.click(student.window.notices.banners["error"].buttons[0])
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
