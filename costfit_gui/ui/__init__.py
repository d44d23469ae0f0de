"""The window. Only this layer has widgets.

An error that escapes into Qt's own code can crash PySide6 on Python 3.11. So the event handlers, painters and
data methods of this package's classes report their errors, and return.
"""

import inspect
import re
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from PySide6 import QtGui  # noqa: F401 (where it cannot load, this raises, but QtWidgets crashes)
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGraphicsItem

CALLED_BY_QT = re.compile(
    r"\w+Event|event|eventFilter|paint|drawForeground|data|headerData|setData|insertFromMimeData"
)


def _reporting_errors(method: Callable[..., Any], instead: bool | None) -> Callable[..., Any]:
    """Wrap a method so that it reports any error and returns `instead`."""

    @wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return instead

    return guarded


def _guard_subclass(kind: type, /, **_options: Any) -> None:
    """Wrap each method that Qt calls in a new subclass of this package, so that no error escapes."""
    for name, method in list(vars(kind).items()) if kind.__module__.startswith(__name__) else ():
        if CALLED_BY_QT.fullmatch(name) and inspect.isfunction(method):
            setattr(
                kind,
                name,
                _reporting_errors(method, False if name in ("event", "eventFilter", "setData") else None),
            )


for _root in (QObject, QGraphicsItem):
    setattr(_root, "__init_subclass__", classmethod(_guard_subclass))  # noqa: B010 (mypy refuses the assignment)
