"""Ready functions to descend on, each with a start and an α that show its point."""

from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.models.spec import FunctionSpec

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
