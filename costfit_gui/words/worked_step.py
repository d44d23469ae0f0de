"""One step of a run, worked out as on a blackboard: in symbols, then with the numbers filled in."""

import math

import numpy as np

from costfit_gui.core.descent import ADAM_BETA1, ADAM_BETA2, MOMENTUM, without_bias
from costfit_gui.core.digits import shown
from costfit_gui.core.features import numbered
from costfit_gui.core.regression import Regression
from costfit_gui.core.shares import penalty_gradient, rows_gradient, rows_in_step
from costfit_gui.core.snapshot import Snapshot
from costfit_gui.core.spec import Mistake
from costfit_gui.words.formulas import Line, factor
from costfit_gui.words.language import _
from costfit_gui.words.runs import MISTAKE_NAMES


@np.errstate(all="ignore")
def worked_step(snapshot: Snapshot, pair: tuple[int, int] = (0, -1)) -> list[Line]:
    """Of a model with more than two parameters, the two in `pair` are worked."""
    problem, run = snapshot.trace.problem, snapshot.trace.run
    chosen = sorted({index % len(problem.names) for index in pair})
    values = ", ".join(f"{problem.names[i]} = {shown(parameter(snapshot, i))}" for i in chosen)
    lines = [Line(_("Step {step}: {values}").format(step=f"{snapshot.step:,}", values=values), "note")]
    if run.mistake:
        lines.append(Line(_("WRONG: {mistake}").format(mistake=_(MISTAKE_NAMES[run.mistake])), "wrong"))
    if isinstance(problem, Regression):
        lines += [_cost(problem, snapshot), *(_derivative(problem, snapshot, i) for i in chosen)]
    else:
        lines.append(Line(f"J({', '.join(problem.names)}) = {shown(snapshot.cost)}"))
        lines += [_bare_derivative(snapshot, index) for index in chosen]
    for index in chosen:
        lines += _update(snapshot, index)
    return lines + _assignments(snapshot, chosen) + _footnotes(snapshot)


def parameter(snapshot: Snapshot, index: int) -> float:
    """In training coordinates. Where those are the data's, it reads as the equation does."""
    problem = snapshot.trace.problem
    is_scaled = isinstance(problem, Regression) and problem.spec.scaled
    return float(snapshot.theta[index] if is_scaled else snapshot.readout[index])


def _slope(name: str) -> str:
    return f"{{∂J|∂{name}}}"


def _sign(snapshot: Snapshot) -> int:
    """The mistaken plus sign belongs to the update, so the derivative must be shown without it."""
    return -1 if snapshot.trace.run.mistake == "plus-sign" else 1


def _bare_derivative(snapshot: Snapshot, index: int) -> Line:
    """Of a typed function. A mistake that scales the derivative is shown as that factor."""
    name, mistake = snapshot.trace.problem.names[index], snapshot.trace.run.mistake
    if name == "b" and mistake == "frozen-b":
        return Line(_("∂J/∂b is never used."), "wrong")
    value, times = _sign(snapshot) * snapshot.gradient[index], _mistaken_multiple(mistake, name)
    working = "" if times == 1 else f"{shown(times)} × {factor(value / times)} = "
    return Line(f"{_slope(name)} = {working}{shown(value)}")


def _mistaken_multiple(mistake: Mistake | None, name: str) -> int:
    return 2 if mistake == "double-gradient" else -1 if (mistake, name) == ("b-sign", "b") else 1


def _cost(problem: Regression, snapshot: Snapshot) -> Line:
    spec, m = problem.spec, len(problem.rows.y)
    mean_loss = max(snapshot.cost - snapshot.penalty, 0)
    halves = spec.half or spec.uses_log_loss
    if spec.uses_log_loss:
        symbols, numbers = "{1|m} Σ L", f"{{{shown(m * mean_loss)}|{m}}}"
    elif spec.half:
        symbols, numbers = "{1|2m} Σ (f − y)²", f"{{{shown(2 * m * mean_loss)}|2 × {m}}}"
    else:
        symbols, numbers = "{1|m} Σ (f − y)²", f"{{{shown(m * mean_loss)}|{m}}}"
    if spec.l2:
        symbols += f" + {{λ|{'2m' if halves else 'm'}}} Σ w²"
        numbers += f" + {shown(snapshot.penalty)}"
    return Line(f"J = {symbols} = {numbers} = {shown(snapshot.cost)}")


def _derivative(problem: Regression, snapshot: Snapshot, index: int) -> Line:
    spec, mistake, name = problem.spec, snapshot.trace.run.mistake, problem.names[index]
    if name == "b" and mistake == "frozen-b":
        return Line(_("∂J/∂b is never used."), "wrong")
    times = (1 if spec.half or spec.uses_log_loss else 2) * _mistaken_multiple(mistake, name)
    count = 1 if mistake == "no-average" else rows_in_step(problem, snapshot)
    sign = _sign(snapshot)
    total = sign * rows_gradient(problem, snapshot)[index] * count / times

    error = {"no-sigmoid": "(z − y)", "wrong-log-loss": "(f − 1)"}.get(mistake or "", "(f − y)")
    if mistake == "sequential" and name == "b":
        error = "(f′ − y)"
    if spec.model == "logistic" and spec.loss == "squared":
        error += " f (1 − f)"
    term = "" if name == "b" else " " + numbered("x", len(problem.term_names))[index]
    divisor = "m" if snapshot.batch is None else "B"
    multiple = "" if times == 1 else f"{shown(times)} × "
    if mistake == "no-average":
        symbols, numbers = f"{multiple}Σ {error}{term}", f"{multiple}{factor(total)}"
    else:
        symbols = f"{{{shown(times)}|{divisor}}} Σ {error}{term}"
        numbers = f"{{{multiple}{factor(total) if multiple else shown(total)}|{count}}}"
    if spec.l2 and name != "b":
        symbols += f" + {multiple}{{λ{' ' + divisor if mistake == 'no-average' else ''}|m}} {name}"
        numbers += f" + {factor(sign * penalty_gradient(problem, snapshot)[index])}"
    return Line(f"{_slope(name)} = {symbols} = {numbers} = {shown(sign * snapshot.gradient[index])}")


