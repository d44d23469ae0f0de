"""The names by which a lesson or a handout shows panels and locks controls."""

from collections.abc import Iterable
from typing import Literal

from costfit_gui.words.language import N_

Workspace = Literal["fit", "function", "bias-variance"]

TABS = ("step", "rows", "loss", "classes", "both_costs", "by_hand", "runs", "sweep")
PANELS: dict[Workspace, tuple[str, ...]] = {
    "fit": ("controls", "table", "fit", "cost", "history", *TABS),
    "function": ("controls", "cost", "history", "step", "runs", "sweep"),
    "bias-variance": ("controls", "fan", "errors", "predictions", "expectation"),
}
FIT_CONTROLS = {
    "data": N_("The data"),
    "columns": N_("x and y"),
    "model": N_("Model"),
    "degree": N_("Degree"),
    "intercept": N_("Hold b at 0"),
    "scaled": N_("Scale inputs"),
    "loss": N_("Loss"),
    "half": N_("Keep the ½"),
    "l2": N_("Penalty λ"),
    "test_fraction": N_("Test share"),
    "threshold": N_("Threshold"),
    "alpha": N_("Learning rate α"),
    "steps": N_("Step limit"),
    "start": N_("Start"),
    "optimizer": N_("Optimizer"),
    "batch_size": N_("Batch size"),
    "mistake": N_("Mistake"),
}
TITLES = FIT_CONTROLS | {"points": N_("Points"), "noise": N_("Noise σ")}
"""Of every setting that a goal can ask for."""
CONTROLS: dict[Workspace, tuple[str, ...]] = {
    "fit": tuple(FIT_CONTROLS),
    "function": ("formula", "alpha", "steps", "start", "optimizer", "mistake"),
    "bias-variance": ("truth", "points", "noise", "spacing", "degree", "l2", "repeats", "seed"),
}
SEVERAL_SETTINGS = {
    "columns": ("x", "y", "swapped"),
    "test_fraction": ("test_fraction", "split_seed"),
    "steps": ("steps", "stop_early"),
    "batch_size": ("batch_size", "seed"),
    "formula": ("function",),
    "truth": ("truth", "source", "x_range"),
}


def settings_behind(controls: Iterable[str], workspace: Workspace) -> frozenset[str]:
    """As `core.lab.changed_settings` names them."""
    prefix = {"fit": "", "function": "function.", "bias-variance": "bias_variance."}[workspace]
    names = (name for control in controls for name in SEVERAL_SETTINGS.get(control, (control,)))
    return frozenset(name if name == "function" else prefix + name for name in names)
