"""`costfit grade`: marks a folder or a zip of hand-ins against their handout."""

from collections.abc import Sequence
from pathlib import Path

from costfit_gui.cli.options import Parser
from costfit_gui.files.atomic import is_same_file
from costfit_gui.files.lab.lab_file import is_lab_file
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.grading import grade
from costfit_gui.lessons.desk.insights import insights
from costfit_gui.lessons.desk.sheet import ABOUT, MarkSheet
from costfit_gui.lessons.validation import blamed_on
from costfit_gui.words.language import UserError
from costfit_gui.words.sheets import aligned

WIDEST_COLUMN, HARDEST = 40, 3


def main(arguments: list[str]) -> int:
    parser = Parser("grade", "Mark hand-ins against the handout that they were made from.")
    parser.add_argument("handout", type=Path, metavar="HANDOUT")
    parser.add_argument("place", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument(
        "--csv", type=Path, metavar="OUT.csv", help="default: marks.csv here, or marks-2.csv if that is taken"
    )
    parser.add_argument("--gradebook", type=Path, metavar="IN.csv", help="as your platform exported it")
    parser.add_argument("--gradebook-out", type=Path, metavar="OUT.csv", help="the same, with the scores")
    parser.add_argument(
        "--column",
        metavar="HEADING",
        help="the gradebook’s column to fill or add (default: the handout’s title)",
    )
    parser.add_argument("--feedback", type=Path, metavar="FOLDER", help="write a PDF for each student")
    options = parser.parse_args(arguments)
    if bool(options.gradebook) != bool(options.gradebook_out) or (options.column and not options.gradebook):
        raise UserError("--gradebook and --gradebook-out go together, and --column needs them.")
    target = options.csv or unused_name()
    inputs = [path for path in (options.handout, options.place, options.gradebook) if path]
    for flag, path in (("--csv", target), ("--gradebook-out", options.gradebook_out)):
        if path and is_lab_file(path):
            raise UserError(f"{flag} would overwrite a lab.")
        if path and any(is_same_file(path, each) or path.resolve() == each.resolve() for each in inputs):
            raise UserError(f"{flag} would overwrite a file that this command uses.")
        inputs += [path] if path else []
    with blamed_on(options.gradebook.name if options.gradebook else ""):
        gradebook = Gradebook(options.gradebook) if options.gradebook else None
    inputs += options.feedback.glob("*.pdf") if options.feedback else []
    pile = grade(options.handout, options.place, passing_over=inputs)
    sheet = MarkSheet.of(pile, options.handout)
    sheet.write(target)
    print("\n".join(table(sheet)))
    ranked = insights(pile.questions, sheet.students)
    hardest = [each for each in ranked if each.slips or each.right_at_once < each.tried][:HARDEST]
    for each in hardest:
        print(
            "",
            *map(printable, (each.question.title, *(f"  {line}" for line in (each.rate, *each.slips)))),
            sep="\n",
        )
    print(f"\nEvery task’s mark, and the free text, is in {target}")
    if gradebook:
        title = options.column or pile.handout.title or "Score"
        column = title if (found := gradebook.column_for(title)) is None else found
        print(*map(printable, sheet.fill(gradebook, column, options.gradebook_out)), sep="\n")
    if options.feedback:
        from costfit_gui.ui.shell.unseen import write_feedback

        print(f"Feedback files written: {write_feedback(sheet, options.feedback)}, in {options.feedback}")
    return 0


def unused_name() -> Path:
    """An earlier sheet may by now hold the instructor's own marks for the free text."""
    path, number = Path("marks.csv"), 1
    while path.exists():
        number += 1
        path = Path(f"marks-{number}.csv")
    return path


def table(sheet: MarkSheet) -> list[str]:
    rows: list[Sequence[object]] = [sheet.header, *map(sheet.cells, sheet.pile.hand_ins)]
    lines = [[printable(cell) for cell in row[: len(ABOUT)]] for row in rows]
    return aligned(lines, lambda _place: False, WIDEST_COLUMN)


def printable(cell: object) -> str:
    """A name must not be able to steer the terminal."""
    return "" if cell is None else "".join(each if each.isprintable() else " " for each in str(cell))