def _target(snapshot: Snapshot, name: str) -> str:
    is_direct = len(snapshot.theta) == 1 or snapshot.trace.run.mistake == "sequential"
    return f"{name} ←" if is_direct else f"tmp_{name} ="


def _new_value(snapshot: Snapshot, index: int) -> str:
    """It starts from the parameter as shown, so that the line adds up where that reads 0."""
    return shown(snapshot.next_state[0, index] + (parameter(snapshot, index) - snapshot.theta[index]))


def _update(snapshot: Snapshot, index: int) -> list[Line]:
    run, name = snapshot.trace.run, snapshot.trace.problem.names[index]
    if name == "b" and run.mistake == "frozen-b":
        return []
    sign = _sign(snapshot)
    minus = "−" if sign > 0 else "+"
    slope, before, after = (
        sign * snapshot.gradient[index],
        snapshot.trace.states[snapshot.step],
        snapshot.next_state,
    )
    lines: list[Line] = []
    match run.optimizer:
        case "plain":
            symbol, number = _slope(name), factor(slope)
        case "momentum":
            old, new = sign * before[1, index], sign * after[1, index]
            numbers = f"{MOMENTUM} × {factor(old)} + {factor(slope)}"
            lines.append(Line(f"v ← β v + {_slope(name)} = {numbers} = {shown(new)}"))
            symbol, number = "v", factor(new)
        case "adam":
            lines, symbol, number = _adam(snapshot, index, sign)
    numbers = f"{shown(parameter(snapshot, index))} {minus} {shown(snapshot.alpha)} × {number}"
    update = (
        f"{_target(snapshot, name)} {name} {minus} α {symbol} = {numbers} = {_new_value(snapshot, index)}"
    )
    return [*lines, Line(update, "result" if "←" in update else "formula")]


def _adam(snapshot: Snapshot, index: int, sign: int) -> tuple[list[Line], str, str]:
    """Its averages, then what α multiplies, in symbols and in numbers."""
    step, slope = snapshot.step + 1, factor(sign * snapshot.gradient[index])
    symbol = _slope(snapshot.trace.problem.names[index])
    (_theta, old_v, old_s), (_next, v, s) = snapshot.trace.states[snapshot.step], snapshot.next_state
    mean, square = (float(part[index]) for part in without_bias(sign * v, s, step))
    new_v = f"{ADAM_BETA1} × {factor(sign * old_v[index])} + {shown(1 - ADAM_BETA1)} × {slope}"
    new_s = f"{ADAM_BETA2} × {factor(old_s[index])} + {shown(1 - ADAM_BETA2)} × {slope}²"
    lines = [
        Line(f"v ← β₁ v + (1 − β₁) {symbol} = {new_v} = {shown(sign * v[index])}"),
        Line(f"s ← β₂ s + (1 − β₂) ({symbol})² = {new_s} = {shown(s[index])}"),
        Line(f"V = v / (1 − β₁^[{step}]) = {shown(mean)},   S = s / (1 − β₂^[{step}]) = {shown(square)}"),
    ]
    return lines, "{V|√S + ε}", f"{{{shown(mean)}|{shown(math.sqrt(square))} + 1e−8}}"


def _assignments(snapshot: Snapshot, chosen: list[int]) -> list[Line]:
    names, mistake = snapshot.trace.problem.names, snapshot.trace.run.mistake
    if mistake == "sequential":
        return [Line(_("f′ is computed with the new w, before b has moved."), "wrong")]
    if len(names) == 1:
        return []
    moved = [i for i in chosen if not (names[i] == "b" and mistake == "frozen-b")]
    return [
        Line(
            ",     ".join(f"{names[i]} ← tmp_{names[i]} = {_new_value(snapshot, i)}" for i in moved), "result"
        )
    ]


def _footnotes(snapshot: Snapshot) -> list[Line]:
    problem, notes = snapshot.trace.problem, []
    if snapshot.batch is not None:
        notes.append(
            _("The derivatives sum over this step’s batch of B = {count} rows.").format(
                count=len(snapshot.batch)
            )
        )
    if isinstance(problem, Regression):
        if problem.spec.uses_log_loss:
            notes.append("L = −y ln f − (1 − y) ln(1 − f),  f = sigmoid(z)")
        if len(problem.names) > 2:
            notes.append(_("The other parameters move in the same way, at the same time."))
        if problem.spec.scaled:
            notes.append(_("These are the scaled x, w and b. The fit’s equation has the data’s own units."))
    return [Line(note, "note") for note in notes]
