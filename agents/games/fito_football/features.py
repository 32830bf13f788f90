"""Fito Football: the geometry of each disk, aim and power. No flick is simulated.

The view is laid out on the blank record, with the viewer as team 0, so that the heuristic's rules
of thumb can measure it.
"""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic.geometry import (
    ROUGHNESS,
    carry_ratio,
    chance_within,
    direction,
    free_run,
    full_run,
    gap_in_goal,
    has_open_shot,
    in_the_way,
    threat,
    turned_by,
)
from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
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
    STRIKE_SPIN,
)
from touchline.envs.fito_football.observation import PLACE_UNIT, VIEW
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH, HALF_WIDTH, POSTS, SQUAD
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.state import Phase, Stage

DISK = feature_record("keeper heavy nearness distance behind clear fouls chance range x")
"""`behind` is the cosine between its line to the die and the die's line to the goal."""
AIM = feature_record("touches fouls fullness forward outward to_goal chance miss free room")
"""Where the die would go; `free` and `room` are its run to the first disk and to the edge."""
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
        *((name, "f8") for name in ("full_run", "carry_ratio")),
        *((name, "f8") for name in ("ux", "uy", "lost", "carry")),  # the latest aim's
        ("run", "f8"),  # the latest power's, and the spot where it ends
        ("spot", REST),
    ]
)
"""What the moves of one view share, so that it is worked out once."""
_FAR = 4 * HALF_LENGTH


@kernel
def _lay_out(blank: Record, seen: Record, geometry: Record) -> None:
    scene = blank.scene
    blank.half, scene.present = 0, DISKS | POSTS | 1 << DIE
    x, y = scene.x[DIE], scene.y[DIE] = seen.die[0] * PLACE_UNIT, seen.die[1] * PLACE_UNIT
    for team in range(2):
        for index in range(SQUAD):
            scene.x[pitch.keeper_of(team) + index] = seen.seats[team].x[index] * PLACE_UNIT
            scene.y[pitch.keeper_of(team) + index] = seen.seats[team].y[index] * PLACE_UNIT
        if seen.seats[team].in_goal:
            return_to_goal(blank, team)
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
    if disk != DIE:
        geometry.to_x, geometry.to_y, geometry.widest = line_to_die(scene, disk)
        geometry.distance = (scene.radius[disk] + scene.radius[DIE]) / geometry.widest
        geometry.carry_ratio = carry_ratio(scene, disk)


@inline_kernel
def _variance(blank: Record, distance: float, cos: float) -> float:
    """Of the die's direction, after a flick from this far and a cut with this cosine."""
    spread = blank.aim_error * distance / (2.8 * max(cos, 0.05))
    return float(spread * spread + blank.scene.bounce_noise**2 + ROUGHNESS * ROUGHNESS)


@kernel
def _write_disk(blank: Record, geometry: Record, disk: int, out: Record) -> None:
    scene = blank.scene
    x, y = scene.x[disk], scene.y[disk]
    ux, uy, distance = direction(scene.x[DIE] - x, scene.y[DIE] - y)
    met = in_the_way(scene, disk, x, y, ux, uy, max(distance - 2.0, 0.0)) & DISKS
    out.keeper, out.heavy, out.x = disk == 0, scene.mass[disk] / 30, x / HALF_LENGTH
    out.nearness, out.distance = 8 / (distance + 5), distance / HALF_LENGTH
    out.behind = ux * geometry.goal_x + uy * geometry.goal_y
    out.clear, out.fouls = met == 0, met & pitch.bodies_of(1) != 0
    carry = max(full_run(blank, disk) - distance, 0.0) * carry_ratio(scene, disk)
    out.range = min(carry * max(out.behind, 0.0) ** 2 / (geometry.to_goal + 1), 2.0)
    for side in range(2):
        cos = ux * geometry.gaps[side, 0] + uy * geometry.gaps[side, 1]
        chance = chance_within(geometry.gaps[side, 2], _variance(blank, distance, cos))
        out.chance = max(out.chance, chance * geometry.open[side] * (cos > 0) * (met == 0))


@kernel
def _write_way(blank: Record, geometry: Record, variance: float, out: Record) -> None:
    scene, ux, uy = blank.scene, geometry.ux, geometry.uy
    x, y = scene.x[DIE], scene.y[DIE]
    out.touches, out.forward, out.outward = 1, ux, uy * math.copysign(1.0, y)
    out.to_goal, out.miss = ux * geometry.goal_x + uy * geometry.goal_y, 1
    to_end = (HALF_LENGTH - x * math.copysign(1.0, ux)) / (abs(ux) + 1e-6)
    to_side = (HALF_WIDTH - y * math.copysign(1.0, uy)) / (abs(uy) + 1e-6)
    room = max(min(to_end, to_side), 0.0)
    out.room = room / HALF_LENGTH
    out.free = free_run(scene, DIE, ux, uy, room, 1 << blank.chosen) / HALF_LENGTH
    for side in range(2):
        gap = geometry.gaps[side]
        if ux * gap[0] + uy * gap[1] > 0:
            off = (ux * gap[1] - uy * gap[0]) ** 2 / (variance + gap[2] * gap[2] / 3)
            chance = chance_within(gap[2], variance) / (1 + off / 2 + off * off / 4)
            out.chance = max(out.chance, chance * (0.2 + 0.8 * geometry.open[side]))
            out.miss = min(out.miss, off / (off + 16))


