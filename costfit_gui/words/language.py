"""The current language. Text is marked for translation where it is written, and looked up when shown."""

import gettext
from importlib.resources import files
from pathlib import Path

LANGUAGES = {"en": "English", "ko": "한국어"}
RESOURCES = Path(str(files("costfit_gui.resources")))

_language = "en"
_catalog = gettext.NullTranslations()


def set_language(language: str) -> None:
    global _language, _catalog
    _language, _catalog = language, gettext.NullTranslations()
    if language != "en":
        with (RESOURCES / "locale" / f"{language}.mo").open("rb") as file:
            _catalog = gettext.GNUTranslations(file)


def current_language() -> str:
    return _language


def _(text: str) -> str:
    return _catalog.gettext(text)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalog.ngettext(singular, plural, count)


def N_(text: str) -> str:
    """Marks text in a constant for translation. Pass it through `_` when it is shown."""
    return text


class UserError(Exception):
    """An error in the user's input. Its message is one translated line that names the cause."""
