"""Information-set Monte Carlo search for any game: a race between the legal actions."""

from touchline.agents import heuristic
from touchline.agents.game_agents import SearchSettings
from touchline.agents.search.sequential_halving import MAX_MOVES, RACE, winner
from touchline.envs.core.compiled import bits, transition
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.memory import copy, scratch


@kernel
def _enter_actions(race: Record, state: State, vector: Array) -> None:
    """The heuristic's choice, then the rest in random order, as a small budget tries only some."""
    action, race.count = heuristic.choose(state, race, vector), 0
    while True:
        move = race.moves[race.count]
        move.actions[0], move.length = action, 1
        race.count += 1
        bits.remove(state.legal, action)
        if bits.count(state.legal) == 0 or race.count == MAX_MOVES:
            return
        action = transition.random_action(state.legal, race)


def decide(
    worlds: Array, seed: Array, settings: SearchSettings, spares: Array, vector: Array
) -> int:
    """The action for the seat to act in `worlds[0]`."""
    race, world = scratch(RACE), worlds[0]
    race.rng = seed
    copy(spares[0], world)
    _enter_actions(race, spares[0], vector)
    return int(winner(race, world, settings, spares, vector).actions[0])
