"""Fito Football: the geometry of each disk, aim and power. No flick is simulated.

The view is laid out on the blank table, with the viewer as team 0, so that the heuristic's rules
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
from touchline.agents.network.feature_sets import facts, hot, transcribe
from touchline.envs.core.compiled.jit import Array, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, copy, scratch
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
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    HALF_LENGTH,
    HALF_WIDTH,
    POSTS,
    SQUAD,
    bodies_of,
    in_small_area,
    keeper_of,
)
from touchline.envs.fito_football.rules.keeper import return_to_goal
from touchline.envs.fito_football.rules.shots import cut_direction, line_to_die
from touchline.envs.fito_football.state import Phase, Stage

DISK = facts("keeper heavy nearness distance behind clear fouls chance range x")
"""`behind` is the cosine between its line to the die and the die's line to the goal."""
AIM = facts("touches fouls fullness forward outward to_goal chance miss free room")
"""Where the die would go; `free` and `room` are its run to the first disk and to the edge."""
REST = facts("power spin travel x wide out in_area blocked reaches threat openness danger exposure")
"""Where the die would stop, and the chance of a goal from there for either team."""
VIEW_FACTS = facts(
    "clock second_half lead loses_turn x wide range keeper_home their_keeper_home",
    phase=len(Phase),
    stage=len(Stage),
    now=REST,
    disk=DISK,
    aim=AIM,
)
MOVE_FACTS = facts("waits spot", formation=ACTIONS.column, disk=DISK, aim=AIM, rest=REST)

_SIGHT = np.dtype(
    [("gaps", "f8", (2, 3)), ("open", "f8", (2,))]
    + [(name, "f8") for name in ("ux", "uy", "goal_x", "goal_y", "to_goal", "lost", "carry")]
)
"""The two ways past the barrier; and of the latest aim, the die's way and what decides its run."""
_FAR = 4 * HALF_LENGTH


@kernel
def _lay_out(table: Record, seen: Record, seat_view: Record) -> None:
    scene = table.scene
    table.half, scene.present = 0, DISKS | POSTS | 1 << DIE
    x, y = scene.x[DIE], scene.y[DIE] = seen.die[0] * PLACE_UNIT, seen.die[1] * PLACE_UNIT
    for team in range(2):
        for index in range(SQUAD):
            scene.x[keeper_of(team) + index] = seen.seats[team].x[index] * PLACE_UNIT
            scene.y[keeper_of(team) + index] = seen.seats[team].y[index] * PLACE_UNIT
        if seen.seats[team].in_goal:
            return_to_goal(table, team)
    seat_view.goal_x, seat_view.goal_y, seat_view.to_goal = direction(HALF_LENGTH - x, -y)
    for side in range(2):
        ux, uy, half_angle = gap_in_goal(table, 0, x, y, 2.0 * side - 1.0)
        seat_view.gaps[side, 0], seat_view.gaps[side, 1], seat_view.gaps[side, 2] = (
            ux,
            uy,
            max(half_angle, 0.0),
        )
        seat_view.open[side] = in_the_way(scene, DIE, x, y, ux, uy, seat_view.to_goal) & DISKS == 0


@inline_kernel
def _variance(table: Record, distance: float, cos: float) -> float:
    """Of the die's direction, after a flick from this far and a cut with this cosine."""
    spread = table.aim_error * distance / (2.8 * max(cos, 0.05))
    return float(spread * spread + table.scene.bounce_noise**2 + ROUGHNESS * ROUGHNESS)


@kernel
def _write_disk(table: Record, seat_view: Record, disk: int, told: Record) -> None:
    scene = table.scene
    x, y = scene.x[disk], scene.y[disk]
    ux, uy, distance = direction(scene.x[DIE] - x, scene.y[DIE] - y)
    met = in_the_way(scene, disk, x, y, ux, uy, max(distance - 2.0, 0.0)) & DISKS
    told.keeper, told.heavy, told.x = disk == 0, scene.mass[disk] / 30, x / HALF_LENGTH
    told.nearness, told.distance = 8 / (distance + 5), distance / HALF_LENGTH
    told.behind = ux * seat_view.goal_x + uy * seat_view.goal_y
    told.clear, told.fouls = met == 0, met & bodies_of(1) != 0
    carry = max(full_run(table, disk) - distance, 0.0) * carry_ratio(scene, disk)
    told.range = min(carry * max(told.behind, 0.0) ** 2 / (seat_view.to_goal + 1), 2.0)
    for side in range(2):
        cos = ux * seat_view.gaps[side, 0] + uy * seat_view.gaps[side, 1]
        chance = chance_within(seat_view.gaps[side, 2], _variance(table, distance, cos))
        told.chance = max(told.chance, chance * seat_view.open[side] * (cos > 0) * (met == 0))


