"""Inline messages, each with the buttons that deal with it."""

from PySide6.QtCore import QPoint, QRect, Signal, Slot
from PySide6.QtWidgets import QBoxLayout, QFrame, QProgressBar, QPushButton, QWidget

from costfit_gui.state.session import Buttons, Notice, Session
from costfit_gui.ui.widgets.basic import column, describe, label, menu_text, restyle, row, tool_button
from costfit_gui.words.language import _

LONGEST_TEXT = 600


class Banner(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.message = label(wrap=True)
        self.buttons: list[QPushButton] = []
        self._actions: Buttons = ()
        self._said = "", ""
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self._progress.setFixedSize(160, 10)
        self._progress.hide()
        self._button_row = row()
        self.contents = row(self.message, self._progress, self._button_row, grow=self.message)
        self.contents.setContentsMargins(10, 2, 4, 2)
        self.setLayout(self.contents)

    def keep_two_lines(self) -> None:
        """So that a longer sentence, or a button, does not move what is above it."""
        self.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 8)

    def stack_buttons(self) -> None:
        """Under the message, for a narrow place."""
        self.contents.setDirection(QBoxLayout.Direction.TopToBottom)
        self.contents.setContentsMargins(4, 2, 4, 2)

    def show_notice(self, notice: Notice) -> None:
        text, kind, buttons, progress = notice.text, notice.kind, notice.buttons, notice.progress
        is_new = (text, kind) != self._said
        self._said = text, kind
        self.message.setText(text if len(text) < LONGEST_TEXT else text[:LONGEST_TEXT] + "…")
        restyle(self, "kind", kind)
        self._progress.setVisible(progress is not None)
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
            self.changed.emit()


class Notices(QWidget):
    """They lie over the window's foot and belong to no layout, so that nothing moves when one appears."""

    changed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self.banners: dict[str, Banner] = {}
        self._stack = column()
        self.setLayout(self._stack)
        session.notices_changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        notices = self._session.notices
        for key in self.banners.keys() - notices.keys():
            banner = self.banners.pop(key)
            banner.hide()
            banner.deleteLater()
        for key, notice in notices.items():
            self._show(key, notice)
        self.setHidden(not notices)
        self.changed.emit()

    def place(self, status: Banner, foot: QWidget) -> None:
        """Beside a status that says little, or else above the foot."""
        parent = self.parentWidget()
        if self.isHidden() or parent is None:
            return
        line = QRect(status.mapTo(parent, QPoint()), status.size())
        beside = line.adjusted(status.fontMetrics().horizontalAdvance(status.message.text()) + 40, 0, 0, 0)
        is_quiet = status.property("kind") == "plain" and not any(each.isVisible() for each in status.buttons)
        if (
            status.isVisible()
            and is_quiet
            and 0 < self._stack.totalHeightForWidth(beside.width()) <= line.height()
        ):
            self.setGeometry(beside)
            self.raise_()
        else:
            self.place_above(foot.mapTo(parent, QPoint()).y() if foot.isVisible() else parent.height())

    def place_above(self, bottom: int) -> None:
        room = self.window().width()
        width = min(room - 24, 56 * self.fontMetrics().height())
        height = self._stack.totalHeightForWidth(width)
        self.setGeometry(room - width - 12, bottom - height - 8, width, height)
        self.raise_()

    def _show(self, key: str, notice: Notice) -> None:
        if key not in self.banners:
            self.banners[key] = banner = Banner()
            banner.contents.addWidget(tool_button("×", _("Dismiss"), lambda: self._session.dismiss(key)))
            self._stack.addWidget(banner)
            banner.show()
        self.banners[key].show_notice(notice)
