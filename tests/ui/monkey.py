"""A seeded monkey that uses whatever the real window offers, and checks the window after every action.

For a long run: python -m tests.ui.monkey SEED ACTIONS
"""

import ctypes
import gc
import os
import random
import re
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections import deque
from pathlib import Path

import costfit_gui  # noqa: F401 (it sets the BLAS threads, before NumPy loads)
from costfit_gui.core.models.problem import has_rows
from costfit_gui.state.predicting import labels_of
from costfit_gui.ui.dialogs.report import ReportDialog

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QAction, QGuiApplication, QKeyEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollBar,
    QSpinBox,
    QToolButton,
    QWidget,
)

from costfit_gui.core.formula import parse_formula
from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.state.preferences import preferences
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.drawing.plot import Plot
from costfit_gui.ui.drawing.typeset import FormulaView
from costfit_gui.ui.presenting.stage import Stage
from costfit_gui.ui.shell.app import make_application, open_window
from tests.core.models.test_losses import TEXTBOOK
from tests.ui.student import LEFT, process_events

Key, Modifier = Qt.Key, Qt.KeyboardModifier
TYPED = [
    *["0", "1", "2", "3", "5", "12", "40", "300", "0.5", "0.1", "0.01", "0,25", "-1", "3/7", "1e-9", "1e3"],
    *["1e300", "1e-300", "1e25", "", " ", "1, 2", "-3, 3", "0, 0, 0", "abc", "<b>x</b>", "=1+1", "김하늘"],
    *[
        "yes",
        "2024-03-01",
        "w^2",
        "sin(3w) + b^2",
        "1/w",
        "f - y",
        "abs(f - y)^1.5",
        "k = 2",
        "A*exp(k*x)",
        "a*size^n + c",
        "sqrt(w)",
        "exp(w^4)",
        "-w^2",
        "x^3",
        "ln(x)",
        "1/x",
        *["x > 1", "size < 2 or price > 300", "ln(size)", "Q = 1/w", 'species == "Gentoo"', "[y]^2"],
    ],
]
KEYS = [Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Delete, Key.Key_Return, Key.Key_Escape]
KEYS += [Key.Key_Tab, Key.Key_End, Key.Key_PageDown, Key.Key_F2, Key.Key_7]
FILES = {
    "plain.csv": "x,y\n1,2\n2,4.5\n3,5\n4,9\n",
    "commas.csv": "Title\n\na;b;c\n1,5;2,5;yes\n2,5;;no\n3,5;7,5;yes\n4;1;no\n5;3;no\n",
    "ambiguous.csv": 'n,v\n1,"1,395"\n2,"2,100"\n3,"2,950"\n',
    "dates.csv": "date,t\n2024-01-01,3\n2024-02-01,5\n2024-03-05,11\n",
    "huge.csv": "x,y\n1e50,1e-50\n2e50,3e-50\n-4e50,0\n",
    "separable.csv": "<i>x</i>,=y\n1,0\n2,0\n3,1\n4,1\n",
    "one.csv": "x,y\n1,1\n",
    "empty.csv": "",
    "binary.csv": "\0\1\2\3" * 40,
    "broken.costfit": "PK",
}
NOT_A_NUMBER = re.compile(r"\b(nan|inf)\b", re.IGNORECASE)
RARE_ACTIONS = re.compile("quit|theme:|language:|large_text|manual|shortcuts|lab_plan|lesson:")


