"""Brings the settings of an older lab file up to the present version."""

from dataclasses import replace
from typing import Any

from costfit_gui.core.kept import KeptRun

COMPARISON_NAMES = {"too small", "good", "overshooting", "diverging", "too large"}
COMPARISON_NAMES |= {"너무 작음", "알맞음", "지나침", "발산", "너무 큼"}


def from_version_1(settings: dict[str, Any]) -> dict[str, Any]:
    """Version 1 knew the runs of Compare α by their names."""

    def marked(run: KeptRun) -> KeptRun:
        return replace(run, is_comparison=run.name.partition(", α = ")[0] in COMPARISON_NAMES)

    return settings | {
        name: replace(runs, kept=tuple(map(marked, runs.kept)))
        for name in ("fit_runs", "function_runs")
        if (runs := settings.get(name))
    }
