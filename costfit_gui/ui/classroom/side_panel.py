"""The card beside the workspace. It holds a lesson's page or the overview, and otherwise hides."""

from collections.abc import Callable

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QWidget

from costfit_gui.state.tutor import Tutor
from costfit_gui.ui.classroom.overview import Overview
from costfit_gui.ui.classroom.page import PageView
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import column

NARROWEST, USUAL_WIDTH, WIDEST = 250, 320, 380
# The style's own outlines vanish on a dark card, and a button with no text shows no focus.
STYLE = """
QPlainTextEdit {{ background: {c.card}; border: 1px solid {c.border}; border-radius: 4px; }}
QPlainTextEdit:focus {{ border-color: {c.model}; }}
QScrollArea {{ border: 1px solid transparent; border-radius: 4px; }}
QScrollArea:focus {{ border-color: {c.model}; }}
QRadioButton::indicator {{ width: 12px; height: 12px; border: 2px solid {c.muted}; border-radius: 8px; }}
QRadioButton::indicator:checked {{ background: {c.model}; border-color: {c.model}; }}
QRadioButton::indicator:focus {{ border-color: {c.text}; }}
"""


class SidePanel(QFrame):
    manual_page = "lessons"

    def __init__(
        self, window: QWidget, tutor: Tutor, hand_in: Callable[[], None], report: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._window_width = window.width
        self._tutor, self._hand_in, self._report = tutor, hand_in, report
        self.view: PageView | Overview | None = None
        self._showing: object = None
        self.setProperty("role", "card")
        self.setStyleSheet(STYLE.format(c=colours()))
        self._contents = column()
        self._contents.setContentsMargins(12, 6, 8, 8)
        self.setLayout(self._contents)
        self.hide()
        tutor.changed.connect(self._refresh)

    @Slot()
    def _refresh(self) -> None:
        tutor = self._tutor
        wanted = tutor.opened or ((tutor.lessons, tutor.classroom.handout) if tutor.shows_overview else None)
        if wanted == self._showing:
            return
        self._showing, old = wanted, self.view
        had_focus = old is not None and old.isAncestorOf(self.window().focusWidget())
        if old:
            old.retire()
            old.hide()
            old.deleteLater()
        self.view = None
        if wanted:
            self.view = (
                PageView(tutor, *tutor.opened)
                if tutor.opened
                else Overview(tutor, self._hand_in, self._report)
            )
            self._contents.addWidget(self.view)
        # On a small screen the plots need the room more than the words do.
        room = max(NARROWEST, round(0.28 * self._window_width()))
        self.setFixedWidth(min(max(USUAL_WIDTH, 20 * self.fontMetrics().height()), WIDEST, room))
        self.setVisible(self.view is not None)
        if self.view and had_focus:
            self.view.setFocus()
