"""Tells a student why a handout's page shows less than it will, and what they can do about it."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame

from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.widgets.basic import column, label, push_button, row, tool_button
from costfit_gui.ui.widgets.dialogs import Button, ask
from costfit_gui.words.language import _, ngettext


class WaitingNote(QFrame):
    """A note on why a page is held back, with buttons to go to the earlier task or give up its points."""

    def __init__(self, lesson_state: LessonState) -> None:
        super().__init__()
        self._lesson_state = lesson_state
        self.setProperty("kind", "info")
        self.reason, self.go_back = label(wrap=True), push_button("", clicked=self._go_back, autoDefault=True)
        self.give_up = tool_button(
            _("Give up those points…"),
            _("Go on without the points of the earlier tasks, and see their solutions"),
            self._give_up,
        )
        self.setLayout(
            column(self.reason, row(self.go_back, None), row(self.give_up, None), margins=(8, 6, 8, 6))
        )

    def refresh(self) -> None:
        guard = self._lesson_state.guard
        self.reason.setText(guard.reason)
        if guard.awaited:
            self.go_back.setText(_("Go to page {page}").format(page=guard.awaited[0].page + 1))
        for button in (self.go_back, self.give_up):
            button.setVisible(guard.is_closed)
        self.setVisible(bool(guard.reason))

    @Slot()
    def _go_back(self) -> None:
        for secret in self._lesson_state.guard.awaited[:1]:
            self._lesson_state.turn_to(secret.lesson, secret.page)

    def _give_up(self) -> None:
        awaited = self._lesson_state.guard.awaited
        question = ngettext(
            "{count} task on the earlier pages will earn no points. This cannot be undone.",
            "{count} tasks on the earlier pages will earn no points. This cannot be undone.",
            len(awaited),
        )
        answers = {Button.Cancel: _("&Keep trying"), Button.Yes: _("&Give up the points")}
        if ask(self, question.format(count=len(awaited)), answers) == Button.Yes:
            for secret in awaited:
                self._lesson_state.check(secret.task, is_solution=True)
