"""Asks for x and y, when a table has just been opened and several columns would do."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from costfit_gui.settings.descent import X, Y
from costfit_gui.state.session import Session
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.widgets.basic import label
from costfit_gui.ui.widgets.dialogs import Dialog
from costfit_gui.words.language import _


class ColumnChooser(Dialog):
    """Asks for x and y. It edits the lab directly, so that the plot behind it follows each choice."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Choose x and y"))
        self._session, self._dataset = session, session.lab.dataset
        self.form = Form(session, (X, Y))
        buttons = QDialogButtonBox()
        self.use = buttons.addButton(_("Use these columns"), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        question = label(
            _("Several columns of this table could be x or y. Which do you want to fit?"), wrap=True
        )
        self.set_contents(question, self.form, buttons, spacing=10)
        self.setMinimumWidth(22 * self.fontMetrics().height())
        session.document.changed.connect(self._close_for_other_data)

    @Slot()
    def _close_for_other_data(self) -> None:
        if self._session.lab.dataset is not self._dataset:
            self.close()
