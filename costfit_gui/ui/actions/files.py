"""The File menu: new, open, drop, paste and save."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeyEvent, QKeySequence

from costfit_gui.core.basics import Refusal
from costfit_gui.core.direction import isolated
from costfit_gui.core.edits import blank_lab
from costfit_gui.core.lab import Lab, default_model
from costfit_gui.core.spec import ModelSpec
from costfit_gui.files.atomic import protect_source
from costfit_gui.files.examples import OPENING_EXAMPLE, example_lab
from costfit_gui.files.lab_file import SUFFIX, Fingerprint, fingerprint, is_lab_file, load_lab
from costfit_gui.files.origin import Origin
from costfit_gui.files.reading import Reading, ReadOptions
from costfit_gui.lessons.setup import plain_id
from costfit_gui.state.document import LabFile
from costfit_gui.state.jobs import Task
from costfit_gui.state.session import Notice
from costfit_gui.ui.actions.errand import Buttons, Errand
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.actions.recent import fill_recent_menu, remember_file
from costfit_gui.ui.actions.recovering import RecoveryOffer
from costfit_gui.ui.actions.saving import Saver
from costfit_gui.ui.data_table.commands import TABLE_PASTED
from costfit_gui.ui.data_table.view import DataView
from costfit_gui.ui.typing import commit_typing
from costfit_gui.ui.widgets.dialogs import ask_open_path
from costfit_gui.words.language import UserError, _, ngettext
from costfit_gui.words.refusals import explain

if TYPE_CHECKING:
    from costfit_gui.ui.window import Window

Change = Callable[[Lab], Lab]
TABLE_PATTERNS = "*.csv *.tsv *.txt *.dat *.xlsx *.xlsm *.xls"


class Files(Feature):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.saver = Saver(self.session, window)
        self.recovery_offer = RecoveryOffer(self.session, window)
        self._errand = Errand(self.session, "opening", self)
        self._default_model: ModelSpec | None = None
        self.session.may_discard = self.saver.may_discard
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def build(self, menus: Menus) -> None:
        menu = menus.file
        add_action(menu, "new", _("&New empty table"), self._new, "Ctrl+N")
        add_action(menu, "open", _("&Open…"), self._ask_and_open, "Ctrl+O")
        recent = menu.addMenu(_("Open &recent"))
        recent.setObjectName("recent")
        recent.setToolTipsVisible(True)
        recent.aboutToShow.connect(partial(fill_recent_menu, recent, self.open_path))
        menu.addSeparator()
        add_action(menu, "save", _("&Save lab"), self.saver.save, "Ctrl+S")
        add_action(menu, "save_as", _("Save lab &as…"), self.saver.save_as, "Ctrl+Shift+S")
        add_action(menu, "close_lab", _("&Close lab"), self._close_lab, "Ctrl+W")

    def start(self) -> None:
        self.recovery_offer.start()

    def may_close(self) -> bool:
        self._errand.cancel()
        return self.saver.may_discard()

    def close(self) -> None:
        self.recovery_offer.recovery.close()

    def open_path(
        self, path: Path, options: ReadOptions | None = None, adjust: Change = lambda lab: lab
    ) -> None:
        """Open a table or a lab. `adjust` sets the command line's options, and may refuse them."""
        commit_typing()
        if is_lab_file(path):
            self._errand.start(
                _("Opening “{file}”…").format(file=path.name),
                lambda task: (fingerprint(path), load_lab(path, task.checkpoint)),
                partial(self._accept_lab, path, adjust),
            )
        else:
            protect_source(path)
            self._read(Origin(path, options or ReadOptions()), adjust)

    def paste_table(self) -> None:
        """Files that were copied in a file manager are opened, and text is read as a table."""
        content = QGuiApplication.clipboard().mimeData()
        if content and (paths := _local_paths(content)):
            self.open_path(paths[0])
        elif text := QGuiApplication.clipboard().text():
            self._read(Origin(text))
        else:
            self.session.refuse(_("There is nothing to paste: copy cells in a spreadsheet first."))

    def replace_data(self, change: Change, *, has_source: bool = True) -> bool:
        commit_typing()
        self._errand.cancel()
        return self.session.replace_data(_("New data"), change, has_source=has_source)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Drops, and a Ctrl+V that no field or table took."""
        if isinstance(event, QDropEvent) and (paths := _local_paths(event.mimeData())):
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source would delete the file.
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self._open_dropped(paths)
            return True
        if event.type() == TABLE_PASTED or (_is_paste_key(event) and self.session.workspace == "fit"):
            self.paste_table()
            return True
        return False

    def _open_dropped(self, paths: list[Path]) -> None:
        if len(paths) == 1:
            self.open_path(paths[0])
        else:
            self.session.refuse(_("Drop one file at a time."))

    def _close_lab(self) -> None:
        """Nothing of this student's stays for the next."""
        self._errand.cancel()
        if self.saver.may_discard():
            self.session.document.open(example_lab(OPENING_EXAMPLE))
            self.session.show_workspace("fit")
            for key in self.session.notices.keys() - {"recovery", "no_recovery"}:
                self.session.dismiss(key)
            self.session.lab_closed.emit()

    def _new(self) -> None:
        if self.replace_data(blank_lab) and (view := self.window.findChild(DataView)):
            view.setFocus()
            view.select_block(0, 0)

    def _ask_and_open(self) -> None:
        kinds = [(_("Tables and labs"), f"{TABLE_PATTERNS} *{SUFFIX}"), (_("All files"), "*")]
        filters = ";;".join(f"{kind} ({patterns})" for kind, patterns in kinds)
        if path := ask_open_path(self.window, _("Open a table or a lab"), filters):
            self.open_path(path)

    def _accept_lab(self, path: Path, adjust: Change, loaded: tuple[Fingerprint, Lab]) -> None:
        content, lab = loaded
        if self.saver.may_discard():
            # A whole class may have opened one handout, so saving it must ask for a name.
            is_shared = lab.classroom.handout and not plain_id(lab.classroom.student_id)
            self.session.document.open(lab, None if is_shared else LabFile(path.absolute(), content))
            self.session.edit(_("Options of the command"), adjust)
            remember_file(path)

    def _read(self, origin: Origin, adjust: Change = lambda lab: lab) -> None:
        def work(task: Task) -> tuple[Reading, ModelSpec]:
            reading = origin.read(task.checkpoint, task.report)
            return reading, default_model(reading.table)

        if not self.session.refuses_other_data():
            self._errand.start(
                _("Opening “{file}”…").format(file=origin.title),
                work,
                lambda result: self._accept_table(origin, *result, adjust),
                ((_("Reading options…"), partial(self._preview, origin, None)),),
            )

    def _accept_table(self, origin: Origin, reading: Reading, model: ModelSpec, adjust: Change) -> None:
        refusals: list[str] = []

        def change(lab: Lab) -> Lab:
            lab = lab.with_new_data(reading.table, origin.title, model)
            try:
                return adjust(lab)
            except (Refusal, UserError) as error:  # A mistyped option is no reason to withhold the data.
                refusals.append(explain(error))
                return lab

        if self.replace_data(change, has_source=origin.path is not None):
            self._default_model = model
            self.session.notify("data", self._summary(origin, reading))
            for sentence in refusals:
                self.session.refuse(sentence)
            if origin.path:
                remember_file(origin.path)

    def _summary(self, origin: Origin, reading: Reading) -> Notice:
        """One line. Where the reader had to guess, it also gives the guess and the other reading."""
        text, count = f"{isolated(origin.title)}: {reading.summary}", len(reading.notes)
        notes = ngettext("Preview and {count} note…", "Preview and {count} notes…", count).format(count=count)
        buttons: Buttons = ((notes if count else _("Preview…"), partial(self._preview, origin, reading)),)
        for note in reading.notes:
            if note.alternative:
                reread = partial(self._read, replace(origin, options=note.alternative), self._with_same_model)
                return Notice(f"{text}. {note.text}", "warning", ((note.alternative_label, reread), *buttons))
        return Notice(text, "info", buttons)

    def _preview(self, origin: Origin, reading: Reading | None) -> None:
        from costfit_gui.ui.import_preview import ImportPreview  # Only here, to keep start-up light.

        def accept(chosen: Origin, new: Reading) -> None:
            if new is not reading:
                adjust = self._with_same_model if reading else lambda lab: lab
                self._accept_table(chosen, new, default_model(new.table), adjust)

        ImportPreview(self.window, origin, reading, accept).open()

    def _with_same_model(self, new: Lab) -> Lab:
        """Another reading of the same columns keeps the model, if the user has set one up meanwhile."""
        old = self.session.lab
        names = [[column.name for column in lab.table.columns] for lab in (old, new)]
        is_kept = names[0] == names[1] and old.model != self._default_model
        return replace(new, model=old.model) if is_kept else new


def _is_paste_key(event: QEvent) -> bool:
    is_press = event.type() == QEvent.Type.KeyPress
    return is_press and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste)


def _local_paths(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
