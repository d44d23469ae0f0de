"""The Results workspace."""

import numpy as np
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy import stats

from costfit_gui.core.data.table import Table
from costfit_gui.core.lab.columns import rename_column
from costfit_gui.core.lab.edits import set_excluded
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.examples import example_lab
from costfit_gui.ui.results.base import Explanation
from tests.ui.answering import answering


def open_results(student, example, **model):
    student.open_lab(example_lab(example).with_model(**model))
    student.menu("workspace:results")


def texts(student, panel):
    return [[entry.text for entry in row] for row in student.panel(panel).table.sheet.rows]


def status(student):
    return student.workspace.status.message.text()


def click_cell(student, panel, row, column):
    table = student.panel(panel).table
    QTest.mouseClick(
        table.viewport(),
        Qt.MouseButton.LeftButton,
        pos=table.visualRect(table.model().index(row, column)).center(),
    )
    student.settle()


def test_a_slope_with_its_error_explains_itself_and_copies_as_a_table(student):
    open_results(student, "houses")
    right = stats.linregress(*(each.values for each in student.session.lab.table.columns[:2]))
    assert texts(student, "parameters")[1][:5] == [
        "w",
        "size",
        f"{right.slope:.0f}",
        f"± {right.stderr:.0f}",
        "$1000/(1000 ft²)",
    ]
    click_cell(student, "parameters", 0, 3)
    assert student.panel("parameters").findChild(Explanation).text().startswith("This is the standard error")
    student.click(student.workspace.buttons["copy"])
    copied = QApplication.clipboard().mimeData()
    assert (
        f"\t{right.intercept:.0f}\t{right.intercept_stderr:.0f}\t" in copied.text()
        and copied.html().count("<table") == 2
    )
    QApplication.clipboard().clear()


def test_it_says_whether_the_run_has_reached_the_minimum(student):
    open_results(student, "houses")
    before = texts(student, "parameters")
    assert status(student).endswith("has not been run.")
    student.click(student.workspace.status.buttons[0])
    assert status(student) == "These are the results of the exact minimum. The run has reached this minimum."
    student.session.edit("", lambda lab: lab.with_run(steps=3))
    student.settle()
    assert (
        status(student).endswith("has not reached this minimum.") and texts(student, "parameters") == before
    )


def test_a_derived_quantity_is_added_refused_and_removed(student):
    open_results(student, "houses")
    panel = student.panel("parameters")
    student.type(panel.quantity, "Q ($) = 1000 v")
    assert "“v”" in student.notices and panel.quantity.text()
    student.type(panel.quantity, "Q ($) = 1000 w")
    assert texts(student, "parameters")[3][:5] == ["Q", "1000 w", "238000", "± 13000", "$"]
    click_cell(student, "parameters", 2, 0)
    student.click(panel.remove)
    assert len(texts(student, "parameters")) == 3


def test_a_penalty_withholds_errors_and_separable_classes_offer_one(student):
    student.open_lab(
        Lab(Table.of_numbers(x=[1, 2, 3, 4], y=[0, 0, 1, 1]), model=ModelSpec((0,), 1, "logistic"))
    )
    student.menu("workspace:results")
    assert "separates" in status(student) and texts(student, "parameters") == []
    student.click(student.workspace.status.buttons[0])
    assert (
        texts(student, "parameters")[0] == ["", "Term", "Value"]
        and "penalty" in student.panel("parameters").notes.text()
    )


def test_scores_stand_side_by_side(student):
    open_results(student, "penguins")
    student.hold_out("test", "fraction", 0.25)
    student.hold_out("validation", "group", "island")
    rows = texts(student, "scores")
    assert rows[0] == ["", "Training", "Cross-validated", "Test"] and rows[1][0] == "RMSE (g)"
    assert rows[-1] == ["Rows", "256", "256 in 3 groups of island", "86"]


def test_the_threshold_ties_the_curves_the_matrix_and_the_scores(student):
    open_results(student, "study-hours")
    student.drag_on(student.panel("trade_off").plot, (0.5, 0.1), (0.4, 0.1), (0.2, 0.1))
    assert student.session.lab.threshold == 0.2
    student.drag_on(student.panel("roc").plot, (0.0, 0.3))
    assert student.session.lab.threshold > 0.7
    student.choose(student.panel("confusion").rowset, "Training")
    (corner, *_), _zeros, (_, missed, found) = texts(student, "confusion")
    missed, found = (int(each.split()[0]) for each in (missed, found))
    assert corner == "Training: 40 rows" and ["Recall", f"{found / (found + missed):.4f}"] in [
        row[:2] for row in texts(student, "scores")
    ]


def test_a_click_picks_a_model_or_finds_a_row(student):
    open_results(student, "houses")
    fit = student.session.results_updater.results.fit
    rows = fit.problem.data.selection.training
    worst = int(np.argmax(np.abs(fit.scores["training"] - rows.y)))
    student.drag_on(
        student.panel("residuals").plot,
        (rows.inputs[0, worst], rows.y[worst] - fit.scores["training"][worst]),
    )
    assert student.session.selected_rows.tolist() == [worst]
    panel = student.panel("choosing")
    student.drag_on(panel.plot, (3, (panel.plot.y_axis.low + panel.plot.y_axis.high) / 2))
    student.click(panel.setting_tabs.buttons["l2"])
    student.press(Qt.Key.Key_Right, widget=panel.plot.canvas)
    assert (student.session.lab.model.degree, student.session.lab.model.l2) == (3, 0.001)


