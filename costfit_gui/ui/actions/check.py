"""Check my numbers, in the Run menu."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Slot

from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.words.language import _

if TYPE_CHECKING:
    from costfit_gui.ui.check_window import CheckWindow


class Checking(Feature):
    dialog: "CheckWindow | None" = None
    """Closing only hides it, so that the student's numbers stay."""

    def build(self, menus: Menus) -> None:
        menus.run.addSeparator()
        add_action(menus.run, "check", _("Check my &numbers…"), self._open, "Ctrl+Shift+K")
        if old := self.dialog:
            self.dialog = self._make_dialog()
            self.dialog.box.set_source(old.box.source)
            self.dialog.move(old.pos())
            self.dialog.setVisible(old.isVisible())
            old.hide()
            old.deleteLater()

    def start(self) -> None:
        self.session.lab_closed.connect(self._forget)

    @Slot()
    def _forget(self) -> None:
        if self.dialog:
            self.dialog.hide()
            self.dialog.deleteLater()
        self.dialog = None

    def close(self) -> None:
        if self.dialog:
            self.dialog.hide()

    def _make_dialog(self) -> "CheckWindow":
        from costfit_gui.ui.check_window import CheckWindow  # Only here, to keep start-up light.

        return CheckWindow(self.session, self.window)

    def _open(self) -> None:
        self.session.show_workspace("fit")
        self.dialog = self.dialog or self._make_dialog()
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()
