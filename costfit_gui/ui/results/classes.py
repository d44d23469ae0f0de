"""The threshold, with the curves and the confusion matrix that it is chosen by."""

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.models.scores import ClassScores, Scored
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.core.sigmoid import sigmoid
from costfit_gui.settings.descent import THRESHOLD
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.plot import Pointer
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.drawing.strokes import Dash
from costfit_gui.ui.fit.confusion import ConfusionView
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.results.base import Explanation, ResultsPanel
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import column, describe, row
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.ui.widgets.sheet import copy_sheets
from costfit_gui.words.language import _
from costfit_gui.words.results.scores import ROWSETS, SCORES, threshold_sheet
from costfit_gui.words.sheets import Sheet


class ThresholdPanel(ResultsPanel):
    """A panel of a classifier's results, with controls for the threshold and the set of rows."""

    needs_scores = True

    def __init__(self, session: Session, source: ResultsSource, title: str, purpose: str) -> None:
        super().__init__(session, source, title, purpose)
        self.rowset = DropDown()
        self.rowset.setMinimumContentsLength(11)
        describe(self.rowset, _("Rows"), _("The rows that are counted"))
        self.rowset.edited.connect(source.choose_rows)
        form = Form(session, [THRESHOLD])
        self.controls = row(form, self.rowset, grow=form)

    def suits(self, model: ModelSpec) -> bool:
        return model.has_threshold

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        self.rowset.set_options([(each, _(ROWSETS[each][0])) for each in results.scored])
        self.rowset.show_value(self.source.rowset)
        self.draw_rowset(results.scored[self.source.rowset], record)

    def draw_rowset(self, scores: Scored, record: FitRecord) -> None:
        raise NotImplementedError


class _ThresholdPlot(ThresholdPanel):
    """A plot on which a click or a drag sets the threshold."""

    def __init__(self, session: Session, source: ResultsSource, title: str, purpose: str) -> None:
        super().__init__(session, source, title, purpose)
        self.plot = self.new_plot()
        self.setLayout(column(self.plot, self.controls, grow=self.plot, spacing=1))
        self.plot.clicked.connect(self._set_threshold)
        self.plot.dragged.connect(self._set_threshold)

    def fill_menu(self, menu: QMenu) -> None:
        scores = self.source.results.scored.get(self.source.rowset) if self.source.results else None
        if isinstance(scores, ClassScores):
            copy = self.session.unless_withheld(lambda: copy_sheets([threshold_sheet(scores)]))
            menu.addAction(_("Copy the numbers"), copy)

    def threshold_at(self, pointer: Pointer) -> float | None:
        raise NotImplementedError

    def draw_scores(self, scores: ClassScores, threshold: float) -> None:
        raise NotImplementedError

    def draw_rowset(self, scores: Scored, record: FitRecord) -> None:
        assert isinstance(scores, ClassScores)
        self.draw_scores(scores, record.threshold)

    @Slot(Pointer)
    def _set_threshold(self, pointer: Pointer) -> None:
        if (value := self.threshold_at(pointer)) is not None:
            self.session.choose(THRESHOLD, float(f"{min(max(value, 0), 1):.{2 if value < 0.95 else 4}g}"))


class TradeOffPanel(_ThresholdPlot):
    """Plots precision, recall and F1 against the threshold."""

    name = "trade_off"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(
            session,
            source,
            _("Precision and recall"),
            _("A higher threshold usually raises precision and lowers recall"),
        )
        self.plot.grabs = lambda pointer: self.plot.is_near(pointer, x=session.lab.threshold)

    def clear(self) -> None:
        self.plot.clear(_("threshold"), _("score"))

    def threshold_at(self, pointer: Pointer) -> float:
        return round(pointer.x, 2)

    def draw_scores(self, scores: ClassScores, threshold: float) -> None:
        c, live, now = colours(), Sketch(), scores.at(threshold)
        styles: dict[str, tuple[str, Dash]] = {
            "precision": (c.model, "solid"),
            "recall": (c.start, "dash"),
            "f1": (c.best, "dot"),
        }
        if self.has_changed("curves", scores):
            sketch, across = Sketch(), np.linspace(0, 1, 201)
            found = [scores.at(each) for each in across]
            for name, (colour, dash) in styles.items():
                sketch.line(across, np.array([each[name] for each in found], float), colour, 2, dash)
            self.plot.set_axes(Axis(_("threshold"), 0, 1), Axis(_("score"), -0.04, 1.04))
            self.plot.set_backdrop(sketch)
        live.rule(c.muted, x=threshold, width=1.5)
        for name, (colour, dash) in styles.items():
            value = now[name]
            live.key(f"{_(SCORES[name][0])} {'—' if value is None else f'{value:.3f}'}", colour, dash)
            live.dots(threshold, np.nan if value is None else value, colour, 8)
        live.key(_(ROWSETS[self.source.rowset][0]), c.card, "none")
        self.plot.set_live(live)


class RocPanel(_ThresholdPlot):
    """Plots the ROC curve, with the present threshold marked on it."""

    name = "roc"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, "ROC", _("True against false positives, at every threshold"))
        self._curve: tuple[Floats, Floats, Floats] | None = None
        self._now = 0.0, 0.0
        self.plot.grabs = lambda pointer: self.plot.is_near(pointer, *self._now)

    def clear(self) -> None:
        self._curve = None
        self.plot.clear(_("false positive rate"), _("true positive rate"))

    def threshold_at(self, pointer: Pointer) -> float | None:
        if self._curve is None:
            return None
        boundaries, false, true = self._curve
        px, py = self.plot.view.to_pixels(false, true)
        return float(sigmoid(boundaries[np.argmin(np.hypot(px - pointer.pixel.x(), py - pointer.pixel.y()))]))

    def draw_scores(self, scores: ClassScores, threshold: float) -> None:
        if scores.auc is None:
            self.clear()
            return
        c, sketch, counts = colours(), Sketch(), scores.confusion(threshold).counts
        self._curve = scores.roc()
        self._now = (counts[0][1] / len(scores.zeros), counts[1][1] / len(scores.ones))
        sketch.line(
            *self._curve[1:], c.model, label=f"{_(ROWSETS[self.source.rowset][0])}, AUC = {scores.auc:.3f}"
        )
        sketch.line([0, 1], [0, 1], c.muted, 1, "dash", _("guessing"))
        sketch.dots(
            *self._now, c.start, 11, "diamond", label=_("Threshold {value}").format(value=shown(threshold))
        )
        self.plot.set_axes(
            Axis(_("false positive rate"), -0.02, 1.02), Axis(_("true positive rate"), -0.04, 1.04)
        )
        self.plot.set_backdrop(sketch)


class ConfusionPanel(ThresholdPanel):
    """Shows the best fit's confusion matrix at the present threshold."""

    name = "confusion"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, _("Classes"), _("The threshold and the confusion matrix"))
        self.table = ConfusionView(self.title)
        self.printed = [self.table]
        self.setLayout(column(self.table, Explanation(self.table), self.controls, grow=self.table))

    def suits(self, model: ModelSpec) -> bool:
        return model.has_classes

    def clear(self) -> None:
        self.table.show_sheet(Sheet())

    def draw_rowset(self, scores: Scored, record: FitRecord) -> None:
        self.table.show_confusion(record.confusions[self.source.rowset], record.classes, self.source.rowset)
