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
COST_OF_A_TRY_TIP = N_(
    "Each wrong try costs a third of the task’s points. In a question with three choices it costs half, "
    "and with two choices it costs all."
)


@dataclass(frozen=True, eq=False)
class Record:
    """One student's tries on one task, each with its mark."""

    task: Task
    tries: tuple[tuple[Answer, Mark], ...]
    """The tries in order.

    They end with the one that counts: the last that was checked and right, or else the final one.
    A prediction has only its first.
    """
    is_checked: bool
    """Whether the student has seen the mark of the last of `tries`."""
    tries_before_solution: int | None
    """The number of tries before the student opened the solution, or None if they never did."""
    is_complete: bool
    """False if earlier tries may have gone unrecorded."""
    with_later_tries: "Record | None" = None
    """The record with all of the tries, if the student gave another answer after the right one."""

    @property
    def answer(self) -> Answer | None:
        return self.tries[-1][0] if self.tries else None

    @property
    def mark(self) -> Mark:
        return self.tries[-1][1] if self.tries else Mark("blank")

    @property
    def wrong_count(self) -> int:
        """The number of tries before the first right one, or of all tries if none was right."""
        grades = [mark.grade for _answer, mark in self.tries]
        return grades.index("right") if "right" in grades else len(grades)

    def is_at_stake(self, counting: Counting) -> bool:
        """Whether another try would count.

        It would not after a checked right answer or a look at the solution.
        """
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
            return task.points if self.tries else 0.0
        was_told = self.tries_before_solution is not None and self.tries_before_solution <= wrong
        if was_told or wrong == len(self.tries):
            return 0.0
        # Whoever tries every choice in turn gets nothing for the last one.
        cost = (
            max(COST_OF_A_TRY, 1 / (len(task.choices) - 1)) if isinstance(task, ChoiceTask) else COST_OF_A_TRY
        )
        return task.points * max(0, 1 - wrong * {"last": 0, "falling": cost, "first": 1}[counting])
