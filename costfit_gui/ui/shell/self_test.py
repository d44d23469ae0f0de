"""The checks of `costfit self-test`. They use the real window, so that whatever is missing shows."""

import sys
import time
import traceback
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontMetrics, QImage, QImageReader
from PySide6.QtWidgets import QApplication

from costfit_gui.core.data.table import Column
from costfit_gui.core.lab.choices import with_model_kind
from costfit_gui.core.lab.paperwork import ReportText, SectionChoice
from costfit_gui.core.models import NETWORK
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.results.results import results_and_record
from costfit_gui.files.examples import EXAMPLES, example_lab
from costfit_gui.files.lab.lab_file import save_lab
from costfit_gui.lessons.course import bundled_lessons
from costfit_gui.state.fitting.report_contents import report_contents_of
from costfit_gui.state.jobs import has_running_jobs
from costfit_gui.state.remembered.preferences import preferences
from costfit_gui.ui.dialogs.manual import MANUAL, PAGES
from costfit_gui.ui.figures.animation import AnimationRecorder
from costfit_gui.ui.figures.output import figure_bytes
from costfit_gui.ui.figures.parts import parts_of, style_for
from costfit_gui.ui.report.report import write_report
from costfit_gui.ui.shell.app import open_window
from costfit_gui.ui.shell.appearance import qt_translator
from costfit_gui.ui.shell.shell import Shell
from costfit_gui.ui.widgets.cards import Panel

PATIENCE_SECONDS = 120
HEADER, ROWS = ("공부 시간", "점수"), [(1, 52.5), (2, 61), (4, 78.25), (5, 83)]
FIT_TOLERANCE = 1e-3
"""A converged run is this near the best fit, in its parameters or its gradient, and a broken one is not."""


class Fault(Exception):
    """A check of the self-test failed, for the reason in the message."""


def run_checks(folder: Path) -> Iterator[tuple[str, str]]:
    """Yield each check's name, with what went wrong or else "". `folder` must be the app's folder too."""
    errors: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: errors.append(error)  # Qt sends a slot's error here.
    self_test = SelfTest(folder)
    checks = {
        "open the window": self_test.open,
        "run linear regression": self_test.run_linear,
        "run logistic regression": self_test.run_logistic,
        "fit an equation": self_test.fit_equation,
        "train a network": self_test.train_network,
        "draw every panel": self_test.draw_panels,
        "read a workbook": self_test.read_workbook,
        "read a cp949 file": self_test.read_cp949,
        "find the examples, lessons and manual": self_test.find_resources,
        "show Korean": self_test.show_korean,
        "save and reopen a lab": self_test.save_and_reopen,
        "write a PDF report": self_test.write_pdf,
        "save a figure and a GIF": self_test.save_pictures,
        "close the window": self_test.close,
    }
    for name, check in checks.items():
        try:
            check()
        except Exception as error:
            errors.append(error)
        yield name, _describe(errors[0]) if errors else ""
        if errors and check == self_test.open:
            return
        errors.clear()


