"""The open page of a lesson."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from costfit_gui.lessons.format.lesson import Lesson, Page
from costfit_gui.state.tutor import Tutor
from costfit_gui.ui.classroom.prose import Prose
from costfit_gui.ui.classroom.tasks import task_view
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import (
    LiveLabel,
    column,
    describe,
    label,
    restyle,
    row,
    scrolling,
    tool_button,
)
from costfit_gui.words.language import _, current_language


def heading(text: str) -> QWidget:
    title = label(text, "title", wrap=True)
    font = title.font()
    font.setPointSizeF(1.2 * font.pointSizeF())
    title.setFont(font)
    return title


def rule() -> QFrame:
    line = QFrame()
    line.setFixedHeight(1)
    line.setStyleSheet(f"background: {colours().border}")
    return line


class PageView(QWidget):
    def __init__(self, tutor: Tutor, lesson: Lesson, page: Page) -> None:
        super().__init__()
        self._tutor, number = tutor, lesson.pages.index(page)
        self.tasks = [task_view(tutor, task) for task in page.tasks]
        parts: list[QWidget] = [heading(str(page.title)), Prose(str(page.text))]
        for view in self.tasks:
            parts += [rule(), view]
        if number == 0 and current_language() in lesson.translated_by_model:
            parts.append(label(_("This lesson is model-translated."), "muted", wrap=True))
        sheet = column(*parts, None, spacing=10)
        sheet.setContentsMargins(0, 0, 4, 0)
        self.area = scrolling(sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.area.setAccessibleName(str(page.title))

        title = LiveLabel("muted")
        title.show_text(str(lesson.title))
        place = label(f"{number + 1}/{len(lesson.pages)}", "muted")
        self.leave = tool_button("×", _("Leave the lesson, and get your own work back"), tutor.leave)
        self.back = tool_button(_("Back"), _("The page before"), lambda: tutor.turn_to(lesson, number - 1))
        self.back.setEnabled(number > 0)
        self.reset = tool_button(
            _("Reset page"),
            _("Put the page’s settings back. Answers stay."),
            lambda: tutor.turn_to(lesson, number),
        )
        is_last = page is lesson.pages[-1]
        self.next = QPushButton(_("Finish") if is_last else _("Next"), autoDefault=True)
        describe(self.next, self.next.text(), _("You can come back to a task at any time."))
        self.next.clicked.connect(
            lambda: tutor.show_overview() if is_last else tutor.turn_to(lesson, number + 1)
        )
        top, bottom = row(title, place, self.leave, grow=title), row(self.back, self.reset, None, self.next)
        self.setLayout(column(top, self.area, bottom, grow=self.area))
        self.setFocusProxy(self.area)
        # A static single shot would hold on to this page for good, if it is turned before the shot fires.
        self._after_layout = QTimer(self, singleShot=True)
        self._after_layout.timeout.connect(self._keep_feedback_in_sight)
        tutor.changed.connect(self._refresh)
        self._refresh()

    def retire(self) -> None:
        """From here on it must neither show nor save the answers of another page."""
        for view in self.tasks:
            self._tutor.changed.disconnect(view.refresh)
            view.is_retired = True

    @Slot()
    def _refresh(self) -> None:
        is_done = all(view.is_done for view in self.tasks if view.task.is_checked)
        restyle(self.next, "role", "primary" if is_done else "")
        self._after_layout.start()

    @Slot()
    def _keep_feedback_in_sight(self) -> None:
        for view in self.tasks:
            if view.isAncestorOf(self.focusWidget()) and view.feedback.isVisible():
                self.area.ensureWidgetVisible(view.feedback, 0, 8)
