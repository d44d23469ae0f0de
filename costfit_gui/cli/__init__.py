"""The `costfit` command. Each subcommand is one module, imported only when it is asked for."""

import gc
import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from costfit_gui.core.refusal import Refusal
from costfit_gui.words.language import UserError

COMMANDS = {
    "fit": "run gradient descent on a file, without a window",
    "report": "write the PDF report of a fit, without a window",
    "describe": "summarise each column of a file, and give the correlations",
    "animate": "save a run as an animated GIF",
    "check": "compare your own history of J, w or b with the right run",
    "bias-variance": "decompose the test error, degree by degree",
    "lesson": "validate a lesson file: costfit lesson check FILE",
    "grade": "mark a folder of hand-ins, with or without a handout",
    "self-test": "check that this installation works",
}
OBJECTS_PER_COLLECTION = 30_000
"""A command keeps most of what it makes, so Python's usual 700 would scan the same objects many times."""


@contextmanager
def importing() -> Iterator[None]:
    """Pauses the garbage collector, since importing makes many objects and no garbage."""
    was_enabled, count = gc.isenabled(), len(sys.modules)
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if len(sys.modules) > count:
                gc.freeze()
            gc.enable()


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A windowed program on Windows has no streams.
            stream.reconfigure(encoding="utf-8", errors="replace")
    command = arguments.pop(0) if arguments and arguments[0] in COMMANDS else "window"
    try:
        with importing():
            module = import_module(f"costfit_gui.cli.{command.replace('-', '_')}")
        if command != "window":
            gc.set_threshold(OBJECTS_PER_COLLECTION)
        status: int = module.main(arguments)
    except (Refusal, UserError) as error:
        from costfit_gui.settings.catalogue import explain

        print(f"costfit: {explain(error, 'option')}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # Whatever read the output, such as `head`, has had enough.
        sys.stdout = io.StringIO()
        return 1
    return status
