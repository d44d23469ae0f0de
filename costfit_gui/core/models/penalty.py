"""This module defines the penalty that is added to the mean loss, to keep the weights small."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costfit_gui.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Penalty:
    """This is the L2 penalty ½ Σ strength·θ². It is false if it adds nothing."""

    strengths: Floats
    """Each parameter's strength is λ/m, or 0 if it is not penalised, as b is not."""
    basis: Floats | None = None
    """This matrix turns θ into the penalised parameters, if θ is in other coordinates than theirs."""

    @classmethod
    def none(cls, parameter_count: int) -> "Penalty":
        return cls(np.zeros(parameter_count))

    @cached_property
    def _is_active(self) -> bool:
        return bool(self.strengths.any())

    def __bool__(self) -> bool:
        return self._is_active

    def values(self, thetas: Floats) -> Floats:
        """Returns the penalty for one θ, or for each row of several."""
        return (thetas if self.basis is None else thetas @ self.basis.T) ** 2 @ self.strengths / 2

    def gradient(self, theta: Floats) -> Floats:
        if self.basis is None:
            return self.strengths * theta
        return (self.strengths * (theta @ self.basis.T)) @ self.basis

    @property
    def hessian_factor(self) -> Floats:
        """This is a matrix R such that RᵀR is the penalty's Hessian."""
        roots = self.strengths**0.5
        return np.diag(roots) if self.basis is None else roots[:, None] * self.basis

    def times(self, factor: float) -> "Penalty":
        return Penalty(self.strengths * factor, self.basis)

    def plus_ridge(self, strength: float) -> "Penalty":
        """Returns this penalty plus an L2 penalty of the given strength on every part of θ."""
        factor = self.hessian_factor
        rows = np.vstack([factor, strength**0.5 * np.eye(factor.shape[1])])
        return Penalty(np.ones(len(rows)), rows)
