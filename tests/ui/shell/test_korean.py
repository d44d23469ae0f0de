import re

import pytest
from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QAbstractButton, QLabel, QMessageBox, QWidget

from costfit_gui.files.examples import example_lab
from costfit_gui.ui.shell.appearance import Appearance, apply_appearance
from costfit_gui.words.language import current_language

# The data's own words, and symbols that Korean courses also write in Latin letters.
NOT_OURS = re.compile(r"size|price|origin|MSE|Adam|Ctrl|sin|pi|Language")


@pytest.mark.parametrize("workspace", ["fit", "bias_variance", "function"])
def test_no_english_is_left_on_screen(student, workspace):
    student.menu("language:ko")
    student.open_lab(example_lab("houses"))
    student.run_to_end()
    student.menu(f"workspace:{workspace}")
    widgets = student.workspace.findChildren(QWidget)
    texts = [widget.text() for widget in widgets if isinstance(widget, QLabel | QAbstractButton)]
    assert sum(bool(re.search("[가-힣]", text)) for text in texts) > 15
    assert [text for text in texts if re.search("[A-Za-z]{3}", NOT_OURS.sub("", text))] == []


def test_qts_own_dialogs_are_korean_too(student):
    student.menu("language:ko")
    box = QMessageBox(QMessageBox.Icon.NoIcon, "", "", QMessageBox.StandardButton.Cancel, student.window)
    assert "취소" in box.buttons()[0].text()


@pytest.mark.parametrize(("system", "language"), [("ko_KR", "ko"), ("de_DE", "en")])
def test_the_language_follows_the_system(shell, monkeypatch, system, language):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(system))
    apply_appearance(Appearance())
    assert current_language() == language
