import csv
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.classroom import Answer
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.lab.paperwork import ReportText, SectionChoice
from costfit_gui.files.lab.lab_file import load_lab, save_lab
from costfit_gui.lessons.course import Course, with_classroom
from costfit_gui.state.fitting.report_contents import report_contents_of
from costfit_gui.ui.classroom.handout_dialog import HandoutDialog
from costfit_gui.ui.report.paper import Paper
from costfit_gui.ui.report.report import write_report

ODD_NAMES = ["=1+1", "<b>x</b>", "김하늘"]
ESSAY = '=HYPERLINK("a"), <i>기울기</i>'


def tick(checks, key):
    checks.setCurrentItem(checks.entries()[key])
    QTest.keyClick(checks, Qt.Key.Key_Space)


def first_cost(lab):
    return f"{np.mean(lab.table.columns[1].values ** 2) / 2:.8g}"


def test_from_a_handout_to_thirty_hand_ins_to_marks(pupil, tmp_path):
    handout, folder = tmp_path / "handout.costfit", tmp_path / "hand-ins"
    folder.mkdir()
    pupil.menu("make_handout")
    dialog = pupil.window.findChild(HandoutDialog)
    pupil.type(dialog.title, "<u>Week 3</u>", enter=False)
    pupil.choose(dialog.data, dialog.data.itemText(1))
    tick(dialog.lessons, "your-data")
    assert not dialog.locks.isVisible() and "a third" in dialog.counting.toolTip()
    pupil.click(dialog.has_locks)
    tick(dialog.locks, "degree")
    pupil.paths.append(handout)
    pupil.click(dialog.save)
    assert "ready to hand out" in pupil.notices
    pupil.window.activateWindow()

    for number, name in enumerate(ODD_NAMES):
        pupil.reopen(handout)
        assert pupil.session.document.file is None, "Save would overwrite the class's handout"
        pupil.click(pupil.side.starts["your-data"])
        assert "ID first" in pupil.notices
        pupil.sign(name, f"2027-{number:02}")
        assert not pupil.field("degree").isEnabled()
        pupil.click(pupil.side.starts["your-data"])
        pupil.type(pupil.task("first-cost").field, first_cost(pupil.session.lab))
        pupil.click(pupil.side.next)
        pupil.set("alpha", 0.3)
        pupil.click(pupil.task("do-better").check)
        pupil.type(pupil.task("meaning").field, ESSAY, enter=False)
        pupil.click(pupil.side.next)
        pupil.paths.append(folder / f"{number}.costfit")
        pupil.click(pupil.side.hand_in)
        assert not pupil.session.document.is_modified
        report = pupil.report(tmp_path / "report.pdf")
        assert all(text in report for text in (name, "<u>Week 3</u>", ESSAY, "Right: 2 of 3")), report

    # Of the others, each odd-numbered one copies the first student's number.
    copied = load_lab(folder / "0.costfit").classroom.answers[0].text
    blank = Course(load_lab(handout))
    for number in range(3, 30):
        lab = blank.signed(f"Student {number}", f"2027-{number:02}")
        answer = Answer("your-data", "first-cost", copied if number % 2 else first_cost(lab))
        save_lab(folder / f"{number}.costfit", with_classroom(lab, answers=(answer,)))
    (folder / "broken.costfit").write_bytes((folder / "0.costfit").read_bytes()[:500])

    assert not pupil.action("mark").isEnabled(), "The feedback would show a student the right answers"
    pupil.menu("close_lab")
    pupil.paths += [handout, folder, tmp_path / "marks.csv"]
    desk = pupil.open_desk()
    model = desk.marks.table.model()
    assert [model.index(row, 0).data() for row in range(3)] == ODD_NAMES
    tip = model.index(1, 0).data(Qt.ItemDataRole.ToolTipRole)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == "<b>x</b>"
    pupil.click(desk.buttons["save"])
    desk.close()

    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["Status"] for row in rows] == ["marked"] * 30 + ["damaged"]
    assert [row["Name"] for row in rows[:3]] == ["'=1+1", "<b>x</b>", "김하늘"]
    assert list(rows[0].values())[-4:] == ["1", "", "1", "'" + ESSAY]
    assert [row["Score"] for row in rows[:3] + rows[4:30:2]] == ["2"] * 3 + ["1"] * 13
    assert [row["Score"] for row in rows[3:30:2]].count("0") >= 12


