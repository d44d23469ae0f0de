"""The open lab, its history and its file. Every change goes through `apply`, which is all that undo needs."""

from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.lab.lab import Dataset, Lab
from costfit_gui.files.lab.lab_file import Fingerprint

MAX_UNDO_STEPS = 1000
MAX_UNDO_BYTES = 400_000_000
NO_DATASET = Dataset()


@dataclass(frozen=True)
class LabFile:
    """The file that a lab was opened from or saved to."""

    path: Path
    fingerprint: Fingerprint
    """The fingerprint of the file when this window last read or wrote it."""


class Document(QObject):
    """The open lab, with its undo history and its saved state."""

    changed = Signal()
    replaced = Signal()
    """Another lab was opened. `changed` follows."""

    def __init__(self, lab: Lab, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lab = lab
        self._saved: WeakKeyDictionary[Dataset, tuple[Lab, LabFile | None]] = WeakKeyDictionary()
        """For each dataset in the history: the lab as it could be opened again, and its file."""
        self._past: list[tuple[str, Lab]] = []
        self._future: list[tuple[str, Lab]] = []
        self._edits_in_gesture: int | None = None
        self.set_aside: dict[bytes, Lab] = {}
        """The lab that the open lesson took the place of, under its packed form."""
        self._remember(lab, None)

    @property
    def saved(self) -> Lab | None:
        return self._saved.get(self.lab.dataset, (None, None))[0]

    @property
    def file(self) -> LabFile | None:
        return self._saved.get(self.lab.dataset, (None, None))[1]

    @property
    def name(self) -> str:
        handout = self.lab.classroom.handout
        return self.file.path.name if self.file else handout.title if handout else self.lab.title

    @property
    def is_modified(self) -> bool:
        """Whether there is unsaved work. Opening a lesson's page does not count, but answering does."""
        classroom = self.lab.classroom
        if own := self.set_aside.get(classroom.own_work):
            return self.saved not in (self.lab, replace(own, classroom=classroom.between_lessons()))
        return self.lab != self.saved

    @property
    def has_unsaved_data(self) -> bool:
        return self.saved is None or self.saved.table is not self.lab.table

    @property
    def undo_label(self) -> str | None:
        return self._past[-1][0] if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1][0] if self._future else None

    def apply(self, label: str, lab: Lab, *, has_source: bool = False) -> None:
        """Makes `lab` the open lab, as one undo step called `label`.

        `has_source` says that its new data can be loaded again from elsewhere, and so needs no saving yet.
        """
        if lab == self.lab:
            return
        if has_source and lab.dataset not in self._saved:
            self._remember((self.saved or Lab(lab.table)).with_data_of(lab), None)
        if not (self._edits_in_gesture and self._past):
            self._past.append((label, self.lab))
        if self._edits_in_gesture is not None:
            self._edits_in_gesture += 1
        has_new_table = lab.table is not self.lab.table
        self.lab = lab
        self._future.clear()
        del self._past[:-MAX_UNDO_STEPS]
        if has_new_table:
            self._limit_memory()
        self.changed.emit()

    def amend(self, lab: Lab) -> None:
        """Replaces the lab without an undo step, as when a result of an earlier edit arrives."""
        self.lab = lab
        self.changed.emit()

    @Slot(bool)
    def set_gesture(self, is_going_on: bool) -> None:
        """Begins or ends a gesture, such as a drag, whose edits together are one undo step."""
        self._edits_in_gesture = 0 if is_going_on else None

    def undo(self) -> None:
        self._step_through_history(self._past, self._future)

    def redo(self) -> None:
        self._step_through_history(self._future, self._past)

    def open(self, lab: Lab, file: LabFile | None = None, *, is_modified: bool = False) -> None:
        """Replace the lab and forget its history. The caller has asked about unsaved work."""
        self.lab = lab
        self._saved.clear()
        self.set_aside.clear()
        if not is_modified:
            self._remember(lab, file)
        self._past.clear()
        self._future.clear()
        self.set_gesture(False)
        self.replaced.emit()
        self.changed.emit()

    def mark_saved(self, lab: Lab, file: LabFile | None) -> None:
        for dataset, (_lab, other) in list(self._saved.items()):
            if file and other and other.path == file.path:
                del self._saved[dataset]
        self._remember(lab, file)
        self.changed.emit()

    def _remember(self, lab: Lab, file: LabFile | None) -> None:
        # A value that held its own key would never be let go.
        self._saved[lab.dataset] = replace(lab, dataset=NO_DATASET), file

    def _step_through_history(
        self, source: list[tuple[str, Lab]], destination: list[tuple[str, Lab]]
    ) -> None:
        if source:
            self.set_gesture(False)
            label, lab = source.pop()
            destination.append((label, self.lab))
            if (tries := self.lab.classroom.tries) is not lab.classroom.tries:
                lab = replace(lab, classroom=replace(lab.classroom, tries=tries))
            self.lab = lab
            self.changed.emit()

    def _limit_memory(self) -> None:
        """Drops the oldest undo steps once their columns exceed MAX_UNDO_BYTES. The newest always stays."""
        tables = {id(self.lab.table)}
        arrays = {id(column.values) for column in self.lab.table.columns}
        size = 0
        for age, (_label, lab) in enumerate(reversed(self._past)):
            if id(lab.table) not in tables:
                tables.add(id(lab.table))
                size += sum(c.values.nbytes for c in lab.table.columns if id(c.values) not in arrays)
                arrays.update(id(column.values) for column in lab.table.columns)
            if size > MAX_UNDO_BYTES and age:
                del self._past[:-age]
                return
