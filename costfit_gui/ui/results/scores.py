"""The scores of this fit, and those of the kept fits side by side."""

from PySide6.QtCore import QTimer, Slot

from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.settings.catalogue import explain, model_summary
from costfit_gui.settings.held_out import TEST_ON, VALIDATE_ON
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.forms.form import Form
from costfit_gui.ui.live_panel import LivePanel
from costfit_gui.ui.results.base import Explanation, ResultsPanel
from costfit_gui.ui.widgets.basic import column, label, note_label, row, tool_button
from costfit_gui.ui.widgets.dialogs import ask_text
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.language import _
from costfit_gui.words.results.groups import said_of_groups
from costfit_gui.words.results.scores import comparison_sheet, score_sheet
from costfit_gui.words.runs.names import data_name
from costfit_gui.words.sheets import Sheet


class ScoresPanel(ResultsPanel):
    """Shows the best fit's scores, with the settings that hold rows out."""

    name = "scores"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(
            session, source, _("Scores"), _("How well the fit predicts, on rows that it has and has not seen")
        )
        self.table, self.note = SheetView(self.title), note_label("problem")
        self.printed = [self.table, self.note]
        settings = row(*(Form(session, [each]) for each in (VALIDATE_ON, TEST_ON)), spacing=16)
        self.setLayout(
            column(
                self.table,
                self.note,
                Explanation(self.table),
                settings,
                grow=self.table,
                spacing=2,
            )
        )

    def clear(self) -> None:
        self.table.show_sheet(Sheet())
        self.note.hide()

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        self.table.show_sheet(score_sheet(record))
        notes = [explain(results.no_folds)] if results.no_folds else []
        if results.each:
            failed = ((each.value, each.results and each.results.no_folds) for each in results.groups)
            notes = said_of_groups(results.each, ((value, [explain(why)]) for value, why in failed if why))
        self.note.setText(" ".join(notes[:1]))
        self.note.setVisible(bool(notes))


class KeptFitsPanel(LivePanel):
    """Compares the kept fits in a table, and renames or removes them."""

    name = "kept_fits"
    manual_page = "results"

    def __init__(self, session: Session, runs_editor: KeptRunsEditor) -> None:
        super().__init__(
            session, "results", session.document.changed, _("Kept fits"), _("Keep fits and compare them")
        )
        self._runs_editor, self.table = runs_editor, SheetView(self.title)
        self.hint = label(
            _("To compare fits, press Keep fit, change the model, and press Keep fit again."),
            "muted",
            wrap=True,
        )
        self.rename = tool_button(_("Rename…"), _("Rename the chosen fit"), self._rename)
        self.remove = tool_button(_("Remove"), _("Remove the chosen fit"), self._remove)
        self.printed, explanation = [self.table], Explanation(self.table)
        foot = row(explanation, self.rename, self.remove, grow=explanation)
        self.setLayout(column(self.hint, self.table, foot, grow=self.table, spacing=2))
        self.table.itemSelectionChanged.connect(self._enable)

    def refresh(self) -> None:
        fits = [
            (run.name, data_name(run, self.session.lab), model_summary(run.subject), run.record)
            for run in self._runs_editor.kept
            if run.subject and run.record
        ]
        is_added = len(fits) >= self.table.columnCount()
        self.table.show_sheet(comparison_sheet(fits) if fits else Sheet())
        if is_added:
            QTimer.singleShot(0, self, self._show_newest)
        self.hint.setVisible(not fits)
        self._enable()

    def _show_newest(self) -> None:
        bar = self.table.horizontalScrollBar()
        bar.setValue(bar.maximum())

    def _chosen(self) -> int | None:
        places = [place for place, run in enumerate(self._runs_editor.kept) if run.record]
        chosen = self.table.selectedIndexes()
        return places[chosen[0].column() - 1] if chosen and 0 < chosen[0].column() <= len(places) else None

    @Slot()
    def _enable(self) -> None:
        for button in (self.rename, self.remove):
            button.setEnabled(self._chosen() is not None)

    def _rename(self) -> None:
        if (place := self._chosen()) is not None and (name := ask_text(self, _("The new name:"))):
            self._runs_editor.rename(place, name)

    def _remove(self) -> None:
        others = tuple(run for place, run in enumerate(self._runs_editor.kept) if place != self._chosen())
        self.table.clearSelection()
        self._runs_editor.set_kept(_("Remove runs"), others)
