"""The page's words down the left, and its main picture on the rest of the screen."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QLabel, QLayout, QSizePolicy, QWidget

from costfit_gui.core.lab.lab import Workspace
from costfit_gui.lessons.format.lesson import Lesson, Page
from costfit_gui.state.changes import ChangeTracker
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.bias_variance.workspace import sets_transport
from costfit_gui.ui.classroom.page import PageBody
from costfit_gui.ui.derivation import DerivationView
from costfit_gui.ui.descent.workspace import run_transport
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.presenting.page_list import PageList
from costfit_gui.ui.presenting.panels import USUAL_PANELS, free_settings, makers
from costfit_gui.ui.transport import MOVES, Transport
from costfit_gui.ui.widgets.basic import column, discard, label, row, tool_button
from costfit_gui.ui.widgets.cards import Card
from costfit_gui.ui.widgets.notices import Banner, Notices
from costfit_gui.words.language import _

WORDS_SHARE = 0.35
TEXT_SHARE, TEXT_SHARE_WITH_TASKS = 3 / 7, 1 / 2
"""The least share of the height that the text gets, when a second picture is under it."""
WAYS = {Qt.Key.Key_Space: 1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1}
"""The keys that go forward or back, unless they are meant for a control."""
LAST_LINE = 99
FEW_SETTINGS_LINES = 6
LEAST_PICTURE_LINES = 10
"""A second picture that is lower than this, in line heights, has no room for a plot between its labels."""
LINES_BESIDE_SLIDER = 39
"""The width, in line heights, that the words and the rest of the transport need."""


class Slide(QWidget):
    """One presented page, with its text on the left and its first panel on the right."""

    def __init__(
        self,
        lesson_state: LessonState,
        runs_editors: Mapping[Workspace, KeptRunsEditor],
        lesson: Lesson,
        page: Page,
    ) -> None:
        super().__init__()
        session, self.body = lesson_state.session, PageBody(lesson_state, lesson, page)
        make = makers(session, runs_editors.get(session.workspace))
        listed = USUAL_PANELS[session.screen] if page.setup.panels is None else page.setup.panels
        if page.setup.panels is None and session.screen == "fit" and session.lab.model.kind.is_trained:
            listed = "network", "fit"
        names = [name for name in listed if name in make and session.shows_panel(name)]
        settings = free_settings(session) if names and "controls" in listed else None
        line = self.fontMetrics().height()
        if names[1:] and settings and settings.sizeHint().height() > FEW_SETTINGS_LINES * line:
            if page.tasks:
                del names[1:]  # The question comes before a second picture.
            elif "lock" not in page.setup.settings:  # The author has not chosen these settings.
                discard(settings)
                settings = free_settings(session, only_alpha=True)
        self.settings = settings
        panels = [make[name]() for name in names]
        self.cards = [Card(*some) for some in (panels[:1], panels[1:]) if some]
        self.transport: Transport | None = None
        self.status = Banner()
        number = f"{lesson.pages.index(page) + 1}/{len(lesson.pages)}"
        self.place = place = tool_button(number, _("Go to a page (G)"))
        self.ending = label(_("This is the last page. Esc ends the presentation."), "muted", wrap=True)
        self.ending.hide()
        self.words = QWidget()
        self._sides = row(self.words, spacing=10, margins=(10, 8, 8, 6))
        self.setLayout(self._sides)
        # The words are larger where they have the room to themselves.
        scale = 1.65 if not panels else 1 if panels[1:] or page.tasks else 1.1
        for part in self.body.findChildren(QLabel) + self.body.findChildren(FormulaView):
            font = part.font()
            font.setPointSizeF(scale * font.pointSizeF())
            part.setFont(font)
        if not panels:
            self.words.setLayout(
                column(
                    self.body, self.ending, row(None, place), grow=self.body, margins=(line, line, line, 0)
                )
            )
            return

        if session.screen not in ("data", "results"):
            self.transport = (
                run_transport(session, session.runner) if session.runner else sets_transport(session)
            )
            self.status = self.transport.status
            self.status.setMinimumHeight(0)
            self.status.stack_buttons()
            self.transport.hide_speed()
            for name in ("stop", "back", "forward"):  # Their keys remain, and a narrow screen needs the room.
                self.transport.buttons[name].hide()
        below: list[QWidget | QLayout] = [
            *filter(None, [settings]),
            *self.cards[1:],
            self.status,
            self.ending,
        ]
        self._column = column(self.body, *below, grow=self.body)
        self.words.setLayout(self._column)
        self.body.verticalScrollBar().rangeChanged.connect(
            self._make_room, Qt.ConnectionType.QueuedConnection
        )
        for card in self.cards:
            card.menu_button.hide()
            card.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        foot = row(self.transport, place, grow=self.transport)
        self._sides.addLayout(column(self.cards[0], foot, grow=self.cards[0]), 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.transport:  # On a narrow screen, the step's number comes before a long slider.
            line = self.fontMetrics().height()
            self.transport.scrubber.setMaximumWidth(max(self.width() - LINES_BESIDE_SLIDER * line, 3 * line))
        if self.cards:
            self.words.setFixedWidth(round(self.width() * WORDS_SHARE))
            self._sides.activate()  # Or the figure is drawn over the words until the next layout.
            self._make_room()

    @Slot()
    def _make_room(self) -> None:
        """Gives the text the height that it needs. The second picture gives way first, and then the settings.

        A page with tasks keeps both, since a task may need them. What still does not fit scrolls.
        """
        line, gap, has_tasks = self.fontMetrics().height(), self._column.spacing(), bool(self.body.tasks)
        width, border, sheet = self.words.width(), 2 * self.body.frameWidth(), self.body.widget()
        assert sheet
        needed = sheet.heightForWidth(width - border) + border
        room = self.words.height() - sum(
            each.height() + gap for each in (self.status, self.ending) if each.isVisible()
        )
        if self.settings:
            left = room - self.settings.sizeHint().height() - gap
            self.settings.setVisible(has_tasks or needed <= left)
            room = room if self.settings.isHidden() else left
        for card in self.cards[1:]:
            usual = round(room * (TEXT_SHARE_WITH_TASKS if has_tasks else TEXT_SHARE))
            most = max(usual, room - LEAST_PICTURE_LINES * line)
            card.setVisible(has_tasks or needed <= most)
            height = min(max(needed, usual), most)
            self._column.setStretchFactor(self.body, max(height + gap, 1))
            self._column.setStretchFactor(card, max(room - 2 * gap - height, 1))


class Stage(QWidget):
    """The full-screen presentation, which shows one slide at a time and handles its keys.

    Space does the next thing: more text, a line of a derivation, the run, and then the next page.
    """

    manual_page = "presenting"

    def __init__(
        self, lesson_state: LessonState, runs_editors: Mapping[Workspace, KeptRunsEditor], window: QWidget
    ) -> None:
        super().__init__(window)
        self._lesson_state = lesson_state
        self._session = lesson_state.session
        self._runs_editors = runs_editors
        self._has_changed = ChangeTracker()
        self.slide: Slide | None = None
        self._tabbed_to: QWidget | None = None
        self.notices = Notices(self._session, self)
        self.setLayout(layout := column())
        self._layout, session = layout, self._session
        keys: dict[str, Callable[[], object]] = {
            "PgDown": partial(self.go, 1),
            "PgUp": partial(self.go, -1),
            **{QKeySequence(key).toString(): partial(self.go, way) for key, way in WAYS.items()},
            "G": self.list_pages,
            "Ctrl+R": lambda: session.player.run(),
            **dict.fromkeys(("Esc", "F5"), partial(session.set_presenting, False)),
        }
        for move in MOVES.values():
            keys[move.shortcut] = partial(move.make_in, session)
        for key, command in keys.items():
            QShortcut(QKeySequence(key), self, command)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for changed in (lesson_state.changed, session.workspace_changed, session.restrictions_changed):
            changed.connect(self._refresh, Qt.ConnectionType.QueuedConnection)
        self._placing = QTimer(self, singleShot=True, interval=0)
        self._placing.timeout.connect(self._place_notices)
        self.notices.changed.connect(self._placing.start)
        self._refresh()

    def focusNextPrevChild(self, next: bool) -> bool:
        has_moved = super().focusNextPrevChild(next)
        self._tabbed_to = self.focusWidget()
        return has_moved

    def event(self, event: QEvent) -> bool:
        """A control that was reached with Tab keeps Space and the arrows. One that was clicked does not."""
        is_contested = (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in WAYS
        )
        if is_contested and self.focusWidget() is self._tabbed_to:
            event.accept()
            return True
        return super().event(event)

    @Slot()
    def list_pages(self) -> None:
        if opened := self._lesson_state.opened:
            PageList(*opened, partial(self._lesson_state.turn_to, opened[0]), self).show()

    def go(self, way: int) -> None:
        if not (self.slide and self._lesson_state.opened) or self._lesson_state.is_turning:
            return
        lesson, page = self._lesson_state.opened
        self.slide.ending.hide()
        bar = self.slide.body.verticalScrollBar()
        player = self._session.player
        derivations = [view for view in self.slide.findChildren(DerivationView) if view.isVisible()]
        number = lesson.pages.index(page) + way
        if bar.value() != (bar.maximum() if way > 0 else bar.minimum()):
            bar.setValue(bar.value() + way * bar.pageStep() * 4 // 5)
        elif any(view.step(way) for view in derivations):
            return
        elif (
            way > 0
            and page.setup.settings.get("play")
            and player.can_play
            and self._has_changed("played", page)
        ):
            player.run()
        elif 0 <= number < len(lesson.pages):
            self._has_changed("played", None if way > 0 else lesson.pages[number])
            self._lesson_state.turn_to(
                lesson, number, lambda: None if way > 0 else self._session.player.set_options(line=LAST_LINE)
            )
        elif way > 0:
            self.slide.ending.show()

    @Slot()
    def _refresh(self) -> None:
        opened, session = self._lesson_state.opened, self._session
        if opened and self._has_changed("slide", opened, session.screen, session.visible_panels):
            if self.slide:
                self.slide.body.retire()
                discard(self.slide)
            self.slide = Slide(self._lesson_state, self._runs_editors, *opened)
            self.slide.place.clicked.connect(self.list_pages)
            self._layout.addWidget(self.slide)
            self.setFocus()
            self._placing.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._placing.start()

    @Slot()
    def _place_notices(self) -> None:
        self.notices.place_above(self.height() - 3 * self.fontMetrics().height())
