"""What is under the menus: the notices, the lesson and the workspace in view."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QStackedLayout, QWidget

from costfit_gui.state.preferences import preferences
from costfit_gui.state.session import Screen
from costfit_gui.ui.classroom.side_panel import SidePanel
from costfit_gui.ui.descent.workspace import FunctionWorkspace
from costfit_gui.ui.fit.workspace import FitWorkspace
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.table.panel import TablePanel
from costfit_gui.ui.widgets.basic import column, row, scrolling_when_cramped
from costfit_gui.ui.widgets.notices import Notices
from costfit_gui.ui.workspace import WorkspaceView


class Contents(QWidget):
    def __init__(self, services: Services, window: QWidget) -> None:
        super().__init__(window)
        self._services, self._session, self._stack = services, services.session, QStackedLayout()
        self.notices = Notices(self._session, self)
        self.side = SidePanel(window, services.tutor, services.teaching.hand_in, services.reporter.export)
        area = scrolling_when_cramped(self._stack)
        body = row(self.side, area, grow=area)
        self.setLayout(layout := column(self.notices, body, grow=body, spacing=6))
        layout.setContentsMargins(6, 4, 6, 6)
        self.fit = FitWorkspace(self._session, services.keepers["fit"], services.opener.paste_table)
        self.workspaces: dict[Screen, WorkspaceView] = {"fit": self.fit}
        """The others are built when they are first shown."""
        self._stack.addWidget(self.fit)
        self._session.workspace_changed.connect(self.show_workspace)

    def table(self) -> TablePanel:
        """The one in view, or else that of Fit."""
        return self.workspaces[self._session.screen].findChild(TablePanel) or self.fit.table

    def reset_layout(self) -> None:
        preferences().remove("layout")
        for workspace in self.workspaces.values():
            for split in workspace.splits:
                split.reset_sizes()

    @Slot()
    def show_workspace(self) -> None:
        key = self._session.screen
        if key not in self.workspaces:
            self.workspaces[key] = self._build(key)
            self._stack.addWidget(self.workspaces[key])
        self._stack.setCurrentWidget(self.workspaces[key])
        self.workspaces[key].first_focus.setFocus()

    def _build(self, key: Screen) -> WorkspaceView:
        """What the first screen does not need is imported only here, to keep start-up light."""
        if key == "data":
            from costfit_gui.ui.data.workspace import DataWorkspace

            return DataWorkspace(self._session, self._services.opener.paste_table)
        if key == "results":
            from costfit_gui.ui.results.workspace import ResultsWorkspace

            return ResultsWorkspace(
                self._session, self._services.keepers["fit"], self._services.reporter.export
            )
        if key == "function":
            return FunctionWorkspace(self._session, self._services.keepers[key])
        from costfit_gui.ui.bias_variance.workspace import BiasVarianceWorkspace

        return BiasVarianceWorkspace(self._session, self._services.replacer.send_to_fit)
