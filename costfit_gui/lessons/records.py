"""All that a student did on one task, and what that earns."""

from dataclasses import dataclass

from costfit_gui.core.lab.classroom import Answer, Counting
from costfit_gui.lessons.format.lesson import ChoiceTask, Task
from costfit_gui.lessons.marking import Mark
from costfit_gui.words.language import N_

COST_OF_A_TRY = 1 / 3
COUNTING_TITLES: dict[Counting, str] = {
    "falling": N_("Each wrong try costs a part of the points"),
    "first": N_("Only the first try counts"),
    "last": N_("Any number of tries, at no cost"),
}


@dataclass(frozen=True, eq=False)
class Record:
    task: Task
    tries: tuple[tuple[Answer, Mark], ...]
    """The last is the answer that counts: the last that was checked and right, or else the final one.

    A prediction has only its first.
    """
    is_checked: bool
    """The student has seen the mark of that last one."""
    tries_before_solution: int | None
    """If they looked at it."""
    is_complete: bool
    """False if earlier tries may have gone unrecorded."""
    with_later_tries: "Record | None" = None
    """If the student went on to another answer after the right one: the record that ends with that."""

    @property
    def answer(self) -> Answer | None:
        return self.tries[-1][0] if self.tries else None

    @property
    def mark(self) -> Mark:
        return self.tries[-1][1] if self.tries else Mark("blank")

    @property
    def wrong_count(self) -> int:
        """Before the first right one."""
        grades = [mark.grade for _answer, mark in self.tries]
        return grades.index("right") if "right" in grades else len(grades)

    def is_at_stake(self, counting: Counting) -> bool:
        """Another try would count: no checked try was right, and the solution has not been opened."""
        checked = self.tries if self.is_checked else self.tries[:-1]
        if checked and counting == "first":
            return False
        is_over = any(mark.grade in ("right", "unmarkable") for _answer, mark in checked)
        return not is_over and self.tries_before_solution is None

    @property
    def slips(self) -> list[str]:
        return list(dict.fromkeys(mark.slip for _answer, mark in self.tries if mark.slip))

    def points(self, counting: Counting) -> float:
        task, wrong = self.task, self.wrong_count
        if task.is_prediction:
            return task.points * bool(self.tries)
        was_told = self.tries_before_solution is not None and self.tries_before_solution <= wrong
        if was_told or wrong == len(self.tries):
            return 0.0
        # Whoever tries every choice in turn gets nothing for the last one.
        cost = (
            max(COST_OF_A_TRY, 1 / (len(task.choices) - 1)) if isinstance(task, ChoiceTask) else COST_OF_A_TRY
        )
        return task.points * max(0, 1 - wrong * {"last": 0, "falling": cost, "first": 1}[counting])
