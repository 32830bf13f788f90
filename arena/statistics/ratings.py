"""Ratings by Luce's choice model, which for two sides is Bradley and Terry's.

A side wins with a chance in proportion to 10 ** (rating / 400), where a partnership's rating is the
mean of its two.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize, sparse

from touchline.arena.statistics.results import PairingResults

Floats = NDArray[np.float64]
ELO = 400 / math.log(10)
RESAMPLES = 1000
_FIXED_SHARE = 0.1
"""Of the virtual deals' weight. It is never resampled, so that an interval's ends are finite."""
_NUMBERS_AT_ONCE = 500_000


class Ratings(NamedTuple):
    rating: Floats
    low: Floats
    high: Floats
    first: Floats
    """The share of the resamples in which the agent is rated highest."""


class _Likelihood:
    """Points are (sides, pairings, fits), and strengths (agents, fits) in natural units."""

    def __init__(self, pairings: Sequence[PairingResults], agents: int) -> None:
        self.shape = len(pairings[0].teams), len(pairings)
        teams = self._teams = np.array([pairing.teams for pairing in pairings]).transpose(1, 0, 2)
        rows = np.arange(teams.size) // teams.shape[2]
        shares = np.full(teams.size, 1 / teams.shape[2])
        self.members = sparse.csr_array((shares, (rows, teams.ravel())), (rows[-1] + 1, agents))
        self._teams_of = self.members.T.tocsr()

    def log_chances(self, strengths: Floats) -> Floats:
        sides = (self.members @ strengths).reshape(*self.shape, -1)
        sides -= sides.max(axis=0)
        return np.asarray(sides - np.log(np.exp(sides).sum(axis=0)))

    def loss(self, strengths: Floats, points: Floats, base: Any = 0.0) -> tuple[float, Floats]:
        """With its gradient. The mean strength, which no result fixes, is drawn to 0."""
        logs, total = self.log_chances(strengths), strengths.sum(axis=0)
        surplus = np.exp(logs) * points.sum(axis=0) - points
        gradient = self._teams_of @ surplus.reshape(-1, strengths.shape[1]) + total
        return float((points * (base - logs)).sum() + total @ total / 2), gradient

    def curvature(self, strengths: Floats, points: Floats) -> Floats:
        """The Hessian of one fit."""
        chances, games = np.exp(self.log_chances(strengths))[..., 0], points.sum(axis=0)[:, 0]
        between = games * chances[:, None] * (np.eye(len(chances))[..., None] - chances)
        hessian, places = np.zeros((len(strengths),) * 2), self._teams.transpose(2, 0, 1)
        for one, other in itertools.product(places, repeat=2):
            np.add.at(hessian, (one[:, None], other), between / len(places) ** 2)
        return np.asarray(hessian + 1 + 1e-9 * np.eye(len(strengths)))

    def fit(self, points: Floats) -> Floats:
        def loss(strengths: Floats) -> tuple[float, Floats]:
            value, gradient = self.loss(strengths[:, None], points)
            return value, gradient[:, 0]

        # For a step that ends exactly on its radius, SciPy computes 0 / 0 and then discards it.
        with np.errstate(invalid="ignore"):
            found = optimize.minimize(
                loss,
                np.zeros(self.members.shape[1]),
                jac=True,
                hess=lambda strengths: self.curvature(strengths[:, None], points),
                method="trust-exact",
                options={"gtol": 1e-7},
            )
        return np.asarray(found.x[:, None])

    def refit(self, points: Floats, start: Floats, basis: Floats) -> Floats:
        """Many fits near `start` as one problem, in a `basis` that makes it nearly round."""
        base = self.log_chances(start)  # keeps the loss small enough to show its last changes

        def strengths(steps: Floats) -> Floats:
            return start + basis @ steps.reshape(len(start), -1)

        def loss(steps: Floats) -> tuple[float, Floats]:
            value, gradient = self.loss(strengths(steps), points, base)
            return value, (basis.T @ gradient).ravel()

        zeros, options = np.zeros(len(start) * points.shape[2]), {"gtol": 1e-3, "ftol": 0}
        found = optimize.minimize(loss, zeros, jac=True, method="L-BFGS-B", options=options)
        return strengths(found.x)


def _deals(pairings: Sequence[PairingResults]) -> tuple[Any, Floats, Floats]:
    """A matrix from kinds of deal to points, and each kind's resampled and fixed weight.

    Every agent gets about one virtual deal, spread over its pairings, that each side wins in turn.
    """
    sides = len(pairings[0].teams)
    seen = Counter(agent for pairing in pairings for agent in pairing.agents())
    points, resampled, fixed, places = [], [], [], []
    for number, pairing in enumerate(pairings):
        virtual = np.full(sides, 1 / (sides * min(seen[agent] for agent in pairing.agents())))
        points += [pairing.points, pairing.games.max() * np.eye(sides)]
        resampled += [pairing.repeats, (1 - _FIXED_SHARE) * virtual]
        fixed += [np.zeros(len(pairing.repeats)), _FIXED_SHARE * virtual]
        places.append(
            np.tile(number + len(pairings) * np.arange(sides), len(pairing.repeats) + sides)
        )
    values = np.concatenate(points).ravel()
    matrix = sparse.csr_array((values, (np.concatenate(places), np.arange(len(values)) // sides)))
    return matrix, np.concatenate(resampled), np.concatenate(fixed)


def rate(
    pairings: Sequence[PairingResults],
    agents: int,
    seed: int,
    anchor: int | None = None,
    resamples: int = RESAMPLES,
) -> Ratings:
    """Elo ratings with 95% Bayesian bootstrap intervals; the mean, or else the `anchor`, is 0."""
    model, (to_points, resampled, fixed) = _Likelihood(pairings, agents), _deals(pairings)

    def points(weights: Floats) -> Floats:
        return np.asarray(to_points @ (weights + fixed[:, None])).reshape(*model.shape, -1)

    observed = points(resampled[:, None])
    fits = [model.fit(observed)]
    basis = linalg.inv(linalg.cholesky(model.curvature(fits[0], observed)))
    rng, at_once = np.random.default_rng(seed), max(1, _NUMBERS_AT_ONCE // len(resampled))
    for done in range(0, resamples, at_once):
        # Each deal gets an exponential weight, so the deals of one kind get a gamma's together.
        weights = rng.gamma(resampled, size=(min(at_once, resamples - done), len(resampled)))
        fits.append(model.refit(points(weights.T), fits[0], basis))
    elo = ELO * np.hstack(fits)
    elo -= elo.mean(axis=0) if anchor is None else elo[anchor]
    rating, others = elo[:, 0], elo[:, 1:]
    low, high = np.quantile(others, [0.025, 0.975], axis=1)
    first = np.bincount(others.argmax(axis=0), minlength=agents) / resamples
    return Ratings(rating, np.minimum(low, rating), np.maximum(high, rating), first)
