"""Whom the learner meets, how it fares against each, and how often it should meet them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.registry import load_agent
from touchline.agents.training.opponents import baselines
from touchline.agents.training.plan import Plan
from touchline.agents.training.self_play import Opponent, SelfPlay
from touchline.agents.training.settings import SELF
from touchline.agents.training.workers.protocol import Workers
from touchline.envs.core.game import AnyGame

SNAPSHOTS = "snapshots"
_REMEMBERED_GAMES = 500
_LEAST_PRIORITY = 0.02
"""An opponent that is always beaten is still met now and then, in case that has changed."""


def priority(head_to_head: Any, exponent: float) -> Any:
    """An opponent's weight in AlphaStar's prioritized fictitious self-play (PFSP)."""
    return np.maximum((1 - head_to_head) ** exponent, _LEAST_PRIORITY)


class Pool:
    """The plan's opponents; or else the learner itself, the baselines and its own snapshots.

    The snapshots have the first places, which the strongest baseline holds until there are some.
    """

    def __init__(self, game: AnyGame, plan: Plan) -> None:
        run, strongest = plan.recipe.run, baselines(game)[-1]
        usual = [SNAPSHOTS] * run.snapshots + [strongest] * run.heuristics
        places = [*plan.opponents] or usual + ["random_v0"] * run.randoms + [SELF] * run.self_play
        self.snapshots = 0 if plan.opponents else run.snapshots
        self.agents: dict[str, Opponent] = {SELF: SELF, **plan.functions}
        for name in [*places[self.snapshots :], strongest]:
            if name not in self.agents:
                self.agents[name] = load_agent(name, game)
        self.places = [self.agents[strongest]] * self.snapshots
        self.places += [self.agents[name] for name in places[self.snapshots :]]
        self.weights = np.array([*plan.opponents.values()]) if len(plan.opponents) > 1 else None
        self._names = [name for name in dict.fromkeys(places) if name != SELF]
        self._is_named = np.equal.outer(np.array(self._names, object), np.array(places, object))
        self._sides, self._exponent = game.config.sides, run.pfsp
        self._lately = np.zeros((2, len(self._names)))

    def after_round(self, games: SelfPlay, workers: Workers) -> dict[str, float]:
        """Gives the scores in the games that have just ended, and any new shares of the games."""
        own = np.array(games.take_scores()) @ self._is_named.T
        latest = np.reshape(workers.total(*own.flat), own.shape)
        figures = {
            f"pool/{name}": points / played
            for name, played, points in zip(self._names, *latest.tolist(), strict=True)
            if played
        }
        if self._exponent and self.weights is not None:
            self._lately = self._lately * np.exp(-latest[0] / _REMEMBERED_GAMES) + latest
            games.set_weights(weights := self._prioritized(self.weights))
            shares = self._is_named @ weights / weights.sum()
            figures |= {f"pool_share/{k}": v for k, v in zip(self._names, shares, strict=True)}
        return figures

    def _prioritized(self, given: NDArray[np.float64]) -> NDArray[np.float64]:
        """The learner itself keeps its share of the games."""
        (played, points), others = self._lately, self._is_named.any(axis=0)
        won, lost = points + 1, (played - points) / (self._sides - 1) + 1
        weights = given.copy()
        weights[others] *= priority(won / (won + lost), self._exponent)
        weights[others] *= given[others].sum() / weights[others].sum()
        return weights
