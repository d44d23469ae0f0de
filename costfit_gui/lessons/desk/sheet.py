"""The sheet of marks: what was marked by the program, and what the instructor gave."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from costfit_gui.core.data.table import Cell
from costfit_gui.core.digits import to_hundredths
from costfit_gui.files.export.spreadsheets import write_csv
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.files.platforms.roster import Roster
from costfit_gui.lessons.desk.crediting import Credit, credits_of, files_named
from costfit_gui.lessons.desk.grading import GradedHandIns, HandIn, Question, Status, question_of
from costfit_gui.lessons.desk.likeness import likenesses
from costfit_gui.lessons.desk.reviews import Review, Reviews, Rubric, WrittenAnswerKey
from costfit_gui.lessons.format.lesson import GoalTask
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.words.language import N_, _
from costfit_gui.words.refusals import listed

SCORE_DECIMALS = 9
"""Scores are compared to this many decimals, so that rounding error does not tell them apart."""
STATUS_NAMES: dict[Status, str] = {
    "marked": N_("marked"),
    "unsigned": N_("no ID"),
    "duplicate": N_("duplicate"),
    "mismatch": N_("ID mismatch"),
    "uncredited": N_("not credited"),
    "foreign": N_("foreign"),
    "damaged": N_("damaged"),
}
ABOUT = (
    N_("Name"),
    N_("Student ID"),
    N_("Score"),
    N_("First-try score"),
    N_("Out of"),
    N_("Status"),
    N_("File"),
    N_("Note"),
)
ABOUT_OPEN = (*(title for title in ABOUT if title != "First-try score"), N_("Model"), N_("Fit"))
OVERALL = N_("Late penalty (%)"), N_("Overall comment")
NO_REVIEW = Review()


def rounded_points(points: float) -> float:
    """Rounds points to two decimals, for display only. Whole points get no decimal point."""
    return int(points) if (points := to_hundredths(points)).is_integer() else points


@dataclass(frozen=True, eq=False)
class MarkSheet:
    """A class's marks: the program's marking combined with the instructor's decisions and the roster."""

    graded: GradedHandIns
    reviews: Reviews
    roster: Roster | None
    credits: dict[HandIn, Credit]
    likenesses: dict[HandIn, list[str]]

    @classmethod
    def of(cls, graded: GradedHandIns, reviews: Reviews, gradebook: Gradebook | None = None) -> "MarkSheet":
        """Makes the sheet. With a gradebook, each typed ID is compared with the uploader's row in it."""
        ids = [each.who for each in graded.hand_ins if each.lab]
        return cls._credited(graded, reviews, Roster(gradebook, ids, plain_id) if gradebook else None)

    @classmethod
    def _credited(cls, graded: GradedHandIns, reviews: Reviews, roster: Roster | None) -> "MarkSheet":
        credited = credits_of(graded.hand_ins, reviews, roster)
        alike = likenesses(graded, {each: credit.student_id for each, credit in credited.items()})
        return cls(graded, reviews, roster, credited, alike)

    def with_reviews(self, reviews: Reviews) -> "MarkSheet":
        if reviews.credited == self.reviews.credited:
            return replace(self, reviews=reviews)
        return self._credited(self.graded, reviews, self.roster)

    @property
    def rubric(self) -> Rubric:
        return self.reviews.rubric or Rubric()

    @property
    def title(self) -> str:
        return self.rubric.title or self.graded.handout.title

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """The handout's tasks, or the criteria of open homework."""
        return (*self.graded.questions, *map(question_of, self.rubric.criteria))

    @property
    def needs_gradebook(self) -> bool:
        """Whether a gradebook, which has not been given, could tell if the typed IDs are the uploaders'."""
        return self.roster is None and any(
            (credit.is_unchecked or (each.work and credit.status == "unsigned"))
            and each.uploader
            and each.uploader.name
            for each, credit in self.credits.items()
        )

    @property
    def mismatches(self) -> list[HandIn]:
        """These hand-ins count for nobody until the instructor decides whose they are."""
        return [each for each, credit in self.credits.items() if credit.status == "mismatch"]

    def who(self, hand_in: HandIn) -> str:
        """Returns the normalized ID of the student whom the hand-in counts for."""
        return plain_id(self.credits[hand_in].student_id)

    def label(self, hand_in: HandIn) -> str:
        return f"{self.credits[hand_in].student_id} {self.name(hand_in)}".strip() or hand_in.file

    def name(self, hand_in: HandIn) -> str:
        """Returns the name in the lab. Open homework with none takes the name in the gradebook."""
        rows = self.credits[hand_in].rows
        return hand_in.name or (self.roster.name_in(rows[0]) if hand_in.work and self.roster and rows else "")

    @cached_property
    def _given(self) -> dict[WrittenAnswerKey, Review]:
        return dict(self.reviews.given)

    def written(self, hand_in: HandIn, question: Question) -> WrittenAnswerKey:
        """Returns the key under which an answer's review is saved, which is the same in every language."""
        if question.is_criterion:
            return replace(self.whole(hand_in), task=question.task.id)
        record = hand_in.records.get(question.key)
        answer, task = record and record.answer, question.task
        text = answer.text.strip() if answer else ""
        if answer and answer.evidence and isinstance(task, GoalTask):
            text = "; ".join(str(each.value_in(answer.evidence)) for each in task.settings)
        return WrittenAnswerKey(hand_in.who, *question.key, text)

    def whole(self, hand_in: HandIn) -> WrittenAnswerKey:
        """Returns the key under which the overall comment and the late penalty are saved.

        Two students can hand in the very same file, so it names the uploader, or else the ID or the file.
        """
        uploader = hand_in.uploader
        number = f"{uploader.platform}:{uploader.numbers[0]}" if uploader and uploader.numbers else ""
        student = " ".join(filter(None, (hand_in.who, number))) or PurePosixPath(hand_in.file).name
        return WrittenAnswerKey(student, "", "", hand_in.checksum)

    def overall(self, hand_in: HandIn) -> Review:
        return self._given.get(self.whole(hand_in), Review())

    @cached_property
    def _replaced(self) -> set[str]:
        """The students who have marking on a whole file that is no longer among the hand-ins."""
        marked = {
            replace(key, task="")
            for key, review in self.reviews.given
            if not key.lesson and review != Review()
        }
        present = set(map(self.whole, self.graded.hand_ins)) if marked else set()
        return {key.student for key in marked - present} - {key.student for key in marked & present}

    def review(self, hand_in: HandIn, question: Question) -> Review:
        if question.key not in self._reviewed:
            return NO_REVIEW
        return self._given.get(self.written(hand_in, question), NO_REVIEW)

    @cached_property
    def _reviewed(self) -> set[tuple[str, str]]:
        """The questions on which anybody's answer has points or a comment."""
        return {(each.lesson, each.task) for each in self._given}

    @cached_property
    def worth(self) -> dict[Question, float]:
        """The points that each question is worth.

        Free text with no points in the lesson counts once any answer has points. It is then worth the most
        that was given, and at least 1.
        """
        most: dict[tuple[str, str], float] = defaultdict(float)
        for written, review in self.reviews.given:
            if review.points is not None:
                most[written.lesson, written.task] = max(most[written.lesson, written.task], review.points, 1)
        return {each: each.task.points or most[each.key] for each in self.questions}

    @property
    def out_of(self) -> float:
        return sum(self.worth.values())

    def points(self, hand_in: HandIn, question: Question, *, first_try: bool = False) -> float | None:
        """Returns the instructor's points for an answer, or else the program's.

        It is None for a blank answer, and for free text that has no points yet.
        """
        if (record := hand_in.record_of(question)) is None or record.mark.grade == "blank":
            return None
        given = self.review(hand_in, question).points
        if not question.task.is_checked or (given is not None and not first_try):
            return given
        return record.points("first" if first_try else self.graded.handout.counting)

    def score(self, hand_in: HandIn, *, first_try: bool = False) -> float | None:
        """Returns the score after any late penalty, or the first-try score, which has no penalty.

        Open homework has no first try, and no score until it has some points.
        """
        if hand_in.lab is None or (first_try and not hand_in.lab.classroom.has_every_try):
            return None
        points = [self.points(hand_in, each, first_try=first_try) for each in self.questions]
        if hand_in.work and (first_try or all(each is None for each in points)):
            return None
        penalty = 0 if first_try else self.overall(hand_in).penalty or 0
        return sum(each or 0 for each in points) * (1 - penalty / 100)

    def unread(self, hand_in: HandIn) -> list[Question]:
        """The answers that count, that only the instructor can mark, and that have no points yet."""
        return [each for each in self.questions if self.worth[each] and self._needs_points(hand_in, each)]

    def _needs_points(self, hand_in: HandIn, question: Question) -> bool:
        task, record = question.task, hand_in.record_of(question)
        if record is None or (task.is_checked and (record.mark.grade != "unmarkable" or task.is_prediction)):
            return False
        return bool(hand_in.answer_to(question)) and self.review(hand_in, question).points is None

    def unread_sentences(self) -> list[str]:
        """Says how many labs or written answers have no points, even answers that are worth none yet."""
        if self.graded.is_open:
            count = sum(bool(self.unread(each)) for each in self.graded.hand_ins)
            return [_("Labs that still need points: {count}.").format(count=count)] if count else []
        waiting = [
            each for hand_in in self.students for each in self.questions if self._needs_points(hand_in, each)
        ]
        sentences = [_("Written answers with no points yet: {count}.").format(count=len(waiting))]
        if not all(self.worth[each] for each in waiting):
            sentences.append(_("“Out of” will rise when you give them points."))
        return sentences if waiting else []

    @cached_property
    def files_of(self) -> dict[str, list[HandIn]]:
        found = defaultdict(list)
        for each in self.graded.hand_ins:
            if self.credits[each].status == "marked":
                found[self.who(each)].append(each)
        return dict(found)

    @cached_property
    def counted(self) -> dict[str, HandIn | None]:
        """The hand-in that counts for each ID.

        It is None where the files of one ID differ in their outcome, and the instructor has not chosen.
        """

        counted = {}
        for who, files in self.files_of.items():
            is_alike = len(files) == 1 or len(set(map(self._outcome, files))) == 1
            counted[who] = self._chosen(who) or (files[0] if is_alike else None)
        return counted

    def _outcome(self, hand_in: HandIn) -> object:
        """Returns all that a gradebook would get from this file, for comparing it with another."""
        score = round(self.score(hand_in) or 0, SCORE_DECIMALS)
        return score, bool(self.unread(hand_in)), self.credits[hand_in].rows

    def _chosen(self, who: str) -> HandIn | None:
        """The file that the instructor chose for this ID."""
        file = self.reviews.counted.get(who)
        found = files_named(file, self.graded.hand_ins) if file else []
        return found[0] if len(found) == 1 and found[0] in self.files_of[who] else None

    @property
    def students(self) -> list[HandIn]:
        """One hand-in for each student: the one that counts, or else their first."""
        return [each or self.files_of[who][0] for who, each in self.counted.items()]

    def status(self, hand_in: HandIn) -> Status:
        status = self.credits[hand_in].status
        return "duplicate" if status == "marked" and self.files_of[self.who(hand_in)][1:] else status

    def facts(self, hand_in: HandIn) -> Iterator[str]:
        """Yields the notes that are about the file itself, and not about its points."""
        yield from filter(None, [self.credits[hand_in].note, hand_in.note])
        if hand_in.is_late:
            yield _("Late.")
        if hand_in.lab and self.whole(hand_in).student in self._replaced:
            yield _("You marked an earlier version of this file.")
        if self.status(hand_in) == "duplicate":
            others = [each.file for each in self.files_of[self.who(hand_in)] if each is not hand_in]
            yield _("The same ID is in: {files}").format(files=listed(others)) + "."
            if self._chosen(self.who(hand_in)) is hand_in:
                yield _("This one counts.")
        yield from self.likenesses.get(hand_in, ())

    def notes(self, hand_in: HandIn) -> Iterator[str]:
        yield from self.facts(hand_in)
        if changed := [
            each.number
            for each in self.graded.questions
            if each.task.is_checked and self.review(hand_in, each).points is not None
        ]:
            yield _("You gave the points for: {questions}.").format(questions=listed(changed))
        if unread := self.unread(hand_in):
            yield _("No points yet for: {questions}.").format(
                questions=listed([each.number for each in unread])
            )

    @cached_property
    def columns(self) -> list[tuple[Question, bool]]:
        """The questions' columns, each with whether it holds points rather than the answer's text.

        Free text that is worth points has a column of each kind.
        """
        columns = []
        for each in self.questions:
            if not (each.task.is_checked or each.is_criterion):
                columns.append((each, False))
            if each.task.is_checked or self.worth[each]:
                columns.append((each, True))
        return columns

    @property
    def about(self) -> tuple[str, ...]:
        """The untranslated titles of the columns that come before the questions."""
        return ABOUT_OPEN if self.graded.is_open else ABOUT

    @cached_property
    def _has_overall_columns(self) -> bool:
        return any(self.overall(each) != Review() for each in self.graded.hand_ins)

    @property
    def header(self) -> list[str]:
        titles = [_(title) for title in self.about]
        for each, has_points in self.columns:
            is_second = has_points and not each.task.is_checked
            titles.append(_("{number} points").format(number=each.number) if is_second else each.title)
        return titles + [_(title) for title in OVERALL if self._has_overall_columns]

    def cells(self, hand_in: HandIn) -> list[Cell]:
        def cell(question: Question, has_points: bool) -> Cell:
            if hand_in.lab is None or not has_points:
                return hand_in.answer_to(question) if hand_in.lab else None
            is_given = self.review(hand_in, question).points is not None
            if (record := hand_in.record_of(question)) and record.mark.grade == "unmarkable" and not is_given:
                return "?"
            return None if (points := self.points(hand_in, question)) is None else rounded_points(points)

        cells = [*self.cells_about(hand_in), *(cell(*each) for each in self.columns)]
        overall = self.overall(hand_in)
        return [*cells, _rounded(overall.penalty), overall.comment] if self._has_overall_columns else cells

    def cells_about(self, hand_in: HandIn) -> list[Cell]:
        work = hand_in.work
        cells: dict[str, Cell] = {
            "Name": self.name(hand_in),
            "Student ID": self.credits[hand_in].student_id,
            "Score": _rounded(self.score(hand_in)),
            "First-try score": _rounded(self.score(hand_in, first_try=True)),
            "Out of": _rounded(self.out_of if hand_in.lab and (self.questions or not work) else None),
            "Status": _(STATUS_NAMES[self.status(hand_in)]),
            "File": hand_in.file,
            "Note": " ".join(self.notes(hand_in)),
            "Model": work.model if work else None,
            "Fit": work.equation if work else None,
        }
        return [cells[title] for title in self.about]

    def write(self, path: Path) -> None:
        write_csv(path, self.header, map(self.cells, self.graded.hand_ins))


def _rounded(points: float | None) -> float | None:
    return None if points is None else rounded_points(points)
