"""Fito Football: where the die would go after each aim, for eight aims at a time."""

import math
from typing import Any

import numpy as np

from touchline.agents.games.fito_football.heuristic.geometry import (
    ROUGHNESS,
    chance_within,
    turned_by,
)
from touchline.agents.policy.feature_sets import feature_record
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import as_record, clear
from touchline.envs.core.compiled.simd import Vector, like, load, store, where
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH, HALF_WIDTH

LANES = 8
_EVERY_LANE = (1 << LANES) - 1
Rays = tuple[Vector, Vector, Vector, Vector, Vector, Vector]
"""Of disks that move: the start as an offset from the die, the direction, length and radius."""


def in_lanes(features: np.dtype[Any], more: str) -> np.dtype[Any]:
    """A record with a vector for each of the features, and for some numbers that they need."""
    return np.dtype([(name, "f4", (LANES,)) for name in (*(features.names or ()), *more.split())])


AIM = feature_record("touches fouls fullness forward outward to_goal chance miss free room")
"""Where the die would go; `free` and `room` are its run to the first disk and to the edge."""
AIM_LANES = in_lanes(AIM, "ux uy sin")
"""`ux` and `uy` are of the aim, and then of the die. `sin` is of the cut, and 1 for a miss."""
_FEATURES = AIM.itemsize // 4  # and a disk has as many
_BY_FEATURE = np.dtype([("numbers", "f4", (_FEATURES, LANES))])
_FLAT = np.dtype([("numbers", "f4", (_FEATURES,))])
SHORT_FLICK = 30.0
"""How far a disk that misses the die is followed, in cm."""


@inline_kernel
def variance_of(blank: Record, distance: float, cos: Vector) -> Vector:
    """Of the die's direction, after a flick from this far and a cut with this cosine."""
    spread = blank.aim_error * distance / (2.8 * max(cos, 0.05))
    return spread * spread + (blank.scene.bounce_noise**2 + ROUGHNESS * ROUGHNESS)


@inline_kernel
def meets(geometry: Record, rays: Rays, others: int) -> int:
    """The lanes in which the disk runs into one of the `others`."""
    x, y, ux, uy, length, radius = rays
    depth = like(ux, 0.0)
    while others:
        other, others = lowest(others), without_lowest(others)
        dx, dy = geometry.dx[other] - x, geometry.dy[other] - y
        along, reach = dx * ux + dy * uy, geometry.radius[other] + radius
        depth = max(depth, min(along, reach - max(along - length, abs(dx * uy - dy * ux))))
    return int(depth > 0.0)


@inline_kernel
def _free_run(geometry: Record, ux: Vector, uy: Vector, length: Vector, others: int) -> Vector:
    """How much of `length` the die can go before it meets one of the `others`."""
    while others:
        other, others = lowest(others), without_lowest(others)
        dx, dy = geometry.dx[other], geometry.dy[other]
        along, across = dx * ux + dy * uy, dx * uy - dy * ux
        reach = geometry.radius[other] + geometry.radius[DIE]
        # Where the die passes by, the root is NaN, which is never the less.
        contact = along - math.sqrt(reach * reach - across * across)
        length = min(length, where(along > 0.0, contact, math.inf))
    return max(length, 0.0)


@inline_kernel
def _follow_die(
    blank: Record, geometry: Record, aims: Record, lanes: int, variance: Vector
) -> None:
    """Write the features of the die's way along `ux` and `uy`, in a set of lanes."""
    scene, ux, uy = blank.scene, load(aims.ux, 0, LANES), load(aims.uy, 0, LANES)
    x, y, one = scene.x[DIE], scene.y[DIE], like(ux, 1.0)
    to_end = (HALF_LENGTH - x * math.copysign(one, ux)) / (abs(ux) + 1e-6)
    to_side = (HALF_WIDTH - y * math.copysign(one, uy)) / (abs(uy) + 1e-6)
    room = max(min(to_end, to_side), 0.0)
    free = _free_run(geometry, ux, uy, room, scene.present & ~(1 << DIE | 1 << blank.chosen))
    best, miss = like(ux, 0.0), one
    for side in range(2):
        gap = geometry.goal.gaps[side]
        ahead, across = ux * gap[0] + uy * gap[1] > 0.0, ux * gap[1] - uy * gap[0]
        off = across * across / (variance + gap[2] * gap[2] / 3)
        chance = chance_within(gap[2], variance) / (1.0 + 0.5 * off + 0.25 * off * off)
        best = max(best, where(ahead, chance * (0.2 + 0.8 * geometry.goal.open[side]), 0.0))
        miss = min(miss, where(ahead, off / (off + 16.0), 1.0))
    to_goal = ux * geometry.goal.x + uy * geometry.goal.y
    store(aims.touches, 0, where(lanes, one, 0.0))
    store(aims.outward, 0, where(lanes, uy * math.copysign(1.0, y), 0.0))
    store(aims.to_goal, 0, where(lanes, to_goal, load(aims.to_goal, 0, LANES)))
    store(aims.chance, 0, where(lanes, best, 0.0))
    store(aims.miss, 0, where(lanes, miss, 0.0))
    store(aims.free, 0, where(lanes, free / HALF_LENGTH, 0.0))
    store(aims.room, 0, where(lanes, room / HALF_LENGTH, 0.0))


