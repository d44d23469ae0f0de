"""Check my numbers: a window beside the plots, whose verdict follows the history and the settings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMargins, QMimeData, QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QFontDatabase, QHideEvent, QShowEvent, QTextCursor
from PySide6.QtWidgets import QDialog, QFrame, QGridLayout, QPlainTextEdit, QPushButton, QWidget

from costfit_gui.core.check import Finding, check_history
from costfit_gui.core.regression import Regression
from costfit_gui.files.history import parse_history, read_history
from costfit_gui.state.jobs import Job, Task
from costfit_gui.state.session import Session
from costfit_gui.ui.contained import contained
from costfit_gui.ui.widgets.basic import column, describe, label, row, scrolling
from costfit_gui.ui.widgets.dialogs import ask_open_path
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.words.check import (
    advice_sentence,
    compared_with,
    reading_notes,
    side_by_side,
    verdict_sentence,
)
from costfit_gui.words.language import _

Source = str | Path

LONGEST_SHOWN_TEXT = 100_000
"""Laying out more in the box would stall the window."""
MOST_QUANTITIES = 12
TYPING_PAUSE_MS = 200
QUIET_MS = 150
BANNER_KINDS = {"match": "good", "fault": "error", "ambiguous": "warning", "unknown": "warning"}


class HistoryBox(QPlainTextEdit):
    """Holds typed or pasted text. A file or a very long paste is only named in it."""

    source_changed = Signal()

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        font.setPointSizeF(self.font().pointSizeF())
        self.setFont(font)
        describe(self, _("Your numbers"), _("Paste or type your history here, or drop a file."))
        self.source: Source = ""
        self.textChanged.connect(self._follow_text)
        self.set_source("")

    def set_source(self, source: Source) -> None:
        is_shown = isinstance(source, str) and len(source) <= LONGEST_SHOWN_TEXT
        self.setPlainText(str(source) if is_shown else "")
        if isinstance(source, Path):
            self.setPlaceholderText(_("The file “{file}”").format(file=source.name))
        elif not is_shown:
            self.setPlaceholderText(_("Pasted text of {count} characters").format(count=f"{len(source):,}"))
        self.source = source
        self.source_changed.emit()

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
        self.source = self.toPlainText()
        self.source_changed.emit()


class Comparison(QFrame):
    """One row of the student's history beside the right numbers."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAccessibleName(_("Your numbers beside the right ones"))
        self.grid = QGridLayout(self)
        self.grid.setHorizontalSpacing(18)

    def show_finding(self, finding: Finding) -> None:
        while (item := self.grid.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        # Of many parameters, those that differ are the ones to see.
        chosen = sorted(finding.cells, key=lambda cell: not cell.differs)[:MOST_QUANTITIES]
        cells = tuple(cell for cell in finding.cells if cell in chosen)
        headers, rows = side_by_side(replace(finding, cells=cells))
        roles = ["muted", *("problem" if cell.differs else "" for cell in cells)]
        for line, (texts, role) in enumerate(zip([headers, *rows], roles, strict=True)):
            for place, text in enumerate(texts):
                align = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                self.grid.addWidget(label(text, role), line, place, align)


class CheckWindow(QDialog):
    manual_page = "check-my-numbers"

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._runner = session, session.runners["fit"]
        self._finding: Finding | None = None
        self._asked: tuple[object, ...] = ()
        self._job = Job(self)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._slow = QTimer(self, singleShot=True, interval=QUIET_MS)
        self._lay_out()
        self.box.source_changed.connect(self._follow_source)
        self._pause.timeout.connect(self._check)
        self._slow.timeout.connect(self._say_busy)
        self._runner.frame_changed.connect(self._check)

    @property
    def is_settled(self) -> bool:
        return not (self._pause.isActive() or self._job.is_busy)

    def _lay_out(self) -> None:
        self.setWindowTitle(_("Check my numbers"))
        self.box, self.verdict, self.comparison = HistoryBox(), Banner(), Comparison()
        self.advice, self.notes = label(role="title", wrap=True), label(role="muted", wrap=True)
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
            ("run", _("&Run this mistake"), _("Watch it beside the right run"), self._run_mistake),
            ("close", _("Close"), _("Your numbers stay here until you close the lab"), self.reject),
        ]:
            button = self.buttons[name] = QPushButton(text, autoDefault=False)
            describe(button, text.replace("&", ""), tip)
            button.clicked.connect(clicked)
        self.buttons["run"].setProperty("role", "primary")
        results = scrolling(column(self.verdict, self.advice, self.comparison, self.notes, None, spacing=8))
        layout = column(
            row(label(_("Your numbers"), "title"), None, self.buttons["paste"], self.buttons["open"]),
            self.box,
            results,
            row(None, self.buttons["run"], self.buttons["close"]),
            grow=results,
            spacing=8,
        )
        layout.setContentsMargins(12, 10, 12, 10)
        self.setLayout(layout)
        line = self.fontMetrics().lineSpacing()
        self.box.setFixedHeight(7 * line)
        room = self.screen().availableSize().shrunkBy(QMargins(20, 30, 20, 30))
        self.resize(room.boundedTo(QSize(36 * line, 33 * line)))
        self.box.setFocus()

    @contained
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._check()

    def hideEvent(self, event: QHideEvent) -> None:
        self._job.cancel()
        self._asked = ()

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
    def _run_mistake(self) -> None:
        culprit = self._finding.culprit if self._finding else None
        if culprit and self._session.edit(_("Mistake"), lambda lab: lab.with_run(mistake=culprit.update)):
            self._session.show_workspace("fit")
            self._runner.run()

    @Slot()
    def _follow_source(self) -> None:
        self._job.cancel()
        self._asked = ()  # A file that is opened again may have changed.
        self._pause.start()

    @Slot()
    def _check(self) -> None:
        """Called for every frame, so it does nothing unless what is compared has changed."""
        if not self.isVisible() or self._pause.isActive():
            return
        frame, source = self._runner.frame, self.box.source
        run = replace(frame.trace.run, mistake=None, steps=0, stop_early=True) if frame else None
        asked = (frame.problem, run) if frame else (self._runner.refusal,)
        if asked == self._asked:
            return
        self._asked = asked
        self._job.cancel()
        if frame is None or run is None or not isinstance(problem := frame.problem, Regression):
            self._say(
                _("There is no run to compare with. {cause}").format(cause=self._runner.refusal), "warning"
            )
        elif isinstance(source, str) and not source.strip():
            self._say(
                _(
                    "Set the data, α, start and scaling as in your own program. Then paste its J, "
                    "its w and b, or all three: as a table, or just as they were printed."
                ),
                "info",
                compared_with(problem, run),
            )
        else:

            def work(task: Task) -> tuple[Finding, str]:
                pause = task.checkpoint
                history = (
                    read_history(source, pause) if isinstance(source, Path) else parse_history(source, pause)
                )
                finding = check_history(problem, run, history, pause)
                return finding, "\n".join([compared_with(problem, run), *reading_notes(problem, finding)])

            self._job.start(work, self._show, failed=lambda sentence: self._say(sentence, "warning"))
            self._slow.start()

    @Slot()
    def _say_busy(self) -> None:
        if self._job.is_busy:
            self._say(_("Checking…"), "info")

    def _say(self, sentence: str, kind: str, notes: str = "", finding: Finding | None = None) -> None:
        self._finding = finding
        self.verdict.show_message(sentence, kind)
        self.notes.setText(notes)
        self.advice.setText(advice_sentence(finding) if finding else "")
        self.advice.setVisible(bool(self.advice.text()))
        self.comparison.setVisible(finding is not None)
        self.buttons["run"].setVisible(bool(finding and finding.culprit and finding.culprit.update))

    def _show(self, result: tuple[Finding, str]) -> None:
        finding, notes = result
        self.comparison.show_finding(finding)
        self._say(verdict_sentence(finding), BANNER_KINDS[finding.outcome], notes, finding)
