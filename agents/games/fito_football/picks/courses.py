"""Where geometry says that a pick would take the die and the disk. No flick is simulated."""

import math

import numpy as np

from touchline.agents.games.fito_football.features import spots
from touchline.agents.games.fito_football.features.spots import write_spot
from touchline.agents.games.fito_football.heuristic import geometry
from touchline.agents.games.fito_football.heuristic.geometry import ROUGHNESS, direction
from touchline.agents.policy.feature_sets import feature_record
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import copy
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.scene import NOBODY
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, HALF_WIDTH
from touchline.envs.fito_football.rules.continuous import COMPONENTS

SPOT = feature_record("x wide in_area threat openness danger exposure")
"""Where the die would stop, and the chance of a goal from there for either team."""
PICK = feature_record(
    "keeper heavy nearness distance touches fouls fullness forward outward to_goal chance miss "
    "travel blocked glance out disk_x covers",
    spot=SPOT,
    anchor=len(COMPONENTS),
    scale=len(COMPONENTS),
)
GOAL = np.dtype([*spots.GOAL.descr, ("now", SPOT)], align=True)
"""What the picks of one view share."""
_STILL_RUNS = 0.6
"""The share of its run that a disk keeps after it has hit the die."""


@kernel
def survey(table: State, goal: Record) -> None:
    spots.survey(table, goal)
    write_spot(table, table.scene.x[DIE], table.scene.y[DIE], goal.now)


@inline_kernel
def _first_met(
    scene: Record, body: int, ux: float, uy: float, length: float, ignored: int
) -> tuple[float, int, float]:
    """The run to the first other body, that body, and how far to the left it lies, from -1 to 1."""
    x, y, met, aside = scene.x[body], scene.y[body], NOBODY, 0.0
    others = geometry.in_the_way(scene, body, x, y, ux, uy, length) & ~ignored
    while others:
        other, others = lowest(others), without_lowest(others)
        dx, dy = scene.x[other] - x, scene.y[other] - y
        reach, across = np.float64(scene.radius[other]) + scene.radius[body], dy * ux - dx * uy
        run = dx * ux + dy * uy - math.sqrt(abs(reach * reach - across * across))
        if run < length:
            length, met, aside = run, other, across / reach
    return max(length, 0.0), met, aside


@kernel
def write_die(
    table: State, goal: Record, way: tuple[float, float, float], spread: float, out: Record
) -> None:
    """The die runs in a direction and for a length, with this error of direction in radians."""
    scene, (ux, uy, run) = table.scene, way
    x, y = scene.x[DIE], scene.y[DIE]
    out.touches, out.forward, out.outward = 1, ux, uy * math.copysign(1.0, y)
    out.to_goal, out.miss = ux * goal.x + uy * goal.y, 1
    out.travel = min(run / (goal.distance + 1), 1.5)
    variance = spread * spread + scene.bounce_noise**2 + ROUGHNESS * ROUGHNESS
    for side in range(2):
        gap = goal.gaps[side]
        if ux * gap[0] + uy * gap[1] > 0:
            off = (ux * gap[1] - uy * gap[0]) ** 2 / (variance + gap[2] * gap[2] / 3)
            chance = geometry.chance_within(gap[2], variance) / (1 + off / 2 + off * off / 4)
            chance *= (0.2 + 0.8 * goal.open[side]) * (run > goal.distance)
            out.chance, out.miss = max(out.chance, chance), min(out.miss, off / (off + 16))
    to_end = (HALF_LENGTH - x * math.copysign(1.0, ux)) / (abs(ux) + 1e-6)
    to_side = (HALF_WIDTH - y * math.copysign(1.0, uy)) / (abs(uy) + 1e-6)
    room = max(min(to_end, to_side), 0.0)
    length, met, aside = _first_met(scene, DIE, ux, uy, min(run, room), pitch.set_of(table.chosen))
    out.blocked, out.glance, out.out = met != NOBODY, aside, met == NOBODY and run > room
    write_spot(table, x + length * ux, y + length * uy, out.spot)


@kernel
def write_rest(table: State, x: float, y: float, out: Record) -> None:
    """The disk stops at (x, y), which may be between the die and its own goal."""
    scene = table.scene
    ux, uy, _ = direction(-HALF_LENGTH - scene.x[DIE], -scene.y[DIE])
    dx, dy = x - scene.x[DIE], y - scene.y[DIE]
    out.disk_x = min(max(x / HALF_LENGTH, -1.0), 1.0)
    out.covers = (dx * ux + dy * uy > 0) / (1 + (dx * uy - dy * ux) ** 2 / 9) * (x > -HALF_LENGTH)


@kernel
def write_flick(
    table: State, goal: Record, ux: float, uy: float, power: float, out: Record
) -> None:
    """The chosen disk is flicked in this direction."""
    scene, disk = table.scene, int(table.chosen)
    x, y, run = scene.x[disk], scene.y[disk], power * power * geometry.full_run(table, disk)
    distance = direction(scene.x[DIE] - x, scene.y[DIE] - y)[2]
    out.nearness, out.distance = 8 / (distance + 5), distance / HALF_LENGTH
    length, met, aside = _first_met(scene, disk, ux, uy, run, pitch.set_of(pitch.barrier_of(0)))
    if met == DIE:
        cos = math.sqrt(max(1 - aside * aside, 0.0))
        # Friction between the rims drags the die towards the disk's own line.
        drag = min(abs(aside) / (cos * (2 + 3 * scene.restitution) + 1e-9), scene.rim_friction)
        normal_x, normal_y = geometry.turned_by(ux, uy, aside)
        way_x, way_y = geometry.turned_by(normal_x, normal_y, -math.copysign(drag, aside))
        carry = (run - length) * geometry.carry_ratio(scene, disk) * cos * cos
        reach = np.float64(scene.radius[disk]) + scene.radius[DIE]
        spread = table.aim_error * distance / (reach * max(cos, 0.05))
        write_die(table, goal, (way_x, way_y, carry), spread, out)
        out.fullness, length = cos, length + _STILL_RUNS * (run - length)
    elif pitch.set_of(met) & pitch.bodies_of(1):  # the free kick is taken from there (F22)
        out.fouls, out.forward = 1, ux
        write_spot(table, x + length * ux, y + length * uy, out.spot)
    else:
        out.forward = ux
        copy(out.spot, goal.now)
    write_rest(table, x + length * ux, y + length * uy, out)
