"""The settings that hold rows out of a fit: for testing, for validation, and in cross-validation."""

from dataclasses import replace
from typing import Literal

from costfit_gui.core.data.held_out import HeldOutSet
from costfit_gui.settings.setting import Columns, HeldOutRows, Number, Setting, Typed
from costfit_gui.words.language import N_, _

Way = Literal["none", "folds", "group", "fraction", "where", "file"]
WAY_TITLES: dict[Way, str] = {
    "none": N_("Nothing"),
    "folds": N_("Folds"),
    "group": N_("Groups of"),
    "fraction": N_("A random share"),
    "where": N_("Rows where"),
    "file": N_("Another file…"),
}

FOLDS = Setting(
    "results.folds",
    Number(is_whole=True),
    N_("Number of folds"),
    N_(
        "Cross-validation splits the training rows into this many folds, and leaves out each fold in turn. "
        "Type 0 to turn it off."
    ),
)
GROUP = Setting(
    "results.group",
    Columns(False, N_("None")),
    N_("Groups of"),
    N_(
        "Cross-validate by groups instead of folds. Rows with the same value in this column are left out "
        "together."
    ),
)
TEST_SHARE = Setting(
    "model.test_fraction",
    Number(),
    N_("Test share"),
    N_("The share of rows held out for testing, such as 0.25"),
    "nowhere",
)
TEST_WHERE = Setting(
    "model.test_where",
    Typed(N_("such as  year == 2005"), is_condition=True),
    N_("Test rows"),
    N_("The rows that meet this condition are held out for testing"),
    "nowhere",
    control=TEST_SHARE.name,
    summary=lambda condition: _("tested on {condition}").format(condition=condition),
)
VALIDATION_SHARE = replace(
    TEST_SHARE,
    path="model.validation_fraction",
    title=N_("Validation share"),
    tip=N_("The share of rows held out for validation, such as 0.2"),
    control=TEST_SHARE.name,
)
VALIDATION_WHERE = replace(
    TEST_WHERE,
    path="model.validation_where",
    title=N_("Validation rows"),
    tip=N_("The rows that meet this condition are held out for validation"),
    summary=lambda condition: _("validated on {condition}").format(condition=condition),
)
HELD_OUT_BY: dict[HeldOutSet, dict[Way, Setting]] = {
    "validation": {"fraction": VALIDATION_SHARE, "where": VALIDATION_WHERE},
    "test": {"fraction": TEST_SHARE, "where": TEST_WHERE},
}
TEST_ON = Setting(
    "model.test_file",
    HeldOutRows("test"),
    N_("Test on"),
    N_("Rows that are kept out of the fit, for the score that you report at the end"),
    control=TEST_SHARE.name,
    group="rows",
    is_shortcut=True,
)
VALIDATE_ON = Setting(
    "model.validation_file",
    HeldOutRows("validation"),
    N_("Validate on"),
    N_("Rows that are kept out of the fit, for the score by which you choose a model"),
    control=TEST_SHARE.name,
    group="rows",
    is_shortcut=True,
)
HELD_OUT = VALIDATE_ON, TEST_ON, TEST_SHARE, TEST_WHERE, VALIDATION_SHARE, VALIDATION_WHERE
