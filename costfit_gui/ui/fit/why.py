"""The derivations of the fit's model, on the numbers of the step in view."""

import numpy as np

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import has_rows
from costfit_gui.state.running.runner import Frame, Runner
from costfit_gui.state.session import Session
from costfit_gui.ui.derivation import DerivationView
from costfit_gui.ui.descent.base import DescentPanel
from costfit_gui.ui.widgets.basic import column, describe
from costfit_gui.ui.widgets.fields import DropDown
from costfit_gui.words.derivations.catalogue import topics_for
from costfit_gui.words.derivations.steps import Numbers
from costfit_gui.words.language import N_, _


class WhyPanel(DescentPanel):
    """Shows a chosen derivation of the model's formulas a line at a time."""

    name = "why"
    heading = N_("Why")
    purpose = N_("Where the formulas come from, a line at a time")

    def __init__(self, session: Session, runner: Runner) -> None:
        super().__init__(session, runner)
        self.topic = DropDown()
        self.topic.setSizeAdjustPolicy(DropDown.SizeAdjustPolicy.AdjustToContents)
        self.topic.setMinimumWidth(6 * self.fontMetrics().height())
        describe(self.topic, _("Derivation"))
        self.topic.edited.connect(lambda name: runner.set_options(derivation=name, line=0))
        self.view = DerivationView(runner, self.topic)
        self.printed = [self.view.formulas]
        self.setLayout(column(self.view))
        session.selection_changed.connect(self.redraw)

    @classmethod
    def suits(cls, lab: Lab) -> bool:
        return bool(topics_for(lab.model.kind))

    def clear(self) -> None:
        self.view.show_derivation(_("Nothing to show yet"))

    @np.errstate(all="ignore")
    def draw(self, frame: Frame) -> None:
        problem = frame.problem
        if not has_rows(problem) or not (topics := topics_for(problem.data.spec.kind)):
            self.clear()
            return
        model, rows = problem.data.spec.kind, self.session.selected_rows
        chosen = self.runner.options.derivation
        name = chosen if chosen in topics else next(iter(topics))
        self.topic.set_options([(each, _(topic.title)) for each, topic in topics.items()])
        self.topic.show_value(name)
        numbers = Numbers.of(problem, frame.snapshot, self.runner.pair[0], int(rows[0]) if len(rows) else 0)
        self.view.show_derivation(topics[name].ways[model](numbers), is_whole=self.is_still)
