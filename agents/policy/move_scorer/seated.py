"""A policy inside a kernel: from a game's record to its logits, its move or its value."""

from typing import NamedTuple

import numpy as np

from touchline.agents.policy import feature_sets
from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer import inference
from touchline.agents.policy.move_scorer.inference import MoveScorer, Workspace
from touchline.envs.core.compiled import bits, rules
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear


class Seated(NamedTuple):
    """A policy, and the room that it works in. It reads only the view of the seat to act."""

    network: MoveScorer
    temperature: float
    space: Workspace
    blank: Array
    observation: Array
    legal: Array


class CompiledForm(NamedTuple):
    """A policy as a kernel takes it. That kernel must bind `feature_sets.write` to `read.write`."""

    read: Reader
    network: MoveScorer

    def seated(self, temperature: float) -> Seated:
        """With room of its own to work in, so that threads can share the policy."""
        game, network = self.read.game, self.network
        return Seated(
            network,
            float(temperature),
            network.workspace(),
            self.read.blank(),
            np.empty(game.layout.size(game.seats), game.layout.dtype),
            np.empty(network.most_moves, np.int64),
        )


@inline_kernel
def list_legal(state: State, legal: Array) -> int:
    """Write the legal actions in order, and return how many they are."""
    count = 0
    for place in range(len(state.legal)):
        word = state.legal[place]
        while word:
            legal[count], word = 64 * place + bits.lowest(word), bits.without_lowest(word)
            count += 1
    return count


@kernel
def evaluate(policy: Seated, state: State, for_value: bool) -> int:
    """Run the network on the legal moves, or else for its value. Returns how many it scored."""
    space, count = policy.space, 0 if for_value else list_legal(state, policy.legal)
    legal, moves = policy.legal[:count], space.moves[:count]
    rules.observe(state, state.seat, policy.observation)
    clear(space.seen)
    clear(moves)
    feature_sets.write(policy.blank[0], policy.observation, legal, space.seen, moves)
    inference.evaluate(policy.network, space, count, for_value)
    return count


@inline_kernel
def choose(policy: Seated, state: State, seed: Array) -> int:
    count, space = evaluate(policy, state, False), policy.space
    logits = space.numbers[inference.first_logit(policy.network) :][:count]
    return int(policy.legal[inference.pick(logits, policy.temperature, seed, space.sums)])


@inline_kernel
def value(policy: Seated, state: State) -> float:
    evaluate(policy, state, True)
    return inference.value_in(policy.network, policy.space)
