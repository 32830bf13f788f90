"""Who was ahead on the way, by the running score and by the heuristic's estimate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import agents_of, with_heuristic
from touchline.agents.running import heuristic
from touchline.arena.decisions import Decisions
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.game import AnyGame
from touchline.envs.core.records import take

STAGES = (0.1, 0.25, 0.5, 0.75, 0.9)
"""The shares of a game's decisions after which its leader is noted."""
MEASURES = ("score", "estimate")
LEVEL = -1
"""In place of a leader."""
_ROUNDING = 1e-6


def estimate_each(states: Array, estimates: Array) -> None:
    for index in range(len(states)):
        for side in range(estimates.shape[1]):
            estimates[index, side] = heuristic.estimate(states[index], side)


def _sole_leader(standings: NDArray[Any]) -> NDArray[Any]:
    ahead = standings >= standings.max(axis=-1, keepdims=True) - _ROUNDING
    return np.where(ahead.sum(axis=-1) == 1, ahead.argmax(axis=-1), LEVEL)


def leaders(game: AnyGame, decisions: Decisions) -> NDArray[np.int8]:
    """(games, measures, stages): the side that leads alone. The rewards must be the score's."""
    sides, played = game.config.sides, decisions.lengths > 0
    starts = decisions.starts[played, None]
    rows = starts + (decisions.lengths[played, None] * STAGES).astype(np.int64)
    paid = decisions.rewards[:, :sides]
    before, estimates = np.cumsum(paid, axis=0) - paid, np.zeros((rows.size, sides))
    if hasattr(agents_of(game).heuristic, "estimate"):
        with_heuristic(game, estimate_each)(take(decisions.states, rows.reshape(-1)), estimates)
    standings = [before[rows] - before[starts], estimates.reshape(*rows.shape, sides)]
    found = np.full((len(played), len(MEASURES), len(STAGES)), LEVEL, dtype=np.int8)
    found[played] = _sole_leader(np.stack(standings, axis=1))
    return found
