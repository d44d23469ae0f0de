"""A kind of model that the package does not know, f = √(a·x + c), made as docs/architecture.md says."""

import numpy as np
import pytest

from costfit_gui.core.models.exact.settling import settled
from costfit_gui.core.models.kind import ModelKind
from costfit_gui.core.models.model import MODELS
from costfit_gui.core.models.penalty import Penalty
from costfit_gui.core.models.predictor import NonlinearCost, Predictor
from costfit_gui.core.models.targets import NUMBER
from costfit_gui.core.models.training_fit import nonlinear_fit
from costfit_gui.words.models import MODEL_TITLES, MODEL_WORDS, add_model
from costfit_gui.words.models.record import ModelWords


class RootModel(ModelKind, Predictor):
    NAME, parameter_count = "root", 2

    def fit(self, training, selection, spec, checkpoint, near=None):
        loss, start = spec.make_loss(), np.ones(2)
        rows = NonlinearCost(
            training.inputs, training.y, loss, Penalty.none(2), training.weights, predictor=self
        )
        return nonlinear_fit(rows, ("a", "c"), start, settled(rows, start, 2, checkpoint), checkpoint)

    @np.errstate(all="ignore")
    def scores(self, theta, inputs):
        return np.sqrt(theta[..., :1] * inputs[0] + theta[..., 1:])

    @np.errstate(all="ignore")
    def jacobian(self, theta, inputs):
        by_c = 0.5 / self.scores(theta, inputs)
        return np.array([by_c * inputs[0], by_c])


ROOT_WORDS = ModelWords(
    "Square root",
    script=(
        "def model(w, x):",
        "    return np.sqrt(w[0] * x + w[1])",
        "def jacobian(w, x):",
        "    return np.column_stack([x, np.ones(len(x))]) / (2 * model(w, x))[:, None]",
    ),
)


@pytest.fixture
def root_model():
    add_model(RootModel(RootModel.NAME, NUMBER), ROOT_WORDS)
    yield
    for registry in (MODELS, MODEL_WORDS, MODEL_TITLES):
        del registry[RootModel.NAME]
