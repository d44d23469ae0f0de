"""The files that were opened or saved last."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from costfit_gui.state.preferences import preferences
from costfit_gui.ui.actions.feature import add_action
from costfit_gui.ui.widgets.basic import menu_text, plain_tip
from costfit_gui.words.language import _

KEY = "recent_files"
MOST_RECENT = 8


def recent_files() -> list[Path]:
    preferences().sync()  # Another running copy may have added to them.
    saved = preferences().value(KEY)
    names = saved if isinstance(saved, list) else [saved]  # A list of one comes back as its item.
    return [Path(name) for name in names if isinstance(name, str) and name]


def remember_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    preferences().setValue(KEY, [str(each) for each in paths][:MOST_RECENT])


def fill_recent_menu(menu: QMenu, open_path: Callable[[Path], object]) -> None:
    menu.clear()
    paths = recent_files()
    for number, path in enumerate(paths, 1):
        has_namesake = sum(other.name == path.name for other in paths) > 1
        name = str(Path(path.parent.name, path.name)) if has_namesake else path.name
        action = add_action(
            menu, f"recent:{number}", f"&{number}  {menu_text(name)}", partial(open_path, path)
        )
        action.setToolTip(plain_tip(str(path)))
    menu.addSeparator()
    clear = add_action(menu, "clear_recent", _("&Clear this list"), lambda: preferences().remove(KEY))
    clear.setEnabled(bool(paths))
