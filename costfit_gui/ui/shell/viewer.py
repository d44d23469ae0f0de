"""A second window that shows a student's whole lab to the instructor who marks it."""

import math
from dataclasses import replace

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from costfit_gui.core.lab.classroom import Classroom
from costfit_gui.core.lab.lab import Lab
from costfit_gui.state.session import Session
from costfit_gui.ui.services.services import Services
from costfit_gui.ui.shell.contents import Contents
from costfit_gui.ui.shell.menus.bar import workspace_switch
from costfit_gui.ui.widgets.basic import LiveLabel, column, push_button, row
from costfit_gui.words.language import _


class LabViewer(QMainWindow):
    """Shows a copy of a lab in a session of its own. It knows no file, and has no command that saves."""

    def __init__(self, lab: Lab, whose: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("{student} (read-only)").format(student=whose[:80].replace("[*]", "[*][*]")))
        signed = Classroom(
            lab.classroom.student_name, lab.classroom.student_id
        )  # A handout would hide panels.
        self.session = Session(replace(lab, classroom=signed))
        self.session.setParent(self)
        services = Services(self.session, self)
        services.recovery_offer.recovery.close()  # A crash must not offer this lab as the instructor's work.
        self.contents, self.switch = Contents(services, self), workspace_switch(self.session)
        note = LiveLabel("muted")
        note.show_text(_("This is a copy. Nothing that you change here is saved."))
        close = push_button(_("Close"), _("Go back to the marking window (Esc)"), self.close)
        self.setCentralWidget(whole := QWidget())
        top = row(note, self.switch, close, grow=note, margins=(8, 4, 6, 0))
        whole.setLayout(column(top, self.contents, grow=self.contents, spacing=0))
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.close)
        self.session.workspace_changed.connect(self._show_workspace)
        self._show_workspace()
        self.contents.show_workspace()
        self.session.runners["fit"].go_to(math.inf)
        self.resize((parent.parentWidget() or parent).size())

    @Slot()
    def _show_workspace(self) -> None:
        self.switch.show_value(self.session.screen)
