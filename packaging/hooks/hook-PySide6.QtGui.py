"""Replaces PyInstaller's hook, which takes every Qt plugin, and with them QML, GTK and Qt's networking."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

PLUGINS = {
    *("qwindows", "qcocoa", "qxcb", "qoffscreen"),
    *("qwayland", "qwayland-generic", "xdg-shell", "bradient"),
    # Typing Hangul and accents on Linux. Windows and macOS need no plugin for it.
    *("ibusplatforminputcontextplugin", "composeplatforminputcontextplugin"),
    # Linux desktops' own file dialogs, and whether they are light or dark.
    "qxdgdesktopportal",
    "qjpeg",  # For the pictures in lessons.
}

hiddenimports, binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in binaries
    if "plugins" not in Path(folder).parts or Path(source).stem.removeprefix("lib") in PLUGINS
]
