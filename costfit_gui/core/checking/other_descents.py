"""Recognises right kinds of descent that are not the plain one, from the steps between a student's rows."""

from typing import Literal

import numpy as np

from costfit_gui.core.arrays import Floats
from costfit_gui.core.tolerances import TINY

OtherDescent = Literal["changing-alpha", "momentum", "penalty"]
FEWEST_NUMBERS = 4
LARGEST_MOMENTUM = 0.995
"""A momentum above this is taken for a mistake, since a momentum of 1 is a sum that is never reset."""


def other_descent(
    moves: Floats, slack: Floats, downhill: Floats, downhill_slack: Floats, weights: Floats
) -> OtherDescent | None:
    """Return the kind of descent that gives these moves, or None. Each array is (steps, parameters).

    `downhill` is minus the gradient where the step began. `weights` are the parameters there, with b as 0.
    """

    def second_coefficient(term: Floats, term_slack: Floats) -> float:
        """Return c such that every move is α·downhill + c·term with α > 0, or NaN unless it takes both."""
        known = np.isfinite(moves + slack + downhill + downhill_slack + term + term_slack)
        if known.sum() < FEWEST_NUMBERS:
            return np.nan
        terms = np.column_stack([downhill[known], term[known]])
        slacks = np.column_stack([downhill_slack[known], term_slack[known]])
        both, *singles = (
            _coefficients(moves[known], slack[known], terms[:, some], slacks[:, some])
            for some in ([0, 1], [0], [1])
        )
        return float(both[1]) if both[0] > 0 and np.isnan(singles).all() else np.nan

    moves = np.where(np.isfinite(downhill), moves, np.nan)  # No step leads to the first row.
    last_moves, last_slack = (np.vstack([np.nan * each[0], each[:-1]]) for each in (moves, slack))
    if 0 < second_coefficient(last_moves, last_slack) < LARGEST_MOMENTUM:
        return "momentum"
    if second_coefficient(weights, slack) < 0:
        return "penalty"
    return "changing-alpha" if _has_changing_alpha(moves, slack, downhill, downhill_slack) else None


def _coefficients(moves: Floats, slack: Floats, terms: Floats, term_slacks: Floats) -> Floats:
    """Return the terms' least-squares coefficients, or NaN if they miss a move by more than its slack."""
    allowed = slack + TINY
    for _round in range(2):  # How far a move may be off depends on the coefficients.
        shares = allowed.min() / allowed
        found = np.linalg.lstsq(terms * shares[:, None], moves * shares)[0]
        allowed = slack + term_slacks @ np.abs(found) + TINY
    return np.where((np.abs(terms @ found - moves) <= allowed).all(), found, np.nan)


def _has_changing_alpha(moves: Floats, slack: Floats, downhill: Floats, downhill_slack: Floats) -> bool:
    """Whether each step goes straight downhill, but no one α gives them all."""
    along, sizes = moves * np.sign(downhill), np.abs(downhill)
    known = np.isfinite(along + slack + downhill_slack) & (sizes > downhill_slack)
    least = np.where(known, (along - slack) / (sizes + downhill_slack), 0).clip(0).max(axis=1)
    most = np.where(known, (along + slack) / (sizes - downhill_slack), np.inf).min(axis=1)
    return bool((least <= most).all() and least.max() > most.min())
