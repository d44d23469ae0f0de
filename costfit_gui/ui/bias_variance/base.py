"""What the bias-variance panels share."""

from typing import Any

from costfit_gui.core.bias_variance.study import Study
from costfit_gui.state.session import Session
from costfit_gui.ui.live_panel import LivePanel
from costfit_gui.ui.theme import colours


def part_colour(part: str) -> str:
    """Return the colour of a part of the error. Bias shares the mean fit's, and variance the fits'."""
    c = colours()
    return {"variance": c.model, "noise": c.muted}.get(part, c.start)


class StudyPanel(LivePanel):
    """A panel that draws the present bias-variance study, or clears itself if there is none."""

    manual_page = "bias-variance"

    def __init__(self, session: Session, title: str, purpose: str) -> None:
        super().__init__(session, "bias_variance", session.study_updater.frame_changed, title, purpose)
        self.study_updater = session.study_updater

    def draw(self, study: Study) -> None:
        raise NotImplementedError

    def clear(self) -> None:
        raise NotImplementedError

    def set(self, label: str, **settings: Any) -> None:
        self.session.edit(label, lambda lab: lab.with_study(**settings))

    def refresh(self) -> None:
        spec, study = self.session.lab.bias_variance, self.study_updater.study
        zooms = [tuple(vars(limits).values()) for limits in self.session.view_limits.values()]
        if self.has_changed(
            "study",
            study,
            self.study_updater.position,
            spec.marker,
            spec.against,
            zooms,
            self.study_updater.options,
        ):
            self.draw(study) if study else self.clear()