def fresh_cost(problem, theta):
    """J from the rows and the textbook formulas, and the rounding error that it may have."""
    if not has_rows(problem):
        formula = parse_formula(problem.function.formula, ("w", "b"))
        return float(formula.value(**dict(zip(problem.names, theta, strict=True)))), problem.zero_cost
    spec, rows = problem.data.spec, problem.data.selection.training
    columns = [*(each.column for each in problem.data.selection.inputs), spec.y]
    for index, values in zip(columns, [*rows.inputs, rows.y], strict=True):
        if not labels_of(problem, index):
            assert np.array_equal(problem.data.table.columns[index].values[rows.indices], values)
    loss, terms = problem.data.loss, problem.terms
    design = problem.data.predictor.jacobian(theta, rows.inputs)
    z = theta @ design if terms else problem.data.predictor.scores(theta, rows.inputs)
    losses = loss.values(z, rows.y) if loss.is_typed else TEXTBOOK[spec.loss_type](loss, z, rows.y)
    weights = problem.data.table.columns[spec.sigma].values[rows.indices] ** -2.0 if spec.used_sigma else None
    cost = np.mean(losses if weights is None else losses * weights)
    if terms:
        cost += loss.scale / 2 * spec.l2 / len(z) * np.sum(theta[: len(terms.features.terms)] ** 2)
    rounding = 1e-13 * ((np.abs(theta) @ np.abs(design)).max() + np.abs(rows.y).max())
    return cost, problem.zero_cost + rounding * (1 + rounding + 2 * np.sqrt(abs(cost)))


