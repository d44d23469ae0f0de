"""The open lab, and its history. Every change goes through `apply`, which is all that undo needs."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot

from costfit_gui.core.lab import Lab

MAX_UNDO_STEPS = 1000
MAX_UNDO_BYTES = 400_000_000


class Document(QObject):
    changed = Signal()
    replaced = Signal()
    """Another lab was opened. `changed` follows."""

    def __init__(self, lab: Lab, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lab = lab
        self.path: Path | None = None
        """Of the lab file, once there is one."""
        self._saved: Lab | None = lab
        self._past: list[tuple[str, Lab]] = []
        self._future: list[tuple[str, Lab]] = []
        self._edits_in_gesture: int | None = None

    @property
    def is_modified(self) -> bool:
        return self.lab != self._saved

    @property
    def undo_label(self) -> str | None:
        return self._past[-1][0] if self._past else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1][0] if self._future else None

    def apply(self, label: str, lab: Lab) -> None:
        if lab == self.lab:
            return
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

    @Slot(bool)
    def set_gesture(self, is_going_on: bool) -> None:
        """The edits of one gesture, such as a drag, are one undo step."""
        self._edits_in_gesture = 0 if is_going_on else None

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def open(self, lab: Lab, path: Path | None = None, *, is_modified: bool = False) -> None:
        """Replace the lab and forget its history. The caller has asked about unsaved work."""
        self.lab, self.path, self._saved = lab, path, None if is_modified else lab
        self._past.clear()
        self._future.clear()
        self.set_gesture(False)
        self.replaced.emit()
        self.changed.emit()

    def mark_saved(self, lab: Lab, path: Path | None) -> None:
        self._saved, self.path = lab, path
        self.changed.emit()

    def _travel(self, source: list[tuple[str, Lab]], destination: list[tuple[str, Lab]]) -> None:
        if source:
            self.set_gesture(False)
            label, lab = source.pop()
            destination.append((label, self.lab))
            self.lab = lab
            self.changed.emit()

    def _limit_memory(self) -> None:
        """Each edit of a huge table holds on to a column, so the oldest steps go. The last always stays."""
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
