"""Any panel as a figure."""

from xml.etree import ElementTree

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.viewport import Viewport
from costfit_gui.ui.figures.dialog import FigureDialog
from costfit_gui.ui.figures.parts import style_for
from tests.ui.answering import answering


def choose_from_menu(student, panel, text):
    menu = next(card for card in student.workspace.cards if card.current is student.panel(panel)).menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == text).trigger()
    student.settle()


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


@pytest.mark.parametrize("example", ["houses", "study-hours"])
def test_every_panel_is_copied_on_white_with_margins_even_in_the_dark(student, example):
    student.menu("theme:dark")
    student.example(example)
    student.run_to_end()
    student.menu("keep")
    for screen in ("fit", "data", "results", *["bias_variance", "function"] * (example == "houses")):
        student.menu(f"workspace:{screen}")
        if screen == "function":
            student.run_to_end()
            student.menu("keep")
        for name in [tab.name for card in student.workspace.cards for tab in card.wanted]:
            panel = student.panel(name)
            before = panel.grab().toImage()
            choose_from_menu(student, name, "Copy as a figure")
            is_white = pixels(QApplication.clipboard().image()) == QColor("white").rgb()
            assert is_white[[0, 5, -5, -1]].all() and is_white[:, [0, 5, -5, -1]].all(), name
            assert 0.2 < is_white.mean() < 0.9995, name
            assert panel.grab().toImage() == before, name
    QApplication.clipboard().clear()


def test_the_users_title_labels_limits_and_size_reach_each_format(student, tmp_path):
    def save(name):
        choose_from_menu(student, "fit", "Save figure…")
        dialog = student.window.findChild(FigureDialog)
        if not student.session.lab.figures:
            for field, text in {
                "title": "<b>집</b> & co",
                "y_label": "cost",
                "x_range": "1, 1000",
                "width": "10",
            }.items():
                student.type(dialog.fields[field], text)
            student.click(dialog.fields["log_x"])
        with answering(tmp_path / name):
            student.click(dialog.save)
        return tmp_path / name

    texts = {each.text for each in ElementTree.parse(save("a.svg")).iter("{http://www.w3.org/2000/svg}text")}
    assert {"cost", "size (1000 ft²)", "10", "100"} <= texts and "Predict" not in texts
    assert any("b> & co" in each for each in texts)
    (page,) = PdfReader(save("a.pdf")).pages
    assert (
        float(page.mediabox.width) == pytest.approx(10 / 2.54 * 72, abs=1)
        and "cost" in page.extract_text()
        and not page.images
    )
    image = QImage(str(save("a.png")))
    assert (image.width(), image.dotsPerMeterX()) == pytest.approx((1181, 11811), abs=3)
    student.set("y", "size")
    assert style_for(student.panel("fit")).y_label == ""


def test_a_straight_line_bends_on_a_logarithmic_axis(student):
    view = Viewport(
        QRectF(0, 0, 100, 100), Axis("", 1, 100, is_log=True), Axis("", 0, 100), draws_lines_as_curves=True
    )
    px, py = view.path_to_pixels(np.array([0.0, 100]), np.array([0.0, 100]))
    assert np.interp(50, px, py) == pytest.approx(90, abs=0.1)


def test_a_long_worked_step_is_not_cropped(student):
    heights = []
    for optimizer in ("Plain", "Adam"):
        student.set("optimizer", optimizer)
        choose_from_menu(student, "step", "Copy as a figure")
        heights.append(QApplication.clipboard().image().height())
    assert heights[1] > 1.5 * heights[0]
    QApplication.clipboard().clear()


def test_a_copied_table_keeps_text_as_text(student):
    student.open_lab(
        Lab(Table.of_numbers(**{"=1+1": [1, 2, -3], "<i>y": [1, 2, 4]}), model=ModelSpec((0,), 1))
    )
    choose_from_menu(student, "table", "Copy as a table")
    copied = QApplication.clipboard().mimeData()
    assert copied.text() == "'=1+1\t<i>y\n1\t1\n2\t2\n-3\t4\n" and "&lt;i&gt;y" in copied.html()
    QApplication.clipboard().clear()


def test_a_refused_limit_is_never_saved_as_if_it_held(student, tmp_path):
    choose_from_menu(student, "fit", "Save figure…")
    dialog = student.window.findChild(FigureDialog)
    student.type(dialog.fields["x_range"], "5, 1")
    with answering():
        student.click(dialog.save)
    assert dialog.message.text() and not dialog.fields["x_range"].text()
    with answering(tmp_path / "a.png"):
        student.click(dialog.save)
    assert (tmp_path / "a.png").exists()
