"""The lines of a script that define the model, its cost and its gradient, and that descend."""

from costfit_gui.core.descent import ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON, MOMENTUM
from costfit_gui.core.regression import Regression
from costfit_gui.core.spec import ModelSpec, RunSpec
from costfit_gui.core.trace import Trace
from costfit_gui.files.script.source import array, comment, has_one_weight, indented, parameter_names
from costfit_gui.words.cells import number_text
from costfit_gui.words.language import _
from costfit_gui.words.runs import MISTAKE_NAMES


def functions(problem: Regression, run: RunSpec) -> list[list[str]]:
    spec = problem.spec
    arguments = ", ".join([*parameter_names(problem), "x", "y"])
    z = ("w * x" if has_one_weight(problem) else "x @ w") + " + b" * spec.intercept
    f = z if spec.model == "linear" else f"sigmoid({z})"
    sigmoid = [
        "def sigmoid(z):",
        '    with np.errstate(over="ignore"):',
        "        return 1 / (1 + np.exp(-z))",
    ]
    definitions = [
        *[sigmoid] * (spec.model == "logistic"),
        [f"def cost({arguments}):", *indented(_cost(spec, z, f))],
        [f"def gradient({arguments}):", *indented(_gradient(spec, run, z, f))],
    ]
    definitions[-1].append("")
    return [["", *lines] for lines in definitions]


def penalty(spec: ModelSpec) -> str:
    """What L2 adds to the mean loss."""
    return f"l2 / {'(2 * m)' if _is_halved(spec) else 'm'} * np.sum(w**2)"


def _is_halved(spec: ModelSpec) -> bool:
    return spec.half or spec.uses_log_loss


def _cost(spec: ModelSpec, z: str, f: str) -> list[str]:
    if spec.uses_log_loss:
        lines = [
            f"z = {z}",
            comment(_("−y ln f − (1 − y) ln(1 − f), written so that it is exact for any z")),
            "losses = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)",
        ]
    else:
        lines = [f"f = {f}", "losses = (f - y) ** 2" + " / 2" * spec.half]
    return [*lines, "return losses.mean()" + f" + {penalty(spec)}" * bool(spec.l2)]


def _gradient(spec: ModelSpec, run: RunSpec, z: str, f: str) -> list[str]:
    twice = "" if _is_halved(spec) else "2 * "
    if spec.model == "logistic" and not spec.uses_log_loss:
        slopes = f"{twice}(f - y) * f * (1 - f)"
    else:
        slopes = "2 * (f - y)" if twice else "f - y"
    lines = [
        f"f = {z}{_wrong(run)}" if run.mistake == "no-sigmoid" else f"f = {f}",
        f"slopes = f - 1{_wrong(run)}" if run.mistake == "wrong-log-loss" else f"slopes = {slopes}",
        "dw = slopes @ x / len(y)" + f" + {twice}l2 / m * w" * bool(spec.l2),
        *["db = slopes.mean()"] * spec.intercept,
    ]
    returned = ["dw", "db"] if spec.intercept else ["dw"]
    wrong = {
        "b-sign": ["dw", "-db"],
        "double-gradient": [f"2 * {name}" for name in returned],
        "no-average": [f"len(y) * {name}" for name in returned],
    }.get(run.mistake or "")
    return [*lines, f"return {', '.join(wrong or returned)}" + (_wrong(run) if wrong else "")]


def _wrong(run: RunSpec) -> str:
    assert run.mistake
    return "  " + comment(_("WRONG: {mistake}").format(mistake=_(MISTAKE_NAMES[run.mistake])))


def settings(trace: Trace, problem: Regression) -> list[str]:
    run, names = trace.run, parameter_names(problem)
    start, count = trace.thetas[0].tolist(), len(problem.features.terms)
    lines = [f"alpha = {trace.rule.alpha_at(0)!r}", f"steps = {trace.steps}"]
    lines += [f"l2 = {number_text(problem.spec.l2)}"] * bool(problem.spec.l2)
    if trace.rule.is_batched:
        lines += [f"batch_size = {run.batch_size}", "batches = -(-m // batch_size)"]
    if has_one_weight(problem):
        lines.append(f"w = {start[0]!r}")
    else:
        lines += array("w", start[:count]) if any(start[:count]) else [f"w = np.zeros({count})"]
    lines += [f"b = {start[-1]!r}"] * problem.spec.intercept
    memories = {"plain": [], "momentum": ["velocity"], "adam": ["mean", "square"]}[run.optimizer]
    if memories:
        lines.append(" = ".join([*(f"{memory}_{name}" for name in names for memory in memories), "0.0"]))
    return lines


def loop(trace: Trace, problem: Regression) -> list[str]:
    run, rule, names = trace.run, trace.rule, parameter_names(problem)
    parameters = ", ".join(names)
    body = [
        f"if step % {10 ** max(0, len(str(trace.steps // 2)) - 1)} == 0:",
        f'    print(f"step {{step}}: J = {{cost({parameters}, x, y):.6g}}")',
    ]
    for step in sorted({leg.until_step for leg in run.legs if 0 < leg.until_step < trace.steps}):
        body += [f"if step == {step}:", f"    alpha = {rule.alpha_at(step)!r}"]
    rows = "x, y"
    if rule.is_batched:
        rows = "x[rows], y[rows]"
        body += [
            "epoch, batch = divmod(step, batches)",
            "if batch == 0:",
            f"    order = np.random.default_rng([{run.seed}, epoch]).permutation(m)",
            "rows = order[batch * batch_size : (batch + 1) * batch_size]",
        ]
    gradient = f"{', '.join('d' + name for name in names)} = gradient({parameters}, {rows})"
    body += [gradient, *_update("w", run)]
    if run.mistake == "sequential":
        body.append(gradient + _wrong(run))
    if run.mistake == "frozen-b":
        body.append(_wrong(run).strip())
    elif problem.spec.intercept:
        body += _update("b", run)
    return ["for step in range(steps):", *indented(body)]


def _update(name: str, run: RunSpec) -> list[str]:
    lines, move = [], f"d{name}"
    if run.optimizer == "momentum":
        move = f"velocity_{name}"
        lines = [f"{move} = {MOMENTUM} * {move} + d{name}"]
    elif run.optimizer == "adam":
        mean, square, move = (
            f"mean_{name}",
            f"square_{name}",
            f"mean_{name} / (1 - {ADAM_BETA1} ** (step + 1)) / size",
        )
        lines = [
            f"{mean} = {ADAM_BETA1} * {mean} + (1 - {ADAM_BETA1}) * d{name}",
            f"{square} = {ADAM_BETA2} * {square} + (1 - {ADAM_BETA2}) * d{name}**2",
            f"size = np.sqrt({square} / (1 - {ADAM_BETA2} ** (step + 1))) + {ADAM_EPSILON}",
        ]
    if run.mistake == "plus-sign":
        return [*lines, f"{name} = {name} + alpha * {move}{_wrong(run)}"]
    return [*lines, f"{name} = {name} - alpha * {move}"]
