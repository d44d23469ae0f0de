"""A newcomer on a screen of 1280×720 can undo from any field, and sees whole numbers and true advice."""

from itertools import accumulate

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPushButton

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.choices import with_model_kind
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.choosing import Candidate
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.results.curves import simpler_sentence
from costfit_gui.words.sheets import Entry, Sheet, headings

CTRL = Qt.KeyboardModifier.ControlModifier


def lab_of(name, y):
    table = Table.of_numbers(**{name: np.arange(1.0, len(y) + 1), "y": np.array(y, float)})
    return Lab(table, "own.csv", model=ModelSpec(x=(0,), y=1))


@pytest.mark.parametrize("name", ["alpha", "degree"])
def test_undo_and_redo_reach_the_lab_from_a_field_with_no_typing(student, name):
    before = student.session.lab
    student.set(name, 2)
    after, field = student.session.lab, student.field(name).findChild(QLineEdit)
    student.press(Qt.Key.Key_Z, CTRL)
    assert student.session.lab == before != after
    student.press(Qt.Key.Key_Y, CTRL)
    assert student.session.lab == after
    student.type(field, "3", enter=False)
    student.press(Qt.Key.Key_Z, CTRL)
    assert student.session.lab == after and field.text() != "3"


def test_settings_stay_whole_and_a_wrapped_row_of_tabs_has_no_divider(student):
    student.hold_out("validation", "folds")
    settings = student.panel("controls")
    card = next(card for card in student.workspace.cards if card.name == "step")
    divider = card.buttons["rows"].parent().divider
    for width, is_one_row in ((900, False), (2400, True)):
        student.window.resize(width, 690)
        student.settle()
        assert settings.area.widget().width() <= settings.area.viewport().width()
        assert divider.isVisible() == is_one_row


def test_a_table_cuts_no_number_and_shortens_names_only_when_it_must(qtbot):
    qtbot.addWidget(view := SheetView("Parameters"))
    name = "Secchi depth of the lake (m) → mesotrophic"
    row = (Entry("w"), Entry(name), *[Entry("−0.123456", is_number=True)] * 4)
    view.show_sheet(Sheet((headings(*"abcdef"), row)))
    view.show()
    for width in range(200, 1000, 13):
        view.resize(width, 200)
        edges, room = list(accumulate(map(view.columnWidth, range(6)))), view.viewport().width()
        assert edges[-1] <= room or room in edges
    assert view.columnWidth(1) > view.fontMetrics().horizontalAdvance(name)


def test_a_separable_fold_is_named_and_mended_with_one_click(student):
    student.open_lab(with_model_kind(lab_of("x", [0] * 9 + [1, 0] + [1] * 9), "logistic"))
    student.menu("workspace:results")
    assert student.session.results_updater.results.no_folds
    buttons = student.workspace.status.findChildren(QPushButton)
    student.click(next(each for each in buttons if each.text() == "Add an L2 penalty"))
    assert student.session.lab.model.l2 == 1 and not student.session.results_updater.results.no_folds


def test_the_model_in_use_is_not_recommended_again():
    found = [Candidate(degree, 0, error) for degree, error in enumerate([9, 1.05, 1], 1)]
    assert simpler_sentence("degree", found, 2).startswith("This is the simplest model")


def test_an_activation_energy_is_suggested_only_for_an_inverse_temperature(student):
    for name, is_suggested in {"1/T (1/K)": True, "Turbidity": False, "1/Time": False}.items():
        student.open_lab(lab_of(name, [1, 3, 2, 5, 6]))
        student.menu("workspace:results")
        assert ("8.314" in student.panel("parameters").quantity.placeholderText()) == is_suggested
