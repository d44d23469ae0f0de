"""The card beside the workspace. It holds a lesson's page or the overview, and otherwise hides."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QWidget

from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.widgets.basic import column, discard

if TYPE_CHECKING:
    from costfit_gui.ui.classroom.overview import Overview
    from costfit_gui.ui.classroom.page import PageView

NARROWEST, USUAL_WIDTH, WIDEST = 250, 320, 380


class SidePanel(QFrame):
    """The card that shows the open page or the overview of lessons, and hides when there is neither."""

    manual_page = "lessons"

    def __init__(
        self,
        window: QWidget,
        lesson_state: LessonState,
        hand_in: Callable[[], None],
        report: Callable[[], None],
    ) -> None:
        super().__init__(window)
        self._window_width = window.width
        self._lesson_state, self._hand_in, self._report = lesson_state, hand_in, report
        self.view: PageView | Overview | None = None
        self._showing: object = None
        self.setProperty("role", "card")
        self._contents = column(margins=(8, 6, 8, 8))
        self.setLayout(self._contents)
        self.hide()
        lesson_state.changed.connect(self._refresh)

    @Slot()
    def _refresh(self) -> None:
        lesson_state = self._lesson_state
        listed = (
            (lesson_state.classroom.extra_lessons, lesson_state.classroom.handout)
            if lesson_state.shows_overview
            else None
        )
        wanted = lesson_state.opened or listed
        if wanted == self._showing:
            return
        from costfit_gui.ui.classroom.overview import Overview  # Only here, to keep start-up light.
        from costfit_gui.ui.classroom.page import PageView

        self._showing, old = wanted, self.view
        had_focus = old is not None and old.isAncestorOf(self.window().focusWidget())
        if old:
            old.retire()
            discard(old)
        self.view = None
        if lesson_state.opened:
            self.view = PageView(lesson_state, *lesson_state.opened)
        elif listed:
            self.view = Overview(lesson_state, self._hand_in, self._report)
        if self.view:
            self._contents.addWidget(self.view)
        # On a small screen the plots need the room more than the words do.
        room = max(NARROWEST, round(0.28 * self._window_width()))
        self.setFixedWidth(min(max(USUAL_WIDTH, 20 * self.fontMetrics().height()), WIDEST, room))
        is_alone = lesson_state.opened is not None and lesson_state.opened[1].setup.panels == ()
        if is_alone:
            self.setFixedWidth(min(46 * self.fontMetrics().height(), self._window_width() - 40))
        self.setVisible(self.view is not None)
        if self.view and (had_focus or lesson_state.needs_id):
            self.view.setFocus()
