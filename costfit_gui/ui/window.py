"""The window: menus, notices, the workspace in view and a side area. It only lays things out."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QCloseEvent, QIcon, QPaintEvent, QSessionManager
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QMenuBar,
    QPushButton,
    QStackedLayout,
    QWidget,
)

from costfit_gui.state.preferences import preferences
from costfit_gui.state.session import Session, Workspace
from costfit_gui.ui import theme
from costfit_gui.ui.actions.check import Checking
from costfit_gui.ui.actions.classroom import ClassroomActions
from costfit_gui.ui.actions.editing import Editing
from costfit_gui.ui.actions.examples import Examples
from costfit_gui.ui.actions.exports import Exports
from costfit_gui.ui.actions.feature import Feature, Menus, add_action
from costfit_gui.ui.actions.files import Files
from costfit_gui.ui.actions.help import Help
from costfit_gui.ui.actions.running import Running
from costfit_gui.ui.actions.view import View
from costfit_gui.ui.contained import contained
from costfit_gui.ui.typing import commit_typing
from costfit_gui.ui.widgets.basic import column, row, scrolling_when_cramped
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.ui.widgets.notices import Notices
from costfit_gui.ui.workspaces import FitWorkspace, FunctionWorkspace
from costfit_gui.words.language import RESOURCES, _

AnyFeature = TypeVar("AnyFeature", bound=Feature)

FEATURES = Files, Exports, Editing, View, Running, Checking, Examples, ClassroomActions, Help


def _bias_variance_workspace(session: Session) -> QWidget:
    from costfit_gui.ui.bias_variance.workspace import BiasVarianceWorkspace

    return BiasVarianceWorkspace(session)


WORKSPACES: dict[Workspace, Callable[[Session], QWidget]] = {
    "fit": FitWorkspace,
    "bias_variance": _bias_variance_workspace,
    "function": FunctionWorkspace,
}


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.workspaces: dict[Workspace, QWidget] = {}
        """Each is built when it is first shown."""
        self._page: QWidget
        self._has_started = False
        self.setWindowIcon(QIcon(str(RESOURCES / "icons" / "costfit.png")))
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 880)))
        if isinstance(geometry := preferences().value("layout/window"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.screen().availableSize().width() <= 1600:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._features = [kind(self) for kind in FEATURES]
        self.rebuild()
        session.workspace_changed.connect(self._show_workspace)
        session.document.changed.connect(self._show_title)

    def feature(self, kind: type[AnyFeature]) -> AnyFeature:
        return next(feature for feature in self._features if isinstance(feature, kind))

    def rebuild(self) -> None:
        """Make every widget afresh, in the present language, colours and text size. The session stays."""
        if self.workspaces:
            for old in (self._page, self.menuBar()):
                old.hide()
                old.setParent(None)
                old.deleteLater()
        self.setStyleSheet(theme.style_sheet())
        self.workspaces = {}
        self._stack = QStackedLayout()
        self.side = row(spacing=0)
        """A layout beside the workspace, for a lesson."""
        self._page = page = QWidget()
        self.notices = Notices(self.session, page)
        area = scrolling_when_cramped(self._stack)
        body = row(self.side, area, grow=area)
        layout = column(self.notices, body, grow=body, spacing=6)
        layout.setContentsMargins(6, 4, 6, 6)
        page.setLayout(layout)
        self.setCentralWidget(page)
        self._build_menus()
        self._show_workspace()
        self._show_title()

    @Slot(QSessionManager)
    def close_for_log_off(self, manager: QSessionManager) -> None:
        if not manager.allowsInteraction():
            commit_typing()
            self.feature(Files).recovery_offer.recovery.write_now()
        elif not self.close():
            manager.cancel()

    def _build_menus(self) -> None:
        bar = QMenuBar()
        titles = _("&File"), _("&Edit"), _("&View"), _("&Run"), _("E&xamples"), _("&Lessons"), _("&Help")
        menus = Menus(*(QMenu(title, bar) for title in titles))
        for menu in vars(menus).values():
            bar.addMenu(menu)
        self.switch = Segments(
            [
                ("fit", _("Fit"), _("Fit a model to data (Ctrl+1)")),
                ("bias_variance", _("Bias and variance"), _("Split the test error into its parts (Ctrl+2)")),
                ("function", _("Any function"), _("Descend on a formula, with no data (Ctrl+3)")),
            ]
        )
        self.switch.edited.connect(self.session.show_workspace)
        bar.setNativeMenuBar(False)  # The workspace switch lives in it.
        bar.setCornerWidget(self.switch)
        self.setMenuBar(bar)
        for feature in self._features:
            feature.build(menus)
        menus.file.addSeparator()
        add_action(menus.file, "quit", _("&Quit"), self.close, "Ctrl+Q")

    @Slot()
    def _show_workspace(self) -> None:
        key = self.session.workspace
        if key not in self.workspaces:
            self.workspaces[key] = WORKSPACES[key](self.session)
            self._stack.addWidget(self.workspaces[key])
        self._stack.setCurrentWidget(self.workspaces[key])
        buttons = self.workspaces[key].findChildren(QPushButton)
        next(button for button in buttons if button.property("role") == "primary").setFocus()
        self.switch.show_value(key)

    @Slot()
    def _show_title(self) -> None:
        document = self.session.document
        name = document.name or _("Untitled")
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – costfit")
        self.setWindowModified(document.is_modified)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._has_started:
            self._has_started = True
            QTimer.singleShot(0, self, self._start_features)

    @Slot()
    def _start_features(self) -> None:
        for feature in self._features:
            feature.start()

    @contained
    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # An error on the way to the question must not be taken for a yes.
        commit_typing()
        if not all(feature.may_close() for feature in self._features):
            return
        event.accept()
        self.session.halt()
        for feature in self._features:
            feature.close()
