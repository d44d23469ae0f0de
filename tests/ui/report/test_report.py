from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from costfit_gui.cli import main
from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.lab.lab_file import lab_from_bytes, lab_to_bytes, save_lab
from costfit_gui.lessons.reading import parse_lesson
from costfit_gui.ui.figures.dialog import FigureDialog
from costfit_gui.ui.figures.parts import Chart, parts_of, style_for
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import RESOURCES, set_language
from costfit_gui.words.typesetting import typeset_text
from tests.lessons.writing import source
from tests.ui.answering import answering
from tests.ui.classroom.test_leaks import signed_handout
from tests.ui.student import wait_until

DATASETS = RESOURCES / "datasets"
LEFT = Qt.MouseButton.LeftButton


def text_of(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.fixture
def report(qapp, tmp_path):
    """Runs `costfit report`, and gives the PDF's text and its number of pages."""

    def run(data, *options):
        path = tmp_path / "out.pdf"
        assert main(["report", str(data), str(path), *options]) == 0
        return text_of(path), len(PdfReader(path).pages)

    yield run
    set_language("en")


def exported(student, path, *filling):
    with answering(*filling, path):
        student.menu("report")
    wait_until(path.exists)
    return text_of(path)


def choose(dialog, title):
    (item,) = dialog.sections.findItems(title, Qt.MatchFlag.MatchStartsWith)
    QTest.mouseClick(dialog.sections.viewport(), LEFT, pos=dialog.sections.visualItemRect(item).center())


def toggle(dialog, title):
    choose(dialog, title)
    QTest.keyClick(dialog.sections, Qt.Key.Key_Space)


def bent_line():
    x = np.arange(1.0, 21)
    table = Table.of_numbers(x=x, y=2 * np.minimum(x, 8) + np.sin(x) / 5)
    return Lab(table, "bent.csv", model=ModelSpec(x=(0,), y=1, where="x <= 8"))


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("A*exp(-t/tau) + c", "A·exp(−t/τ) + c"),
        ("s0 + k/sqrt(t)", "s_(0) + k/√(t)"),
        ("a - (b - c)*-t", "a − (b − c)·(−t)"),
        ("(-a)^2 - a^(b^t) + (a^b)^t", "(−a)^(2) − a^(b^(t)) + (a^(b))^(t)"),
        ("sin(a/b*t/(c*d)) * 1.5e-9", "sin((a/b)·t/(c·d))·1.5×10^(−9)"),
        ("a - -t*b", "a − (−t·b)"),
        ("no {formula}", "no {formula}"),
    ],
)
def test_a_typeset_formula_keeps_its_meaning(typed, plain):
    assert Line(typeset_text(typed, ["t"])).plain == plain


def test_a_condition_is_typeset_and_its_names_stay_text():
    text = typeset_text('"a|b" == [x_1^] or not (T >= 2)', ["x_1^", "T"], is_rule=True)
    assert Line(text).plain == "“a|b” = x_1^ or ¬(T ≥ 2)"


def test_a_long_model_shows_its_leading_weights_unless_all_are_asked_for(report):
    options = DATASETS / "concrete.csv", "--degree=3", "--y=9", *(f"--x={each}" for each in range(1, 9))
    text, pages = report(*options)
    assert pages <= 3 and "first 12 of the 164" in text and "age³" not in text and "intercept" in text
    assert "age³" in report(*options, "--every-parameter", "--sections=parameters")[0]


def test_three_avrami_curves_and_their_half_times_take_two_pages(report, tmp_path):
    rows = [
        f"{heat},{time * half},{1 - 0.5 ** (time * time) + (-1) ** number / 1000}"
        for heat, half in ((100, 80), (120, 30), (140, 9))
        for number, time in enumerate(np.linspace(0.2, 2, 10))
    ]
    (data := tmp_path / "a.csv").write_text("\n".join(["T,time,X", *rows]))
    options = "--y=X", "--equation=1 - exp(-k*time^n)", "--each=T", "--x-at=0.5", "--predict=9"
    text, pages = report(data, *options)
    assert pages <= 2 and "*" not in text and "^" not in text
    assert all(part in text for part in ("Parameters of each group", "x from y", "T = 140: X = 0.50"))


def test_the_command_takes_the_author_the_language_and_the_order(report):
    options = "--model=logistic", "--name=Kim", "--student-id=7", "--language=ko", "--sections=scores,data"
    text, pages = report(DATASETS / "study-hours.csv", *options)
    assert pages == 1 and "Kim" in text and "AI" not in text
    assert text.index("AUC") < text.index("study-hours.csv")


@pytest.mark.parametrize(
    ("out", "option", "complaint"),
    [
        ("a.pdf", "--title=T", "overwrite"),
        ("other.csv", "--title=T", "must end in .pdf"),
        ("b.pdf", "--sections=nonsense", "no section “nonsense”"),
        ("b.pdf", "--predict=many", "needs a value"),
    ],
)
def test_bad_options_write_nothing(qapp, tmp_path, capsys, out, option, complaint):
    (data := tmp_path / "a.pdf").write_text(rows := "x,y\n1,1\n2,3\n3,4\n")
    assert main(["report", str(data), str(tmp_path / out), option]) == 2
    assert complaint in capsys.readouterr().err
    assert [each.name for each in tmp_path.glob("*.[pc]*")] == ["a.pdf"] and data.read_text() == rows


