"""The Korean catalogue has every sentence of the source, no other, and the same placeholders."""

import re
from pathlib import Path
from string import Formatter

import polib
import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir

import costfit_gui
from costfit_gui.words.language import RESOURCES, _, ngettext, set_language

HANGUL = re.compile("[가-힣]")


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile((RESOURCES / "locale" / "ko.po").read_text(encoding="utf-8"))


def placeholders(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def test_no_sentence_is_missing_or_left_over(catalogue):
    found = extract_from_dir(Path(costfit_gui.__file__).parent, keywords=DEFAULT_KEYWORDS)
    in_source = {
        message if isinstance(message, tuple) else (message, "") for _file, _line, message, *_rest in found
    }
    translated = {(entry.msgid, entry.msgid_plural) for entry in catalogue.translated_entries()}
    assert sorted(in_source - translated) == []
    assert sorted(translated - in_source) == []


def test_placeholders_and_menu_keys_match(catalogue):
    for entry in catalogue:
        english, korean = entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)
        assert placeholders(korean) == placeholders(english), english
        assert korean.count("&") == english.count("&"), english
        assert HANGUL.search(korean) or len(re.findall("[a-z]{3,}", re.sub("{.*?}", "", english))) < 2, (
            english
        )


def test_it_uses_the_terms_of_korean_courses_and_says_how_it_was_made(catalogue):
    assert "model-translated" in catalogue.header
    set_language("ko")
    assert _("Learning rate α") == "학습률 α"
    assert "경사 하강법" in _("Press Run to watch gradient descent.")
    assert HANGUL.search(ngettext("{count} row", "{count} rows", 2))
