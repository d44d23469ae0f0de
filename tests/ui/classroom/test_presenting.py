import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QScreen
from PySide6.QtWidgets import QApplication, QWidget

from costfit_gui.cli import main
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.lessons.course import LECTURE, Course, bundled_lessons, with_classroom
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.ui.authoring.editor import LessonEditor
from costfit_gui.ui.classroom.handout_dialog import HandoutDialog
from costfit_gui.ui.derivation import DerivationView
from costfit_gui.ui.figures.animation import AnimationDialog
from costfit_gui.ui.presenting.stage import Stage
from tests.ui.answering import answering
from tests.ui.student import LEFT, wait_until

Key = Qt.Key


def present(pupil, width=1366, height=768):
    pupil.menu("present")
    pupil.window.showNormal()
    pupil.window.resize(width, height)
    pupil.window.activateWindow()
    pupil.settle()
    return pupil.window.findChild(Stage)


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize(("width", "height"), [(1024, 768), (1920, 1080)])
def test_every_page_of_the_lecture_fits_and_its_picture_takes_half_the_screen(
    pupil, monkeypatch, language, width, height
):
    monkeypatch.setattr(QScreen, "size", lambda _screen: QSize(width, height))
    pupil.menu(f"language:{language}")
    stage = present(pupil, width, height)
    lectures = [each for each in bundled_lessons() if each.id.startswith(LECTURE)]
    for lesson, page in ((each, page) for each in lectures for page in each.pages):
        pupil.lesson_state.turn_to(lesson, lesson.pages.index(page))
        pupil.settle()
        slide, name = stage.slide, str(page.title)
        assert (pupil.window.width(), pupil.window.height()) == (width, height), name
        assert slide.body.verticalScrollBar().maximum() == 0, name
        assert len(slide.cards) == len(set(page.setup.panels) - {"controls"}), name
        assert all(part.isVisible() for part in (*slide.cards, slide.settings) if part), name
        for card in slide.cards[:1]:
            assert card.isVisible() and card.width() * card.height() >= width * height / 2, name
        assert not pupil.session.notices, name