class Monkey:
    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.log, self.faults = deque(maxlen=12), []
        self.costs_checked = 0
        for name, text in FILES.items():
            (folder / name).write_text(text, encoding="utf-8")
        make_application()
        self._open()
        # A dialog that blocks until it is answered is answered from here.
        self._dialog_timer = QTimer(interval=5)
        self._dialog_timer.timeout.connect(self._answer_dialog)
        self._dialog_timer.start()

    def _open(self):
        self.shell = open_window()
        self.window = self.shell.window
        self.window.showNormal()
        self.window.resize(1366, 768)

    def close(self):
        while self.window.isVisible():
            self._close_dialogs()
            self.window.close()
        assert not has_running_jobs()
        self.window.deleteLater()
        process_events()
        self._dialog_timer.stop()
        QGuiApplication.clipboard().clear()

    def _close_dialogs(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.close()

    def act(self):
        root = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        dialogs = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        roll = self.random.random()
        if isinstance(root, QMenu):
            self._use_menu(root)
        elif dialogs and roll < 0.12:
            self.log.append("close dialogs")
            self._close_dialogs()
        elif root or (dialogs and roll < 0.7):
            self._use_widget(root or dialogs[0])
        elif self.shell.session.is_presenting and roll > 0.8:
            self.log.append("clicker")
            if isinstance(stage := self.window.centralWidget(), Stage):
                stage.go(self.random.choice([1, 1, -1]))
            self.shell.session.set_presenting(roll < 0.97)
        elif self.shell.services.tutor.opened and roll > 0.985:
            self.shell.services.tutor.leave()  # Or it would spend most of its time on locked pages.
        elif roll > 0.8:
            self._use_menu(self.window.menuBar())
        elif roll > 0.797:
            self.window.resize(self.random.randint(1000, 1600), self.random.randint(600, 900))
        else:
            self._use_widget(self.window)
        # Usually results arrive, but often the next action comes in mid-run.
        deadline = time.monotonic() + self.random.choice([0, 0.004, 0.02])
        while process_events() or (has_running_jobs() and time.monotonic() < deadline):
            time.sleep(0.001)
        if not self.window.isVisible():
            assert not has_running_jobs()
            self.window.deleteLater()
            self._open()
            process_events()
        self.check()

    def _use_menu(self, root):
        for menu in [root] if isinstance(root, QMenu) else root.findChildren(QMenu):
            menu.aboutToShow.emit()
        actions = root.actions() if isinstance(root, QMenu) else root.findChildren(QAction)
        actions = [a for a in actions if a.isEnabled() and a.isVisible() and a.text() and not a.menu()]
        if isinstance(root, QMenu):
            root.hide()
        if actions:
            (action,) = self.random.choices(actions, [self._weight(a.objectName()) for a in actions])
            self.log.append(f"menu {action.text()}")
            action.trigger()

    @staticmethod
    def _weight(name):
        return 0.15 if RARE_ACTIONS.match(name) else {"run": 5, "last": 4, "undo": 5, "open": 4}.get(name, 1)

    def _use_widget(self, root):
        kinds = (
            QAbstractButton,
            QComboBox,
            QLineEdit,
            QPlainTextEdit,
            QAbstractSlider,
            QAbstractItemView,
            Plot,
        )
        widgets = [
            widget
            for widget in root.findChildren(QWidget)
            if isinstance(widget, kinds)
            and widget.isVisible()
            and widget.isEnabled()
            and widget.window() is root
        ]
        if not widgets:
            root.close()
            return
        weights = [
            4 if isinstance(w, Plot | QAbstractItemView) else 0.2 if isinstance(w, QScrollBar) else 1
            for w in widgets
        ]
        (widget,) = self.random.choices(widgets, weights)
        self.log.append(f"{type(widget).__name__} {widget.accessibleName() or widget.objectName()}")
        if isinstance(widget, QToolButton) and widget.menu():
            self._use_menu(widget.menu())
        elif isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice([Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End]))
        elif isinstance(widget, QLineEdit | QPlainTextEdit):
            self._type(widget)
        else:
            self._point_at(widget.canvas if isinstance(widget, Plot) else widget)

    def _type(self, field):
        text = (
            str(self.random.randint(0, 15))
            if isinstance(field.parent(), QSpinBox)
            else self.random.choice(TYPED)
        )
        if isinstance(field, QPlainTextEdit):
            text = self.random.choice([text, "J\n2.333\n0.4704\n0.1", "0,1,2\n1,1e400,x"])
        self.log.append(f"  type {text!r}")
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Key.Key_Backspace)
        QApplication.sendEvent(field, QKeyEvent(QEvent.Type.KeyPress, 0, Modifier.NoModifier, text))
        if self.random.random() < 0.9:
            QTest.keyClick(field, Key.Key_Return)

    def _point_at(self, widget):
        surface = widget.viewport() if hasattr(widget, "viewport") else widget
        size = surface.size()
        here, there = (
            QPoint(self.random.randint(1, size.width() + 1), self.random.randint(1, size.height() + 1))
            for _ in "ab"
        )
        if (
            isinstance(plot := widget.parent(), Plot)
            and plot.parent().objectName() == "fit"
            and self.random.random() < 0.4
        ):
            here = self._a_data_point(plot) or here
        how = self.random.choice(
            ["click", "drag", "drag", "double", "right", "wheel", "hover", "key", "clipboard"]
        )
        self.log.append(f"  {how} {here.toTuple()} {there.toTuple()}")
        if how in ("click", "right"):
            QTest.mouseClick(surface, LEFT if how == "click" else Qt.MouseButton.RightButton, pos=here)
        elif how == "drag":
            QTest.mousePress(surface, LEFT, pos=here)
            QTest.mouseMove(surface, there)
            QTest.mouseRelease(surface, LEFT, pos=there)
        elif how == "double":
            QTest.mouseDClick(surface, LEFT, pos=here)
            QTest.mouseRelease(surface, LEFT, pos=here)
        elif how == "hover":
            QTest.mouseMove(surface, here)
        elif how == "wheel":
            turn = QPoint(0, self.random.choice([-1200, -120, 120, 1200]))
            idle = Qt.MouseButton.NoButton, Modifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(surface, QWheelEvent(QPointF(here), QPointF(here), QPoint(), turn, *idle))
        elif how == "key":
            QTest.keyClick(widget, self.random.choice(KEYS))
        else:
            QGuiApplication.clipboard().setText(self.random.choice([*TYPED, "1\t2\n3\t4", *FILES.values()]))
            QTest.keyClick(
                widget, self.random.choice([Key.Key_V, Key.Key_C, Key.Key_X]), Modifier.ControlModifier
            )

    def _a_data_point(self, plot):
        view = plot.parent().view
        if view is None:
            return None
        row = view.training.pick(np.array([self.random.randrange(len(view.training))]))
        pixel = plot.pixel_of(*(values[0] for values in view.places(row, view.problem.default_start)))
        return pixel.toPoint() if plot.view.rect.contains(pixel) else None

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, ReportDialog):
            dialog.done(int(self.random.random() < 0.7))
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(self.random.choice(TYPED))
            dialog.accept()
        elif isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif dialog and dialog.inherits("QMessageBox"):
            # From the event loop, as the answer may open another dialog while this call still runs.
            QTimer.singleShot(0, dialog, self.random.choice(dialog.buttons()).click)

    def _choose_file(self, dialog):
        """Only ever inside the monkey's own folder."""
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"saved{self.random.randrange(3)}.{dialog.defaultSuffix()}"
        else:
            path = self.random.choice(sorted(self.folder.iterdir()))
        self.log.append(f"  file {path.name}")
        dialog.selectedFiles = lambda: [str(path)]
        QDialog.done(dialog, int(self.random.random() < 0.9))

    def check(self):
        assert not self.faults, self.faults[0]
        for widget in self.window.findChildren(QWidget):
            if isinstance(widget, QLabel | QLineEdit | FormulaView | Plot) and widget.isVisible():
                is_plot = isinstance(widget, Plot)
                text = (
                    widget.legend.accessibleName() + " " + widget.canvas.accessibleDescription()
                    if is_plot
                    else widget.text()
                )
                assert not NOT_A_NUMBER.search(text), text
        session = self.shell.session
        runner, lab = session.runner, session.lab
        if runner is None or runner.frame is None:
            return
        frame, problem = runner.frame, runner.frame.problem
        if runner.is_settled:
            if has_rows(problem):
                assert problem.data.spec == lab.model and problem.data.table is lab.table
            else:
                assert problem.function == lab.function
            assert frame.trace.run == lab.runs(runner.workspace).current
        for history in self.window.findChildren(HistoryPanel):
            if not (history.isVisible() and history.runner is runner and history.readout.full_text):
                continue
            shown = float(history.readout.full_text.split()[2].replace("−", "-"))
            with np.errstate(all="ignore"):
                cost, rounding = fresh_cost(problem, frame.snapshot.theta)
            assert abs(shown - cost) <= 6e-4 * abs(cost) + 2 * rounding, (shown, cost)
            self.costs_checked += 1


