"""A policy's turn in a `Runner`'s games, from the views to the moves, in one compiled call."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from touchline.agents.drivers import RunnerArrays
from touchline.agents.network import feature_sets, inference
from touchline.agents.network.inference import MoveScorer, Workspace
from touchline.agents.policy import PolicyAgent
from touchline.envs.core.compiled import bits, rng, rules
from touchline.envs.core.compiled.cache import bound_once
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import clear, prefetch
from touchline.envs.core.game import AnyGame


class Seated(NamedTuple):
    """A policy, and the room that it works in."""

    network: MoveScorer
    temperature: float
    space: Workspace
    blank: Array
    observation: Array
    legal: Array


def take_turn(arrays: RunnerArrays, agent: int, policy: Seated, rows: Array) -> int:
    """Queue a move in each game that waits for `agent`. Lists them in `rows`; returns how many."""
    games, network, space = 0, policy.network, policy.space
    for row in range(len(arrays.waiting)):
        rows[games] = row
        games += arrays.waiting[row] == agent
    for index in range(games):
        prefetch(arrays.states[rows[min(index + 1, games - 1)]])
        row, count = rows[index], 0
        state = arrays.states[row]
        rules.observe(state, state.seat, policy.observation)
        for place in range(len(state.legal)):
            word = state.legal[place]
            while word:
                policy.legal[count], word = (
                    64 * place + bits.lowest(word),
                    bits.without_lowest(word),
                )
                count += 1
        legal, moves = policy.legal[:count], space.moves[:count]
        clear(space.seen)
        clear(moves)
        feature_sets.write(policy.blank[0], policy.observation, legal, space.seen, moves)
        inference.evaluate(network, space, count, False)
        logits = space.numbers[inference.first_logit(network) :][:count]
        seed = rng.next_word(arrays.streams[row, state.seat])
        arrays.actions[row] = legal[inference.pick(logits, policy.temperature, seed, space.sums)]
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
        read, network = agent.policy.read, agent.policy.network
        seated = Seated(
            network,
            float(agent.temperature),
            network.workspace(),
            read.blank(),
            np.empty(read.game.layout.size(read.game.seats), read.game.layout.dtype),
            np.empty(network.most_moves, np.int64),
        )
        self._rows = np.empty(len(arrays.states), np.int64)
        self._arguments = arrays, number, seated, self._rows
        self._take_turn = bound_once(read.compiled(take_turn), *self._arguments)

    def __call__(self) -> NDArray[np.int64]:
        """The rows in which it moved, until the next call."""
        return self._rows[: self._take_turn(*self._arguments)]
