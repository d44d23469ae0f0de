"""The words of a network: its description, one row's way forward and back, and its script."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.digits import shown
from costfit_gui.core.models.networks.activations import ACTIVATIONS
from costfit_gui.core.models.networks.kind import network_of
from costfit_gui.core.models.problem import Fit
from costfit_gui.core.models.spec import ModelSpec
from costfit_gui.core.models.targets import Target
from costfit_gui.words.cells import number_text
from costfit_gui.words.formulas import Line, factor
from costfit_gui.words.language import N_, _
from costfit_gui.words.models.record import ModelWords, target_name
from costfit_gui.words.source import array, comment
from costfit_gui.words.typesetting import upright

MOST_LISTED, MOST_SUMMANDS = 8, 3
"""A line lists this many numbers of a layer, and spells out this many products of a sum."""


class ActivationWords(NamedTuple):
    """This holds an activation's title, and g and g′ on the screen and in a script."""

    title: str
    function: str
    slope: str
    script_function: str
    script_slope: str


ACTIVATION_WORDS = {
    "tanh": ActivationWords(N_("tanh"), "tanh({z})", "(1 − {a}²)", "np.tanh(z)", "1 - a**2"),
    "relu": ActivationWords(N_("ReLU"), "max({z}, 0)", "({a} > 0)", "np.maximum(z, 0)", "a > 0"),
    "sigmoid": ActivationWords(
        N_("Sigmoid"), "sigmoid({z})", "{a} (1 − {a})", "(1 + np.tanh(z / 2)) / 2", "a * (1 - a)"
    ),
}


def _listed(values: Floats) -> str:
    if len(values) == 1:
        return shown(values[0])
    texts = [shown(value, 3) for value in values[:MOST_LISTED]]
    return f"({', '.join(texts)}{', …' if len(values) > MOST_LISTED else ''})"


def _products(weights: Floats, values: Floats) -> str:
    parts = [f"{factor(w)} × {factor(x)}" for w, x in zip(weights, values, strict=True)]
    return " + ".join(parts if len(parts) <= MOST_SUMMANDS else [*parts[: MOST_SUMMANDS - 1], "…"])