@kernel
def _write_aim(blank: Record, geometry: Record, ux: float, uy: float, out: Record) -> None:
    """Also leaves in `geometry` how the die would run."""
    scene, disk = blank.scene, blank.chosen
    geometry.ux, geometry.uy, geometry.lost, geometry.carry = ux, uy, 0.0, 1.0
    if disk == DIE:
        out.fullness = 1
        _write_way(blank, geometry, _variance(blank, 2.8, 1.0), out)
        return
    x, y = scene.x[disk], scene.y[disk]
    to_x, to_y, widest = geometry.to_x, geometry.to_y, geometry.widest
    distance, offset = geometry.distance, to_x * uy - to_y * ux
    touches = abs(offset) < widest and to_x * ux + to_y * uy > 0
    met = in_the_way(scene, disk, x, y, ux, uy, max(distance - 2.0, 0.0) if touches else 30.0)
    out.fouls = met & pitch.bodies_of(1) != 0
    if not touches or met & DISKS:
        geometry.carry, out.forward = 0.0, ux
        out.to_goal = ux * to_x + uy * to_y
        return
    sin = offset / widest
    cos = math.sqrt(1 - sin * sin)
    # Friction between the rims drags the die towards the disk's own line.
    drag = min(abs(sin) / (cos * (2 + 3 * scene.restitution) + 1e-9), scene.rim_friction)
    normal_x, normal_y = turned_by(ux, uy, -sin)
    geometry.ux, geometry.uy = turned_by(normal_x, normal_y, math.copysign(drag, sin))
    geometry.lost = distance * (1 - widest * cos)
    geometry.carry, out.fullness = geometry.carry_ratio * cos * cos, cos
    _write_way(blank, geometry, _variance(blank, distance, cos), out)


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
        _write_disk(blank, geometry, blank.chosen, view.disk)
    if seen.stage[Stage.POWER]:
        _write_aim(blank, geometry, np.float64(seen.aim[0]), np.float64(seen.aim[1]), view.aim)


@kernel
def _write_bearing(blank: Record, seen: Record, geometry: Record, index: int, move: Record) -> None:
    if seen.stage[Stage.PLACE]:  # a disk on this side would send the die the other way
        geometry.ux, geometry.uy = -BEARING_X[index], -BEARING_Y[index]
        _write_way(blank, geometry, _variance(blank, 20.0, 1.0), move.aim)
    else:
        _write_aim(blank, geometry, BEARING_X[index], BEARING_Y[index], move.aim)


@kernel
def _write_move(
    blank: Record, seen: Record, geometry: Record, view: Record, action: int, move: Record
) -> None:
    if action == ACTIONS.wait:
        move.waits = 1
    elif action >= ACTIONS.power:
        copy(move.aim, view.aim)
        _write_rest(blank, geometry, view.aim, STRIKE_POWER[action - ACTIONS.power], move.rest)
    elif action >= ACTIONS.bearing:
        _write_bearing(blank, seen, geometry, action - ACTIONS.bearing, move)
    elif action >= ACTIONS.cut and blank.chosen != DIE:
        sin = CUT_OFFSETS[action - ACTIONS.cut] * geometry.widest
        ux, uy = turned_by(geometry.to_x, geometry.to_y, sin)
        _write_aim(blank, geometry, ux, uy, move.aim)
    elif ACTIONS.disk <= action < ACTIONS.cut:
        _write_disk(blank, geometry, action - ACTIONS.disk, move.disk)
    elif ACTIONS.row <= action < ACTIONS.disk:
        move.spot = abs(ROW_Y[action - ACTIONS.row]) / HALF_WIDTH
    elif ACTIONS.column <= action < ACTIONS.row:
        move.spot = COLUMN_X[action - ACTIONS.column] / HALF_LENGTH
    elif action < ACTIONS.column:
        move.formation[action] = 1


@kernel
def write(blank: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, geometry, out = (as_record(row, VIEW), scratch(_GEOMETRY), as_record(view, VIEW_FEATURES))
    clear(geometry)
    _lay_out(blank, seen, geometry)
    chosen = first_set(seen.chosen)
    _choose(blank, geometry, DIE if chosen < 0 or seen.phase[Phase.SET_UP] else chosen)
    _write_view(blank, seen, geometry, out)
    for index in range(len(legal)):
        move, strike = as_record(moves[index], MOVE_FEATURES), legal[index] - ACTIONS.power
        spins = POWERS <= strike < len(STRIKE_SPIN)
        if spins and index >= POWERS and legal[index - POWERS] == legal[index] - POWERS:
            copy(moves[index], moves[index - POWERS])  # the same power, measured already
        else:
            _write_move(blank, seen, geometry, out, legal[index], move)
        if spins:
            move.rest.spin = 1
