"""The feature set `flicks_v0`: shots, passes, blocks and runs, each to be steered a little.

A scale has a sign, so that a pick and its mirror image are steered alike.
"""

import math

import numpy as np

from touchline.agents.games.fito_football.features import lay_out
from touchline.agents.games.fito_football.heuristic import geometry
from touchline.agents.games.fito_football.heuristic.discretize import middle_of_band
from touchline.agents.games.fito_football.heuristic.geometry import direction
from touchline.agents.games.fito_football.heuristic.plans import nearest_disk
from touchline.agents.games.fito_football.picks import courses
from touchline.agents.games.fito_football.picks.courses import GOAL, PICK, SPOT
from touchline.agents.games.fito_football.planner.vectors import aim_past_die
from touchline.agents.policy.feature_sets import copy_values, feature_record, first_set
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Array, Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear, copy, scratch
from touchline.envs.core.compiled.portable_math import atan2, cos_sin
from touchline.envs.fito_football.observation import VIEW
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, SQUAD, bodies_of
from touchline.envs.fito_football.rules.continuous import ON_THE_DIE, Component
from touchline.envs.fito_football.rules.formations import FREE_SET_UP
from touchline.envs.fito_football.rules.restarts import OFFENDER_GAP, may_aim
from touchline.envs.fito_football.rules.shots import cut_direction, line_to_die
from touchline.envs.fito_football.rules.turn import may_wait
from touchline.envs.fito_football.state import Phase, Stage, has_placed_taker, is_throw

VIEW_FEATURES = feature_record(
    "clock second_half lead loses_turn range keeper_home their_keeper_home",
    phase=len(Phase),
    stage=len(Stage),
    now=SPOT,
)
PICK_FEATURES, MOST_PICKS = PICK, 64

_LIST = np.dtype([("goal", GOAL), ("count", "i8"), ("band", "f8")], align=True)
"""`band` is the component `disk` of the picks that are being added."""
_Aim = tuple[float, float, float, float]
"""The component `aim`, its scale, and the direction that it stands for."""
_NEAREST = 3
"""How many disks get a choice of cuts. The others can only hit the die or an opponent ahead."""
_FEW_CUTS, _MANY_CUTS = 2, 6  # to each side
_FIRM, _PASS, _TAP, _COVER = 0.95, 25.0, 2.0, 10.0  # a power, and then cm from the die
_THINNEST = 0.25
_WHOLE = len(Component)
_HEAVY_TAKER = 0b10
_THROWS, _PLACES = 18, 12  # bearings round the circle
_FINE, _COARSE, _POWER, _SPIN = 0.04, 0.1, 0.4, 0.8  # scales


@inline_kernel
def _add(table: State, found: Record, picks: Array, aim: float, scale: float) -> Record:
    clear(picks[found.count])
    pick, found.count = as_record(picks[found.count], PICK), found.count + 1
    pick.anchor[Component.DISK], pick.anchor[Component.AIM] = found.band, aim
    pick.scale[Component.AIM] = math.copysign(scale, aim if aim else table.scene.y[DIE])
    if table.chosen != DIE:
        pick.keeper, pick.heavy = table.chosen == 0, table.scene.mass[table.chosen] / 30
    return pick


@inline_kernel
def _set_power(pick: Record, power: float) -> None:
    pick.anchor[Component.POWER], pick.scale[Component.POWER] = 2 * power - 1, _POWER * power


@kernel
def _add_flick(table: State, found: Record, picks: Array, aim: _Aim, power: float) -> Record:
    component, scale, ux, uy = aim
    pick, power = _add(table, found, picks, component, scale), min(power, _FIRM)
    _set_power(pick, power)
    side = math.copysign(1.0, pick.scale[Component.AIM])
    pick.scale[Component.SPIN] = side * _SPIN
    courses.write_flick(table, found.goal, ux, uy, power, pick)
    pick.glance *= side
    return pick


@inline_kernel
def _cut(table: State, offset: float, scale: float) -> _Aim:
    ux, uy = cut_direction(table.scene, table.chosen, offset)
    return ON_THE_DIE * offset, scale, ux, uy


