"""Turns what a page and a handout keep secret into what the window may show."""

from dataclasses import dataclass
from typing import cast

from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.lessons.format.lesson import Lesson, Page, Task
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.lessons.format.setup_keys import PANELS
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.lessons.secrecy import Secrecy, Secret, in_view, spoilers_of
from costfit_gui.state.session import SCREENS, Screen
from costfit_gui.words.language import _

_STATISTICS_PANELS = frozenset({"summary", "correlations"})
"""Means, SDs and r give the best line, R², and J and its slopes at the start, so these go with any secret."""
_FIT_PANELS = (
    "figure",
    "parameters",
    "predict",
    "inverse",
    "weights",
    "residuals",
    "kept_fits",
    "band",
    *_STATISTICS_PANELS,
)
_SCORE_PANELS = ("scores", "choosing", "trade_off", "roc", "confusion", "kept_fits", "correlations")
RESULTS_SHOWING = {"minimum": (*_FIT_PANELS, *_SCORE_PANELS), "score": _SCORE_PANELS}
"""The panels of Data and Results cannot leave out a value, so to hide one they must go whole."""


@dataclass(frozen=True)
class PageGuard:
    """What the window must hide or refuse so that it gives away no answer."""

    hidden: frozenset[str] = frozenset()
    """The hidden panels, and hidden values such as the limit of α."""
    screens: frozenset[Screen] = SCREENS
    """The screens that the student may go to."""
    withholds_answers: bool = False
    """Whether exports, and the other commands that print a run's numbers, are refused."""
    is_closed: bool = False
    """Whether all panels are hidden, along with the text and the tasks of an open page."""
    reason: str = ""
    """The sentence that tells the student why the page or the workspace shows less than usual."""
    awaited: tuple[Secret, ...] = ()
    """The tasks that the reason is about."""
    run_condition: str = ""
    """What the student has to do before they can run, if the page offers a run and hides it for now."""


def screen_of(setup: Setup) -> Screen:
    return cast(Screen, setup.screen.replace("-", "_"))


def guard_between_lessons(classroom: Classroom, has_tasks: bool, secrecy: Secrecy | None) -> PageGuard:
    """Returns the guard while no page is open, when a handout shows the class's data.

    `secrecy` is None while it is being worked out.
    """
    if not (classroom.handout and has_tasks):
        return PageGuard()
    if not plain_id(classroom.student_id):
        reason = _("The data appears once you have entered your student ID.")
    elif secrecy is None:
        reason = ""
    elif secret := next((each for each in secrecy.unsettled if each.task.setup.uses_class_data), None):
        reason = _(
            "This data would show answers to “{lesson}”. It appears when you have checked your answers in "
            "that lesson."
        ).format(lesson=secret.lesson.title)
    else:
        return PageGuard()
    return PageGuard(
        frozenset({"run"}), frozenset({"fit"}), withholds_answers=True, is_closed=True, reason=reason
    )


def guard_on_page(lesson: Lesson, page: Page, open_tasks: list[Task], secrecy: Secrecy | None) -> PageGuard:
    """Returns the guard for an open page. `open_tasks` are its tasks that still hide their answers."""
    only_here = frozenset({screen_of(page.setup)})
    if secrecy is None or secrecy.earlier:
        awaited = secrecy.earlier if secrecy else ()
        reason = _(
            "This page would show an answer to page {page}. It opens when you have answered that page."
        )
        reason = reason.format(page=awaited[0].page + 1) if awaited else ""
        return PageGuard(frozenset({"run"}), only_here, True, True, reason, awaited)

    extra = secrecy.extra_hidden(lesson, page)
    own = page.setup.hidden.union(*(task.hides for task in open_tasks))
    hidden = own.union(*extra.values())
    awaited = tuple(each for each in extra if extra[each] & (in_view(page.setup) - own))
    if page.setup.screen in ("data", "results"):
        listed = frozenset(page.setup.panels or ())  # Only a task overrules the page's own list.
        for value in hidden & RESULTS_SHOWING.keys():
            is_for_task = any(value in each for each in (*extra.values(), *(t.hides for t in open_tasks)))
            hidden |= frozenset(RESULTS_SHOWING[value]) - (frozenset() if is_for_task else listed)
        if page.setup.screen == "data" and hidden - _STATISTICS_PANELS:
            hidden |= _STATISTICS_PANELS - listed
    withholds = bool(
        secrecy.exposed
        or any(each.lesson.id == lesson.id for each in secrecy.unsettled)
        or any(task.hides or (hidden and task.is_checked and not task.is_from_screen) for task in open_tasks)
    )
    screens = only_here if hidden or withholds else SCREENS
    if any(spoilers_of(task) & set(PANELS["results"]) for task in page.tasks):  # It asks what Results says.
        screens |= {"results"}
    reason = ""
    if awaited:
        reason = _("Part of this page stays hidden until you have done page {page} of “{lesson}”.")
        reason = reason.format(page=awaited[0].page + 1, lesson=awaited[0].lesson.title)
    return PageGuard(
        hidden, screens, withholds, False, reason, awaited, _run_condition(page, open_tasks, extra)
    )


def _run_condition(page: Page, open_tasks: list[Task], extra: dict[Secret, frozenset[str]]) -> str:
    if "run" in page.setup.hidden:
        return ""
    if any("run" in task.hides for task in open_tasks):
        return _("Answer the task first. Then you can press Run.")
    if secret := next((each for each in extra if "run" in extra[each]), None):
        condition = _("You can press Run when you have done page {page} of “{lesson}”.")
        return condition.format(page=secret.page + 1, lesson=secret.lesson.title)
    return ""
