"""What somebody who is new to lessons, handouts and marking relies on."""

from pathlib import Path

import pytest
from PySide6.QtWidgets import QFileDialog, QLabel

from costfit_gui.cli import main
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import Course, bundled_lessons, with_classroom
from costfit_gui.lessons.format.setup_keys import PANELS, panel_titles
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.ui.classroom.handout_dialog import HandoutDialog
from tests.ui.classroom.test_editor import Author
from tests.ui.classroom.test_presenting import present


def handout_of(lesson_id, title="Week 3", **terms):
    lessons = [each for each in bundled_lessons() if each.id == lesson_id]
    return make_handout(example_lab("houses"), title, lessons, **terms)


@pytest.fixture
def suggested(monkeypatch):
    """The names that the file dialogs have offered."""
    names = []
    monkeypatch.setattr(QFileDialog, "selectFile", lambda _dialog, name: names.append(name))
    return names


def test_each_run_is_back_at_its_step_after_a_lesson_but_not_in_another_lab(pupil):
    pupil.example("houses")
    fit, function = pupil.session.runners.values()
    pupil.run_to_end()
    function.go_to(3)
    pupil.settle()
    step, theta = fit.position, fit.frame.trace.thetas[-1]
    for leave in (pupil.lesson_state.leave, pupil.session.document.undo):
        pupil.lesson_state.start(bundled_lessons()[0])
        pupil.settle()
        assert (fit.position, function.position) == (0, 0)
        leave()
        pupil.settle()
        assert (fit.position, function.position) == (step, 3) and fit.frame.is_at_end
        assert fit.frame.trace.thetas[-1] == pytest.approx(theta)
    pupil.lesson_state.start(bundled_lessons()[0])
    pupil.settle()
    pupil.example("penguins")
    assert not (fit.has_run or function.has_run)


def test_the_desk_and_the_command_count_written_answers_without_points(pupil, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_lab(Path("week.costfit"), handout := handout_of("your-data"))
    Path("in").mkdir()
    for who, text in enumerate(["It rises.", "It is a line.", ""]):
        answers = (Answer("your-data", "meaning", text),)
        save_lab(Path(f"in/{who}.costfit"), with_classroom(handout, student_id=str(who), answers=answers))
    sentences = "Written answers with no points yet: 2. “Out of” will rise"
    assert main(["grade", "week.costfit", "in"]) == 0 and sentences in capsys.readouterr().out
    pupil.paths += [tmp_path / "week.costfit", tmp_path / "in"]
    desk = pupil.open_desk()
    assert sentences in desk.message.text()
    pupil.click(desk.tabs.buttons[desk.reading])
    pupil.type(desk.reading.points, "1")
    assert desk.message.text().endswith("no points yet: 1.")
    pupil.type(desk.reading.points, "0")
    assert "no points yet" not in desk.message.text()
    desk.close()


def test_a_handout_and_its_hand_in_are_named_after_its_title(pupil, tmp_path, suggested):
    pupil.menu("make_handout")
    dialog = pupil.window.findChild(HandoutDialog)
    pupil.type(dialog.title, "Week 3: α/2", enter=False)
    pupil.paths += [tmp_path / "week.costfit", tmp_path / "mine.costfit"]
    pupil.click(dialog.save)
    pupil.window.activateWindow()
    pupil.reopen(tmp_path / "week.costfit")
    pupil.sign("김 하늘", "2027")
    pupil.click(pupil.side.hand_in)
    assert suggested == ["Week-3-α-2.costfit", "2027-김-하늘-Week-3-α-2.costfit"]
    untitled = [Course(handout_of("", title="")).signed("Kim", "1") for _twice in range(2)]
    assert len({each.classroom.file_stem for each in untitled}) == 2


@pytest.mark.parametrize(
    ("lesson", "terms", "depends"),
    [
        ("your-data", {}, False),
        ("your-data", {"row_share": 0.5}, True),
        ("your-data", {"recipe": Recipe()}, True),
        ("cost", {}, True),
    ],
)
def test_a_handout_says_that_numbers_depend_on_the_id_only_if_they_do(pupil, lesson, terms, depends):
    pupil.open_lab(handout_of(lesson, **terms))
    assert any("depend on your ID" in each.text() for each in pupil.side.findChildren(QLabel)) == depends


def test_a_new_page_has_only_what_it_needs_and_its_save_names_its_table(pupil, tmp_path, suggested):
    (table := tmp_path / "steel.csv").write_text("carbon,hardness\n1,3\n2,5\n3,8\n4,9\n")
    pupil.reopen(table)
    pupil.run_to_end()
    pupil.runner.set_options(more=True, pair=(0, 1), curve="rows")
    editor = (author := Author(pupil, "add_page")).editor
    assert set(author.field("setup").fields) == {"panels", "data", "at_step"}
    assert all(len(set(panel_titles(screen).values())) == len(PANELS[screen]) for screen in PANELS)
    (folder := tmp_path / "out").mkdir()
    pupil.paths.append(folder / "mine.toml")
    pupil.click(editor.actions_by_text["&Save…"])
    assert suggested == ["My-lesson.toml"] and next(folder.glob("*.csv")).name in editor.problem.text()
    pupil.click(editor.actions_by_text["Try it"])
    assert pupil.lesson_state.opened and pupil.session.lab.title == "steel.csv" and not pupil.notices


@pytest.mark.parametrize(("sentences", "has_picture"), [(3, True), (22, False)])
def test_a_page_of_ones_own_is_presented_with_all_of_its_text(pupil, sentences, has_picture):
    pupil.example("houses")
    pupil.run_to_end()
    author = Author(pupil, "add_page")
    author.field("text").box.setPlainText("The line comes closer to the data at each step. " * sentences)
    pupil.click(author.editor.actions_by_text["Try it"])
    slide = present(pupil).slide
    pupil.settle()
    assert slide.body.verticalScrollBar().maximum() == 0
    assert slide.cards[1].isVisible() == has_picture and slide.settings.isVisible()
