"""A class that works through a handout without a window."""

import shutil
from pathlib import Path

from costfit_gui.core.lab.classroom import Answer, Try
from costfit_gui.lessons.course import Course, lessons_of, with_classroom
from costfit_gui.lessons.validation import right_answer

TESTS = Path(__file__).parents[1]
LESSON = """id = "week"
title = "Week 3"
[vary]
w0 = { usual = 0.5, from = 0.1, to = 0.9, by = 0.01 }
[setup]
data = "handout"
start = ["{{w0}}", 0]
[[page]]
title = "Your line"
[[page.task]]
id = "cost"
kind = "number"
check = "cost"
ask = "What is J?"
points = 3
[[page.task]]
id = "slope"
kind = "number"
check = "slope-w"
ask = "What is the slope?"
[[page.task]]
id = "pick"
kind = "choice"
ask = "Which?"
choice = [{ text = "One" }, { text = "Two" }, { text = "Three", right = true }]
[[page.task]]
id = "why"
kind = "text"
ask = "Why?"
points = 2
"""


def right_texts(lab):
    (lesson,) = lessons_of(lab.classroom)
    return {task.id: right_answer(lesson, task, Course(lab)).text for task in lesson.tasks if task.is_checked}


def tried(lab, task, *texts):
    for text in texts:
        answer, classroom = Answer("week", task, text), lab.classroom
        tries = (*classroom.tries, Try(answer, classroom.student_id)) if task != "why" else classroom.tries
        lab = with_classroom(lab, answers=classroom.with_answer(answer).answers, tries=tries)
    return lab


def finished(lab):
    for task, text in right_texts(lab).items():
        lab = tried(lab, task, text)
    return tried(lab, "why", f"Because that is how it works, says {lab.classroom.student_name}.")


def released_class(folder):
    """Copies the released class and the gradebooks. 0271 has 5.5 of 7, and 0270 and 0272 wait for points."""
    for source in (TESTS / "released/format-2/class", TESTS / "lessons/gradebooks"):
        shutil.copytree(source, folder, dirs_exist_ok=True)
