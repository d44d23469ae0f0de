import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QLabel

from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import LECTURE, Course, bundled_lessons, with_classroom
from costfit_gui.lessons.format.lesson import ChoiceTask, GoalTask, NumberTask
from costfit_gui.lessons.format.markup import CONTROL
from costfit_gui.lessons.format.setup_keys import PANELS
from costfit_gui.lessons.validation import right_answer
from costfit_gui.settings.catalogue import FORMS, changed_settings
from costfit_gui.settings.descent import DATA
from costfit_gui.ui.shell.app import open_window
from tests.lessons.writing import source
from tests.ui.student import process_events, wait_until

LESSONS = [lesson for lesson in bundled_lessons() if not lesson.id.startswith(LECTURE)]


def reach_goal(pupil, task):
    for name in task.change:
        value = task.solution.settings[name]
        if value == task.setup.settings.get(name):
            continue
        if "by_hand" in task.setup.panels:
            pupil.type(pupil.panel("by_hand").sliders[0].field, str(value[0]))
        else:
            pupil.set(name, ", ".join(map(str, value)) if name == "start" else value)


def answer_wrongly_then_rightly(pupil, lesson, view):
    task = view.task
    right = right_answer(lesson, task, Course(pupil.session.lab))

    def says(verdict):
        pupil.click(view.check)
        assert pupil.feedback(view).startswith(verdict), (task.id, pupil.feedback(view))
        assert verdict == "Right." or len(pupil.feedback(view)) > 20, f"{task.id} gives no hint"

    if task.is_prediction:
        pupil.click(view.options.button(int(right.text)))
        says("Your prediction is kept." if "run" in task.hides else "As you predicted.")
    elif isinstance(task, NumberTask):
        for text, verdict in (
            (str(1.5 * typed_number(right.text)), "That try was wrong."),
            (right.text, "Right."),
        ):
            pupil.type(view.field, text, enter=False)
            says(verdict)
    elif isinstance(task, ChoiceTask):
        best = view.options.button(int(right.text))
        for button in sorted(view.options.buttons(), key=lambda button: button is best):
            pupil.click(button)
            says("Right." if button is best else "That try was wrong.")
    elif isinstance(task, GoalTask):
        says("That try was wrong.")
        reach_goal(pupil, task)
        says("Right.")
    else:
        pupil.type(view.field, "Because 왜냐하면", enter=False)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)
def test_a_lesson_plays_to_its_end_and_a_wrong_answer_fails_each_task(pupil, lesson):
    pupil.menu(f"lesson:{lesson.id}")
    for page in lesson.pages:
        assert pupil.lesson_state.opened == (lesson, page)
        for view in pupil.side.tasks:
            answer_wrongly_then_rightly(pupil, lesson, view)
        assert pupil.shown_panels() == set(page.setup.panels)
        assert (pupil.window.width(), pupil.window.height()) == (1366, 768)
        if "[[Run]]" in str(page.text):
            pupil.run_to_end()
            assert pupil.runner.frame.verdict
        pupil.click(pupil.side.next)
    assert pupil.lesson_state.opened is None
    assert not pupil.notices
    records = Course(pupil.session.lab).records()
    assert all(records[lesson.id, task.id].mark.is_done for task in lesson.tasks)


def test_lessons_name_only_what_the_window_has(pupil):
    texts = set()
    for screen, names in PANELS.items():
        pupil.menu(f"workspace:{screen.replace('-', '_')}")
        tabs = [tab for card in pupil.workspace.cards for tab in card.tabs]
        assert {tab.name for tab in tabs} - {"method"} == set(names)
        texts |= {tab.title for tab in tabs}
    # The settings under More and a page's own buttons are made only when they are first shown.
    texts |= {each.title for settings in FORMS.values() for each in settings if each.place == "more"}
    pupil.menu(f"lesson:{bundled_lessons()[0].id}")
    kinds = QAbstractButton, QLabel, QAction
    texts |= {
        each.text().replace("&", "").strip() for kind in kinds for each in pupil.window.findChildren(kind)
    }
    named = {name for lesson in bundled_lessons() for name in CONTROL.findall(lesson.source)}
    # [[page]] is TOML's own.
    assert {name for name in named if not name.startswith("page")} <= {text.rstrip("…") for text in texts}


def test_the_offer_of_lesson_one_leaves_with_the_first_run(student):
    assert "first_lesson" in student.session.notices
    student.click(student.transport.run)
    assert not student.session.notices


def test_the_first_start_offers_lesson_one_and_the_second_does_not(private_home, student):
    settings = private_home / "settings.ini"
    window = student.window
    assert window.isEnabled() and student.transport.run.isEnabled()
    student.click(student.contents.notices.banners["first_lesson"].buttons[0])
    assert student.session.lab.classroom.lesson == "cost"
    assert not student.notices

    second = open_window()
    wait_until(lambda: second.session.runners["fit"].frame)
    student.settle()
    assert "first_lesson" in settings.read_text()
    assert not second.session.notices
    assert second.window.close()
    second.window.deleteLater()
    process_events()


