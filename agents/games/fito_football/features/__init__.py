"""Fito Football: the geometry of each disk, aim and power. No flick is simulated.

The view is laid out on the blank record, with the viewer as team 0, so that the heuristic's rules
of thumb can measure it.
"""

import numpy as np

from touchline.agents.games.fito_football.features import aims
from touchline.agents.games.fito_football.features.aims import AIM, AIM_LANES, LANES
from touchline.agents.games.fito_football.features.disks import DISK, DISK_LANES, write_disks
from touchline.agents.games.fito_football.heuristic.geometry import (
    carry_ratio,
    direction,
    full_run,
    gap_in_goal,
    has_open_shot,
    in_the_way,
    threat,
)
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
    POWERS,
    ROW_Y,
    STRIKE_POWER,
)
from touchline.envs.fito_football.observation import PLACE_UNIT, VIEW
from touchline.envs.fito_football.physics.scene import MAX_BODIES
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH, HALF_WIDTH, POSTS, SQUAD
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.state import Phase, Stage

REST = feature_record(
    "power spin travel x wide out in_area blocked reaches threat openness danger exposure"
)
"""Where the die would stop, and the chance of a goal from there for either team."""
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
        ("gaps", "f8", (2, 3)),  # the two ways past the barrier
        ("open", "f8", (2,)),
        *((name, "f8") for name in ("goal_x", "goal_y", "to_goal")),
        *((name, "f8") for name in ("to_x", "to_y", "widest", "distance")),  # the chosen disk's
        *((name, "f4", (MAX_BODIES,)) for name in ("dx", "dy", "radius")),  # offsets from the die
        ("near", "i8"),  # the bodies that the chosen disk could run into
        *((name, "f8") for name in ("full_run", "carry_ratio")),
        *((name, "f8") for name in ("ux", "uy", "lost", "carry")),  # the chosen aim's
        ("run", "f8"),  # the latest power's, and the spot where it ends
        ("spot", REST),
    ]
)
"""What the moves of one view share, so that it is worked out once."""
_FAR = 4 * HALF_LENGTH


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
def _lay_out(blank: Record, seen: Record, geometry: Record) -> None:
    lay_out(blank, seen)
    scene = blank.scene
    x, y = scene.x[DIE], scene.y[DIE]
    geometry.goal_x, geometry.goal_y, geometry.to_goal = direction(HALF_LENGTH - x, -y)
    for side in range(2):
        ux, uy, half_angle = gap_in_goal(blank, 0, x, y, 2.0 * side - 1.0)
        geometry.gaps[side, 0], geometry.gaps[side, 1], geometry.gaps[side, 2] = (
            ux,
            uy,
            max(half_angle, 0.0),
        )
        geometry.open[side] = in_the_way(scene, DIE, x, y, ux, uy, geometry.to_goal) & DISKS == 0


@kernel
def _choose(blank: Record, geometry: Record, disk: int) -> None:
    scene, blank.chosen = blank.scene, disk
    geometry.full_run, geometry.run = full_run(blank, disk), -1.0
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
def _write_spot(blank: Record, x: float, y: float, out: Record) -> None:
    out.x, out.wide, out.in_area = (x / HALF_LENGTH, abs(y) / HALF_WIDTH, pitch.in_small_area(x, y))
    out.threat, out.danger = threat(blank, 0, x, y, 0), threat(blank, 1, x, y, 0)
    out.openness = out.threat * has_open_shot(blank, 0, x, y)
    out.exposure = out.danger * has_open_shot(blank, 1, x, y)


@kernel
def _write_rest(blank: Record, geometry: Record, aim: Record, power: float, out: Record) -> None:
    scene = blank.scene
    run = max(power * power * geometry.full_run - geometry.lost, 0.0) * geometry.carry
    free, room = aim.free * HALF_LENGTH, aim.room * HALF_LENGTH
    if min(run, free) != geometry.run:  # powers that miss, or meet a disk, all end on one spot
        way = geometry.run = min(run, free)
        x, y = scene.x[DIE] + way * geometry.ux, scene.y[DIE] + way * geometry.uy
        _write_spot(blank, x, y, geometry.spot)
    copy(out, geometry.spot)
    out.power, out.travel = power, min(run, _FAR) / _FAR
    out.reaches = min(run / (geometry.to_goal + 1), 1.5)
    out.blocked, out.out = run > free and free < room, run > room and free >= room


@kernel
def _write_view(blank: Record, seen: Record, geometry: Record, view: Record) -> None:
    view.clock, view.second_half, view.lead = seen.clock, seen.second_half, seen.lead
    view.loses_turn, view.range = seen.loses_turn, seen.goal_range
    view.x, view.wide = seen.die[0], abs(seen.die[1])
    view.keeper_home, view.their_keeper_home = seen.seats[0].in_goal, seen.seats[1].in_goal
    copy_values(view.phase, seen.phase)
    copy_values(view.stage, seen.stage)
    _write_spot(blank, blank.scene.x[DIE], blank.scene.y[DIE], view.now)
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
    for index in range(len(legal)):
        move, strike = _move(moves, index), legal[index] - ACTIONS.power
        if index >= POWERS and legal[index - POWERS] == legal[index] - POWERS:
            copy(move, _move(moves, index - POWERS))  # the same power, measured already
        else:
            copy(move.aim, aim)
            _write_rest(blank, geometry, aim, STRIKE_POWER[strike], move.rest)
        move.rest.spin = strike >= POWERS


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
    _lay_out(blank, seen, geometry)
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
    _write_strikes(blank, geometry, out.aim, legal[powers:wait], moves[powers:])
    if wait < len(legal):
        _move(moves, wait).waits = 1
