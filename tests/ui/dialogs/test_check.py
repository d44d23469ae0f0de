import pytest
from PySide6.QtCore import QMimeData, Qt, QTimer, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from tests.core.textbook import THREE_POINTS, as_text, student_run, table_of
from tests.ui.student import wait_until


@pytest.fixture
def dialog(student):
    student.example("three-points")
    student.set("alpha", 0.1)
    student.menu("check")
    yield student.services.side_windows.dialogs["check"]
    QApplication.clipboard().clear()


def verdict(dialog):
    wait_until(lambda: dialog.check.is_settled)
    return dialog.verdict.message.text()


def paste(student, dialog, text):
    QApplication.clipboard().setText(text)
    student.click(dialog.buttons["paste"])
    return verdict(dialog)


def history(bug=None, alpha=0.1):
    return as_text(student_run(*THREE_POINTS, alpha, 9, bug=bug), "J,w,b")


def test_a_mistake_is_named_set_beside_the_right_numbers_and_can_be_run(student, dialog):
    assert not dialog.isModal() and "α = 0.1, not scaled" in dialog.notes.text()
    assert "step 1, and one cause reproduces them all: b uses the new w" in paste(
        student, dialog, history("sequential")
    )
    assert "Compute every derivative first" in dialog.advice.text()
    cells = [cell.text() for cell in dialog.comparison.findChildren(QLabel)]
    assert cells[10:15] == ["b", "1", "≠ 0.1067", "0.2", "0.1067"]

    student.click(dialog.buttons["run"])
    assert student.runner.has_run and student.runner.frame.trace.run.mistake == "sequential"
    assert "b uses the new w" in verdict(dialog)


def test_the_verdict_follows_the_settings(student, dialog):
    assert "match" in paste(student, dialog, history(alpha=0.07)) and "α = 0.07" in dialog.inferred.text()
    assert not dialog.buttons["run"].isVisible()
    student.set("alpha", 0.07)
    assert verdict(dialog) == "Your numbers match the right run, in all 10 rows."
    student.set("model", "Logistic regression")
    assert "no run to compare with" in verdict(dialog)
    assert not dialog.comparison.isVisible()


@pytest.mark.parametrize("x", [[1, 2, 3], [0, 0.5, 1], [-1, 0, 1]], ids=["none", "min-max", "zscore-sample"])
def test_inferred_settings_can_be_used_and_undone(student, dialog, x):
    before, rows = student.session.lab, student_run(x, THREE_POINTS[1], 0.07, 9)
    assert "match" in paste(student, dialog, as_text(rows, "J,w,b", ".6f"))
    student.click(dialog.buttons["use"])
    assert "match" in verdict(dialog) and not dialog.inferred.isVisible()
    student.runner.go_to(9)
    student.settle()
    assert student.runner.frame.snapshot.theta == pytest.approx(rows[9, 1:])
    student.menu("undo")
    assert student.session.lab is before


def test_an_inferred_alpha_comes_first_and_the_typed_one_settles_it(student, dialog):
    said = paste(student, dialog, history("no-average", alpha=0.01))
    assert said.startswith("α = 0.03 was inferred") and dialog.check.verdict.kind == "warning"
    student.type(dialog.alpha, "-1")
    assert dialog.alpha_refusal.text() and verdict(dialog) == said
    student.type(dialog.alpha, "0.03")
    assert verdict(dialog).startswith("Your numbers match") and not dialog.alpha_refusal.text()
    student.type(dialog.alpha, "0.01")
    assert "one cause reproduces them all" in verdict(dialog) and "α = 0.01" in dialog.notes.text()
    student.click(dialog.buttons["run"])
    run = student.runner.frame.trace.run
    assert (run.alpha, run.mistake) == (0.01, "no-average")
    assert "match" in paste(student, dialog, history(alpha=0.07)) and not dialog.alpha.text()


def test_the_alpha_may_be_typed_before_the_numbers_are_pasted(student, dialog):
    student.type(dialog.alpha, "0.01")
    assert "one cause reproduces them all" in paste(student, dialog, history("no-average", alpha=0.01))


def test_an_inferred_model_can_be_used(student, dialog):
    rows = student_run(*THREE_POINTS, 0.2, 9, bug="frozen-b")[:, :2] * [2, 1]
    assert "has no b" in paste(student, dialog, as_text(rows, "J,w", ".6f"))
    student.click(dialog.buttons["use"])
    model = student.session.lab.model
    assert (model.half, model.intercept) == (False, False)
    assert verdict(dialog) == "Your numbers match the right run, in all 10 rows."


def test_a_descent_on_one_row(student):
    student.open_lab(Lab(table_of([3], [7]), "one.csv", model=ModelSpec((0,), 1)))
    student.menu("check")
    dialog = student.services.side_windows.dialogs["check"]
    dialog.box.setPlainText(as_text(student_run([3], [7], 0.02, 6), "J,w,b"))
    student.type(dialog.alpha, "0.02")
    assert verdict(dialog) == "Your numbers match the right run, in all 7 rows."


def test_a_column_that_was_not_understood_can_be_left_out(student, dialog):
    text = "\n".join(
        f"J={cost:.5f} w={w:.5f} b={b:.5f} z={w + b:.3f}" for cost, w, b in student_run(*THREE_POINTS, 0.1, 5)
    )
    assert "not understood: z" in paste(student, dialog, text)
    student.settle()
    student.choose(dialog.reading.choices["z"], "left out")
    assert "match" in verdict(dialog)


def test_typing_and_bad_input(dialog):
    QTest.keyClicks(dialog.box, "<b>hello")
    assert verdict(dialog) == "The history has no numbers."
    dialog.box.selectAll()
    QTest.keyClicks(dialog.box, "w = 0.4667, b = 0.2")
    assert "match" in verdict(dialog)


def test_a_file_is_opened_or_pasted_and_is_read_afresh(student, dialog, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(history("frozen-b"))

    def choose():
        field = QApplication.activeModalWidget().findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)

    QTimer.singleShot(0, choose)
    student.click(dialog.buttons["open"])
    assert "b never updated" in verdict(dialog) and "mine.csv" in dialog.box.placeholderText()

    path.write_text(history())
    copied = QMimeData()
    copied.setUrls([QUrl.fromLocalFile(path)])
    dialog.box.insertFromMimeData(copied)
    assert "match" in verdict(dialog)


def test_a_long_paste_stays_out_of_the_box(student, dialog):
    assert "in all 9,000 rows" in paste(
        student, dialog, as_text(student_run(*THREE_POINTS, 0.1, 8999), form=".4e")
    )
    assert dialog.box.toPlainText() == ""


def test_the_numbers_survive_closing_and_a_new_theme(student, dialog):
    paste(student, dialog, history("b-sign"))
    student.press(Qt.Key.Key_Escape, widget=dialog)
    assert not dialog.isVisible()
    student.menu("check")
    student.menu("theme:dark")
    dialog = student.services.side_windows.dialogs["check"]
    assert dialog.isVisible() and "flipped sign" in verdict(dialog)
