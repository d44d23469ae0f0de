"""The tasks that the editor offers, as the tables of a lesson's file."""

from costfit_gui.lessons.checks import descriptions
from costfit_gui.lessons.checks.goals import CHANGEABLE
from costfit_gui.lessons.drafting import Tables, text_in, with_version
from costfit_gui.lessons.format.setup_keys import HIDDEN, PANELS, WORKSPACES
from costfit_gui.lessons.keys import CHECKS, checks_for
from costfit_gui.words.language import N_, _, current_language

TEMPLATES = {
    "computed": N_("A number that costfit works out"),
    "own": N_("A number that I give"),
    "outcome": N_("A prediction of what happens"),
    "choice": N_("A choice that I mark"),
    "goal": N_("A goal to reach"),
    "text": N_("Free text"),
}
NEEDED = {"step": 0, "row": 1, "x": 1, "name": "w", "f": 0.9, "y": 1, "within": 100}
"""The keys that a check may need, each with the value that a new task starts with."""
QUESTIONS = {
    "loss": N_("What is the loss of row {row} at {step}?"),
    "prediction": N_("What is the prediction for x = {x} at {step}?"),
    "likelihood": N_("What is the likelihood at {step}?"),
    "slope": N_("What is ∂J/∂{name} at {step}?"),
    "parameter": N_("What is {name} at {step}?"),
    "best-parameter": N_("What is the best value of {name}?"),
    "estimate": N_("What is the estimate of {name} in Results?"),
    "standard-error": N_("What is the standard error of {name}?"),
    "log-odds": N_("What is the log-odds of f = {f}?"),
    "log-loss": N_("What is the log loss of f = {f} when y = {y}?"),
    "moves": N_("Which way does {name} move at {step}?"),
    "converges": N_("Make the run converge within {within} steps."),
    "starts-near-minimum": N_("By hand, bring J to within {within} of its minimum."),
    "test-error-below": N_("Bring the test MSE down to {within} or less."),
}
"""The default question of each check that needs a key. That of any other check is its title."""
ASKED_AS = {
    "cost": ("parameter", "J"),
    "cost-moves": ("moves", "J"),
    **{name: ("parameter", name) for name in "wb"},
    **{f"slope-{name}": ("slope", name) for name in "wb"},
    **{f"{name}-moves": ("moves", name) for name in "wb"},
}
"""These checks share a question, each with its own {name}."""


def new_task(template: str, screen: str, taken: set[str]) -> Tables:
    identity = next(name for number in range(1, len(taken) + 2) if (name := f"task-{number}") not in taken)
    kind = {"computed": "number", "own": "number", "outcome": "choice"}.get(template, template)
    task: Tables = {"id": identity, "kind": kind, "ask": _("Your question")}
    if template == "own":
        task["answer"] = 1
    elif template == "choice":
        task["choice"] = [{"text": _("yes"), "right": True}, {"text": _("no")}]
    elif template != "text":
        task |= {"predict": True} if template == "outcome" else {}
        set_check(task, next(iter(checks_for(kind, WORKSPACES[screen]))), screen)
    return task


def set_check(task: Tables, name: str, screen: str, before: Tables | None = None) -> None:
    before = before or dict(task)
    checks, workspace = CHECKS[task["kind"]][0], WORKSPACES[screen]
    for key, usual in NEEDED.items():
        value = task.pop(key, usual)
        task |= {key: value} if key in checks[name].needs else {}
    task["check"] = name
    follow_question(task, before)
    if outcomes := checks[name].outcomes:
        task["choice"] = [{"text": _(descriptions.OUTCOME_CHOICES[each]), "when": each} for each in outcomes]
    if task["kind"] == "goal":
        task.pop("solution", None)
        usual_change = "start" if name in ("other-valley", "starts-near-minimum") else "alpha"
        task["change"] = [usual_change if usual_change in CHANGEABLE[workspace] else "degree"]
    set_from_screen(task, bool(task.get("from_screen")), screen)


def follow_question(task: Tables, before: Tables) -> None:
    """Writes a default question from the check and its step, row or x, unless the author has written one."""
    if "check" not in task or task["kind"] not in CHECKS:
        return
    titles = {name: _(each.title) for name, each in CHECKS[task["kind"]][1].items()}
    if task["check"] in titles and text_in(task, "ask") in (_("Your question"), _question(before, titles)):
        task["ask"] = with_version(task.get("ask"), current_language(), _question(task, titles))


def _question(task: Tables, titles: dict[str, str]) -> str:
    given = NEEDED | task
    check, name = ASKED_AS.get(task.get("check", ""), (task.get("check", ""), given["name"]))
    if check not in QUESTIONS:
        return titles.get(check, "")
    step = _("the last step") if given["step"] == "end" else _("step {step}").format(step=given["step"])
    x = ", ".join(map(str, given["x"])) if isinstance(given["x"], list) else given["x"]
    return _(QUESTIONS[check]).format_map(given | {"name": name, "step": step, "x": x})


def follow_edit(old: Tables, task: Tables, screen: str) -> None:
    """Brings an edited task's question, choices and hidden values in line with the edit."""
    if task.get("check") != old.get("check"):
        set_check(task, task["check"], screen, old)
    elif "check" in task and bool(task.get("from_screen")) != bool(old.get("from_screen")):
        set_from_screen(task, bool(task.get("from_screen")), screen)
    elif task.get("ask") == old.get("ask"):
        follow_question(task, old)


def set_from_screen(task: Tables, is_from_screen: bool, screen: str) -> None:
    """Sets whether the answer is read from the screen. If it is not, the task hides what would show it."""
    described = CHECKS[task["kind"]][1].get(task.get("check", ""))
    spoilers = described.spoilers if described and not is_from_screen else ()
    task["hides"] = [each for each in spoilers if each in (*HIDDEN, *PANELS[screen])]
    task["from_screen"] = is_from_screen