def test_predicting_with_a_category(student):
    lab = example_lab("penguins")
    open_results(student, "penguins", x=(0, *lab.model.x))
    assert {"Adelie", "Gentoo", "95% confidence band"} <= {
        key.text for key in student.panel("figure").plot.legend.keys
    }
    panel = student.panel("predict")
    species, length = panel.fields.values()
    student.choose(species, "Gentoo")
    student.type(length, "215")
    _chinstrap, gentoo, slope, b = student.session.results_updater.results.fit.values
    assert panel.answer.text() == f"Best fit: body mass = {gentoo + 215 * slope + b:.0f} g"
    assert "prediction interval" in panel.note.text() and "outside" not in panel.note.text()
    student.type(length, "400")
    assert "outside the data" in panel.note.text()


def test_kept_fits_are_named_for_what_differs_and_reach_the_report(student, tmp_path):
    open_results(student, "concrete", x=(0, 7))
    for change in (
        lambda lab: lab,
        lambda lab: lab.with_model(x=(0, 3, 7)),
        lambda lab: lab.with_model(degree=2),
    ):
        student.session.edit("", change)
        student.settle()
        student.click(student.workspace.buttons["keep"])
    rows = texts(student, "kept_fits")
    assert rows[0] == ["", "strength from cement, age", "+ water", "degree 2"]
    errors = next(list(map(float, row[1:])) for row in rows if row[0] == "RMSE, cross-validated")
    assert errors == sorted(errors, reverse=True)

    def fill_in(dialog):
        QTest.keyClicks(dialog.name, "Kim")
        QTest.keyClicks(dialog.text, "Water <b>weakens</b> it.")
        dialog.sections.findItems("Kept fit", Qt.MatchFlag.MatchStartsWith)[0].setCheckState(
            Qt.CheckState.Unchecked
        )

    with answering(fill_in, tmp_path / "a.pdf"):
        student.click(student.workspace.buttons["report"])
    report = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "a.pdf").pages).split())
    assert all(
        part in report
        for part in ("Kim", "Water <b>weakens</b> it.", "Kept fit: + water", "Comparison of fits", "±")
    )
    assert "Kept fit: strength from" not in report and student.session.lab.report.text


def test_a_kept_run_is_named_for_its_alpha_and_keeps_its_scores_when_the_data_changes(student):
    for alpha in (0.01, 0.1):
        student.set("alpha", alpha)
        student.run_to_end()
        student.menu("keep")
    student.session.edit("", lambda lab: set_excluded(lab, [0], True))
    student.menu("workspace:results")
    student.menu("keep")
    rows = texts(student, "kept_fits")
    assert rows[:2] == [
        ["", "α = 0.01", "α = 0.1", "changed data"],
        ["Rows", *["47 in 10 folds"] * 2, "46 in 10 folds"],
    ]


def test_opening_numbers_while_the_results_of_classes_are_in_view(student):
    open_results(student, "study-hours")
    student.open_lab(example_lab("houses"))
    student.menu("workspace:results")
    assert texts(student, "parameters")[1][:2] == ["w", "size"]


def test_a_derived_quantity_does_not_pass_to_another_term(student):
    student.open_lab(
        Lab(
            table=Table.of_numbers(a=[1, 2, 3, 5], c=[4, 1, 3, 9], y=[2, 4, 7, 9]),
            model=ModelSpec(x=(0,), y=2),
        )
    )
    student.menu("workspace:results")
    panel = student.panel("parameters")
    QTest.keyClicks(panel.quantity, "E = 2*w\r")
    student.settle()
    value = student.session.results_updater.record.derived[0].estimate.value
    student.session.edit("", lambda lab: rename_column(lab, 0, "strain"))
    student.settle()
    assert student.session.results_updater.record.derived[0].estimate.value == value
    student.session.edit("", lambda lab: lab.with_model(x=(1,)))
    student.settle()
    assert student.session.results_updater.record.derived[0].estimate.value is None
    assert "when w belonged to" in panel.notes.text()


def test_long_names_leave_the_last_column_of_numbers_in_view(student):
    lab = example_lab("concrete").with_model(x=tuple(range(8)))
    for column in range(8):
        lab = rename_column(lab, column, f"Component {column} in a cubic metre of the mixture")
    student.open_lab(lab)
    student.menu("workspace:results")
    assert student.panel("parameters").table.horizontalScrollBar().maximum() == 0


def test_enter_clicks_the_button_that_has_the_focus(student):
    open_results(student, "houses")
    student.workspace.buttons["keep"].setFocus()
    student.press(Qt.Key.Key_Return, widget=student.workspace.buttons["keep"])
    assert len(student.session.lab.fit_runs.kept) == 1
