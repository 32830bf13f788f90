"""From a direction, a cut or a power to the nearest that a form of action can say."""

import math

import numpy as np

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.simd import QUAD, argmax, load, store
from touchline.envs.fito_football import actions
from touchline.envs.fito_football.state import Stage, facing, has_placed_taker

_BY_BEARING = np.dtype([("values", "f8", (actions.BEARINGS,))])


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
    return min(max(math.floor(power * actions.POWERS + 0.5), 1), actions.POWERS)


@inline_kernel
def nearest_bearing(state: State, ux: float, uy: float, allowed: int) -> int:
    """Of a set of bearings, the one nearest to a direction on the pitch."""
    cosines = scratch(_BY_BEARING).values
    for first in range(0, actions.BEARINGS, QUAD):
        xs, ys = load(actions.BEARING_X, first, QUAD), load(actions.BEARING_Y, first, QUAD)
        store(cosines, first, facing(state, state.seat) * (ux * xs + uy * ys))
    return argmax(cosines, allowed)


@kernel
def bearing_action(state: State, ux: float, uy: float) -> int:
    """The legal bearing nearest to a direction on the pitch, as an action."""
    legal = 0
    for bearing in range(actions.BEARINGS):
        legal |= bits.has(state.legal, actions.ACTIONS.bearing + bearing) << bearing
    return int(actions.ACTIONS.bearing + nearest_bearing(state, ux, uy, legal))
