"""Inline messages, each with the buttons that deal with it."""

from PySide6.QtCore import QPoint, QRect, QTimer, Signal, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QSlider,
    QWidget,
)

from costfit_gui.state.session import ENDLESS, READING_MS, Buttons, Notice, Session
from costfit_gui.ui.widgets.basic import (
    column,
    describe,
    discard,
    label,
    menu_text,
    restyle,
    row,
    tool_button,
)
from costfit_gui.words.language import _

LONGEST_TEXT = 600
NOT_TO_COVER = QAbstractButton, QComboBox, QLabel, QLineEdit, QSlider
GAP = 6
WRAPPED_SHARE = 0.6
"""A sentence fits on two lines of this share of its length, with slack for breaking between words."""


class Banner(QFrame):
    """Shows one notice, with its buttons and its progress bar."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.buttons: list[QPushButton] = []
        self._actions: Buttons = ()
        self._said = "", ""
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedSize(160, 10)
        self._progress.hide()
        self._button_row = row()
        self.contents = row(self.message, self._progress, self._button_row, grow=self.message)
        self.contents.setContentsMargins(10, 2, 4, 2)
        self.setLayout(self.contents)

    def keep_two_lines(self) -> None:
        """Reserve two lines, so that a longer sentence or a button does not move what is above."""
        self.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 8)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def leave_room(self, width: int) -> None:
        """End the box this far from the right edge, so that a notice can stand beside it."""
        if (style := f"Banner {{ margin-right: {width}px; }}" if width else "") != self.styleSheet():
            self.setStyleSheet(style)

    def usable_widths(self) -> list[int]:
        """Return the widths at which the box holds its buttons and its text, on one line and on two."""
        text = self.fontMetrics().horizontalAdvance(self.message.text())
        rest = self._button_row.sizeHint().width() + 40
        widths = (round(share * text) for share in (1, WRAPPED_SHARE))
        return [
            each + rest for each in widths if self.message.heightForWidth(each + GAP) <= self.minimumHeight()
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.changed.emit()

    def stack_buttons(self) -> None:
        """Put the buttons under the message, to suit a narrow place."""
        self.contents.setDirection(QBoxLayout.Direction.TopToBottom)
        self.contents.setContentsMargins(4, 2, 4, 2)

    def show_notice(self, notice: Notice) -> None:
        text, kind, buttons, progress = notice.text, notice.kind, notice.buttons, notice.progress
        is_new = (text, kind) != self._said
        self._said = text, kind
        self.message.setText(text if len(text) < LONGEST_TEXT else text[:LONGEST_TEXT] + "…")
        restyle(self, "kind", kind)
        self._progress.setVisible(progress is not None)
        self._progress.setMaximum(0 if progress == ENDLESS else 1000)
        self._progress.setValue(round(1000 * (progress or 0)))
        self._actions = buttons
        # Buttons are reused, so that one stays under the mouse while the progress moves.
        for index in range(len(self.buttons), len(buttons)):
            self.buttons.append(QPushButton())
            self.buttons[index].clicked.connect(lambda _checked=False, index=index: self._actions[index][1]())
            self._button_row.addWidget(self.buttons[index])
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(buttons))
            if index < len(buttons):
                button.setText(menu_text(buttons[index][0]))
                describe(button, buttons[index][0])
        if is_new:
            self.leave_room(0)
            self.changed.emit()


class Notices(QWidget):
    """Shows the session's notices over the window's foot, outside any layout so that nothing moves."""

    changed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.banners: dict[str, Banner] = {}
        self._stack = column()
        self.setLayout(self._stack)
        self._read: set[Notice] = set()
        """These notices can wait, and have been shown for long enough to be read."""
        self._reading = QTimer(self, singleShot=True, interval=READING_MS)
        self._reading.timeout.connect(self._take_as_read)
        session.notices_changed.connect(self._refresh)
        session.workspace_changed.connect(self._take_as_read)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        notices = self._session.notices
        for key in self.banners.keys() - notices.keys():
            discard(self.banners.pop(key))
        for key, notice in notices.items():
            self._show(key, notice)
        waiting = {each for each in notices.values() if each.can_wait}
        self._read &= waiting
        if waiting - self._read and not self._reading.isActive():
            self._reading.start()
        self.setHidden(not notices)
        self.changed.emit()

    @Slot()
    def _take_as_read(self) -> None:
        self._reading.stop()
        self._read = {each for each in self._session.notices.values() if each.can_wait}
        self.changed.emit()

    def place(self, status: Banner, foot: QWidget) -> int:
        """Put the notices beside the status if they fit there, and otherwise above the foot.

        A warning about the data stays for long, so it gets a row of its own at the bottom of the window.
        Returns the height to keep free for that row.
        """
        parent, about_data = self.parentWidget(), self._session.notices.get("data")
        if not self.banners or parent is None:
            status.leave_room(0)
        elif about_data and about_data.kind == "warning":
            status.leave_room(0)
            self._leave_out(self._read)
            width = parent.width() - 2 * GAP
            height = self._stack.totalHeightForWidth(width)
            self.setGeometry(GAP, parent.height() - height - GAP, width, height)
            self.raise_()
            return height + GAP
        elif beside := self._room_beside(status, parent):
            status.leave_room(beside.width() + GAP)
            self.setGeometry(beside)
            self.raise_()
        else:
            status.leave_room(0)
            self.place_above(foot.mapTo(parent, QPoint()).y() if foot.isVisible() else parent.height())
        return 0

    def _room_beside(self, status: Banner, parent: QWidget) -> QRect | None:
        line = QRect(status.mapTo(parent, QPoint()), status.size())
        for left_out in (set(), self._read) if status.isVisible() else ():
            self._leave_out(left_out)
            for width in status.usable_widths():
                beside = line.adjusted(width + GAP, 0, 0, 0)
                if (
                    not self.isHidden()
                    and self._stack.totalMinimumSize().width() <= beside.width()
                    and self._stack.totalHeightForWidth(beside.width()) <= status.minimumHeight()
                ):
                    return beside
        return None

    def _leave_out(self, left_out: set[Notice]) -> None:
        for key, banner in self.banners.items():
            banner.setHidden(self._session.notices[key] in left_out)
        self.setHidden(all(each.isHidden() for each in self.banners.values()))

    def place_above(self, bottom: int) -> None:
        """Move to the lowest place above `bottom` that covers no control or label, or else just above it."""
        self._leave_out(self._read)
        room = self.window().width()
        width = min(room - 24, 56 * self.fontMetrics().height())
        height = self._stack.totalHeightForWidth(width)
        lowest, taken = QRect(room - width - 12, bottom - height - 8, width, height), self._taken_areas()
        places = (lowest.translated(0, -rise) for rise in range(0, lowest.top(), 4))
        self.setGeometry(next((each for each in places if not any(map(each.intersects, taken))), lowest))
        self.raise_()

    def _taken_areas(self) -> list[QRect]:
        parent = self.parentWidget()
        if parent is None or self.isHidden():
            return []
        return [
            each.visibleRegion().boundingRect().translated(each.mapTo(parent, QPoint()))
            for each in parent.findChildren(QWidget)
            if isinstance(each, NOT_TO_COVER) and not self.isAncestorOf(each)
        ]

    def _show(self, key: str, notice: Notice) -> None:
        if key not in self.banners:
            self.banners[key] = banner = Banner()
            banner.contents.addWidget(tool_button("×", _("Dismiss"), lambda: self._session.dismiss(key)))
            self._stack.addWidget(banner)
            banner.show()
        self.banners[key].show_notice(notice)
