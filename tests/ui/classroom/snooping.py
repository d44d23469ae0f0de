"""Gathers everything that a student can get the window to say, without checking an answer."""

import math
import re
from contextlib import suppress

from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QLineEdit, QWidget

from costfit_gui.core.digits import shown
from costfit_gui.lessons.format.lesson import GoalTask
from costfit_gui.lessons.format.markup import plain_text
from costfit_gui.settings.catalogue import SETTINGS
from costfit_gui.state.session import SCREENS
from costfit_gui.ui.classroom.prose import Passage
from costfit_gui.ui.dialogs.check import HistoryBox
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.figures.parts import sheets_of
from costfit_gui.ui.widgets.basic import LiveLabel
from costfit_gui.ui.widgets.cards import Panel

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-−+]?\d+)?")
WRONG_HISTORY = "step, J, w, b\n0, 77, 0, 0\n1, 66, 7, 7"
FEW_ROWS = 12


def numbers_in(text):
    """Without their signs, and rounded as the window rounds them."""
    return {shown(float(each.replace("−", "-"))) for each in NUMBER.findall(text)}


def words_of(window):
    """All but the ticks of the axes and the tasks' own questions and choices."""
    texts = []
    for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
        if isinstance(widget, Plot):
            for sketch in (widget.backdrop, widget.overlay, widget.live):
                texts += [*sketch.texts, *(key.text for key in sketch.keys)]
        elif isinstance(widget, Panel):
            sheets = (widget.sheet(), *sheets_of(widget, FEW_ROWS))  # As Copy as a table gives them.
            texts += [entry.text for sheet in sheets for row in sheet.rows for entry in row]
        elif isinstance(widget, LiveLabel):
            texts.append(widget.full_text)
        elif isinstance(widget, QLabel | QAbstractButton | QLineEdit):
            texts += [widget.text(), widget.toolTip()]
        texts += [widget.accessibleName(), widget.accessibleDescription()]
    return texts


def on_every_tab(pupil):
    texts = words_of(pupil.workspace)
    for card in filter(QWidget.isVisible, pupil.workspace.cards):
        for tab in card.wanted if len(card.wanted) > 1 else ():
            card.choose(tab.name)
            pupil.settle()
            texts += words_of(card)
    return texts


def in_the_workspace(pupil):
    """At the start, after one step, at the end, and after a run with an α that is far too large."""
    texts, runner, session = on_every_tab(pupil), pupil.runner, pupil.session
    if session.screen == "results" and pupil.workspace.buttons["copy"].isEnabled():
        pupil.workspace.buttons["copy"].click()
        texts.append(QApplication.clipboard().text())
        QApplication.clipboard().clear()
    if session.screen not in ("fit", "function") or not pupil.workspace.isVisible():
        return texts
    runner.set_options(best_fit=True, compare_losses=True)
    usual_alpha = session.lab.runs(session.workspace).current.alpha
    for step in (1, math.inf) if runner.can_play else (0,):
        runner.go_to(step)
        pupil.settle()
        texts += on_every_tab(pupil)
    alpha = SETTINGS[session.workspace]["alpha"]
    if runner.can_play and not session.is_locked(alpha) and session.choose(alpha, 77.0):
        pupil.settle()
        runner.go_to(math.inf)
        pupil.settle()
        texts += words_of(pupil.workspace.foot)
        for view in pupil.side.tasks if pupil.lesson_state.opened else ():
            if isinstance(view.task, GoalTask) and view.check.isVisible():
                view.check.click()
                pupil.settle()
                texts.append(pupil.feedback(view))
        session.choose(alpha, usual_alpha)
    runner.set_options(compare_losses=False)
    pupil.settle()
    return texts


def from_the_menus(pupil, folder):
    texts = [pupil.report(folder / "report.pdf")]
    for export in ("history", "predictions", "script"):
        pupil.paths[:] = [path := folder / f"{export}.txt"]
        path.unlink(missing_ok=True)
        pupil.menu(f"export_{export}")
        with suppress(FileNotFoundError):  # It was refused.
            lines = path.read_text(encoding="utf-8-sig").splitlines()
            texts += lines[:3] + lines[-1:] if export == "history" else lines[: 5 * FEW_ROWS]
    pupil.paths.clear()
    pupil.menu("check")
    if (window := pupil.services.side_windows.dialogs.get("check")) and window.isVisible():
        window.findChild(HistoryBox).set_source(WRONG_HISTORY)
        pupil.settle()
        texts += words_of(window)
        window.hide()
    return texts


def all_within_reach(pupil, folder=None, screens=SCREENS):
    """With a folder, that includes the report, the exports and Check my numbers."""
    passages = pupil.contents.side.findChildren(Passage)
    texts = [plain_text(each.source) for each in passages if each.isVisible()]
    if pupil.contents.side.findChild(Passage) is None:
        texts += words_of(pupil.contents.side)
    first = pupil.session.screen
    texts += in_the_workspace(pupil)
    if folder:
        texts += from_the_menus(pupil, folder)
    for screen in sorted(set(screens) - {first}):
        pupil.menu(f"workspace:{screen}")
        if pupil.session.screen == screen:
            texts += in_the_workspace(pupil)
    return " ¶ ".join([*texts, pupil.notices])
