"""The continuous form: one vector in [-1, 1] for a whole flick, throw or placement."""

import math

import numpy as np

from touchline.envs.core.compiled.jit import Array, Code, State, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import asin, cos_sin
from touchline.envs.fito_football.actions import COLUMN_X
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH, SQUAD
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.rules.referee import play_shot, run_out_of_time
from touchline.envs.fito_football.rules.restarts import may_aim, may_place, place_disk
from touchline.envs.fito_football.rules.setup import choose_formation, set_up_disk
from touchline.envs.fito_football.rules.shots import cut_direction, line_to_die, turned
from touchline.envs.fito_football.rules.turn import choosable_disks, choose_disk, may_wait, take_aim
from touchline.envs.fito_football.state import Stage, facing

WAIT_ABOVE = 0.9
ON_THE_DIE = 0.5
"""The part of `aim`, on each side of 0, that is spread over the width of the die."""
_SEARCH_STEPS = 180  # to each side, for the nearest legal bearing

COMPONENTS = {
    "disk": (
        "The disk to flick, or to take a corner or a free kick with: eleven equal bands for disks "
        "1 to 11. At a set-up, nine bands for the formation actions."
    ),
    "aim": (
        "A flick: 0 is straight at the die, ±0.5 grazes its left or right side, and ±1 is straight "
        "away from it. A throw or a placement: the bearing, as a share of 180°. A free set-up: y, "
        "from the right touch line to the left."
    ),
    "power": (
        "A flick or a throw: from 0 to 100%. A free set-up: x, from your goal line to the halfway "
        "line."
    ),
    "spin": "A flick: from full right (clockwise) to full left.",
    "wait": f"Above {WAIT_ABOVE}, the time runs out in place of a flick or a throw.",
}


class Component(Code):
    DISK = 0
    AIM = 1
    POWER = 2
    SPIN = 3
    WAIT = 4


ONE_DISK = {
    "aim": "A flick: 0 is straight at the die, ±0.5 grazes its left or right side, and ±1 is "
    "straight away from it. A placement: the bearing, as a share of 180°.",
    "power": "From 0 to 100%.",
    "spin": "From full right (clockwise) to full left.",
}
"""The components in a drill that leaves no choice of disk. They follow on in `Component`."""
_ONE_DISK = len(ONE_DISK)
WHOLE = np.dtype([("values", "f4", (len(COMPONENTS),))])
"""Scratch space for a vector with every component."""


@inline_kernel
def write_offered(vector: Array, whole: Array) -> None:
    """Fill `vector` with those components of `whole` that it has. They may be the same memory."""
    first = Component.AIM if len(vector) == _ONE_DISK else 0
    for index in range(len(vector)):
        vector[index] = whole[first + index]


@inline_kernel
def _component(vector: Array, component: int) -> float:
    index = component - Component.AIM if len(vector) == _ONE_DISK else component
    return np.float64(vector[index]) if 0 <= index < len(vector) else 0.0


@inline_kernel
def _band(value: float, count: int) -> int:
    return min(int(0.5 * (value + 1.0) * count), count - 1)


@kernel
def _nearest_disk(state: State, value: float) -> int:
    """The disk in whose band `value` lies, or else the nearest that may be chosen."""
    best, disks = _band(value, SQUAD), choosable_disks(state)
    if not disks >> best & 1:
        place, least = 0.5 * (value + 1.0) * SQUAD - 0.5, math.inf
        for index in range(SQUAD):
            if disks >> index & 1 and abs(index - place) <= least:
                best, least = index, abs(index - place)
    return best + 1


@kernel
def _nearest_bearing(state: State, aim: float) -> tuple[float, float]:
    """The direction of a throw or a placement, turned by whole degrees until it is legal."""
    ahead, ux, uy = facing(state, state.seat), 0.0, 0.0
    for attempt in range(2 * _SEARCH_STEPS):
        steps = (attempt + 1) // 2 * (1 if attempt & 1 else -1)
        cos, sin = cos_sin(math.pi * (aim + steps / _SEARCH_STEPS))
        ux, uy = ahead * cos, ahead * sin
        if may_place(state, ux, uy) if state.stage == Stage.PLACE else may_aim(state, uy):
            break
    return ux, uy


@kernel
def flick_direction(state: State, aim: float) -> tuple[float, float]:
    if abs(aim) <= ON_THE_DIE:
        return cut_direction(state.scene, state.chosen, aim / ON_THE_DIE)
    ux, uy, widest = line_to_die(state.scene, state.chosen)
    grazing = asin(widest)
    beyond = (abs(aim) - ON_THE_DIE) / (1.0 - ON_THE_DIE)
    cos, sin = cos_sin(math.copysign(grazing + beyond * (math.pi - grazing), aim))
    return turned(ux, uy, cos, sin)


@kernel
def apply_vector(state: State, vector: Array) -> None:
    """Take the discrete form's steps, from the present stage to the end of the move."""
    disk, aim = _component(vector, Component.DISK), _component(vector, Component.AIM)
    power = 0.5 * (_component(vector, Component.POWER) + 1.0)
    if state.stage == Stage.FORMATION:
        choose_formation(state, _band(disk, FREE_SET_UP + 1))
    elif state.stage == Stage.COLUMN or state.stage == Stage.ROW:
        x = COLUMN_X[state.column] if state.stage == Stage.ROW else (power - 1.0) * HALF_LENGTH
        set_up_disk(state, x, aim * HALF_WIDTH)
    elif _component(vector, Component.WAIT) > WAIT_ABOVE and may_wait(state):
        run_out_of_time(state)
    else:
        if state.stage == Stage.DISK:
            choose_disk(state, _nearest_disk(state, disk))
        if state.stage == Stage.PLACE:
            ux, uy = _nearest_bearing(state, aim)
            place_disk(state, ux, uy)
            return
        if state.stage == Stage.AIM:
            thrown = state.chosen == DIE
            ux, uy = _nearest_bearing(state, aim) if thrown else flick_direction(state, aim)
            take_aim(state, ux, uy)
        play_shot(state, power, _component(vector, Component.SPIN))
