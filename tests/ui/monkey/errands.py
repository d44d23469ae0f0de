"""Short walks to places that chance alone would seldom reach. The monkey goes on at random from there."""

import time

from PySide6.QtGui import QAction

from costfit_gui.lessons.course import LECTURE
from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.ui.marking.desk import MarkingWindow
from costfit_gui.ui.widgets.cards import Card
from tests.ui.monkey.files import FILES
from tests.ui.student import process_events


def wait(seconds):
    """Until the background work has ended, but no longer than this."""
    deadline = time.monotonic() + seconds
    while process_events() or (has_running_jobs() and time.monotonic() < deadline):
        time.sleep(0.001)


def _menu(shell, name):
    shell.window.menuBar().findChild(QAction, name).trigger()
    wait(1)


def _drop(shell, path):
    shell.window.files_dropped.emit([path])
    wait(1)


def visit_lab(shell, chance, folder):
    """Opens a lab that is deep in some feature, on any tab of a screen that shows it."""
    paths = sorted((folder / "labs").glob("*.costfit"))
    _drop(shell, path := chance.pick(paths, [f"lab {each.stem}" for each in paths]))
    screens = {"bias_variance": 1} if path.stem.startswith("study") else {"data": 1, "fit": 2, "results": 3}
    screen = chance.pick([*screens], [f"screen {name}" for name in screens], [*screens.values()])
    _menu(shell, f"workspace:{screen}")
    for card in shell.contents.workspace.findChildren(Card):
        if card.isVisible() and card.buttons and (names := [tab.name for tab in card.wanted]):
            card.choose(chance.pick(names, [f"tab {name}" for name in names]))
    shell.session.player.set_options(more=chance.random() < 0.6)
    _menu(shell, "last")


def use_groups_as_data(shell, chance, folder):
    _drop(shell, folder / "labs" / chance.choice(["groups.costfit", "groups-of-two-inputs.costfit"]))
    _menu(shell, "workspace:results")
    if shell.session.screen == "results" and (button := shell.contents.workspace.use_groups).isVisible():
        button.click()


def report_on_lab(shell, chance, folder):
    visit_lab(shell, chance, folder)
    _menu(shell, "report")


def open_table(shell, chance, folder):
    """Drops a file on the window, and sometimes opens its preview."""
    names = [name for name in FILES if name.endswith(".csv")]
    _drop(shell, folder / chance.pick(names, [f"table {name}" for name in names]))
    if (notice := shell.session.notices.get("data")) and notice.buttons and chance.random() < 0.5:
        _text, open_preview = notice.buttons[-1]
        open_preview()


def add_columns(shell, _chance, _folder):
    _menu(shell, "add_columns")


def lecture(shell, chance, _folder):
    """Turns to any page, by preference one with a derivation, and usually presents it."""
    state = shell.services.lesson_state
    pages = [(lesson, *each) for lesson in state.lessons for each in enumerate(lesson.pages)]
    if pages and not state.needs_id:
        weights = [
            20 if "derivation" in page.setup.settings else 2 if lesson.id.startswith(LECTURE) else 1
            for lesson, _number, page in pages
        ]
        lesson, number, _page = chance.pick(pages, [f"a page of {each[0].id}" for each in pages], weights)
        state.turn_to(lesson, number)
        wait(1)
        if chance.random() < 0.7:
            _menu(shell, "present")


def mark(shell, chance, folder):
    if shell.session.lab.classroom.handout:  # A student's lab has no desk.
        _drop(shell, folder / "labs" / "groups.costfit")
    _menu(shell, "mark")
    if desk := next((each for each in shell.window.findChildren(MarkingWindow) if each.isVisible()), None):
        work = [("handout.costfit", "hand-ins"), (None, "springs.zip"), (None, "labs")]
        handout, place = chance.pick(work, [f"mark {place}" for _handout, place in work])
        desk.marking_state.handout, desk.marking_state.place = handout and folder / handout, folder / place
        desk.marking_state.mark()
        wait(5)


ERRANDS = {
    visit_lab: (12, 30),
    use_groups_as_data: (1, 20),
    report_on_lab: (2, 4),
    open_table: (3, 20),
    add_columns: (1, 15),
    lecture: (3, 25),
    mark: (3, 60),
}
"""Each has its weight, and the usual number of actions that follow it before the next."""


def run_errand(shell, chance, folder):
    """Gives the number of actions until the next errand."""
    errand = chance.pick(
        [*ERRANDS], [each.__name__ for each in ERRANDS], [each[0] for each in ERRANDS.values()]
    )
    shell.session.set_presenting(False)
    wait(0)
    errand(shell, chance, folder)
    return round(ERRANDS[errand][1] * chance.uniform(0.3, 1.7))
