"""`costfit check` compares the history that a student's program printed with the right run."""

from pathlib import Path

from costfit_gui.cli.opening import open_lab
from costfit_gui.cli.options import Parser, add_fit_options, blamed_on, given, print_json
from costfit_gui.core.checking.candidates import OTHER_CONVENTION
from costfit_gui.core.checking.check import check_history
from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.checking.models import prepare_for_check
from costfit_gui.core.descent.learning_rate import alpha_of
from costfit_gui.files.lab.lab_file import is_lab_file
from costfit_gui.files.student_history.history import read_history
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.settings.compared import compared_sentence
from costfit_gui.settings.descent import MISTAKE
from costfit_gui.words.checking.verdict import (
    advice_sentence,
    fix_lines,
    inferred_sentence,
    reading_notes,
    side_by_side,
    taken_as,
    verdict_sentence,
)
from costfit_gui.words.language import UserError
from costfit_gui.words.sheets import aligned

ROLES = {"step": "step", "j": "cost", "w": "weight", "b": "bias", "ignore": "aside"}
VERDICTS = {True: "right", False: "wrong", None: None}
TRUSTED = ("alpha", "start", "scaling")


def main(arguments: list[str]) -> int:
    parser = Parser(
        "check", "Compare the history of J, w or b that your own program gave with the right run."
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="the data, or a saved lab")
    parser.add_argument("history", type=Path, metavar="HISTORY", help="a table, or what your program printed")
    add_fit_options(parser)
    parser.add_argument(
        "--read",
        action="append",
        default=[],
        metavar="LABEL=ROLE",
        help="take a column as step, J, w, b, or ignore it",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args(arguments)
    if given(options, [MISTAKE]):
        raise UserError("--mistake does not apply here: every known mistake is tried.")

    lab, data_notes = open_lab(options.file, options)
    with blamed_on(options.file):
        problem = prepare_for_check(lab.table, lab.model)
    roles = {
        label.strip(): ROLES.get(role.strip().lower(), "")
        for label, _sign, role in (each.rpartition("=") for each in options.read)
    }
    if "" in roles or not all(roles.values()):
        raise UserError("--read takes LABEL=step, J, w, b or ignore.")
    run, history = lab.fit_runs.current, read_history(options.history, roles=roles)
    problem.start_from(run.start)  # A start of the wrong length is no fault of the history's.
    trusted = [name for name in TRUSTED if given(options, [SETTINGS["fit"][name]])]
    if run.alpha is not None:  # A lab's own α is given too.
        trusted.append("alpha")
    with blamed_on(options.history):
        finding = check_history(problem, run, history, trusted=trusted)
    labels = [each.label for each in history.series] + [history.step_label, *history.asides]
    if unknown := [label for label in roles if label.lower() not in map(str.lower, labels)]:
        raise UserError(
            f"--read: the history has no “{unknown[0]}”. It has: {', '.join(filter(None, labels))}."
        )

    notes = [
        compared_sentence(problem, finding),
        *filter(None, [inferred_sentence(finding)]),
        *reading_notes(finding),
    ]
    asks_for_alpha = finding.inferred.alpha or finding.right_alpha or run.alpha is None
    request = "Give the α that you typed with --alpha." if asks_for_alpha else ""
    notes += ["To correct that, give --read LABEL=ROLE."] if finding.unused else []
    notes += data_notes if is_lab_file(options.file) else []
    if options.json:
        print_json(_as_json(finding) | {"notes": list(filter(None, [request, *notes]))})
    else:
        sentences = filter(None, [verdict_sentence(finding), request, advice_sentence(finding)])
        print(
            "\n".join(
                [
                    *sentences,
                    *(f"    {line}" for line in fix_lines(finding)),
                    "",
                    *_table(finding),
                    "",
                    *notes,
                ]
            )
        )
    return 0


def _as_json(finding: Finding) -> dict[str, object]:
    part_verdicts, inferred = finding.part_verdicts, finding.inferred
    settings = {
        "alpha": inferred.alpha,
        "start": inferred.start,
        "scaling": inferred.scaling and inferred.scaling.name,
    }
    causes = [cause for candidate in finding.candidates for cause in candidate.causes]
    causes += [OTHER_CONVENTION] if "half" in inferred.model else []
    return {
        "matches": finding.outcome == "match",
        "first_difference": finding.first_difference,
        "mistake": finding.mistake,
        "outcome": finding.outcome,
        "candidates": list(dict.fromkeys(causes)),
        "causes": finding.faulty_program.causes if finding.faulty_program else [],
        "update": VERDICTS[part_verdicts.update],
        "cost": VERDICTS[part_verdicts.cost.is_right],
        "step_factors": [each.factor for each in part_verdicts.steps],
        "cost_factor": part_verdicts.cost.factor,
        "inferred": {name: value for name, value in settings.items() if value} | inferred.model,
        "run_status": finding.ending and finding.ending[1].status,
        "read_as": {label: name for label, (_role, name) in taken_as(finding).items()},
        "rows": finding.history.row_count,
        "alpha": alpha_of(finding.problem, finding.run),
        "message": verdict_sentence(finding),
        "advice": advice_sentence(finding),
        "fix": fix_lines(finding),
    }


def _table(finding: Finding) -> list[str]:
    headers, rows = side_by_side(finding)
    return aligned([headers, *rows])
