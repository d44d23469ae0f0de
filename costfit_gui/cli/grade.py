"""`costfit grade` marks a folder or a zip of hand-ins against their handout, or with none."""

import sys
import unicodedata
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from costfit_gui.cli.options import Parser
from costfit_gui.files.atomic import is_same_file
from costfit_gui.files.lab.lab_file import is_lab_file
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.crediting import files_named
from costfit_gui.lessons.desk.gradebook_report import fill_gradebook
from costfit_gui.lessons.desk.grading import GradedHandIns, grade
from costfit_gui.lessons.desk.insights import insights
from costfit_gui.lessons.desk.reviews import CreditKey, Entry, load_reviews, merge_reviews
from costfit_gui.lessons.desk.sheet import MarkSheet
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.words.language import UserError
from costfit_gui.words.sheets import aligned

WIDEST_COLUMN, HARDEST = 40, 3


def parse(arguments: list[str]) -> Namespace:
    parser = Parser(
        "grade",
        "Mark hand-ins against their handout, or list the fits of labs that have none.",
    )
    parser.add_argument(
        "handout", nargs="?", type=Path, metavar="HANDOUT", help="leave it out for open homework"
    )
    parser.add_argument("place", type=Path, metavar="FOLDER_OR_ZIP")
    parser.add_argument(
        "--csv", type=Path, metavar="OUT.csv", help="default: marks.csv here, or marks-2.csv if that is taken"
    )
    parser.add_argument("--gradebook", type=Path, metavar="IN.csv", help="as your platform exported it")
    parser.add_argument("--gradebook-out", type=Path, metavar="OUT.csv", help="the same, with the scores")
    columns = parser.add_mutually_exclusive_group()
    columns.add_argument(
        "--column",
        metavar="HEADING",
        help="the gradebook’s column to fill or add (default: the assignment’s title)",
    )
    columns.add_argument(
        "--column-number", type=int, metavar="N", help="the column to fill, counted from 1 at the left"
    )
    parser.add_argument(
        "--replace-grades",
        action="store_true",
        help="replace numbers that are already in that column (EX, N/A and other words always stay)",
    )
    parser.add_argument(
        "--credit",
        nargs=2,
        action="append",
        default=[],
        metavar=("FILE", "ID"),
        help="count this hand-in for the student with this ID, and remember that beside the handout",
    )
    parser.add_argument(
        "--credit-nobody",
        action="append",
        default=[],
        metavar="FILE",
        help="count this hand-in for nobody, and remember that beside the handout",
    )
    parser.add_argument("--feedback", type=Path, metavar="FOLDER", help="write a PDF for each student")
    options = parser.parse_intermixed_args(arguments)
    if options.handout is None and is_lab_file(options.place):
        raise UserError("Give the folder or zip of hand-ins too: costfit grade [HANDOUT] FOLDER_OR_ZIP")
    needs_gradebook = options.column or options.column_number is not None or options.replace_grades
    if bool(options.gradebook) != bool(options.gradebook_out) or (needs_gradebook and not options.gradebook):
        raise UserError(
            "--gradebook and --gradebook-out go together, "
            "and --column, --column-number and --replace-grades need them."
        )
    return options


