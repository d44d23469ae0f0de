"""This module draws random starts for an equation, on the scales that its form and the data suggest.

Whatever the units, a law shows its shape only where its parts are in balance:

- The argument of a function such as exp changes by about 1 between two rows.
- That of a sine goes through about as many cycles as the data does.
- The terms of a sum are of like size at some row, or cancel there, as in x − x0.
- An exponent is a small number, and the whole is about as large as y.

Each of these fixes one parameter, from the innermost part outwards.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from costfit_gui.core.arrays import Flags, Floats
from costfit_gui.core.expression import SUMS, Expression
from costfit_gui.core.models.equations.equation import Equation
from costfit_gui.core.models.equations.frequencies import strongest_waves, usual_gap
from costfit_gui.core.operations import FUNCTIONS, MEETINGS

WAVES = ("sin", "cos", "tan")
KEEP_THEIR_SCALE = ("sqrt", "abs")

Factor = dict[str, Any]
"""A factor is a set of parameters that scale a part of the equation together.

To scale the part by s, each parameter is multiplied by s to its power here.
"""
SAME_RATE = 1e-9
"""Two logarithmic derivatives that agree to this share are equal but for rounding."""


class ResidualHints:
    """This holds the rows and their residuals, which show where the draws should look for a better fit."""

    def __init__(self, inputs: Floats, y: Floats, residuals: Floats, chances: Floats) -> None:
        """The rows are sorted, and `chances` is the running total of each row's chance to be looked at."""
        self.inputs, self.y, self.residuals, self.chances = inputs, y, residuals, chances
        self._waves: dict[Expression, tuple[Floats, float]] = {}

    @cached_property
    def ends(self) -> Floats:
        return np.array([self.inputs.min(axis=1), self.inputs.max(axis=1)])

    def waves_along(self, part: Expression, angles: Floats) -> tuple[Floats, float]:
        """Returns the likely numbers of cycles across these angles' range, and the most that can be seen."""
        if part not in self._waves:
            left, whole = (strongest_waves(angles, each) for each in (self.residuals, self.y))
            # A product of two waves shows as their sum and their difference.
            beats = np.abs(whole[:1] + np.outer([1, -1], whole[1:3])).ravel()
            cycles = np.concatenate([left[:1], left[:2], left, whole[:1], whole[:2], whole, beats, [1.0]])
            self._waves[part] = cycles, 0.5 / usual_gap(angles)
        return self._waves[part]


