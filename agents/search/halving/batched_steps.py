"""The compiled steps of a search between its calls to parts in Python, for many roots at once."""

from typing import NamedTuple

from touchline.agents.game_agents import SearchSettings
from touchline.agents.policy.move_scorer.seated import list_legal
from touchline.agents.search import beliefs
from touchline.agents.search.halving import evaluators, priors, sequential_halving
from touchline.agents.search.halving.evaluators import Playout
from touchline.envs.core.compiled import rng, transition
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import copy


class Leaves(NamedTuple):
    """The playouts of one round, a row each: root by root, then deal by deal, then move by move."""

    states: Array
    playouts: Array
    actions: Array
    """What each is to play next, with its row of `vectors`."""
    vectors: Array
    seeds: Array
    """For the decision that follows."""


def begin(
    searches: Array,
    roots: Array,
    settings: SearchSettings,
    priors_of_roots: Array,
    temperature: float,
    continuous: bool,
    legal: Array,
    spares: Array,
) -> None:
    """Each row of the priors is a vector, or logits of all actions; empty, it is the heuristic."""
    for row in range(len(roots)):
        candidates, prior = searches[row], priors_of_roots[row]
        if continuous:
            priors.add_around(candidates, prior, settings.candidates)
        elif len(prior) == 0:
            copy(spares[0], roots[row])
            priors.add_by_heuristic(candidates, spares[0])
        else:
            count = list_legal(roots[row], legal)
            for place in range(count):
                prior[place] = prior[legal[place]]
            candidates.count, first, width = 1, candidates.moves[0], settings.candidates
            priors.branch(
                candidates, first, legal, prior[:count], temperature, width, settings.max_gap
            )
        sequential_halving.begin(candidates, settings)


def begin_rounds(searches: Array, deals: Array) -> None:
    for row in range(len(searches)):
        deals[row] = sequential_halving.begin_round(searches[row])


def deal(searches: Array, roots: Array, owners: Array, particles: Array, noise: Array) -> None:
    """A uniform deal of each owner's root, and if there is room the noise to draw it with."""
    for index in range(len(owners)):
        beliefs.deal_uniformly(particles[index], roots[owners[index]], searches[owners[index]])
        if len(noise):
            noise[index] = priors.gumbel(searches[owners[index]])


def expand(
    searches: Array, owners: Array, deals: Array, settings: SearchSettings, leaves: Leaves
) -> None:
    """Start a playout for every move of each deal's owner."""
    row = 0
    for index in range(len(owners)):
        candidates = searches[owners[index]]
        for place in range(candidates.count):
            copy(leaves.states[row], deals[index])
            evaluators.begin(leaves.playouts[row], deals[index], settings)
            leaves.actions[row] = candidates.moves[place].actions[0]
            copy(leaves.vectors[row], candidates.moves[place].vector)
            row += 1


def advance(leaves: Leaves, rows: Array, settings: SearchSettings, by_value: bool) -> None:
    for row in rows:
        state, playout = leaves.states[row], leaves.playouts[row]
        transition.advance(state, leaves.actions[row], leaves.vectors[row])
        leaves.seeds[row] = rng.next_word(playout)
        if by_value:
            evaluators.follow_rewards(playout, state, settings, False)
        else:
            evaluators.follow_score(playout, state, settings, False)
            if playout.stage == Playout.AT_LEAF:
                playout.banked = evaluators.estimated(playout, state)
                playout.stage = Playout.OVER


def end_rounds(searches: Array, deals: Array, results: Array) -> None:
    first = 0
    for row in range(len(searches)):
        candidates = searches[row]
        for _ in range(deals[row]):
            for place in range(candidates.count):
                move = candidates.moves[place]
                sequential_halving.add_result(move, results[first + place], results[first])
            first += candidates.count
        if deals[row]:
            sequential_halving.end_round(candidates)


def choose(searches: Array, settings: SearchSettings, actions: Array, vectors: Array) -> None:
    for row in range(len(searches)):
        best = sequential_halving.winner(searches[row], settings)
        actions[row] = best.actions[0]
        copy(vectors[row], best.vector)
