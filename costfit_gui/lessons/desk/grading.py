"""Marks a class's hand-ins. Each gives a name, an ID and answers; all else comes from the handout."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from costfit_gui.core.lab.classroom import Handout
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.lab.lab_file import is_lab_file, load_lab
from costfit_gui.files.platforms.submissions import Submission, submissions_in
from costfit_gui.files.platforms.uploaders import Uploader, uploader_of
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import Course, Key, Records, lessons_of, with_classroom
from costfit_gui.lessons.desk.class_fits import Fits, fits_of
from costfit_gui.lessons.desk.reviews import reviews_path
from costfit_gui.lessons.format.lesson import Lesson, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.lessons.marking import answer_text
from costfit_gui.lessons.validation import blamed_on
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import UserError, _

Status = Literal["marked", "unsigned", "duplicate", "mismatch", "uncredited", "foreign", "damaged"]


@dataclass(frozen=True, eq=False)
class Question:
    """One task of a handout, with its lesson and its number, such as "2.3"."""

    number: str
    lesson: Lesson
    task: Task

    @property
    def key(self) -> Key:
        return self.lesson.id, self.task.id

    @property
    def title(self) -> str:
        return f"{self.number} {' '.join(plain_text(str(self.task.ask)).split())}"


@dataclass(frozen=True, eq=False)
class HandIn:
    """One file that was handed in, with the marks that the program gave it."""

    file: str
    status: Status
    note: str = ""
    name: str = ""
    student_id: str = ""
    """The ID as it was typed. It sets the numbers that the student was given, whoever is credited."""
    lab: Lab | None = None
    """The handout with this student's work in it. None if the file could not be marked."""
    records: Records = field(default_factory=dict)
    right_numbers: dict[Key, float] = field(default_factory=dict)
    fits: Fits = field(default_factory=dict)
    raw_file: str = ""

    @property
    def uploader(self) -> Uploader | None:
        return uploader_of(self.file)

    @property
    def is_late(self) -> bool:
        return bool(self.uploader and self.uploader.is_late)

    @property
    def who(self) -> str:
        return plain_id(self.student_id)

    def answer_to(self, question: Question) -> str:
        record = self.records.get(question.key)
        return answer_text(record.task, record.answer) if record else ""


@dataclass(frozen=True, eq=False)
class GradedHandIns:
    """The hand-ins of one handout, with all that can be marked without the instructor."""

    handout: Handout
    questions: tuple[Question, ...]
    hand_ins: tuple[HandIn, ...]


def grade(
    handout_path: Path,
    place: Path,
    checkpoint: Checkpoint = no_checkpoint,
    progress: Callable[[float], None] = lambda _share: None,
    passing_over: Collection[Path] = (),
) -> GradedHandIns:
    """Marks every hand-in in `place`, which is a folder or a zip, against the handout."""
    lab = load_lab(handout_path, checkpoint)
    with blamed_on(handout_path.name):
        if lab.classroom.handout is None:
            raise UserError(_("This lab is not a handout."))
        lessons = lessons_of(replace(lab.classroom, student_id=""))
    questions = tuple(
        Question(f"{first}.{second}", lesson, task)
        for first, lesson in enumerate(lessons, 1)
        for second, task in enumerate(lesson.tasks, 1)
    )
    course, hand_ins = Course(lab, checkpoint), []
    ours = handout_path, reviews_path(handout_path), *passing_over
    with blamed_on(place.name or str(place)), submissions_in(place, ours) as submissions:
        for done, submission in enumerate(submissions):
            progress(done / len(submissions))
            hand_ins.append(replace(_hand_in(submission, course), raw_file=submission.raw_file))
    hand_ins.sort(key=lambda each: (each.lab is None, each.who, each.file))
    return GradedHandIns(lab.classroom.handout, questions, tuple(hand_ins))


def _hand_in(submission: Submission, handout: Course) -> HandIn:
    if not is_lab_file(Path(file := submission.file)):
        return HandIn(file, "foreign", _("It is not a saved lab (.costfit)."))
    try:
        saved = submission.load(handout.checkpoint)
    except UserError as error:
        return HandIn(file, "damaged", explain(error))
    ours, theirs = handout.lab.classroom.handout, saved.classroom
    name, student_id = theirs.student_name, theirs.student_id
    if not (ours and theirs.handout and theirs.handout.id == ours.id):
        return HandIn(file, "foreign", _("It was not made from this handout."), name, student_id)
    work = {each: getattr(theirs, each) for each in ("student_id", "answers", "tries", "has_every_try")}
    course = replace(handout, lab=with_classroom(handout.lab, **work))
    try:
        records = course.records()
    except UserError as error:  # The lesson's own formulas fail for this ID.
        return HandIn(file, "damaged", explain(error), name, student_id)
    right_numbers = {}
    for key, record in records.items():
        if isinstance(record.task, NumberTask):
            with suppress(Refusal, UserError):
                right_numbers[key] = right_number(course.page_run(record.task.setup), record.task.query)
    note = next((each.mark.hint for each in records.values() if each.mark.grade == "unmarkable"), "")
    status: Status = "marked" if plain_id(student_id) else "unsigned"
    fits = fits_of(course, saved)
    return HandIn(file, status, note, name, student_id, course.lab, records, right_numbers, fits)
