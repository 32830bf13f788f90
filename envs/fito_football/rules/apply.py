"""The discrete form: what each small decision does."""

from touchline.envs.core.compiled.jit import State, inline_kernel
from touchline.envs.fito_football.actions import (
    ACTIONS,
    COLUMN_X,
    CUT_OFFSETS,
    ROW_Y,
    STRIKE_POWER,
    STRIKE_SPIN,
)
from touchline.envs.fito_football.rules.referee import play_shot, run_out_of_time
from touchline.envs.fito_football.rules.restarts import place_disk
from touchline.envs.fito_football.rules.setup import choose_formation, set_up_disk
from touchline.envs.fito_football.rules.shots import cut_direction
from touchline.envs.fito_football.rules.turn import bearing_direction, choose_disk, take_aim
from touchline.envs.fito_football.state import Stage


@inline_kernel
def apply(state: State, action: int) -> None:
    if action == ACTIONS.wait:
        run_out_of_time(state)
    elif action >= ACTIONS.power:
        play_shot(state, STRIKE_POWER[action - ACTIONS.power], STRIKE_SPIN[action - ACTIONS.power])
    elif action >= ACTIONS.bearing:
        ux, uy = bearing_direction(state, action - ACTIONS.bearing)
        if state.stage == Stage.PLACE:
            place_disk(state, ux, uy)
        else:
            take_aim(state, ux, uy)
    elif action >= ACTIONS.cut:
        ux, uy = cut_direction(state.scene, state.chosen, CUT_OFFSETS[action - ACTIONS.cut])
        take_aim(state, ux, uy)
    elif action >= ACTIONS.disk:
        choose_disk(state, action - ACTIONS.disk + 1)
    elif action >= ACTIONS.row:
        set_up_disk(state, COLUMN_X[state.column], ROW_Y[action - ACTIONS.row])
    elif action >= ACTIONS.column:
        state.column, state.stage = action - ACTIONS.column, Stage.ROW
    else:
        choose_formation(state, action - ACTIONS.formation)