def memory_in_mb():
    """What is in use: the C library is first asked to give back what has been freed."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def soak(seed, count):
    """Unlike the test, it goes on after a fault, and reports memory, objects and threads (on Linux)."""
    folder = Path(tempfile.mkdtemp())
    os.environ["COSTFIT_HOME"] = str(tempfile.mkdtemp())
    preferences().setValue("language", "en")
    warnings.simplefilter("error")
    monkey, found = Monkey(seed, folder), set()

    def on_message(kind, _context, text):
        if (
            kind not in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
            and "This plugin does not support" not in text
        ):
            monkey.faults.append(text)

    qInstallMessageHandler(on_message)
    sys.excepthook = lambda _kind, error, _trace: monkey.faults.append(
        "".join(traceback.format_exception(error))
    )
    for done in range(1, count + 1):
        try:
            monkey.act()
        except Exception:
            fault = monkey.faults[0] if monkey.faults else traceback.format_exc()
            monkey.faults.clear()
            if (kind := re.sub(r"[\d.]+", "", fault[-300:])) not in found:
                found.add(kind)
                print(f"FAULT at action {done}", *monkey.log, fault, sep="\n", flush=True)
        if done % 1000 == 0:
            memory, threads = memory_in_mb(), len(list(Path("/proc/self/task").iterdir()))
            objects = f"{len(gc.get_objects())} objects, {len(QApplication.allWidgets())} widgets"
            print(f"{done} actions: {memory:.0f} MB, {objects}, {threads} threads", flush=True)
    monkey.close()
    print(f"seed {seed}: {count} actions, J checked {monkey.costs_checked} times, {len(found)} faults")
    print(
        f"after closing: {len(QApplication.allWidgets())} widgets, {threading.active_count()} Python threads"
    )
    return len(found)


if __name__ == "__main__":
    sys.exit(min(soak(int(sys.argv[1]), int(sys.argv[2])), 1))
