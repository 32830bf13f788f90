"""A whole search in one compiled call, for parts that are all compiled."""

from typing import NamedTuple

from touchline.agents.game_agents import SearchSettings
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.agents.search import beliefs
from touchline.agents.search.beliefs import BeliefNetwork
from touchline.agents.search.halving import priors, sequential_halving, trials
from touchline.agents.search.halving.candidates import CANDIDATES
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch


class CompiledParts(NamedTuple):
    """A part that is `None` is the heuristic's, or uniform, and no network is compiled for it."""

    prior: Seated | None
    playouts: Seated | None
    at_random: bool
    opponents: trials.Opponents | None
    value: Seated | None
    belief: BeliefNetwork | None


def spares_for(parts: CompiledParts, settings: SearchSettings) -> int:
    """How many records `decide` works in. Only a network gains from several playouts at once."""
    return 1 + (trials.MOST_TRIALS if parts.playouts is not None and settings.depth else 1)


@kernel
def _try_each(
    candidates: Record,
    deals: int,
    root: State,
    settings: SearchSettings,
    parts: CompiledParts,
    spares: Array,
) -> None:
    """Play every move out in each of some new deals."""
    deal, states, favourites = spares[0], spares[1:], 0.0
    room, total = scratch(trials.TRIALS).trials, deals * candidates.count
    own, at_random, others = parts.playouts, parts.at_random, parts.opponents
    for first in range(0, total, len(states)):
        group = room[: min(len(states), total - first)]
        for index in range(len(group)):
            move, state = (first + index) % candidates.count, states[index]
            if move == 0:
                particles = settings.particles
                beliefs.deal_by_belief(deal, root, candidates, parts.belief, particles, state)
            copy(state, deal)
            trials.begin(group[index], state, move, settings)
        trials.play_out(group, states, candidates, settings, own, at_random, others, parts.value)
        for index in range(len(group)):
            result = trials.result(group[index].playout, states[index], parts.value)
            favourites = result if group[index].move == 0 else favourites
            sequential_halving.add_result(candidates.moves[group[index].move], result, favourites)


def decide(
    roots: Array,
    seeds: Array,
    settings: SearchSettings,
    parts: CompiledParts,
    spares: Array,
    made: Array,
    vector: Array,
) -> int:
    """The action for the seat to act in `roots[0]`; or `Command.VECTOR`, with `vector` filled.

    That record and the `spares` are overwritten, and `made[0]` counts the simulations.
    """
    candidates, root = scratch(CANDIDATES), roots[0]
    candidates.rng, candidates.count, candidates.components = seeds[0], 0, 0
    priors.add_moves(candidates, root, settings, parts.prior, parts.playouts, spares[0])
    sequential_halving.begin(candidates, settings)
    while True:
        deals = sequential_halving.begin_round(candidates)
        if deals == 0:
            break
        _try_each(candidates, deals, root, settings, parts, spares)
        sequential_halving.end_round(candidates)
    made[0] += settings.simulations - candidates.simulations
    best = sequential_halving.winner(candidates, settings)
    copy(vector, best.vector)
    return int(best.actions[0])
