"""Why the best minimum that a search found may not be the answer."""

from dataclasses import dataclass

from costfit_gui.core.models.exact.optimum import Optimum


@dataclass(frozen=True, eq=False)
class Doubts:
    has_pattern: bool = False
    """The residuals follow a pattern."""
    rival: Optimum | None = None
    """Another minimum that is about as good or, beside that of a guess, lower. θ has the data's units."""
    is_lucky: bool = False
    """Only one start of the search came to this minimum."""
    unfixed: tuple[str, ...] = ()
    """The parameters that run off, where J only nears a limit."""
