"""Small programs as students write them, with the truth about each part. They share no code with the app.

A program is one way to compute J, one way to update, and one way to print. None of the faults has a name in
the app.
"""

from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np


def log_loss(f, y):
    return -y * np.log(f) - (1 - y) * np.log(1 - f)


# Each takes the state `s`: x, y, m, w, b, the predictions f, the errors e, and the J before.
RIGHT_COSTS = {
    "linear": {
        "half mean": lambda s: np.mean(s.e**2) / 2,
        "mean squared error": lambda s: np.mean(s.e**2),
        "root mean squared error": lambda s: np.mean(s.e**2) ** 0.5,
        "single precision": lambda s: float(np.mean(s.e.astype(np.float32) ** 2) / 2),
    },
    "logistic": {
        "log loss": lambda s: log_loss(s.f, s.y).mean(),
        "a small number in the logarithm": lambda s: (
            -np.mean(s.y * np.log(s.f + 1e-5) + (1 - s.y) * np.log(1 - s.f + 1e-5))
        ),
    },
}
WRONG_COSTS = {
    "linear": {
        "squares the sum": lambda s: s.e.sum() ** 2 / (2 * s.m),
        "doubles in place of squaring": lambda s: np.sum(s.e * 2) / (2 * s.m),
        "returns inside the loop": lambda s: s.e[0] ** 2 / (2 * s.m),
        "predicts without b": lambda s: np.mean((s.e - s.b) ** 2) / 2,
        "squares only y": lambda s: np.mean(s.f - s.y**2) / 2,
        "adds y": lambda s: np.mean((s.f + s.y) ** 2) / 2,
        "divides by m − 1": lambda s: np.sum(s.e**2) / (2 * (s.m - 1)),
        "never resets its sum": lambda s: s.before + np.mean(s.e**2) / 2,
        "takes the norm unsquared": lambda s: np.linalg.norm(s.e) / (2 * s.m),
    },
    "logistic": {
        "has only the rows with y = 1": lambda s: -np.mean(s.y * np.log(s.f)),
        "swaps the classes": lambda s: log_loss(s.f, 1 - s.y).mean(),
        "misplaces a bracket": lambda s: np.mean(-s.y * np.log(s.f) + (1 - s.y) * np.log(1 - s.f)),
        "has 1 − ln f": lambda s: -np.mean(s.y * np.log(s.f) + (1 - s.y) * (1 - np.log(s.f))),
    },
}


def slopes(s, errors=None):
    errors = s.e if errors is None else errors
    return np.append(s.x @ errors, errors.sum()) / s.m


