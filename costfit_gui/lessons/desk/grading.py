"""Marks a class's hand-ins. Each gives a name, an ID and answers; all else comes from the handout.

Open homework has no handout. Each of its labs is fitted, and the instructor gives points on criteria.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from costfit_gui.core.lab.classroom import Answer, Handout
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.examples import EXAMPLES
from costfit_gui.files.lab.lab_file import is_lab_file, load_lab
from costfit_gui.files.platforms.submissions import Submission, checksum_of, submissions_in
from costfit_gui.files.platforms.uploaders import Uploader, uploader_of
from costfit_gui.lessons.checks.quantities import right_number
from costfit_gui.lessons.course import Course, Key, Records, lessons_of, with_classroom
from costfit_gui.lessons.desk.class_fits import Fits, fits_of
from costfit_gui.lessons.desk.open_work import OpenWork, open_work_of
from costfit_gui.lessons.desk.reviews import Criterion, reviews_path
from costfit_gui.lessons.drafting import Draft, text_in
from costfit_gui.lessons.format.lesson import Lesson, NumberTask, Task
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.lessons.format.section import Text, blamed_on
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.format.varying import PLACE, plain_id
from costfit_gui.lessons.marking import Mark, answer_text
from costfit_gui.lessons.records import Record
from costfit_gui.settings.catalogue import explain
from costfit_gui.words.language import UserError, _, current_language

Status = Literal["marked", "unsigned", "duplicate", "mismatch", "uncredited", "foreign", "damaged"]

OPEN = "open"
"""This takes the place of a handout's id in open homework."""
CRITERIA = Lesson("", Text(), (), (), "", (), is_varied=False)
"""The lesson that the criteria of open homework belong to. No real lesson has an empty id."""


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
    def is_criterion(self) -> bool:
        return self.lesson is CRITERIA

    @cached_property
    def title(self) -> str:
        """The number and the question. A number that differs by student is shown by its name, as ⟨w0⟩."""
        ask = str(self.task.ask)
        if self.is_criterion:
            return ask
        if self.lesson.is_varied:
            typed = (task for page in Draft(self.lesson.source).pages for task in page.get("task", []))
            ask = PLACE.sub(
                r"⟨\1⟩", text_in(dict(zip(self.lesson.tasks, typed, strict=True))[self.task], "ask")
            )
        return f"{self.number} {' '.join(plain_text(ask).split())}"


@lru_cache(maxsize=64)
def question_of(criterion: Criterion) -> Question:
    """Returns the criterion as a written task, which the whole lab answers. Its name is its number."""
    task = Task(
        id=criterion.id,
        key="",
        ask=Text({"en": criterion.name}),
        hints=(),
        explain=Text(),
        working=Text(),
        setup=Setup(),
        points=criterion.points,
        is_prediction=False,
        hides=frozenset(),
        is_from_screen=False,
    )
    return Question(criterion.name, CRITERIA, task)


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
    """The handout with this student's work in it, or their own lab. None if the file could not be marked."""
    records: Records = field(default_factory=dict)
    right_numbers: dict[Key, float] = field(default_factory=dict)
    fits: Fits = field(default_factory=dict)
    raw_file: str = ""
    checksum: str = ""
    work: OpenWork | None = None
    """The student's own fit and text, which only open homework has."""

    @cached_property
    def uploader(self) -> Uploader | None:
        return uploader_of(self.file)

    @property
    def is_late(self) -> bool:
        return bool(self.uploader and self.uploader.is_late)

    @cached_property
    def who(self) -> str:
        return plain_id(self.student_id)

    def record_of(self, question: Question) -> Record | None:
        if not (question.is_criterion and self.work):
            return self.records.get(question.key)
        whole_file = Answer(*question.key, self.checksum), Mark("written")
        return Record(question.task, (whole_file,), False, None, is_complete=True)

    def answer_to(self, question: Question) -> str:
        record = self.record_of(question)
        return answer_text(record.task, record.answer) if record else ""


@dataclass(frozen=True, eq=False)
class GradedHandIns:
    """The hand-ins of one handout, with all that can be marked without the instructor."""

    handout: Handout
    questions: tuple[Question, ...]
    hand_ins: tuple[HandIn, ...]
    beside: Path
    """The marking file is named after this path, and lies beside it."""

    @property
    def is_open(self) -> bool:
        return self.handout.id == OPEN


