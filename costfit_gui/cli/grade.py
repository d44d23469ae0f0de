"""`costfit grade`: marks a folder of hand-ins against their handout."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from costfit_gui.cli.options import Parser
from costfit_gui.files.lab.lab_file import is_lab_file
from costfit_gui.lessons.grading import MarkSheet, grade_folder
from costfit_gui.words.language import UserError

WIDEST_COLUMN = 40


def main(arguments: list[str]) -> int:
    parser = Parser("grade", "Mark a folder of hand-ins against the handout that they were made from.")
    parser.add_argument("handout", type=Path, metavar="HANDOUT")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--csv", type=Path, metavar="OUT.csv", help="default: marks.csv here, or marks-2.csv if that is taken"
    )
    options = parser.parse_args(arguments)
    if options.csv and is_lab_file(options.csv):
        raise UserError("--csv would overwrite a lab.")
    target = options.csv or unused_name()
    sheet = grade_folder(options.handout, options.folder, passing_over=[target])
    sheet.write(target)
    print("\n".join(table(sheet)))
    print(f"\nEvery task’s mark, and the free text, is in {target}")
    return 0


def unused_name() -> Path:
    """An earlier sheet may by now hold the instructor's own marks for the free text."""
    path, number = Path("marks.csv"), 1
    while path.exists():
        number += 1
        path = Path(f"marks-{number}.csv")
    return path


def table(sheet: MarkSheet) -> list[str]:
    rows: list[Sequence[object]] = [sheet.header, *map(sheet.cells, sheet.hand_ins)]
    lines = [[printable(cell) for cell in row[: len(row) - len(sheet.tasks)]] for row in rows]
    widths = [min(WIDEST_COLUMN, max(map(width, column))) for column in zip(*lines, strict=True)]
    return [
        "  ".join(cell + " " * (size - width(cell)) for cell, size in zip(line, widths, strict=True)).rstrip()
        for line in lines
    ]


def printable(cell: object) -> str:
    """A name must not be able to steer the terminal."""
    return "" if cell is None else "".join(each if each.isprintable() else " " for each in str(cell))


def width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text)
