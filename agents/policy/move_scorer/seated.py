"""A policy inside a kernel: from a game's record to its logits, its move or its value."""

from typing import NamedTuple

import numpy as np

from touchline.agents.policy import feature_sets
from touchline.agents.policy.features import Reader
from touchline.agents.policy.move_scorer import evaluation_cache, inference
from touchline.agents.policy.move_scorer.evaluation_cache import EvaluationCache
from touchline.agents.policy.move_scorer.inference import MOST_VIEWS, MoveScorer, Workspace
from touchline.envs.core.compiled import bits, rules
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, scratch

QUEUE = np.dtype([("views", "i8"), ("firsts", "i8", (MOST_VIEWS + 1,))])
"""The decisions that wait for one pass of the network, and where the moves of each begin."""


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
    """A policy as a kernel takes it. That kernel must have `read.bindings`."""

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


@inline_kernel
def empty(queue: Record) -> None:
    queue.views = queue.firsts[0] = 0


@inline_kernel
def has_room(queue: Record) -> bool:
    return inference.has_room(queue.views, queue.firsts[queue.views])


@kernel
def look(policy: Seated, queue: Record, state: State, with_moves: bool) -> None:
    """Observe the seat to act and list its moves, as the decision after the last in the queue."""
    first = queue.firsts[queue.views]
    count = list_legal(state, policy.legal[first:]) if with_moves else 0
    queue.firsts[queue.views + 1] = first + count
    rules.observe(state, state.seat, policy.observation)


@kernel
def enqueue(policy: Seated, queue: Record) -> None:
    """Write the features of the decision that was looked at."""
    space, view = policy.space, queue.views
    first, end = queue.firsts[view], queue.firsts[view + 1]
    legal, moves = policy.legal[first:end], space.moves[first:end]
    clear(space.views[view])
    clear(moves)
    feature_sets.write(policy.blank[0], policy.observation, legal, space.views[view], moves)
    for move in range(first, end):
        space.owners[move] = view
    queue.views += 1


@inline_kernel
def score(policy: Seated, queue: Record, with_values: bool) -> None:
    moves = queue.firsts[queue.views]
    inference.evaluate(policy.network, policy.space, queue.views, moves, with_values)


@inline_kernel
def draw(policy: Seated, queue: Record, view: int, seed: Array) -> int:
    """An action for a decision whose logits are in the workspace."""
    first, space = queue.firsts[view], policy.space
    logits = space.logits[first : queue.firsts[view + 1]]
    return int(policy.legal[first + inference.pick(logits, policy.temperature, seed, space.draws)])


@kernel
def evaluate(policy: Seated, state: State, for_value: bool) -> int:
    """Score the legal moves of one decision, or else value it. Returns how many moves it scored."""
    queue, space = scratch(QUEUE), policy.space
    empty(queue)
    look(policy, queue, state, not for_value)
    key = evaluation_cache.key_of(policy.cache, state.legal, for_value)
    answer = space.values[:1] if for_value else space.logits[: queue.firsts[1]]
    if not evaluation_cache.recall(policy.cache, key, answer):
        enqueue(policy, queue)
        score(policy, queue, for_value)
        evaluation_cache.keep(policy.cache, key, answer)
    return int(queue.firsts[1])


@inline_kernel
def choose(policy: Seated, state: State, seed: Array) -> int:
    logits = policy.space.logits[: evaluate(policy, state, False)]
    return int(policy.legal[inference.pick(logits, policy.temperature, seed, policy.space.draws)])


@inline_kernel
def value(policy: Seated, state: State) -> float:
    evaluate(policy, state, True)
    return float(policy.space.values[0])
