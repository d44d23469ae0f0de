"""The x at which the fit has a given y: a table with its fields, and marks for the figure."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFormLayout

from costfit_gui.core.arrays import Floats
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.inverse import Crossing
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.core.typed_numbers import typed_numbers
from costfit_gui.settings.catalogue import explain
from costfit_gui.settings.results import LEVELS, READINGS
from costfit_gui.state.running.ranges import padded
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.drawing.axis import Axis
from costfit_gui.ui.drawing.sketch import Sketch
from costfit_gui.ui.results.base import Explanation, ResultsPanel, has_many_classes
from costfit_gui.ui.theme import colours
from costfit_gui.ui.widgets.basic import add_field, column, note_label
from costfit_gui.ui.widgets.fields import NumbersField
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.language import _
from costfit_gui.words.results.inverse import inverse_notes, inverse_sheet, x_text
from costfit_gui.words.sheets import Sheet
from costfit_gui.words.typesetting import with_powers_of_ten

Points = tuple[Floats, Floats]

MOST_NOTES, MOST_LABELS = 2, 6
LABEL_ROOM = 0.08
"""A label takes about this share of each axis."""
LETTER_ROOM = 0.018
"""A letter of a label takes about this share of the x axis."""
MOST_WIDENING = 2
"""An axis grows by at most this many of its own lengths for a crossing, so that the data stay readable."""


class SamplesField(NumbersField):
    """A field for the readings of several samples, with semicolons between the samples."""

    def parse(self, text: str) -> Any:
        return tuple(filter(None, map(typed_numbers, text.split(";"))))

    def spell(self, value: Any) -> str:
        return "; ".join(map(super().spell, value))


class InversePanel(ResultsPanel):
    """Takes levels and readings of y, and lists the x of each with its error."""

    name = "inverse"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, _("x from y"), _("Find where the curve has a given y"))
        self.table, self.note = SheetView(self.title), note_label("problem")
        self.fields, form = {LEVELS: NumbersField(), READINGS: SamplesField()}, QFormLayout()
        form.setVerticalSpacing(3)
        form.setHorizontalSpacing(8)
        for setting, field in self.fields.items():
            field.setObjectName(setting.name)
            field.setPlaceholderText(setting.spell(()))
            field.edited.connect(lambda value, setting=setting: session.choose(setting, value or ()))
            field.refused.connect(session.refuse)
            add_field(form, _(setting.title), field, _(setting.tip))
        self.printed = [self.table, self.note]
        self.setLayout(column(form, *self.printed, Explanation(self.table), grow=self.table, spacing=2))
        session.document.changed.connect(self._show_settings)
        self._show_settings()

    def applies(self) -> bool:
        model = self.session.lab.model
        return len(model.x) <= 1 and not has_many_classes(model)

    @Slot()
    def _show_settings(self) -> None:
        for setting, field in self.fields.items():
            field.show_value(setting.value_in(self.session.lab))

    def clear(self) -> None:
        self.table.show_sheet(Sheet())
        self.note.hide()

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        notes = [explain(results.no_inverse)] if results.no_inverse else inverse_notes(record)
        if self.is_still and not (notes or record.crossings):
            notes = [_("Nothing to show yet")]
        self.table.show_sheet(inverse_sheet(record))
        self.note.setText(" ".join(notes if self.is_still else notes[:MOST_NOTES]))
        self.note.setVisible(bool(notes))


def widened_for_crossings(x: Axis, y: Axis, record: FitRecord) -> tuple[Axis, Axis]:
    """Returns the axes with room for the crossings that lie a little outside the data."""
    for each in record.crossings:
        if each.x is not None and each.is_outside and _is_near(x, each.x) and _is_near(y, each.y):
            x, y = _holding(x, each.x), _holding(y, each.y)
    return x, y


def _is_near(axis: Axis, value: float) -> bool:
    return max(axis.low - value, value - axis.high) <= MOST_WIDENING * (axis.high - axis.low)


def _holding(axis: Axis, value: float) -> Axis:
    return axis if axis.low < value < axis.high else axis.over(padded([axis.low, axis.high, value]))


def _are_crowded(crossings: list[Crossing], axes: tuple[Axis, Axis]) -> bool:
    """Returns whether one crossing's label would cover another's, and so pass for it."""
    width, height = (LABEL_ROOM * (axis.high - axis.low) for axis in axes)
    places = [(each.x, each.y) for each in crossings if each.x is not None]
    return any(abs(a[0] - b[0]) < width and abs(a[1] - b[1]) < height for a, b in combinations(places, 2))


@np.errstate(all="ignore")
def _label(
    marks: Sketch, x: float, y: float, text: str, axes: tuple[Axis, Axis], drawn: Sequence[Points]
) -> None:
    """Writes x at the foot of its line, or else beside the crossing, wherever it covers nothing drawn."""
    width, height = (axis.high - axis.low for axis in axes)
    width, height = width * LETTER_ROOM * (len(text) + 2), height * LABEL_ROOM * 1.25
    for bottom, side in product((axes[1].low, y, max(y - height, axes[1].low)), (1, -1)):
        is_inside = axes[0].low <= x + side * width <= axes[0].high and bottom + height <= axes[1].high
        if is_inside and not any(
            np.any(
                (np.abs(across - x - side * width / 2) < width / 2) & (up > bottom) & (up < bottom + height)
            )
            for across, up in drawn
        ):
            marks.text(x, bottom, text, colours().text, (0 if side > 0 else 1, 1), boxed=False)
            return


def mark_crossings(
    sketch: Sketch, record: FitRecord, axes: tuple[Axis, Axis], curves: Sequence[Points] = ()
) -> None:
    """Draws a line from each y across to the curve and down to its x, with the interval of x."""
    colour, crossings, marks = colours().text, record.crossings, Sketch()
    has_labels = len(crossings) <= MOST_LABELS and not _are_crowded(crossings, axes)
    for each in crossings:
        if each.x is None or record.x_heading is None:
            continue
        across, up = [axes[0].low, each.x, each.x], [each.y, each.y, axes[1].low]
        sketch.line(across, up, colours().muted, 1, "dash")
        if each.low is not None and each.high is not None:
            marks.segments(each.low, each.y, each.high, each.y, colour, 2)
        marks.dots(each.x, each.y, colour, 8, "diamond", hollow=True, label=_("x from y"))
        if has_labels:
            # Halfway to another crossing's line, a label could pass for that line's.
            others = np.array(
                [(other.x + each.x) / 2 for other in crossings if other.x is not None and other is not each]
            )
            feet = others, np.full(len(others), axes[1].low + LABEL_ROOM * (axes[1].high - axes[1].low))
            text = with_powers_of_ten(x_text(record.x_heading, each.x, each))
            _label(marks, each.x, each.y, text, axes, [*sketch.points, *curves, feet])
    sketch.then(marks)
