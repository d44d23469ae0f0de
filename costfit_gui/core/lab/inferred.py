"""Gives a lab the settings that Check my numbers inferred."""

from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.lab.columns import with_definitions
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.selection import Rows
from costfit_gui.core.results.spec import Definition
from costfit_gui.core.tokens import written_name


def can_use(lab: Lab, finding: Finding) -> bool:
    """Whether the finding has inferred settings that the lab can take.

    A scaling that the app does not have becomes formula columns, which need columns of numbers.
    """
    inferred = finding.inferred
    if inferred.scaling and not inferred.scaling.is_built_in:
        return all(
            lab.table.columns[place].codes is None
            for place in lab.model.columns[: None if inferred.scaling.has_y else -1]
        )
    return any(vars(inferred).values()) or finding.run.alpha != lab.fit_runs.current.alpha


def with_inferred(lab: Lab, finding: Finding, problem_rows: Rows) -> Lab:
    """Return the lab with the inferred settings. `problem_rows` are the lab's own training rows."""
    lab = lab.with_model(**finding.inferred.model)
    scaling, spec = finding.inferred.scaling, lab.model
    if scaling and scaling.is_built_in:
        lab = lab.with_model(scaled=scaling.way == "zscore")
    elif scaling:
        places = []
        columns = [*problem_rows.inputs, problem_rows.y] if scaling.has_y else list(problem_rows.inputs)
        for place, values in zip(spec.columns, columns, strict=False):
            name, (shift, size) = lab.table.columns[place].name, scaling.shift_and_size(values)
            places.append(len(lab.table.columns))
            lab = with_definitions(
                lab, [Definition.of(f"scaled{places[-1] + 1} = ({written_name(name)} - {shift!r})/{size!r}")]
            )
        x = tuple(places[: len(spec.x)])
        lab = lab.with_model(x=x, y=places[-1] if scaling.has_y else spec.y, scaled=False)
    return lab.with_run(alpha=finding.run.alpha or finding.inferred.alpha, start=finding.run.start)
