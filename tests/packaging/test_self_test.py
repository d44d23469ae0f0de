import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from costfit_gui.cli import main
from costfit_gui.ui.shell.self_test import SelfTest


def self_test(folder, preparation):
    """In a process of its own, as it takes over the application. Gives the exit status and the log."""
    log, scratch = folder / "log.txt", folder / "scratch"
    scratch.mkdir()
    program = f"import sys\n{preparation}\nfrom costfit_gui.cli import main\nsys.exit(main())"
    command = [sys.executable, "-c", program, "self-test", "--log", log]
    status = subprocess.run(command, env={**os.environ, "TMPDIR": str(scratch)}, timeout=300).returncode
    assert not list(scratch.iterdir())
    return status, log.read_text(encoding="utf-8")


def test_it_passes_without_streams_and_leaves_the_users_folder_alone(tmp_path, private_home):
    before = {path: path.read_bytes() for path in private_home.iterdir()}
    status, log = self_test(tmp_path, "sys.stdin = sys.stdout = sys.stderr = None")
    assert (status, log.splitlines()[-1]) == (0, "The self-test passed."), log
    assert {path: path.read_bytes() for path in private_home.iterdir()} == before


def test_it_names_each_broken_part_and_goes_on(tmp_path):
    damage = """
sys.modules["python_calamine"] = None
from costfit_gui.ui.fit.loss import LossPanel
def draw(panel, frame):
    raise RuntimeError('no ink')
LossPanel.draw = draw
"""
    status, log = self_test(tmp_path, damage)
    assert status == 1
    assert re.search("FAILED  draw every panel: RuntimeError: .*no ink", log)
    assert "FAILED  read a workbook: ModuleNotFoundError" in log
    assert "ok      read a cp949 file" in log


def test_it_says_when_qt_cannot_be_loaded(tmp_path):
    status, log = self_test(tmp_path, "sys.modules['PySide6.QtGui'] = None")
    assert status == 1
    assert "FAILED  load the window's libraries" in log


def test_a_log_that_cannot_be_written_is_refused(tmp_path, capsys):
    assert main(["self-test", "--log", str(tmp_path / "missing" / "log.txt")]) == 2
    assert "log.txt cannot be written" in capsys.readouterr().err


def scipy_imports():
    for path in (Path(__file__).parents[2] / "costfit_gui").rglob("*.py"):
        for module, names in re.findall(
            r"from (scipy\S*) import ([\w, ]+)", path.read_text(encoding="utf-8")
        ):
            yield from (f"{module}.{name.strip()}" for name in names.split(","))


@pytest.mark.parametrize("name", sorted(scipy_imports()))
def test_it_uses_all_that_the_app_imports_from_scipy(name, monkeypatch, tmp_path):
    def missing(*_arguments, **_options):
        raise ImportError(name)

    monkeypatch.setattr(name, missing)
    with pytest.raises(ImportError, match=name):
        SelfTest(tmp_path).fit_equation()
