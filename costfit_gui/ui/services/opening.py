"""Opening a table, a lab or an example, and closing the lab."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from costfit_gui.core.data.default_columns import is_clear_choice
from costfit_gui.core.data.table import Table
from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.choices import opening_model
from costfit_gui.core.lab.edits import with_table
from costfit_gui.core.lab.joining import side_by_side
from costfit_gui.core.lab.lab import Excerpt, Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.files.atomic import protect_source
from costfit_gui.files.examples import OPENING_EXAMPLE, example_lab
from costfit_gui.files.lab.lab_file import SUFFIX, Fingerprint, fingerprint, is_lab_file, load_lab
from costfit_gui.files.tables import TABLE_PATTERNS, Reading, ReadOptions, read_side_by_side
from costfit_gui.files.tables.origin import Origin
from costfit_gui.lessons.format.varying import plain_id
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.document import LabFile
from costfit_gui.state.fitting.replacing import Replacer
from costfit_gui.state.job_with_progress import JobWithProgress
from costfit_gui.state.jobs import Worker
from costfit_gui.state.remembered.recent import remember_file
from costfit_gui.state.session import Buttons, Notice, Session
from costfit_gui.ui.dialogs.column_chooser import ColumnChooser
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.widgets.dialogs import ask_open_path, ask_table_paths, local_paths
from costfit_gui.ui.widgets.typing import commit_typing
from costfit_gui.words.language import UserError, _, ngettext

Change = Callable[[Lab], Lab]
RETRY_MS = 50


def _first_model(reading: Reading) -> tuple[ModelSpec, bool]:
    """Return the model that a new table opens with, and whether its columns are the clear choice."""
    model = opening_model(reading.table)
    return model, is_clear_choice(reading.table, model.x, model.y)


class Opener(QObject):
    """Reads files, pasted text and examples into the session, and offers to save what they replace."""

    closed = Signal()

    def __init__(self, session: Session, saver: Saver, replacer: Replacer, window: QWidget) -> None:
        super().__init__(window)
        self.session, self.saver, self.replacer, self.window = session, saver, replacer, window
        self._progress_job = JobWithProgress(session, "opening", self)
        self._default_model: ModelSpec | None = None
        self._plain_summary: Notice | None = None
        """This is the notice of the last table that was read with nothing to remark on."""
        session.document.changed.connect(self._move_on)
        session.workspace_changed.connect(self._move_on)
        session.runners["fit"].state_changed.connect(self._move_on_if_running)

    @Slot()
    def _move_on(self) -> None:
        """Dismiss a notice that only says what was opened. Choosing the columns is still part of opening."""
        notice = self.session.notices.get("data")
        is_plain = notice and notice.can_wait and (notice is self._plain_summary or not notice.buttons)
        if is_plain and not any(each.isVisible() for each in self.window.findChildren(ColumnChooser)):
            self.session.dismiss("data")

    @Slot()
    def _move_on_if_running(self) -> None:
        if self.session.runners["fit"].playback.is_playing:
            self._move_on()

    def may_close(self) -> bool:
        self._progress_job.cancel()
        return self.saver.may_discard()

    def open_example(self, key: str) -> None:
        if self.replace_data(lambda lab: example_lab(key, lab)):
            self.session.notify(
                "data", Notice(f"{self.session.lab.title}: {self.session.lab.credit}", can_wait=True)
            )

    def open_path(
        self, path: Path, options: ReadOptions | None = None, adjust: Change = lambda lab: lab
    ) -> None:
        """Open a table or a lab. `adjust` sets the command line's options, and may refuse them."""
        commit_typing()
        if is_lab_file(path):
            self._progress_job.start(
                _("Opening “{file}”…").format(file=path.name),
                lambda worker: (fingerprint(path), load_lab(path, worker.checkpoint)),
                lambda loaded: self._once_free(partial(self._accept_lab, path, adjust, loaded)),
            )
        else:
            protect_source(path)
            self._read(Origin(path, options or ReadOptions()), adjust)

    @Slot()
    def paste_table(self) -> None:
        """Files that were copied in a file manager are opened, and text is read as a table."""
        content = QGuiApplication.clipboard().mimeData()
        if content and (paths := local_paths(content)):
            self.open_path(paths[0])
        elif text := QGuiApplication.clipboard().text():
            self._read(Origin(text))
        else:
            self.session.refuse(_("There is nothing to paste: copy cells in a spreadsheet first."))

    def replace_data(self, change: Change, *, has_source: bool = True) -> bool:
        commit_typing()
        self._progress_job.cancel()
        return self.replacer.replace(_("New data"), change, has_source=has_source)

    @Slot(list)
    def open_dropped(self, paths: list[Path]) -> None:
        if len(paths) == 1:
            self.open_path(paths[0])
        else:
            self.session.refuse(_("Drop one file at a time."))

    def close_lab(self) -> None:
        """Go back to the opening example, leaving nothing of this student's work for the next."""
        if self.may_close():
            self.session.document.open(example_lab(OPENING_EXAMPLE))
            self.session.show_workspace("fit")
            for key in self.session.notices.keys() - {"recovery", "no_recovery"}:
                self.session.dismiss(key)
            self.closed.emit()

    def ask_and_open(self) -> None:
        kinds = [(_("Tables and labs"), f"{TABLE_PATTERNS} *{SUFFIX}"), (_("All files"), "*")]
        filters = ";;".join(f"{kind} ({patterns})" for kind, patterns in kinds)
        if path := ask_open_path(self.window, _("Open a table or a lab"), filters):
            self.open_path(path)

    def ask_and_add_columns(self) -> None:
        """Put the columns of other files beside those of the table."""
        label = _("Add columns from a file")
        paths = [] if self.replacer.is_refused() else ask_table_paths(self.window, label)
        title = " + ".join(path.name for path in paths)

        def accept(found: tuple[Table, list[str]]) -> None:
            if self.session.edit(
                label, lambda lab: with_table(lab, side_by_side(lab.table, found[0], title))
            ):
                self.session.notify("data", Notice(" ".join(found[1]), can_wait=True))
                ColumnChooser(self.window, self.session).show()

        if paths:
            text = _("Opening “{file}”…").format(file=title)
            self._progress_job.start(
                text, lambda worker: read_side_by_side(paths, checkpoint=worker.checkpoint), accept
            )

    def _once_free(self, accept: Callable[[], None]) -> None:
        """A file waits while a dialog asks about the open lab, so that the answer is about that lab."""
        if QApplication.activeModalWidget():
            QTimer.singleShot(RETRY_MS, self, partial(self._once_free, accept))
        else:
            accept()

    def _accept_lab(self, path: Path, adjust: Change, loaded: tuple[Fingerprint, Lab]) -> None:
        content, lab = loaded
        if self.saver.may_discard():
            # A whole class may have opened one handout, so saving it must ask for a name.
            is_shared = lab.classroom.handout and not plain_id(lab.classroom.student_id)
            self.session.document.open(lab, None if is_shared else LabFile(path.absolute(), content))
            self.session.edit(_("Options of the command"), adjust)
            remember_file(path)

    def _read(self, origin: Origin, adjust: Change = lambda lab: lab) -> None:
        def work(worker: Worker) -> tuple[Reading, ModelSpec, bool]:
            reading = origin.read(worker.checkpoint, worker.report)
            return reading, *_first_model(reading)

        if not self.replacer.is_refused():
            self._progress_job.start(
                _("Opening “{file}”…").format(file=origin.title),
                work,
                lambda result: self._once_free(partial(self._accept_table, origin, *result, adjust)),
                ((_("Reading options…"), partial(self._preview, origin, None)),),
            )

    def _accept_table(
        self, origin: Origin, reading: Reading, model: ModelSpec, is_clear: bool, adjust: Change
    ) -> None:
        refusals: list[str] = []
        earlier = self.session.lab.excerpt if self.session.lab.title == origin.title else Excerpt()

        def change(lab: Lab) -> Lab:
            lab = replace(lab.with_new_data(reading.table, origin.title, model), excerpt=reading.excerpt)
            try:
                return adjust(lab)
            except (Refusal, UserError) as error:  # A mistyped option is no reason to withhold the data.
                refusals.append(explain(error))
                return lab

        if self.replace_data(change, has_source=origin.path is not None):
            self._default_model = model
            self.session.notify("data", self._summary(origin, reading, earlier))
            for sentence in refusals:
                self.session.refuse(sentence)
            if origin.path:
                remember_file(origin.path)
            if not is_clear and self.session.lab.model == model:
                ColumnChooser(self.window, self.session).show()

    def _summary(self, origin: Origin, reading: Reading, earlier: Excerpt) -> Notice:
        """Return a short notice of what was read. After a guess, it also offers the other reading."""
        text, count = f"{isolated(origin.title)}: {reading.summary}", len(reading.notes)
        notes = ngettext("Preview and {count} note…", "Preview and {count} notes…", count).format(count=count)
        buttons: Buttons = ((notes if count else _("Preview…"), partial(self._preview, origin, reading)),)
        if earlier.cells and not origin.options.cells:
            again = replace(
                origin, options=replace(origin.options, cells=earlier.cells, sheet=earlier.sheet or None)
            )
            title = _("Read {cells} again").format(cells=earlier)
            buttons = ((title, partial(self._read, again)), *buttons)
        for note in reading.notes:
            if note.alternative:
                reread = partial(self._read, replace(origin, options=note.alternative), self._with_same_model)
                return Notice(f"{text}. {note.text}", "warning", ((note.alternative_label, reread), *buttons))
        notice = Notice(text, "info", buttons, can_wait=True)
        self._plain_summary = None if count else notice
        return notice

    def _preview(self, origin: Origin, reading: Reading | None) -> None:
        from costfit_gui.ui.dialogs.import_preview import ImportPreview  # Only here, to keep start-up light.

        def accept(chosen: Origin, new: Reading) -> None:
            if new is not reading:
                adjust = self._with_same_model if reading else lambda lab: lab
                self._accept_table(chosen, new, *_first_model(new), adjust)

        ImportPreview(self.window, origin, reading, accept).open()

    def _with_same_model(self, new: Lab) -> Lab:
        """Another reading of the same columns keeps the model, if the user has set one up meanwhile."""
        old = self.session.lab
        names = [[column.name for column in lab.table.columns] for lab in (old, new)]
        is_kept = names[0] == names[1] and old.model != self._default_model
        return replace(new, model=old.model) if is_kept else new