@inline_kernel
def _past_die(table: State, ux: float, uy: float) -> _Aim:
    aim = aim_past_die(table.scene, table.chosen, ux, uy)
    return _cut(table, aim / ON_THE_DIE, _FINE) if abs(aim) == ON_THE_DIE else (aim, _FINE, ux, uy)


@kernel
def _add_cuts(table: State, found: Record, picks: Array, cuts: int) -> None:
    """A shot at each gap, firm cuts across the die, a pass, a tap, and a block."""
    scene, disk = table.scene, int(table.chosen)
    ux, uy, widest = line_to_die(scene, disk)
    for gap in found.goal.gaps:
        wx, wy, _ = direction(ux - widest * gap[0], uy - widest * gap[1])
        cos, sin = wx * gap[0] + wy * gap[1], wx * gap[1] - wy * gap[0]
        if gap[2] > 0 and min(cos, ux * gap[0] + uy * gap[1]) > _THINNEST:
            offset = min(max(geometry.cut_offset(scene, cos, sin), -1.0), 1.0)
            _add_flick(table, found, picks, _cut(table, offset, _FINE), _FIRM)
    step = 1 / (cuts + 0.5)
    for cut in range(-cuts, cuts + 1):
        _add_flick(table, found, picks, _cut(table, cut * step, ON_THE_DIE * step / 2), _FIRM)
    longest, ratio = geometry.full_run(table, disk), geometry.carry_ratio(scene, disk)
    distance = (scene.radius[disk] + scene.radius[DIE]) * (1 / widest - 1)
    for carry in (_PASS, _TAP):
        _add_flick(
            table,
            found,
            picks,
            _cut(table, 0.0, _COARSE),
            math.sqrt((distance + carry / ratio) / longest),
        )
    gx, gy, _ = direction(-HALF_LENGTH - scene.x[DIE], -scene.y[DIE])
    x, y = scene.x[DIE] + _COVER * gx, scene.y[DIE] + _COVER * gy
    ux, uy, length = direction(x - scene.x[disk], y - scene.y[disk])
    _add_flick(table, found, picks, _past_die(table, ux, uy), math.sqrt(length / longest))


@inline_kernel
def _has_opponent_ahead(table: State) -> bool:
    scene, disk = table.scene, table.chosen
    run = geometry.full_run(table, disk)
    met = geometry.in_the_way(scene, disk, scene.x[disk], scene.y[disk], 1.0, 0.0, run)
    return met & bodies_of(1) != 0


@kernel
def _add_flicks(table: State, found: Record, picks: Array, disks: int) -> None:
    scene, cuts, rank = table.scene, _FEW_CUTS if without_lowest(disks) else _MANY_CUTS, 0
    while disks:
        table.chosen = disk = nearest_disk(scene, disks, scene.x[DIE], scene.y[DIE])
        found.band, disks, rank = middle_of_band(disk, SQUAD), disks & ~(1 << disk), rank + 1
        if rank <= _NEAREST:
            _add_cuts(table, found, picks, cuts)
        elif not _add_flick(table, found, picks, _cut(table, 0.0, 2 * _COARSE), _FIRM).touches:
            found.count -= 1
        if rank <= _NEAREST or _has_opponent_ahead(table):
            _add_flick(table, found, picks, _past_die(table, 1.0, 0.0), _FIRM)


@kernel
def _add_throws(table: State, found: Record, picks: Array) -> None:
    for index in range(_THROWS):
        aim = (2 * index + 1) / _THROWS - 1
        ux, uy = cos_sin(math.pi * aim)
        for power in (0.55, _FIRM):
            if may_aim(table, uy):
                pick = _add(table, found, picks, aim, 1 / _THROWS)
                _set_power(pick, power)
                run = power * power * geometry.full_run(table, DIE)
                courses.write_die(table, found.goal, (ux, uy, run), table.aim_error, pick)
                pick.glance *= math.copysign(1.0, aim)


