"""Restarts: where the die goes, who plays, and how set-piece disks are placed (F14 to F22)."""

import math

import numpy as np

from touchline.envs.core.compiled.jit import State, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, score
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.rules.keeper import is_keeper_at_home, take_up
from touchline.envs.fito_football.rules.setup import kick_off
from touchline.envs.fito_football.rules.spots import Zone, overlapping, put_exactly, put_near
from touchline.envs.fito_football.state import News, Phase, Stage, begin, facing

TAKER_GAP, OFFENDER_GAP = pitch.FINGER, 4 * pitch.FINGER
_CLEAR_OF_GOALS = pitch.SMALL_AREA_FRONT - 10.0  # no placed disk's centre is 10 cm from the die


@kernel
def award_goal(state: State, team: int, last_touch: int) -> None:
    """The other team kicks off; own goals count (F11)."""
    state.goals[team] += 1
    score(state, 1 << team, 1.0)
    announce(state, News.GOAL if last_touch == team else News.OWN_GOAL, team, 0, 0)
    kick_off(state, 1 - team)


@kernel
def award_throw_in(state: State, team: int) -> None:
    """From the point of the touch line where the die went out (F14)."""
    scene = state.scene
    x = min(max(scene.x[pitch.DIE], -pitch.HALF_LENGTH), pitch.HALF_LENGTH)
    put_exactly(scene, pitch.DIE, x, math.copysign(pitch.HALF_WIDTH, scene.y[pitch.DIE]))
    begin(state, Phase.THROW_IN, team)
    announce(state, News.THROW_IN, team, 0, 0)


@kernel
def award_goal_kick(state: State, team: int) -> None:
    """Thrown from the middle of the small area's front edge (F16)."""
    put_exactly(state.scene, pitch.DIE, -facing(state, team) * pitch.SMALL_AREA_FRONT, 0.0)
    begin(state, Phase.GOAL_KICK, team)
    announce(state, News.GOAL_KICK, team, 0, 0)


@kernel
def award_corner(state: State, team: int) -> None:
    """On the nearer corner point, or on the taker's left if neither is nearer (F18)."""
    ahead = facing(state, team)
    side = ahead if ahead * state.scene.y[pitch.DIE] >= 0.0 else -ahead
    put_exactly(state.scene, pitch.DIE, ahead * pitch.HALF_LENGTH, side * pitch.HALF_WIDTH)
    begin(state, Phase.CORNER, team)
    announce(state, News.CORNER, team, 0, 0)


@kernel
def award_free_kick(state: State, offender: int, x: float, y: float) -> None:
    """The die goes to the legal spot nearest the foul, and the offender is placed first (F22)."""
    scene = state.scene
    put_near(scene, pitch.DIE, x, y, pitch.FIXTURES, Zone.FIELD)
    put_exactly(scene, pitch.DIE, scene.x[pitch.DIE], scene.y[pitch.DIE])
    begin(state, Phase.FOUL, pitch.team_of(offender))
    take_up(state, offender)
    state.stage = Stage.PLACE
    announce(state, News.FOUL, state.seat, pitch.number_of(offender), 0)


@inline_kernel
def _spot_at(state: State, ux: float, uy: float) -> tuple[float, float]:
    """Where the chosen disk stands if it is placed in the direction (ux, uy) from the die."""
    scene = state.scene
    gap = OFFENDER_GAP if state.phase == Phase.FOUL else TAKER_GAP
    distance = gap + np.float64(scene.radius[pitch.DIE]) + np.float64(scene.radius[state.chosen])
    return scene.x[pitch.DIE] + distance * ux, scene.y[pitch.DIE] + distance * uy


@inline_kernel
def may_place_anywhere(state: State) -> bool:
    """A quick test that spares most free kicks a look at each bearing."""
    scene = state.scene
    fits_before_offender = TAKER_GAP + 2.0 * scene.radius[state.chosen] < OFFENDER_GAP
    return bool(abs(scene.x[pitch.DIE]) < _CLEAR_OF_GOALS and fits_before_offender)


@kernel
def may_place(state: State, ux: float, uy: float) -> bool:
    """Outside the pitch for a corner (F18); off the goal and the other placed disk (F22)."""
    x, y = _spot_at(state, ux, uy)
    radius = np.float64(state.scene.radius[state.chosen])
    if state.phase == Phase.CORNER:
        return pitch.wholly_outside(x, y, radius)
    if pitch.in_small_area(x, y) and not is_keeper_at_home(state, state.chosen, x, y):
        return False
    return not overlapping(state.scene, x, y, radius) & (
        pitch.FIXTURES | pitch.set_of(state.offender)
    )


@inline_kernel
def may_aim(state: State, uy: float) -> bool:
    """Any way, except that a throw-in goes into the pitch (F14)."""
    return bool(state.phase != Phase.THROW_IN or uy * state.scene.y[pitch.DIE] < 0.0)


@kernel
def place_disk(state: State, ux: float, uy: float) -> None:
    """Place the chosen disk in a legal direction from the die, at no cost in time (F18, F22)."""
    disk = int(state.chosen)
    x, y = _spot_at(state, ux, uy)
    put_exactly(state.scene, disk, x, y)
    announce(state, News.PLACE, state.seat, pitch.number_of(disk), 0)
    if state.phase == Phase.FOUL:
        begin(state, Phase.FREE_KICK, 1 - state.seat)
        state.offender = disk
    else:
        state.stage = Stage.AIM
