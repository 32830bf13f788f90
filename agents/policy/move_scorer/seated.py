"""A policy inside a kernel: from a game's record to its logits, its move or its value."""

from typing import NamedTuple

import numpy as np

from touchline.agents.policy import feature_sets
from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer import evaluation_cache, inference
from touchline.agents.policy.move_scorer.evaluation_cache import EvaluationCache
from touchline.agents.policy.move_scorer.inference import MoveScorer, Workspace
from touchline.envs.core.compiled import bits, rules
from touchline.envs.core.compiled.jit import Array, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy


class Seated(NamedTuple):
    """A policy, and the room that it works in. It reads only the view of the seat to act."""

    network: MoveScorer
    temperature: float
    space: Workspace
    blank: Array
    observation: Array
    legal: Array
    cache: EvaluationCache


class CompiledForm(NamedTuple):
    """A policy as a kernel takes it. That kernel must bind `feature_sets.write` to `read.write`."""

    read: Reader
    network: MoveScorer

    def seated(self, temperature: float) -> Seated:
        """With room of its own to work in, so that threads can share the policy."""
        game, network, space = self.read.game, self.network, self.network.workspace()
        size, dtype = game.layout.size(game.seats), game.layout.dtype
        cache = EvaluationCache.of(size * dtype.itemsize, game.rules.record["legal"].shape[0])
        return Seated(
            network,
            float(temperature),
            space,
            self.read.blank(),
            cache.question.view(dtype)[:size],
            np.empty(len(space.moves), np.int64),
            cache,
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
def describe(policy: Seated, view: int, first: int, count: int) -> None:
    """Write the features of the observation as row `view`, and of `legal[first:][:count]`."""
    space, legal = policy.space, policy.legal[first : first + count]
    moves = space.moves[first : first + count]
    clear(space.views[view])
    clear(moves)
    feature_sets.write(policy.blank[0], policy.observation, legal, space.views[view], moves)
    for move in range(first, first + count):
        space.owners[move] = view


@kernel
def evaluate(policy: Seated, state: State, for_value: bool) -> int:
    """Score the legal moves, or else value the view. Returns how many moves it scored."""
    space, count = policy.space, 0 if for_value else list_legal(state, policy.legal)
    rules.observe(state, state.seat, policy.observation)
    key, place = evaluation_cache.find(policy.cache, state.legal, for_value)
    entry = policy.cache.entries[place]
    answer = space.values[:1] if for_value else space.logits[:count]
    if entry.key == key:
        copy(answer, entry.numbers)
        return count
    describe(policy, 0, 0, count)
    inference.evaluate(policy.network, space, 1, count, for_value)
    if len(answer) <= len(entry.numbers):
        entry.key = key
        copy(entry.numbers[: len(answer)], answer)
    return count


@inline_kernel
def choose(policy: Seated, state: State, seed: Array) -> int:
    logits = policy.space.logits[: evaluate(policy, state, False)]
    return int(policy.legal[inference.pick(logits, policy.temperature, seed, policy.space.draws)])


@inline_kernel
def value(policy: Seated, state: State) -> float:
    evaluate(policy, state, True)
    return float(policy.space.values[0])
