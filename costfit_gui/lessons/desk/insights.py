"""Sums up what the class misunderstood. It holds no name, so that it can go on the projector."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from costfit_gui.lessons.desk.grading import HandIn, Question
from costfit_gui.words.language import _

MOST_SLIPS = 3


@dataclass(frozen=True)
class QuestionStatistics:
    """How many students got one question right at the first try, and their commonest slips."""

    question: Question
    tried: int
    """The number of students who tried it, counting only those whose every try was recorded."""
    right_at_once: int
    slips: list[str]

    @property
    def rate(self) -> str:
        return _("{right} of {count} right at the first try").format(
            right=self.right_at_once, count=self.tried
        )


def insights(questions: Sequence[Question], students: Sequence[HandIn]) -> list[QuestionStatistics]:
    """Returns the statistics of the checked questions that were tried, the hardest first."""
    found = []
    for question in (each for each in questions if each.task.is_checked):
        records = [record for each in students if (record := each.records[question.key]).tries]
        firsts = [record.tries[0][1].grade for record in records if record.is_complete]
        commonest = Counter(slip for record in records for slip in record.slips).most_common(MOST_SLIPS)
        slips = [
            _("{count} of {all} {deed}").format(count=count, all=len(records), deed=deed)
            for deed, count in commonest
        ]
        if firsts or slips:
            found.append(QuestionStatistics(question, len(firsts), firsts.count("right"), slips))
    return sorted(found, key=lambda each: each.right_at_once / max(each.tried, 1))