class RowPasses:
    """Works out one training row's way forward through a network, and its error's way back."""

    @np.errstate(all="ignore")
    def __init__(self, problem: Fit, theta: Floats, position: int) -> None:
        self._problem, self._network = problem, network_of(problem.data.predictor)
        self._words = ACTIVATION_WORDS[self._network.activation]
        self._row = row = problem.data.rows.of_rows(np.array([position]))
        self.row_number = f"{problem.data.selection.training.indices[position] + 1:,}"
        passes, self._scores = self._network.passed_forward(theta, row.design)
        passes.backward(row.loss.errors(self._scores, row.y))
        self._layers = self._network.layers(theta)
        self._inputs, self._deltas = (
            [each[:, 0] for each in part] for part in (passes.inputs, passes.deltas)
        )
        self._last = len(self._layers) - 1

    def forward(self, prediction: str) -> list[Line]:
        symbol, row = self._network.symbol, self._row
        spec = self._problem.data.spec
        of_x = " " + upright(_("(scaled)")) if spec.scaled else ""
        of_y = "" if spec.has_classes else of_x
        lines = [f"y = {shown(row.y[0])}{of_y},   x = {_listed(self._inputs[0][:-1])}{of_x}"]
        for number, (layer, inputs) in enumerate(zip(self._layers, self._inputs, strict=True)):
            z, source = symbol("z", number), symbol("a", number - 1) if number else "x"
            lines.append(
                f"{z} = {symbol('W', number)} {source} + {symbol('b', number)} = {_listed(layer @ inputs)}"
            )
            if number < self._last:
                outputs = _listed(self._inputs[number + 1][:-1])
                lines.append(f"{symbol('a', number)} = {self._words.function.format(z=z)} = {outputs}")
        f, loss = row.loss.link.predictions(self._scores).ravel(), row.loss.values(self._scores, row.y)[0]
        lines += [f"f = {prediction.format(z=symbol('z', self._last))} = {_listed(f)}", f"L = {shown(loss)}"]
        return list(map(Line, lines))

    def backward(self) -> list[Line]:
        symbol = self._network.symbol
        lines = [f"{symbol('δ', self._last)} = f − y = {_listed(self._deltas[-1])}"]
        for number in reversed(range(self._last)):
            rule = f"g′({symbol('z', number)}) Σ {symbol('w', number + 1)} {symbol('δ', number + 1)}"
            lines.append(f"{symbol('δ', number)} = {rule} = {_listed(self._deltas[number])}")
        return list(map(Line, lines))

    def unit(self, index: int) -> list[Line]:
        """Spells out z and δ of the unit that this parameter belongs to."""
        number, unit, _source = self._network.links[index]
        symbol, weights, inputs = self._network.symbol, self._layers[number][unit], self._inputs[number]
        summed = f"{_products(weights[:-1], inputs[:-1])} + {factor(weights[-1])}"
        lines = [f"{symbol('z', number, unit)} = {summed} = {shown(weights @ inputs)}"]
        if number < self._last:
            a, onward = self._inputs[number + 1][unit : unit + 1], self._layers[number + 1][:, unit]
            slope = ACTIVATIONS[self._network.activation].slopes(a, np.empty(1))[0]
            rule = f"{self._words.slope.format(a=symbol('a', number, unit))} Σ w δ"
            numbers = f"{shown(slope)} × ({_products(onward, self._deltas[number + 1])})"
            lines.append(
                f"{symbol('δ', number, unit)} = {rule} = {numbers} = {shown(self._deltas[number][unit])}"
            )
        return list(map(Line, lines))

    def chain_rule(self, index: int) -> str:
        """Writes this row's ∂L/∂w as the unit's δ times the link's input, in symbols and in numbers."""
        link, scale = self._network.links[index], self._row.loss.scale
        delta, value = self._deltas[link.layer][link.unit], self._inputs[link.layer][link.source]
        symbols, numbers = [self._network.symbol("δ", link.layer, link.unit)], [factor(delta)]
        if source := self._network.source_symbol(link):
            symbols, numbers = [*symbols, source], [*numbers, factor(value)]
        if scale != 1:
            symbols, numbers = [shown(scale), *symbols], [shown(scale), *numbers]
        working = f" = {' × '.join(numbers)}" if len(numbers) > 1 else ""
        return f"{' '.join(symbols)}{working} = {shown(scale * delta * value + 0.0)}"


