"""The View menu: workspaces, appearance, language and the remembered layout."""

from functools import partial

from PySide6.QtCore import QTimer, Slot
from PySide6.QtGui import QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu

from costfit_gui.state.preferences import preferences
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.appearance import Appearance, apply_appearance, chosen_colours
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.cards import Split
from costfit_gui.words.language import LANGUAGES, _


class View(Feature):
    def build(self, menus: Menus) -> None:
        menu, now = menus.view, Appearance.saved()
        for number, (key, button) in enumerate(self.window.switch.buttons.items(), 1):
            add_action(
                menu,
                f"workspace:{key}",
                button.text(),
                partial(self.session.show_workspace, key),
                f"Ctrl+{number}",
            )
        menu.addSeparator()
        large = add_action(
            menu,
            "large_text",
            _("&Large text"),
            lambda: self._choose("large_text", not now.large_text),
            "Ctrl+L",
        )
        large.setCheckable(True)
        large.setChecked(now.large_text)
        themes = {"system": _("As the system"), "light": _("Light"), "dark": _("Dark")}
        self._add_choices(menu.addMenu(_("&Colours")), "theme", themes, now.theme)
        languages = {
            "system": _("As the system"),
            **LANGUAGES,
            "ko": f"{LANGUAGES['ko']} ({_('model-translated')})",
        }
        self._add_choices(menu.addMenu("Language / 언어"), "language", languages, now.language)
        menu.addSeparator()
        add_action(menu, "reset_layout", _("&Reset layout"), self._reset_layout)

    def start(self) -> None:
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def close(self) -> None:
        preferences().setValue("layout/window", self.window.saveGeometry())

    def _add_choices(self, menu: QMenu, setting: str, options: dict[str, str], current: str) -> None:
        group = QActionGroup(menu)
        for key, text in options.items():
            action = add_action(menu, f"{setting}:{key}", text, partial(self._choose, setting, key))
            action.setCheckable(True)
            action.setChecked(key == current)
            group.addAction(action)

    def _choose(self, setting: str, value: str | bool) -> None:
        preferences().setValue(setting, value)
        QTimer.singleShot(0, self, self._apply)  # The menu that is calling must outlive this call.

    @Slot()
    def _apply(self) -> None:
        apply_appearance(Appearance.saved())
        self.window.rebuild()

    @Slot()
    def _follow_system(self) -> None:
        if chosen_colours(Appearance.saved()) is not colours():
            QTimer.singleShot(0, self, self._apply)

    def _reset_layout(self) -> None:
        preferences().remove("layout")
        for split in self.window.findChildren(Split):
            if split.objectName():
                split.reset_sizes()
