"""Says which settings Check my numbers really compared a history with."""

from dataclasses import replace

from costfit_gui.core.checking.finding import Finding
from costfit_gui.core.descent.learning_rate import alpha_of
from costfit_gui.core.models.problem import Fit
from costfit_gui.settings.catalogue import settings_summary
from costfit_gui.words.checking.verdict import scaling_name
from costfit_gui.words.language import _


def compared_sentence(chosen: Fit, finding: Finding) -> str:
    """Return a sentence that lists the chosen settings, with those that were inferred in their place."""
    scaling = finding.inferred.scaling
    model = replace(chosen.data.spec, **vars(finding.problem.data.loss) | finding.inferred.model)
    if scaling:
        model = replace(model, scaled=scaling.way != "none")
    settings = [settings_summary(model, finding.run, alpha_of(finding.problem, finding.run))]
    if scaling and model.scaled:
        settings.append(scaling_name(scaling))
    return _("Compared with: {settings}.").format(settings=", ".join(settings))
