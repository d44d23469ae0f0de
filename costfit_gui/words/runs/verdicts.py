"""Words for how a run ended, and for the fix that is offered."""

import numpy as np

from costfit_gui.core.descent.forecast import FARTHEST
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.descent.verdict import Fix, Status, Verdict
from costfit_gui.core.digits import rounded, shown
from costfit_gui.words.language import N_, _, current_language
from costfit_gui.words.mistakes import MISTAKE_WORDS
from costfit_gui.words.refusals import listed

STATUS_NAMES: dict[Status, str] = {
    "converged": N_("converged"),
    "unfinished": N_("unfinished"),
    "oscillating": N_("oscillating"),
    "diverged": N_("diverged"),
    "no_minimum": N_("no minimum"),
}
COUNT_NAMES = {
    "en": ((1e12, " trillion"), (1e9, " billion"), (1e6, " million")),
    "ko": ((1e12, "조"), (1e8, "억"), (1e4, "만")),
}
SENTENCES = {
    "unique": N_("Converged by step {steps}: the digits shown are those of the exact minimum, J = {least}."),
    "not_unique": N_(
        "Converged by step {steps} to J = {least}, but this minimum is not unique, because these terms are "
        "collinear: {collinear}. Use fewer terms."
    ),
    "flat_bottom": N_(
        "Converged by step {steps} to J = {least}, but J has a flat bottom, so other fits are as good."
    ),
    "local": N_(
        "Converged by step {steps} to a local minimum, J = {least}; another start may end in another valley."
    ),
    "best_found": N_("Converged by step {steps} to the best minimum found, J = {least}."),
    "indistinct": N_(
        "Converged by step {steps} to the best J found, {least}, but the data cannot determine these "
        "parameters separately: {collinear}. Hold one of them."
    ),
    "other_minimum": N_(
        "Converged by step {steps}, but in another valley: J = {least} here, and {best} at the best minimum "
        "found."
    ),
    "lower_minimum": N_(
        "Converged by step {steps} to J = {least}. This is lower than the best J that the search had found, "
        "{best}."
    ),
    "no_bottom": N_(
        "Unfinished: no true minimum was found. The lowest J, {best}, lies on a plateau, at a sharp corner, "
        "or at the edge of where J is defined. Try a simpler model."
    ),
    "signed_errors": N_(
        "No minimum: with this loss, positive and negative errors cancel, so J falls without end. "
        "Square the errors, or take their absolute value."
    ),
    "kink": N_(
        "Oscillating: absolute error has a sharp corner, so the slope stays steep and the run keeps jumping "
        "around the minimum ({gap})."
    ),
    "kink_decaying": N_(
        "Unfinished: the run still jumps around the minimum, but less as α decays ({gap}). Allow more steps."
    ),
    "lost": N_(
        "Unfinished: from this start the run has found no valley, and more steps are unlikely to help "
        "({gap})."
    ),
    "stalled": N_("Unfinished: Newton’s method makes no more progress here ({gap})."),
    "above_limit": N_("Diverged: α = {alpha} is above this data’s limit of {limit}."),
    "grows": N_("Diverged: J grew very large, because α = {alpha} is too large."),
    "domain": N_(
        "Diverged: step {next} would leave the region where the function and its slope are defined."
    ),
    "falls_forever": N_("No minimum: along this path J falls without end."),
    "separable": N_("No minimum: a boundary separates the classes, so a larger w always lowers J."),
    "some_separable": N_(
        "No minimum: boundaries separate some of the classes, so larger weights always lower J."
    ),
    "partly_separable": N_(
        "No minimum: a boundary separates the classes, apart from the rows that lie on it ({on_boundary}), "
        "so a larger w always lowers J."
    ),
    "at_limit": N_(
        "Oscillating: α is exactly this data’s limit of {limit}, so every step hops across the minimum."
    ),
    "above_bound": N_(
        "Oscillating: α = {alpha} is above the safe bound of {limit}, "
        "and the steps keep jumping over the minimum."
    ),
    "bounces": N_("Oscillating: with α = {alpha} the steps keep jumping over the minimum."),
    "hovers": N_(
        "Oscillating: this optimizer’s steps stay about as long as α, so the run keeps jumping across the "
        "valley ({gap})."
    ),
    "does_not_stay": N_(
        "Oscillating: the run reaches the minimum, J = {least}, but cannot stay there. This optimizer "
        "divides by the size of the recent slopes, so near the minimum a tiny slope can cause a large step."
    ),
    "noisy": N_(
        "Oscillating: each batch has a different gradient, so the run keeps moving back and forth ({gap})."
    ),
    "no_steps": N_("Unfinished: no step has been taken ({gap})."),
    "stopped": N_("Unfinished: stopped at step {steps} ({gap})."),
    "will_diverge": N_(
        "Unfinished: α = {alpha} is above the limit of {limit}, so more steps would diverge ({gap})."
    ),
    "flat": N_(
        "Unfinished: the slope is almost zero here, but this is a plateau, a peak or a saddle, not the "
        "bottom of a valley. Try another start."
    ),
    "unscaled": N_("Unfinished: unscaled inputs make a long, narrow valley ({gap})."),
    "overshoots": N_("Unfinished: α is so near the limit of {limit} that every step overshoots ({gap})."),
    "large_alpha": N_("Unfinished: α = {alpha} is too large, and J has gone up ({gap})."),
    "small_alpha": N_("Unfinished: α = {alpha} is too small ({gap})."),
    "decayed": N_("Unfinished: the decay has shrunk α from {alpha} to {decayed} ({gap})."),
    "narrow_valley": N_("Unfinished: the valley of J is too long and narrow for {steps} steps ({gap})."),
    "few_steps": N_("Unfinished: the run reached the step limit of {steps} before it converged ({gap})."),
    "levelled": N_(
        "Settled by step {steps}: J has stopped falling at {least}. "
        "A network has no exact minimum, and another start may give a lower J."
    ),
    "unchecked": N_(
        "Settled by step {steps} at J = {least}, but with {parameters} parameters for {rows} rows, the "
        "network may have learnt the noise."
    ),
    "underfitting": N_(
        "Underfitting: J has stopped falling at {least}, but the data has a pattern that this network has "
        "not learnt."
    ),
    "overfitting": N_(
        "Overfitting: J on the held-out rows was {lowest} at step {best_step}, and has since risen to {last}."
    ),
    "beaten_by_a_line": N_(
        "Overfitting: J on the held-out rows is {last}, but plain linear regression reaches {lowest} on the "
        "same rows."
    ),
    "alike": N_(
        "The units of layer {layer} started with equal weights, so they get the same updates and stay equal "
        "({gap})."
    ),
    "dead": N_(
        "Dead units in layer {layer}: {count} of {units}. A dead unit gives 0 for every row, so no gradient "
        "reaches it ({gap})."
    ),
    "saturated": N_(
        "Saturated units in layer {layer}: {count} of {units}. "
        "A saturated unit is on a flat end of its activation function, so it learns very slowly ({gap})."
    ),
    "plateau": N_(
        "Plateau: J has stopped falling at {least}, and a constant prediction has J = {constant}. "
        "Either the run is stuck, or the inputs say little about y."
    ),
    "mistake_converged": N_(
        "Wrong update ({mistake}): the run converged anyway, by step {steps}, but this update is not "
        "gradient descent."
    ),
    "mistake_unfinished": N_("Wrong update ({mistake}): the run has not converged by step {steps} ({gap})."),
    "mistake_settled": N_("Wrong update ({mistake}): the run stopped moving at the wrong place ({gap})."),
    "mistake_oscillating": N_("Wrong update ({mistake}): the run bounces back and forth and never settles."),
    "mistake_diverged": N_("Wrong update ({mistake}): the run diverged, and J keeps growing."),
    "mistake_no_minimum": N_("Wrong update ({mistake}): J falls without end."),
}


