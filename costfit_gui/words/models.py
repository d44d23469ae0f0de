"""The words and script lines of each kind of model."""

from dataclasses import dataclass

from costfit_gui.core.models.model import EQUATION, LINEAR, LOGISTIC, Model
from costfit_gui.words.language import N_


@dataclass(frozen=True)
class ModelWords:
    title: str
    prediction: str = "{z}"
    """f, in an equation and in a script."""
    script: tuple[str, ...] = ()
    """What a script must define for that."""


MODEL_WORDS: dict[Model, ModelWords] = {
    LINEAR: ModelWords(N_("Linear regression")),
    LOGISTIC: ModelWords(
        N_("Logistic regression"),
        "sigmoid({z})",
        ("def sigmoid(z):", '    with np.errstate(over="ignore"):', "        return 1 / (1 + np.exp(-z))"),
    ),
    EQUATION: ModelWords(N_("Equation")),
}
