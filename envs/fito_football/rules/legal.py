"""The discrete form: which small decisions are open."""

from touchline.envs.core.compiled import bits
from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.fito_football.actions import (
    ACTIONS,
    BEARINGS,
    COLUMN_X,
    COLUMNS,
    CUTS,
    POWERS,
    ROW_Y,
    ROWS,
    STRIKES,
)
from touchline.envs.fito_football.pitch import DIE
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.rules.restarts import may_aim, may_place, may_place_anywhere
from touchline.envs.fito_football.rules.setup import may_set_up_at
from touchline.envs.fito_football.rules.turn import bearing_direction, choosable_disks, may_wait
from touchline.envs.fito_football.state import Stage


@inline_kernel
def _first(count: int) -> int:
    return (1 << count) - 1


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