def status_sentence(trace: Trace, verdict: Verdict) -> str:
    problem, mistake = trace.problem, trace.run.mistake
    sentence = _(SENTENCES[verdict.cause]).format(
        steps=f"{trace.steps:,}",
        next=f"{trace.steps + 1:,}",
        alpha=shown(trace.update.undecayed_alpha_at(trace.steps)),
        decayed=shown(trace.update.alpha_at(trace.steps)),
        limit=shown(verdict.limit or 0),
        least=shown(verdict.convergence.shown[-1] if verdict.convergence else trace.costs[-1]),
        gap=_gap(trace, verdict),
        collinear=listed(problem.data.collinear) if problem.data else "",
        best=shown(problem.optimum.cost if problem.optimum else 0),
        on_boundary=f"{problem.data.rows_on_boundary:,}" if problem.data else "",
        mistake=_(MISTAKE_WORDS[mistake].title) if mistake else "",
        **{
            name: f"{each:,}" if isinstance(each, int) else shown(each)
            for name, each in verdict.details.items()
        },
    )
    if verdict.steps_needed is None:
        return sentence
    if verdict.steps_needed > FARTHEST:
        forecast = _("The run would need more than {count} steps.").format(count=shown(FARTHEST))
    else:
        forecast = _("The run would need about {count} steps.").format(count=_roughly(verdict.steps_needed))
    return f"{sentence} {forecast}"


