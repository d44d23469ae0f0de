"""`costfit check`: Check my numbers, without the window."""

from pathlib import Path

from costfit_gui.cli.options import Parser, add_fit_options, blamed_on, given, open_lab, print_json
from costfit_gui.core.checking.comparison import Finding, check_history
from costfit_gui.core.descent.learning_rate import alpha_of
from costfit_gui.core.models.fitting import prepare
from costfit_gui.files.lab.lab_file import is_lab_file
from costfit_gui.files.student_history.history import read_history
from costfit_gui.settings.catalogue import compared_with
from costfit_gui.settings.descent import MISTAKE
from costfit_gui.words.check import advice_sentence, reading_notes, side_by_side, verdict_sentence
from costfit_gui.words.language import UserError


def main(arguments: list[str]) -> int:
    parser = Parser(
        "check", "Compare the history of J, w or b that your own program gave with the right run."
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="the data, or a saved lab")
    parser.add_argument("history", type=Path, metavar="HISTORY", help="a table, or what your program printed")
    add_fit_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args(arguments)
    if given(options, [MISTAKE]):
        raise UserError("--mistake does not apply here: every known mistake is tried.")

    lab, data_notes = open_lab(options.file, options)
    with blamed_on(options.file):
        problem = prepare(lab.table, lab.model)
    run, history = lab.fit_runs.current, read_history(options.history)
    problem.start_from(run.start)  # A start of the wrong length is no fault of the history's.
    with blamed_on(options.history):
        finding = check_history(problem, run, history)

    notes = [compared_with(problem, run), *reading_notes(problem, finding)]
    notes += data_notes if is_lab_file(options.file) else []
    if options.json:
        print_json(
            {
                "matches": finding.outcome == "match",
                "first_difference": finding.first_difference,
                "mistake": finding.mistake,
                "outcome": finding.outcome,
                "candidates": [suspect.fault for suspect in finding.suspects],
                "rows": history.row_count,
                "alpha": alpha_of(problem, run),
                "message": verdict_sentence(finding),
                "advice": advice_sentence(finding),
                "notes": notes,
            }
        )
    else:
        sentences = filter(None, [verdict_sentence(finding), advice_sentence(finding)])
        print("\n".join([*sentences, "", *_table(finding), "", *notes]))
    return 0


def _table(finding: Finding) -> list[str]:
    headers, rows = side_by_side(finding)
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in (headers, *rows)]
