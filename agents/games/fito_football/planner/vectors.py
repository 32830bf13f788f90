"""From directions and discrete actions to the vectors of the continuous form."""

import math

from touchline.agents.games.fito_football.heuristic.discretize import middle_of_band
from touchline.envs.core.compiled.jit import Array, Record, State, kernel
from touchline.envs.core.compiled.portable_math import asin, atan2
from touchline.envs.fito_football import actions
from touchline.envs.fito_football.actions import ACTIONS
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH, SQUAD
from touchline.envs.fito_football.rules.continuous import ON_THE_DIE, Component
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.rules.turn import bearing_direction
from touchline.envs.fito_football.state import Stage


@kernel
def aim_past_die(scene: Record, disk: int, x: float, y: float) -> float:
    """The aim of a flick in this direction; if that would touch the die, the aim that grazes it."""
    ux, uy, widest = line_to_die(scene, disk)
    angle, grazing = atan2(ux * y - uy * x, ux * x + uy * y), asin(widest)
    beyond = max(abs(angle) - grazing, 0.0) / (math.pi - grazing)
    return math.copysign(ON_THE_DIE + (1.0 - ON_THE_DIE) * beyond, angle)


@kernel
def _aim_of_bearing(state: State, bearing: int) -> float:
    if state.stage == Stage.PLACE or state.chosen == DIE:
        return float((actions.BEARING_DEGREES[bearing] + 180) % 360 / 180 - 1)
    (x, y), (ux, uy, widest) = (
        bearing_direction(state, bearing),
        line_to_die(state.scene, state.chosen),
    )
    if ux * x + uy * y > 0 and abs(ux * y - uy * x) < widest:
        return ON_THE_DIE * (ux * y - uy * x) / widest
    return aim_past_die(state.scene, state.chosen, x, y)


@kernel
def write_action(state: State, action: int, vector: Array) -> None:
    """Set the components that say what this legal action says."""
    if action == ACTIONS.wait:
        vector[Component.WAIT] = 1.0
    elif action >= ACTIONS.power:
        vector[Component.POWER] = 2 * actions.STRIKE_POWER[action - ACTIONS.power] - 1
        vector[Component.SPIN] = actions.STRIKE_SPIN[action - ACTIONS.power]
    elif action >= ACTIONS.bearing:
        vector[Component.AIM] = _aim_of_bearing(state, action - ACTIONS.bearing)
    elif action >= ACTIONS.cut:
        vector[Component.AIM] = ON_THE_DIE * actions.CUT_OFFSETS[action - ACTIONS.cut]
    elif action >= ACTIONS.disk:
        vector[Component.DISK] = middle_of_band(action - ACTIONS.disk, SQUAD)
    elif action >= ACTIONS.row:
        vector[Component.AIM] = actions.ROW_Y[action - ACTIONS.row] / HALF_WIDTH
    elif action >= ACTIONS.column:
        vector[Component.POWER] = 2 * actions.COLUMN_X[action - ACTIONS.column] / HALF_LENGTH + 1
    else:
        vector[Component.DISK] = middle_of_band(action, FREE_SET_UP + 1)
