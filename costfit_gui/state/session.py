"""Everything that one window works on. Widgets know this, and never the window or each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.basics import Indices, Refusal
from costfit_gui.core.lab import Bench, Lab, changed_settings
from costfit_gui.state.document import Document
from costfit_gui.state.jobs import stop_all_jobs
from costfit_gui.state.runner import Runner
from costfit_gui.words.language import UserError, _
from costfit_gui.words.refusals import explain

Workspace = Literal["fit", "bias_variance", "function"]
NO_ROWS: Indices = np.empty(0, dtype=np.intp)


@dataclass(frozen=True)
class Notice:
    """A line of plain text above the workspace, with buttons."""

    text: str
    kind: Literal["info", "warning", "error"] = "info"
    buttons: tuple[tuple[str, Callable[[], object]], ...] = ()
    progress: float | None = None


class Session(QObject):
    workspace_changed = Signal()
    selection_changed = Signal()
    restrictions_changed = Signal()
    notices_changed = Signal()
    lab_closed = Signal()

    def __init__(self, lab: Lab) -> None:
        super().__init__()
        self.document = Document(lab, self)
        self.runners: dict[Bench, Runner] = {
            "fit": Runner(self.document, "fit"),
            "function": Runner(self.document, "function"),
        }
        self.workspace: Workspace = "fit"
        self.selected_rows = NO_ROWS
        """Table rows, ascending."""
        self.locked: frozenset[str] = frozenset()
        self.visible_panels: frozenset[str] | None = None
        """None shows them all."""
        self.notices: dict[str, Notice] = {}
        self.may_discard: Callable[[], bool] = lambda: True
        """Offers to save the lab. False if the user would rather keep it open."""
        self._row_count, self._data, self._points_unlocked = (
            lab.table.row_count,
            (lab.dataset, lab.title),
            False,
        )
        self.document.changed.connect(self._after_change)

    @property
    def lab(self) -> Lab:
        return self.document.lab

    @property
    def runner(self) -> Runner | None:
        """That of the workspace in view."""
        return None if self.workspace == "bias_variance" else self.runners[self.workspace]

    def allows(self, lab: Lab) -> bool:
        """Whether the lab may become this one, without a change to a locked setting."""
        return not changed_settings(self.lab, lab) & self.locked

    def edit(self, label: str, change: Callable[[Lab], Lab], *, has_source: bool = False) -> bool:
        """A user's edit. One that is refused, or that touches a locked setting, becomes a notice instead."""
        try:
            lab = change(self.lab)
            if not self.allows(lab):
                raise UserError(_("That would change a setting which the lesson or handout has locked."))
        except (Refusal, UserError) as error:
            self.refuse(explain(error))
            return False
        self.dismiss("edit")
        self.document.apply(label, lab, has_source=has_source)
        return True

    def replace_data(self, label: str, change: Callable[[Lab], Lab], *, has_source: bool = True) -> bool:
        """Put other data in the Fit workspace, unless that would lose work that the user wants to keep.

        It is one undo step. Kept runs, answers and the other workspaces stay.
        """
        if self.refuses_other_data() or (self.document.has_unsaved_data and not self.may_discard()):
            return False
        self.runners["fit"].reset()
        if not self.edit(label, change, has_source=has_source):
            return False
        self.show_workspace("fit")
        return True

    def refuses_other_data(self) -> bool:
        if is_locked := "data" in self.locked:
            self.refuse(_("The lesson or handout has locked the data, so it cannot be replaced now."))
        return is_locked

    @property
    def edits_points(self) -> bool:
        """Points that came from somewhere move only in a mode that the user has switched on."""
        return self.lab.is_typed or self._points_unlocked

    def set_edits_points(self, is_on: bool) -> None:
        self._points_unlocked = is_on
        self.dismiss("edit")
        self.restrictions_changed.emit()

    @Slot(str)
    def refuse(self, sentence: str) -> None:
        """Say why an edit was not made, until the next one succeeds."""
        self.notify("edit", Notice(sentence, "warning"))

    def show_workspace(self, workspace: Workspace) -> None:
        if workspace != self.workspace:
            self.workspace = workspace
            self.workspace_changed.emit()

    def select_rows(self, rows: Indices) -> None:
        if not np.array_equal(rows, self.selected_rows):
            self.selected_rows = rows
            self.selection_changed.emit()

    def restrict(self, locked: frozenset[str], visible_panels: frozenset[str] | None) -> None:
        if (locked, visible_panels) != (self.locked, self.visible_panels):
            self.locked, self.visible_panels = locked, visible_panels
            self.restrictions_changed.emit()

    def shows_panel(self, name: str) -> bool:
        return self.visible_panels is None or name in self.visible_panels

    def notify(self, key: str, notice: Notice) -> None:
        """Show a notice, in place of any other with this key."""
        self.notices[key] = notice
        self.notices_changed.emit()

    def dismiss(self, key: str) -> None:
        if self.notices.pop(key, None):
            self.notices_changed.emit()

    def halt(self) -> None:
        """End all playback and background work, for closing."""
        for runner in self.runners.values():
            runner.playback.seek(runner.playback.step)
        stop_all_jobs()

    @Slot()
    def _after_change(self) -> None:
        if (data := (self.lab.dataset, self.lab.title)) != self._data:
            self._data, self._points_unlocked = data, False
            self.select_rows(NO_ROWS)
            self.dismiss("data")
            self.restrictions_changed.emit()
        if self.lab.table.row_count != self._row_count:
            self._row_count = self.lab.table.row_count
            self.select_rows(NO_ROWS)
