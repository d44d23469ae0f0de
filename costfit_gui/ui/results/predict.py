"""A prediction for a new row, with its interval."""

import numpy as np
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from costfit_gui.core.digits import shown, shown_to
from costfit_gui.core.direction import isolated
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.state.fitting.predicting import labels_of, typed_inputs
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.results.base import ResultsPanel
from costfit_gui.ui.widgets.basic import column, describe, label, scrolling
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.cells import date_text
from costfit_gui.words.language import _
from costfit_gui.words.sheets import Sheet, headings


class PredictPanel(ResultsPanel):
    """Predicts the target from inputs that the user types, with a 95% interval where there is one."""

    name = "predict"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, _("Predict"), _("Type the inputs of a new row"))
        self.fields: dict[tuple[str, tuple[str, ...]], QLineEdit | QComboBox] = {}
        """Fields are keyed by title and choices, so that what was typed outlasts a change of the model."""
        self._form = QFormLayout()
        self.answer = label("", "title", wrap=True)
        self.note = label("", "muted", wrap=True)
        self._form.setVerticalSpacing(3)
        self.printed = [self.answer, self.note]
        self._area = scrolling(column(self._form, None))
        self.setLayout(layout := column(self._area, self.answer, self.note, None, spacing=2))
        layout.setStretchFactor(self._area, 1000)

    def clear(self) -> None:
        self.answer.clear()
        self.note.clear()

    def sheet(self) -> Sheet:
        rows = [headings(title, _text_of(field)) for (title, _choices), field in self.fields.items()]
        return Sheet((headings(_("Inputs"), ""), *rows)) if rows else Sheet()

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        problem = results.problem
        if self.has_changed("fields", problem):
            self._make_fields(problem)
        inputs = typed_inputs(problem, [_text_of(each) for each in self.fields.values()])
        if inputs is None:
            self.answer.clear()
            self.note.setText(_("Type a value for each input."))
            return
        predict, ends = problem.data.loss.link.predictions, fit.interval(inputs[:, None], of_new_row=True)
        value = float(predict(fit.predictor.scores(fit.theta, inputs[:, None]))[0])
        low, high = (np.nan, np.nan) if ends is None else predict(ends[:, 0]).tolist()
        error = (high - low) / 4 if np.isfinite(high - low) else None
        target = problem.data.table.columns[problem.data.spec.columns[-1]]
        unit = ""
        notes = []

        def spelled(number: float) -> str:
            return (
                date_text(round(number))
                if target.is_date and np.isfinite(number)
                else shown_to(number, error, value)
            )

        name = isolated(record.target)
        if record.has_classes:
            name = f"P({name} = {isolated(problem.data.selection.codings[-1].labels[1])})"
        else:
            unit = f" {isolated(target.unit)}".rstrip()
        self.answer.setText(f"{name} = {spelled(value)}{unit}")
        if error is not None:
            text = (
                _("95% confidence interval: {low} … {high}.")
                if record.has_classes
                else _("95% prediction interval, for one new row: {low} … {high}.")
            )
            notes.append(text.format(low=spelled(low), high=spelled(high) + unit))
        rows = problem.data.selection.training.inputs
        if np.any((inputs < rows.min(axis=1)) | (inputs > rows.max(axis=1))):
            notes.append(_("This lies outside the data, where the model may not hold."))
        self.note.setText(" ".join(notes))

    def _make_fields(self, problem: Fit) -> None:
        columns, places = problem.data.table.columns, [each.column for each in problem.data.selection.inputs]
        keys = {
            (columns[index].label, tuple(labels_of(problem, index))): index for index in problem.data.spec.x
        }
        if list(keys) != list(self.fields):
            typed = {key: _text_of(field) for key, field in self.fields.items()}
            while self._form.rowCount():
                self._form.removeRow(0)
            self.fields = {key: self._field(*key, typed.get(key, "")) for key in keys}
            # The answer stands right under the fields.
            self._area.setMaximumHeight(
                sum(each.sizeHint().height() + 3 for each in self.fields.values()) + 8
            )
        for key, index in keys.items():
            if isinstance(field := self.fields[key], QLineEdit):
                ends = problem.data.selection.input_ranges[:, places.index(index)].tolist()
                field.setPlaceholderText(
                    " … ".join(map(date_text if columns[index].is_date else shown, ends))
                )

    def _field(self, title: str, choices: tuple[str, ...], text: str) -> QLineEdit | QComboBox:
        field = DropDown([(each, each) for each in choices]) if choices else QLineEdit(text)
        if isinstance(field, DropDown):
            field.setCurrentText(text)
        (field.edited if isinstance(field, DropDown) else field.textEdited).connect(self.redraw)
        describe(field, title)
        self._form.addRow(label(title[:60]), field)
        return field


def _text_of(field: QLineEdit | QComboBox) -> str:
    return field.text() if isinstance(field, QLineEdit) else field.currentText()
