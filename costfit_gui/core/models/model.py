"""What the settings and the rest of the app can ask of any kind of model, and the list of all kinds."""

from dataclasses import dataclass
from typing import ClassVar

from costfit_gui.core.models.targets import Target


@dataclass(frozen=True)
class Model:
    """The facts about a kind of model. `ModelKind` adds how it is fitted."""

    name: str
    """Its name in a saved lab, in a lesson file and after --model."""
    target: Target
    settings: ClassVar[frozenset[str]] = frozenset()
    """Which of the settings in `ModelSpec` that only some kinds have apply to this one."""
    is_linear: ClassVar[bool] = False
    """True if z is linear in the parameters, so that a convex loss gives a convex J."""
    accepts_categories: ClassVar[bool] = True
    """True if an input may be a column of more than two words."""

    def takes(self, setting: str) -> bool:
        return setting in self.settings


MODELS: dict[str, Model] = {}
"""Every kind of model by its name. The package adds its own when it is imported."""