# Each gives what α is multiplied by. The state also has the step k, and what this gave last time.
RIGHT_UPDATES = {
    "plain": slopes,
    "gradient of the mean squared error": lambda s: 2 * slopes(s),
    "single precision": lambda s: slopes(s).astype(np.float32),
    "rounds by hand": lambda s: slopes(s).round(3),
    "α decays": lambda s: slopes(s) / (1 + 0.1 * s.k),
    "α is halved every fourth step": lambda s: slopes(s) / 2 ** (s.k // 4),
    "momentum": lambda s: 0.8 * s.last + slopes(s),
    "a penalty that only the program has": lambda s: slopes(s) + np.append(2 * s.w / s.m, 0),
    "no intercept": lambda s: slopes(s) * np.append(np.ones(len(s.w)), 0),
}
WRONG_UPDATES = {
    "swaps the two slopes": lambda s: slopes(s)[::-1],
    "has x in the slope of b": lambda s: np.append(slopes(s)[:-1], slopes(s)[0]),
    "takes absolute errors": lambda s: -slopes(s, np.abs(s.e)),
    "squares the errors": lambda s: slopes(s, s.e * np.abs(s.e) / 4),
    "multiplies the two means": lambda s: np.append(s.x.mean(axis=1), 1) * s.e.mean(),
    "multiplies by y in place of x": lambda s: np.append(np.full(len(s.w), s.e @ s.y / s.m), s.e.mean()),
    "uses half the rows": lambda s: slopes(s, s.e * (np.arange(s.m) % 2)),
    "sums in whole numbers": lambda s: np.trunc(slopes(s) * s.m) / s.m,
    "overwrites its sum": lambda s: slopes(s, s.e * (np.arange(s.m) == s.m - 1)),
    "takes the sign": lambda s: np.sign(slopes(s)),
    "averages only the slope of w": lambda s: slopes(s) * np.append(np.ones(len(s.w)), s.m),
    "divides by m twice": lambda s: slopes(s) / s.m,
    "triples the slopes": lambda s: 3 * slopes(s),
}
ONLY_SCALE_THE_STEPS = ("divides by m twice", "triples the slopes")
RECORDINGS = ("after", "before", "J before", "J after", "one array", "one array of weights")
"""Whether a row is from before or after its update, or else the history holds an array changed in place."""


@dataclass(frozen=True)
class Program:
    model: str
    cost: str
    update: str
    x: np.ndarray = field(repr=False)
    y: np.ndarray = field(repr=False)
    alpha: float
    recording: str = "after"
    columns: str = "J,w,b"
    every: int = 1
    first_label: int | None = 1
    units: str = "as given"
    start: np.ndarray | None = None
    rows: int = 12
    form: str = ".6f"

    @property
    def text(self):
        start = np.zeros(len(self.x) + 1) if self.start is None else self.start
        with np.errstate(all="ignore"):
            return _printed(self, _descend(self, self.x, self.y, start, self.rows * self.every), self.form)

    @property
    def has_right_cost(self):
        return self.cost in RIGHT_COSTS[self.model]

    @property
    def has_right_update(self):
        return self.update in RIGHT_UPDATES


def random_program(seed):
    """A third are right, a third are wrong in J only, and a third in the update only."""
    random = np.random.default_rng(seed)

    def pick(options, usual=0.0):
        options = list(options)
        return options[0 if random.random() < usual else random.integers(len(options))]

    model, inputs, m = pick(["linear", "logistic"], 0.4), pick([1, 2], 0.6), int(random.integers(6, 30))
    x = random.uniform(-1, 4, (inputs, m)).round(2)
    z = random.uniform(0.5, 2, inputs) @ x + random.normal(size=m)
    y = (z + 1.5).round(2) if model == "linear" else 1.0 * (z + random.normal(size=m) > np.median(z))
    y[:2] = y[:2] if model == "linear" else (0, 1)
    cost = pick(WRONG_COSTS[model]) if seed % 3 == 1 else pick(RIGHT_COSTS[model], 0.5)
    update = pick(WRONG_UPDATES) if seed % 3 == 2 else pick(RIGHT_UPDATES, 0.4)
    if update == "gradient of the mean squared error":
        update = update if model == "linear" else "plain"
        cost = "mean squared error" if cost in RIGHT_COSTS["linear"] else cost
    columns = pick(["J,w,b", "J,w", "J"] + ["w,b"] * (seed % 3 != 1), 0.6)
    if update == "no intercept":
        columns = "J,w"
    recording, every, first_label = pick(RECORDINGS, 0.3), pick([1, 3, 10], 0.6), pick([1, 0, None])
    has_random_start = update != "no intercept" and random.random() < 0.25
    units = pick(["as given", "z-scores", "x / 3"], 0.6)
    alpha = pick([0.005, 0.01, 0.02, 0.05]) * (1 if model == "linear" else 4)
    start = random.normal(size=inputs + 1) * has_random_start
    rows, form = pick([6, 12, 25]), pick([".6f", ".4f", ".5g", ""])
    return Program(
        model, cost, update, x, y, alpha, recording, columns, every, first_label, units, start, rows, form
    )


def _descend(how, x, y, theta, steps):
    """A row (J, w₁, …, b) for the start and for each update."""
    z_scores = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    s = SimpleNamespace(y=y, m=len(y), before=0, last=0)
    s.x = {"as given": x, "z-scores": z_scores, "x / 3": x / 3}[how.units]
    rows = []
    for s.k in range(steps + 1):
        s.w, s.b = theta[:-1], theta[-1]
        z = s.w @ s.x + s.b
        s.f = z if how.model == "linear" else 1 / (1 + np.exp(-z))
        s.e = s.f - y
        s.before = (RIGHT_COSTS[how.model] | WRONG_COSTS[how.model])[how.cost](s)
        rows.append([s.before, *theta])
        s.last = (RIGHT_UPDATES | WRONG_UPDATES)[how.update](s)
        theta = theta - how.alpha * s.last
    return np.array(rows)


def _printed(how, rows, form):
    before, after = rows[:-1], rows[1:]
    costs = (before if how.recording in ("before", "J before") else after)[:, 0]
    thetas = (before if how.recording in ("before", "J after") else after)[:, 1:].copy()
    if how.recording.startswith("one array"):
        aliased = slice(None if how.recording == "one array" else -1)
        thetas[:, aliased] = thetas[-1, aliased]
    names = ["J", *(f"w{each + 1}" for each in range(thetas.shape[1] - 1)), "b"]
    lines = []
    for step in range(0, len(costs), how.every):
        cells = [] if how.first_label is None else [f"step {step + how.first_label}:"]
        for name, value in zip(names, [costs[step], *thetas[step]], strict=True):
            cells += [f"{name} = {value:{form}}"] * (name[0] in how.columns)
        lines.append(" ".join(cells))
    return "\n".join(lines)
