"""What the editor does to a task as it is typed."""

from costfit_gui.lessons.task_templates import follow_question, new_task, set_check, set_choices


def right_ones(task):
    return [each["text"] for each in task["choice"] if each.get("right")]


def test_the_right_choice_stays_right_as_lines_come_go_and_are_retyped():
    task = new_task("choice", "fit", set())
    for letters in range(1, len("yes, often") + 1):
        set_choices(task, ["yes, often"[:letters], "yes", "no"])
    assert right_ones(task) == ["yes"]
    set_choices(task, ["no", "yes, often", "yes!"])
    assert right_ones(task) == ["yes!"]
    set_choices(task, ["no", "yes, often"])
    assert not right_ones(task)


def test_the_question_names_its_step_until_the_author_writes_one():
    task = new_task("computed", "fit", set())
    task["step"] = 3
    follow_question(task)
    assert task["ask"] == "The cost J at a step (step = 3)"
    set_check(task, "best-w", "fit")
    assert task["ask"] == "The best w"
    task["ask"] = "What is J (step = 3)"
    set_check(task, "cost", "fit")
    assert task["ask"] == "What is J (step = 3)"
