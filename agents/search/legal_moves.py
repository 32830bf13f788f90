"""Information-set Monte Carlo search for any game: sequential halving of the legal actions."""

from touchline.agents import heuristic
from touchline.agents.game_agents import SearchSettings
from touchline.agents.search.sequential_halving import CANDIDATES, MAX_MOVES, sequential_halving
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch


@kernel
def _add_actions(candidates: Record, state: State, vector: Array) -> None:
    """The heuristic's choice, then the rest in random order, as a small budget tries only some."""
    action, candidates.count = heuristic.choose(state, candidates, vector), 0
    while True:
        move = candidates.moves[candidates.count]
        move.actions[0], move.length = action, 1
        candidates.count += 1
        bits.remove(state.legal, action)
        if bits.count(state.legal) == 0 or candidates.count == MAX_MOVES:
            return
        action = transition.random_action(state.legal, candidates)


def decide(
    roots: Array, seed: Array, settings: SearchSettings, spares: Array, vector: Array
) -> int:
    """The action for the seat to act in `roots[0]`."""
    candidates, root = scratch(CANDIDATES), roots[0]
    candidates.rng = seed
    copy(spares[0], root)
    _add_actions(candidates, spares[0], vector)
    return int(sequential_halving(candidates, root, settings, spares, vector).actions[0])
