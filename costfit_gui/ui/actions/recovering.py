"""The offer to bring back work that a crash left unsaved."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject, Slot

from costfit_gui.core.lab import Lab
from costfit_gui.files.lab_file import load_lab
from costfit_gui.state.recovery import Copy, Recovery
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.actions.errand import Errand
from costfit_gui.ui.actions.saving import Saver
from costfit_gui.words.language import _


class RecoveryOffer(QObject):
    def __init__(self, session: Session, saver: Saver) -> None:
        super().__init__(saver)
        self._session, self._saver = session, saver
        self.recovery = Recovery(session.document, self)
        self._errand = Errand(session, "recovering", self)
        self.recovery.failed.connect(self._warn)

    def start(self) -> None:
        self.recovery.find_orphans()
        self._offer_next()

    def _offer_next(self) -> None:
        if not self.recovery.orphans:
            self._session.dismiss("recovery")
            return
        orphan = self.recovery.orphans[0]
        time = datetime.fromtimestamp(orphan.written_at).strftime("%Y-%m-%d %H:%M")
        text = _("costfit did not close properly. It kept your unsaved work from {time}.").format(time=time)
        buttons = (
            (_("Recover"), partial(self._recover, orphan)),
            (_("Discard"), partial(self._discard, orphan)),
        )
        self._session.notify("recovery", Notice(text, "warning", buttons))

    def _recover(self, orphan: Copy) -> None:
        def accept(lab: Lab) -> None:
            if self._saver.may_discard():
                self._session.document.open(lab, is_modified=True)
                self.recovery.take_over(orphan)
                self._offer_next()

        self._errand.start(
            _("Recovering your work…"), lambda task: load_lab(orphan.path, task.checkpoint), accept
        )

    def _discard(self, orphan: Copy) -> None:
        self._errand.cancel()
        self.recovery.discard(orphan)
        self._offer_next()

    @Slot(str)
    def _warn(self, cause: str) -> None:
        text = _("costfit cannot keep a copy of your work in case of a crash, so save often. {cause}")
        self._session.notify("no_recovery", Notice(text.format(cause=cause), "warning"))
