"""A whole search in one compiled call, for parts that are all compiled."""

from typing import NamedTuple

from touchline.agents.game_agents import SearchSettings
from touchline.agents.policy.move_scorer.seated import Seated
from touchline.agents.search import beliefs
from touchline.agents.search.beliefs import BeliefNetwork
from touchline.agents.search.halving import evaluators, priors, sequential_halving
from touchline.agents.search.halving.candidates import CANDIDATES, MOVE
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch


class CompiledParts(NamedTuple):
    """A part that is `None` is the heuristic's, or uniform, and no network is compiled for it."""

    prior: Seated | None
    playouts: Seated | None
    at_random: bool
    value: Seated | None
    belief: BeliefNetwork | None


@kernel
def _try_each(
    candidates: Record, root: State, settings: SearchSettings, parts: CompiledParts, spares: Array
) -> None:
    """Play every move out in one new deal."""
    deal, state, favourites = spares[0], spares[1], 0.0
    vector = scratch(MOVE).vector[: candidates.components]
    beliefs.deal_by_belief(deal, root, candidates, parts.belief, settings.particles, state)
    for index in range(candidates.count):
        move = candidates.moves[index]
        copy(state, deal)
        result = evaluators.play_out(
            state, move, settings, parts.playouts, parts.at_random, parts.value, vector
        )
        favourites = result if index == 0 else favourites
        sequential_halving.add_result(move, result, favourites)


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

    That record and the two `spares` are overwritten, and `made[0]` counts the simulations.
    """
    candidates, root = scratch(CANDIDATES), roots[0]
    candidates.rng, candidates.count, candidates.components = seeds[0], 0, 0
    priors.add_moves(candidates, root, settings, parts.prior, parts.playouts, spares[0])
    sequential_halving.begin(candidates, settings)
    while True:
        deals = sequential_halving.begin_round(candidates)
        if deals == 0:
            break
        for _ in range(deals):
            _try_each(candidates, root, settings, parts, spares)
        sequential_halving.end_round(candidates)
    made[0] += settings.simulations - candidates.simulations
    best = sequential_halving.winner(candidates, settings)
    copy(vector, best.vector)
    return int(best.actions[0])
