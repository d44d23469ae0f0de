"""What is remembered between starts. It holds none of a student's data."""

import os
from functools import cache
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def app_folder() -> Path:
    """Where settings, the log and recovery copies live. COSTFIT_HOME moves it, say to a USB stick."""
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(os.environ.get("COSTFIT_HOME") or Path(usual, "costfit"))


def preferences() -> QSettings:
    return _settings_in(app_folder())


@cache
def _settings_in(folder: Path) -> QSettings:
    """One object for the whole run, so that choices hold even where the folder is read-only."""
    return QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)
