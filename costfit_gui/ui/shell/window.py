"""The main window. It shows what it is given, and reports what the system does to it."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QCloseEvent, QDropEvent, QIcon, QKeyEvent, QKeySequence, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QPushButton, QWidget

from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.dialogs import local_paths
from costfit_gui.ui.widgets.typing import commit_typing
from costfit_gui.words.language import RESOURCES, _


class Window(QMainWindow):
    """The top-level window, which signals drops, pastes, resizing and closing."""

    first_painted = Signal()
    files_dropped = Signal(list)
    paste_pressed = Signal()
    """This signal fires on a paste in the Fit workspace that no field or table took."""
    resized = Signal()
    closed = Signal()

    def __init__(self, session: Session, may_close: Callable[[], bool]) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._session, self._may_close, self._was_painted = session, may_close, False
        self.setWindowIcon(QIcon(str(RESOURCES / "icons" / "costfit.png")))
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 880)))
        if isinstance(geometry := preferences().value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.screen().availableSize().width() <= 1600:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        session.document.changed.connect(self.show_title)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._let_enter_click)

    @Slot(QWidget, QWidget)
    def _let_enter_click(self, _before: QWidget | None, now: QWidget | None) -> None:
        """Let Enter click the focused button. Outside a dialog, Qt accepts only the space bar."""
        if isinstance(now, QPushButton) and now.window() is self:
            now.setAutoDefault(True)

    @Slot()
    def show_title(self) -> None:
        name = self._session.document.name or _("Untitled")
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – costfit")
        self.setWindowModified(self._session.document.is_modified)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._was_painted:
            self._was_painted = True
            QTimer.singleShot(0, self, self.first_painted.emit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and self._session.workspace == "fit":
            self.paste_pressed.emit()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := local_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the source would delete the file.
            event.accept()
            if event.type() == QEvent.Type.Drop:
                self.files_dropped.emit(paths)

    dragEnterEvent = dragMoveEvent = dropEvent

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # An error on the way to the question must not be taken for a yes.
        commit_typing()
        if self._may_close():
            event.accept()
            if not self.isFullScreen():
                preferences().setValue("layout/window", self.saveGeometry())
            self.closed.emit()
