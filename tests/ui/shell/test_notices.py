"""The notice of an opened file: when it goes, and that it covers nothing meanwhile."""

import pytest
from PySide6.QtCore import QPoint, QRect

PLAIN = "mass,length\n" + "".join(f"{50 * x},{x + x % 3 / 8}\n" for x in range(12))
AMBIGUOUS = "mass;length\n" + "".join(f"{x + 1}.{465 + x};{x + x % 3}\n" for x in range(12))


def open_text(student, tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    student.services.opener.open_path(tmp_path / "a.csv")
    student.settle()
    student.settle()


def area(student, widget):
    return QRect(widget.mapTo(student.contents, QPoint()), widget.size())


@pytest.mark.parametrize(
    "move_on",
    [lambda s: s.run_to_end(), lambda s: s.set("degree", 2), lambda s: s.menu("workspace:results")],
)
def test_a_plain_notice_goes_when_the_user_moves_on(student, tmp_path, move_on):
    open_text(student, tmp_path, PLAIN)
    assert "12 rows" in student.notices
    move_on(student)
    assert student.notices == ""


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("screen", ["fit", "results"])
def test_the_status_ends_before_the_notice_begins(student, tmp_path, screen, language):
    student.menu(f"language:{language}")
    student.window.resize(1280, 690)
    student.menu(f"workspace:{screen}")
    open_text(student, tmp_path, PLAIN)
    status, notices = student.workspace.status, student.contents.notices
    assert notices.isVisible() and (notices.y(), notices.height()) == (
        area(student, status).y(),
        status.height(),
    )
    assert status.mapTo(student.contents, status.contentsRect().topRight()).x() < notices.x()


def test_a_warning_stays_in_a_row_of_its_own(student, tmp_path):
    open_text(student, tmp_path, AMBIGUOUS)
    student.run_to_end()
    student.menu("workspace:results")
    notices = student.contents.notices
    assert student.session.notices["data"].kind == "warning" and notices.isVisible()
    assert not notices.geometry().intersects(area(student, student.workspace))
    student.click(student.button(notices, "×"))
    assert student.contents.contentsMargins().bottom() == 0
