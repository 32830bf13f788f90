"""Refuse a loaded position that the rules could not have left."""

import math

import numpy as np

from touchline.envs.core.compiled.bits import members
from touchline.envs.core.compiled.jit import Record, State
from touchline.envs.core.config import seat_name
from touchline.envs.core.position import refusal, require
from touchline.envs.fito_football.physics.scene import NOBODY, TOUCHING
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    FIXTURES,
    HALF_LENGTH,
    HALF_WIDTH,
    OUTFIELD,
    SMALL_AREA_FRONT,
    barrier_of,
    in_small_area,
    number_of,
    on_pitch,
    team_of,
    wholly_outside,
)
from touchline.envs.fito_football.rules.keeper import is_keeper_at_home
from touchline.envs.fito_football.rules.restarts import OFFENDER_GAP, TAKER_GAP, may_aim
from touchline.envs.fito_football.rules.spots import Zone, in_zone
from touchline.envs.fito_football.state import Phase, Stage, facing, has_placed_taker

_GAP_TOLERANCE = 0.01


def piece_name(body: int) -> str:
    if body >= DIE:
        return "the die" if body == DIE else "a post"
    piece = "the barrier" if body == barrier_of(team_of(body)) else f"disk {number_of(body)}"
    return f"{piece} of {seat_name(team_of(body))}"


def _disks_on(scene: Record) -> list[int]:
    return members(scene.present & DISKS)


def overlapping_pairs(scene: Record) -> list[tuple[int, int]]:
    """Each disk or die in play, with each body that it does more than touch."""
    xs, ys, radii = scene.x, scene.y, scene.radius.astype(float)
    gaps = np.sqrt((xs - xs[:, None]) ** 2 + (ys - ys[:, None]) ** 2) - radii - radii[:, None]
    present = int(scene.present)
    return [
        (body, other)
        for body, other in np.argwhere(gaps < -TOUCHING).tolist()
        if body != other and (present & ~FIXTURES) >> body & present >> other & 1
    ]


def _check_clear(scene: Record, where: str) -> None:
    for body, other in overlapping_pairs(scene):
        raise refusal(f"{piece_name(body)} overlaps {piece_name(other)}{where}")


def check_set_ups(state: State) -> None:
    """With the teams lined up: the order of setting up, and each disk's spot (F7)."""
    for team in range(2):
        fewest = most = OUTFIELD
        if state.phase == Phase.SET_UP and team == state.seat:
            fewest, most = 0, 0 if state.stage == Stage.FORMATION else OUTFIELD - 1
        elif state.phase == Phase.SET_UP and team != state.half:
            fewest = most = 0
        if not fewest <= state.placed[team] <= most:
            wanted = most if fewest == most else f"at most {most}"
            raise refusal(
                f"the set_up of {seat_name(team)} must have {wanted} spots at this point, "
                f"not {state.placed[team]}"
            )
    scene = state.scene
    for disk in _disks_on(scene):
        ahead = facing(state, team_of(disk))
        x, y, radius = ahead * scene.x[disk], ahead * scene.y[disk], float(scene.radius[disk])
        if not in_zone(Zone.LEFT_HALF, x, y, radius):
            raise refusal(
                f"the set_up must have {piece_name(disk)} wholly in its own half (x below 0), "
                "on the pitch and out of the small area"
            )
    _check_clear(scene, " in the set_up")


def check(state: State) -> None:
    scene = state.scene
    _check_die(state)
    if state.chosen != NOBODY and not scene.present >> int(state.chosen) & 1:
        raise refusal("a keeper that is chosen is no longer in goal")
    if state.offender != NOBODY and not scene.present >> int(state.offender) & 1:
        raise refusal("a keeper that is the offender is not in goal")
    if state.stage == Stage.POWER and not may_aim(state, state.aim_y):
        raise refusal("a throw-in must be aimed into the pitch")
    gaps = {int(state.offender): OFFENDER_GAP}
    if has_placed_taker(state.phase) and state.stage >= Stage.AIM:
        gaps[int(state.chosen)] = TAKER_GAP
    for disk in _disks_on(scene):
        _check_disk(state, disk, gaps.get(disk))
    _check_clear(scene, "")


def _check_die(state: State) -> None:
    x, y, radius = state.scene.x[DIE], state.scene.y[DIE], float(state.scene.radius[DIE])
    if abs(x) > HALF_LENGTH + radius or abs(y) > HALF_WIDTH + radius:
        raise refusal("the die is off the pitch")
    require(not in_small_area(x, y), "the die cannot rest in a small area")
    ahead = facing(state, state.seat)
    on_centre_spot = (x == 0 and y == 0, "on the centre spot")
    within_lines = (on_pitch(x, y), "within the lines")
    fits, place = {
        Phase.SET_UP: on_centre_spot,
        Phase.KICK_OFF: on_centre_spot,
        Phase.THROW_IN: (on_pitch(x, y) and abs(y) == HALF_WIDTH, "on a touch line"),
        Phase.GOAL_KICK: (
            x == -ahead * SMALL_AREA_FRONT and y == 0,
            f"at ({-ahead * SMALL_AREA_FRONT:g}, 0)",
        ),
        Phase.CORNER: (
            x == ahead * HALF_LENGTH and abs(y) == HALF_WIDTH,
            f"at ({ahead * HALF_LENGTH:g}, ±{HALF_WIDTH:g})",
        ),
        Phase.FOUL: within_lines,
        Phase.FREE_KICK: within_lines,
    }.get(Phase(state.phase), (True, ""))
    require(fits, f"in this phase the die must be {place}")


def _check_disk(state: State, disk: int, gap: float | None) -> None:
    """`gap` is how far from the die a disk that was placed for a set piece stands."""
    scene, name = state.scene, piece_name(disk)
    x, y, radius = scene.x[disk], scene.y[disk], float(scene.radius[disk])
    outside = wholly_outside(x, y, radius)
    require(gap is not None or not outside, f"{name} is off the pitch")
    if gap is not None:
        dx, dy = x - scene.x[DIE], y - scene.y[DIE]
        distance = math.sqrt(dx * dx + dy * dy)
        if abs(distance - radius - float(scene.radius[DIE]) - gap) > _GAP_TOLERANCE:
            raise refusal(f"{name} must have a gap of {gap:g} cm to the die")
        if state.phase == Phase.CORNER and not outside:
            raise refusal(f"{name} must take the corner from outside the pitch")
    in_play = disk in (state.chosen, state.offender)
    if in_small_area(x, y) and not (in_play and is_keeper_at_home(state, disk, x, y)):
        raise refusal(f"{name} cannot rest in a small area")
