"""The Edit menu: undo and redo, the table's commands, and generated data."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtGui import QKeySequence

from costfit_gui.core.digits import shown
from costfit_gui.core.generate import TRUTHS, Recipe, generate
from costfit_gui.state.session import Notice
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.actions.files import Files
from costfit_gui.ui.data_table.panel import TablePanel
from costfit_gui.ui.generate_dialog import GenerateDialog
from costfit_gui.ui.widgets.basic import menu_text
from costfit_gui.words.editing import KIND_NAMES
from costfit_gui.words.language import _

if TYPE_CHECKING:
    from costfit_gui.ui.window import Window


class Editing(Feature):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._recipe = Recipe()
        self.session.document.changed.connect(self._name_steps)

    def build(self, menus: Menus) -> None:
        self._menu = menu = menus.edit
        document = self.session.document
        self._undo = add_action(menu, "undo", "", document.undo, "Ctrl+Z")
        self._redo = add_action(menu, "redo", "", document.redo)
        self._redo.setShortcuts([QKeySequence("Ctrl+Y"), QKeySequence("Ctrl+Shift+Z")])
        menu.addSeparator()
        paste = self.window.feature(Files).paste_table
        add_action(menu, "paste_table", _("Paste as a new ta&ble"), paste, "Ctrl+Shift+V")
        add_action(menu, "generate", _("&Generate data…"), self._show_generator, "Ctrl+G")
        self._points = add_action(menu, "edit_points", _("Edit points on the pl&ot"), self._toggle_points)
        self._points.setCheckable(True)
        self._own_count = len(menu.actions())
        menu.aboutToShow.connect(self._add_table_commands)
        self._name_steps()
        if dialog := self.window.findChild(GenerateDialog):
            dialog.close()  # It is in the old language and colours.

    @Slot()
    def _name_steps(self) -> None:
        document = self.session.document
        for action, step, plain, named in [
            (self._undo, document.undo_label, _("&Undo"), _("&Undo: {step}")),
            (self._redo, document.redo_label, _("&Redo"), _("&Redo: {step}")),
        ]:
            action.setEnabled(step is not None)
            action.setText(named.format(step=menu_text(step)) if step else plain)

    @Slot()
    def _add_table_commands(self) -> None:
        self._points.setChecked(self.session.edits_points)
        self._points.setEnabled(not self.session.lab.is_typed and "data" not in self.session.locked)
        for action in self._menu.actions()[self._own_count :]:
            self._menu.removeAction(action)
            if action.isSeparator():
                action.deleteLater()
        panel = self.window.findChild(TablePanel)
        if panel and panel.isVisible():
            panel.commands.fill(self._menu, slice(3))

    def _toggle_points(self) -> None:
        self.session.set_edits_points(not self.session.edits_points)
        self.session.show_workspace("fit")

    def _show_generator(self) -> None:
        dialog = self.window.findChild(GenerateDialog)
        if dialog is None or not dialog.isVisible():
            dialog = GenerateDialog(self.window, self._recipe, self._generate)
        dialog.show()
        dialog.activateWindow()

    def _generate(self, recipe: Recipe) -> None:
        self._recipe = recipe
        title = _(KIND_NAMES[recipe.kind])
        credit = _("Generated from {truth}, with noise σ = {noise} and seed {seed}.").format(
            truth=TRUTHS[recipe.kind], noise=shown(recipe.noise), seed=recipe.seed
        )
        table, model = generate(recipe)
        if self.window.feature(Files).replace_data(
            lambda lab: lab.with_new_data(table, title, model, credit)
        ):
            self.session.notify("data", Notice(credit))
