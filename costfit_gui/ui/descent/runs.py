"""The kept runs, and the ways to make more of them."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from costfit_gui.core.digits import shown
from costfit_gui.settings.catalogue import settings_summary
from costfit_gui.state.fitting.kept_runs import KeptRunsEditor
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel, kept_style
from costfit_gui.ui.theme import small_font
from costfit_gui.ui.widgets.basic import column, describe, label, plain_tip, push_button, set_up_table
from costfit_gui.ui.widgets.fields import NumberField
from costfit_gui.ui.widgets.flow import Flow
from costfit_gui.words.language import N_, _
from costfit_gui.words.runs.names import earlier_data_name
from costfit_gui.words.runs.verdicts import STATUS_NAMES


class RunsPanel(DescentPanel):
    """Lists the kept runs, with buttons to keep, compare, continue and remove runs."""

    name = "runs"
    heading = N_("Runs")
    purpose = N_("Keep runs and compare them")

    def __init__(self, session: Session, runner: Runner, runs_editor: KeptRunsEditor) -> None:
        super().__init__(session, runner)
        self.runs_editor = runs_editor
        self.keep = push_button(
            _("Keep run"), _("Keep this run, drawn beside the next ones"), runs_editor.keep
        )
        self.compare = push_button(
            _("Compare α"),
            _("Keep four runs: too small, good, overshooting and diverging"),
            runs_editor.compare,
        )
        self.other_starts = push_button(
            _("Try other starts"), _("Keep four runs from other random starts"), runs_editor.try_other_starts
        )
        self.remove = push_button(
            _("Remove"), _("Remove the selected runs, or all if none is selected"), self._remove
        )
        self.new_alpha = NumberField(6)
        self.new_alpha.setPlaceholderText("α")
        describe(
            self.new_alpha,
            _("Continue from this step"),
            _("Type a new α and press Enter. The steps so far stay as they are."),
        )

        self.table = table = QTableWidget(0, 5)
        describe(table, _("Kept runs"), _("Double-click a name to change it"))
        table.setFont(small_font())
        table.setHorizontalHeaderLabels([_("Name"), _("Steps"), _("Final J"), _("Status"), _("Settings")])
        table.setShowGrid(False)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        table.verticalHeader().hide()
        set_up_table(table, 8)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setHighlightSections(False)
        self.printed = [table]
        continuing = Flow(label(_("Continue from this step with α =")), self.new_alpha, gap=6)
        self.setLayout(
            column(
                Flow(self.keep, self.compare, self.other_starts, self.remove, gap=6),
                table,
                continuing,
                grow=table,
            )
        )

        self.new_alpha.edited.connect(self.runs_editor.continue_with)
        self.new_alpha.refused.connect(session.refuse)
        table.itemChanged.connect(self._rename)
        self.runs_editor.busy_changed.connect(self.redraw)
        session.document.changed.connect(self.redraw)

    def clear(self) -> None:
        self._show(None)

    def draw(self, frame: Frame) -> None:
        self._show(frame)

    def _show(self, frame: Frame | None) -> None:
        kept = self.runs_editor.kept
        self.keep.setEnabled(bool(frame and frame.verdict))
        self.compare.setEnabled(frame is not None and not self.runs_editor.is_busy)
        self.other_starts.setEnabled(self.compare.isEnabled())
        self.other_starts.setVisible(frame is not None and frame.problem.is_trained)
        self.remove.setEnabled(bool(kept))
        self.new_alpha.setEnabled(frame is not None and self.runner.has_run)
        if not self.has_changed("table", kept, frame and frame.problem):
            return
        self.table.blockSignals(True)
        self.table.setRowCount(len(kept))
        for row, run in enumerate(kept):
            status = _("exact minimum") if run.is_exact else _(STATUS_NAMES[run.status])
            if frame and not run.belongs_with(frame.problem):
                text = _("{status}; on {data}") if run.subject else _("{status}; on another function")
                status = text.format(status=status, data=earlier_data_name(run.data_title))
            elif frame and run.is_stale(frame.problem):
                status = _("{status}; the data has changed since").format(status=status)
            texts = [
                run.name,
                f"{run.steps[-1]:,}",
                shown(run.costs[-1]),
                status,
                settings_summary(run.subject, run.run, run.alpha),
            ]
            for number, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setToolTip(plain_tip(text))
                if number:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                else:
                    item.setData(Qt.ItemDataRole.DecorationRole, QColor(kept_style(row)[0]))
                self.table.setItem(row, number, item)
        self.table.blockSignals(False)

    @Slot(QTableWidgetItem)
    def _rename(self, item: QTableWidgetItem) -> None:
        self.runs_editor.rename(item.row(), name := item.text())
        if not name.strip():  # The run keeps its name, which must show again.
            self.has_changed.forget()
            self.redraw()

    @Slot()
    def _remove(self) -> None:
        chosen = {index.row() for index in self.table.selectedIndexes()}
        staying = tuple(run for row, run in enumerate(self.runs_editor.kept) if chosen and row not in chosen)
        self.runs_editor.set_kept(_("Remove runs"), staying)
