"""The derivations of a fit, by the names that lessons use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from costfit_gui.core.models import LINEAR, LOGISTIC
from costfit_gui.core.models.model import Model
from costfit_gui.words.derivations import gradients, probabilities
from costfit_gui.words.derivations.steps import Derivation, Numbers
from costfit_gui.words.language import N_


@dataclass(frozen=True)
class Topic:
    """A derivation's title, and the function that builds it for each model that it applies to."""

    title: str
    ways: dict[Model, Callable[[Numbers], Derivation]]


TOPICS = {
    "gradient": Topic(
        N_("Where the gradient comes from"),
        {LINEAR: gradients.squared_gradient, LOGISTIC: gradients.log_loss_gradient},
    ),
    "updates": Topic(
        N_("Simultaneous or sequential"),
        {
            model: partial(gradients.both_updates, has_classes=model.target.has_classes)
            for model in (LINEAR, LOGISTIC)
        },
    ),
    "likelihood": Topic(N_("From the likelihood to log loss"), {LOGISTIC: probabilities.likelihood}),
    "one-line": Topic(N_("From two cases to one line"), {LOGISTIC: probabilities.one_line}),
    "log-odds": Topic(N_("From the sigmoid to the log-odds"), {LOGISTIC: probabilities.log_odds}),
}


def topics_for(model: Model) -> dict[str, Topic]:
    return {name: topic for name, topic in TOPICS.items() if model in topic.ways}
