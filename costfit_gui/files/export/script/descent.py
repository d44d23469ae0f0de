"""The lines of a script that define the model, its cost and its gradient, and that descend."""

from costfit_gui.core.descent.mistakes import Mistake
from costfit_gui.core.descent.trace import Trace
from costfit_gui.core.descent.update import Update
from costfit_gui.core.models.problem import FitData, Regression
from costfit_gui.files.export.script.source import array, comment, has_one_weight, indented, parameter_names
from costfit_gui.words.cells import number_text
from costfit_gui.words.losses import LOSS_WORDS
from costfit_gui.words.mistakes import MISTAKE_WORDS, wrong_label
from costfit_gui.words.models import MODEL_WORDS
from costfit_gui.words.optimizers import OPTIMIZER_WORDS


def functions(problem: Regression, update: Update) -> list[list[str]]:
    data, arguments = problem.data, ", ".join([*parameter_names(problem), "x", "y"])
    model, words = MODEL_WORDS[data.spec.kind], LOSS_WORDS[type(data.loss)]
    z = ("w * x" if has_one_weight(problem) else "x @ w") + " + b" * data.spec.intercept
    parts = {"z": z, "f": model.prediction.format(z=z), "half": " / 2" * (data.loss.scale == 1)}
    cost = [*words.script_losses, "return losses.mean()" + f" + {penalty(data)}" * bool(data.spec.l2)]
    definitions = [
        model.script,
        [f"def cost({arguments}):", *indented(line.format(**parts) for line in cost)],
        [f"def gradient({arguments}):", *indented(_gradient(data, update.mistake, parts)), ""],
    ]
    return [["", *lines] for lines in definitions if lines]


def penalty(data: FitData) -> str:
    """What L2 adds to the mean loss."""
    return f"l2 / {'(2 * m)' if data.loss.scale == 1 else 'm'} * np.sum(w**2)"


def _gradient(data: FitData, mistake: Mistake, parts: dict[str, str]) -> list[str]:
    slopes, twice = LOSS_WORDS[type(data.loss)].script_slopes, "" if data.loss.scale == 1 else "2 * "
    if mistake.log_loss_slopes:
        slopes = MISTAKE_WORDS[mistake.name].script_slopes.format(**parts) + _wrong(mistake)
    lines = [
        f"f = {parts['f']}",
        f"slopes = {twice}({slopes})" if twice else f"slopes = {slopes}",
        "dw = slopes @ x / len(y)" + f" + {twice}l2 / m * w" * bool(data.spec.l2),
        *["db = slopes.mean()"] * data.spec.intercept,
    ]
    times = f"{mistake.times:g} * " * (mistake.times != 1) + "len(y) * " * (not mistake.averages)
    minus = "-" * (mistake.b_times < 0)
    returned = f"return {times}dw" + f", {minus}{times}db" * data.spec.intercept
    return [*lines, returned + (_wrong(mistake) if times or minus else "")]


def _wrong(mistake: Mistake) -> str:
    return "  " + comment(wrong_label(mistake.name))


def settings(trace: Trace, problem: Regression) -> list[str]:
    update, names, spec = trace.update, parameter_names(problem), problem.data.spec
    start, count = trace.thetas[0].tolist(), len(problem.terms.names)
    lines = [f"{_rate(update)} = {update.undecayed_alpha_at(0)!r}", f"steps = {trace.steps}"]
    numbers = {name: value for name, value in {"l2": spec.l2, "decay": trace.run.decay}.items() if value}
    numbers |= vars(problem.data.loss) | vars(update.optimizer)
    lines += [
        f"{name} = {number_text(value)}" for name, value in numbers.items() if not isinstance(value, bool)
    ]
    if update.is_batched:
        lines += [f"batch_size = {trace.run.batch_size}", "batches = -(-m // batch_size)"]
    if has_one_weight(problem):
        lines.append(f"w = {start[0]!r}")
    else:
        lines += array("w", start[:count]) if any(start[:count]) else [f"w = np.zeros({count})"]
    lines += [f"b = {start[-1]!r}"] * spec.intercept
    if memories := update.optimizer.memories:
        lines.append(" = ".join([*(f"{memory}_{name}" for name in names for memory in memories), "0.0"]))
    return lines


def _rate(update: Update) -> str:
    return "first_alpha" if update.run.decay else "alpha"


def loop(trace: Trace, problem: Regression) -> list[str]:
    run, update, names = trace.run, trace.update, parameter_names(problem)
    parameters, mistake, rows = ", ".join(names), update.mistake, "x, y"
    body = [
        f"if step % {10 ** max(0, len(str(trace.steps // 2)) - 1)} == 0:",
        f'    print(f"step {{step}}: J = {{cost({parameters}, x, y):.6g}}")',
    ]
    for step in sorted({each.until_step for each in run.earlier_alphas if 0 < each.until_step < trace.steps}):
        body += [f"if step == {step}:", f"    {_rate(update)} = {update.undecayed_alpha_at(step)!r}"]
    body += ["alpha = first_alpha / (1 + decay * step)"] * bool(run.decay)
    if update.is_batched:
        rows = "x[rows], y[rows]"
        body += [
            "epoch, batch = divmod(step, batches)",
            "if batch == 0:",
            f"    order = np.random.default_rng([{run.seed}, epoch]).permutation(m)",
            "rows = order[batch * batch_size : (batch + 1) * batch_size]",
        ]
    gradient = f"{', '.join('d' + name for name in names)} = gradient({parameters}, {rows})"
    body += [gradient, *_update("w", update), *([gradient + _wrong(mistake)] if mistake.turns else [])]
    if "b" in names:
        body += _update("b", update) if mistake.b_times else [_wrong(mistake).strip()]
    return ["for step in range(steps):", *indented(body)]


def _update(name: str, update: Update) -> list[str]:
    words, mistake = OPTIMIZER_WORDS[type(update.optimizer)], update.mistake
    sign, remark = ("-", "") if mistake.sign > 0 else ("+", _wrong(mistake))
    lines = [
        line.format(p=name) for line in (*words.script, f"{name} = {name} {sign} alpha * {words.script_move}")
    ]
    return [*lines[:-1], lines[-1] + remark]
