"""The Run menu."""

import math
from collections.abc import Callable
from functools import partial

from costfit_gui.state.keeping import Keeper
from costfit_gui.state.runner import Runner
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.words.language import _


class Running(Feature):
    def build(self, menus: Menus) -> None:
        menu = menus.run
        self._keepers = {
            runner: Keeper(self.session, runner, menu) for runner in self.session.runners.values()
        }
        commands: list[tuple[str, str, Callable[[Runner], object], str]] = [
            ("run", _("&Run"), Runner.run, "Ctrl+R"),
            ("stop", _("&Stop"), Runner.stop, "Ctrl+."),
            ("play", _("&Play or pause"), Runner.toggle_play, "F6"),
            ("back", _("One step &back"), lambda runner: runner.go_to(runner.playback.step - 1), "F7"),
            ("forward", _("One step &forward"), lambda runner: runner.go_to(runner.playback.step + 1), "F8"),
            ("first", _("Back to the s&tart"), lambda runner: runner.go_to(0), "Ctrl+F7"),
            ("last", _("Jump to the &end"), lambda runner: runner.go_to(math.inf), "Ctrl+F8"),
            ("forget", _("C&lear the run"), Runner.reset, "Ctrl+Shift+R"),
            ("keep", _("&Keep run"), lambda runner: self._keepers[runner].keep(), "Ctrl+K"),
            ("compare", _("&Compare four values of α"), self._compare, ""),
        ]
        for name, text, command, shortcut in commands:
            if name == "keep":
                menu.addSeparator()
            add_action(menu, name, text, partial(self._do, name, command), shortcut)

    def _do(self, name: str, command: Callable[[Runner], object]) -> None:
        if runner := self.session.runner:
            command(runner)
        else:
            self._move_through_training_sets(name)

    def _move_through_training_sets(self, name: str) -> None:
        from costfit_gui.state.bias_variance import Explorer  # Only here, to keep start-up light.

        explorer = Explorer.of(self.session)
        now = explorer.number
        places = {"stop": now, "back": now - 1, "forward": now + 1, "first": 0, "last": math.inf}
        if name in places:
            explorer.go_to(places[name])
        elif name in ("run", "play"):
            explorer.toggle_play()
        else:
            self.session.refuse(_("That needs a descent: use Send to Fit first."))

    def _compare(self, runner: Runner) -> None:
        runner.set_options(tab="runs")
        self._keepers[runner].compare()