@dataclass(frozen=True)
class NetworkWords(ModelWords):
    """Writes a network for the screen and for a script. Its last layer has the words of a simpler model."""

    last_layers: dict[Target, ModelWords] = field(default_factory=dict, hash=False)

    parameters_title = N_("Weights")
    has_slider_for_each_parameter = False
    scaling_note = N_(
        "Here the inputs are scaled, and so is y if it is a number. J is computed from the scaled y."
    )
    script_weights = "(is_weight * w)"

    def suited_to(self, spec: ModelSpec) -> ModelWords:
        last = self.last_layers[spec.target]
        return replace(self, prediction=last.prediction, script=last.script)

    def written(self, problem: Fit, theta: Floats, most_terms: int) -> str:
        network = network_of(problem.data.predictor)
        return _("{target}: a {sizes} network, {activation}, λ = {l2}, {count:,} parameters").format(
            target=target_name(problem),
            sizes="–".join(map(str, network.sizes)),
            activation=_(ACTIVATION_WORDS[network.activation].title),
            l2=shown(problem.data.l2),
            count=network.parameter_count,
        )

    def output_symbols(self, problem: Fit, symbols: str, index: int) -> str:
        return self.last_layers[problem.data.spec.target].output_symbols(problem, symbols, index)

    def summand(self, problem: Fit, slope: str, index: int) -> str:
        network = network_of(problem.data.predictor)
        link = network.links[index]
        return f"{network.symbol('δ', link.layer, link.unit)} {network.source_symbol(link)}".strip()

    @np.errstate(all="ignore")
    def one_row(self, problem: Fit, theta: Floats, position: int, index: int) -> list[Line]:
        passes, name = RowPasses(problem, theta, position), problem.names[index]
        network = network_of(problem.data.predictor)
        z = network.symbol("z", network.links[index].layer, network.links[index].unit)
        return [
            Line(
                _("This is the forward pass for row {row}. Select another row to see its pass.").format(
                    row=passes.row_number
                ),
                "note",
            ),
            *passes.forward(self.prediction),
            Line(_("Backpropagation carries the error back."), "note"),
            *passes.backward(),
            Line(
                _("The chain rule gives this row’s derivative with respect to {name}.").format(name=name),
                "note",
            ),
            *passes.unit(index),
            Line(f"{{∂L|∂{name}}} = {{∂L|∂{z}}} {{∂{z}|∂{name}}} = {passes.chain_rule(index)}", "result"),
            Line(_("The step takes the mean over the rows."), "note"),
        ]

    def script_inputs(self, problem: Fit) -> list[str]:
        network = network_of(problem.data.predictor)
        lines = ["x = x[:, None]"] if network.sizes[0] == 1 else []
        lines += [f"classes = {network.outputs}"] if network.outputs > 1 else []
        if not problem.data.spec.scaled:
            return lines
        return [
            *lines,
            comment(
                _("These are the means of the training rows, and 1 over their SDs, or 0 for a constant.")
            ),
            *array("x_mean", network.input_means),
            *array("x_factor", network.input_factors),
            f"y_mean, y_sd = {number_text(network.target_mean)}, {number_text(network.target_scale)}",
            "x, y = (x - x_mean) * x_factor, (y - y_mean) / y_sd",
        ]

    def script_functions(self, problem: Fit) -> list[list[str]]:
        network = network_of(problem.data.predictor)
        words = ACTIVATION_WORDS[network.activation]
        shapes = [layer.shape for layer in network.layers(network.is_weight)]
        return [
            *super().script_functions(problem),
            [
                "def layers(w):",
                "    "
                + comment(_("Each layer is a matrix with a row for each unit: its weights, then its b.")),
                f"    shapes = {shapes}",
                "    ends = np.cumsum([units * width for units, width in shapes])",
                "    return [part.reshape(shape) for part, shape in zip(np.split(w, ends), shapes)]",
            ],
            [
                "def forward(w, x):",
                "    " + comment(_("This returns the inputs of every layer, and the z of the last.")),
                "    a, inputs = x, []",
                "    for layer in layers(w):",
                "        inputs.append(a)",
                "        z = a @ layer[:, :-1].T + layer[:, -1]",
                f"        a = {words.script_function}",
                f"    return inputs, {'z' if network.outputs > 1 else 'z[:, 0]'}",
            ],
            [
                "def backward(w, x, slopes):",
                "    "
                + comment(_("A weight’s slope is its unit’s δ times its input, summed over the rows.")),
                "    delta, sums = slopes.reshape(len(x), -1), []",
                "    for layer, a in zip(layers(w)[::-1], forward(w, x)[0][::-1]):",
                "        sums.insert(0, np.column_stack([delta.T @ a, delta.sum(axis=0)]).ravel())",
                f"        delta = ({words.script_slope}) * (delta @ layer[:, :-1])",
                "    return np.concatenate(sums)",
            ],
        ]

    def script_z(self, problem: Fit) -> str:
        return "forward(w, x)[1]"

    def script_sums(self, problem: Fit) -> tuple[str, str]:
        return "backward(w, x, slopes)", ""

    def script_start(self, problem: Fit, start: Floats) -> list[str]:
        marking = ["is_weight = np.ones(len(w))", "for layer in layers(is_weight):", "    layer[:, -1] = 0"]
        return [*array("w", start), *(marking if problem.data.rows.penalty else [])]

    def script_data_units(self, problem: Fit) -> list[str]:
        if not problem.data.spec.scaled:
            return []
        return [
            "",
            comment(_("The first layer and the last take the scaling into their weights.")),
            "first, *_, last = layers(w)",
            "first[:, :-1] *= x_factor",
            "first[:, -1] -= first[:, :-1] @ x_mean",
            "last *= y_sd",
            "last[:, -1] += y_mean",
        ]

    def script_printing(self, problem: Fit) -> list[str]:
        drift = _(
            "Training magnifies rounding errors, so after a long run this script may give a slightly "
            "different J."
        )
        return [comment(drift), 'print("w =", *w)']
