"""Fills a gradebook from a sheet of marks, and tells the instructor about every cell that it left."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from costfit_gui.files.atomic import atomic_write
from costfit_gui.files.platforms.filling import Filled, fill_column
from costfit_gui.files.platforms.roster import Roster
from costfit_gui.lessons.desk.grading import HandIn
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.words.language import UserError, _


@dataclass(frozen=True)
class GradebookReport:
    """A filled gradebook, and the sentences that say what was written and what was left."""

    filled: Filled
    lines: list[str]

    def write(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(self.filled.content)


def fill_gradebook(sheet: MarkSheet, column: int | str, *, replace_numbers: bool = False) -> GradebookReport:
    """Fills the gradebook that the sheet was made with. No file is written yet."""
    roster = sheet.roster
    assert roster
    if column == roster.id_column:
        heading = roster.gradebook.headings[column]
        raise UserError(
            _("The column “{column}” cannot take scores. Choose another column.").format(column=heading)
        )
    if sheet.graded.is_open and not sheet.questions:
        raise UserError(_("There are no scores yet. Set the criteria in the window, and give points."))
    rows_of = {who: _rows_of(sheet, who) for who in sheet.counted}
    if rows_of and not (sheet.mismatches or any(rows_of.values())):
        raise UserError(_("No column of the gradebook holds the student IDs of these hand-ins."))
    claims: dict[int, list[str]] = defaultdict(list)
    for who, rows in rows_of.items():
        for row in rows:
            claims[row].append(who)
    scores: dict[int, float] = {}
    strangers, unclear, undecided, waiting = list[str](), list[str](), list[str](), list[str]()
    for who, hand_in in sheet.counted.items():
        rows, label = rows_of[who], sheet.label(hand_in or sheet.files_of[who][0])
        if not rows:
            strangers.append(label)
        elif any(claims[row][1:] for row in rows) or len(set(map(roster.name_in, rows))) > 1:
            unclear.append(label)
        elif hand_in is None:
            undecided.append(label)
        elif sheet.unread(hand_in):
            waiting.append(label)
        else:
            scores |= dict.fromkeys(rows, sheet.score(hand_in) or 0)
    filled = fill_column(roster.gradebook, column, scores, sheet.out_of, replace_numbers=replace_numbers)
    handed_in = {
        row
        for each in sheet.graded.hand_ins
        for row in (roster.rows_of_uploader(each.uploader) if each.uploader else ())
    }
    handed_in.update(claims, *(each.possible_rows for each in sheet.credits.values() if not each.rows))
    changes = [f"{roster.label(row)} ({old} → {new})" for row, (old, new) in filled.differing.items()]
    lists = {
        _("Credited to nobody until you decide whose it is: {names}"): [
            f"{each.file} ({sheet.credits[each].note})" for each in sheet.mismatches
        ],
        _("Grades not changed, until these students’ answers have points: {names}"): waiting,
        _("Grades not changed, until you choose which file counts for each student: {names}"): undecided,
        _("Grades not changed, because the ID does not identify exactly one student: {names}"): unclear,
        _("Grades not changed, because the platform has locked them: {names}"): [
            roster.label(row) for row in filled.locked
        ],
        _("Grades that were replaced: {names}")
        if replace_numbers
        else _("Grades that were kept, though the score here differs: {names}"): changes,
        _("Already in the gradebook, and kept: {names}"): [
            f"{roster.label(row)} ({old})" for row, old in filled.kept.items() if row not in filled.differing
        ],
        _("No hand-in: {names}"): [
            roster.label(row)
            for row in roster.gradebook.students
            if row not in handed_in and (roster.id_in(row) or roster.name_in(row))
        ],
        _("Not on the roster: {names}"): strangers,
        _("The gradebook does not know the uploader, so the typed ID was trusted: {names}"): [
            sheet.label(each) for each, credit in sheet.credits.items() if credit.is_unchecked and credit.rows
        ],
        _("Files that count for nobody: {names}"): [
            _with_uploader(roster, each)
            for each, credit in sheet.credits.items()
            if credit.status not in ("marked", "mismatch")
        ],
    }
    lines = _summary(roster, filled, rounded_points(sheet.out_of), isinstance(column, str))
    lines += [text.format(names="; ".join(names)) for text, names in lists.items() if names]
    return GradebookReport(filled, lines)


def _with_uploader(roster: Roster, hand_in: HandIn) -> str:
    rows = roster.rows_of_uploader(hand_in.uploader) if hand_in.uploader else []
    return f"{hand_in.file} ({', '.join(map(roster.label, rows))})" if rows else hand_in.file


def _rows_of(sheet: MarkSheet, who: str) -> list[int]:
    """Returns the gradebook rows of the file that counts or, while that is undecided, of all with this ID."""
    files = [chosen] if (chosen := sheet.counted[who]) else sheet.files_of[who]
    return sorted({row for each in files for row in sheet.credits[each].rows})


def _summary(roster: Roster, filled: Filled, out_of: float, is_new: bool) -> list[str]:
    if roster.id_column is None:
        done = _("Scores for the copy: {count}, in the column “{column}”, by who uploaded each file.")
    else:
        done = _("Scores for the copy: {count}, in the column “{column}”, by the IDs in “{ids}”.")
    ids = roster.gradebook.headings[roster.id_column or 0]
    lines = [done.format(count=len(filled.written), column=filled.heading, ids=ids)]
    if is_new:
        lines.append(_("That column is new."))
    if filled.maximum is None:
        lines.append(_("They are out of {ours}, as the gradebook gives no maximum.").format(ours=out_of))
    elif rounded_points(filled.maximum) != out_of:
        scaled = _("They are scaled from {ours} points to the gradebook’s {theirs}.")
        lines.append(scaled.format(ours=out_of, theirs=rounded_points(filled.maximum)))
    return lines
