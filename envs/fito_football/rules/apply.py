"""The discrete form: which small decisions are open, and what each does."""

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.fito_football.actions import (
    ACTIONS,
    BEARING_X,
    BEARING_Y,
    BEARINGS,
    COLUMN_X,
    COLUMNS,
    CUT_OFFSETS,
    CUTS,
    POWERS,
    ROW_Y,
    ROWS,
    STRIKE_POWER,
    STRIKE_SPIN,
    STRIKES,
)
from touchline.envs.fito_football.pitch import DIE
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.rules.referee import play_shot, run_out_of_time
from touchline.envs.fito_football.rules.restarts import (
    may_aim,
    may_place,
    may_place_anywhere,
    place_disk,
)
from touchline.envs.fito_football.rules.setup import choose_formation, may_set_up_at, set_up_disk
from touchline.envs.fito_football.rules.shots import cut_direction
from touchline.envs.fito_football.rules.turn import choosable_disks, choose_disk, may_wait, take_aim
from touchline.envs.fito_football.state import Stage, facing


@inline_kernel
def _first(count: int) -> int:
    return (1 << count) - 1


@inline_kernel
def bearing_direction(state: State, bearing: int) -> tuple[float, float]:
    """A bearing of the team to act, as a direction on the table."""
    ahead = facing(state, state.seat)
    return ahead * BEARING_X[bearing], ahead * BEARING_Y[bearing]


@kernel
def _free_rows(state: State) -> int:
    rows = 0
    for row in range(ROWS):
        rows |= may_set_up_at(state, COLUMN_X[state.column], ROW_Y[row]) << row
    return rows if rows else _first(ROWS)  # in a full column, the disk takes the nearest free spot


@kernel
def _bearings_to_place(state: State) -> int:
    if may_place_anywhere(state):
        return _first(BEARINGS)
    bearings = 0
    for bearing in range(BEARINGS):
        ux, uy = bearing_direction(state, bearing)
        bearings |= may_place(state, ux, uy) << bearing
    return bearings


@kernel
def _bearings_to_throw(state: State) -> int:
    bearings = 0
    for bearing in range(BEARINGS):
        bearings |= may_aim(state, bearing_direction(state, bearing)[1]) << bearing
    return bearings


@inline_kernel
def legal_actions(state: State) -> None:
    if state.continuous:
        return
    legal, stage, thrown = state.legal, state.stage, state.chosen == DIE
    if stage == Stage.DISK:
        bits.add_word(legal, ACTIONS.disk, choosable_disks(state))
    elif stage == Stage.AIM and thrown:
        bits.add_word(legal, ACTIONS.bearing, _bearings_to_throw(state))
    elif stage == Stage.AIM:
        bits.add_word(legal, ACTIONS.cut, _first(CUTS))
        bits.add_word(legal, ACTIONS.bearing, _first(BEARINGS))
    elif stage == Stage.POWER:
        bits.add_word(legal, ACTIONS.power, _first(POWERS if thrown else STRIKES))
    elif stage == Stage.PLACE:
        bits.add_word(legal, ACTIONS.bearing, _bearings_to_place(state))
    elif stage == Stage.FORMATION:
        bits.add_word(legal, ACTIONS.formation, _first(FREE_SET_UP + 1))
    elif stage == Stage.COLUMN:
        bits.add_word(legal, ACTIONS.column, _first(COLUMNS))
    else:
        bits.add_word(legal, ACTIONS.row, _free_rows(state))
    bits.add_word(legal, ACTIONS.wait, int(may_wait(state)))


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
