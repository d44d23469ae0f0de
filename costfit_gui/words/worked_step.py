"""One step of a run, worked out as on a blackboard: in symbols, then with the numbers filled in."""

from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from costfit_gui.core.descent.contributions import penalty_gradient, rows_gradient, rows_in_step
from costfit_gui.core.descent.snapshot import Snapshot
from costfit_gui.core.digits import added, shown
from costfit_gui.core.models.problem import Fit, FitData, has_rows
from costfit_gui.words.formulas import Line, factor
from costfit_gui.words.language import _
from costfit_gui.words.mistakes import MISTAKE_WORDS, wrong_label
from costfit_gui.words.models import words_of
from costfit_gui.words.models.losses import LOSS_WORDS
from costfit_gui.words.models.penalty import L1_NOTE, cost_symbols, shrinking, slope_symbols
from costfit_gui.words.models.terms import TermsWords
from costfit_gui.words.optimizers import OPTIMIZER_WORDS, ParameterStep
from costfit_gui.words.sheets import Entry, Sheet, headings

MOST_LISTED = 2000
"""Only a network can have more parameters than this, and its list of the gradient is then cut short."""


@np.errstate(all="ignore")
def worked_step(snapshot: Snapshot, pair: tuple[int, int] = (0, -1), table_row: int = 0) -> list[Line]:
    """Works out one update. Of a model with more than two parameters, only the two in `pair` are shown.

    A network shows only the first of them.
    A model that works out a single row takes the first training row from `table_row` on.
    """
    chosen = pair[:1] if snapshot.trace.problem.is_trained else pair
    return _WorkedStep(snapshot, table_row).lines(sorted({index % len(snapshot.theta) for index in chosen}))


def gradient_sheet(snapshot: Snapshot) -> Sheet:
    """Lists every parameter as descent trains it, with its derivative and its next value."""
    problem, sign = snapshot.trace.problem, snapshot.trace.update.mistake.sign
    labels, steps = problem.data.labels if problem.data else (), _WorkedStep(snapshot, 0)
    rows = [
        (
            *headings(name, "" if label == name else label),
            *(
                Entry(text, is_number=True)
                for text in (
                    shown(parameter(snapshot, index)),
                    shown(sign * snapshot.gradient[index]),
                    steps.new_value(index),
                )
            ),
        )
        for index, (name, label) in enumerate(
            islice(zip_longest(problem.names, labels, fillvalue=""), MOST_LISTED)
        )
    ]
    if more := len(problem.names) - len(rows):
        rows.append(headings("…", _("{count:,} more").format(count=more), "", "", ""))
    return Sheet(
        (headings("", _("Term"), _("Value"), _("Slope of J"), _("Next value")), *rows)
    ).without_empty_columns()


def parameter(snapshot: Snapshot, index: int) -> float:
    """Returns a parameter as descent trains it.

    If it is not scaled, it is the value that the equation shows.
    """
    data = snapshot.trace.problem.data
    return float(snapshot.theta[index] if data and data.spec.scaled else snapshot.readout[index])


