"""What a student has answered in the open lesson, before any of it is marked."""

from dataclasses import dataclass
from functools import cached_property

from costfit_gui.core.lab.classroom import Answer, Classroom, Try
from costfit_gui.lessons.course import Key, tries_of
from costfit_gui.lessons.format.lesson import Task
from costfit_gui.lessons.marking import is_blank
from costfit_gui.lessons.records import Record

MOST_TRIES = 200


@dataclass(frozen=True, eq=False)
class LessonAnswers:
    """Looks up the answers and tries of the open lesson's tasks. It groups the tries by task only once."""

    classroom: Classroom

    @cached_property
    def _tries(self) -> dict[Key, list[Try]]:
        return tries_of(self.classroom)

    def _tries_of(self, task: Task) -> list[Try]:
        return self._tries.get((self.classroom.lesson, task.id), [])

    def answer_to(self, task: Task) -> Answer | None:
        """Returns the task's present answer or, for a prediction, the first that was committed."""
        made = [each.answer for each in self._tries_of(task) if not each.is_solution]
        typed = self.classroom.answer_to(self.classroom.lesson, task.id)
        return made[0] if made and task.is_prediction else typed or next(reversed(made), None)

    def is_committed(self, task: Task) -> bool:
        is_tried = task.is_checked and self.classroom.has_every_try
        return bool(self._tries_of(task)) or not (is_tried or is_blank(self.answer_to(task)))

    def still_hides(self, task: Task, record: Record | None) -> bool:
        """Returns whether the task still hides what would give it away.

        It does until an answer is committed. In a handout that counts later tries, it does until the student
        is right or has seen the solution.
        """
        handout = self.classroom.handout
        if not self.is_committed(task):
            return True
        if not handout or handout.counting == "first" or task.is_prediction or not task.is_checked:
            return False
        return bool(task.points) and (record is None or record.is_at_stake(handout.counting))

    def new_try(self, task: Task, *, is_solution: bool) -> Try | None:
        """Returns a try of the present answer, or None if it is blank, a repeat or one too many."""
        tries, answer = self._tries_of(task), self.answer_to(task) or Answer(self.classroom.lesson, task.id)
        checked = [each.answer for each in tries if each.is_solution == is_solution]
        if checked[-1:] == [answer] or len(tries) >= MOST_TRIES or (is_blank(answer) and not is_solution):
            return None
        return Try(answer, self.classroom.student_id, is_solution)
