"""The settings, with the rarely used ones folded under More."""

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.state.runner import Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.controls import settings
from costfit_gui.ui.controls.columns import DataNotes
from costfit_gui.ui.widgets.basic import column, row, scrolling, tool_button
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.ui.widgets.form import Form
from costfit_gui.words.language import _


class ControlsPanel(Panel):
    name = "controls"
    manual_page = "fit"
    wanted_height_changed = Signal()

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, _("Settings"))
        self._runner, bench = runner, runner.bench
        extras: list[QWidget] = []
        if bench == "fit":
            main = Form(session, *settings.data_settings())
            main.add(settings.alpha_setting(runner), wide=True)
            main.add(settings.scaling_setting())
            self.notes = DataNotes(session)
            extras.append(self.notes)
            folded = [
                *settings.start_and_limit(bench),
                *settings.cost_settings(),
                *settings.descent_settings(bench),
                *settings.random_settings(),
            ]
        else:
            main = Form(session, *settings.function_settings())
            main.add(settings.alpha_setting(runner), wide=True)
            for setting in settings.start_and_limit(bench):
                main.add(setting)
            folded = settings.descent_settings(bench)
        self.more = tool_button(_("More"), _("Show or hide the other settings"), self._toggle)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setIconSize(QSize(10, 10))
        self.folded = Form(session, *folded)
        self._sheet = column(main, *extras, row(self.more, None), self.folded, None)
        self._sheet.setContentsMargins(0, 0, 3, 0)
        self.area = scrolling(self._sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.area))
        bar = self.area.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(form.minimumSizeHint().width() for form in (main, self.folded)) + bar + 3)
        self._height = 0
        runner.frame_changed.connect(self._refresh)
        self._refresh()

    @property
    def wanted_height(self) -> int:
        return (
            self._sheet.totalHeightForWidth(self.width())
            if self._sheet.hasHeightForWidth()
            else self._sheet.sizeHint().height()
        )

    def _toggle(self) -> None:
        self._runner.set_options(more=not self._runner.options.more)

    @Slot()
    def _refresh(self) -> None:
        is_open = self._runner.options.more
        if self.folded.isHidden() == is_open or not self._height:
            self.folded.setVisible(is_open)
            self.more.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        if self.wanted_height != self._height:
            self._height = self.wanted_height
            self.wanted_height_changed.emit()
