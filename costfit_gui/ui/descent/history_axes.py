"""The axes of J per iteration, chosen from the run."""

import math

import numpy as np

from costfit_gui.core.arrays import Floats, Indices
from costfit_gui.core.tolerances import HUGE
from costfit_gui.state.running.player import ViewOptions
from costfit_gui.state.running.ranges import padded, round_up
from costfit_gui.state.running.runner import Frame
from costfit_gui.ui.drawing.axis import LARGEST_EXPONENT, Axis
from costfit_gui.words.language import _

RUNAWAY = ("diverged", "no_minimum")
FEW_STEPS, WIDE_ENOUGH = 6, 0.4
LOG_FLOOR = 1e-24
"""A log scale stops at this value, or this share of a largest value under 1. Below lies only rounding."""


@np.errstate(all="ignore")
def readable_scales(steps: Indices, values: Floats) -> tuple[bool, bool]:
    """Return whether the values and the steps need log axes to keep the curve from looking like an L."""
    merits = {}
    is_positive = values.min() >= 0 and values.max() > 4 * values.min()
    for log_values, log_steps in ((False, False), (True, False), (False, True), (True, True)):
        if (is_positive or not log_values) and (steps[-1] > 30 or not log_steps):
            x = np.log(np.maximum(steps, 0.5)) if log_steps else steps
            y = np.log(np.maximum(values, LOG_FLOOR * values.max())) if log_values else values
            # The share of the width over which the curve covers the middle of its height.
            moved = np.abs(y - y[0]) / np.ptp(y)
            low, high = (x[np.argmax(moved >= share * moved.max())] for share in (0.05, 0.95))
            merits[log_values, log_steps] = min(np.nan_to_num((high - low) / np.ptp(x)), WIDE_ENOUGH)
    return max(merits, key=merits.__getitem__) if steps[-1] >= FEW_STEPS else (False, False)


def step_axis(frame: Frame, options: ViewOptions, others: list[tuple[Indices, Floats]]) -> Axis:
    last = max([frame.snapshot.step, *(int(x[-1]) for x, _y in others if len(x)), 1])
    end = last if frame.is_at_end else round_up(last)
    if not frame.is_at_end and frame.trace.ending != "running":
        end = min(end, frame.trace.steps)
    end = max(end, 10)
    if options.log_steps:
        return Axis(
            _("{axis} (log scale)").format(axis=_("step")), 0.47, end * 1.1, is_log=True, is_whole=True
        )
    return Axis(_("step"), -0.015 * end, 1.02 * end, is_whole=True)


def value_axis(
    frame: Frame, options: ViewOptions, values: Floats, others: list[tuple[Indices, Floats]]
) -> Axis:
    parameter = (
        _("parameter (scaled)") if frame.problem.data and frame.problem.data.spec.scaled else _("parameter")
    )
    label = {"cost": _("cost J"), "parameters": parameter, "step_length": _("step length")}[options.history]
    # Another run may leave through the top: one that diverges must not flatten the rest.
    for _x, y in others:
        ceiling = max(np.nanmax(np.abs(values), initial=0), np.abs(y[:1]).max(initial=0))
        values = np.append(values, y[y <= ceiling * (1e3 if options.log_cost else 1.5)])
    values = values[np.abs(values) < HUGE]
    if options.log_cost and options.history != "parameters" and np.any(values > 0) and values.min() >= 0:
        low, high = np.log10(
            [max(values[values > 0].min(), min(values.max() * LOG_FLOOR, LOG_FLOOR)), values.max()]
        )
        low, high = (math.floor(low), math.ceil(high)) if high - low > 2 else padded([low, high])
        margin = 0.03 * (high - low)
        return Axis(
            _("{axis} (log scale)").format(axis=label),
            10.0 ** (low - margin),
            10.0 ** min(high + margin, LARGEST_EXPONENT),
            is_log=True,
        )
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    if not frame.is_at_end and (frame.verdict is None or frame.verdict.status in RUNAWAY):
        low, high = -round_up(-low) if low else 0, round_up(high) if high else 0
    return Axis(label, *padded([low, high], 0.05))
