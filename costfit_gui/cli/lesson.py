"""`costfit lesson check` validates a lesson file, and prints its answer key."""

import sys
from pathlib import Path

from costfit_gui.cli.options import Parser
from costfit_gui.core.lab.lab import Lab
from costfit_gui.files.examples import OPENING_EXAMPLE, example_lab
from costfit_gui.files.lab.lab_file import is_lab_file, load_lab
from costfit_gui.files.tables import read_table
from costfit_gui.lessons.course import Course, with_classroom
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.lessons.reading import read_lesson
from costfit_gui.lessons.validation import answer_key, doubt_about, require_steady_key


def main(arguments: list[str]) -> int:
    parser = Parser(
        "lesson", "Validate a lesson file, and print the answers that the engine computes for it."
    )
    parser.add_argument("action", choices=["check"])
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--data", type=Path, metavar="LAB", help='the handout, lab or table that data = "handout" stands for'
    )
    parser.add_argument("--id", default="", help="a student’s ID, for the numbers that differ by it")
    options = parser.parse_args(arguments)

    lesson = read_lesson(options.file, options.id)
    course = Course(with_classroom(class_lab(options.data), student_id=options.id))
    with blamed_on(options.file.name):
        key = answer_key(lesson, course)
        require_steady_key(lesson, course)
    print(f"{options.file.name} is a valid lesson: {lesson.title}")
    if not options.data and any(task.setup.uses_class_data for task in lesson.tasks):
        print(f"The example “{OPENING_EXAMPLE}” stands in for the handout’s data. Give your own with --data.")
    for task in lesson.tasks:
        unknown = "(no solution given)" if task.is_checked else "(free text)"
        print(f"  {task.id}: {key[task.id] or unknown}")
        if doubt := doubt_about(task, course):
            print(f"costfit: {task.id}: {doubt}", file=sys.stderr)
    return 0


def class_lab(path: Path | None) -> Lab:
    if path is None:
        return example_lab(OPENING_EXAMPLE)
    if is_lab_file(path):
        return load_lab(path)
    table = read_table(path).table
    return Lab(table).with_new_data(table, path.name)
