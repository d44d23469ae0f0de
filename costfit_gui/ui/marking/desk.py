"""The desk's window: what to mark along the top, its views, and what to save along the bottom."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QMenu, QProgressBar, QStackedWidget, QWidget

from costfit_gui.core.lab.lab import Lab
from costfit_gui.files.lab.lab_file import SUFFIX
from costfit_gui.files.platforms.gradebook import Gradebook
from costfit_gui.lessons.desk.grading import HandIn, Question
from costfit_gui.lessons.desk.sheet import MarkSheet, rounded_points
from costfit_gui.lessons.format.section import blamed_on
from costfit_gui.state.teaching.marking_state import MarkingState
from costfit_gui.ui.marking.class_view import FitsView, SlipsView
from costfit_gui.ui.marking.conflicts import settle_conflicts
from costfit_gui.ui.marking.feedback import feedback_files, feedback_names
from costfit_gui.ui.marking.gradebook_dialog import GradebookDialog
from costfit_gui.ui.marking.labs import LabsView
from costfit_gui.ui.marking.marks import MarksView, needs_a_look
from costfit_gui.ui.marking.reading import ReadingView
from costfit_gui.ui.widgets.basic import label, menu_text, push_button, row, show_message
from costfit_gui.ui.widgets.dialogs import Button, Dialog, ask, ask_folder, ask_open_path, ask_save_path
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.ui.widgets.typing import after_typing, commit_typing
from costfit_gui.words.language import UserError, _


class MarkingWindow(Dialog):
    """The window in which an instructor marks hand-ins, and exports marks, feedback and a gradebook."""

    manual_page = "instructors"
    lab_requested = Signal(object, str, QWidget)
    """This carries a student's lab to show, whose it is, and this window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, _("Mark hand-ins"))
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.marking_state = marking_state = MarkingState(self)
        self.marks = MarksView(marking_state)
        self.labs = LabsView(marking_state)
        self.reading = ReadingView(marking_state)
        self.slips = SlipsView(marking_state)
        self.fits = FitsView(marking_state)
        views = {
            self.marks: (_("Marks"), _("A row for each file, and a column for each question")),
            self.labs: (_("Labs"), _("Read each student’s fit and text, and give points and comments")),
            self.reading: (_("Answers"), _("Read the answers, and give points and comments")),
            self.slips: (
                _("What the class misunderstood"),
                _("This tab shows no names, so you can show it to the class"),
            ),
            self.fits: (
                _("The class’s fits"),
                _("Everybody’s fit to their own sample, with bias² and variance"),
            ),
        }
        self.tabs, self._stack = Segments([(view, *words) for view, words in views.items()]), QStackedWidget()
        self._welcome = label("", "muted", wrap=True)
        self._welcome.setAlignment(Qt.AlignmentFlag.AlignCenter)
        for view in (self._welcome, *views):
            self._stack.addWidget(view)
        self.tabs.edited.connect(lambda view: after_typing(partial(self._show_view, view)))
        commands: dict[str, tuple[str, str, Callable[[], object] | None]] = {
            "handout": (_("Handout…"), _("The handout that you gave out"), self._choose_handout),
            "no_handout": (
                _("Mark without a handout"),
                _("Mark labs that students made on their own data"),
                self._drop_handout,
            ),
            "place": (_("Hand-ins"), _("A folder, or the zip from your learning platform"), None),
            "again": (
                _("Mark again"),
                _("Read the hand-ins again, including new files. Your points and comments stay."),
                marking_state.mark,
            ),
            "stop": (_("Cancel"), _("Stop this work. What is done so far is kept."), self._stop),
            "feedback": (
                _("Feedback PDFs…"),
                _("Save one feedback PDF for each student in a folder"),
                self._write_feedback,
            ),
            "gradebook": (_("Fill a gradebook…"), _("Put the scores into your platform’s CSV"), self._fill),
            "save": (_("Save as CSV…"), views[self.marks][1], self._save),
            "close": (_("Close"), _("Your points and comments are already saved."), self.reject),
        }
        self.buttons = {
            name: push_button(text, tip, partial(self._do, command) if command else None, autoDefault=False)
            for name, (text, tip, command) in commands.items()
        }
        self.buttons["place"].setMenu(menu := QMenu(self))
        menu.addAction(_("A folder…"), lambda: self._take(ask_folder(self, _("The folder of hand-ins"))))
        menu.addAction(
            _("A zip…"), lambda: self._take(ask_open_path(self, _("The zip of hand-ins"), "Zip (*.zip)"))
        )
        self.message, self._writing = label("", wrap=True), QTimer(self)
        self._files: Iterator[tuple[int, Path]] = iter(())
        self._out_of = 0.0
        self._writing.timeout.connect(lambda: self._do(self._write_next))
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(10 * self.fontMetrics().height())
        self.progress.setAccessibleName(_("Progress"))
        buttons = list(self.buttons.values())
        top = row(self.tabs, None, *buttons[:4])
        bottom = row(self.message, self.progress, *buttons[4:], grow=self.message)
        self.set_contents(top, self._stack, bottom, grow=self._stack)
        self.resize(parent.size() * 0.9)
        self.marks.opened.connect(self._read)
        marking_state.marked.connect(self._begin)
        marking_state.changed.connect(self._sum_up)
        marking_state.told.connect(self._tell)
        marking_state.conflicted.connect(self._settle, Qt.ConnectionType.QueuedConnection)
        marking_state.progressed.connect(self._count_files)
        self.labs.lab_requested.connect(self._show_lab)
        marking_state.mark()

    @Slot(object, str)
    def _show_lab(self, lab: Lab, whose: str) -> None:
        self.lab_requested.emit(lab, whose, self)

    @Slot(int, int)
    def _count_files(self, done: int, count: int) -> None:
        self._show_progress(done, count)
        self._tell(_("Files marked: {done} of {count}").format(done=done, count=count) if count else "")

    def _show_progress(self, done: int = 0, count: int = 0) -> None:
        is_busy = self.marking_state.job.is_busy or self._writing.isActive()
        self.progress.setRange(0, count)
        self.progress.setValue(done)
        for part in (self.progress, self.buttons["stop"]):
            part.setVisible(is_busy)

    def _stop(self) -> None:
        if self._writing.isActive():
            self._stop_writing()
        else:
            self.marking_state.cancel()

    def _stop_writing(self) -> None:
        self._writing.stop()
        self._files = iter(())
        self._show_progress()

    def done(self, result: int) -> None:
        commit_typing()
        self._settle()
        self._stop_writing()
        super().done(result)

    @Slot()
    def _settle(self) -> None:
        settle_conflicts(self, self.marking_state)

    def _merge_other_desks(self) -> None:
        """Merges in the points that other desks have given, before anything is exported."""
        self.marking_state.synchronize()
        self._settle()

    def _do(self, command: Callable[[], object]) -> None:
        commit_typing()
        self._settle()
        try:
            command()
        except UserError as error:
            self._stop_writing()
            self._tell(str(error), True)

    @Slot(str, bool)
    def _tell(self, sentence: str, is_problem: bool = False) -> None:
        show_message(self.message, sentence, "problem" if is_problem else "")

    def _choose_handout(self) -> None:
        if path := ask_open_path(self, _("The handout that you gave out"), f"{_('costfit lab')} (*{SUFFIX})"):
            self.marking_state.handout = path
            self.marking_state.mark()

    def _drop_handout(self) -> None:
        self.marking_state.handout = None
        self.marking_state.mark()

    def _take(self, place: Path | None) -> None:
        if place:
            self.marking_state.place = place
            self._do(self.marking_state.mark)

    @Slot()
    def _begin(self) -> None:
        sheet, handout, place = self.marking_state.sheet, self.marking_state.handout, self.marking_state.place
        has_marks, is_open = sheet is not None, handout is None
        self._out_of = sheet.out_of if sheet else 0
        self._stop_writing()
        self.buttons["handout"].setText(menu_text(handout.name[:30]) if handout else _("Handout…"))
        self.buttons["place"].setText(menu_text(place.name[:30]) if place else _("Hand-ins"))
        self.buttons["no_handout"].setVisible(not is_open)
        welcome = _(
            "Choose the handout, and then the folder or zip of hand-ins.\n"
            "For labs that students made on their own data, choose only the hand-ins."
        )
        self._welcome.setText("" if self.marking_state.job.is_busy else welcome)
        for part in (self.tabs, *map(self.buttons.__getitem__, ("feedback", "gradebook", "save"))):
            part.setEnabled(has_marks)
        self.buttons["again"].setEnabled(place is not None)
        self.tabs.buttons[self.labs].setVisible(is_open and has_marks)
        for view in (self.reading, self.slips):
            self.tabs.buttons[view].setVisible(has_marks and not is_open)
        self.tabs.buttons[self.fits].setVisible(self.fits.choice.count() > 0)
        self._show_view(self.labs if is_open and has_marks else self.marks)
        if not has_marks:
            self._stack.setCurrentWidget(self._welcome)
        elif is_open:
            self.labs.focus_first()

    def _show_view(self, view: QWidget) -> None:
        self.tabs.show_value(view)
        self._stack.setCurrentWidget(view)

    @Slot(HandIn, object)
    def _read(self, hand_in: HandIn, question: Question | None) -> None:
        if self._sheet.graded.is_open:
            self._show_view(self.labs)
            self.labs.go_to(hand_in)
        elif question:
            self._show_view(self.reading)
            self.reading.go_to(hand_in, question)

    @Slot()
    def _sum_up(self) -> None:
        if sheet := self.marking_state.sheet:
            flagged = sum(needs_a_look(sheet, each) for each in sheet.graded.hand_ins)
            text = _("Files: {count}. Files with a problem: {flagged}.")
            text = text.format(count=len(sheet.graded.hand_ins), flagged=flagged)
            text = " ".join((text, *sheet.unread_sentences()))
            if not sheet.graded.is_open and not any(each.lab for each in sheet.graded.hand_ins):
                text += " " + _("If students used their own data, press “Mark without a handout”.")
            if sheet.out_of != self._out_of and not sheet.graded.is_open:
                moved = _(
                    "“Out of” changed from {old} to {new} for everyone. "
                    "A question with no points of its own is worth the most that you give."
                )
                moved = moved.format(old=rounded_points(self._out_of), new=rounded_points(sheet.out_of))
                text = f"{moved} {text}"
            self._out_of = sheet.out_of
            self._tell(text)

    @property
    def _sheet(self) -> MarkSheet:
        assert self.marking_state.sheet  # Without one, the buttons are off.
        return self.marking_state.sheet

    def _save(self) -> None:
        if path := ask_save_path(self, _("Save the marks"), "marks.csv", _("CSV table")):
            self._merge_other_desks()
            self._sheet.write(path)
            self._tell(f"{_('Saved “{file}”.').format(file=path.name)} {self._still_to_do()}")

    def _still_to_do(self) -> str:
        sheet = self._sheet
        mismatches = len(sheet.mismatches)
        sentences = (
            *sheet.unread_sentences(),
            _("Files with an ID mismatch: {count}.").format(count=mismatches) if mismatches else "",
            _("Fill a gradebook to compare the IDs with the uploaders.") if sheet.needs_gradebook else "",
        )
        return " ".join(filter(None, sentences))

    def _fill(self) -> None:
        filters = f"{_('CSV table')} (*.csv *.txt)"
        if source := ask_open_path(self, _("The gradebook from your platform"), filters):
            self._merge_other_desks()
            with blamed_on(source.name):
                self.marking_state.use_gradebook(Gradebook(source))
            GradebookDialog(self, self._sheet, source).open()

    def _write_feedback(self) -> None:
        if not (folder := ask_folder(self, _("A folder for the feedback"))):
            return
        self._merge_other_desks()
        if there := sum((folder / name).exists() for name in feedback_names(self._sheet)):
            question = _("This folder already has feedback files ({count}). Replace them?")
            answers = {Button.Yes: _("Replace"), Button.Cancel: _("Cancel")}
            if ask(self, question.format(count=there), answers) != Button.Yes:
                return
        self._files = enumerate(feedback_files(self._sheet, folder), 1)
        self._writing.start()
        self._show_progress(0, len(feedback_names(self._sheet)))

    def _write_next(self) -> None:
        """Writes one feedback file at each tick of a timer, so that the window stays responsive."""
        if written := next(self._files, None):
            self._tell(_("Feedback files written: {count}.").format(count=written[0]))
            self.progress.setValue(written[0])
        else:
            self._tell(f"{self.message.text()} {self._still_to_do()}")
            self._stop_writing()