def test_the_command_prints_a_labs_text_and_withholds_a_handouts_results(report, tmp_path):
    save_lab(path := tmp_path / "a.costfit", replace(bent_line(), report=ReportText("Mine", "So it is.")))
    assert all(part in report(path)[0] for part in ("Mine", "So it is.", "RMSE"))
    save_lab(
        path, signed_handout(parse_lesson(source('kind = "number"\ncheck = "cost"', 'panels = ["table"]')))
    )
    text = report(path)[0]
    assert "would give away" in text and "RMSE" not in text


def test_sections_are_ticked_moved_and_written_under_beside_the_preview(student, tmp_path):
    def fill_in(dialog):
        wait_until(lambda: dialog.status.full_text == "1 page")
        first = dialog.preview.pages.images[0]
        toggle(dialog, "Residuals")
        choose(dialog, "Scores")
        QTest.keyClicks(dialog.text, "Good <b>enough</b>.")
        QTest.mouseClick(dialog.up, LEFT)
        QTest.keyClicks(dialog.student_id, "2027-1")
        wait_until(lambda: dialog.preview.pages.images[0] != first)

    student.open_lab(before := bent_line())
    text = exported(student, tmp_path / "a.pdf", fill_in)
    assert text.index("Scores") < text.index("Good <b>enough</b>.") < text.index("Parameters")
    assert "2027-1" in text and "Residuals" not in text and "Gradient descent" not in text
    saved = lab_from_bytes(lab_to_bytes(student.session.lab))
    student.menu("undo")
    assert student.session.lab == before
    student.open_lab(saved)
    assert exported(student, tmp_path / "b.pdf") == text

    student.set("degree", 2)
    notes = []
    exported(student, tmp_path / "c.pdf", lambda dialog: notes.append(dialog.origin.isVisible()))
    student.session.edit("", lambda lab: lab.with_new_data(lab.table, "other.csv"))
    assert notes == [True] and "Good" not in exported(student, tmp_path / "d.pdf")


def test_a_figure_spans_its_own_rows_and_can_carry_its_equation(student):
    def figure():
        parts = parts_of(panel, style_for(panel))
        lines = [line.plain for each in parts if isinstance(each, list) for line in each]
        return next(each for each in parts if isinstance(each, Chart)).view.x_axis.high, " ".join(lines)

    student.open_lab(bent_line())
    student.menu("workspace:results")
    panel = student.panel("figure")
    assert figure() == (pytest.approx(8, abs=1), "")
    student.click(student.workspace.buttons["figure"])
    dialog = student.window.findChild(FigureDialog)
    for name in ("shows_equation", "shows_unused_rows"):
        QTest.keyClick(dialog.fields[name], Qt.Key.Key_Space)
    dialog.reject()
    assert figure()[0] > 20 and figure()[1].startswith("y = ") and "±" in figure()[1]
    student.session.edit("", lambda lab: lab.with_style(replace(style_for(panel), x_range=(0.0, 5.0))))
    assert figure()[0] == 5
    student.session.edit("", lambda lab: lab.with_model(where="x > 8"))
    student.settle()
    assert figure()[0] > 20


def test_kept_fits_compare_their_parameters_and_outlive_their_data(student, tmp_path):
    student.open_lab(lab := bent_line())
    student.menu("workspace:results")
    student.click(student.workspace.buttons["keep"])
    student.session.edit("", lambda lab: lab.with_model(where="x > 8"))
    student.settle()
    x, y = (each.values[:8] for each in lab.table.columns)
    assert f"w of x {np.polyfit(x, y, 1)[0]:.3f} ±" in exported(student, tmp_path / "a.pdf")

    other = lab_from_bytes(lab_to_bytes(student.session.lab))
    student.open_lab(other.with_new_data(Table.of_numbers(u=[1, 2, 3], v=[1, 3, 4]), "other.csv"))
    text = exported(student, tmp_path / "b.pdf", lambda dialog: toggle(dialog, "Kept fit"))
    assert text.count("best fit") == 2 and "data: bent.csv" in text and "Comparison" not in text


def test_enter_goes_to_the_next_field_and_the_test_score_comes_last(student, tmp_path):
    def fill(dialog):
        dialog.title.setFocus()
        QTest.keyClick(dialog.title, Qt.Key.Key_Return)
        assert dialog.isVisible() and dialog.focusWidget() is dialog.name

    student.open_lab(student.session.lab.with_model(test_fraction=0.2))
    text = exported(student, tmp_path / "out.pdf", fill)
    assert text.index("Training") < text.index("Cross-validated") < text.index("Test")


def test_typing_under_a_section_ticks_it_and_unticking_says_that_the_text_is_left_out(student, tmp_path):
    def write(dialog):
        choose(dialog, "Worked step")
        item = dialog.sections.currentItem()
        assert item.checkState() == Qt.CheckState.Unchecked
        QTest.keyClicks(dialog.text, "My conclusion")
        toggle(dialog, "Worked step")
        assert item.text() == "Worked step (your text is left out)"
        QTest.keyClicks(dialog.text, " stands")
        assert item.text() == "Worked step"

    student.run_to_end()
    assert "My conclusion stands" in exported(student, tmp_path / "a.pdf", write)