def test_a_clicker_steps_through_lines_runs_and_pages_and_esc_ends_it(pupil):
    stage = present(pupil)
    assert not pupil.window.menuBar().isVisible()

    def click(key=Qt.Key.Key_PageDown):
        pupil.press(key)
        return pupil.lesson_state.classroom.page

    assert [click(key) for key in (Key.Key_Space, Key.Key_Right, Key.Key_Down, Key.Key_Left)] == [1, 2, 3, 2]
    pupil.press(Key.Key_G)
    for key in (Key.Key_2, Key.Key_1, Key.Key_Down, Key.Key_Return):
        pupil.press(key, widget=QApplication.activePopupWidget())
    assert click() == 21 and pupil.runner.has_run
    stage.slide.transport.run.setFocus(Qt.FocusReason.MouseFocusReason)
    assert click(Key.Key_Space) == 22
    assert click() == 23 and stage.slide.findChild(DerivationView)
    assert (click(), click(), pupil.runner.options.line) == (23, 23, 2)
    assert (click(Key.Key_PageUp), pupil.runner.options.line) == (23, 1)
    while QApplication.focusWidget() is not stage.slide.place:
        pupil.press(Key.Key_Tab)
    assert (click(Key.Key_Space), pupil.runner.options.line) == (23, 1)
    outside = QPointF(-20, 20)
    press = QMouseEvent(
        QEvent.Type.MouseButtonPress, outside, outside, LEFT, LEFT, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(QApplication.activePopupWidget(), press)
    assert not QApplication.activePopupWidget()
    pupil.press(Qt.Key.Key_Escape)
    assert pupil.window.menuBar().isVisible() and pupil.side.isVisible()


def test_a_lab_that_was_saved_in_a_lecture_that_is_gone_opens_with_its_own_work(pupil):
    own = example_lab("penguins")
    pupil.open_lab(with_classroom(Course(own).turned_to(bundled_lessons()[0], 0), lesson="lecture", page=20))
    assert pupil.session.lab.title == own.title and not pupil.lesson_state.opened and not pupil.notices


def test_a_lesson_is_built_by_pointing_saved_validated_and_played(pupil, tmp_path, capsys):
    pupil.example("three-points")
    pupil.set("alpha", 0.1)
    pupil.menu("add_page")
    editor = pupil.window.findChild(LessonEditor)
    editor.activateWindow()
    pupil.type(editor.form.fields["text"].box, "Find w_{1}.", enter=False)
    pupil.press(Key.Key_Home, widget=editor.tree)
    pupil.type(editor.form.fields["title"].box, "<b>Mine</b>", enter=False)
    pupil.press(Key.Key_End, widget=editor.tree)
    editor.buttons["task"].menu().actions()[0].trigger()
    pupil.settle()
    pupil.choose(editor.form.fields["check"], "w at a step")
    pupil.type(editor.form.fields["step"], "0")

    def preview():
        return " ".join(each.text() for each in editor.preview.findChildren(QWidget) if hasattr(each, "text"))

    assert "simply the start" in preview() and "w<sub>1</sub>" in preview().replace("\u2060", "")
    pupil.type(editor.form.fields["step"], "1")
    pupil.type(editor.form.fields["points"], "3")
    assert "The answer: 0.4667" in preview()
    pupil.click(editor.buttons["text"])
    pupil.click(editor.buttons["up"])

    save_lab(tmp_path / "draft.costfit", pupil.session.lab)
    assert "Mine" in load_lab(tmp_path / "draft.costfit").classroom.draft
    pupil.paths += [path := tmp_path / "mine.toml", path]
    pupil.click(editor.actions_by_text["&Save…"])
    editor.close()
    lesson = read_lesson(path)
    assert (str(lesson.title), [page.setup.panels == () for page in lesson.pages]) == (
        "<b>Mine</b>",
        [True, False],
    )
    assert main(["lesson", "check", str(path)]) == 0 and "0.4667" in capsys.readouterr().out

    pupil.window.activateWindow()
    pupil.example("houses")
    pupil.menu("open_lesson")
    pupil.click(pupil.side.next)
    (view,) = pupil.side.tasks
    pupil.type(view.field, "14/30")
    assert pupil.feedback(view).startswith("Right.") and view.task.points == 3


def film(pupil, path):
    pupil.run_to_end()
    pupil.menu("export_gif")
    dialog = pupil.window.findChild(AnimationDialog)
    pupil.paths.append(path)
    dialog.save.click()
    return dialog


def test_a_run_becomes_a_gif_that_moves(pupil, tmp_path):
    pupil.example("three-points")
    pupil.set("steps", 6)
    film(pupil, tmp_path / "run.gif")
    wait_until(lambda: "Exported" in pupil.notices)
    with Image.open(tmp_path / "run.gif") as gif:
        first = np.array(gif.convert("RGB"))
        gif.seek(6)
        assert (gif.n_frames, gif.info["loop"], gif.width) == (7, 0, 1280)
        assert (np.array(gif.convert("RGB")) != first).mean() > 0.002
    assert pupil.runner.frame.snapshot.step == 6


def test_a_cancelled_gif_leaves_no_file(pupil, tmp_path):
    dialog = film(pupil, tmp_path / "run.gif")
    wait_until(lambda: dialog.progress.value() > 0)
    pupil.click(dialog.cancel)
    assert not list(tmp_path.glob("*.gif")) and not QApplication.activeModalWidget()


def test_presenting_goes_back_to_the_pages_own_workspace(pupil):
    pupil.menu("lesson:cost")
    pupil.menu("workspace:function")
    assert [card.name for card in present(pupil).slide.cards] == ["fit"]


def test_an_unsaved_lesson_is_replaced_only_when_asked_and_can_go_into_a_handout(student):
    student.menu("add_page")
    editor = student.window.findChild(LessonEditor)
    editor.activateWindow()
    student.press(Key.Key_Home, widget=editor.tree)
    student.type(editor.form.fields["title"].box, "Mine", enter=False)
    start_empty = editor.actions_by_text["New"].menu().actions()[0].trigger
    with answering("Cancel"):
        start_empty()
    assert "Mine" in student.session.lab.classroom.draft
    dialog = HandoutDialog(student.window, student.shell.services.lesson_state)
    assert any("Mine" in item.text() for item in dialog.lessons.entries().values())
    with answering("Replace"):
        start_empty()
    assert not student.session.lab.classroom.draft


def test_a_page_of_every_panel_with_a_task_shows_all_its_words_when_presented(pupil):
    pupil.menu("add_page")
    editor = pupil.window.findChild(LessonEditor)
    editor.buttons["task"].menu().actions()[2].trigger()
    pupil.settle()
    pupil.click(editor.actions_by_text["Try it"])
    stage = present(pupil)
    assert stage.slide.body.verticalScrollBar().maximum() == 0 and len(stage.slide.cards) == 1


def test_the_end_is_announced_beside_the_picture_until_the_page_turns(pupil):
    stage = present(pupil)
    lesson = next(each for each in bundled_lessons() if each.id == "lecture-3-bias-variance")
    pupil.lesson_state.turn_to(lesson, len(lesson.pages) - 1)
    pupil.settle()
    pupil.press(Key.Key_Space)
    assert stage.slide.ending.isVisible() and stage.slide.words.isAncestorOf(stage.slide.ending)
    pupil.press(Key.Key_Left)
    assert not stage.slide.ending.isVisible()
