"""The settings, with the rarely used ones folded under More."""

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.settings.catalogue import placed
from costfit_gui.settings.setting import Chosen, Columns, Options, Setting
from costfit_gui.state.player import Player
from costfit_gui.state.session import Session
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.widgets.basic import column, row, scrolling, tool_button
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.words.language import _
from costfit_gui.words.sheets import Sheet, headings


class SettingsPanel(Panel):
    name = "controls"
    manual_page = "fit"
    wanted_height_changed = Signal()

    def __init__(
        self, session: Session, player: Player, *main: QWidget, below: QWidget | None = None
    ) -> None:
        """`main` is what stands above More. By default that is the workspace's main settings."""
        super().__init__(session, _("Settings"))
        self._player = player
        main = main or (Form(session, placed(player.workspace, "main")),)
        self.more = tool_button(_("More"), _("Show or hide the other settings"), self._toggle)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setIconSize(QSize(10, 10))
        self.folded = Form(session, placed(player.workspace, "more"))
        self._sheet = column(*main, row(self.more, None), self.folded, *([below] if below else []), None)
        self._sheet.setContentsMargins(0, 0, 3, 0)
        self.area = scrolling(self._sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.area))
        bar = self.area.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(form.minimumSizeHint().width() for form in (main[0], self.folded)) + bar + 3)
        self._height = 0
        player.frame_changed.connect(self._refresh)
        self._refresh()

    @property
    def wanted_height(self) -> int:
        return (
            self._sheet.totalHeightForWidth(self.width())
            if self._sheet.hasHeightForWidth()
            else self._sheet.sizeHint().height()
        )

    def sheet(self) -> Sheet:
        workspace = self._player.workspace
        chosen = Chosen.of(self.session.lab, workspace)
        rows = [
            headings(_(each.title), _spelled(each, chosen))
            for each in (*placed(workspace, "main"), *placed(workspace, "more"))
            if each.applies(chosen) and not each.is_shortcut
        ]
        return Sheet((headings(self.title, ""), *rows))

    def _toggle(self) -> None:
        self._player.set_options(more=not self._player.options.more)

    @Slot()
    def _refresh(self) -> None:
        is_open = self._player.options.more
        if self.folded.isHidden() == is_open or not self._height:
            self.folded.setVisible(is_open)
            self.more.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        if self.wanted_height != self._height:
            self._height = self.wanted_height
            self.wanted_height_changed.emit()


def _spelled(setting: Setting, chosen: Chosen) -> str:
    value = setting.value_in(chosen)
    if isinstance(setting.kind, Columns) and chosen.table and value is not None:
        return ", ".join(
            chosen.table.columns[index].name for index in (value if setting.kind.is_several else [value])
        )
    if isinstance(setting.kind, Options) and setting.kind.offered:
        return _(setting.kind.offered(chosen)[value])
    return setting.spell(value)
