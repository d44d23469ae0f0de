"""Check my numbers: a window beside the plots, whose verdict follows the history and the settings."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMargins, QMimeData, QSize, Qt, Slot
from PySide6.QtGui import QHideEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QGridLayout, QLayout, QPlainTextEdit, QPushButton, QWidget

from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.lab.inferred import can_use, with_inferred
from costfit_gui.settings.descent import MISTAKE
from costfit_gui.state.fitting.history_check import HistoryCheck
from costfit_gui.state.session import ENDLESS, Session
from costfit_gui.ui.widgets.basic import (
    column,
    describe,
    discard,
    label,
    row,
    scrolling,
    use_fixed_width,
)
from costfit_gui.ui.widgets.dialogs import Dialog, ask_open_path
from costfit_gui.ui.widgets.fields import DropDown, NumberField
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.words.checking.verdict import (
    advice_sentence,
    fix_lines,
    inferred_sentence,
    side_by_side,
    taken_as,
)
from costfit_gui.words.language import _

LONGEST_SHOWN_TEXT = 100_000
"""Laying out more characters than this in the text box would stall the window."""
MOST_QUANTITIES = 12


class HistoryBox(QPlainTextEdit):
    """Holds typed or pasted text. A file or a very long paste is only named in it."""

    def __init__(self, check: HistoryCheck) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        use_fixed_width(self)
        describe(self, _("Your numbers"), _("Paste or type your history here, or drop a file."))
        self._check = check
        self.textChanged.connect(self._follow_text)
        self.set_source(check.source)

    def set_source(self, source: str | Path) -> None:
        is_shown = isinstance(source, str) and len(source) <= LONGEST_SHOWN_TEXT
        self.setPlainText(str(source) if is_shown else "")
        if isinstance(source, Path):
            self.setPlaceholderText(_("The file “{file}”").format(file=source.name))
        elif not is_shown:
            self.setPlaceholderText(_("Pasted text of {count} characters").format(count=f"{len(source):,}"))
        self.viewport().update()  # Qt would repaint only the first line of the placeholder.
        self._check.set_source(source)

    def canInsertFromMimeData(self, data: QMimeData) -> bool:
        return data.hasUrls() or data.hasText()

    def insertFromMimeData(self, data: QMimeData) -> None:
        if data.hasUrls() and data.urls()[0].isLocalFile():
            self.set_source(Path(data.urls()[0].toLocalFile()))
        elif len(text := data.text()) > LONGEST_SHOWN_TEXT:
            self.set_source(text)
        else:
            self.insertPlainText(text)

    @Slot()
    def _follow_text(self) -> None:
        self.setPlaceholderText("step, J, w, b\n0, 2.333, 0, 0\n1, 0.4704, 0.4667, 0.2")
        self._check.set_source(self.toPlainText())


class AlphaField(NumberField):
    """A field for the α that the student's own program used."""

    def __init__(self) -> None:
        super().__init__(10, optional=True)
        describe(
            self,
            _("The α that you typed"),
            _(
                "Type your program’s α here. Without it, a mistake that makes the steps too long looks like "
                "a larger α."
            ),
        )

    def parse(self, text: str) -> float | None:
        return RunSpec(alpha=super().parse(text)).alpha  # It refuses what no run can have.