@kernel
def _write_way(table: Record, seat_view: Record, variance: float, told: Record) -> None:
    scene, ux, uy = table.scene, seat_view.ux, seat_view.uy
    x, y = scene.x[DIE], scene.y[DIE]
    told.touches, told.forward, told.outward = 1, ux, uy * math.copysign(1.0, y)
    told.to_goal, told.miss = ux * seat_view.goal_x + uy * seat_view.goal_y, 1
    to_end = (HALF_LENGTH - x * math.copysign(1.0, ux)) / (abs(ux) + 1e-6)
    to_side = (HALF_WIDTH - y * math.copysign(1.0, uy)) / (abs(uy) + 1e-6)
    room = max(min(to_end, to_side), 0.0)
    told.room = room / HALF_LENGTH
    told.free = free_run(scene, DIE, ux, uy, room, 1 << table.chosen) / HALF_LENGTH
    for side in range(2):
        gap = seat_view.gaps[side]
        if ux * gap[0] + uy * gap[1] > 0:
            off = (ux * gap[1] - uy * gap[0]) ** 2 / (variance + gap[2] * gap[2] / 3)
            chance = chance_within(gap[2], variance) / (1 + off / 2 + off * off / 4)
            told.chance = max(told.chance, chance * (0.2 + 0.8 * seat_view.open[side]))
            told.miss = min(told.miss, off / (off + 16))


@kernel
def _write_aim(table: Record, seat_view: Record, ux: float, uy: float, told: Record) -> None:
    """Also leaves in `seat_view` how the die would run."""
    scene, disk = table.scene, table.chosen
    seat_view.ux, seat_view.uy, seat_view.lost, seat_view.carry = ux, uy, 0.0, 1.0
    if disk == DIE:
        told.fullness = 1
        _write_way(table, seat_view, _variance(table, 2.8, 1.0), told)
        return
    x, y = scene.x[disk], scene.y[disk]
    to_x, to_y, widest = line_to_die(scene, disk)
    distance, offset = (scene.radius[disk] + scene.radius[DIE]) / widest, to_x * uy - to_y * ux
    touches = abs(offset) < widest and to_x * ux + to_y * uy > 0
    met = in_the_way(scene, disk, x, y, ux, uy, max(distance - 2.0, 0.0) if touches else 30.0)
    told.fouls = met & bodies_of(1) != 0
    if not touches or met & DISKS:
        seat_view.carry, told.forward = 0.0, ux
        told.to_goal = ux * to_x + uy * to_y
        return
    sin = offset / widest
    cos = math.sqrt(1 - sin * sin)
    # Friction between the rims drags the die towards the disk's own line.
    drag = min(abs(sin) / (cos * (2 + 3 * scene.restitution) + 1e-9), scene.rim_friction)
    normal_x, normal_y = turned_by(ux, uy, -sin)
    seat_view.ux, seat_view.uy = turned_by(normal_x, normal_y, math.copysign(drag, sin))
    seat_view.lost = distance * (1 - widest * cos)
    seat_view.carry, told.fullness = carry_ratio(scene, disk) * cos * cos, cos
    _write_way(table, seat_view, _variance(table, distance, cos), told)


@kernel
def _write_spot(table: Record, x: float, y: float, told: Record) -> None:
    told.x, told.wide, told.in_area = x / HALF_LENGTH, abs(y) / HALF_WIDTH, in_small_area(x, y)
    told.threat, told.danger = threat(table, 0, x, y, 0), threat(table, 1, x, y, 0)
    told.openness = told.threat * has_open_shot(table, 0, x, y)
    told.exposure = told.danger * has_open_shot(table, 1, x, y)


