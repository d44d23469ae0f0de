"""Says how a run ended, in words that give no answer of a lesson away."""

from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.descent.verdict import Verdict
from costfit_gui.words.language import _
from costfit_gui.words.runs.verdicts import STATUS_NAMES


def ending_sentence(trace: Trace, verdict: Verdict) -> str:
    """Gives the run's status and last step. Unlike the full status, it has no J, minimum or limit for α."""
    return _("{status}: the run ended at step {steps}.").format(
        status=_(STATUS_NAMES[verdict.status]).capitalize(), steps=f"{trace.steps:,}"
    )
