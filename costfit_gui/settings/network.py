"""The settings of a network."""

from costfit_gui.settings.setting import Numbers, Options, Setting, SettingValues
from costfit_gui.words.language import N_, _
from costfit_gui.words.models.network import ACTIVATION_WORDS

NEEDS_NETWORK = "--model network"


def _is_network(chosen: SettingValues) -> bool:
    return chosen.model.kind.takes("hidden")


HIDDEN = Setting(
    "model.hidden",
    Numbers(pattern="N1,N2,..."),
    N_("Hidden units"),
    N_("The number of units in each hidden layer, such as 8, 8"),
    "main",
    _is_network,
    NEEDS_NETWORK,
    part_of=("model",),
    summary=lambda sizes: _("hidden units {sizes}").format(sizes="–".join(map(str, sizes))),
)
ACTIVATION = Setting(
    "model.activation",
    Options({name: each.title for name, each in ACTIVATION_WORDS.items()}),
    N_("Activation"),
    N_("The nonlinear function g of each hidden unit, a = g(w·x + b)"),
    "main",
    _is_network,
    NEEDS_NETWORK,
    part_of=("model",),
    summary=lambda name: _(ACTIVATION_WORDS[name].title),
)
PREDICTS = Setting(
    "model.predicts",
    Options({"number": N_("A number"), "two-classes": N_("Two classes"), "many-classes": N_("Many classes")}),
    N_("Predicts"),
    N_("A number is fitted with squared error, and classes with log loss"),
    applies=_is_network,
    flag="",
    control="loss",
    part_of=("model",),
    group="model",
)
