"""Restarts: where the die goes, who plays, and how set-piece disks are placed (F14 to F22)."""

import math

import numpy as np

from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.record import announce, score
from touchline.envs.fito_football.pitch import (
    DIE,
    FINGER,
    FIXTURES,
    HALF_LENGTH,
    HALF_WIDTH,
    SMALL_AREA_FRONT,
    in_small_area,
    number_of,
    set_of,
    team_of,
    wholly_outside,
)
from touchline.envs.fito_football.rules.keeper import is_keeper_at_home, take_up
from touchline.envs.fito_football.rules.setup import kick_off
from touchline.envs.fito_football.rules.spots import Zone, overlapping, put_exactly, put_near
from touchline.envs.fito_football.state import News, Phase, Stage, begin, facing

TAKER_GAP, OFFENDER_GAP = FINGER, 4 * FINGER
_CLEAR_OF_GOALS = SMALL_AREA_FRONT - 10.0  # no placed disk's centre is 10 cm from the die


@kernel
def award_goal(game: Record, team: int, last_touch: int) -> None:
    """The other team kicks off; own goals count (F11)."""
    game.goals[team] += 1
    score(game, 1 << team, 1.0)
    announce(game, News.GOAL if last_touch == team else News.OWN_GOAL, team, 0, 0)
    kick_off(game, 1 - team)


@kernel
def award_throw_in(game: Record, team: int) -> None:
    """From the point of the touch line where the die went out (F14)."""
    scene = game.scene
    x = min(max(scene.x[DIE], -HALF_LENGTH), HALF_LENGTH)
    put_exactly(scene, DIE, x, math.copysign(HALF_WIDTH, scene.y[DIE]))
    begin(game, Phase.THROW_IN, team)
    announce(game, News.THROW_IN, team, 0, 0)


@kernel
def award_goal_kick(game: Record, team: int) -> None:
    """Thrown from the middle of the small area's front edge (F16)."""
    put_exactly(game.scene, DIE, -facing(game, team) * SMALL_AREA_FRONT, 0.0)
    begin(game, Phase.GOAL_KICK, team)
    announce(game, News.GOAL_KICK, team, 0, 0)


@kernel
def award_corner(game: Record, team: int) -> None:
    """On the nearer corner point, or on the taker's left if neither is nearer (F18)."""
    ahead = facing(game, team)
    side = ahead if ahead * game.scene.y[DIE] >= 0.0 else -ahead
    put_exactly(game.scene, DIE, ahead * HALF_LENGTH, side * HALF_WIDTH)
    begin(game, Phase.CORNER, team)
    announce(game, News.CORNER, team, 0, 0)


@kernel
def award_free_kick(game: Record, offender: int, x: float, y: float) -> None:
    """The die goes to the legal spot nearest the foul, and the offender is placed first (F22)."""
    scene = game.scene
    put_near(scene, DIE, x, y, FIXTURES, Zone.FIELD)
    put_exactly(scene, DIE, scene.x[DIE], scene.y[DIE])
    begin(game, Phase.FOUL, team_of(offender))
    take_up(game, offender)
    game.stage = Stage.PLACE
    announce(game, News.FOUL, game.seat, number_of(offender), 0)


@inline_kernel
def _spot_at(game: Record, ux: float, uy: float) -> tuple[float, float]:
    """Where the chosen disk stands if it is placed in the direction (ux, uy) from the die."""
    scene = game.scene
    gap = OFFENDER_GAP if game.phase == Phase.FOUL else TAKER_GAP
    distance = gap + np.float64(scene.radius[DIE]) + np.float64(scene.radius[game.chosen])
    return scene.x[DIE] + distance * ux, scene.y[DIE] + distance * uy


@inline_kernel
def may_place_anywhere(game: Record) -> bool:
    """A quick test that spares most free kicks a look at each bearing."""
    scene = game.scene
    fits_before_offender = TAKER_GAP + 2.0 * scene.radius[game.chosen] < OFFENDER_GAP
    return bool(abs(scene.x[DIE]) < _CLEAR_OF_GOALS and fits_before_offender)


@kernel
def may_place(game: Record, ux: float, uy: float) -> bool:
    """Outside the pitch for a corner (F18); off the goal and the other placed disk (F22)."""
    x, y = _spot_at(game, ux, uy)
    radius = np.float64(game.scene.radius[game.chosen])
    if game.phase == Phase.CORNER:
        return wholly_outside(x, y, radius)
    if in_small_area(x, y) and not is_keeper_at_home(game, game.chosen, x, y):
        return False
    return not overlapping(game.scene, x, y, radius) & (FIXTURES | set_of(game.offender))


@inline_kernel
def may_aim(game: Record, uy: float) -> bool:
    """Any way, except that a throw-in goes into the pitch (F14)."""
    return bool(game.phase != Phase.THROW_IN or uy * game.scene.y[DIE] < 0.0)


@kernel
def place_disk(game: Record, ux: float, uy: float) -> None:
    """Place the chosen disk in a legal direction from the die, at no cost in time (F18, F22)."""
    disk = int(game.chosen)
    x, y = _spot_at(game, ux, uy)
    put_exactly(game.scene, disk, x, y)
    announce(game, News.PLACE, game.seat, number_of(disk), 0)
    if game.phase == Phase.FOUL:
        begin(game, Phase.FREE_KICK, 1 - game.seat)
        game.offender = disk
    else:
        game.stage = Stage.AIM
