"""The menu bar, with the workspace switch and the simpler menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenuBar

from costfit_gui import __version__
from costfit_gui.files.examples import EXAMPLES
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.session import Notice, Session
from costfit_gui.ui.dialogs.manual import page_in_focus
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.shell.appearance import Appearance
from costfit_gui.ui.shell.contents import Contents
from costfit_gui.ui.shell.menus.edit import EditMenu
from costfit_gui.ui.shell.menus.file import file_menu
from costfit_gui.ui.shell.menus.lessons import LessonsMenu
from costfit_gui.ui.shell.menus.menu import Menu
from costfit_gui.ui.transport import MOVES
from costfit_gui.ui.widgets.basic import plain_tip
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.words.language import LANGUAGES, _

SHORTCUT_ORDER = "fit", "bias_variance", "function", "data", "results"


def workspace_switch(session: Session) -> Segments:
    switch = Segments(
        [
            ("data", _("Data"), _("Add formula columns, and choose the rows (Ctrl+4)")),
            ("fit", _("Fit"), _("Fit a model to data (Ctrl+1)")),
            ("results", _("Results"), _("Errors, scores, a figure and a report (Ctrl+5)")),
            ("bias_variance", _("Bias and variance"), _("Split the test error into its parts (Ctrl+2)")),
            ("function", _("Any function"), _("Descend on a formula, with no data (Ctrl+3)")),
        ]
    )
    switch.divide_after("results")
    switch.edited.connect(session.show_workspace)
    return switch


class MenuBar(QMenuBar):
    """Holds all the menus, and the buttons that switch between workspaces."""

    def __init__(
        self,
        services: Services,
        contents: Contents,
        choose_appearance: Callable[[str, str | bool], None],
        close_window: Callable[[], object],
    ) -> None:
        super().__init__(nativeMenuBar=False)  # The workspace switch lives in it.
        self._services, self._session = services, services.session
        self.switch = workspace_switch(self._session)
        self._session.workspace_changed.connect(self._show_workspace)
        self._session.restrictions_changed.connect(self._show_workspace)
        self._show_workspace()
        self.setCornerWidget(self.switch)
        for menu in (
            file_menu(services, contents, close_window),
            EditMenu(services, contents.table),
            self._view_menu(choose_appearance, contents),
            self._run_menu(),
            self._examples_menu(),
            LessonsMenu(services, lambda: [panel.name for panel in contents.workspace.shown_panels()]),
            self._help_menu(),
        ):
            menu.setParent(self, menu.windowFlags())
            self.addMenu(menu)

    @Slot()
    def _show_workspace(self) -> None:
        self.switch.show_value(self._session.screen)
        for screen, button in self.switch.buttons.items():
            button.setEnabled(screen in self._session.open_screens)

    def _view_menu(self, choose: Callable[[str, str | bool], None], contents: Contents) -> Menu:
        menu, now = Menu(_("&View")), Appearance.saved()
        for key, button in self.switch.buttons.items():
            menu.add(
                f"workspace:{key}",
                button.text(),
                partial(self._session.show_workspace, key),
                f"Ctrl+{SHORTCUT_ORDER.index(key) + 1}",
            )
        menu.addSeparator()
        large = menu.add(
            "large_text", _("&Large text"), partial(choose, "large_text", not now.large_text), "Ctrl+L"
        )
        large.setCheckable(True)
        large.setChecked(now.large_text)
        themes = {"light": _("Light"), "dark": _("Dark")}
        languages = {**LANGUAGES, "ko": f"{LANGUAGES['ko']} ({_('model-translated')})"}
        for title, setting, options in (
            (_("&Colours"), "theme", themes),
            ("Language / 언어", "language", languages),
        ):
            choices = menu.add_menu(title)
            group = QActionGroup(choices)
            for key, text in {"system": _("As the system"), **options}.items():
                action = group.addAction(choices.add(f"{setting}:{key}", text, partial(choose, setting, key)))
                action.setCheckable(True)
                action.setChecked(key == getattr(now, setting))
        menu.addSeparator()
        menu.add(
            "fill", _("Let one panel &fill the window"), lambda: contents.workspace.toggle_filling(), "F11"
        )
        menu.add("reset_layout", _("&Reset layout"), contents.reset_layout)
        return menu

    def _run_menu(self) -> Menu:
        menu, session = Menu(_("&Run")), self._session

        def with_runs_editor(command: Callable[[KeptRunsEditor], None]) -> None:
            if runs_editor := self._services.runs_editors.get(session.workspace):
                command(runs_editor)
            else:
                session.refuse(_("This command works on a run of gradient descent: use Send to Fit first."))

        menu.add("run", _("&Run"), lambda: session.player.run(), "Ctrl+R")
        for name, move in MOVES.items():
            menu.add(name, _(move.text), partial(move.make_in, session), move.shortcut)
        menu.add("forget", _("C&lear the run"), lambda: session.player.reset(), "Ctrl+Shift+R")
        menu.addSeparator()
        menu.add(
            "keep",
            _("&Keep run"),
            lambda: with_runs_editor(
                KeptRunsEditor.keep_fit if session.screen == "results" else KeptRunsEditor.keep
            ),
            "Ctrl+K",
        )
        compare = session.unless_withheld(partial(with_runs_editor, KeptRunsEditor.compare))
        menu.add("compare", _("&Compare four values of α"), compare)
        try_starts = session.unless_withheld(partial(with_runs_editor, KeptRunsEditor.try_other_starts))
        starts = menu.add("other_starts", _("Try other starts"), try_starts)
        menu.aboutToShow.connect(
            lambda: starts.setVisible(session.workspace == "fit" and session.lab.model.kind.is_trained)
        )
        menu.addSeparator()
        check = session.unless_withheld(self._services.side_windows.show_check)
        menu.add("check", _("Check my &numbers…"), check, "Ctrl+Shift+K")
        return menu

    def _examples_menu(self) -> Menu:
        menu = Menu(_("E&xamples"))
        menu.setToolTipsVisible(True)
        for key, example in EXAMPLES.items():
            action = menu.add(
                f"example:{key}", _(example.title), partial(self._services.opener.open_example, key)
            )
            action.setToolTip(plain_tip(_(example.credit)))
        return menu

    def _help_menu(self) -> Menu:
        menu, show = Menu(_("&Help")), self._services.side_windows.show_manual
        about = _(
            "costfit {version} works offline. Its Korean text is model-translated. "
            "It uses Qt, under the GNU LGPL version 3."
        ).format(version=__version__)
        menu.add("manual", _("&Manual"), lambda: show(page_in_focus(self._session.screen)), "F1")
        menu.add("shortcuts", _("&Shortcuts"), partial(show, "shortcuts"))
        menu.add("lab_plan", _("A 90-minute &lab"), partial(show, "lab-plan"))
        menu.add("about", _("&About costfit"), partial(self._session.notify, "about", Notice(about)))
        return menu