def main(arguments: list[str]) -> int:
    options = parse(arguments)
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
    graded = grade(options.handout, options.place, progress=show_progress, passing_over=inputs)
    seen = load_reviews(graded.beside, graded.handout.id)
    reviews = seen.with_entries(decisions := credit_decisions(options, graded))
    with blamed_on(options.gradebook.name if options.gradebook else ""):
        sheet, report = MarkSheet.of(graded, reviews, gradebook), None
        if gradebook:
            column = chosen_column(options, gradebook, sheet.title or "Score")
            report = fill_gradebook(sheet, column, replace_numbers=options.replace_grades)
    if decisions and merge_reviews(graded.beside, graded.handout.id, seen, reviews)[1]:
        raise UserError("Another desk has just credited one of these files. Look at the marks again.")
    sheet.write(target)
    print("\n".join(table(sheet)))
    ranked = insights(graded.questions, sheet.students)
    hardest = [each for each in ranked if each.slips or each.right_at_once < each.tried][:HARDEST]
    for each in hardest:
        print(f"\n{printable(each.question.title)}")
        for line in (each.rate, *each.slips):
            print(f"  {printable(line)}")
    what = "Every lab’s fit and points are" if graded.is_open else "Every task’s mark, and the free text, is"
    print(f"\n{what} in {target}")
    if unread := sheet.unread_sentences():
        print(*unread, "Give the points in the window, under Lessons > Mark hand-ins.")
    if report:
        report.write(options.gradebook_out)
        print(*map(printable, report.lines), sep="\n")
        if report.filled.differing and not options.replace_grades:
            print("To replace the grades that differ, add --replace-grades.")
    elif sheet.needs_gradebook:
        print("To compare the typed IDs with who uploaded each file, add --gradebook and --gradebook-out.")
    if sheet.mismatches:
        print("To decide an ID mismatch, add --credit FILE ID or --credit-nobody FILE.")
        if sheet.roster and sheet.roster.id_column is None:
            print("This gradebook has no IDs, so give the student’s name or e-mail address as the ID.")
    if options.feedback:
        from costfit_gui.ui.shell.unseen import write_feedback

        print(f"Feedback files written: {write_feedback(sheet, options.feedback)}, in {options.feedback}")
    return 0


def show_progress(counts: tuple[int, int]) -> None:
    """Counts the files on one line of a terminal, which the last file clears."""
    done, count = counts
    if sys.stderr and sys.stderr.isatty():
        line = f"Marking file {done + 1} of {count}"
        print(line if done + 1 < count else " " * len(line), end="\r", file=sys.stderr, flush=True)


def credit_decisions(options: Namespace, graded: GradedHandIns) -> dict[Entry, str]:
    for _file, student_id in options.credit:
        if not plain_id(student_id):
            raise UserError(f"--credit needs a student ID, and “{printable(student_id)}” is none.")
    decisions: dict[Entry, str] = {}
    for file, student_id in (*options.credit, *((file, "") for file in options.credit_nobody)):
        found = files_named(unicodedata.normalize("NFC", Path(file).as_posix()), graded.hand_ins)
        if len(found) != 1 or found[0].lab is None:
            names = "; ".join(each.file for each in found or graded.hand_ins if each.lab)
            raise UserError(printable(f"“{file}” is not one marked hand-in. Choose from: {names or 'none'}"))
        decisions["credited", CreditKey(found[0].file, found[0].who)] = student_id.strip()
    return decisions


def chosen_column(options: Namespace, gradebook: Gradebook, handout_title: str) -> int | str:
    if (number := options.column_number) is not None:
        if not 1 <= number <= len(gradebook.headings):
            raise UserError(f"--column-number must be from 1 to {len(gradebook.headings)}.")
        return int(number - 1)
    title = options.column or handout_title
    if (column := gradebook.column_for(title)) is None:
        choices = "; ".join(
            f"“{gradebook.headings[place]}” (column {place + 1})" for place in gradebook.columns_named(title)
        )
        raise UserError(
            printable(
                f"Which column is “{title}”? It could be: {choices}. "
                "Give its whole heading with --column, or its number with --column-number."
            )
        )
    return column


def unused_name() -> Path:
    """Returns a free name such as marks-2.csv, as an earlier sheet may hold the instructor's own marks."""
    path, number = Path("marks.csv"), 1
    while path.exists():
        number += 1
        path = Path(f"marks-{number}.csv")
    return path


def table(sheet: MarkSheet) -> list[str]:
    rows: list[Sequence[object]] = [sheet.header, *map(sheet.cells_about, sheet.graded.hand_ins)]
    lines = [[printable(cell) for cell in row[: len(sheet.about)]] for row in rows]
    return aligned(lines, lambda _place: False, WIDEST_COLUMN)


def printable(cell: object) -> str:
    """Returns the cell with spaces for unprintable characters, so that a name cannot steer the terminal."""
    return "" if cell is None else "".join(each if each.isprintable() else " " for each in str(cell))
