"""PyInstaller's recipe, for Windows, Linux and macOS. `python packaging/run.py bundle` runs it."""

import sys
from pathlib import Path

from notices import third_party_notices
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from costfit_gui import __version__
from costfit_gui.words.language import LANGUAGES, RESOURCES

HERE = Path(CONF["specpath"])
ICON = str(RESOURCES / "icons" / "costfit.png")  # PyInstaller converts it to .ico or .icns.
UNUSED_MODULES = [
    *("PySide6.QtDBus", "PySide6.QtNetwork", "PySide6.QtTest", "ssl", "_ssl"),
    *(f"PIL.{part}" for part in ("_avif", "_webp", "_imagingft", "_imagingcms", "_imagingtk", "ImageQt")),
    *("setuptools", "tkinter", "readline", "sqlite3", "curses", "pydoc_data"),
    # costfit imports scipy.optimize and scipy.special. They need all the other parts that still ship.
    *(f"scipy.{part}" for part in ("integrate", "interpolate", "io", "ndimage", "signal", "stats")),
]
UNUSED_FOLDERS = ["pyqtgraph/colors/maps", "pyqtgraph/icons/peegee"]
# Qt links to these though costfit draws without OpenGL. They only pass calls on, and hold no driver.
LINUX_LIBRARIES = ["libGL.so.1", "libEGL.so.1", "libGLX.so.0", "libGLdispatch.so.0"]
LINUX_FONTS = ["NanumGothic.ttf", "DejaVuSans.ttf"]


def system_file(folder: str, pattern: str) -> str:
    return str(next(Path(folder).glob(pattern), None) or sys.exit(f"The bundle needs {folder}/{pattern}."))


def is_needed(name: str) -> bool:
    path = Path(name)
    if path.suffix == ".qm":
        return path.stem in [f"qtbase_{language}" for language in LANGUAGES]
    if path.suffix == ".pyi" or any(map(path.is_relative_to, UNUSED_FOLDERS)):
        return False
    # Windows 10 has its own C runtime, and opengl32sw is 20 MB of software OpenGL.
    return not path.name.lower().startswith(("api-ms-win-", "ucrtbase", "opengl32sw"))


analysis = Analysis(
    [str(HERE / "launch.py")],
    # The commands are imported by name, and so are pyqtgraph's OpenGL classes, which it only subclasses.
    hiddenimports=[*collect_submodules("costfit_gui"), "PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"],
    datas=collect_data_files("costfit_gui.resources"),
    hookspath=[str(HERE / "hooks")],
    excludes=UNUSED_MODULES,
)
files = [entry for entry in analysis.binaries + analysis.datas if is_needed(entry[0])]
if sys.platform == "linux":
    libraries = f"/usr/lib/{sys.implementation._multiarch}"
    files += [(name, system_file(libraries, name), "BINARY") for name in LINUX_LIBRARIES]
    files += [
        (f"fonts/{name}", system_file("/usr/share/fonts", f"**/{name}"), "DATA") for name in LINUX_FONTS
    ]
    files += [("fonts.conf", str(HERE / "linux" / "fonts.conf"), "DATA")]

sources = [Path(source) for name, source, kind in files if kind in ("BINARY", "EXTENSION") or ".ttf" in name]
Path(CONF["distpath"], "THIRD-PARTY-NOTICES.txt").write_text(third_party_notices(sources), encoding="utf-8")

modules = PYZ(analysis.pure)
programs = [
    EXE(
        modules,
        analysis.scripts,
        name=name,
        console=has_console,
        icon=None if sys.platform == "linux" else ICON,
        exclude_binaries=True,
    )
    for name, has_console in [("costfit-gui", False), ("costfit", True)]
]
folder = COLLECT(*programs, files, name="costfit")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="costfit.app",
        icon=ICON,
        version=__version__,
        # Left alone, these would follow the console program.
        info_plist={
            "CFBundleExecutable": "costfit-gui",
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
        },
    )
