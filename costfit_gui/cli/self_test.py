"""`costfit self-test` uses each part of the installed app once, and says what failed."""

import os
import platform
import tempfile
from contextlib import ExitStack
from pathlib import Path

from costfit_gui import __version__
from costfit_gui.cli.options import Parser
from costfit_gui.words.language import UserError


def main(arguments: list[str]) -> int:
    parser = Parser(
        "self-test", "Check that this installation works. Your settings and work are not touched."
    )
    parser.add_argument("--log", type=Path, metavar="FILE", help="also write the results to this file")
    options = parser.parse_args(arguments)

    with ExitStack() as stack:
        try:
            log = stack.enter_context(Path(options.log or os.devnull).open("w", encoding="utf-8"))
        except OSError as error:
            raise UserError(f"{options.log} cannot be written: {error.strerror}.") from None

        def say(line: str) -> None:
            print(line, flush=True)
            print(line, file=log, flush=True)

        folder = stack.enter_context(tempfile.TemporaryDirectory(" 자가 진단", ignore_cleanup_errors=True))
        os.environ["COSTFIT_HOME"] = folder
        say(f"costfit {__version__}, Python {platform.python_version()}, {platform.platform()}")
        try:
            from costfit_gui.ui.shell.self_test import run_checks
        except ImportError as error:
            say(f"FAILED  load the window's libraries: {error}")
            return 1
        failures = 0
        for name, fault in run_checks(Path(folder)):
            say(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
            failures += bool(fault)
        say(f"The self-test failed {failures} of its checks." if failures else "The self-test passed.")
    return 1 if failures else 0
