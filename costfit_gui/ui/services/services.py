"""The one place where the services are made, and given each other."""

from PySide6.QtWidgets import QWidget

from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.fitting.replacing import Replacer
from costfit_gui.state.session import Session
from costfit_gui.state.teaching.lesson_state import LessonState
from costfit_gui.ui.services.exporting import Exporter
from costfit_gui.ui.services.opening import Opener
from costfit_gui.ui.services.recovering import RecoveryOffer
from costfit_gui.ui.services.reporting import Reporter
from costfit_gui.ui.services.saving import Saver
from costfit_gui.ui.services.side_windows import SideWindows
from costfit_gui.ui.services.slow_work import SlowWork
from costfit_gui.ui.services.teaching import InstructorWindows


class Services:
    """Holds the objects that carry out the commands of the menus."""

    def __init__(self, session: Session, window: QWidget) -> None:
        """The window is only the parent of their dialogs."""
        self.session = session
        self.lesson_state = LessonState(session)
        self.saver = Saver(session, window)
        self.runs_editors = {
            name: KeptRunsEditor(session, runner, window) for name, runner in session.runners.items()
        }
        self.replacer = Replacer(session, self.saver.may_discard)
        self.opener = Opener(session, self.saver, self.replacer, window)
        self.exporter, self.reporter = Exporter(session, self.saver, window), Reporter(session, window)
        self.recovery_offer = RecoveryOffer(session, self.saver, window)
        self.teaching = InstructorWindows(self.lesson_state, self.saver, window)
        self.slow_work = SlowWork(session, window)
        self.side_windows = SideWindows(session, self.opener, window)
