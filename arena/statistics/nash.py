"""The mixture of agents that no single agent beats."""

import numpy as np
from numpy.typing import NDArray
from scipy import optimize

_TOLERANCE = 1e-7
_DIGITS = 12  # a smaller margin is the rounding of a tie


def equilibrium(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """The most even equilibrium, where `scores[i, j]` is what i scores against j."""
    payoffs, count = (scores - scores.T).round(_DIGITS), len(scores)
    # Only the direction of a row matters, and a solver would take a tiny margin for none.
    payoffs = payoffs / np.maximum(np.abs(payoffs).max(axis=1, keepdims=True), 1e-300)
    zeros, ones = np.zeros(count), np.ones((1, count))
    corner = optimize.linprog(zeros, A_ub=payoffs, b_ub=zeros, A_eq=ones, b_eq=[1.0]).x
    even = optimize.minimize(
        lambda shares: (shares @ shares, 2 * shares),
        corner,
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(0, 1),
        constraints=[
            optimize.LinearConstraint(payoffs, ub=_TOLERANCE / 100),
            optimize.LinearConstraint(ones, 1, 1),
        ],
        options={"ftol": 1e-12},
    ).x
    holds = (payoffs @ even).max() <= _TOLERANCE and abs(even.sum() - 1) <= _TOLERANCE
    return np.asarray(np.maximum(even if holds else corner, 0))
