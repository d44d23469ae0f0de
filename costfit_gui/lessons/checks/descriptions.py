"""Each named check in plain words: for the editor's lists, and for the student who is stuck."""

from dataclasses import dataclass

from costfit_gui.words.language import N_


@dataclass(frozen=True)
class Description:
    """The title of a named check, and a hint on how to work out its answer."""

    title: str
    method: str = ""
    spoilers: tuple[str, ...] = ()
    """The panels and values that would show the check's answer."""


WORKING = ("step", "rows", "why")
_COST = N_("Work out each row’s loss from its f and y. J is the mean of those losses.")
_SLOPE = N_("Work out f − y for each row. For w, multiply each by its x. Then take the mean.")
_STEP = N_("Take every slope at the old values. Then subtract α times its slope from each parameter.")
_BEST = N_("Let a run converge, and read its last step.")
_PARTS = N_("The expected test error is bias² + variance + σ².")
_SCORE = N_("Open Results, and look in the table of scores, in the column for those rows.")
_RESULT = N_("Open Results, and look in the table of parameters. The number after ± is the standard error.")
_AT_BEST = ("run", "minimum")

NUMBERS = {
    "cost": Description(N_("The cost J at a step"), _COST, ("cost-value", "history", *WORKING)),
    "loss": Description(
        N_("One row’s loss"),
        N_("Work out that row’s f, and put it into the loss with its y."),
        ("loss", "rows"),
    ),
    "slope-w": Description(N_("The slope ∂J/∂w at a step"), _SLOPE, WORKING),
    "slope-b": Description(N_("The slope ∂J/∂b at a step"), _SLOPE, WORKING),
    "slope": Description(N_("The slope in a parameter that you name"), _SLOPE, WORKING),
    "w": Description(N_("w at a step"), _STEP, ("run", "slope", *WORKING)),
    "b": Description(N_("b at a step"), _STEP, ("run", "slope", *WORKING)),
    "parameter": Description(N_("A parameter that you name, at a step"), _STEP, ("run", "slope", *WORKING)),
    "prediction": Description(
        N_("The prediction for an x"),
        N_("Put x into the model, with that step’s parameters."),
        ("score", "loss", "rows"),
    ),
    "likelihood": Description(
        N_("The likelihood at a step"),
        N_("Multiply f for each row with y = 1, and 1 − f for each other row."),
        ("loss", "why"),
    ),
    "best-w": Description(N_("The best w"), _BEST, _AT_BEST),
    "best-b": Description(N_("The best b"), _BEST, _AT_BEST),
    "best-parameter": Description(N_("The best value of a parameter that you name"), _BEST, _AT_BEST),
    "best-cost": Description(N_("The least J"), _BEST, _AT_BEST),
    "alpha-limit": Description(
        N_("The limit for α"),
        N_("The limit is 2 divided by the largest curvature of J."),
        ("limit", "sweep"),
    ),
    "steps": Description(
        N_("The number of steps that the run takes"), N_("Let the run play to its end."), ("run",)
    ),
    "log-odds": Description(
        N_("The log-odds of a probability"), N_("Divide f by 1 − f, and take the natural logarithm.")
    ),
    "log-loss": Description(
        N_("The log loss of one prediction"),
        N_("The loss is −ln f if y = 1, and −ln(1 − f) if y = 0."),
        ("loss",),
    ),
    "estimate": Description(
        N_("A parameter or derived quantity in Results"), _RESULT, ("parameters", *_AT_BEST)
    ),
    "standard-error": Description(N_("Its standard error"), _RESULT, ("parameters",)),
    "training-rmse": Description(N_("The RMSE on the training rows"), _SCORE, ("scores",)),
    "validated-rmse": Description(N_("The cross-validated RMSE"), _SCORE, ("scores",)),
    "test-rmse": Description(N_("The RMSE on the test rows"), _SCORE, ("scores",)),
    "validation-mse": Description(N_("The MSE on the validation rows"), _SCORE, ("scores", "choosing")),
    "training-accuracy": Description(
        N_("The accuracy on the training rows"), _SCORE, ("scores", "confusion")
    ),
    "test-accuracy": Description(N_("The accuracy on the test rows"), _SCORE, ("scores", "confusion")),
    "zero-weights": Description(
        N_("The number of weights that are 0 at the minimum"),
        N_("Count the weights that L1 has brought to exactly 0. Do not count b."),
        ("parameters", "weights", *_AT_BEST),
    ),
    "stopping-step": Description(
        N_("The step with the least validation J"),
        N_("Let the run play to its end, and look for the star on the validation curve."),
        ("history",),
    ),
    "validated-degree": Description(
        N_("The degree with the least validation error"),
        N_("Look for the lowest validation error."),
        ("choosing",),
    ),
    "expectation": Description(
        N_("The expectation of the list"),
        N_("Multiply each value by its probability, and add up."),
        ("expectation",),
    ),
    "bias-squared": Description(N_("bias²"), _PARTS, ("errors",)),
    "variance": Description(N_("variance"), _PARTS, ("errors",)),
    "noise": Description(N_("The irreducible error σ²"), _PARTS, ("errors",)),
    "expected-error": Description(N_("The sum of bias², variance and σ²"), _PARTS, ("errors",)),
    "training-error": Description(N_("The training MSE"), "", ("errors",)),
    "test-error": Description(N_("The test MSE"), _PARTS, ("errors",)),
    "best-degree": Description(N_("The degree with the least test error"), "", ("errors",)),
}
OUTCOMES = {
    "status": Description(N_("How the run ends"), "", ("run", "limit", "sweep")),
    "w-moves": Description(N_("Which way w moves"), "", ("run", "slope", *WORKING)),
    "b-moves": Description(N_("Which way b moves"), "", ("run", "slope", *WORKING)),
    "cost-moves": Description(N_("Which way J moves"), "", ("run",)),
    "fit": Description(N_("Whether the model underfits or overfits"), "", ("errors",)),
}
OUTCOME_CHOICES = {
    "converged": N_("It converges"),
    "unfinished": N_("It does not get there in time"),
    "oscillating": N_("It hops back and forth"),
    "diverged": N_("It diverges"),
    "no_minimum": N_("It finds no minimum"),
    "down": N_("It falls"),
    "stays": N_("It stays"),
    "up": N_("It rises"),
    "underfits": N_("It underfits"),
    "best": N_("It is the best model"),
    "close": N_("It is close to the best model"),
    "overfits": N_("It overfits"),
}
GOALS = {
    "converges": Description(N_("Converge within a number of steps"), "", ("sweep",)),
    "diverges": Description(N_("Make the run diverge")),
    "lower-cost": Description(N_("End at a lower J than this page does")),
    "other-valley": Description(N_("End in another valley")),
    "starts-near-minimum": Description(N_("Bring J near its minimum by hand"), "", ("minimum",)),
    "underfits": Description(N_("Choose a model that underfits"), "", ("verdict",)),
    "overfits": Description(N_("Choose a model that overfits"), "", ("verdict",)),
    "best-model": Description(N_("Choose the best model"), "", ("verdict",)),
    "test-error-below": Description(N_("Bring the test MSE below a number")),
}
