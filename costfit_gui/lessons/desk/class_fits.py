"""Measures bias and variance across a class, where each student has their own sample of one true curve."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.lab.generate import Kind, Recipe, true_y
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.refusal import Refusal
from costfit_gui.core.tolerances import LARGEST_SQUARABLE
from costfit_gui.lessons.checks.page_run import PageRun
from costfit_gui.lessons.course import Course, lessons_of
from costfit_gui.lessons.format.setup import Setup
from costfit_gui.words.language import UserError, _

PLACES = np.linspace(0, 10, 101)

Fits = dict[tuple[str, Kind], Floats]
"""One student's best fits at PLACES, by what they belong to and the kind of their truth."""


def fits_of(course: Course, saved: Lab) -> Fits:
    """Returns the fits on generated data: of the student's own model, and of the lessons' pages."""
    handout, fits, seen = course.lab.classroom.handout, Fits(), set()
    recipe = handout.recipe if handout else None

    def add(title: str, kind: Kind, run: PageRun) -> None:
        model = run.lab.model
        if kind in ("line", "curve") and (model.x, model.y, model.has_classes) == ((0,), 1, False):
            problem = run.regression
            with np.errstate(all="ignore"):
                if problem.optimum:
                    curve = problem.data.predict(problem.optimum.theta, PLACES[None])
                    if np.abs(curve).max() < LARGEST_SQUARABLE:
                        fits[title, kind] = curve

    if recipe:
        with suppress(Refusal, UserError):
            model = replace(Course(saved, course.checkpoint).own_work.model, where="")
            run = course.page_run(Setup())
            add(_("The students’ own models"), recipe.kind, replace(run, lab=replace(run.lab, model=model)))
    for lesson in lessons_of(course.lab.classroom):
        for page in lesson.pages:
            source = recipe if page.setup.uses_class_data else page.setup.settings.get("data")
            if isinstance(source, Recipe) and page.setup.workspace == "fit":
                with suppress(Refusal, UserError):
                    if (source, (run := course.page_run(page.setup)).lab.model) not in seen:
                        seen.add((source, run.lab.model))
                        add(f"{lesson.title}: {page.title}", source.kind, run)
    return fits


@dataclass(frozen=True, eq=False)
class ClassFits:
    """The curves that a class fitted for one model, and the true curve, all evaluated at PLACES."""

    curves: Floats
    """The array has a row for each student."""
    truth: Floats

    @property
    def mean(self) -> Floats:
        return np.asarray(self.curves.mean(axis=0))

    @property
    def bias_squared(self) -> float:
        return float(np.mean((self.mean - self.truth) ** 2))

    @property
    def variance(self) -> float:
        return float(self.curves.var(axis=0).mean())

    @property
    def error(self) -> float:
        """The mean squared distance of the fits from the true curve, which leaves out the noise."""
        return float(np.mean((self.curves - self.truth) ** 2))


def class_fits(students: Sequence[Fits]) -> dict[str, ClassFits]:
    keys = dict.fromkeys(key for fits in students for key in fits)
    curves = {key: [fits[key] for fits in students if key in fits] for key in keys}
    return {
        title: ClassFits(np.array(some), true_y(kind, PLACES))
        for (title, kind), some in curves.items()
        if some[1:]
    }