@inline_kernel
def set_aim(geometry: Record, aims: Record, lane: int, ux: float, uy: float) -> None:
    """The cut's sine is a small difference over a small width, so it takes double precision."""
    towards = geometry.to_x * ux + geometry.to_y * uy > 0
    sin = (geometry.to_x * uy - geometry.to_y * ux) / geometry.widest
    aims.ux[lane], aims.uy[lane], aims.sin[lane] = ux, uy, sin if towards else 1.0


@inline_kernel
def set_cuts(geometry: Record, aims: Record) -> None:
    """From the cuts that are in `aims.sin`."""
    ux, uy = turned_by(geometry.to_x, geometry.to_y, load(aims.sin, 0, LANES) * geometry.widest)
    store(aims.ux, 0, ux)
    store(aims.uy, 0, uy)


@kernel
def write_aims(blank: Record, geometry: Record, aims: Record, placing: bool) -> None:
    """After `set_aim` or `set_cuts`. A disk that is placed sends the die the other way."""
    scene, disk, sin = blank.scene, blank.chosen, load(aims.sin, 0, LANES)
    ux, uy = load(aims.ux, 0, LANES), load(aims.uy, 0, LANES)
    clear(as_record(aims, _BY_FEATURE))
    if placing or disk == DIE:
        ux, uy = (-ux, -uy) if placing else (ux, uy)
        hits, cos, distance = _EVERY_LANE, like(ux, 1.0), 20.0 if placing else 2.8
        store(aims.fullness, 0, cos * (0.0 if placing else 1.0))
    else:
        touches, distance, near = abs(sin) < 1.0, geometry.distance, geometry.near
        length = where(touches, like(ux, max(distance - 2.0, 0.0)), SHORT_FLICK)
        rays = geometry.dx[disk], geometry.dy[disk], ux, uy, length, scene.radius[disk]
        own = meets(geometry, rays, near & DISKS & pitch.bodies_of(0))
        theirs = meets(geometry, rays, near & DISKS & pitch.bodies_of(1))
        barrier = meets(geometry, rays, near & 1 << pitch.barrier_of(1))
        hits, cos = touches & ~(own | theirs), math.sqrt(1.0 - sin * sin)
        store(aims.fouls, 0, where(theirs | barrier, like(ux, 1.0), 0.0))
        store(aims.fullness, 0, where(hits, cos, 0.0))
        store(aims.to_goal, 0, ux * geometry.to_x + uy * geometry.to_y)
        # Friction between the rims drags the die towards the disk's own line.
        drag = min(abs(sin) / (cos * (2 + 3 * scene.restitution) + 1e-9), scene.rim_friction)
        normal_x, normal_y = turned_by(ux, uy, -sin)
        die_x, die_y = turned_by(normal_x, normal_y, math.copysign(drag, sin))
        ux, uy = where(hits, die_x, ux), where(hits, die_y, uy)
    store(aims.forward, 0, ux)
    store(aims.ux, 0, ux)
    store(aims.uy, 0, uy)
    if hits:
        _follow_die(blank, geometry, aims, hits, variance_of(blank, distance, cos))


@inline_kernel
def copy_lane(lanes: Record, lane: int, out: Record) -> None:
    source, target = as_record(lanes, _BY_FEATURE).numbers, as_record(out, _FLAT).numbers
    for feature in range(_FEATURES):
        target[feature] = source[feature, lane]
