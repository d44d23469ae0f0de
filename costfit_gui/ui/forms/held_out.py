"""The fields Test on and Validate on, which choose how rows are held out of the fit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal, Slot
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.core.data.table import Table
from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.held_out import with_held_out, with_held_out_file
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.results.spec import ResultsSpec
from costfit_gui.files.tables import read_side_by_side
from costfit_gui.settings.held_out import FOLDS, GROUP, HELD_OUT_BY, WAY_TITLES, Way
from costfit_gui.settings.setting import Columns, Setting
from costfit_gui.state.job_with_progress import JobWithProgress
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, row
from costfit_gui.ui.widgets.dialogs import ask_table_paths
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.language import _

USUAL_SHARE = 0.2
ARROW_ROOM = 30
"""A drop-down needs this many pixels beside its text."""


class HeldOutField(QWidget):
    """A list of the ways to choose one held-out set, with the field that the chosen way needs."""

    edited = Signal(object)
    """This is never emitted, because a choice here changes several settings in one edit."""

    def __init__(
        self, session: Session, setting: Setting, name: HeldOutSet, field_for: Callable[[Setting], Any]
    ) -> None:
        super().__init__()
        self._session, self._title, self._name = session, _(setting.title), name
        self._progress_job = JobWithProgress(session, "opening", self)
        self._settings: dict[Way, Setting] = dict(HELD_OUT_BY[name])
        if name == "validation":
            self._settings |= {"folds": FOLDS, "group": replace(GROUP, kind=Columns(False))}
        ways = [way for way in WAY_TITLES if way in (*self._settings, "none", "file")]
        self.way, self.file = DropDown([(way, _(WAY_TITLES[way])) for way in ways]), LiveLabel("muted")
        describe(self.way, self._title, _(setting.tip))
        self.fields = {way: field_for(each) for way, each in self._settings.items()}
        for way, field in self.fields.items():
            field.setObjectName(self._settings[way].name)
            field.edited.connect(lambda value, way=way: self._use(way, value))
            if hasattr(field, "refused"):
                field.refused.connect(session.refuse)
        if name == "validation":
            self.fields["group"].setPlaceholderText(_("choose a column"))
        short = [field for way, field in self.fields.items() if way in ("fraction", "folds")]
        for field in short:
            field.setMaximumWidth(self.fontMetrics().horizontalAdvance("0.0000"))
        long = [field for field in self.fields.values() if field not in short]
        self._line = row(self.way, *short, grow=self.way, spacing=3)
        self.setLayout(column(self._line, *long, self.file, spacing=2))
        self._awaited: tuple[Way, Lab] | None = None
        """This is a way that was chosen in this lab, but has not been given its condition or column yet."""
        self.way.edited.connect(self._choose)

    def show_value(self, _value: object = None) -> None:
        lab = self._session.lab
        if self._awaited and self._awaited[1] is not lab:
            self._awaited = None  # Otherwise Undo would bring the choice back with its lab.
        way = self._awaited[0] if self._awaited else self._way_of(lab)
        self.way.show_value(way)
        self.way.setEnabled(not all(map(self._session.is_locked, self._settings.values())))
        for each, field in self.fields.items():
            field.setVisible(each == way)
            field.setEnabled(not self._session.is_locked(self._settings[each]))
            field.show_value(self._settings[each].value_in(lab) if each == self._way_of(lab) else None)
        self.file.show_text(isolated(lab.model.held_out[self._name].file))
        self.file.setVisible(way == "file")
        self._wrap_if_narrow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap_if_narrow()

    def hideEvent(self, event: QHideEvent) -> None:
        """Give up a choice that was not finished, because the other workspace shows the way in use."""
        if self._awaited:
            self._awaited = None
            self.show_value()

    def _wrap_if_narrow(self) -> None:
        """The share goes under the list where it would cut the list's text."""
        room = self.width() - self.fields["fraction"].maximumWidth() - ARROW_ROOM
        is_cut = (
            self.way.value == "fraction"
            and self.fontMetrics().horizontalAdvance(self.way.currentText()) > room
        )
        self._line.setDirection(
            QBoxLayout.Direction.TopToBottom if is_cut else QBoxLayout.Direction.LeftToRight
        )

    def _way_of(self, lab: Lab) -> Way:
        own, folds = lab.model.held_out[self._name], lab.results
        uses: dict[Way, object] = {"file": own.file, "where": own.where, "fraction": own.fraction}
        if self._name == "validation":
            uses |= {"group": folds.group is not None, "folds": folds.folds}
        return next((way for way, is_used in uses.items() if is_used), "none")

    @Slot(object)
    def _choose(self, way: Way) -> None:
        self._awaited = None
        if way == "file":
            self._ask_for_file()
        elif way in ("where", "group"):
            self._awaited = way, self._session.lab
        elif way != self._way_of(self._session.lab):
            self._use(way, USUAL_SHARE if way == "fraction" else ResultsSpec.folds)
        self.show_value()
        if self._awaited:
            self.fields[way].setFocus()

    def _use(self, way: Way, value: Any) -> None:
        def change(lab: Lab) -> Lab:
            if way in HELD_OUT_BY[self._name]:
                return self._without_folds(with_held_out(lab, self._name, **{way: value}))
            lab = self._without_folds(with_held_out(lab, self._name))
            return lab if way == "none" else lab.with_results(**{way: value})

        if self._session.lab.model.held_out[self._name].file:
            self._session.dismiss("data")  # It tells how that file was read.
        if self._session.edit(self._title, change) or way != "where":
            self.show_value()

    def _without_folds(self, lab: Lab) -> Lab:
        return lab.with_results(folds=0, group=None) if self._name == "validation" else lab

    def _ask_for_file(self) -> None:
        """Reads the chosen files in the background, and adds their rows to the table as this set."""
        paths = ask_table_paths(self, self._title)
        title = " + ".join(path.name for path in paths)

        def accept(found: tuple[Table, list[str]]) -> None:
            def change(lab: Lab) -> Lab:
                return self._without_folds(with_held_out_file(lab, self._name, found[0], title))

            if self._session.edit(self._title, change):
                self._session.notify("data", Notice(" ".join(found[1]), can_wait=True))

        if paths:
            text = _("Opening “{file}”…").format(file=title)
            self._progress_job.start(
                text, lambda worker: read_side_by_side(paths, checkpoint=worker.checkpoint), accept
            )
