from dataclasses import replace

import pytest

from costfit_gui.core.experiments import sweep_alphas
from costfit_gui.core.functions import PRESETS, prepare_function


@pytest.mark.parametrize(("optimizer", "limit"), [("plain", 1.0), ("momentum", 1.9)])
def test_a_sweep_passes_the_point_where_descent_turns_unstable(optimizer, limit):
    """On (w − 5)² the curvature is 2, so the limits are 2/2 and 2(1 + 0.9)/2."""
    spec, run = PRESETS["parabola"]
    points = list(sweep_alphas(prepare_function(spec), replace(run, optimizer=optimizer, steps=1000)))
    assert {point.status for point in points if point.alpha > limit} == {"diverged"}
    assert {point.status for point in points if 0.1 < point.alpha < limit} == {"converged"}
