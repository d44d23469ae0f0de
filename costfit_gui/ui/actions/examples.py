"""The Examples menu."""

from functools import partial

from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.state.session import Notice
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.actions.files import Files
from costfit_gui.ui.widgets.basic import plain_tip
from costfit_gui.words.language import _


class Examples(Feature):
    def build(self, menus: Menus) -> None:
        menus.examples.setToolTipsVisible(True)
        for key, example in EXAMPLES.items():
            action = add_action(menus.examples, f"example:{key}", _(example.title), partial(self._open, key))
            action.setToolTip(plain_tip(_(example.credit)))

    def _open(self, key: str) -> None:
        if self.window.feature(Files).replace_data(lambda lab: example_lab(key, lab)):
            lab = self.session.lab
            self.session.notify("data", Notice(f"{lab.title}: {lab.credit}"))