def grade(
    handout_path: Path | None,
    place: Path,
    checkpoint: Checkpoint = no_checkpoint,
    progress: Callable[[tuple[int, int]], None] = lambda _done_of_all: None,
    passing_over: Collection[Path] = (),
    known: dict[object, HandIn] | None = None,
) -> GradedHandIns:
    """Marks every hand-in in `place`, which is a folder or a zip, against the handout if there is one.

    Each hand-in goes into `known` once it is marked, and one that is already there is not marked again.
    """
    course, lessons, known = None, tuple[Lesson, ...](), {} if known is None else known
    if handout_path:
        lab, beside = load_lab(handout_path, checkpoint), handout_path
        with blamed_on(handout_path.name):
            if (handout := lab.classroom.handout) is None:
                raise UserError(
                    _("This lab is not a handout. Choose the handout file that you gave to the students.")
                )
            lessons = lessons_of(replace(lab.classroom, student_id=""))
        course = Course(lab, checkpoint)
    else:  # A zip and the folder that it unpacks to share their marking.
        whole = place.resolve()
        beside = whole.parent / f"{whole.name}.zip" if whole.is_dir() else whole
        handout = Handout(OPEN, beside.stem, ())
    questions = tuple(
        Question(f"{first}.{second}", lesson, task)
        for first, lesson in enumerate(lessons, 1)
        for second, task in enumerate(lesson.tasks, 1)
    )
    hand_ins, terms = [], (checksum_of(handout_path) if handout_path else OPEN, current_language())
    ours = beside, reviews_path(beside), *passing_over
    with blamed_on(place.name or str(place)), submissions_in(place, ours) as submissions:
        for done, submission in enumerate(submissions):
            checkpoint()
            progress((done, len(submissions)))
            checksum = submission.checksum() if is_lab_file(Path(submission.file)) else ""
            hand_in = known.get(key := (terms, submission.file, checksum))
            if hand_in is None or hand_in.lab is None:  # What kept a file from being read may have passed.
                hand_in = known[key] = _hand_in(submission, course, checkpoint)
            hand_ins.append(replace(hand_in, raw_file=submission.raw_file, checksum=checksum))
    hand_ins.sort(key=lambda each: (each.lab is None, each.who, each.file))
    return GradedHandIns(handout, questions, tuple(hand_ins), beside)


def _hand_in(submission: Submission, handout: Course | None, checkpoint: Checkpoint) -> HandIn:
    if not is_lab_file(Path(file := submission.file)):
        return HandIn(file, "foreign", _("It is not a saved lab (.costfit)."))
    try:
        saved = submission.load(checkpoint)
        return _marked(file, saved, handout) if handout else _fitted(file, saved, checkpoint)
    except UserError as error:
        return HandIn(file, "damaged", explain(error))


def _fitted(file: str, saved: Lab, checkpoint: Checkpoint) -> HandIn:
    """Takes in open homework. Of a lab that was saved during a lesson, the student's own work counts."""
    work, theirs, notes = open_work_of(Course(saved, checkpoint).left(), checkpoint), saved.classroom, []
    if theirs.handout:
        notes.append(_("It was made from a handout. To mark its answers, choose that handout."))
    if work.example:
        title = _(EXAMPLES[work.example].title)
        notes.append(_("The data is costfit’s own example “{title}”.").format(title=title))
    if not work.equation:
        notes += work.remarks[:1]
    status: Status = "marked" if plain_id(theirs.student_id) else "unsigned"
    return HandIn(file, status, " ".join(notes), theirs.student_name, theirs.student_id, work.lab, work=work)


def _marked(file: str, saved: Lab, handout: Course) -> HandIn:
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
                right_numbers[key] = right_number(course.run_for(record.task), record.task.query)
    note = next((each.mark.hint for each in records.values() if each.mark.grade == "unmarkable"), "")
    status: Status = "marked" if plain_id(student_id) else "unsigned"
    fits = fits_of(course, saved)
    return HandIn(file, status, note, name, student_id, course.lab, records, right_numbers, fits)