class StartSampler:
    """This makes one batch of random draws of an equation's parameters.

    Every draw has two points among the inputs: a centre, and a neighbour that sets a scale about it.
    """

    def __init__(
        self,
        equation: Equation,
        hints: ResidualHints,
        kept: Mapping[str, float],
        count: int,
        random: "np.random.Generator",  # In quotes, so that start-up does not load that module.
    ) -> None:
        self._equation, self._hints, self._count, self._random = equation, hints, count, random
        self._kept = {*kept, *dict(equation.held)}
        self._values: dict[str, Any] = {name: self._log_uniform(-0.7, 0.7) for name in equation.names}
        self._values |= {name: np.float64(value) for name, value in (*equation.held, *kept.items())}
        self._values |= dict.fromkeys(equation.linear_names, np.float64(1))
        free = set(equation.names) - set(kept) - set(equation.linear_names)
        self._own_factors: dict[str, Factor] = {name: {name: 1.0} for name in free}
        self._unused = list(self._own_factors.values())
        self._factors: dict[Expression, list[Factor]] = {}
        self._centre, self._neighbour = self._two_points(close_share=0.25)

    def drawn(self) -> Floats:
        """Returns random parameters in the data's units, with the shape (count, parameters).

        The linear parameters are left to be solved for.
        Functions say most about a parameter, so they are balanced first, and then the sums that hold an
        input.
        """
        tree = self._equation.formula.tree
        terms = tree.operands(SUMS)
        parts = [part for _sign, term in terms for part in term.walk() if self._varies(part)]
        calls = [part for part in parts if self._argument_of(part)]
        inner = {each for call in calls for each in call.walk() if each is not call}
        for part in sorted((call for call in calls if call not in inner), key=lambda call: len(call.leaves)):
            self._factors_of(part)
        for part in parts:
            if part.operation in (*SUMS, *MEETINGS):
                self._factors_of(part)
        self._match_y(terms)
        values = self._values
        return np.column_stack([np.broadcast_to(values[name], self._count) for name in self._equation.names])

    def _varies(self, part: Expression) -> bool:
        return part.uses(self._equation.inputs)

    def _argument_of(self, part: Expression) -> Expression | None:
        """Returns the part that must be dimensionless, as u in exp(u) or x in 2^x, or else None."""
        if part.operation == "**":
            return part.arguments[1] if self._varies(part.arguments[1]) else None
        is_function = part.operation in FUNCTIONS and part.operation not in (*MEETINGS, *KEEP_THEIR_SCALE)
        return part.arguments[0] if is_function else None

    def _factors_of(self, part: Expression) -> list[Factor]:
        """Balances what is inside this part, once, and gives the factors that can still scale it."""
        if part not in self._factors:
            self._factors[part] = self._balanced(part)
        return [each for each in self._factors[part] if any(each is other for other in self._unused)]

    def _balanced(self, part: Expression) -> list[Factor]:
        if part.operation == "variable":
            return [self._own_factors[name] for name in self._own_factors if name in part.leaves]
        if part.operation in SUMS:
            return self._balanced_sum(part.operands(SUMS), is_meeting=False)
        if part.operation in MEETINGS:
            return self._balanced_sum(list(zip((1, -1), part.arguments, strict=True)), is_meeting=True)
        if argument := self._argument_of(part):
            self._balance_function(part, argument)
            return []
        if part.operation == "**":
            base, exponent = part.arguments
            wanted = self._log_uniform(-0.8, 0.7) * self._signs(0.8)
            self._solve(self._factors_of(exponent), lambda: self._at(exponent, self._centre), wanted)
            return self._factors_of(base)
        return [factor for each in part.arguments for factor in self._factors_of(each)]

    def _balance_function(self, call: Expression, argument: Expression) -> None:
        factors = self._factors_of(argument)
        base = self._factors_of(call.arguments[0]) if call.operation == "**" else []
        if not self._varies(argument):
            self._use(factors)
            return
        low, high = self._centre, self._neighbour
        wanted, is_change = self._log_uniform(-0.7, 0.9) * self._signs(0.5), self._chance(0.75)
        if call.operation in WAVES and factors and (wave := self._wave(argument)):
            (low, high, wanted), is_change = wave, self._chance(1)

        def change() -> Any:
            return self._at(argument, high) - is_change * self._at(argument, low)

        if factors:
            self._solve(factors, change, wanted)
        else:
            self._solve(base, lambda: self._at(call.arguments[0], low), np.exp(wanted / change()))
        self._centre, self._neighbour = self._two_points(close_share=0.25)

    def _wave(self, angle: Expression) -> tuple[Floats, Floats, Floats] | None:
        """Returns the points where the angle is least and greatest, and how far it should turn between."""
        inputs = self._hints.inputs
        tried = (self._on_all_rows(angle, draw) for draw in range(min(self._count, 8)))
        angles = next((each for each in tried if np.isfinite(each).all() and np.ptp(each)), None)
        if angles is None:
            return None
        likely, most = self._hints.waves_along(angle, angles)
        cycles = self._random.choice(likely, self._count) + self._random.normal(0, 0.08, self._count)
        cycles *= np.where(self._chance(0.7), 1, 0.5)  # The square of a sine has twice its frequency.
        cycles = np.where(self._chance(0.7), cycles, self._log_uniform(-1, np.log10(min(most, 30))))
        return inputs[:, [angles.argmin()]], inputs[:, [angles.argmax()]], 2 * np.pi * cycles

    def _balanced_sum(self, terms: list[tuple[int, Expression]], *, is_meeting: bool) -> list[Factor]:
        for _sign, term in terms:
            self._factors_of(term)
        if any(term.uses(self._equation.linear_names) for _sign, term in terms):
            return []
        terms = sorted(terms, key=lambda each: (bool(self._factors_of(each[1])), not self._varies(each[1])))
        if not self._factors_of(terms[-1][1]):
            self._centre_on_zero(terms)
            return []
        joint: Factor = {}
        is_free = bool(self._factors_of(terms[0][1]))
        is_constant = not any(self._varies(term) for _sign, term in terms)
        for place, (sign, term) in enumerate(terms):
            if not (factors := self._factors_of(term)):
                continue
            point, wanted = self._neighbour, None
            if place:
                before = terms[:place]
                is_place = any(self._varies(each) for _sign, each in before) and not self._varies(term)
                cancels = self._chance(0 if is_constant else 1 if is_meeting else 0.65 if is_place else 0.25)
                self._move_centre(cancels, *self._two_points(close_share=0.7, outside_share=0.2))
                point = np.where(cancels, self._centre, self._neighbour)
                ratios = 10 ** self._random.normal(0, 0.8, self._count) * self._signs(0.75)
                wanted = sign * self._sum_at(before, point) * np.where(cancels, -1, ratios)
                if not np.any(wanted):  # As in max(k·u, 0), which k scales freely.
                    return factors
            power = self._solve(factors, lambda: self._at(term, point), wanted)  # noqa: B023
            joint |= {name: own / power for name, own in factors[0].items()}
        if not (is_free or is_constant):
            return []
        self._unused.append(joint)
        return [joint]

    def _centre_on_zero(self, terms: list[tuple[int, Expression]]) -> None:
        """Moves the centre to a guessed place, as x0 in x − x0, so that widths are measured from there."""
        names = {leaf for _sign, term in terms for leaf in term.leaves} - set(self._equation.inputs)
        if names and names <= self._kept and any(self._varies(term) for _sign, term in terms):
            values = sum(sign * self._on_all_rows(term, 0) for sign, term in terms)
            if np.min(values) <= 0 <= np.max(values):
                centre = self._hints.inputs[:, [np.argmin(np.abs(values))]]
                self._move_centre(self._chance(1), centre, self._near(centre, close_share=0.8))

    def _match_y(self, terms: list[tuple[int, Expression]]) -> None:
        """Makes each term that has no linear parameter about as large as y, or as what y still lacks."""
        y, rows = self._hints.y, self._random.integers(len(self._hints.y), size=self._count)
        point, has_linear = self._hints.inputs[:, rows], bool(self._equation.linear_names)
        own = [each for each in terms if not each[1].uses(self._equation.linear_names)]
        own.sort(key=lambda each: bool(self._factors_of(each[1])))
        for place, (sign, term) in enumerate(own):
            lacking = sign * (y[rows] - self._sum_at(own[:place], point))
            wanted = lacking * (1 if place == len(own) - 1 and not has_linear else self._log_uniform(-1.5, 0))
            any_size = np.ptp(y) * self._log_uniform(-1, 0.5) * self._signs(0.7)
            wanted = np.where(self._chance(0.5 if len(terms) > 1 else 0), any_size, wanted)
            if factors := self._factors_of(term):
                self._solve(factors, lambda: self._at(term, point), wanted)  # noqa: B023
            else:
                self._shift_logarithm(term, point, wanted)

    def _shift_logarithm(self, term: Expression, point: Floats, wanted: Floats) -> None:
        """Scales a term to the wanted size by adding to a parameter, such as a in exp(a + b·x)."""
        names = [name for name in self._own_factors if name in term.leaves]
        here, there = (term.with_slopes(self._leaves(each), names) for each in (point, self._centre))
        for name in names:
            rate, other_rate = (slopes.get(name, 0) / value for value, slopes in (here, there))
            if np.mean(np.isclose(rate, other_rate, rtol=SAME_RATE, atol=0) & (rate != 0)) > 0.5:
                self._values[name] = self._values[name] + np.log(np.abs(wanted / here[0])) / rate
                return

    def _solve(self, factors: list[Factor], measure: Callable[[], Any], wanted: Any) -> Any:
        """Scales the first factor until `measure` is as wanted, and gives the power by which that follows it.

        All the factors are then used up. A draw that cannot be solved keeps the values that it has.
        """
        if not factors:
            return 1.0
        self._use(factors)
        factor = factors[0]
        for _repeat in range(3):  # Once is enough, unless a sum lies between the factor and the measure.
            now = measure()
            self._scale(factor, 2.0)
            power = np.log2(np.abs(measure() / now))
            needed = 1.0 if wanted is None else np.abs(wanted / now) ** (1 / power)
            needed = np.where(np.isfinite(needed) & (needed > 0), needed, 1.0)
            self._scale(factor, needed / 2)
            if np.median(np.abs(np.log(needed))) < 0.01:
                break
        if wanted is not None:
            before, is_wrong = dict(self._values), measure() * np.sign(wanted) < 0
            self._values |= {name: -before[name] for name in factor}
            is_mended = is_wrong & (measure() * np.sign(wanted) > 0)
            self._values |= {name: np.where(is_mended, -before[name], before[name]) for name in factor}
        return np.where(np.isfinite(power) & (power != 0), power, 1.0)

    def _use(self, factors: list[Factor]) -> None:
        self._unused = [each for each in self._unused if not any(each is used for used in factors)]

    def _scale(self, factor: Factor, times: Any) -> None:
        self._values |= {name: self._values[name] * times**power for name, power in factor.items()}

    def _leaves(self, point: Floats) -> dict[str, Any]:
        return self._values | self._equation.input_leaves(point)

    def _at(self, part: Expression, point: Floats) -> Any:
        return part.value(self._leaves(point))

    def _sum_at(self, terms: list[tuple[int, Expression]], point: Floats) -> Any:
        return sum(sign * self._at(term, point) for sign, term in terms)

    def _on_all_rows(self, part: Expression, draw: int) -> Any:
        values = {name: value[draw] if np.ndim(value) else value for name, value in self._values.items()}
        return part.value(values | self._equation.input_leaves(self._hints.inputs))

    def _two_points(self, close_share: float, outside_share: float = 0.0) -> tuple[Floats, Floats]:
        """Draws a centre, beside a badly fitted row or beyond the data's ends, and a neighbour of it."""
        inputs, (low, high), random = self._hints.inputs, self._hints.ends[..., None], self._random
        rows = np.searchsorted(self._hints.chances, random.random(self._count)).clip(max=inputs.shape[1] - 1)
        beside = (rows + random.choice([-1, 1], self._count)).clip(0, inputs.shape[1] - 1)
        centre = inputs[:, rows] + (inputs[:, beside] - inputs[:, rows]) * random.uniform(0, 0.6, self._count)
        beyond = (high - low) * self._log_uniform(-2.5, 1)
        outside = np.where(self._chance(0.5), low - beyond, high + beyond)
        centre = np.where(self._chance(outside_share), outside, centre)
        return centre, self._near(centre, close_share)

    def _near(self, centre: Floats, close_share: float) -> Floats:
        """Draws another row or, for a narrow feature, a point on the way there, as close as the next row."""
        inputs = self._hints.inputs
        other = inputs[:, self._random.integers(inputs.shape[1], size=self._count)]
        share = np.where(
            self._chance(close_share), self._log_uniform(np.log10(2 / inputs.shape[1]).clip(max=0), 0), 1
        )
        return centre + (other - centre) * share

    def _move_centre(self, where: Flags, centre: Floats, neighbour: Floats) -> None:
        self._centre = np.where(where, centre, self._centre)
        self._neighbour = np.where(where, neighbour, self._neighbour)

    def _log_uniform(self, low: float, high: float) -> Floats:
        """Draws log-uniform values between these two powers of ten."""
        return 10 ** self._random.uniform(low, max(low, high), self._count)

    def _chance(self, share: float) -> Flags:
        return self._random.random(self._count) < share

    def _signs(self, positive_share: float) -> Floats:
        return np.where(self._chance(positive_share), 1.0, -1.0)
