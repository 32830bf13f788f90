"""What must be kept of a game to play it again: the moves that Python agents chose.

The compiled agents' moves follow from their seeds, so a game between them needs no script.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from touchline.agents.game_agents import with_heuristic
from touchline.agents.running import drivers
from touchline.agents.running.drivers import Player
from touchline.agents.running.runner import Runner
from touchline.envs.core.aec import GameEnv
from touchline.envs.core.game import AnyGame, copy_of


def action_dtype(game: AnyGame) -> np.dtype[Any]:
    return np.dtype(("<f4", (len(game.vector),)) if game.vector else "<u2")


class Script(NamedTuple):
    lengths: NDArray[Any]
    """How many of the actions belong to each game."""
    actions: NDArray[Any]
    """Game after game."""

    @classmethod
    def of(cls, runner: Runner) -> Self:
        """From the `log` of games that were dealt once."""
        nothing = np.empty(0, dtype=np.int64), np.empty(0, dtype=action_dtype(runner.game))
        rows, actions = map(np.concatenate, zip(nothing, *runner.log or (), strict=True))
        lengths = np.bincount(rows, minlength=len(runner.arrays.states))
        return cls(lengths, actions[np.argsort(rows, kind="stable")])

    def of_game(self, row: int) -> NDArray[Any]:
        start = int(self.lengths[:row].sum())
        return self.actions[start : start + self.lengths[row]].copy()


def all_actions(runner: Runner, seed: int, script: NDArray[Any]) -> list[Any]:
    """Every action of the one game that `runner` was dealt, until it or the script ends."""
    game, arrays, scripted = runner.game, runner.arrays, iter(script)
    choose, row = with_heuristic(game, drivers.choose), np.zeros(1, dtype=np.int64)
    env, actions = GameEnv(game), []
    env.reset(seed=seed)
    while not env.over:
        seat = env.possible_agents.index(env.agent_selection)
        player = int(arrays.players[arrays.seating[0, seat]])
        if player != Player.PYTHON:
            seeds = runner.draw_seeds(row, row + seat)
            choose(copy_of(env.records), player, seeds, arrays.actions, arrays.vectors)
            action = arrays.vectors[0].copy() if game.vector else int(arrays.actions[0])
        elif (action := next(scripted, None)) is None:
            break
        actions.append(action)
        env.step(action)
    return actions
