"""Asks which value stays when two desks have changed the same points, comment or decision."""

from typing import Any

from PySide6.QtWidgets import QWidget

from costfit_gui.lessons.desk.reviews import Conflict, Rubric
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.widgets.dialogs import Button, ask
from costfit_gui.words.language import _

LONGEST_VALUE = 300


def settle_conflicts(parent: QWidget, marking_state: MarkingState) -> None:
    while marking_state.sheet and marking_state.conflicts:
        conflict = marking_state.conflicts.pop(0)
        values = _("Theirs: {theirs}\nYours: {ours}").format(
            theirs=_spelled(conflict.theirs), ours=_spelled(conflict.ours)
        )
        answers = {Button.Cancel: _("Keep theirs"), Button.Yes: _("Use mine")}
        if ask(parent, f"{_what_changed(marking_state.sheet, conflict)}\n\n{values}", answers) == Button.Yes:
            marking_state.decide({conflict.entry: conflict.ours})


def _spelled(value: Any) -> str:
    if isinstance(value, Rubric):
        value = f"{value.title}: " + ", ".join(
            f"{each.name} ({rounded_points(each.points)})" for each in value.criteria
        )
    return str(rounded_points(value)) if isinstance(value, int | float) else (value or "—")[:LONGEST_VALUE]


def _what_changed(sheet: MarkSheet, conflict: Conflict) -> str:
    kind, subject = conflict.entry
    if kind == "counted":
        return _("Another marking window has chosen which file counts for {student}.").format(student=subject)
    if kind == "credited":
        return _("Another marking window has decided whom “{file}” counts for.").format(file=subject.file)
    if kind == "rubric":
        return _("Another marking window has changed the criteria.")
    labels = {sheet.whole(each).student: sheet.label(each) for each in sheet.graded.hand_ins}
    student = subject.student if subject.lesson else labels.get(subject.student, subject.student)
    if kind == "penalty":
        return _("Another marking window has changed the late penalty of {student}.").format(student=student)
    if not subject.task:
        return _("Another marking window has changed the overall comment to {student}.").format(
            student=student
        )
    numbers = {each.key: each.number for each in sheet.questions}
    sentence = (
        _("Another marking window has changed the points of {student} for {number}.")
        if kind == "points"
        else _("Another marking window has changed the comment to {student} on {number}.")
    )
    return sentence.format(student=student, number=numbers.get((subject.lesson, subject.task), "—"))
