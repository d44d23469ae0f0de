"""Marking a class of 200, beside the code of commit f3bae58.

Run it in a clone with `python -m tests.benchmarks.marking [STUDENTS]`. Every task of every bundled lesson is
answered, and each student has numbers of their own. Both sides mark the same files, which the baseline makes
from its own lessons. The time is that of the processor for `costfit grade`, without loading costfit.
"""

import csv
import io
import json
import random
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from time import process_time

from costfit_gui import cli
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.lab.generate import Recipe
from costfit_gui.files.examples import example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import Course, bundled_lessons, lessons_of, with_classroom
from costfit_gui.lessons.format.lesson import NumberTask
from costfit_gui.lessons.handouts import make_handout
from costfit_gui.lessons.validation import right_answer
from tests.benchmarks.baseline import ROOT, baseline_code, output_of

TARGET, LONGEST = 5, 15
CLASSES = ("usual", "guessing")


def usual_answer(lesson, task, course, chance):
    """Most answers are right. Of the numbers, some are rounded to three digits and some are wrong."""
    answer = right_answer(lesson, task, course) or Answer(lesson.id, task.id, "It depends.")
    if not isinstance(task, NumberTask):
        return answer
    factor = chance.choices([1, 2, -1, chance.uniform(1.1, 1.9)], [17, 1, 1, 1])[0]
    return replace(answer, text=f"{factor * float(answer.text.replace('−', '-')):.{chance.choice('35')}g}")


def write_classes(folder, count):
    handout = make_handout(example_lab("houses"), "Class", bundled_lessons(), recipe=Recipe())
    save_lab(Path(folder, "handout.costfit"), handout)
    course, chance = Course(handout), random.Random(0)
    for student in range(int(count)):
        course = replace(course, lab=with_classroom(handout, student_id=f"s{student}"))
        tasks = [(each, task) for each in lessons_of(course.lab.classroom) for task in each.tasks]
        usual = [usual_answer(*each, course, chance) for each in tasks]
        guessing = [Answer(each.id, task.id, str(1 + student % 3)) for each, task in tasks]
        for name, answers in zip(CLASSES, (usual, guessing), strict=True):
            Path(folder, name).mkdir(exist_ok=True)
            lab = with_classroom(course.lab, answers=tuple(answers))
            save_lab(Path(folder, name, f"{student}.costfit"), lab)
    return len(tasks)


def mark(folder, name):
    """Returns the time, and for each student their ID, score and points on every task."""
    import_module("costfit_gui.cli.grade")
    sheet, began = Path(folder, "marks.csv"), process_time()
    with redirect_stdout(io.StringIO()):
        cli.main(["grade", f"{folder}/handout.costfit", f"{folder}/{name}", "--csv", str(sheet)])
    seconds = process_time() - began
    rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))[1:]
    return seconds, [row[1:3] + row[8:] for row in rows]


def main(count="200"):
    is_met = True
    with baseline_code() as baseline, tempfile.TemporaryDirectory() as folder:
        tasks = output_of(__file__, baseline, "write_classes", folder, count)
        for name in CLASSES:
            (before, expected), (now, marks) = (
                output_of(__file__, code, "mark", folder, name) for code in (baseline, ROOT)
            )
            assert marks == expected, "The marks differ."
            print(
                f"A {name} class of {count}, {tasks} tasks: {now:.1f} s against {before:.1f} s, "
                f"{before / now:.1f}× (target {TARGET}×)"
            )
            is_met &= before / now >= TARGET
    with tempfile.TemporaryDirectory() as folder:
        tasks = output_of(__file__, ROOT, "write_classes", folder, count)
        for name in CLASSES:
            now, _marks = output_of(__file__, ROOT, "mark", folder, name)
            print(f"A {name} class of {count}, today’s {tasks} tasks: {now:.1f} s (limit {LONGEST} s)")
            is_met &= now <= LONGEST
    return int(not is_met)


if __name__ == "__main__":
    if part := {"write_classes": write_classes, "mark": mark}.get("".join(sys.argv[1:2])):
        print(json.dumps(part(*sys.argv[2:])))
    else:
        sys.exit(main(*sys.argv[1:]))
