"""Names for kept runs, and for the data that they came from."""

from dataclasses import replace

from costfit_gui.core.descent.diagnosis import status_of
from costfit_gui.core.descent.experiments import Character, ComparedRun, compare_alphas, other_starts
from costfit_gui.core.descent.spec import RunSpec
from costfit_gui.core.digits import shown
from costfit_gui.core.direction import isolated
from costfit_gui.core.lab.kept import KeptRun
from costfit_gui.core.lab.lab import Lab
from costfit_gui.core.models.problem import Problem
from costfit_gui.core.pacing import Checkpoint, no_checkpoint
from costfit_gui.words.language import N_, _

CHARACTER_NAMES: dict[Character, str] = {
    "too small": N_("too small"),
    "slow": N_("slower"),
    "good": N_("good"),
    "fastest": N_("fastest"),
    "overshooting": N_("overshooting"),
    "too large": N_("too large"),
    "diverging": N_("diverging"),
}


def earlier_data_name(title: str) -> str:
    """Names an earlier table by its title, or as "other data" if it was typed in and has none."""
    return isolated(title) if title else _("other data")


def data_name(run: KeptRun, lab: Lab) -> str:
    """Returns the name of the data that a kept run came from."""
    return isolated(lab.title) if run.is_of_this_table else earlier_data_name(run.data_title)


def name_with_data(run: KeptRun) -> str:
    """Returns a kept run's name, followed by that of its data if it came from another table."""
    if run.is_of_this_table:
        return run.name
    return _("{name} (data: {data})").format(name=isolated(run.name), data=earlier_data_name(run.data_title))


def comparison_name(run: ComparedRun) -> str:
    return f"{_(CHARACTER_NAMES[run.character])}, α = {shown(run.trace.update.alpha)}"


def comparison_runs(problem: Problem, run: RunSpec, checkpoint: Checkpoint = no_checkpoint) -> list[KeptRun]:
    """Makes the runs of Compare α, and names each for how its α behaves."""
    return [
        replace(KeptRun.of(comparison_name(each), each.trace, each.status), is_comparison=True)
        for each in compare_alphas(problem, run, checkpoint)
    ]


def other_start_runs(problem: Problem, run: RunSpec, checkpoint: Checkpoint = no_checkpoint) -> list[KeptRun]:
    """Makes the runs of Try other starts, and names each for its seed."""
    name = _("start of seed {seed}")
    return [
        replace(
            KeptRun.of(name.format(seed=each.run.seed), each, status_of(each, checkpoint)), is_comparison=True
        )
        for each in other_starts(problem, run, checkpoint)
    ]
