"""Each seat's chance of the match, for where search stops a playout."""

import math

import numpy as np

from touchline.envs.champion.rules.setup import full_teams
from touchline.envs.champion.state import HAND_SIZE
from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import exp

PLACED_STRENGTH = np.array([0.0, 0.05, 0.12, 0.27, 0.62])
"""By the number of players placed. This and the figures in `_strength` were fitted to self-play."""


@inline_kernel
def _strength(state: State, seat: int, collecting: bool) -> float:
    """A seat's odds of the match. A round counts for less, the more wins it still needs."""
    manager = state.managers[seat]
    distance = math.sqrt(state.rounds_to_win - manager.wins)
    start = 0.25 * (math.sqrt(HAND_SIZE) - math.sqrt(manager.held)) + 0.1 * (seat == state.turn)
    if collecting:
        start += PLACED_STRENGTH[bits.popcount(manager.placed)]
    return exp(start / distance - (3.55 - 2.5 / state.seats) * distance)


@kernel
def estimate(state: State, seat: int) -> float:
    """Weighs round wins, placed players and hand sizes; the luck of a new deal would be noise."""
    collecting = full_teams(state) == 0  # else all placed players go back at the next deal (H15)
    total = 0.0
    for other in range(state.seats):
        total += _strength(state, other, collecting)
    return _strength(state, seat, collecting) / total
