"""Fito Football: the geometry of each disk, aim and power. No flick is simulated.

The view is laid out on the blank record, with the viewer as team 0, so that the heuristic's rules
of thumb can measure it.
"""

import numpy as np

from touchline.agents.games.fito_football.features import aims, spots
from touchline.agents.games.fito_football.features.aims import AIM, AIM_LANES, LANES
from touchline.agents.games.fito_football.features.disks import DISK, DISK_LANES, write_disks
from touchline.agents.games.fito_football.features.spots import GOAL, REST, REST_LANES
from touchline.agents.games.fito_football.heuristic.geometry import carry_ratio, full_run
from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.simd import converted, load, store
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import (
    ACTIONS,
    BEARING_X,
    BEARING_Y,
    COLUMN_X,
    CUT_OFFSETS,
    ROW_Y,
)
from touchline.envs.fito_football.observation import PLACE_UNIT, VIEW
from touchline.envs.fito_football.physics.scene import MAX_BODIES
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH, HALF_WIDTH, POSTS, SQUAD
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.state import Phase, Stage

VIEW_FEATURES = feature_record(
    "clock second_half lead loses_turn x wide range keeper_home their_keeper_home",
    phase=len(Phase),
    stage=len(Stage),
    now=REST,
    disk=DISK,
    aim=AIM,
)
MOVE_FEATURES = feature_record(
    "waits spot", formation=ACTIONS.column, disk=DISK, aim=AIM, rest=REST
)

_GEOMETRY = np.dtype(
    [
        ("goal", GOAL),
        *((name, "f8") for name in ("to_x", "to_y", "widest", "distance")),  # the chosen disk's
        *((name, "f4", (MAX_BODIES,)) for name in ("dx", "dy", "radius")),  # offsets from the die
        ("near", "i8"),  # the bodies that the chosen disk could run into
        *((name, "f8") for name in ("full_run", "carry_ratio")),
        *((name, "f8") for name in ("ux", "uy", "lost", "carry")),  # the chosen aim's
    ]
)
"""What the moves of one view share, so that it is worked out once."""


@kernel
def lay_out(blank: Record, seen: Record) -> None:
    scene = blank.scene
    blank.half, scene.present = 0, DISKS | POSTS | 1 << DIE
    scene.x[DIE], scene.y[DIE] = seen.die[0] * PLACE_UNIT, seen.die[1] * PLACE_UNIT
    for team in range(2):
        for index in range(SQUAD):
            scene.x[pitch.keeper_of(team) + index] = seen.seats[team].x[index] * PLACE_UNIT
            scene.y[pitch.keeper_of(team) + index] = seen.seats[team].y[index] * PLACE_UNIT
        if seen.seats[team].in_goal:
            return_to_goal(blank, team)


@kernel
def _choose(blank: Record, geometry: Record, disk: int) -> None:
    scene, blank.chosen = blank.scene, disk
    geometry.full_run = full_run(blank, disk)
    copy(geometry.radius, scene.radius)
    for first in range(0, MAX_BODIES, LANES):
        store(geometry.dx, first, converted(load(scene.x, first, LANES) - scene.x[DIE], np.float32))
        store(geometry.dy, first, converted(load(scene.y, first, LANES) - scene.y[DIE], np.float32))
    if disk != DIE:
        geometry.to_x, geometry.to_y, geometry.widest = line_to_die(scene, disk)
        geometry.distance = (scene.radius[disk] + scene.radius[DIE]) / geometry.widest
        geometry.carry_ratio = carry_ratio(scene, disk)
        near, farthest = 0, max(geometry.distance, aims.SHORT_FLICK)
        for first in range(0, DIE, LANES):
            dx = load(geometry.dx, first, LANES) - geometry.dx[disk]
            dy = load(geometry.dy, first, LANES) - geometry.dy[disk]
            limit = farthest + 2 * (load(scene.radius, first, LANES) + scene.radius[disk])
            near |= (dx * dx + dy * dy < limit * limit) << first
        geometry.near = near & scene.present & ~(1 << disk)


@kernel
def _write_chosen_aim(blank: Record, seen: Record, geometry: Record, out: Record) -> None:
    """Also leaves in `geometry` how the die would run."""
    lanes = scratch(AIM_LANES)
    for lane in range(LANES):
        aims.set_aim(geometry, lanes, lane, np.float64(seen.aim[0]), np.float64(seen.aim[1]))
    aims.write_aims(blank, geometry, lanes, False)
    aims.copy_lane(lanes, 0, out)
    geometry.ux, geometry.uy, geometry.carry = lanes.ux[0], lanes.uy[0], out.touches
    if out.touches and blank.chosen != DIE:
        geometry.lost = geometry.distance * (1 - geometry.widest * out.fullness)
        geometry.carry = geometry.carry_ratio * out.fullness * out.fullness