def test_the_handout_dialog_says_what_is_wrong_and_stays_open(pupil):
    pupil.open_lab(Lab(Table.of_numbers(x=[], y=[])))
    pupil.menu("make_handout")
    dialog = pupil.window.findChild(HandoutDialog)
    tick(dialog.lessons, "your-data")
    pupil.click(dialog.save)
    assert "Your own data: page[1].setup: The table is empty" in dialog.problem.text()
    pupil.choose(dialog.data, dialog.data.itemText(1))
    pupil.type(dialog.rows, "1", enter=False)
    pupil.click(dialog.save)
    assert "must be between 2 and" in dialog.problem.text()
    dialog.close()


def test_any_lab_exports_a_report_of_the_step_in_view(pupil, tmp_path):
    pupil.example("three-points")
    pupil.set("alpha", 0.1)
    pupil.click(pupil.transport.buttons["forward"])
    asked = ReportText(sections=(SectionChoice("descent", True), SectionChoice("step", True)))
    pupil.session.edit("", lambda lab: replace(lab, report=asked))
    report = pupil.report(tmp_path / "a.pdf")
    for text in ("Three points", "All 3 rows", "α = 0.1", "J = 0.4704", "Worked step Step 1", "0.4667"):
        assert text in report
    assert "Answers" not in report
    assert all(label in report for label in ("J per iteration", "cost J", "Residuals"))


def test_the_other_workspaces_and_an_empty_table_have_reports_too(pupil, tmp_path):
    pupil.menu("workspace:function")
    assert "(−5)" in pupil.report(tmp_path / "a.pdf").replace(" ", "")
    pupil.menu("workspace:bias_variance")
    assert "sin(2·" in pupil.report(tmp_path / "a.pdf").replace(" ", "")
    pupil.session.edit("", lambda lab: lab.with_study(equation="ax", against="step"))
    report = pupil.report(tmp_path / "a.pdf")
    assert "h = ax, step 100" in report and "Mean parameters" in report
    pupil.menu("workspace:fit")
    pupil.open_lab(Lab(Table.of_numbers(x=[], y=[])))
    assert "The table is empty" in pupil.report(tmp_path / "a.pdf")


def test_a_dark_window_prints_the_same_figures(pupil, tmp_path):
    figures = []
    for colours in ("light", "dark"):
        pupil.menu(f"theme:{colours}")
        pupil.report(tmp_path / "a.pdf")
        figures.append([page.get_contents().get_data() for page in PdfReader(tmp_path / "a.pdf").pages])
    assert [light == dark for light, dark in zip(*figures, strict=True)] == [True] * len(figures[0])


def test_a_long_answer_runs_on_to_the_next_page(pupil, tmp_path):
    essay = Answer("cost", "same-minimum", "word " * 3000 + "finis")
    pupil.open_lab(with_classroom(pupil.session.lab, answers=(essay,)))
    report = pupil.report(tmp_path / "a.pdf")
    assert (report.count("word"), report.count("finis")) == (3000, 1)


def test_a_report_that_cannot_be_written_says_so(pupil, tmp_path):
    pupil.paths.append(tmp_path / "nowhere" / "a.pdf")
    pupil.menu("report")
    assert "There is no such folder" in pupil.notices


def test_a_report_that_fails_half_way_ends_its_painter(pupil, tmp_path, monkeypatch):
    painters = []

    def broken_font(*_arguments):
        raise TypeError

    monkeypatch.setattr(
        Paper, "_paint_number", lambda _paper, _number, painter: painters.append(painter) or broken_font()
    )
    with pytest.raises(TypeError):
        write_report(pupil.session, tmp_path / "a.pdf", report_contents_of(pupil.session.lab, None))
    assert not painters[0].isActive() and not (tmp_path / "a.pdf").exists()
