"""From a direction, a cut or a power to the nearest that a form of action can say."""

import math

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.fito_football import actions
from touchline.envs.fito_football.state import Stage, facing, has_placed_taker


@inline_kernel
def is_placing(state: State) -> bool:
    """Whether the move stands a disk beside the die, so that its aim is a bearing (F18, F22)."""
    choosing_taker = state.stage == Stage.DISK and has_placed_taker(state.phase)
    return bool(state.stage == Stage.PLACE or choosing_taker)


@inline_kernel
def middle_of_band(index: int, count: int) -> float:
    return (2.0 * index + 1.0) / count - 1.0


@inline_kernel
def cut_step(offset: float) -> int:
    """The discrete cut nearest to an offset, in steps to the left of the die's centre."""
    return math.floor(offset * (actions.CUTS_A_SIDE + 1) + 0.5)


@inline_kernel
def power_step(power: float) -> int:
    """The discrete power nearest to a share of full speed, from 1 up."""
    return min(max(int(power * actions.POWERS + 0.5), 1), actions.POWERS)


@inline_kernel
def nearest_bearing(state: State, ux: float, uy: float, allowed: int) -> int:
    """Of a set of bearings, the one nearest to a direction on the pitch."""
    ahead, best, best_cos = facing(state, state.seat), 0, -2.0
    for bearing in range(actions.BEARINGS):
        cos = ahead * (ux * actions.BEARING_X[bearing] + uy * actions.BEARING_Y[bearing])
        if allowed >> bearing & 1 and cos > best_cos:
            best, best_cos = bearing, cos
    return best


@kernel
def bearing_action(state: State, ux: float, uy: float) -> int:
    """The legal bearing nearest to a direction on the pitch, as an action."""
    legal = 0
    for bearing in range(actions.BEARINGS):
        legal |= bits.has(state.legal, actions.ACTIONS.bearing + bearing) << bearing
    return int(actions.ACTIONS.bearing + nearest_bearing(state, ux, uy, legal))
