"""Priors: which moves a search tries, and which of them it favours before it has tried any."""

import math

from touchline.agents.game_agents import MAX_MOVES, SearchSettings
from touchline.agents.policy.move_scorer import seated
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.agents.running import heuristic
from touchline.agents.search.halving.candidates import add_blank, append_action
from touchline.envs.core.compiled import bits, rng, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel, stub
from touchline.envs.core.compiled.memory import copy
from touchline.envs.core.compiled.portable_math import log
from touchline.envs.core.compiled.transition import Command

_VECTOR_SPREAD = 0.15


@stub
def add_moves(
    candidates: Record,
    root: State,
    settings: SearchSettings,
    prior: Seated | None,
    playouts: Seated | None,
    spare: State,
) -> None:
    """Fill the empty `candidates`, by the policy `prior` or else by the heuristic.

    A game's planner stands in here. It may ready `root` for the `playouts`, and overwrite `spare`.
    """


@kernel
def gumbel(stream: Record) -> float:
    """Noise that makes the highest of some logits a draw from their softmax."""
    return -log(-log(max(rng.uniform(stream), 2.0**-53)))


@kernel
def branch(
    candidates: Record,
    move: Record,
    legal: Array,
    logits: Array,
    temperature: float,
    width: int,
    max_gap: float,
) -> None:
    """Go on with `move` by a draw from `logits`, and with copies of it by the next likeliest.

    That makes at most `width` moves. The `logits` are overwritten.
    """
    for place in range(len(logits)):
        logits[place] += temperature * gumbel(candidates)
    top = 0.0
    for rank in range(min(width, len(logits), MAX_MOVES + 1 - candidates.count)):
        place = logits.argmax()
        if rank == 0:
            top = logits[place]
            append_action(move, legal[place])
        elif move.gap + top - logits[place] <= max_gap:
            other = add_blank(candidates)
            copy(other, move)
            other.actions[move.length - 1], other.gap = legal[place], move.gap + top - logits[place]
        else:
            return
        logits[place] = -math.inf


@kernel
def branch_by_policy(
    candidates: Record, move: Record, state: State, policy: Seated, width: int, max_gap: float
) -> None:
    logits = policy.space.logits[: seated.evaluate(policy, state, False)]
    branch(candidates, move, policy.legal, logits, policy.temperature, width, max_gap)


@kernel
def add_by_heuristic(candidates: Record, state: State) -> None:
    """Its choice, then the rest in random order, as a small budget tries only some."""
    action = heuristic.choose(state, candidates, candidates.moves[0].vector[:0])
    while True:
        append_action(add_blank(candidates), action)
        bits.remove(state.legal, action)
        if bits.count(state.legal) == 0 or candidates.count == MAX_MOVES:
            return
        action = transition.random_action(state.legal, candidates)


@kernel
def add_around(candidates: Record, vector: Array, count: int) -> None:
    """For continuous actions: the prior's `vector`, and others that are drawn around it."""
    candidates.components = len(vector)
    for index in range(count):
        move, spread = add_blank(candidates), _VECTOR_SPREAD * (index > 0)
        append_action(move, Command.VECTOR)
        for part in range(len(vector)):
            varied = vector[part] + spread * rng.normal_pair(candidates)[0]
            move.vector[part] = min(max(varied, -1.0), 1.0)


def add_legal_actions(
    candidates: Record,
    root: State,
    settings: SearchSettings,
    prior: Seated | None,
    playouts: Seated | None,
    spare: State,
) -> None:
    """`add_moves` for a game with no planner: each move is one action."""
    if prior is None:
        copy(spare, root)
        add_by_heuristic(candidates, spare)
    else:
        first = add_blank(candidates)
        branch_by_policy(candidates, first, root, prior, settings.candidates, settings.max_gap)
