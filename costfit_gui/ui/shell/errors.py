"""An unexpected error goes to a rotating log and a short notice, and the work stays open."""

import logging
import platform
import sys
import traceback
from contextlib import suppress
from types import TracebackType

from PySide6.QtGui import QGuiApplication

from costfit_gui import __version__
from costfit_gui.state.remembered.preferences import app_folder
from costfit_gui.state.session import Notice, Session
from costfit_gui.words.language import _

LOG_BYTES, OLD_LOGS = 500_000, 2


def report_error(session: Session, error: BaseException) -> None:
    heading = f"costfit {__version__}, Python {platform.python_version()}, {platform.platform()}\n"
    details = heading + "".join(traceback.format_exception(error))
    # The message may quote a student's data, so the log, which stays on a shared PC, gets only the place.
    _log(heading + "".join(traceback.format_tb(error.__traceback__)) + type(error).__name__)
    if isinstance(error, MemoryError):
        text = _(
            "This computer ran out of memory. Your work is still here: save it, and close other programs."
        )
    else:
        text = _("Something went wrong inside costfit. Your work is still here, and can be saved.")
    copy = _("Copy details"), lambda: QGuiApplication.clipboard().setText(details)
    session.notify("error", Notice(text, "error", (copy,)))


def _log(text: str) -> None:
    from logging.handlers import RotatingFileHandler  # Only here, to keep start-up light.

    with suppress(OSError):
        app_folder().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(app_folder() / "costfit.log", "a", LOG_BYTES, OLD_LOGS, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        handler.emit(logging.makeLogRecord({"msg": text}))
        handler.close()


def catch_errors(session: Session) -> None:
    def hook(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        report_error(session, error)

    sys.excepthook = hook
