"""The settings, with the rarely used ones folded under More."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFormLayout

from costfit_gui.core.bias_variance.sets import Bootstrap
from costfit_gui.core.bias_variance.study import Study
from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance import settings
from costfit_gui.ui.bias_variance.base import StudyPanel
from costfit_gui.ui.widgets.basic import column, label, row, scrolling, tool_button
from costfit_gui.ui.widgets.form import Form
from costfit_gui.words.bias_variance import columns_sentence, method_sentence
from costfit_gui.words.language import _


class ControlsPanel(StudyPanel):
    name = "controls"

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Settings"), _("The data and the model"))
        source, sliders = (
            Form(session, *settings.source_settings()),
            Form(session, *settings.slider_settings()),
        )
        sliders.rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        sliders.rows.setVerticalSpacing(2)
        self.more = tool_button(_("More"), _("Show or hide the other settings"), self._toggle)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setIconSize(QSize(10, 10))
        self.folded = Form(session, *settings.rare_settings())
        self.method = label("", "muted", wrap=True)
        sheet = column(source, sliders, row(self.more, None), self.folded, self.method, None, spacing=8)
        sheet.setContentsMargins(0, 0, 3, 0)
        self.area = scrolling(sheet)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLayout(column(self.area))
        bar = self.area.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(max(form.minimumSizeHint().width() for form in (source, self.folded)) + bar + 3)
        self._fold()

    def draw(self, study: Study) -> None:
        columns = [columns_sentence(study.sets)] if isinstance(study.sets, Bootstrap) else []
        self.method.setText("\n\n".join([method_sentence(study.sets), *columns]))

    def clear(self) -> None:
        self.method.clear()

    def _toggle(self) -> None:
        self.explorer.shows_more = not self.explorer.shows_more
        self._fold()

    def _fold(self) -> None:
        self.folded.setVisible(self.explorer.shows_more)
        self.more.setArrowType(
            Qt.ArrowType.DownArrow if self.explorer.shows_more else Qt.ArrowType.RightArrow
        )