@kernel
def _add_place(table: State, found: Record, picks: Array, aim: float, scale: float) -> None:
    scene, pick = table.scene, _add(table, found, picks, aim, scale)
    ux, uy = cos_sin(math.pi * aim)
    if table.phase == Phase.FOUL:
        pick.forward = ux
        x, y = scene.x[DIE] + OFFENDER_GAP * ux, scene.y[DIE] + OFFENDER_GAP * uy
        courses.write_rest(table, x, y, pick)
    else:  # a disk on this side would send the die the other way
        courses.write_die(table, found.goal, (-ux, -uy, HALF_LENGTH), table.aim_error, pick)
        pick.glance *= math.copysign(1.0, aim)
        pick.disk_x = scene.x[table.chosen] / HALF_LENGTH  # the post that it leaves


@kernel
def _add_places(table: State, found: Record, picks: Array, disks: int) -> None:
    """For the nearest disk, the most advanced, and a heavy one."""
    scene = table.scene
    takers = disks & _HEAVY_TAKER | 1 << nearest_disk(scene, disks, scene.x[DIE], scene.y[DIE])
    takers |= 1 << nearest_disk(scene, disks, HALF_LENGTH, 0.0)
    while takers:
        table.chosen, takers = lowest(takers), without_lowest(takers)
        found.band = middle_of_band(table.chosen, SQUAD)
        if table.phase == Phase.CORNER:  # from outside the pitch (F18)
            for index in range(1, _PLACES):
                aim = math.copysign(0.5 * index / _PLACES, scene.y[DIE])
                _add_place(table, found, picks, aim, 0.5 / _PLACES)
            continue
        for index in range(_PLACES):
            _add_place(table, found, picks, (2 * index + 1) / _PLACES - 1, 1 / _PLACES)
        if table.phase == Phase.FOUL:
            aim = atan2(-scene.y[DIE], -HALF_LENGTH - scene.x[DIE]) / math.pi
            _add_place(table, found, picks, aim, _FINE)
            continue
        for gap in found.goal.gaps:
            _add_place(table, found, picks, atan2(-gap[1], -gap[0]) / math.pi, _FINE)


@kernel
def _add_set_ups(table: State, found: Record, picks: Array) -> None:
    """The presets. A free set-up that someone else began is steered disk by disk."""
    if table.stage != Stage.FORMATION:
        _set_power(_add(table, found, picks, 0.0, 1.0), 0.5)
        return
    for formation in range(FREE_SET_UP):
        found.band = middle_of_band(formation, FREE_SET_UP + 1)
        _add(table, found, picks, 0.0, 0.0)


@kernel
def _write_view(seen: Record, goal: Record, view: Record) -> None:
    view.clock, view.second_half, view.lead = seen.clock, seen.second_half, seen.lead
    view.loses_turn, view.range = seen.loses_turn, seen.goal_range
    view.keeper_home, view.their_keeper_home = seen.seats[0].in_goal, seen.seats[1].in_goal
    copy_values(view.phase, seen.phase)
    copy_values(view.stage, seen.stage)
    copy(view.now, goal.now)


@kernel
def write(table: State, row: Array, view: Array, picks: Array) -> int:
    seen, found, disks = as_record(row, VIEW), scratch(_LIST), 0
    lay_out(table, seen)
    table.phase, table.stage, table.chosen = first_set(seen.phase), first_set(seen.stage), DIE
    found.count, found.band = 0, 0.0
    courses.survey(table, found.goal)
    _write_view(seen, found.goal, as_record(view, VIEW_FEATURES))
    for disk in range(SQUAD):
        disks |= (seen.choosable[disk] + seen.chosen[disk] > 0) << disk
    if is_throw(table.phase):
        _add_throws(table, found, picks)
    elif table.phase == Phase.SET_UP or not disks:
        _add_set_ups(table, found, picks)
    elif table.stage == Stage.PLACE or (
        table.stage == Stage.DISK and has_placed_taker(table.phase)
    ):
        _add_places(table, found, picks, disks)
    else:
        _add_flicks(table, found, picks, disks)
    if may_wait(table) and table.vector_size == _WHOLE:
        table.chosen = DIE
        pick = _add(table, found, picks, 0.0, 0.0)
        pick.anchor[Component.WAIT] = 1
        copy(pick.spot, found.goal.now)
    return int(found.count)
