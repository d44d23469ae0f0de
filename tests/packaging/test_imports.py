"""What import-linter cannot see: the parts of PySide6, and the commands that are imported by name."""

import subprocess
import sys

from costfit_gui.cli import COMMANDS


def qt_loaded_by(code):
    report = "print(*(name for name in sys.modules if name.startswith(('PySide6.Qt', 'pyqtgraph'))))"
    program = f"import importlib, pkgutil, sys\n{code}\n{report}"
    return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())


def test_state_loads_only_qt_core():
    code = """
from costfit_gui import state
for module in pkgutil.walk_packages(state.__path__, "costfit_gui.state."):
    importlib.import_module(module.name)
"""
    assert qt_loaded_by(code) == {"PySide6.QtCore"}


def test_every_command_has_a_module_that_starts_without_qt():
    modules = [f"costfit_gui.cli.{command.replace('-', '_')}" for command in [*COMMANDS, "window"]]
    assert not qt_loaded_by(f"for name in {modules}: importlib.import_module(name).main")
