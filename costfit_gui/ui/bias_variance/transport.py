"""Play and step through the training sets, and under that the verdict on the model, with its fix."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QPushButton, QWidget

from costfit_gui.core.basics import Refusal
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import Study
from costfit_gui.state.bias_variance import Explorer
from costfit_gui.state.session import Session
from costfit_gui.ui.widgets.basic import LiveLabel, column, describe, row
from costfit_gui.ui.widgets.media import media_button
from costfit_gui.ui.widgets.notices import Banner
from costfit_gui.ui.widgets.sliders import Slider
from costfit_gui.words.bias_variance import caution, model_name, verdict_sentence
from costfit_gui.words.language import _
from costfit_gui.words.refusals import explain

Buttons = tuple[tuple[str, Callable[[], object]], ...]


class SetTransport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._explorer = explorer = Explorer.of(session)
        self.play = QPushButton(_("Pause"))
        self.play.setProperty("role", "primary")
        describe(self.play, _("Play or pause"), _("Show one training set after another"))
        self.play.setMinimumWidth(self.play.sizeHint().width() + 16)
        self.play.clicked.connect(lambda: explorer.toggle_play())
        self.back = media_button(
            "back", _("The training set before"), lambda: explorer.go_to(explorer.number - 1)
        )
        self.forward = media_button(
            "forward", _("The next training set"), lambda: explorer.go_to(explorer.number + 1)
        )
        self.scrubber = Slider(0, 1, 1)
        describe(self.scrubber, _("Training set"), _("Drag through the training sets"))
        self.scrubber.edited.connect(explorer.go_to)
        self.position = LiveLabel()
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance(_position(50_000, 50_000)) + 4)
        self.send = QPushButton(_("Send to Fit"))
        describe(self.send, _("Send to Fit"), _("Descend on this model in the Fit workspace"))
        self.send.clicked.connect(lambda: explorer.send_to_fit())
        self.status = Banner()
        self.status.setMinimumHeight(self.play.sizeHint().height() + 4)
        steppers = row(self.back, self.forward, spacing=0)
        line = row(self.play, steppers, self.scrubber, self.position, self.send, grow=self.scrubber)
        self.setLayout(column(line, self.status))
        explorer.changed.connect(self._refresh)
        session.restrictions_changed.connect(self._refresh)
        self._refresh()

    @Slot()
    def _refresh(self) -> None:
        explorer, study = self._explorer, self._explorer.study
        last = max(explorer.count - 1, 1)
        self.play.setText(_("Pause") if explorer.is_playing else _("Play"))
        for widget in (self.play, self.back, self.forward, self.scrubber, self.send):
            widget.setEnabled(explorer.refusal is None)
        self.scrubber.set_span(0, last)
        self.scrubber.setMaximum(last)
        self.scrubber.show_value(explorer.number)
        self.position.show_text(_position(explorer.number + 1, explorer.count) if study else "")
        if explorer.is_slow or not (study or explorer.refusal):
            text = _("Fitting {count} training sets…")
            self.status.show_message(
                text.format(count=f"{self._spec.repeats:,}"), "info" if study else "plain"
            )
        elif explorer.refusal:
            self.status.show_message(explain(explorer.refusal), "warning", self._way_out(explorer.refusal))
        elif study:
            self._judge(study)

    @property
    def _spec(self) -> BiasVarianceSpec:
        return self._session.lab.bias_variance

    def _judge(self, study: Study) -> None:
        rivals, current = study.rivals, study.current
        oddity = caution(study.sets, current, rivals.best)
        if not self._session.shows_panel("errors"):  # The verdict would give away what a lesson hides.
            self.status.show_message(oddity, "plain")
            return
        is_good = rivals.verdict(current) in ("best", "close")
        use_best = _("Use {model}").format(model=model_name(rivals, rivals.best))
        fix = self._fix(use_best, **{rivals.along: getattr(rivals.best, rivals.along)})
        fix = () if is_good else fix
        if study.sets.has_classes and current.unsettled:
            fix += self._fix(_("Use λ = 1"), l2=1.0)
        text = f"{verdict_sentence(rivals, current)} {oddity}".strip()
        self.status.show_message(text, "good" if is_good else "warning", fix)

    def _way_out(self, refusal: Refusal) -> Buttons:
        if refusal.code == "too_many_sets":
            limit = refusal.details["limit"]
            return self._fix(_("Use {count} training sets").format(count=f"{limit:,}"), repeats=limit)
        if refusal.code in ("too_many_terms", "too_many_values") and self._spec.degree > 1:
            return self._fix(_("Use degree 1"), degree=1)
        if self._spec.source == "table":
            return self._fix(_("Use a known truth"), source="truth")
        return self._fix(_("Use the wave"), truth=BiasVarianceSpec().truth)

    def _fix(self, text: str, **settings: Any) -> Buttons:
        is_locked = any(f"bias_variance.{name}" in self._session.locked for name in settings)
        return () if is_locked else ((text, partial(self._explorer.set, text, **settings)),)


def _position(number: int, count: int) -> str:
    return _("training set {number} of {count}").format(number=f"{number:,}", count=f"{count:,}")
