import numpy as np
import pytest

from costfit_gui.core.data.table import Table
from costfit_gui.core.descent.snapshot import snapshot_at
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.descent.trace import run_to_end
from costfit_gui.core.models.fitting import prepare
from costfit_gui.core.models.spec import ModelSpec


@pytest.mark.parametrize("run", [RunSpec(0.5, 3), RunSpec(1e-12, 3, start=(1.0, 1.0))])
def test_a_step_on_a_large_table_shows_the_textbook_gradient(run):
    random = np.random.default_rng(0)
    x = random.normal(size=60_000)
    y = random.logistic(x) > 0
    trace = run_to_end(prepare(Table.of_numbers(x=x, y=y), ModelSpec((0,), 1, "logistic", scaled=False)), run)
    for step, (w, b) in enumerate(trace.thetas):
        errors = 1 / (1 + np.exp(-(w * x + b))) - y
        assert snapshot_at(trace, step).gradient == pytest.approx([np.mean(errors * x), errors.mean()], 1e-8)
