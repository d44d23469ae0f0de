"""The layout of the Results workspace."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPushButton, QWidget

from costfit_gui.settings.results import EACH
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.fitting.replacing import Replacer
from costfit_gui.state.session import Session
from costfit_gui.state.statuses import results_status
from costfit_gui.ui.figures.dialog import FigureDialog
from costfit_gui.ui.fit.predict import PredictPanel
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.results.choosing import ChoosingPanel
from costfit_gui.ui.results.classes import ConfusionPanel, RocPanel, TradeOffPanel
from costfit_gui.ui.results.figure import FigurePanel
from costfit_gui.ui.results.inverse import InversePanel
from costfit_gui.ui.results.parameters import ParametersPanel
from costfit_gui.ui.results.residuals import ResidualsPanel
from costfit_gui.ui.results.scores import KeptFitsPanel, ScoresPanel
from costfit_gui.ui.results.weights import WeightsPanel
from costfit_gui.ui.widgets.basic import push_button, row, tool_button
from costfit_gui.ui.widgets.cards import Card
from costfit_gui.ui.widgets.sheet import copy_sheets
from costfit_gui.ui.widgets.typing import after_typing
from costfit_gui.ui.workspace import StatusLine, WorkspaceView
from costfit_gui.words.language import _
from costfit_gui.words.results.inverse import inverse_sheet
from costfit_gui.words.results.parameters import parameter_sheet
from costfit_gui.words.results.scores import score_sheet


class ResultsWorkspace(WorkspaceView):
    """Arranges the best fit's figure, checks, parameters and scores, above buttons that export them."""

    def __init__(
        self,
        session: Session,
        runs_editor: KeptRunsEditor,
        export_report: Callable[[], None],
        replacer: Replacer,
    ) -> None:
        super().__init__(session, "results")
        source, self._runs_editor = session.results_updater, runs_editor
        self.figure = FigurePanel(session, source)
        self._replacer, self._parameters = replacer, ParametersPanel(session, source)
        self.use_groups = tool_button(
            _("Use as data"),
            _(
                "Make a new table of the groups’ parameters, with their standard errors as σ. "
                "The selected parameter becomes y."
            ),
            self._use_groups,
        )
        each = Form(session, [EACH])
        each.fields[EACH].setMinimumContentsLength(12)
        self._parameters.tools = [each, self.use_groups]
        checks = (kind(session, source) for kind in (ResidualsPanel, TradeOffPanel, RocPanel, ConfusionPanel))
        self._numbers = Card(
            ScoresPanel(session, source),
            PredictPanel(session, session.runners["fit"]),
            InversePanel(session, source),
            KeptFitsPanel(session, runs_editor),
        )
        left = self.split(
            "results_left",
            (Card(self.figure), 56),
            (Card(*checks, ChoosingPanel(session), WeightsPanel(session)), 44),
            vertical=True,
        )
        right = self.split("results_right", (Card(self._parameters), 54), (self._numbers, 46), vertical=True)
        self.status = StatusLine(session, partial(results_status, session))
        source.changed.connect(self.status.refresh)
        self.buttons: dict[str, QPushButton] = {}
        for name, text, tip, command in (
            ("keep", _("Keep fit"), _("Keep these results, to compare with the next ones"), self._keep),
            ("copy", _("Copy"), _("Copy the parameters and scores, for Word or Excel"), self._copy),
            (
                "figure",
                _("Save figure…"),
                _("Save the figure as PNG, SVG or PDF"),
                lambda: FigureDialog(self.figure).open(),
            ),
            ("report", _("Report…"), _("Export a PDF report"), export_report),
        ):
            button = self.buttons[name] = push_button(text, tip)
            button.clicked.connect(lambda _checked=False, command=command: after_typing(command))
        self.buttons["report"].setProperty("role", "primary")
        foot = QWidget()
        foot.setLayout(row(self.status, *self.buttons.values(), grow=self.status))
        self.stand_on(self.split("results_columns", (left, 49), (right, 51)), foot, self.buttons["report"])
        source.changed.connect(self._enable)
        session.restrictions_changed.connect(self._enable)
        self._enable()

    @Slot()
    def _enable(self) -> None:
        source = self._session.results_updater
        has_results = source.is_settled and bool(source.record and source.record.scores)
        numbers = ("parameters", "scores")
        for name, panels in {"keep": numbers, "copy": numbers, "figure": ("figure",)}.items():
            is_withheld = self._session.withholds_answers and not all(map(self._session.shows_panel, panels))
            self.buttons[name].setEnabled(has_results and not is_withheld)
        self.use_groups.setVisible(bool(source.record and source.record.groups))
        self.use_groups.setEnabled(has_results)

    def _use_groups(self) -> None:
        if record := self._session.results_updater.record:
            chosen = self._parameters.chosen_place() or 0
            if all(run.record != record for run in self._runs_editor.kept):
                self._runs_editor.keep_fit()  # The report shows where the new table came from.
            self._replacer.use_groups(record, chosen)

    def _keep(self) -> None:
        self._runs_editor.keep_fit()
        self._numbers.choose(KeptFitsPanel.name)

    def _copy(self) -> None:
        if record := self._session.results_updater.record:
            sheets = parameter_sheet(record), score_sheet(record), inverse_sheet(record)
            copy_sheets([each for each in sheets if each.rows])
