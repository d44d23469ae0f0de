"""Each row's part in the step under the cursor. Only the rows on screen are computed."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Slot
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from costfit_gui.core.descent.contributions import contributions_of, rows_gradient
from costfit_gui.core.digits import shown, shown_within
from costfit_gui.core.models.problem import Fit, has_rows
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.theme import colours, faded, small_font
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, set_up_table
from costfit_gui.ui.widgets.items import RIGHT, ROOT, Index, Role
from costfit_gui.words.formulas import Line
from costfit_gui.words.language import N_, _
from costfit_gui.words.models import words_of

PAGE = 16


class ContributionsModel(QAbstractTableModel):
    """A Qt table of each row's prediction, error, loss and share of the gradient."""

    def __init__(self, parent: "RowsPanel") -> None:
        super().__init__(parent)
        self.problem: Fit | None = None
        self._frame: Frame | None = None
        self._chosen: list[int] = []
        self._headers: list[str] = []
        self._pages: dict[int, list[list[float]]] = {}

    def show(self, frame: Frame | None, chosen: list[int]) -> None:
        problem = frame.problem if frame and has_rows(frame.problem) else None
        is_new = (problem, chosen) != (self.problem, self._chosen)
        if is_new:
            self.beginResetModel()
        self.problem, self._frame, self._chosen, self._pages = problem, frame, chosen, {}
        if is_new:
            self._headers = self._titles(problem) if problem else []
            self.endResetModel()

    def _terms(self, problem: Fit) -> list[int]:
        """Return one chosen weight for each term, as the weights of several classes may share one."""
        count, outputs = 0 if problem.is_trained else len(problem.data.labels), problem.data.rows.outputs
        return list({index // outputs: index for index in self._chosen if index < count}.values())

    def _outputs(self, problem: Fit) -> list[int]:
        return sorted({index % problem.data.rows.outputs for index in self._chosen})

    def _titles(self, problem: Fit) -> list[str]:
        words, outputs = words_of(problem.data.spec), self._outputs(problem)
        inputs = [Line(each).plain for each in words.slope_symbols(problem)]
        error = _("error f − y") if problem.data.rows.outputs == 1 else "f − y"
        shares = [f"∂J/∂{problem.names[index]}" for index in self._chosen]
        return [
            *(inputs[index] for index in self._terms(problem)),
            _("{name} (scaled)").format(name="y") if problem.data.spec.scales_y else "y",
            *(words.output_symbols(problem, title, output) for title in ("f", error) for output in outputs),
            "L/σ²" if problem.data.spec.used_sigma else "L",
            *shares,
        ]

    def value(self, row: int, column: int) -> float:
        problem, page = self.problem, row // PAGE
        assert problem and self._frame
        if page not in self._pages:
            positions = np.arange(page * PAGE, min((page + 1) * PAGE, self.rowCount()))
            shares = contributions_of(problem.data, self._frame.snapshot, positions)
            rows, terms = problem.data.rows.of_rows(positions), self._terms(problem)
            columns = [
                *(rows.jacobian(self._frame.snapshot.theta)[terms] if terms else ()),
                problem.data.rows.y[positions],
                *np.atleast_2d(shares.predictions)[self._outputs(problem)],
                *np.atleast_2d(shares.errors)[self._outputs(problem)],
                shares.losses,
                *shares.gradients[self._chosen],
            ]
            self._pages[page] = np.transpose(columns).tolist()
        return self._pages[page][row % PAGE][column]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.problem.data.rows.y) if self.problem else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        is_text = role in (Role.DisplayRole, Role.AccessibleTextRole)
        return shown(self.value(index.row(), index.column())) if is_text else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole or self.problem is None:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self._headers[section]
        return str(self.problem.data.selection.training.indices[section] + 1)


class _FastCellDelegate(QStyledItemDelegate):
    """Paints cells directly. Qt's delegate asks the model seven times a cell, too slow for playback."""

    def __init__(self, model: ContributionsModel) -> None:
        super().__init__(model)
        self._model, self._selection = model, faded(colours().model, 0.25)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rect = option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(rect, self._selection)
        text = shown_within(
            self._model.value(index.row(), index.column()),
            None,
            lambda text: len(text) <= 8 or painter.fontMetrics().horizontalAdvance(text) <= rect.width() - 8,
        )
        painter.drawText(rect.adjusted(0, 0, -4, 0), RIGHT, text)


class RowsPanel(DescentPanel):
    """Lists what each training row contributes to J and its gradient, with the sums."""

    name = "rows"
    heading = N_("Rows")
    purpose = N_("Each row’s prediction, error, loss and share of the gradient")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.model, self.table = ContributionsModel(self), QTableView()
        self.sums, self.note = LiveLabel("title"), LiveLabel("muted")
        table = self.table
        describe(table, self.title, self.whatsThis())
        table.setFont(small_font())
        table.setModel(self.model)
        table.setItemDelegate(_FastCellDelegate(self.model))
        table.setShowGrid(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setCornerButtonEnabled(False)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        set_up_table(table, 7)
        header = table.horizontalHeader()
        header.setDefaultAlignment(RIGHT)
        header.setSectionsClickable(False)
        header.setHighlightSections(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(table.fontMetrics().horizontalAdvance("−0.000000"))
        self.setLayout(column(table, self.sums, self.note, grow=table, spacing=1))
        self.printed = [table, self.sums, self.note]
        self._is_following = False
        table.selectionModel().currentRowChanged.connect(self._select)
        session.selection_changed.connect(self._follow_selection)

    def clear(self) -> None:
        self.model.show(None, [])
        self.sums.show_text("")
        self.note.show_text("")

    def draw(self, frame: Frame) -> None:
        problem = frame.problem
        snapshot = frame.snapshot
        chosen = sorted(set(self.runner.pair))
        assert has_rows(problem)
        self.model.show(frame, chosen)
        self.table.viewport().update()
        if self.has_changed("selection", problem, chosen, id(self.session.selected_rows)):
            self._follow_selection()
        m, totals = len(problem.data.rows.y), rows_gradient(problem.data, snapshot)
        sums = [f"ΣL = {shown(m * max(snapshot.cost - snapshot.penalty, 0))}"]
        sums += [f"∂J/∂{problem.names[index]} = {shown(totals[index])}" for index in chosen]
        self.sums.show_text("    ".join(sums))
        if problem.data.rows.penalty:
            self.note.show_text(_("These sums over the rows do not include the penalty."))
        else:
            self.note.show_text(
                _("J = ΣL / {m}. Each row’s shares add up to the derivatives.").format(m=f"{m:,}")
            )

    @Slot()
    def _follow_selection(self) -> None:
        problem, selected = self.model.problem, self.session.selected_rows
        if problem is None or not self.isVisible():
            return
        indices = problem.data.selection.training.indices
        position = int(np.searchsorted(indices, selected[0])) if len(selected) else len(indices)
        self._is_following = True
        if position < len(indices) and indices[position] == selected[0]:
            self.table.selectRow(position)
        else:
            self.table.selectionModel().clear()
        self._is_following = False

    @Slot(QModelIndex)
    def _select(self, index: QModelIndex) -> None:
        problem = self.model.problem
        if (
            problem
            and index.isValid()
            and not self._is_following
            and problem.data.table is self.session.lab.table
        ):
            self.session.select_rows(problem.data.selection.training.indices[[index.row()]])
