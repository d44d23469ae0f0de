from dataclasses import replace

import numpy as np
import pytest

from costfit_gui.core.bias_variance import fitting
from costfit_gui.core.bias_variance.sets import resample, simulate
from costfit_gui.core.bias_variance.spec import BiasVarianceSpec
from costfit_gui.core.bias_variance.study import preview_sets, study_of
from costfit_gui.core.data.table import Table
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.refusal import Refusal
from costfit_gui.words.bias_variance import verdict_sentence

CHANGES = {"truth": "x", "points": 9, "noise": 1, "degree": 7, "l2": 2, "repeats": 9, "seed": 1}
CHANGES |= {"spacing": "random", "x_range": (0, 2), "against": "degree"}
CHANGES |= {"intercept": False, "equation": "ax; b", "step": 4, "alpha": 0.01}


@pytest.mark.parametrize("against", ["degree", "l2", "points", "step"])
@pytest.mark.parametrize("setting", CHANGES)
def test_building_on_an_earlier_study_changes_no_number(against, setting):
    spec = BiasVarianceSpec(repeats=5, against=against)
    sets = simulate(replace(spec, **{setting: CHANGES[setting]}))
    built, fresh = study_of(sets, study_of(simulate(spec))), study_of(sets)
    assert (built.rivals, built.sweep, built.current) == (fresh.rivals, fresh.sweep, fresh.current)


def test_a_sweep_is_kept_for_another_degree_but_not_for_other_data():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    spec, table, model = BiasVarianceSpec(repeats=5), Table.of_numbers(x=x, y=y), ModelSpec(x=(0,), y=1)
    first = study_of(resample(spec, table, model))
    assert study_of(resample(replace(spec, degree=9), table, model), first).rivals is first.rivals
    assert study_of(resample(spec, Table.of_numbers(x=x, y=2 * y), model), first).rivals != first.rivals
    assert study_of(resample(spec, table, ModelSpec(x=(1,), y=0)), first).rivals != first.rivals


@pytest.mark.parametrize(
    ("spacing", "degree", "part", "words"),
    [("random", 9, "variance", "its variance is high"), ("even", 15, "bias_squared", "raises the bias more")],
)
def test_with_no_noise_the_verdict_names_the_part_that_has_grown(spacing, degree, part, words):
    spec = BiasVarianceSpec(truth="abs(x-0.5)", noise=0, spacing=spacing, degree=degree)
    study = study_of(simulate(spec))
    sentence = verdict_sentence(study.rivals, study.current)
    assert max(study.current.parts, key=study.current.parts.get) == part
    assert words in sentence and "noise" not in sentence


def test_the_default_number_of_sets_shrinks_to_what_is_affordable_and_another_is_refused(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_WORK", 1e6)
    sets = simulate(BiasVarianceSpec())
    study = study_of(sets)
    assert preview_sets(sets) is None and len(study.fan.curves) == study.sets.spec.repeats < 500
    with pytest.raises(Refusal) as refused:
        study_of(simulate(BiasVarianceSpec(repeats=499)))
    assert refused.value.details["limit"] == study.sets.spec.repeats