@kernel
def _write_rest(table: Record, seat_view: Record, aim: Record, power: float, told: Record) -> None:
    scene = table.scene
    run = max(power * power * full_run(table, table.chosen) - seat_view.lost, 0.0) * seat_view.carry
    free, room = aim.free * HALF_LENGTH, aim.room * HALF_LENGTH
    told.power, told.travel = power, min(run, _FAR) / _FAR
    told.reaches = min(run / (seat_view.to_goal + 1), 1.5)
    told.blocked, told.out = run > free and free < room, run > room and free >= room
    run = min(run, free)
    _write_spot(table, scene.x[DIE] + run * seat_view.ux, scene.y[DIE] + run * seat_view.uy, told)


@kernel
def _write_view(table: Record, seen: Record, seat_view: Record, view: Record) -> None:
    view.clock, view.second_half, view.lead = seen.clock, seen.second_half, seen.lead
    view.loses_turn, view.range = seen.loses_turn, seen.goal_range
    view.x, view.wide = seen.die[0], abs(seen.die[1])
    view.keeper_home, view.their_keeper_home = seen.seats[0].in_goal, seen.seats[1].in_goal
    transcribe(view.phase, seen.phase)
    transcribe(view.stage, seen.stage)
    _write_spot(table, table.scene.x[DIE], table.scene.y[DIE], view.now)
    if table.chosen != DIE:
        _write_disk(table, seat_view, table.chosen, view.disk)
    if seen.stage[Stage.POWER]:
        _write_aim(table, seat_view, np.float64(seen.aim[0]), np.float64(seen.aim[1]), view.aim)


@kernel
def _write_bearing(
    table: Record, seen: Record, seat_view: Record, index: int, move: Record
) -> None:
    if seen.stage[Stage.PLACE]:  # a disk on this side would send the die the other way
        seat_view.ux, seat_view.uy = -BEARING_X[index], -BEARING_Y[index]
        _write_way(table, seat_view, _variance(table, 20.0, 1.0), move.aim)
    else:
        _write_aim(table, seat_view, BEARING_X[index], BEARING_Y[index], move.aim)


@kernel
def _write_move(
    table: Record, seen: Record, seat_view: Record, view: Record, action: int, move: Record
) -> None:
    if action == ACTIONS.wait:
        move.waits = 1
    elif action >= ACTIONS.power:
        copy(move.aim, view.aim)
        _write_rest(table, seat_view, view.aim, STRIKE_POWER[action - ACTIONS.power], move.rest)
    elif action >= ACTIONS.bearing:
        _write_bearing(table, seen, seat_view, action - ACTIONS.bearing, move)
    elif action >= ACTIONS.cut and table.chosen != DIE:
        ux, uy = cut_direction(table.scene, table.chosen, CUT_OFFSETS[action - ACTIONS.cut])
        _write_aim(table, seat_view, ux, uy, move.aim)
    elif ACTIONS.disk <= action < ACTIONS.cut:
        _write_disk(table, seat_view, action - ACTIONS.disk, move.disk)
    elif ACTIONS.row <= action < ACTIONS.disk:
        move.spot = abs(ROW_Y[action - ACTIONS.row]) / HALF_WIDTH
    elif ACTIONS.column <= action < ACTIONS.row:
        move.spot = COLUMN_X[action - ACTIONS.column] / HALF_LENGTH
    elif action < ACTIONS.column:
        move.formation[action] = 1


@kernel
def write(table: Record, row: Array, legal: Array, view: Array, moves: Array) -> None:
    seen, seat_view, told = as_record(row, VIEW), scratch(_SIGHT), as_record(view, VIEW_FACTS)
    _lay_out(table, seen, seat_view)
    chosen = hot(seen.chosen)
    table.chosen = DIE if chosen < 0 or seen.phase[Phase.SET_UP] else chosen
    seat_view.ux, seat_view.uy, seat_view.lost, seat_view.carry = 0.0, 0.0, 0.0, 0.0
    _write_view(table, seen, seat_view, told)
    for index in range(len(legal)):
        move, strike = as_record(moves[index], MOVE_FACTS), legal[index] - ACTIONS.power
        spins = POWERS <= strike < len(STRIKE_SPIN)
        if spins and index >= POWERS and legal[index - POWERS] == legal[index] - POWERS:
            copy(moves[index], moves[index - POWERS])  # the same power, measured already
        else:
            _write_move(table, seen, seat_view, told, legal[index], move)
        if spins:
            move.rest.spin = 1
