"""Marks one answer. The right answer is computed afresh each time, from the page's own setup."""

from dataclasses import dataclass
from typing import Literal

from costfit_gui.core.basics import Refusal
from costfit_gui.core.classroom import Answer, Evidence
from costfit_gui.core.digits import shown
from costfit_gui.core.typed_numbers import typed_number
from costfit_gui.lessons.controls import TITLES
from costfit_gui.lessons.goals import GOALS, attempt_of, has_strayed
from costfit_gui.lessons.hints import hint_for
from costfit_gui.lessons.lesson import Choice, ChoiceTask, GoalTask, NumberTask, Task
from costfit_gui.lessons.markup import plain_text
from costfit_gui.lessons.outcomes import OUTCOMES
from costfit_gui.lessons.quantities import COUNTS, right_number
from costfit_gui.lessons.scene import Scene
from costfit_gui.words.language import N_, UserError, _
from costfit_gui.words.refusals import explain

Grade = Literal["right", "wrong", "written", "blank", "unmarkable"]
GRADE_NAMES: dict[Grade, str] = {
    "right": N_("right"),
    "wrong": N_("wrong"),
    "written": N_("written"),
    "blank": N_("not answered"),
    "unmarkable": N_("cannot be checked"),
}
USUAL_TOLERANCE = 0.01


@dataclass(frozen=True)
class Mark:
    grade: Grade
    hint: str = ""
    """In a lesson's markup."""

    @property
    def is_done(self) -> bool:
        return self.grade in ("right", "written")


def is_blank(answer: Answer | None) -> bool:
    return answer is None or not (answer.text.strip() or answer.evidence)


def mark(task: Task, answer: Answer, scene: Scene) -> Mark:
    """Raises Refusal or UserError if the task makes no sense on this scene."""
    match task:
        case NumberTask():
            return _mark_number(task, answer.text, scene)
        case ChoiceTask():
            choice = chosen(task, answer)
            if choice in right_choices(task, scene):
                return Mark("right")
            return _wrong(task, str(choice.hint) if choice else "")
        case GoalTask():
            return _mark_goal(task, answer.evidence, scene) if answer.evidence else Mark("blank")
    return Mark("written")


def _wrong(task: Task, fitting_hint: str) -> Mark:
    return Mark("wrong", fitting_hint or str(task.hint))


def _mark_number(task: NumberTask, text: str, scene: Scene) -> Mark:
    try:
        given = typed_number(text)
    except Refusal:
        return Mark("wrong", _("Type a number, such as 0.25, 1/4 or 2.5e-1."))

    def matches(value: float) -> bool:
        usual = 0 if task.query.check in COUNTS else USUAL_TOLERANCE * abs(value) or 1e-6
        return abs(given - value) <= (usual if task.tolerance is None else task.tolerance) * (1 + 1e-9)

    right = right_number(scene, task.query)
    if matches(right) or shown(given) == shown(right):  # What the screen shows is always enough.
        return Mark("right")
    expected = next((str(hint) for value, hint in task.wrong if matches(value)), "")
    return _wrong(task, expected or hint_for(given, right, scene, task.query))


def chosen(task: ChoiceTask, answer: Answer) -> Choice | None:
    return {str(place): choice for place, choice in enumerate(task.choices, 1)}.get(answer.text)


def right_choices(task: ChoiceTask, scene: Scene) -> list[Choice]:
    if task.query is None:
        return [choice for choice in task.choices if choice.is_right]
    outcome = OUTCOMES[task.query.check].compute(scene, task.query)
    if not (choices := [choice for choice in task.choices if choice.when == outcome]):
        raise UserError(
            _("The outcome is “{outcome}”, and no choice has that “when”.").format(outcome=outcome)
        )
    return choices


def _mark_goal(task: GoalTask, evidence: Evidence, page: Scene) -> Mark:
    try:
        attempt = attempt_of(task, page, evidence)
        if has_strayed(task, attempt, evidence):
            return Mark(
                "wrong", _("A setting that is no part of this task has changed. Press [[Reset page]].")
            )
        missing = GOALS[task.check].compute(attempt, page, task.within or 0.0)
    except Refusal as refusal:
        missing = explain(refusal)
    return Mark("wrong", f"{missing} {task.hint}".strip()) if missing else Mark("right")


def answer_text(task: Task, answer: Answer | None) -> str:
    """The answer as plain text, for a report or a sheet of marks."""
    if answer is None:
        return ""
    if isinstance(task, ChoiceTask):
        choice = chosen(task, answer)
        return plain_text(str(choice.text)) if choice else ""
    if isinstance(task, GoalTask) and (evidence := answer.evidence):
        is_descent = task.setup.workspace != "bias-variance"
        settings = vars(evidence.model) | vars(evidence.run) if is_descent else vars(evidence.bias_variance)
        return "; ".join(f"{_(TITLES[name])}: {_setting_text(name, settings[name])}" for name in task.change)
    return answer.text.strip()


def _setting_text(name: str, value: object) -> str:
    match value:
        case bool():
            return _("yes") if value != (name == "intercept") else _("no")  # Its control holds b at 0.
        case tuple():
            return ", ".join(map(shown, value))
        case float():
            return shown(value)
        case None:
            return {"alpha": _("Auto"), "steps": _("Auto"), "start": _("zeros")}.get(name, _("None"))
    return str(value)
