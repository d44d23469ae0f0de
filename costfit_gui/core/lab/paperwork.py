"""What the user has written for figures and for the report."""

from dataclasses import dataclass

from costfit_gui.core.refusal import Refusal, bounded, check_bounds
from costfit_gui.core.tolerances import HUGE

MOST_STYLES = 50


@dataclass(frozen=True)
class FigureStyle:
    """The labels, ranges and size of an exported figure. Whatever is left empty is as on the screen."""

    subject: str = ""
    """The panel, and what is on its axes. For anything else the labels and limits would be wrong."""
    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_range: tuple[float, float] | None = bounded(None, -HUGE, HUGE)
    y_range: tuple[float, float] | None = bounded(None, -HUGE, HUGE)
    log_x: bool = False
    log_y: bool = False
    width: float = bounded(14.0, 6, 50)
    height: float = bounded(10.0, 4, 50)
    """The height is in centimetres, as the width is."""

    def __post_init__(self) -> None:
        check_bounds(self, "figure.")
        for name in ("x_range", "y_range"):
            if (ends := getattr(self, name)) and (len(ends) != 2 or ends[0] >= ends[1]):
                raise Refusal("not_a_range", setting=f"figure.{name}")


@dataclass(frozen=True)
class ReportText:
    """The title and the text that the user has written for the report."""

    title: str = ""
    text: str = ""
    data_title: str | None = None
    """The name of the data that it was written about, once other data has taken that one's place."""
