"""Ways in which work could be lost, or reach the wrong person, under the default answers."""

from dataclasses import replace
from unittest.mock import Mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QDialog

from costfit_gui.core.lab import edits
from costfit_gui.core.lab.classroom import Answer, Classroom
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.lessons.course import Course, bundled_lessons, with_classroom
from costfit_gui.lessons.handouts import make_handout
from tests.files.sample_lab import contents
from tests.ui.answering import answering, click_notice
from tests.ui.classroom.pupil import Pupil
from tests.ui.student import wait_until

CTRL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def pupil(shell):
    pupil = Pupil(shell)
    pupil.settle()
    return pupil


@pytest.fixture
def saved(pupil, tmp_path):
    save_lab(path := tmp_path / "mine.costfit", example_lab("five-houses"))
    pupil.reopen(path)
    return path


@pytest.fixture
def hand_in(tmp_path):
    lessons = [bundled_lessons()[0], bundled_lessons()[10]]
    lab = Course(make_handout(example_lab("houses"), "Week 3", lessons, ["alpha"], Recipe())).signed(
        "Kim", "2024-1"
    )
    answers = [Answer(lesson.id, task.id, "1") for lesson in lessons for task in lesson.tasks]
    save_lab(path := tmp_path / "2024-1-Kim.costfit", with_classroom(lab, answers=tuple(answers)))
    return path


def send_to_fit(pupil):
    pupil.menu("workspace:bias_variance")
    pupil.click(pupil.workspace.send)


@pytest.mark.parametrize("way", [send_to_fit, lambda pupil: pupil.menu("example:houses")])
def test_other_data_is_never_saved_over_the_labs_file(pupil, saved, tmp_path, way):
    before = saved.read_bytes()
    way(pupil)
    pupil.set("degree", 2)
    with answering("Save", tmp_path / "other"):
        assert pupil.window.close()
    assert saved.read_bytes() == before and load_lab(tmp_path / "other.costfit").model.degree == 2


def test_send_to_fit_asks_about_edited_data(pupil, saved):
    pupil.session.edit("", lambda lab: edits.set_cells(lab, [0], 0, [[9.0]]))
    with answering("Save"):
        send_to_fit(pupil)
    assert load_lab(saved).table.columns[0].cell(0) == 9
    click_notice(pupil, "Bring back")
    assert pupil.session.document.file.path == saved and not pupil.window.isWindowModified()


def test_undo_and_redo_take_each_table_back_to_its_own_file(pupil, saved, tmp_path):
    pupil.menu("example:houses")
    with answering(tmp_path / "houses"):
        pupil.menu("save")
    with answering():
        for command in ("undo", "save", "redo", "save"):
            pupil.menu(command)
    assert [load_lab(path).table.row_count for path in (saved, tmp_path / "houses.costfit")] == [5, 47]


def test_a_lesson_keeps_the_labs_file(pupil, saved):
    with answering():
        for command in ("lesson:cost", "save", "leave_lesson", "save"):
            pupil.menu(command)
    assert load_lab(saved).table.row_count == 5


def test_a_file_that_changed_on_disk_is_not_saved_over(pupil, saved, tmp_path):
    theirs = example_lab("five-houses").with_run(alpha=0.5)
    save_lab(saved, theirs)
    pupil.set("degree", 2)
    with answering("Cancel", "Save a copy…", tmp_path / "copy") as asked:
        pupil.menu("save")
        pupil.menu("save")
    assert "changed by another window" in asked[0]
    assert contents(load_lab(saved)) == contents(theirs)
    assert load_lab(tmp_path / "copy.costfit").model.degree == 2


def test_a_file_that_was_only_touched_is_saved_without_a_question(pupil, saved):
    saved.write_bytes(saved.read_bytes())
    for degree in (2, 3):
        pupil.set("degree", degree)
        with answering():
            pupil.menu("save")
    assert load_lab(saved).model.degree == 3


def test_another_id_reopens_the_tasks_whose_numbers_it_changes(pupil, hand_in):
    pupil.reopen(hand_in)
    before = pupil.lesson_state.classroom.answers
    with answering("Keep the old ID") as asked:
        pupil.type(pupil.side.student_id, "2024 1")
        pupil.type(pupil.side.student_id, "2024-2")
    assert "6 answers are cleared" in asked[0] and "How wrong is a line?" in asked[0]
    assert (pupil.side.student_id.text(), pupil.lesson_state.classroom.answers) == ("2024 1", before)
    with answering("Change the ID"):
        pupil.type(pupil.side.student_id, "2024-2")
    gone = set(before) - set(pupil.lesson_state.classroom.answers)
    assert len(gone) == 6 and {answer.lesson for answer in gone} == {"cost", "your-data"}
    assert pupil.lesson_state.classroom.answer_to("your-data", "meaning")


