"""Decides where the monkey acts next, and checks the window after each action."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QApplication, QDialog, QMainWindow, QMenu

from costfit_gui.state.jobs import has_running_jobs, stop_all_jobs
from costfit_gui.ui.shell.app import make_application, open_window
from costfit_gui.ui.shell.viewer import LabViewer
from tests.ui.monkey.answers import Answerer
from tests.ui.monkey.chance import Chance
from tests.ui.monkey.errands import run_errand, wait
from tests.ui.monkey.files import fill
from tests.ui.monkey.hands import Hands
from tests.ui.monkey.numbers import check_numbers
from tests.ui.monkey.work import WorkWatch
from tests.ui.student import process_events


class Monkey:
    def __init__(self, seed, folder):
        self.chance, self.folder = Chance(seed), folder
        self.log, self.faults = self.chance.log, []
        self.costs_checked, self.windows = 0, set()
        self._until_errand = 20
        fill(folder)
        self.work = WorkWatch(folder, self.faults)
        self._hands = Hands(self.chance, self.work)
        make_application()
        self._open()
        self._answerer = Answerer(self.chance, self._hands, self.work, folder)

    def _open(self):
        self.shell = open_window()
        self.window = self.shell.window
        self.work.follow(self.shell)
        self._closed_with_jobs = []
        self.window.closed.connect(lambda: self._closed_with_jobs.append(has_running_jobs()))
        self.window.showNormal()
        self.window.resize(1366, 768)

    def close(self):
        while self.window.isVisible():
            self._close_dialogs()
            self.window.close()
        assert not has_running_jobs()
        self.window.deleteLater()
        process_events()
        self._answerer.timer.stop()
        QGuiApplication.clipboard().clear()

    def _close_dialogs(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.close()

    def _side_windows(self):
        others = *self.window.findChildren(QDialog), *self.window.findChildren(QMainWindow)
        return [each for each in others if each.isVisible()]

    def act(self):
        self._until_errand -= 1
        self._do_something()
        # Usually results arrive, but often the next action comes in mid-run.
        wait(self.chance.choice([0, 0, 0.004, 0.004, 0.02, 0.02, 0.2]))
        if not self.window.isVisible():
            assert self._closed_with_jobs == [False], "the window vanished, or closing left work running"
            stop_all_jobs()  # As the program does on its way out, for what queued events have begun since.
            self.work.check_discarded()
            self.window.deleteLater()
            self._open()
            process_events()
        assert not self.faults, self.faults[0]
        self.work.check()
        self.costs_checked += check_numbers(self.window, self.shell.session)
        for viewer in self.window.findChildren(LabViewer):
            self.costs_checked += check_numbers(viewer, viewer.session)

    def _do_something(self):
        root = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        others, session, roll = self._side_windows(), self.shell.session, self.chance.random()
        lessons = self.shell.services.lesson_state
        self.windows |= {type(each).__name__ for each in others}
        if isinstance(root, QMenu) and not (root.findChildren(QAbstractItemView) and roll < 0.8):
            self._hands.use_menu(root)
        elif root and not root.isModal() and roll > 0.7:
            self.log.append("close the pop-up")
            root.close()
        elif self._until_errand <= 0 and not (QApplication.activePopupWidget() or lessons.is_turning):
            self._close_dialogs()
            self._until_errand = run_errand(self.shell, self.chance, self.folder)
        elif others and roll < 0.015:
            self.log.append("close dialogs")
            self._close_dialogs()
        elif root or (others and roll < 0.88):
            self._hands.use_control(root or self.chance.choice([*others, others[-1], others[-1]]))
        elif lessons.opened and roll > 0.985:
            lessons.leave()  # Or it would spend most of its time on locked pages.
        elif session.is_presenting:
            self._hands.use_control(self.window)
        elif roll > 0.86:
            self._hands.use_menu(self.window.menuBar())
        elif roll > 0.857:
            self.window.resize(self.chance.randint(1000, 1600), self.chance.randint(600, 900))
        else:
            self._hands.use_control(self.window)
