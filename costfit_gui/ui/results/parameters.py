"""The equation, each parameter with its error, and the quantities that follow from them."""

import re

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QLineEdit

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.terms.features import MAX_TERMS
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.results.derived import bound, derived_estimates
from costfit_gui.core.results.estimates import BestFit
from costfit_gui.core.results.results import FitRecord, Results
from costfit_gui.core.results.spec import Definition
from costfit_gui.settings.catalogue import explain
from costfit_gui.state.running.results_updater import ResultsSource
from costfit_gui.state.session import Session
from costfit_gui.ui.results.base import Explanation, ResultsPanel
from costfit_gui.ui.results.cautions import Cautions
from costfit_gui.ui.widgets.basic import (
    LiveLabel,
    column,
    describe,
    note_label,
    restyle,
    row,
    tool_button,
)
from costfit_gui.ui.widgets.sheet import SheetView
from costfit_gui.words.fits import coding_sentences, results_equation
from costfit_gui.words.language import _
from costfit_gui.words.models.laws import law_sentence, time_sentences
from costfit_gui.words.results.groups import group_parameter_sheet, groups_equation
from costfit_gui.words.results.parameters import obstacle_sentence, parameter_sheet
from costfit_gui.words.sheets import Sheet

MOST_TERMS, MOST_CODINGS = 12, 6
INVERSE_TEMPERATURE = re.compile(r"^1 ?/ ?[(\[]*(T(?![a-z])|[Tt]emp|온도)|[(\[](1/K|K⁻¹|K\^-1)[)\]]")
"""This finds 1/T in a column's name or formula, or the unit 1/K."""


class ParametersPanel(ResultsPanel):
    """Shows the fitted equation and its parameters, and lets the user add derived quantities."""

    name = "parameters"

    def __init__(self, session: Session, source: ResultsSource) -> None:
        super().__init__(session, source, _("Parameters"))
        self.equation = LiveLabel("title")
        self.table = SheetView(self.title)
        self.notes = note_label()
        self.equation.set_line_count(2)
        self.quantity = QLineEdit()
        describe(
            self.quantity,
            _("Derived quantity"),
            _(
                "A formula in the parameters and earlier quantities. "
                "Press Enter, and its error is worked out too."
            ),
        )
        self.remove = tool_button(_("Remove"), _("Remove the chosen quantity"), self._remove)
        self.remove.setEnabled(False)
        self.cautions = Cautions(session)
        self.printed = [self.equation, self.cautions.text, self.table, self.notes]
        editor = row(self.quantity, self.remove, grow=self.quantity)
        self.setLayout(
            column(
                self.equation,
                self.cautions,
                self.table,
                self.notes,
                Explanation(self.table),
                editor,
                grow=self.table,
                spacing=2,
            )
        )
        self.quantity.returnPressed.connect(self._add)
        self.table.itemSelectionChanged.connect(self._follow_selection)

    def clear(self) -> None:
        self.equation.show_text("")
        self.table.show_sheet(Sheet())
        self.notes.hide()
        self.cautions.show_results(None)

    def draw(self, results: Results, fit: BestFit, record: FitRecord) -> None:
        problem = results.problem
        if self.has_changed("equation", fit, record.each):
            self.equation.show_text(
                groups_equation(record, problem.data.spec)
                if record.groups
                else results_equation(problem, MAX_TERMS if self.is_still else MOST_TERMS)
            )
            self.quantity.setVisible(record.step is None or bool(record.derived))
            self.remove.setVisible(not self.quantity.isHidden())
            first = record.shown_parameters[0].symbol if record.parameters else problem.names[0]
            inputs = (problem.data.table.columns[each] for each in problem.data.spec.x)
            is_arrhenius = first == "w" and any(
                INVERSE_TEMPERATURE.search(text)
                for each in inputs
                for text in (each.name, each.formula or "")
            )
            example = "Q (J/mol) = -8.314*w" if is_arrhenius else f"inverse = 1/{first}"
            self.quantity.setPlaceholderText(_("Add a quantity, such as  {example}").format(example=example))
        self.table.show_sheet(parameter_sheet(record))
        refusals = [
            explain(each)
            for some in results.fits[:1]
            for each in derived_estimates(some, self.session.lab.results.derived)
            if isinstance(each, Refusal)
        ]
        self.cautions.show_results(results)
        notes = list(
            filter(None, [obstacle_sentence(record), law_sentence(problem.data.table, problem.data.spec)])
        )
        codings = coding_sentences(problem.data.table, problem.data.selection)
        notes += ["…"] if len(codings) > MOST_CODINGS else []
        notes += [f"{each}." for each in codings[-MOST_CODINGS:]]
        notes += time_sentences(problem.data.table, problem.data.spec)[:2]
        self.notes.setText(" ".join([*notes, *refusals[:1]]))
        self.notes.setVisible(bool(self.notes.text()))

    def chosen_place(self) -> int | None:
        """Return the place of the selected quantity, among the parameters and then the derived ones."""
        record, chosen = self.source.record, self.table.selectedIndexes()
        if not (record and chosen and record.groups):
            return chosen[0].row() if chosen else None
        # The whole sheet has two columns for each quantity, of which the empty ones are not shown.
        columns = zip(*group_parameter_sheet(record).rows, strict=True)
        shown = [place for place, cells in enumerate(columns) if any(each.text for each in cells[1:])]
        places = [(place - 1) // 2 for place in shown[1:-1]]
        return places[chosen[0].column() - 1] if 0 < chosen[0].column() <= len(places) else None

    def _chosen(self) -> Definition | None:
        derived, record, place = self.session.lab.results.derived, self.source.record, self.chosen_place()
        if record is None or place is None:
            return None
        place -= (
            len(record.quantities_by_group) - len(derived) if record.groups else len(record.shown_parameters)
        )
        return derived[place] if 0 <= place < len(derived) else None

    @Slot()
    def _follow_selection(self) -> None:
        chosen = self._chosen()
        self.remove.setEnabled(chosen is not None)
        if not self.quantity.isModified():
            self.quantity.setText(chosen.text if chosen else "")

    @Slot()
    def _add(self) -> None:
        """Add the typed quantity, replacing any that has the same name."""

        def change(lab: Lab) -> Lab:
            new, results = Definition.of(self.quantity.text()), self.source.results
            fit = results.fits[0] if results and results.fits else None
            new = bound(fit, new) if fit else new
            derived = {each.name: each for each in (*lab.results.derived, new)}
            found = derived_estimates(fit, tuple(derived.values())) if fit else []
            if found and isinstance(refusal := found[list(derived).index(new.name)], Refusal):
                raise refusal
            return lab.with_results(derived=tuple(derived.values()))

        is_added = not self.quantity.text().strip() or self.session.edit(_("Derived quantity"), change)
        restyle(self.quantity, "invalid", not is_added)
        if is_added:
            self.quantity.setText("")
            self.table.scrollToBottom()

    def _remove(self) -> None:
        others = tuple(each for each in self.session.lab.results.derived if each is not self._chosen())
        self.table.clearSelection()
        self.session.edit(_("Derived quantity"), lambda lab: lab.with_results(derived=others))
