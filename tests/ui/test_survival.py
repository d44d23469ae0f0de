"""Thirty students will click everything in every order, on a PC with no network."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.ui.monkey import Monkey


@pytest.mark.parametrize("seed", [1, 2])
def test_a_monkey_breaks_nothing(qtbot, tmp_path, seed):
    monkey = Monkey(seed, tmp_path)
    try:
        # Its path also depends on when background work ends, and may stay long where no J is shown.
        for done in range(1, 2001):
            monkey.act()
            if done >= 250 and monkey.costs_checked > 20:
                break
    finally:
        print(*monkey.log, sep="\n")
        monkey.close()
    assert monkey.costs_checked > 20


# Python reports every socket that it makes. Qt can make one only through its network library.
WATCHED_SELF_TEST = """
import sys
from pathlib import Path

sockets = []
sys.addaudithook(lambda event, _details: event.startswith("socket.__new__") and sockets.append(event))
from costfit_gui.cli import main

status = main(["self-test"])
maps = Path("/proc/self/maps")
uses_qt_network = "PySide6.QtNetwork" in sys.modules or (maps.exists() and "Qt6Network" in maps.read_text())
seen = len(sockets)
import socket

socket.socket().close()
print(status, seen, uses_qt_network, len(sockets))
"""


def test_no_network_connection_is_opened():
    """The self-test goes through the whole app. The socket made after it shows that the watch works."""
    command = [sys.executable, "-c", WATCHED_SELF_TEST]
    run = subprocess.run(
        command, capture_output=True, encoding="utf-8", cwd=Path(__file__).parents[2], timeout=300
    )
    assert run.stdout.splitlines()[-1] == "0 0 False 1", run.stdout + run.stderr