@kernel
def _write_view(blank: Record, seen: Record, geometry: Record, view: Record) -> None:
    view.clock, view.second_half, view.lead = seen.clock, seen.second_half, seen.lead
    view.loses_turn, view.range = seen.loses_turn, seen.goal_range
    view.x, view.wide = seen.die[0], abs(seen.die[1])
    view.keeper_home, view.their_keeper_home = seen.seats[0].in_goal, seen.seats[1].in_goal
    copy_values(view.phase, seen.phase)
    copy_values(view.stage, seen.stage)
    spots.write_spot(blank, blank.scene.x[DIE], blank.scene.y[DIE], view.now)
    if blank.chosen != DIE:
        lanes = scratch(DISK_LANES)
        clear(lanes)
        write_disks(blank, geometry, blank.chosen, 1, lanes)
        aims.copy_lane(lanes, 0, view.disk)
    if seen.stage[Stage.POWER]:
        _write_chosen_aim(blank, seen, geometry, view.aim)


@inline_kernel
def _move(moves: Array, index: int) -> Record:
    return as_record(moves[index], MOVE_FEATURES)


@kernel
def _write_disks(blank: Record, geometry: Record, legal: Array, moves: Array) -> None:
    lanes, first = scratch(DISK_LANES), -LANES
    clear(lanes)
    for index in range(len(legal)):
        disk = legal[index] - ACTIONS.disk
        if disk >= first + LANES:
            first = disk
            write_disks(blank, geometry, first, min(SQUAD - first, LANES), lanes)
        aims.copy_lane(lanes, disk - first, _move(moves, index).disk)


@kernel
def _write_aims(blank: Record, geometry: Record, placing: bool, legal: Array, moves: Array) -> None:
    """`legal` has only cuts, or only bearings."""
    lanes, last = scratch(AIM_LANES), len(legal) - 1
    for first in range(0, len(legal), LANES):
        if legal[first] < ACTIONS.bearing:
            for lane in range(LANES):
                lanes.sin[lane] = CUT_OFFSETS[legal[min(first + lane, last)] - ACTIONS.cut]
            aims.set_cuts(geometry, lanes)
        else:
            for lane in range(LANES):
                bearing = legal[min(first + lane, last)] - ACTIONS.bearing
                aims.set_aim(geometry, lanes, lane, BEARING_X[bearing], BEARING_Y[bearing])
        aims.write_aims(blank, geometry, lanes, placing)
        for lane in range(min(LANES, len(legal) - first)):
            aims.copy_lane(lanes, lane, _move(moves, first + lane).aim)


@kernel
def _write_strikes(
    blank: Record, geometry: Record, aim: Record, legal: Array, moves: Array
) -> None:
    rests = scratch(REST_LANES)
    spots.write_rests(blank, geometry, aim, rests)
    for index in range(len(legal)):
        copy(_move(moves, index).aim, aim)
        spots.copy_rest(rests, legal[index] - ACTIONS.power, _move(moves, index).rest)


@inline_kernel
def _write_set_up(action: int, move: Record) -> None:
    if action >= ACTIONS.row:
        move.spot = abs(ROW_Y[action - ACTIONS.row]) / HALF_WIDTH
    elif action >= ACTIONS.column:
        move.spot = COLUMN_X[action - ACTIONS.column] / HALF_LENGTH
    else:
        move.formation[action] = 1


@inline_kernel
def _begin(legal: Array, group: int, start: int) -> int:
    """Where a group of actions begins among the legal ones, which are in order."""
    while start < len(legal) and legal[start] < group:
        start += 1
    return start


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, geometry, out = (as_record(row, VIEW), scratch(_GEOMETRY), as_record(view, VIEW_FEATURES))
    clear(geometry)
    lay_out(blank, seen)
    spots.survey(blank, geometry.goal)
    chosen = first_set(seen.chosen)
    _choose(blank, geometry, DIE if chosen < 0 or seen.phase[Phase.SET_UP] else chosen)
    _write_view(blank, seen, geometry, out)
    disks = _begin(legal, ACTIONS.disk, 0)
    cuts = _begin(legal, ACTIONS.cut, disks)
    bearings = _begin(legal, ACTIONS.bearing, cuts)
    powers = _begin(legal, ACTIONS.power, bearings)
    wait, placing = _begin(legal, ACTIONS.wait, powers), seen.stage[Stage.PLACE] != 0
    for index in range(disks):
        _write_set_up(legal[index], _move(moves, index))
    _write_disks(blank, geometry, legal[disks:cuts], moves[disks:])
    if blank.chosen != DIE:
        _write_aims(blank, geometry, False, legal[cuts:bearings], moves[cuts:])
    _write_aims(blank, geometry, placing, legal[bearings:powers], moves[bearings:])
    if powers < wait:
        _write_strikes(blank, geometry, out.aim, legal[powers:wait], moves[powers:])
    if wait < len(legal):
        _move(moves, wait).waits = 1