class SelfTest:
    """Holds the checks of the self-test, which run in order on one window."""

    shell: Shell

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def open(self) -> None:
        preferences().setValue("language", "en")
        self.shell = open_window()
        self.window, self.session = self.shell.window, self.shell.session
        _wait_until(self.window.windowHandle().isExposed)
        self._settle()
        _require(not self.window.windowIcon().pixmap(32).isNull(), "the icon is missing")

    def run_linear(self) -> None:
        (x, y, *_others), w, b = self._run("houses")
        _require(
            np.allclose([w, b], np.polyfit(x.values, y.values, 1), rtol=FIT_TOLERANCE),
            f"w = {w} and b = {b} are not the best",
        )

    def run_logistic(self) -> None:
        (x, y, *_others), w, b = self._run("study-hours")
        passed = [y.cell(row) == "pass" for row in range(len(y.values))]
        errors = 1 / (1 + np.exp(-(w * x.values + b))) - passed
        gradient = [np.mean(errors * x.values), np.mean(errors)]
        _require(np.allclose(gradient, 0, atol=FIT_TOLERANCE), f"w = {w} and b = {b} are not the best")

    def fit_equation(self) -> None:
        """Fit an equation under two losses and solve it for x, which loads each part of SciPy in use."""
        lab = example_lab("avrami")
        halfway = replace(lab.results, levels=(0.5,))
        squared, absolute = (
            results_and_record(prepare(lab.table, replace(lab.model, loss=loss)), halfway, 0.5)[1]
            for loss in (None, "absolute")
        )
        k, n = (each.estimate for each in squared.parameters)
        _require(k.se and k.p is not None, "there is no standard error or p-value")
        (crossing,) = squared.crossings
        exponent = (k.value or 0) * (crossing.x or 0) ** (n.value or 0)
        _require(np.isclose(np.exp(-exponent), 0.5), f"the curve is not halfway at t = {crossing.x}")
        errors = [each.scores["training"]["mae"] or 0 for each in (absolute, squared)]
        _require(errors[0] < errors[1] < 0.02, f"the mean errors are {errors}")

    def train_network(self) -> None:
        """Train a network on classes that no line separates, and draw its own panels."""
        lab, runner = example_lab("curved-classes"), self.session.runners["fit"]
        self.session.document.open(with_model_kind(lab, NETWORK.name).with_run(steps=300))
        runner.go_to(np.inf)
        self._settle()
        confusion = runner.frame and runner.frame.snapshot.confusion
        _require(confusion and confusion.accuracy > 0.8, "it has not learnt the classes")
        (card,) = (card for card in self.shell.contents.fit.cards if card.current.name == "network")
        for name in ("slice", "network"):
            card.choose(name)
            self._draw(card.current)

    def draw_panels(self) -> None:
        """Draw every panel, with two examples because some are only for classes or only for numbers."""
        session = self.session
        for example in ("study-hours", "houses"):
            self._run(example)
            self._draw_workspace()
        (cost,) = (card.current for card in self.shell.contents.fit.cards if card.current.name == "cost")
        for view in ("curve", "surface", "contour"):
            session.runners["fit"].set_options(cost_view=view)
            self._draw(cost)
        for workspace in ("data", "results", "bias_variance", "function"):
            session.show_workspace(workspace)
            if session.runner:
                session.runner.go_to(np.inf)
            self._settle()
            self._draw_workspace()
        session.show_workspace("fit")

    def read_workbook(self) -> None:
        path = self._folder / "성적.xlsx"
        _write_workbook(path)
        self._read_sample(path)

    def read_cp949(self) -> None:
        path = self._folder / "성적.csv"
        path.write_text("".join(f"{x},{y}\n" for x, y in [HEADER, *ROWS]), encoding="cp949")
        self._read_sample(path)

    def find_resources(self) -> None:
        for example in EXAMPLES:
            example_lab(example)
        _require(bundled_lessons(), "the lessons are missing")
        missing = [page for page in PAGES if not (MANUAL / f"{page}.md").is_file()]
        _require(not missing, f"the manual lacks the pages {', '.join(missing)}")

    def show_korean(self) -> None:
        self.shell.choose_appearance("language", "ko")
        self._settle()
        _require("파일" in self.window.menuBar().actions()[0].text(), "the menus are not translated")
        _require(not qt_translator().isEmpty(), "Qt's own dialogs are not translated")
        _require(QFontMetrics(self.window.font()).inFontUcs4(ord("한")), "no font on this PC has Hangul")

    def save_and_reopen(self) -> None:
        path, lab = self._folder / "나의 실습.costfit", example_lab("penguins").with_run(alpha=0.125)
        save_lab(path, lab)
        self._open_file(path)
        opened, columns = self.session.lab, range(len(lab.table.columns))
        _require(opened.table.digest(columns) == lab.table.digest(columns), "the data changed")
        _require((opened.model, opened.fit_runs) == (lab.model, lab.fit_runs), "the settings changed")

    def write_pdf(self) -> None:
        path = self._folder / "보고서.pdf"
        self._run("houses")
        frame = self.session.runners["fit"].frame
        descent = ReportText(sections=(SectionChoice("descent", is_shown=True),))
        self.session.document.amend(replace(self.session.lab, report=descent))
        write_report(self.session, path, report_contents_of(self.session.lab, frame))
        self._settle()
        content = path.read_bytes()
        _require(content.startswith(b"%PDF") and b"%%EOF" in content[-32:], "it is not a whole PDF")
        _require(b"/Image" in content and b"/FontFile" in content, "it lacks its pictures or its text")

    def save_pictures(self) -> None:
        panel = next(card.current for card in self.shell.contents.workspace.cards if card.name == "fit")
        style, endings = style_for(panel), list[str]()
        picture = QImage.fromData(figure_bytes(parts_of(panel, style), style, "png"))
        _require(not picture.isNull() and not picture.allGray(), "the PNG is blank")
        _require(b"<svg" in figure_bytes(parts_of(panel, style), style, "svg"), "it is not an SVG")
        _require(b"jpeg" in QImageReader.supportedImageFormats(), "JPEG pictures cannot be read")
        self.session.document.open(example_lab("three-points").with_run(steps=2))
        self.session.player.go_to(np.inf)
        self._settle()
        AnimationRecorder(
            self.session.player, [panel], path := self._folder / "실행.gif", self.session
        ).ended.connect(endings.append)
        _wait_until(lambda: bool(endings))
        _require(not endings[0] and path.read_bytes().startswith(b"GIF89a"), endings[0] or "it is not a GIF")

    def close(self) -> None:
        self._discard_work()
        _require(self.window.close(), "it stayed open")
        preferences().sync()  # Qt would otherwise write them at exit, and bring the deleted folder back.

    def _settle(self) -> None:
        for _round in range(3):  # A result may start a timer, and that another job.
            _wait_until(lambda: not has_running_jobs())

    def _discard_work(self) -> None:
        """Open an unmodified example, so that no dialog asks about saving."""
        self.session.document.open(example_lab("three-points"))
        self._settle()

    def _run(self, example: str) -> tuple[tuple[Column, ...], float, float]:
        """Run an example, and return its columns and the w and b at which the run ends."""
        lab, runner = example_lab(example), self.session.runners["fit"]
        self.session.document.open(lab)
        runner.go_to(np.inf)
        self._settle()
        frame = runner.frame
        if not (frame and frame.verdict and frame.verdict.status == "converged"):
            raise Fault(f"the example “{example}” did not converge")
        w, b = frame.snapshot.readout[:2]
        return lab.table.columns, w, b

    def _draw_workspace(self) -> None:
        workspace = self.session.screen
        cards = self.shell.contents.workspaces[workspace].cards
        _require(cards, f"the workspace “{workspace}” has no panels")
        for card in cards:
            for tab in card.wanted:
                card.choose(tab.name)
                self._draw(card.panels[tab.name])

    def _draw(self, panel: Panel) -> None:
        self._settle()
        _require(panel.isVisible(), f"the panel “{panel.name}” is hidden")
        picture = panel.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        pixels = np.frombuffer(picture.constBits(), np.uint32)
        _require(pixels.min() != pixels.max(), f"the panel “{panel.name}” is blank")

    def _open_file(self, path: Path) -> None:
        self._discard_work()
        self.shell.services.opener.open_path(path)
        self._settle()

    def _read_sample(self, path: Path) -> None:
        self._open_file(path)
        columns = self.session.lab.table.columns
        names = tuple(column.name for column in columns)
        _require(names == HEADER, f"the columns are {names}, not {HEADER}")
        _require(np.array_equal([column.values for column in columns], np.transpose(ROWS)), "wrong numbers")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise Fault(fault)


def _describe(error: BaseException) -> str:
    if isinstance(error, Fault):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if condition():
            return
        _require(time.monotonic() < deadline, f"nothing happened for {PATIENCE_SECONDS} seconds")
        time.sleep(0.002)


def _write_workbook(path: Path) -> None:
    """Write the sample as a minimal xlsx file by hand, because the app has no writer for that format."""
    rows = ["".join(f'<c t="inlineStr"><is><t>{name}</t></is></c>' for name in HEADER)]
    rows += [f"<c><v>{x}</v></c><c><v>{y}</v></c>" for x, y in ROWS]
    relations = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="1" Type="{relations}/{{}}" Target="{{}}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "worksheets/sheet1.xml"),
        "xl/workbook.xml": (
            f'<workbook xmlns:r="{relations}"><sheets><sheet name="A" r:id="1"/></sheets></workbook>'
        ),
        "xl/worksheets/sheet1.xml": (
            f"<worksheet><sheetData><row>{'</row><row>'.join(rows)}</row></sheetData></worksheet>"
        ),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
