"""The list of files that were most recently opened or saved."""

from pathlib import Path

from costfit_gui.state.remembered.preferences import preferences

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


def forget_files() -> None:
    preferences().remove(KEY)
