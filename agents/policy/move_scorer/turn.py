"""A policy's turn in a `Runner`'s games, from the views to the moves, in one compiled call."""

import numpy as np
from numpy.typing import NDArray

from touchline.agents.policy import PolicyAgent
from touchline.agents.policy.move_scorer import seated
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.agents.running.drivers import RunnerArrays
from touchline.envs.core.compiled import rng
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import prefetch
from touchline.envs.core.game import AnyGame


def take_turn(arrays: RunnerArrays, agent: int, policy: Seated, rows: Array) -> int:
    """Queue a move in each game that waits for `agent`. Lists them in `rows`; returns how many."""
    games = 0
    for row in range(len(arrays.waiting)):
        rows[games] = row
        games += arrays.waiting[row] == agent
    for index in range(games):
        prefetch(arrays.states[rows[min(index + 1, games - 1)]])
        row = rows[index]
        state = arrays.states[row]
        seed = rng.next_word(arrays.streams[row, state.seat])
        arrays.actions[row] = seated.choose(policy, state, seed)
    return games


def plays_compiled(agent: object, game: AnyGame) -> bool:
    """Any other agent is called with `Views`, and a policy for another table then refuses."""
    if type(agent) is not PolicyAgent or game.vector:
        return False
    own = agent.policy.read.game
    return own.rules is game.rules and own.seats == game.seats and not own.vector


class CompiledTurn:
    """Makes the moves that `agent(views)` would, in the games of `arrays`."""

    def __init__(self, agent: PolicyAgent, number: int, arrays: RunnerArrays) -> None:
        self._rows = np.empty(len(arrays.states), np.int64)
        self._arguments = arrays, number, Seated.of(agent.policy, agent.temperature), self._rows
        self._take_turn = bound_once(agent.policy.read.compiled(take_turn), *self._arguments)

    def __call__(self) -> NDArray[np.int64]:
        """The rows in which it moved, until the next call."""
        return self._rows[: self._take_turn(*self._arguments)]
