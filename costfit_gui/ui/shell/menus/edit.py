"""The Edit menu: undo and redo, other data, and the table's commands."""

from collections.abc import Callable

from PySide6.QtCore import Slot

from costfit_gui.settings.descent import DATA
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.shell.menus.menu import Menu
from costfit_gui.ui.table.panel import TablePanel
from costfit_gui.ui.widgets.basic import menu_text
from costfit_gui.words.language import _


class EditMenu(Menu):
    """Offers undo, redo and new data, and the table's commands while a table is visible."""

    def __init__(self, services: Services, table: Callable[[], TablePanel]) -> None:
        super().__init__(_("&Edit"))
        self._session, self._table, document = services.session, table, services.session.document
        self._undo = self.add("undo", "", document.undo, "Ctrl+Z")
        self._redo = self.add("redo", "", document.redo, "Ctrl+Y", "Ctrl+Shift+Z")
        self.addSeparator()
        self.add("paste_table", _("Paste as a new ta&ble"), services.opener.paste_table, "Ctrl+Shift+V")
        self.add("generate", _("&Generate data…"), services.side_windows.show_generator, "Ctrl+G")
        self._points = self.add("edit_points", _("Edit points on the pl&ot"), self._toggle_points)
        self._points.setCheckable(True)
        self._own_count = len(self.actions())
        self.aboutToShow.connect(self._add_table_commands)
        document.changed.connect(self._name_steps)
        self._name_steps()

    @Slot()
    def _name_steps(self) -> None:
        document = self._session.document
        for action, step, plain, named in [
            (self._undo, document.undo_label, _("&Undo"), _("&Undo: {step}")),
            (self._redo, document.redo_label, _("&Redo"), _("&Redo: {step}")),
        ]:
            action.setEnabled(step is not None)
            action.setText(named.format(step=menu_text(step)) if step else plain)

    @Slot()
    def _add_table_commands(self) -> None:
        self._points.setChecked(self._session.edits_points)
        self._points.setEnabled(not (self._session.lab.is_typed or self._session.is_locked(DATA)))
        for action in self.actions()[self._own_count :]:
            self.removeAction(action)
            if action.isSeparator():
                action.deleteLater()
        if self._table().isVisible():
            self._table().commands.fill(self, slice(3))

    def _toggle_points(self) -> None:
        self._session.set_edits_points(not self._session.edits_points)
        self._session.show_workspace("fit")
