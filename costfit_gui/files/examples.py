"""The bundled examples, each with its origin and licence."""

from dataclasses import dataclass

from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.files.tables import ReadOptions, read_text
from costfit_gui.words.language import N_, RESOURCES, _

OPENING_EXAMPLE = "houses"
MADE_FOR_TEACHING = N_("A worked example of the course. Free to use (CC0).")
SYNTHETIC = N_("Synthetic data, generated for costfit. Free to use (CC0).")


@dataclass(frozen=True)
class Example:
    """A bundled data set's title and credit, and the model and start that it opens with."""

    title: str
    credit: str
    model: ModelSpec
    start: tuple[float, ...] | None = None


EXAMPLES = {
    "three-points": Example(N_("Three points"), MADE_FOR_TEACHING, ModelSpec((0,), 1, scaled=False)),
    "five-houses": Example(N_("Five houses"), MADE_FOR_TEACHING, ModelSpec((0,), 1, scaled=False)),
    "houses": Example(
        N_("47 houses (42 synthetic)"),
        N_("Five rows from the course, and 42 synthetic ones. Free to use (CC0)."),
        ModelSpec((0,), 1, scaled=False),
    ),
    "study-hours": Example(N_("Hours of study and passing"), SYNTHETIC, ModelSpec((0,), 1, "logistic")),
    "curved-classes": Example(N_("A curved boundary"), SYNTHETIC, ModelSpec((0, 1), 2, "logistic", degree=2)),
    "two-minima": Example(
        N_("Squared error with two minima"),
        MADE_FOR_TEACHING,
        ModelSpec((0,), 1, "logistic", intercept=False, scaled=False, loss="squared"),
        start=(2.0,),
    ),
    "penguins": Example(
        N_("Palmer penguins"),
        N_("Gorman, Williams and Fraser (2014), Palmer Station LTER; Horst, Hill and Gorman. CC0."),
        ModelSpec((4,), 5),
    ),
    "concrete": Example(
        N_("Concrete strength"),
        N_("I-Cheng Yeh (1998), UCI Machine Learning Repository; headers shortened. CC BY 4.0."),
        ModelSpec(tuple(range(8)), 8),
    ),
    "diffusion": Example(
        N_("Diffusion (synthetic)"),
        SYNTHETIC,
        ModelSpec((0,), 1, "equation", sigma=2, equation="D0*exp(-Q/(8.314*(T + 273.15)))"),
    ),
    "avrami": Example(
        N_("Avrami curve (synthetic)"), SYNTHETIC, ModelSpec((0,), 1, "equation", equation="1 - exp(-k*t^n)")
    ),
    "stack-loss": Example(
        N_("Stack loss, with outliers"),
        N_("Brownlee (1965), Statistical Theory and Methodology in Science and Engineering. Public domain."),
        ModelSpec((0,), 3),
    ),
}


def example_lab(key: str, within: Lab | None = None) -> Lab:
    """Returns the example as a new lab, or as the new data of the lab `within`."""
    example = EXAMPLES[key]
    text = (RESOURCES / "datasets" / f"{key}.csv").read_text(encoding="utf-8")
    table = read_text(text, ReadOptions(separator=",")).table
    lab = (within or Lab(table)).with_new_data(table, _(example.title), example.model, _(example.credit))
    return lab.with_run(start=example.start)
