"""Fito Football: what each disk could do to the die, for eight disks at a time."""

import numpy as np

from touchline.agents.games.fito_football.features.aims import LANES, in_lanes, meets, variance_of
from touchline.agents.games.fito_football.heuristic.geometry import (
    carry_ratio,
    chance_within,
    direction,
    full_run,
)
from touchline.agents.policy.feature_sets import feature_record
from touchline.envs.core.compiled.jit import Record, kernel
from touchline.envs.core.compiled.simd import converted, like, load, store, where
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.pitch import DIE, DISKS, HALF_LENGTH

DISK = feature_record("keeper heavy nearness distance behind clear fouls chance range x")
"""`behind` is the cosine between its line to the die and the die's line to the goal."""
DISK_LANES = in_lanes(DISK, "full_run carry_ratio")


@kernel
def write_disks(blank: Record, geometry: Record, first: int, count: int, out: Record) -> None:
    """Fill a lane of the zeroed `out` for each of `count` disks, from `first` on."""
    scene = blank.scene
    for lane in range(count):
        out.full_run[lane] = full_run(blank, first + lane)
        out.carry_ratio[lane] = carry_ratio(scene, first + lane)
    dx = converted(scene.x[DIE] - load(scene.x, first, LANES), np.float32)
    dy = converted(scene.y[DIE] - load(scene.y, first, LANES), np.float32)
    ux, uy, distance = direction(dx, dy)
    rays = -dx, -dy, ux, uy, max(distance - 2.0, 0.0), load(scene.radius, first, LANES)
    own = meets(geometry, rays, scene.present & DISKS & pitch.bodies_of(0))
    theirs = meets(geometry, rays, scene.present & DISKS & pitch.bodies_of(1))
    behind, one = ux * geometry.goal.x + uy * geometry.goal.y, like(ux, 1.0)
    clear, best = where(own | theirs, 0.0, one), like(ux, 0.0)
    for side in range(2):
        gap = geometry.goal.gaps[side]
        cos = ux * gap[0] + uy * gap[1]
        chance = chance_within(gap[2], variance_of(blank, distance, cos))
        best = max(best, where(cos > 0.0, chance * geometry.goal.open[side], 0.0))
    carry = max(load(out.full_run, 0, LANES) - distance, 0.0) * load(out.carry_ratio, 0, LANES)
    ahead = max(behind, 0.0)
    store(out.keeper, 0, where(first == 0, one, 0.0))
    store(out.heavy, 0, load(scene.mass, first, LANES) / 30)
    store(out.nearness, 0, 8 / (distance + 5))
    store(out.distance, 0, distance / HALF_LENGTH)
    store(out.behind, 0, behind)
    store(out.clear, 0, clear)
    store(out.fouls, 0, where(theirs, one, 0.0))
    store(out.chance, 0, best * clear)
    store(out.range, 0, min(carry * ahead * ahead / (geometry.goal.distance + 1), 2.0))
    store(out.x, 0, converted(load(scene.x, first, LANES), np.float32) / HALF_LENGTH)
