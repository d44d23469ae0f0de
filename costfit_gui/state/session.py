"""Everything that one window works on. Widgets know this, and never the window or each other."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal, Slot

from costfit_gui.core.arrays import Indices
from costfit_gui.core.lab.lab import Lab, Workspace
from costfit_gui.core.models.spec import require_range
from costfit_gui.core.refusal import Refusal
from costfit_gui.settings.catalogue import SETTINGS, changed_settings, explain
from costfit_gui.settings.setting import Numbers, Setting, SettingValues, with_values
from costfit_gui.state.arrangement import Arrangement
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import stop_all_jobs
from costfit_gui.state.running.player import Player
from costfit_gui.state.running.ranges import ViewLimits
from costfit_gui.state.running.results_updater import ResultsUpdater
from costfit_gui.state.running.runner import Runner
from costfit_gui.state.running.study_updater import StudyUpdater
from costfit_gui.words.language import UserError, _

NoticeKind = Literal["plain", "info", "good", "warning", "error"]
Buttons = tuple[tuple[str, Callable[[], object]], ...]

Screen = Literal["data", "fit", "results", "bias_variance", "function"]
"""The pages that the buttons at the top of the window switch between. The first three share one fit."""
SCREENS: frozenset[Screen] = frozenset(get_args(Screen))

READING_MS = 5000
ENDLESS = -1.0
NO_ROWS: Indices = np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Notice:
    """A line of plain text at the foot of the window, with buttons."""

    text: str
    kind: NoticeKind = "info"
    buttons: Buttons = ()
    progress: float | None = None
    """The share that is done, or ENDLESS if that is not known."""
    can_wait: bool = False
    """Whether, after its first seconds, the notice shows only where it covers nothing."""


class Session(QObject):
    """The state that one window's widgets share: the document, runners, selection, locks and notices."""

    workspace_changed = Signal()
    selection_changed = Signal()
    restrictions_changed = Signal()
    notices_changed = Signal()
    formula_proposed = Signal(str)
    presenting_changed = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.document = Document(lab, self)
        self.runners: dict[Workspace, Runner] = {
            "fit": Runner(self.document, "fit"),
            "function": Runner(self.document, "function"),
        }
        self.study_updater = StudyUpdater(self.document)
        self.results_updater = ResultsUpdater(self.runners["fit"])
        self.screen: Screen = "fit"
        self.view_limits: defaultdict[str, ViewLimits] = defaultdict(ViewLimits)
        self.arrangements = {screen: Arrangement(self) for screen in get_args(Screen)}
        self.selected_rows = NO_ROWS
        """The indices of the selected table rows, in ascending order."""
        self.locked: frozenset[str] = frozenset()
        """The keys of the settings that a lesson or handout has locked."""
        self.visible_panels: frozenset[str] | None = None
        """The names of the panels that may show, or None for all of them."""
        self.open_screens = SCREENS
        self.withholds_answers = False
        """Whether exports and similar commands are refused, because they would give away an answer."""
        self.offers_fixes, self.is_presenting = True, False
        self.notices: dict[str, Notice] = {}
        self._row_count = lab.table.row_count
        self._data = (lab.dataset, lab.title)
        self._points_unlocked = False
        self.document.changed.connect(self._after_change)

    @property
    def lab(self) -> Lab:
        return self.document.lab

    @property
    def workspace(self) -> Workspace:
        return "fit" if self.screen == "data" or self.screen == "results" else self.screen

    @property
    def runner(self) -> Runner | None:
        """The runner of the workspace in view, or None in the bias-variance workspace."""
        return self.runners.get(self.workspace)

    @property
    def player(self) -> Player:
        return self.runner or self.study_updater

    def is_locked(self, setting: Setting) -> bool:
        return setting.key in self.locked

    def allows(self, lab: Lab) -> bool:
        """Whether the lab may become this one, without a change to a locked setting."""
        return not (self.locked and changed_settings(self.lab, lab) & self.locked)

    def edit(self, label: str, change: Callable[[Lab], Lab], *, has_source: bool = False) -> bool:
        """Applies a user's edit, and returns whether it was allowed.

        One that is refused, or that touches a locked setting, becomes a notice instead. `has_source` says
        that the edit loads data which can be loaded again, and so is not unsaved work.
        """
        try:
            lab = change(self.lab)
            if not self.allows(lab):
                raise UserError(
                    _(
                        "The lesson or handout has locked a setting that this would change, so nothing was "
                        "changed."
                    )
                )
        except (Refusal, UserError) as error:
            self.refuse(explain(error))
            return False
        self.dismiss("edit")
        self.document.apply(label, lab, has_source=has_source)
        return True

    def choose(self, setting: Setting, value: object) -> bool:
        """Sets one setting as a user's edit. Others may follow it, but not a locked α or scaling."""

        def change(lab: Lab) -> Lab:
            if isinstance(setting.kind, Numbers) and setting.kind.is_range:
                require_range(setting.path, value)
            new = setting.choose(lab, value) if setting.choose else with_values(lab, {setting: value})
            before = SettingValues.of(lab, setting.workspace)
            for held in map(SETTINGS[setting.workspace].get, ("scaled", "alpha")):
                if held and held is not setting and self.is_locked(held):
                    new = with_values(new, {held: held.value_in(before)})
            return new

        return self.edit(_(setting.title), change)

    def reset_zoom(self) -> None:
        for limits in self.view_limits.values():
            limits.reset()

    @property
    def edits_points(self) -> bool:
        """Whether points can be edited on the plot.

        Typed points always can, and others only once the user has switched that on.
        """
        return self.lab.is_typed or self._points_unlocked

    def set_edits_points(self, is_on: bool) -> None:
        self._points_unlocked = is_on
        self.dismiss("edit")
        self.restrictions_changed.emit()

    @Slot(str)
    def refuse(self, sentence: str) -> None:
        """Say why an edit was not made, until the next one succeeds."""
        self.notify("edit", Notice(sentence, "warning"))

    def show_workspace(self, screen: Screen) -> None:
        if screen not in self.open_screens:
            self.refuse(_("That workspace is closed for now, because it would show what the lesson hides."))
        elif screen != self.screen:
            self.screen = screen
            if screen == "function":
                self.runners[screen].follow_lab()
            self.study_updater.set_active(self.runner is None)
            self.results_updater.set_active(screen == "results")
            self.workspace_changed.emit()

    def show_data_in_use(self) -> None:
        """Switches to Fit, unless Data, Fit or Results is already in view."""
        self.show_workspace(self.screen if self.workspace == "fit" else "fit")

    def propose_formula(self, formula: str) -> None:
        self.dismiss("edit")
        self.show_workspace("data")
        self.formula_proposed.emit(formula)

    def select_rows(self, rows: Indices) -> None:
        if not np.array_equal(rows, self.selected_rows):
            self.selected_rows = rows
            self.selection_changed.emit()

    def set_locks(self, locked: frozenset[str], visible_panels: frozenset[str] | None) -> None:
        """Sets which settings a lesson or handout has locked, and which panels it lets show."""
        if (locked, visible_panels) != (self.locked, self.visible_panels):
            self.locked, self.visible_panels = locked, visible_panels
            self.restrictions_changed.emit()

    def set_open_screens(self, screens: frozenset[Screen], withholds_answers: bool) -> None:
        """Sets which screens a lesson leaves open, and whether it refuses exports."""
        if (screens, withholds_answers) != (self.open_screens, self.withholds_answers):
            self.open_screens, self.withholds_answers = screens, withholds_answers
            self.restrictions_changed.emit()

    def unless_withheld(self, command: Callable[[], object]) -> Callable[[], None]:
        """Wraps a command that shows a run's or a fit's numbers, to refuse it while answers are withheld."""

        def guarded() -> None:
            if self.withholds_answers:
                self.refuse(_("This command would show an answer. It works again when the tasks are done."))
            else:
                command()

        return guarded

    def set_presenting(self, is_presenting: bool) -> None:
        if is_presenting != self.is_presenting:
            self.is_presenting = is_presenting
            self.presenting_changed.emit()

    def shows_panel(self, name: str) -> bool:
        return self.visible_panels is None or name in self.visible_panels

    def notify(self, key: str, notice: Notice) -> None:
        """Show a notice, in place of any other with this key. An error also takes the last error's place."""
        if notice.kind == "error":
            self._drop_errors()
        self.notices[key] = notice
        self.notices_changed.emit()

    def _drop_errors(self) -> None:
        for key in [key for key, notice in self.notices.items() if notice.kind == "error"]:
            self.dismiss(key)

    def confirm(self, key: str, text: str) -> None:
        """Say that something worked, for as long as it takes to read."""
        self.notify(key, notice := Notice(text))

        def fade() -> None:
            if self.notices.get(key) is notice:
                self.dismiss(key)

        QTimer.singleShot(READING_MS + 30 * len(text), self, fade)

    def dismiss(self, key: str) -> None:
        if self.notices.pop(key, None):
            self.notices_changed.emit()

    def halt(self) -> None:
        """End all playback and background work, for closing."""
        for player in (*self.runners.values(), self.study_updater):
            player.playback.seek(player.playback.step)
        stop_all_jobs()

    @Slot()
    def _after_change(self) -> None:
        if (data := (self.lab.dataset, self.lab.title)) != self._data:
            self._data, self._points_unlocked = data, False
            self.select_rows(NO_ROWS)
            self.dismiss("data")
            self.dismiss("edit")
            self._drop_errors()
            self.reset_zoom()
            self.restrictions_changed.emit()
        if self.lab.table.row_count != self._row_count:
            self._row_count = self.lab.table.row_count
            self.select_rows(NO_ROWS)
