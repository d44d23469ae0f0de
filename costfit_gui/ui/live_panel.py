"""A panel that draws again whenever its source changes and the panel is on screen."""

from PySide6.QtCore import SignalInstance, Slot
from PySide6.QtGui import QShowEvent

from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.widgets.cards import Panel


class LivePanel(Panel):
    """A panel that refreshes when it is shown, and whenever `changed` fires while it is visible."""

    def __init__(
        self, session: Session, workspace: str, changed: SignalInstance, title: str, purpose: str
    ) -> None:
        super().__init__(session, title)
        self._workspace, self._plot_count = workspace, 0
        self.setWhatsThis(purpose)
        changed.connect(self.redraw)

    def new_plot(self, name: str = "") -> Plot:
        """Make a plot whose zoom outlives the widget, and on which a drag is one undo step."""
        self._plot_count += 1
        limits = self.session.view_limits[f"{self._workspace}/{self.name}/{self._plot_count}"]
        plot = Plot(name or self.whatsThis(), limits)
        self.printed.append(plot)
        plot.gesture.connect(self.session.document.set_gesture)
        plot.zoomed.connect(self.redraw)
        return plot

    @Slot()
    def redraw(self) -> None:
        if self.isVisible() and not self.is_still:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()
