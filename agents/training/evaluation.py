"""A policy's score against a fixed opponent."""

import numpy as np

from touchline.agents.runner import Runner
from touchline.agents.scores import Tally, seat_scores
from touchline.agents.training.plan import Score
from touchline.agents.views import Agent
from touchline.envs.core.game import AnyGame

_DEALS_AT_ONCE = 512


def evaluate(
    game: AnyGame, policy: Agent, name: str, opponent: Agent, games: int, seed: int
) -> Score:
    """The policy plays each side of every deal in turn, and the opponent all the other sides."""
    sides, tally = game.config.sides, Tally()
    for first in range(0, games, _DEALS_AT_ONCE * sides):
        numbers = np.arange(first, min(games, first + _DEALS_AT_ONCE * sides))
        deals, side = np.divmod(numbers, sides)
        runner, start = Runner(game, [policy, opponent], len(numbers)), np.uint64(seed)
        runner.seed(start + deals.astype(np.uint64), luck=start + numbers.astype(np.uint64))
        runner.deal(slice(None), (np.arange(game.seats) % sides != side[:, None]).astype(np.int64))
        runner.run()
        own = seat_scores(game, runner.arrays.states)[numbers - first, side]
        deals -= deals[0]
        tally.add(np.bincount(deals, own).astype(np.float64), np.bincount(deals))
    low, high = tally.interval()
    return Score(opponent=name, games=games, score=tally.score, low=low, high=high)