def test_own_work_and_answers_come_back_after_saving_in_mid_lesson(pupil, tmp_path):
    own = example_lab("penguins").with_model(degree=2).with_run(alpha=0.123)
    pupil.open_lab(own)
    pupil.menu("lesson:cost")
    pupil.type(pupil.task("loss").field, "1.125")
    pupil.click(pupil.side.next)
    save_lab(tmp_path / "mine.costfit", pupil.session.lab)
    pupil.example("houses")
    assert pupil.side is None and not pupil.session.locked

    pupil.reopen(tmp_path / "mine.costfit")
    assert pupil.task("cost")
    pupil.click(pupil.side.back)
    assert pupil.feedback(pupil.task("loss")).startswith("Right.")
    pupil.click(pupil.side.leave)
    back = pupil.session.lab
    assert changed_settings(own, back) == {DATA.key}  # It is an equal table, read back from the file.
    assert back.table.digest(range(8)) == own.table.digest(range(8))
    assert {"controls", "table"} < pupil.shown_panels()
    pupil.menu("lesson:cost")
    assert pupil.task("cost")


def test_own_work_comes_back_when_its_lesson_no_longer_exists(pupil):
    in_lesson = Course(example_lab("penguins")).turned_to(bundled_lessons()[0], 0)
    pupil.open_lab(with_classroom(in_lesson, lesson="withdrawn"))
    assert pupil.session.lab.title == "Palmer penguins"


def test_a_page_locks_its_controls_and_its_data_and_can_be_reset(pupil):
    pupil.menu("lesson:learning-rate")
    assert not pupil.field("degree").isEnabled()
    pupil.menu("example:penguins")
    assert pupil.session.lab.table.row_count == 3
    pupil.set("alpha", 0.3)
    pupil.run_to_end()
    pupil.click(pupil.side.reset)
    assert (pupil.session.lab.fit_runs.current.alpha, pupil.runner.frame.snapshot.step) == (0.01, 0)


def test_a_prediction_is_kept_as_first_made_and_judged_only_after_the_run(pupil):
    pupil.menu("lesson:scaling")
    view = pupil.task("same-alpha")
    pupil.click(view.options.button(1))
    assert (pupil.lesson_state.answers.answer_to(view.task).text, pupil.feedback(view)) == ("1", "")
    assert not pupil.transport.run.isEnabled()
    pupil.press(Qt.Key.Key_Tab)
    pupil.press(Qt.Key.Key_Return)
    assert pupil.feedback(view).startswith("Your prediction is kept.")
    pupil.run_to_end()
    assert pupil.feedback(view).startswith("The result differs from your prediction.")
    pupil.session.document.undo()
    pupil.settle()
    assert view.options.checkedId() == 1 and not view.options.button(3).isEnabled()
    assert pupil.lesson_state.record_of(view.task).points("first") == 1


def test_hints_take_turns_and_three_wrong_tries_offer_the_solution_which_earns_nothing(pupil):
    pupil.menu("lesson:cost")
    pupil.click(pupil.side.next)
    view, hints = pupil.task("cost"), []
    for text in ("9", "8", "7"):
        assert not view.show_solution.isVisible()
        pupil.type(view.field, text)
        hints.append(pupil.feedback(view))
    assert len(set(hints)) == 3 and hints[0] not in hints[1] and hints[1] not in hints[2]
    pupil.click(view.show_solution)
    assert view.solution.isVisible() and pupil.lesson_state.solution_of(view.task).answer == "0.5833"
    pupil.type(view.field, "0.5833")
    record = pupil.lesson_state.record_of(view.task)
    assert (record.mark.grade, len(record.tries), record.points("last")) == ("right", 4, 0)


def test_leaving_an_untouched_lesson_leaves_nothing_to_save(pupil):
    pupil.menu("lesson:cost")
    pupil.click(pupil.side.next)
    pupil.click(pupil.side.leave)
    assert not pupil.session.document.is_modified


def test_a_page_and_its_answers_survive_a_change_of_language(pupil):
    pupil.menu("lesson:cost")
    pupil.type(pupil.task("loss").field, "0.75")
    pupil.menu("language:ko")
    assert "제곱하세요" in pupil.feedback(pupil.task("loss"))
    assert pupil.shown_panels() == {"fit"}


def test_a_lesson_file_opens_travels_with_the_lab_and_shows_tags_as_text(pupil, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(source('kind = "number"\ncheck = "costs"'), encoding="utf-8")
    pupil.paths += [path, path]
    pupil.menu("open_lesson")
    assert "mine.toml: page[1].task[1].check: “costs” is unknown" in pupil.notices

    path.write_text(source('kind = "number"\ncheck = "cost"').replace("Well?", "<i>J</i>?"), encoding="utf-8")
    pupil.menu("open_lesson")
    save_lab(tmp_path / "a.costfit", pupil.session.lab)
    path.unlink()
    pupil.reopen(tmp_path / "a.costfit")
    question = pupil.task("task").findChild(QLabel)
    assert QTextDocumentFragment.fromHtml(question.text()).toPlainText() == "<i>J</i>?"


def test_another_number_after_the_right_one_costs_nothing_and_the_page_says_so(pupil):
    pupil.menu("lesson:cost")
    view = pupil.task("loss")
    pupil.type(view.field, "1,125")
    assert pupil.feedback(view).startswith("Right.")
    pupil.type(view.field, "7", enter=False)
    pupil.press(Qt.Key.Key_Tab)
    assert pupil.feedback(view) == "Your right answer still counts: 1,125"
    pupil.click(view.check)
    assert pupil.feedback(view).startswith("Your new answer is not right.")
    assert Course(pupil.session.lab).records()["cost", "loss"].points("falling") == 1
