"""What is under the menus: the notices, the lesson and the workspace in view."""

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.state.session import Screen
from costfit_gui.ui.classroom.side_panel import SidePanel
from costfit_gui.ui.descent.workspace import FunctionWorkspace
from costfit_gui.ui.fit.workspace import FitWorkspace
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.table.panel import TablePanel
from costfit_gui.ui.widgets.basic import label, row, scrolling_when_cramped
from costfit_gui.ui.widgets.notices import Notices
from costfit_gui.ui.workspace import WorkspaceView


class Contents(QWidget):
    """The window's central widget, which builds each workspace when it is first shown."""

    def __init__(self, services: Services, window: QWidget) -> None:
        super().__init__(window)
        self._services = services
        self._session = services.session
        self._stack = QStackedLayout()
        self.notices = Notices(self._session, self)
        self.side = SidePanel(
            window, services.lesson_state, services.teaching.hand_in, services.reporter.export
        )
        area = self._area = scrolling_when_cramped(self._stack)
        self.placeholder = label(role="muted", wrap=True)
        """This label is shown while a handout hides the whole workspace."""
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(layout := row(self.side, area, self.placeholder, grow=area, margins=(6, 4, 6, 6)))
        layout.setStretchFactor(self.placeholder, 1)
        self.fit = FitWorkspace(self._session, services.runs_editors["fit"], services.opener.paste_table)
        self.workspaces: dict[Screen, WorkspaceView] = {"fit": self.fit}
        """This holds the workspaces built so far. All but Fit are built when they are first shown."""
        self._stack.addWidget(self.fit)
        self._placing = QTimer(self, singleShot=True, interval=0)
        self._placing.timeout.connect(self._place_notices)
        for changed in (self.notices.changed, self.fit.status.changed, services.lesson_state.changed):
            changed.connect(self._placing.start)
        self._session.workspace_changed.connect(self.show_workspace)
        self._session.restrictions_changed.connect(self._show_if_wanted)
        services.lesson_state.changed.connect(self._show_if_wanted)
        self._show_if_wanted()

    @Slot()
    def _show_if_wanted(self) -> None:
        """Hide the workspace while a lesson's page shows text alone or a handout keeps it closed."""
        lesson_state = self._services.lesson_state
        self._area.setVisible(self._session.visible_panels != frozenset())
        self.placeholder.setVisible(lesson_state.guard.is_closed)
        self.placeholder.setText("" if lesson_state.opened else lesson_state.guard.reason)

    @property
    def workspace(self) -> WorkspaceView:
        return self.workspaces[self._session.screen]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._placing.start()

    @Slot()
    def _place_notices(self) -> None:
        own_row = self.notices.place(self.workspace.status, self.workspace.foot)
        if own_row != self.contentsMargins().bottom():
            self.setContentsMargins(0, 0, 0, own_row)
            self._placing.start()  # The status has moved.

    def table(self) -> TablePanel:
        """Return the table panel of the workspace in view, or else that of the Fit workspace."""
        return self.workspace.findChild(TablePanel) or self.fit.table

    def reset_layout(self) -> None:
        preferences().remove("layout")
        for workspace in self.workspaces.values():
            workspace.arrangement.reset()
            for split in filter(QWidget.objectName, workspace.splits):
                split.reset_sizes()

    @Slot()
    def show_workspace(self) -> None:
        key = self._session.screen
        if key not in self.workspaces:
            self.workspaces[key] = self._build(key)
            self._stack.addWidget(self.workspaces[key])
            self.workspaces[key].status.changed.connect(self._placing.start)
        self._placing.start()
        self._stack.setCurrentWidget(self.workspaces[key])
        self.workspaces[key].first_focus.setFocus()

    def _build(self, key: Screen) -> WorkspaceView:
        """Build a workspace. Those that the first screen lacks are imported here, to keep start-up light."""
        if key == "data":
            from costfit_gui.ui.data.workspace import DataWorkspace

            return DataWorkspace(self._session, self._services.opener.paste_table)
        if key == "results":
            from costfit_gui.ui.results.workspace import ResultsWorkspace

            return ResultsWorkspace(
                self._session,
                self._services.runs_editors["fit"],
                self._services.reporter.export,
                self._services.replacer,
            )
        if key == "function":
            return FunctionWorkspace(self._session, self._services.runs_editors[key])
        from costfit_gui.ui.bias_variance.workspace import BiasVarianceWorkspace

        return BiasVarianceWorkspace(self._session, self._services.replacer.send_to_fit)