class Comparison(QFrame):
    """One row of the student's history beside the right numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(_("Your numbers beside the right ones"))
        self.grid = QGridLayout(self)
        self.grid.setHorizontalSpacing(18)

    def show_finding(self, finding: Finding) -> None:
        _clear(self.grid)
        # Of many parameters, those that differ are the ones to see.
        chosen = sorted(finding.cells, key=lambda cell: not cell.differs)[:MOST_QUANTITIES]
        cells = tuple(cell for cell in finding.cells if cell in chosen)
        headers, rows = side_by_side(replace(finding, cells=cells))
        roles = ["muted", *("problem" if cell.differs else "" for cell in cells)]
        for line, (texts, role) in enumerate(zip([headers, *rows], roles, strict=True)):
            for place, text in enumerate(texts):
                align = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                self.grid.addWidget(label(text, role), line, place, align)


class Reading(QWidget):
    """Shows what each column of the history was taken to be, and lets the user correct it."""

    def __init__(self, check: HistoryCheck) -> None:
        super().__init__()
        self._check = check
        self.setLayout(flow := Flow(gap=10))
        self._flow = flow
        self.choices = dict[str, DropDown]()

    def show_finding(self, finding: Finding) -> None:
        taken = dict(sorted(taken_as(finding).items(), key=lambda each: bool(each[1][0]))[:MOST_QUANTITIES])
        if taken.keys() != self.choices.keys():
            _clear(self._flow)
            self.choices = {name: DropDown() for name in taken}
            for name, choice in self.choices.items():
                describe(choice, name, _("How this column was read. If that is wrong, choose what it holds."))
                choice.edited.connect(partial(self._check.set_role, name))
                pair = QWidget()
                pair.setLayout(row(label(f"{name[:14]} →", "muted"), choice, spacing=4))
                self._flow.addWidget(pair)
        roles = {"step": _("step"), "cost": "J", "weight": "w", "bias": "b", "aside": _("left out")}
        for name, (role, title) in taken.items():
            self.choices[name].set_options(list((roles | ({role: title} if role else {})).items()))
            self.choices[name].show_value(role)


def _clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) and (old := item.widget()):
        discard(old)


class CheckWindow(Dialog):
    """Takes a student's history of J and parameters, and shows the verdict on it."""

    manual_page = "check-my-numbers"

    def __init__(self, session: Session, check: HistoryCheck, parent: QWidget) -> None:
        super().__init__(parent, _("Check my numbers"), is_kept=True)
        self._session, self.check = session, check
        check.changed.connect(self._refresh)
        self.box = HistoryBox(check)
        self.alpha, self.alpha_refusal = AlphaField(), label(role="problem", wrap=True)
        self.alpha.edited.connect(check.set_typed_alpha)
        self.alpha.textChanged.connect(self.alpha_refusal.clear)
        self.alpha.refused.connect(self.alpha_refusal.setText)
        self.verdict = Banner()
        self.comparison = Comparison()
        self.advice, self.notes = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.reading = Reading(check)
        self.inferred = label(wrap=True)
        self.code = label(wrap=True)
        self.code.setFont(self.box.font())
        self.code.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.verdict.contents.setContentsMargins(10, 6, 6, 6)
        self.buttons: dict[str, QPushButton] = {}
        for name, text, tip, clicked in [
            ("paste", _("&Paste"), _("Check the numbers on the clipboard"), self._paste),
            (
                "open",
                _("&Open…"),
                _("Check a table, or a text file of what your program printed"),
                self._open,
            ),
            (
                "use",
                _("&Use these settings"),
                _("Change the lab’s settings to those that were inferred from your numbers"),
                self._use,
            ),
            (
                "run",
                _("&Run this mistake"),
                _("Watch a run with this mistake beside the right run"),
                self._run_mistake,
            ),
            ("close", _("Close"), _("Your numbers stay here until you close the lab"), self.reject),
        ]:
            button = self.buttons[name] = QPushButton(text, autoDefault=False)
            describe(button, text.replace("&", ""), tip)
            button.clicked.connect(clicked)
        self.buttons["run"].setProperty("role", "primary")
        parts = self.verdict, self.advice, self.code, self.inferred, self.comparison, self.reading, self.notes
        results = scrolling(column(*parts, None, spacing=8))
        self.set_contents(
            row(label(_("Your numbers"), "title"), None, self.buttons["paste"], self.buttons["open"]),
            self.box,
            row(
                label(_("The α that you typed"), "title"),
                self.alpha,
                self.alpha_refusal,
                grow=self.alpha_refusal,
            ),
            results,
            row(None, self.buttons["use"], self.buttons["run"], self.buttons["close"]),
            grow=results,
        )
        line = self.fontMetrics().lineSpacing()
        self.box.setFixedHeight(7 * line)
        room = self.screen().availableSize().shrunkBy(QMargins(20, 30, 20, 30))
        self.resize(room.boundedTo(QSize(38 * line, 38 * line)))
        self.box.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.check.set_active(True)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self.check.set_active(False)

    @Slot()
    def _paste(self) -> None:
        self.box.clear()
        self.box.paste()
        self.box.moveCursor(QTextCursor.MoveOperation.Start)

    @Slot()
    def _open(self) -> None:
        filters = _("Histories") + " (*.csv *.tsv *.txt *.log *.out *.xlsx *.xls);;" + _("All files") + " (*)"
        if path := ask_open_path(self, _("Open your history"), filters):
            self.box.set_source(path)

    @Slot()
    def _use(self) -> None:
        finding, frame = self.check.finding, self._session.runners["fit"].frame
        if finding and frame and (data := frame.problem.data) and can_use(self._session.lab, finding):
            self._session.edit(
                _("Use these settings"), lambda lab: with_inferred(lab, finding, data.selection.training)
            )

    @Slot()
    def _run_mistake(self) -> None:
        faulty_program = self.check.finding.faulty_program if self.check.finding else None
        self._use()
        if faulty_program and self._session.choose(MISTAKE, faulty_program.update.name):
            self._session.show_workspace("fit")
            self._session.runners["fit"].run()

    @Slot()
    def _refresh(self) -> None:
        finding = self.check.finding
        verdict = self.check.verdict
        if not self.check.is_settled and verdict.text == _("Checking…"):
            verdict = replace(verdict, buttons=((_("Cancel"), self.close),), progress=ENDLESS)
        self.verdict.show_notice(verdict)
        self.notes.setText(self.check.notes)
        self.alpha.show_value(self.check.typed_alpha)
        self.advice.setText(advice_sentence(finding) if finding else "")
        self.code.setText("\n".join(fix_lines(finding)) if finding else "")
        self.inferred.setText(inferred_sentence(finding) if finding else "")
        for part in (self.advice, self.code, self.inferred):
            part.setVisible(bool(part.text()))
        self.buttons["use"].setVisible(bool(finding and can_use(self._session.lab, finding)))
        self.reading.setVisible(finding is not None)
        self.comparison.setVisible(finding is not None)
        self.buttons["run"].setVisible(
            bool(finding and finding.faulty_program and finding.faulty_program.can_be_run)
        )
        if finding:
            self.comparison.show_finding(finding)
            self.reading.show_finding(finding)
