"""The panels of any screen, made one at a time for a page that is presented."""

from collections.abc import Callable
from functools import partial

from costfit_gui.settings.catalogue import placed
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.session import Session
from costfit_gui.ui.bias_variance.errors import ErrorsPanel
from costfit_gui.ui.bias_variance.expectation import ListPanel, PredictionsPanel
from costfit_gui.ui.bias_variance.fan import FanPanel
from costfit_gui.ui.bias_variance.why import SplitPanel
from costfit_gui.ui.data.band import BandPanel
from costfit_gui.ui.data.workspace import statistics_tabs
from costfit_gui.ui.descent.cost import CostPanel
from costfit_gui.ui.descent.history import HistoryPanel
from costfit_gui.ui.descent.step import StepPanel
from costfit_gui.ui.fit.panel import FitPanel
from costfit_gui.ui.fit.predict import PredictPanel
from costfit_gui.ui.fit.workspace import own_tabs
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.network.panel import NetworkPanel
from costfit_gui.ui.network.slice import SlicePanel
from costfit_gui.ui.results.choosing import ChoosingPanel
from costfit_gui.ui.results.classes import ConfusionPanel, RocPanel, TradeOffPanel
from costfit_gui.ui.results.figure import FigurePanel
from costfit_gui.ui.results.inverse import InversePanel
from costfit_gui.ui.results.parameters import ParametersPanel
from costfit_gui.ui.results.residuals import ResidualsPanel
from costfit_gui.ui.results.scores import KeptFitsPanel, ScoresPanel
from costfit_gui.ui.results.weights import WeightsPanel
from costfit_gui.ui.table.panel import TablePanel
from costfit_gui.ui.widgets.cards import Panel

USUAL_PANELS = {
    "fit": ("cost", "fit"),
    "function": ("cost", "history"),
    "bias_variance": ("fan", "errors"),
    "data": ("band", "table"),
    "results": ("figure", "parameters"),
}
"""The panels that each screen presents when the page names none."""


def makers(session: Session, runs_editor: KeptRunsEditor | None) -> dict[str, Callable[[], Panel]]:
    """Returns the function that makes each panel of the screen in view, by the panel's name."""
    runner, table = session.runner, {"table": lambda: TablePanel(session, lambda: None)}
    if runner is None or runs_editor is None:
        kinds = FanPanel, ErrorsPanel, PredictionsPanel, ListPanel, SplitPanel
        return {kind.name: partial(kind, session) for kind in kinds}
    if session.screen == "data":
        statistics = {tab.name: tab.make for tab in statistics_tabs(session)}
        return {"band": partial(BandPanel, session), **statistics, **table}
    if session.screen == "results":
        result_panels = (
            FigurePanel,
            ParametersPanel,
            ScoresPanel,
            InversePanel,
            ResidualsPanel,
            TradeOffPanel,
            RocPanel,
            ConfusionPanel,
        )
        return {
            **{kind.name: partial(kind, session, session.results_updater) for kind in result_panels},
            "choosing": partial(ChoosingPanel, session),
            "weights": partial(WeightsPanel, session),
            "predict": partial(PredictPanel, session, runner),
            "kept_fits": partial(KeptFitsPanel, session, runs_editor),
        }
    fit_panel = [FitPanel, NetworkPanel, SlicePanel] if session.workspace == "fit" else []
    descending = (*fit_panel, CostPanel, HistoryPanel, StepPanel)
    return {
        **{kind.name: partial(kind, session, runner) for kind in descending},
        **{tab.name: tab.make for tab in own_tabs(session, runner, runs_editor)},
        **table,
    }


def free_settings(session: Session, *, only_alpha: bool = False) -> Form | None:
    """Returns a form of the unlocked settings, or None. If many are unlocked, it has only the main ones."""
    main, more = (
        [each for each in placed(session.workspace, place) if not session.is_locked(each)]
        for place in ("main", "more")
    )
    chosen = main if len(more) > 3 else [*main, *more]
    chosen = [each for each in chosen if each.name == "alpha" or not only_alpha]
    return Form(session, chosen) if chosen else None