def test_closing_a_lab_leaves_nothing_of_its_student(pupil, hand_in):
    pupil.reopen(hand_in)
    pupil.type(pupil.side.name, "Lee")
    with answering("Save"):
        pupil.press(Qt.Key.Key_W, CTRL)
    document = pupil.session.document
    assert (pupil.lesson_state.classroom, document.file, document.undo_label) == (Classroom(), None, None)
    assert pupil.side is None and not pupil.session.locked and "Kim" not in pupil.notices
    assert load_lab(hand_in).classroom.student_name == "Lee"


def test_a_handouts_locks_hold_only_in_fit(pupil, hand_in):
    pupil.reopen(hand_in)
    assert not pupil.field("alpha").isEnabled()
    pupil.menu("workspace:function")
    assert pupil.session.edit("", lambda lab: lab.with_formula("w^4"))
    pupil.set("alpha", 0.25)
    assert pupil.runner.frame.trace.update.alpha == 0.25


def compose(field, done, syllable):
    field.setFocus()
    event = QInputMethodEvent(syllable, [])
    event.setCommitString(done)
    QApplication.sendEvent(field, event)


def test_saving_takes_in_the_syllable_that_is_being_composed(pupil, saved):
    pupil.menu("overview")
    compose(pupil.side.name, "김철", "수")
    pupil.press(Qt.Key.Key_S, CTRL)
    assert load_lab(saved).classroom.student_name == "김철수"
    pupil.lesson_state.turn_to(next(each for each in pupil.lesson_state.lessons if each.id == "your-data"), 1)
    pupil.settle()
    compose(pupil.task("meaning").field, "기울", "기")
    pupil.menu("save")
    assert load_lab(saved).classroom.answers[0].text == "기울기"


def test_leaving_a_field_takes_it_in_too(pupil):
    pupil.menu("overview")
    compose(pupil.side.name, "김철", "수")
    pupil.side.student_id.setFocus()
    assert pupil.lesson_state.classroom.student_name == "김철수"


def test_logging_off_asks_and_can_be_called_off(pupil, private_home):
    pupil.set("degree", 2)
    manager = Mock(allowsInteraction=lambda: True)
    with answering("Cancel"):
        pupil.shell.close_for_log_off(manager)
    assert manager.cancel.called and pupil.window.isVisible()
    assert QApplication.instance().receivers("2commitDataRequest(QSessionManager&)") == 1
    pupil.shell.close_for_log_off(Mock(allowsInteraction=lambda: False))
    assert [load_lab(path).model.degree for path in private_home.rglob("*.costfit")] == [2]


def test_an_error_while_closing_keeps_the_window_open(pupil, qtbot, monkeypatch):
    pupil.set("degree", 2)
    with monkeypatch.context() as patch, qtbot.captureExceptions() as errors:
        patch.setattr("costfit_gui.ui.services.saving.ask", Mock(side_effect=RuntimeError))
        assert not pupil.window.close()
    assert len(errors) == 1 and pupil.window.isVisible()


def crash_with(pupil, home, lab, lock=""):
    (folder := home / "recovery" / "old").mkdir(parents=True)
    save_lab(folder / "lab.costfit", lab)
    (folder / "name.txt").write_text("2024-1-Kim.costfit")
    folder.with_suffix(".lock").write_text(lock)
    pupil.services.recovery_offer.start()
    pupil.settle()
    return folder / "lab.costfit"


@pytest.mark.parametrize("lock", ["", "4242\ncostfit\nanother-pc\n0123abcd\n\n"])
def test_a_copy_is_offered_by_name_whatever_its_lock_says(pupil, private_home, lock):
    crash_with(pupil, private_home, replace(example_lab("houses"), title="mine"), lock)
    assert "“2024-1-Kim.costfit” from 20" in pupil.notices
    with answering():
        click_notice(pupil, "Recover")
    assert pupil.session.lab.title == "mine"


def test_a_signed_copy_opens_only_for_its_student(pupil, private_home, hand_in):
    copy = crash_with(pupil, private_home, load_lab(hand_in))
    assert "“Week 3”" in pupil.notices and "Kim" not in pupil.notices
    with answering("2024-2", "Keep it"):
        click_notice(pupil, "Recover")
        assert pupil.lesson_state.classroom == Classroom() and "was not opened" in pupil.notices
        click_notice(pupil, "Discard")
    click_notice(pupil, "Not mine")
    assert copy.exists() and "Week 3" not in pupil.notices
    pupil.services.recovery_offer.start()
    pupil.settle()
    with answering("20241"):
        click_notice(pupil, "Recover")
    assert pupil.lesson_state.classroom.student_name == "Kim"


def test_a_lab_that_arrives_under_a_question_waits_for_the_answer(pupil, tmp_path):
    save_lab(path := tmp_path / "other.costfit", example_lab("five-houses"))
    before, question = pupil.session.lab, QDialog(pupil.window, modal=True)
    pupil.services.opener.open_path(path)
    question.show()
    pupil.settle()
    assert pupil.session.lab is before
    question.close()
    wait_until(lambda: pupil.session.lab.table.row_count == 5)
