"""The moves that one search compares. The first is the favourite, and the rest challenge it."""

import numpy as np

from touchline.agents.game_agents import MAX_MOVES
from touchline.envs.core.compiled.jit import Record, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch

MAX_ACTIONS, MAX_COMPONENTS = 3, 8
MOVE = np.dtype(
    [
        ("gap", "f8"),  # by how much the prior's logit for it is below the favourite's
        ("lead", "f8"),  # the sum of its results less the favourite's, deal by deal
        ("squares", "f8"),  # the sum of the squares of those differences
        ("vector", "f4", (MAX_COMPONENTS,)),  # for the action `Command.VECTOR`
        ("actions", "i2", (MAX_ACTIONS,)),
        ("length", "i2"),
    ],
    align=True,
)
CANDIDATES = np.dtype(
    [
        ("moves", MOVE, (MAX_MOVES,)),
        ("count", "i8"),
        ("components", "i8"),  # of the vectors in playouts; 0 where all actions are discrete
        ("simulations", "i8"),  # that are left
        ("rng", "u8"),
    ],
    align=True,
)


@kernel
def add_blank(candidates: Record) -> Record:
    move = candidates.moves[candidates.count]
    clear(move)
    candidates.count += 1
    return move


@kernel
def append_action(move: Record, action: int) -> None:
    move.actions[move.length] = action
    move.length += 1


@kernel
def keep_best(candidates: Record, places: int) -> None:
    """Keep the favourite and then, by their leads, at most `places` challengers."""
    moves, held = candidates.moves, scratch(MOVE)
    for index in range(2, candidates.count):
        copy(held, moves[index])
        place = index
        while place > 1 and moves[place - 1].lead < held.lead:
            copy(moves[place], moves[place - 1])
            place -= 1
        copy(moves[place], held)
    candidates.count = min(candidates.count, 1 + places)
