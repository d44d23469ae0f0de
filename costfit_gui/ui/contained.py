"""Keeps an unexpected error from travelling through Qt's own code."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def contained(method: Callable[Arguments, Result]) -> Callable[Arguments, Result | None]:
    """For what Qt calls in order to draw. An error that escaped it would crash PySide6 on Python 3.11."""

    @wraps(method)
    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result | None:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return guarded
