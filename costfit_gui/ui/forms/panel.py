"""The settings, with the rarely used ones folded under More."""

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from costfit_gui.settings.catalogue import placed
from costfit_gui.settings.held_out import HELD_OUT
from costfit_gui.settings.setting import Columns, Options, Setting, SettingValues
from costfit_gui.state.running.player import Player
from costfit_gui.state.session import Session
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.widgets.basic import column, scrolling, tool_button
from costfit_gui.ui.widgets.cards import Panel
from costfit_gui.ui.widgets.fields import Segments
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.words.language import N_, _
from costfit_gui.words.sheets import Sheet, headings

GROUPS = {
    "descent": (N_("Descent"), N_("Where the run starts, and how it steps")),
    "model": (N_("Cost"), N_("The loss, the penalty and the parameters that are held")),
    "rows": (N_("Rows"), N_("Uncertainties, held-out rows and batches")),
}


class SettingsPanel(Panel):
    """Shows a workspace's main settings, and its others in groups under More."""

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
        self.folded: dict[str, Form] = {}
        """This holds each group's form, which is made when it is first shown."""
        settings, self._folded_forms = placed(player.workspace, "more"), column()
        self._settings = {
            name: some for name in GROUPS if (some := [each for each in settings if each.group == name])
        }
        self.groups = Segments([(name, _(GROUPS[name][0]), _(GROUPS[name][1])) for name in self._settings])
        self.groups.edited.connect(lambda name: player.set_options(more_group=name))
        heading = Flow(self.more, self.groups)
        self._sheet = column(*main, heading, self._folded_forms, *([below] if below else []), None)
        self._sheet.setContentsMargins(0, 0, 3, 0)
        self.area = scrolling(self._sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.area))
        self._least_width = max(main[0].minimumSizeHint().width(), 14 * self.fontMetrics().height()) + 3
        self._height = 0
        if contents := self.area.widget():
            contents.installEventFilter(self)
        player.frame_changed.connect(self._refresh)
        session.restrictions_changed.connect(self._refresh)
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
        chosen = SettingValues.of(self.session.lab, workspace)
        held_out = [each for each in HELD_OUT if workspace == "fit" and each.value_in(chosen)]
        rows = [
            headings(_(each.title), _spelled(each, chosen))
            for each in (*placed(workspace, "main"), *placed(workspace, "more"), *held_out)
            if each.applies(chosen) and not each.is_shortcut
        ]
        return Sheet((headings(self.title, ""), *rows))

    def _first_free_group(self) -> str:
        """Return the first group with an unlocked setting, so More opens on what a lesson leaves free."""
        return min(self._settings, key=lambda name: all(map(self.session.is_locked, self._settings[name])))

    def _toggle(self) -> None:
        self._player.set_options(more=not self._player.options.more)

    @Slot()
    def _refresh(self) -> None:
        is_open = self._player.options.more
        group = self._player.options.more_group or self._first_free_group()
        if is_open and group not in self.folded:
            self._folded_forms.addWidget(
                self.folded.setdefault(group, Form(self.session, self._settings[group]))
            )
        if self.has_changed("folded", is_open, group):
            for name, form in self.folded.items():
                form.setVisible(is_open and name == group)
            self.groups.setVisible(is_open and len(self._settings) > 1)
            self.groups.show_value(group)
            self.more.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self._follow_size()

    def eventFilter(self, contents: QObject, event: QEvent) -> bool:
        """Follow each change of the contents' size, because a note may appear between frames."""
        if event.type() == QEvent.Type.LayoutRequest:
            self._follow_size()
        return False

    def _follow_size(self) -> None:
        bar = self.area.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(self._least_width, self._sheet.minimumSize().width()) + bar)
        if self.wanted_height != self._height:
            self._height = self.wanted_height
            self.wanted_height_changed.emit()


def _spelled(setting: Setting, chosen: SettingValues) -> str:
    value = setting.value_in(chosen)
    if isinstance(setting.kind, Columns) and chosen.table and value is not None:
        return ", ".join(
            chosen.table.columns[index].name for index in (value if setting.kind.is_several else [value])
        )
    if isinstance(setting.kind, Options) and setting.kind.offered:
        return _(setting.kind.offered(chosen)[value])
    return setting.spell(value)
