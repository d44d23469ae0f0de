"""The settings of cross-validation, and those of an exported figure."""

from costfit_gui.settings.setting import Columns, Number, Numbers, Setting, Toggle, Typed
from costfit_gui.words.language import N_

FOLDS = Setting(
    "results.folds",
    Number(is_whole=True),
    N_("Folds"),
    N_("Cross-validation leaves out each of this many parts of the training rows in turn. 0 is none."),
    applies=lambda chosen: chosen.results.group is None,
)
GROUP = Setting(
    "results.group",
    Columns(False, N_("None")),
    N_("Or groups of"),
    N_("Leave out all the rows that share a value of this column, in turn, in place of folds"),
)
FIGURE = (
    Setting("figure.title", Typed(), N_("Title")),
    Setting("figure.x_label", Typed(), N_("Label of x")),
    Setting("figure.y_label", Typed(), N_("Label of y")),
    Setting("figure.x_range", Numbers(N_("Auto"), is_range=True), N_("Range of x")),
    Setting("figure.y_range", Numbers(N_("Auto"), is_range=True), N_("Range of y")),
    Setting("figure.log_x", Toggle(), N_("Logarithmic x")),
    Setting("figure.log_y", Toggle(), N_("Logarithmic y")),
    Setting("figure.width", Number(), N_("Width (cm)")),
    Setting("figure.height", Number(), N_("Height (cm)")),
)
