"""Fito Football: what the spot on which the die lies, or would stop, is worth to either team."""

import numpy as np

from touchline.agents.games.fito_football.features.aims import meets
from touchline.agents.games.fito_football.heuristic import geometry
from touchline.agents.games.fito_football.heuristic.geometry import GAP_MIDDLES, direction, threat
from touchline.agents.policy.feature_sets import feature_record
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record
from touchline.envs.core.compiled.simd import Vector, converted, like, load, store, where
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.actions import POWERS, STRIKE_POWER
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_GOAL, HALF_LENGTH, HALF_WIDTH

GOAL = np.dtype(
    [
        ("gaps", "f8", (2, 3)),  # the two ways past the barrier, and half the angle of each
        ("open", "f8", (2,)),
        *((name, "f8") for name in ("x", "y", "distance")),  # from the die
    ]
)
REST = feature_record(
    "power spin travel x wide out in_area blocked reaches threat openness danger exposure"
)
"""Where the die would stop, and the chance of a goal from there for either team."""
_LANES, _FEATURES = 16, REST.itemsize // 4
REST_LANES = np.dtype([(name, "f4", (_LANES,)) for name in REST.names or ()])
_BY_FEATURE = np.dtype([("numbers", "f4", (_FEATURES, _LANES))])
_FLAT = np.dtype([("numbers", "f4", (_FEATURES,))])
_POWERS = np.resize(STRIKE_POWER[:POWERS], _LANES)
_FAR = 4 * HALF_LENGTH


@kernel
def survey(table: State, goal: Record) -> None:
    """The goal that team 0 attacks, as it is seen from the die."""
    scene = table.scene
    x, y = scene.x[DIE], scene.y[DIE]
    goal.x, goal.y, goal.distance = direction(HALF_LENGTH - x, -y)
    for side in range(2):
        ux, uy, half_angle = geometry.gap_in_goal(table, 0, x, y, 2.0 * side - 1.0)
        goal.gaps[side, 0], goal.gaps[side, 1], goal.gaps[side, 2] = ux, uy, max(half_angle, 0.0)
    for side in range(2):
        ux, uy = goal.gaps[side, 0], goal.gaps[side, 1]
        goal.open[side] = not geometry.is_blocked(scene, x, y, ux, uy, goal.distance, DISKS)


@kernel
def write_spot(table: State, x: float, y: float, out: Record) -> None:
    out.x, out.wide, out.in_area = x / HALF_LENGTH, abs(y) / HALF_WIDTH, pitch.in_small_area(x, y)
    out.threat, out.danger = threat(table, 0, x, y, 0), threat(table, 1, x, y, 0)
    out.openness = out.threat * geometry.has_open_shot(table, 0, x, y)
    out.exposure = out.danger * geometry.has_open_shot(table, 1, x, y)


@inline_kernel
def _covered(table: State, shared: Record, goal_x: float, x: Vector, y: Vector) -> int:
    """The lanes in which disks bar both ways to a goal."""
    scene, lanes = table.scene, -1
    for side in GAP_MIDDLES:
        ux, uy, length = direction(goal_x - x, side * HALF_GOAL - y)
        rays = x - scene.x[DIE], y - scene.y[DIE], ux, uy, length, scene.radius[DIE]
        lanes &= meets(shared, rays, scene.present & DISKS)
    return lanes


@kernel
def write_rests(table: State, shared: Record, aim: Record, out: Record) -> None:
    """A lane for each power, after the chosen aim."""
    scene, power = table.scene, load(_POWERS, 0, _LANES)
    run = max(power * power * shared.full_run - shared.lost, 0.0) * shared.carry
    free, room = aim.free * HALF_LENGTH, aim.room * HALF_LENGTH
    x = converted(scene.x[DIE] + min(run, free) * shared.ux, np.float32)
    y = converted(scene.y[DIE] + min(run, free) * shared.uy, np.float32)
    ours, theirs, one = threat(table, 0, x, y, 0), threat(table, 1, x, y, 0), like(x, 1.0)
    store(out.power, 0, converted(power, np.float32))
    store(out.travel, 0, converted(min(run, _FAR), np.float32) / _FAR)
    store(out.reaches, 0, min(converted(run, np.float32) / (shared.goal.distance + 1), 1.5))
    store(out.blocked, 0, where((run > free) * (free < room), one, 0.0))
    store(out.out, 0, where((run > room) * (free >= room), one, 0.0))
    store(out.x, 0, x / HALF_LENGTH)
    store(out.wide, 0, abs(y) / HALF_WIDTH)
    store(out.in_area, 0, where(pitch.in_small_area(x, y), one, 0.0))
    store(out.threat, 0, ours)
    store(out.danger, 0, theirs)
    store(out.openness, 0, where(_covered(table, shared, HALF_LENGTH, x, y), 0.0, ours))
    store(out.exposure, 0, where(_covered(table, shared, -HALF_LENGTH, x, y), 0.0, theirs))


@inline_kernel
def copy_rest(rests: Record, strike: int, out: Record) -> None:
    source, target = as_record(rests, _BY_FEATURE).numbers, as_record(out, _FLAT).numbers
    for feature in range(_FEATURES):
        target[feature] = source[feature, strike % POWERS]
    out.spin = strike >= POWERS