class _WorkedStep:
    def __init__(self, snapshot: Snapshot, table_row: int) -> None:
        self.snapshot, self.update, self._table_row = snapshot, snapshot.trace.update, table_row
        self.names, self.data = self.update.problem.names, self.update.problem.data
        self.mistake = self.update.mistake
        self._weight = " / σ²" if self.data and self.data.spec.used_sigma else ""
        self.is_direct = len(self.names) == 1 or self.mistake.turns is not None
        """If this is true, each parameter takes its new value at once, with no temporary."""
        self._unshrunk = snapshot.states.copy()
        if self.update.problem.has_l1:
            self.update.follow(lambda _theta: snapshot.gradient, self._unshrunk, snapshot.step, shrinks=False)

    def lines(self, chosen: list[int]) -> list[Line]:
        snapshot, names = self.snapshot, self.names
        values = ", ".join(
            f"{names[index]} = {shown(parameter(snapshot, index))}{self._true_value(index)}"
            for index in chosen
        )
        moved = [index for index in chosen if self._multiple(index)]
        lines = [Line(_("Step {step}: {values}").format(step=f"{snapshot.step:,}", values=values), "note")]
        lines += [Line(wrong_label(self.mistake.name), "wrong")] if self.mistake.name else []
        lines += self._one_row(chosen[0])
        lines.append(
            Line(f"{self._cost(self.data) if self.data else self._bare_cost()} = {shown(snapshot.cost)}")
        )
        lines += [Line(self._derivative(index)) for index in moved]
        lines += (
            [Line(_("∂J/∂b is never used.").replace("∂b", f"∂{names[-1]}"), "wrong")]
            if moved != chosen
            else []
        )
        lines += self._chain_rule(moved) + self._newton(chosen) + self._decayed_alpha()
        lines += [line for index in moved for line in self._update(index)]
        if self.mistake.turns:
            lines.append(Line(_("f′ is computed with the new w, before b has moved."), "wrong"))
        elif not self.is_direct:
            assignments = (f"{names[i]} ← tmp_{names[i]} = {self.new_value(i)}" for i in moved)
            lines.append(Line(",     ".join(assignments), "result"))
        return lines + [Line(note, "note") for note in self._footnotes() if note]

    def _true_value(self, index: int) -> str:
        """Returns a remark that gives a scaled parameter in the equation's own units, or "" if unscaled."""
        if self.data is None or self.data.predictor.natural_sizes[index] == 1:
            return ""
        size, value = shown(self.data.predictor.natural_sizes[index]), shown(self.snapshot.readout[index])
        remark = _("(scaled: times {size}, it gives the real {name} = {value})")
        return " " + remark.format(size=size, name=self.names[index], value=value)

    def _one_row(self, index: int) -> list[Line]:
        if not has_rows(problem := self.update.problem):
            return []
        position = problem.data.selection.training.position_from(self._table_row)
        return words_of(problem.data.spec).one_row(problem, self.snapshot.theta, position, index)

    def _is_b(self, index: int) -> bool:
        return index >= len(self.names) - self.update.problem.b_count

    def _multiple(self, index: int) -> float:
        return self.mistake.times * (self.mistake.b_times if self._is_b(index) else 1)

    def _chain_rule(self, chosen: list[int]) -> list[Line]:
        problem = self.update.problem
        return words_of(problem.data.spec).slope_formulas(problem, chosen) if has_rows(problem) else []

    def _newton(self, chosen: list[int]) -> list[Line]:
        if (newton := self.snapshot.newton) is None:
            return []
        rows = "; ".join(", ".join(shown(newton.hessian[i, j]) for j in chosen) for i in chosen)
        more = ", …" if len(chosen) < len(self.names) else ""
        meaning = _((words_of(self.data.spec) if self.data else TermsWords).hessian_note)
        return [
            Line(f"H = [{rows}{more}]"),
            Line(f"d = H^[−1] ∇J = [{', '.join(shown(newton.direction[i]) for i in chosen)}{more}]"),
            Line(meaning + " " + _("η starts at 1, and is halved until the step does not raise J."), "note"),
        ]

    def _symbol(self, index: int) -> str:
        return f"{{∂J|∂{self.names[index]}}}"

    def _slope(self, index: int) -> float:
        """Returns the derivative without a mistaken plus sign, which is shown in the update instead."""
        return float(self.mistake.sign * self.snapshot.gradient[index])

    def _bare_cost(self) -> str:
        return f"J({', '.join(self.names)})"

    def _cost(self, data: FitData) -> str:
        m = len(data.rows.y)
        penalty = self.snapshot.penalty
        square = LOSS_WORDS[type(data.loss)].square
        total, divisor = m * added(self.snapshot.cost, -penalty), "2m" if data.loss.scale == 1 else "m"
        square, weight = (square + self._weight, "") if square else ("", self._weight)
        if square and divisor == "2m":
            symbols, numbers = f"{{1|2m}} Σ {square}", f"{{{shown(2 * total)}|2 × {m}}}"
        else:
            symbols, numbers = f"{{1|m}} Σ {square or 'L'}{weight}", f"{{{shown(total)}|{m}}}"
        if data.rows.penalty:
            symbols, numbers = f"{symbols} + {cost_symbols(data)}", f"{numbers} + {shown(penalty)}"
        return f"J = {symbols} = {numbers}"

    def _derivative(self, index: int) -> str:
        slope, times = self._slope(index), self._multiple(index)
        if has_rows(problem := self.update.problem):
            working = self._sum_over_rows(problem, index, times * problem.data.loss.scale) + " = "
        else:
            working = "" if times == 1 else f"{shown(times)} × {factor(slope / times)} = "
        return f"{self._symbol(index)} = {working}{shown(slope)}"

    def _sum_over_rows(self, problem: Fit, index: int, times: float) -> str:
        data = problem.data
        snapshot, mistake, name = self.snapshot, self.mistake, self.names[index]
        count = rows_in_step(snapshot) if mistake.averages else 1
        total = mistake.sign * rows_gradient(data, snapshot)[index] * count / times
        slope = (
            MISTAKE_WORDS[mistake.name].slope
            if mistake.log_loss_slopes
            else LOSS_WORDS[type(data.loss)].slope
        )
        slope = words_of(data.spec).output_symbols(problem, slope, index)
        if self._is_b(index):
            summand = slope.replace("f", "f′") if mistake.turns else slope
        else:
            summand = words_of(data.spec).summand(problem, slope, index)
        summand += self._weight
        divisor, multiple = "m" if snapshot.batch is None else "B", "" if times == 1 else f"{shown(times)} × "
        if mistake.averages:
            symbols = f"{{{shown(times)}|{divisor}}} Σ {summand}"
            numbers = f"{{{multiple}{factor(total) if multiple else shown(total)}|{count}}}"
        else:
            symbols, numbers = f"{multiple}Σ {summand}", f"{multiple}{factor(total)}"
        if data.rows.penalty.strengths[index]:
            symbols += f" + {multiple}{slope_symbols(name, '' if mistake.averages else ' ' + divisor)}"
            numbers += f" + {factor(mistake.sign * penalty_gradient(data, snapshot)[index])}"
        return f"{symbols} = {numbers}"

    def _decayed_alpha(self) -> list[Line]:
        step, decay = self.snapshot.step, self.update.run.decay
        numbers = f"{{{shown(self.update.undecayed_alpha_at(step))}|1 + {shown(decay)} × {step}}}"
        return [Line(f"α = {{α₀|1 + D k}} = {numbers} = {shown(self.snapshot.alpha)}")] if decay else []

    def new_value(self, index: int, *, is_shrunk: bool = True) -> str:
        """Writes the updated parameter, after or before an L1 penalty has moved it.

        It starts from the parameter as shown, so that the line adds up where that reads 0.
        """
        snapshot = self.snapshot
        new = (snapshot.states if is_shrunk else self._unshrunk)[1, 0, index]
        return shown(added(parameter(snapshot, index), new - snapshot.theta[index]) if new else 0.0)

    def _update(self, index: int) -> list[Line]:
        snapshot = self.snapshot
        name = self.names[index]
        sign = self.mistake.sign
        optimizer = self.update.optimizer
        memories = snapshot.states[0, 1:, index], snapshot.states[1, 1:, index]
        step = ParameterStep(self._symbol(index), self._slope(index), *memories, sign, snapshot.step + 1)
        step = (
            replace(step, newton=(snapshot.newton.share, snapshot.newton.direction[index]))
            if snapshot.newton
            else step
        )
        lines, symbols, numbers = OPTIMIZER_WORDS[type(optimizer)].working(optimizer, step)
        target, minus = f"{name} ←" if self.is_direct else f"tmp_{name} =", "−" if sign > 0 else "+"
        numbers = f"{shown(parameter(snapshot, index))} {minus} {shown(snapshot.alpha)} × {numbers}"
        update = f"{target} {name} {minus} α {symbols} = {numbers}"
        update += f" = {self.new_value(index, is_shrunk=False)}"
        lines = [*lines, update, *self._shrinking(index)]
        return [*map(Line, lines[:-1]), Line(lines[-1], "result" if self.is_direct else "formula")]

    def _shrinking(self, index: int) -> list[str]:
        snapshot, optimizer = self.snapshot, self.update.optimizer
        strengths = self.data.rows.penalty.l1_strengths if self.data else None
        if self.data is None or strengths is None or not strengths[index]:
            return []
        name = self.names[index] if self.is_direct else f"tmp_{self.names[index]}"
        reaches = optimizer.rates(np.array(snapshot.alpha), self._unshrunk[1], snapshot.step + 1) * strengths
        rate, value = OPTIMIZER_WORDS[type(optimizer)].rate, self._unshrunk[1, 0, index]
        return [f"{shrinking(self.data, name, rate, value, reaches[index])} = {self.new_value(index)}"]

    def _footnotes(self) -> list[str]:
        batch, data = self.snapshot.batch, self.data
        if data is None:
            return []
        about_batch = _("The derivatives sum over this step’s batch of B = {count} rows.")
        return [
            "" if batch is None else about_batch.format(count=len(batch)),
            LOSS_WORDS[type(data.loss)].definition(data.loss),
            _(L1_NOTE) if data.rows.penalty.has_l1 else "",
            _("The other parameters move in the same way, at the same time.") if len(self.names) > 2 else "",
            _(words_of(data.spec).scaling_note) if data.spec.scaled else "",
        ]
