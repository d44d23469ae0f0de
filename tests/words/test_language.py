"""The Korean catalogue has every sentence of the source, no other, and the same placeholders."""

import ast
import re
from pathlib import Path
from string import Formatter

import polib
import pytest

import costfit_gui
from costfit_gui.lessons.format.markup import CONTROL
from costfit_gui.words.language import RESOURCES, _, ngettext, set_language

HANGUL = re.compile("[가-힣]")


@pytest.fixture(scope="module")
def catalogue():
    return polib.pofile((RESOURCES / "locale" / "ko.po").read_text(encoding="utf-8"))


def placeholders(text):
    return {(name, spec) for _text, name, spec, _conversion in Formatter().parse(text) if name is not None}


def marked_text(source):
    """(singular, plural or "") of each marked string. Babel would miss the calls inside f-strings."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(ast.Name("_" | "N_"), [ast.Constant(text)]):
                yield text, ""
            case ast.Call(ast.Name("ngettext"), [ast.Constant(singular), ast.Constant(plural), _count]):
                yield singular, plural


def test_marked_text_is_found_inside_f_strings_too():
    source = """N_("a"), ngettext("b", "bs", 2), f"**{_('c')}**", _(name), print("d")"""
    assert set(marked_text(source)) == {("a", ""), ("b", "bs"), ("c", "")}


def test_no_sentence_is_missing_or_left_over(catalogue):
    paths = Path(costfit_gui.__file__).parent.rglob("*.py")
    in_source = {message for path in paths for message in marked_text(path.read_text(encoding="utf-8"))}
    translated = {(entry.msgid, entry.msgid_plural) for entry in catalogue.translated_entries()}
    assert sorted(in_source - translated) == []
    assert sorted(translated - in_source) == []


def test_the_compiled_catalogue_is_current(catalogue):
    assert (RESOURCES / "locale" / "ko.mo").read_bytes() == catalogue.to_binary(), (
        "run packaging/catalogues.py"
    )


def test_placeholders_and_menu_keys_match(catalogue):
    for entry in catalogue:
        english, korean = entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)
        assert placeholders(korean) == placeholders(english), english
        assert re.findall("&.?", korean) == re.findall("&.?", english.upper()), english
        assert CONTROL.findall(korean) == CONTROL.findall(english), english
        assert HANGUL.search(korean) or len(re.findall("[a-z]{3,}", re.sub("{.*?}", "", english))) < 2, (
            english
        )


def test_every_control_that_korean_text_names_has_a_korean_name(catalogue):
    lessons = [path.read_text(encoding="utf-8") for path in (RESOURCES / "lessons").glob("*.toml")]
    lines = "\n".join([*lessons, *(entry.msgstr for entry in catalogue)]).splitlines()
    named = {name for line in lines if HANGUL.search(line) for name in CONTROL.findall(line)}
    assert {"Run", "Reset page"} <= named
    assert named - {entry.msgid for entry in catalogue} == set()


def test_it_uses_the_terms_of_korean_courses_and_says_how_it_was_made(catalogue):
    assert "model-translated" in catalogue.header
    set_language("ko")
    assert _("Learning rate α") == "학습률 α"
    assert "경사 하강법" in _("Press Run to watch gradient descent.")
    assert HANGUL.search(ngettext("{count:,} row", "{count:,} rows", 2))