def _roughly(count: float) -> str:
    """Writes a count to two digits, with the language's own names for large numbers."""
    count = rounded(count, 2)
    if count >= 1e15:
        return shown(count)
    names = COUNT_NAMES.get(current_language(), COUNT_NAMES["en"])
    size, name = next((each for each in names if each[0] <= count), (1, ""))
    return f"{count / size:,g}{name}"


def _gap(trace: Trace, verdict: Verdict) -> str:
    """Says how far the run is from the minimum: by J or, if J already looks right, by the worst parameter."""
    goal, cost = verdict.convergence, float(trace.costs[-1])
    if goal is None:
        return _("J is {value}").format(value=shown(cost))
    names, values = (*trace.problem.names, "J"), goal.readout(trace.thetas[-1], cost)
    worst = -1
    if shown(values[-1]) == shown(goal.shown[-1]):
        with np.errstate(all="ignore"):
            worst = int(np.argmax(goal.misses(trace.thetas[-1:], trace.costs[-1:])))
    digits = 8 if shown(values[worst]) == shown(goal.shown[worst]) else None
    return _("{name} is {value} but would be {best} at the minimum").format(
        name=names[worst], value=shown(values[worst], digits), best=shown(goal.shown[worst], digits)
    )


def fix_label(fix: Fix) -> str:
    return {
        "alpha": _("Use α = {value}"),
        "steps": _("Allow {count} steps"),
        "scale": _("Scale the inputs"),
        "l2": _("Add an L2 penalty"),
        "all_rows": _("Use all rows in each step"),
        "no_mistake": _("Use the right update"),
        "plain": _("Use plain descent"),
        "newton": _("Use Newton’s method"),
        "decay": _("Let α decay"),
        "squared": _("Use squared error"),
        "usual_start": _("Use the usual start"),
        "guess": _("Use these values as the guess"),
        "log_loss": _("Use log loss"),
        "no_decay": _("Keep α constant"),
        "random_start": _("Start at random"),
        "other_start": _("Use another start"),
        "more_units": _("Set Hidden units to {sizes}"),
        "adam": _("Use Adam"),
        "tanh": _("Use tanh"),
        "other_l2": _("Use λ = {value}"),
        "validation": _("Hold out validation rows"),
    }[fix.remedy].format(
        value=shown(fix.run.get("alpha") or fix.model.get("l2", 0)),
        count=f"{fix.run.get('steps') or 0:,}",
        sizes=", ".join(map(str, fix.model.get("hidden", ()))),
    )
