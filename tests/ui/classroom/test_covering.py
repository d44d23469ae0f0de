"""Notices cover no control or title, and the handout dialog clips no label."""

import pytest
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QScreen
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QWidget

from costfit_gui.ui.classroom.handout_dialog import HandoutDialog
from tests.ui.classroom.test_presenting import present
from tests.ui.student import wait_until

pytestmark = pytest.mark.parametrize("language", ["en", "ko"])


def covered_by(notices):
    parent = notices.parentWidget()
    assert notices.isVisible() and notices.isAncestorOf(parent.childAt(notices.geometry().center()))
    return [
        each
        for each in parent.findChildren(QWidget)
        if isinstance(each, QAbstractButton | QComboBox | QLabel | QLineEdit)
        if each.isVisible() and not notices.isAncestorOf(each)
        if QRect(each.mapTo(parent, QPoint()), each.size()).intersects(notices.geometry())
    ]


def test_the_notice_of_a_file_that_is_opened_in_results_covers_no_control(pupil, tmp_path, language):
    pupil.menu(f"language:{language}")
    pupil.menu("workspace:results")
    (tmp_path / "slip.csv").write_text(
        "mass,ext\n" + "".join(f"{50 * x},{x + x % 3 / 9}\n" for x in range(12))
    )
    pupil.reopen(tmp_path / "slip.csv")
    wait_until(lambda: pupil.session.results_updater.is_settled)
    pupil.settle()
    assert pupil.session.screen == "results" and covered_by(pupil.contents.notices) == []


def test_a_notice_from_before_a_presentation_leaves_its_title_free(pupil, monkeypatch, language):
    monkeypatch.setattr(QScreen, "size", lambda _screen: QSize(1366, 768))
    pupil.menu(f"language:{language}")
    pupil.menu("lesson:update")
    pupil.session.unless_withheld(pytest.fail)()
    stage = present(pupil)
    assert covered_by(stage.notices) == []


def test_the_handout_dialog_wraps_a_long_label(pupil, language):
    pupil.menu(f"language:{language}")
    pupil.menu("make_handout")
    dialog = pupil.window.findChild(HandoutDialog)
    pupil.click(dialog.has_locks)
    for checks in (dialog.lessons, dialog.locks):
        for item in checks.entries().values():
            place, metrics = checks.visualItemRect(item), checks.fontMetrics()
            is_long = metrics.horizontalAdvance(item.text()) > place.width() - 20
            assert place.width() <= checks.viewport().width()
            assert not is_long or place.height() >= 2 * metrics.height()
    dialog.close()
