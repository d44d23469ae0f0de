"""A typed J(w) or J(w, b), prepared for descent, and the presets."""

from dataclasses import dataclass

import numpy as np

from costfit_gui.core.basics import Checkpoint, Floats, Refusal, carry_on
from costfit_gui.core.costs import numerical_hessian
from costfit_gui.core.formula import Formula, parse_formula
from costfit_gui.core.problem import Problem
from costfit_gui.core.spec import FunctionSpec, RunSpec

FUNCTION_STEPS = 5000

PRESETS: dict[str, tuple[FunctionSpec, RunSpec]] = {
    name: (spec, RunSpec(alpha=alpha, steps=steps, start=start))
    for name, spec, alpha, start, steps in [
        ("parabola", FunctionSpec("(w - 5)^2", (-1, 11)), 0.1, (0.0,), FUNCTION_STEPS),
        ("double-well", FunctionSpec("(w^2 - 1)^2 + 0.3w + 0.5", (-1.8, 1.8)), 0.03, (1.6,), FUNCTION_STEPS),
        ("plateau", FunctionSpec("1 - exp(-w^2)", (-4, 4)), 0.3, (2.5,), FUNCTION_STEPS),
        (
            "hills",
            FunctionSpec("sin(1.5w) * cos(1.5b) + 0.08(w^2 + b^2) + 1", (-4, 4), (-4, 4)),
            0.1,
            (1.3, 0.3),
            FUNCTION_STEPS,
        ),
        (
            "saddle",
            FunctionSpec("w^2 - b^2 + b^4/4 + 1", (-2, 2), (-2.2, 2.2)),
            0.1,
            (1.8, 0.001),
            FUNCTION_STEPS,
        ),
        (
            "narrow-valley",
            FunctionSpec("(1 - w)^2 + 20(b - w^2)^2", (-2, 2), (-1, 3)),
            0.005,
            (-1.3, 2.5),
            20_000,
        ),
    ]
}


@dataclass(frozen=True, eq=False)
class FormulaCost:
    formula: Formula
    names: tuple[str, ...]
    size: int = 1

    def values(self, thetas: Floats) -> Floats:
        return self.formula.value(**dict(zip(self.names, thetas.T, strict=True)))

    def gradient(self, theta: Floats) -> Floats:
        variables = dict(zip(self.names, theta, strict=True))
        return np.array([self.formula.derivative(name, variables) for name in self.names])


@dataclass(frozen=True, eq=False)
class Function(Problem):
    spec: FunctionSpec
    ranges: Floats
    """Shape (parameters, 2)."""


def prepare_function(spec: FunctionSpec, checkpoint: Checkpoint = carry_on) -> Function:
    formula = parse_formula(spec.formula, ("w", "b"))
    if not formula.used:
        raise Refusal("formula_constant")
    names = ("w", "b") if "b" in formula.used else ("w",)
    cost = FormulaCost(formula, names)
    ranges = np.array([spec.w_range, spec.b_range][: len(names)], dtype=np.float64)
    scales = (ranges[:, 1] - ranges[:, 0]) / 4

    # The first probe, which is the default start, is off centre because the centre is often a minimum.
    fractions = np.vstack([[0.85, 0.7], np.random.default_rng(0).random((200, 2))])[:, : len(names)]
    probes = ranges[:, 0] + fractions * 4 * scales
    values = cost.values(probes)
    is_defined = np.abs(values) < 1e100
    if not is_defined.any():
        raise Refusal("formula_undefined")
    curvatures = [0.0]
    with np.errstate(all="ignore"):
        for probe in probes[is_defined][:30]:
            checkpoint()
            curvatures.append(float(np.abs(numerical_hessian(cost, probe, scales)).sum(axis=1).max()))
    curvature = float(np.quantile([c for c in curvatures if c < 1e100], 0.9))
    spread = float(np.median(np.abs(values[is_defined] - values[is_defined].min()))) or 1.0
    return Function(
        names=names,
        cost=cost,
        sketch=cost,
        optimum=None,
        is_convex=False,
        has_no_minimum=False,
        largest_curvature=max(curvature, spread / float(scales @ scales) / 4, 1e-100),
        smallest_curvature=0.0,
        default_start=probes[is_defined][0],
        scales=scales,
        to_data_units=np.eye(len(names)),
        zero_sizes=1e-6 * scales,
        zero_cost=1e-11 * spread,
        spec=spec,
        ranges=ranges,
    )
