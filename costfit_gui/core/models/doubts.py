"""This module records why the best minimum that a search found may not be the answer."""

from dataclasses import dataclass

from costfit_gui.core.models.exact.optimum import Optimum


@dataclass(frozen=True, eq=False)
class Doubts:
    """These are the reasons to doubt a minimum that was found by a search. By default there are none."""

    has_pattern: bool = False
    """This is true if the residuals follow a pattern."""
    rival: Optimum | None = None
    """This is another minimum that is about as good, or lower than a guess led to. θ has the data's units."""
    is_lucky: bool = False
    """This is true if only one start of the search came to this minimum."""
    unfixed: tuple[str, ...] = ()
    """These parameters run off without end, while J only nears a limit."""
