"""Marks a folder of hand-ins. Each gives a name, an ID and answers; all else comes from the handout."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal

from costfit_gui.core.pacing import Checkpoint, carry_on
from costfit_gui.files.export.spreadsheets import write_csv
from costfit_gui.files.lab.lab_file import is_lab_file, load_lab
from costfit_gui.lessons.course import Course, Marks, lessons_of, with_classroom
from costfit_gui.lessons.format.lesson import Lesson, Task
from costfit_gui.lessons.format.setup import plain_id
from costfit_gui.lessons.marking import Grade, answer_text
from costfit_gui.lessons.validation import blamed_on
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import N_, UserError, _
from costfit_gui.words.refusals import listed

Status = Literal["marked", "unsigned", "duplicate", "foreign", "damaged"]
STATUS_NAMES: dict[Status, str] = {
    "marked": N_("marked"),
    "unsigned": N_("no ID"),
    "duplicate": N_("duplicate"),
    "foreign": N_("foreign"),
    "damaged": N_("damaged"),
}
MOST_FILES = 5000

Cell = str | int | None
CELLS: dict[Grade, Cell] = {"right": 1, "wrong": 0, "unmarkable": "?"}


@dataclass(frozen=True)
class HandIn:
    file: str
    status: Status
    note: str = ""
    name: str = ""
    student_id: str = ""
    marks: Marks | None = None
    """None if the file could not be marked."""
    answers: dict[tuple[str, str], str] = field(default_factory=dict)


@dataclass(frozen=True)
class MarkSheet:
    tasks: tuple[tuple[Lesson, Task], ...]
    hand_ins: tuple[HandIn, ...]

    @property
    def header(self) -> list[str]:
        about = [_("Name"), _("Student ID"), _("Score"), _("Out of"), _("Status"), _("File"), _("Note")]
        return [*about, *(f"{lesson.id}/{task.id}" for lesson, task in self.tasks)]

    def cells(self, hand_in: HandIn) -> list[Cell]:
        """A checked task is 1, 0, or empty if it was not answered. Free text is given as it was written."""
        score = out_of = None
        results: list[Cell] = [None] * len(self.tasks)
        if (marks := hand_in.marks) is not None:
            score = sum(mark.grade == "right" for mark in marks.values())
            out_of = sum(task.is_checked for _lesson, task in self.tasks)
            for place, (lesson, task) in enumerate(self.tasks):
                key = lesson.id, task.id
                results[place] = CELLS.get(marks[key].grade) if task.is_checked else hand_in.answers[key]
        status = _(STATUS_NAMES[hand_in.status])
        return [hand_in.name, hand_in.student_id, score, out_of, status, hand_in.file, hand_in.note, *results]

    def write(self, path: Path, checkpoint: Checkpoint = carry_on) -> None:
        write_csv(path, self.header, map(self.cells, self.hand_ins), checkpoint)


def grade_folder(
    handout_path: Path,
    folder: Path,
    checkpoint: Checkpoint = carry_on,
    progress: Callable[[float], None] = lambda _share: None,
    passing_over: Collection[Path] = (),
) -> MarkSheet:
    handout = load_lab(handout_path, checkpoint)
    with blamed_on(handout_path.name):
        if handout.classroom.handout is None:
            raise UserError(_("This lab is not a handout."))
        tasks = tuple((lesson, task) for lesson in lessons_of(handout.classroom) for task in lesson.tasks)
    paths = _files_in(folder, {path.resolve() for path in (handout_path, *passing_over)})
    course, hand_ins = Course(handout, checkpoint), []
    for done, path in enumerate(paths):
        progress(done / len(paths))
        hand_ins.append(_hand_in(path, path.relative_to(folder).as_posix(), course, tasks))
    hand_ins.sort(key=lambda each: (each.marks is None, plain_id(each.student_id), each.file))
    return MarkSheet(tasks, _with_duplicates_flagged(hand_ins))


def _files_in(folder: Path, passing_over: set[Path]) -> list[Path]:
    """Subfolders too, as learning platforms give each student one."""
    with blamed_on(folder.name or str(folder)):
        if not folder.is_dir():
            raise UserError(_("There is no such folder."))
        found = list(islice(folder.rglob("*"), MOST_FILES + 1))
        if len(found) > MOST_FILES:
            raise UserError(
                _("A folder of hand-ins can hold at most {limit} files.").format(limit=MOST_FILES)
            )
        paths = [
            path
            for path in found
            if not any(part.startswith(".") for part in path.relative_to(folder).parts)
            and not path.is_dir()
            and not (path.exists() and path.resolve() in passing_over)
        ]
        if not paths:
            raise UserError(_("This folder holds no hand-ins."))
    return sorted(paths)


def _hand_in(path: Path, file: str, handout: Course, tasks: tuple[tuple[Lesson, Task], ...]) -> HandIn:
    if not is_lab_file(path):
        return HandIn(file, "foreign", _("It is not a saved lab (.costfit)."))
    try:
        theirs = load_lab(path, handout.checkpoint).classroom
    except UserError as error:
        return HandIn(file, "damaged", explain(error))
    ours, name, student_id = handout.lab.classroom.handout, theirs.student_name, theirs.student_id
    if not (ours and theirs.handout and theirs.handout.id == ours.id):
        return HandIn(file, "foreign", _("It was not made from this handout."), name, student_id)
    lab = with_classroom(handout.lab, student_id=student_id, answers=theirs.answers)
    marks = replace(handout, lab=lab).marks()
    answers = {
        (lesson.id, task.id): answer_text(task, theirs.answer_to(lesson.id, task.id))
        for lesson, task in tasks
    }
    note = next((mark.hint for mark in marks.values() if mark.grade == "unmarkable"), "")
    return HandIn(
        file, "marked" if plain_id(student_id) else "unsigned", note, name, student_id, marks, answers
    )


def _with_duplicates_flagged(hand_ins: list[HandIn]) -> tuple[HandIn, ...]:
    """Each keeps its marks, as only the instructor can say which one counts."""
    files_of = defaultdict(list)
    for each in hand_ins:
        if each.status == "marked":
            files_of[plain_id(each.student_id)].append(each.file)

    def flagged(each: HandIn) -> HandIn:
        others = [file for file in files_of[plain_id(each.student_id)] if file != each.file]
        if each.status != "marked" or not others:
            return each
        return replace(
            each, status="duplicate", note=_("The same ID is in: {files}").format(files=listed(others))
        )

    return tuple(map(flagged, hand_ins))
