"""The liftable body off the table: over lower bodies, into taller ones, and down on top of one."""

import math

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.fito_football.physics.meeting import meets_active, meets_resting
from touchline.envs.fito_football.physics.paths import NEVER, foresee, progress, reach
from touchline.envs.fito_football.physics.scene import NOBODY, Gait, Kind

SKID_SPEED = 10.0
"""A body that comes down on another more slowly than this tumbles toward the nearest edge."""
CRAWL_SPEED = 3.0
"""The least speed of a skid, so that it always ends."""
LONGEST_PERCH = 2.0
"""A body that has found no way down in this time, with all others at rest, is set down."""
_OVERHANG = 1e-8  # with less of it over a body than this, it falls past the rim
_DROP_DELAY = 1e-3  # the longest that it stays up after passing the edge
_SEARCH_BEARINGS = 16


@kernel
def _place(world: Record, scene: Record, body: int, time: float) -> tuple[float, float, float]:
    """A body's x, y and speed at `time`."""
    if not (world.active | world.airborne) >> body & 1:
        return scene.x[body], scene.y[body], 0.0
    path = world.paths[body]
    distance, speed = progress(path, time)
    return path.x + path.ux * distance, path.y + path.uy * distance, speed


@kernel
def _overlap(world: Record, scene: Record, body: int, other: int, time: float) -> float:
    """How far two bodies overlap at `time`, seen from above."""
    x, y, _ = _place(world, scene, body, time)
    other_x, other_y, _ = _place(world, scene, other, time)
    return reach(scene, body, other) - math.sqrt((x - other_x) ** 2 + (y - other_y) ** 2)


@kernel
def _foresee_rim(
    world: Record, scene: Record, body: int, other: int, begin: float, until: float
) -> None:
    path = world.paths[body]
    if begin > until:
        return
    if world.active >> other & 1:
        time = meets_active(world, scene, body, other, begin, until)
    else:
        time = meets_resting(scene, path, body, other, begin)
    if time <= until:
        foresee(path, time, Kind.CONTACT, other)


@kernel
def _foresee_in_flight(world: Record, scene: Record, body: int, other: int) -> None:
    """A flying body can meet a rim only while it is below that body's top."""
    path = world.paths[body]
    square = path.vz * path.vz + 2.0 * scene.gravity * (path.z - np.float64(scene.height[other]))
    if square < 0.0:
        _foresee_rim(world, scene, body, other, world.now, path.end)
        return
    rises = path.start + (path.vz - math.sqrt(square)) / scene.gravity
    sinks = path.start + (path.vz + math.sqrt(square)) / scene.gravity
    if rises > world.now:
        _foresee_rim(world, scene, body, other, world.now, rises)
    if sinks >= world.now and _overlap(world, scene, body, other, sinks) > _OVERHANG:
        foresee(path, sinks, Kind.PERCH, other)
    else:
        _foresee_rim(world, scene, body, other, max(sinks, world.now), path.end)


@kernel
def _drop_time(world: Record, scene: Record, body: int) -> float:
    """When a skidding body has passed its carrier's edge, in steps too short to pass it by much."""
    time = world.now
    while True:
        overlap = _overlap(world, scene, body, world.carrier, time)
        if not overlap > 0.0:
            return float(time)
        fastest = world.paths[body].speed + _place(world, scene, world.carrier, time)[2]
        time += max(overlap / fastest, _DROP_DELAY)


@kernel
def foresee_airborne(world: Record, scene: Record, body: int) -> None:
    """Find the airborne body's next event. Sliding bodies leave it out of their own search."""
    path = world.paths[body]
    path.next_time = NEVER
    if path.gait == Gait.FLYING:
        foresee(path, path.end, Kind.LANDING, NOBODY)
    elif scene.present >> world.carrier & 1:
        foresee(path, _drop_time(world, scene, body), Kind.DROP, world.carrier)
    else:
        foresee(path, world.now, Kind.DROP, world.carrier)
    others = scene.present & ~world.airborne
    while others:
        other, others = lowest(others), without_lowest(others)
        if path.gait == Gait.FLYING:
            _foresee_in_flight(world, scene, body, other)
        elif scene.height[other] > path.z:
            _foresee_rim(world, scene, body, other, world.now, path.next_time)


@kernel
def perch(world: Record, scene: Record, state: Record, carrier: int) -> None:
    """Come down on top of `carrier`. A slow body turns its fall into a tumble outward."""
    speed = math.sqrt(state.vx * state.vx + state.vy * state.vy)
    if speed < SKID_SPEED:
        dx, dy = state.vx, state.vy
        # Only after a fall: turned outward after each bounce, it would hammer on one neighbour.
        if state.vz < 0.0:
            x, y, _ = _place(world, scene, carrier, world.now)
            dx, dy = state.x - x, state.y - y
        speed = min(max(math.sqrt(speed * speed + state.vz * state.vz), CRAWL_SPEED), SKID_SPEED)
        length = math.sqrt(dx * dx + dy * dy)
        state.vx = speed * dx / length if length > 0.0 else speed
        state.vy = speed * dy / length if length > 0.0 else 0.0
    state.z, state.vz, state.gait = scene.height[carrier], 0.0, Gait.SKIDDING
    world.carrier, world.perched = carrier, min(world.perched, world.now)


@inline_kernel
def is_stranded(world: Record) -> bool:
    if world.now <= world.perched + LONGEST_PERCH:
        return False
    sliding = world.active
    while sliding and world.paths[lowest(sliding)].end <= world.now:
        sliding = without_lowest(sliding)
    return bool(sliding == 0)


@kernel
def _is_free(scene: Record, body: int, x: float, y: float) -> bool:
    others = scene.present & ~(1 << body)
    while others:
        other, others = lowest(others), without_lowest(others)
        if (x - scene.x[other]) ** 2 + (y - scene.y[other]) ** 2 < reach(scene, body, other) ** 2:
            return False
    return True


@kernel
def free_spot(scene: Record, body: int, x: float, y: float) -> tuple[float, float]:
    """A place near (x, y) where `body` overlaps nothing, searched in widening rings."""
    ring = 0.0
    while True:
        for bearing in range(_SEARCH_BEARINGS):
            cos, sin = cos_sin(bearing * (math.tau / _SEARCH_BEARINGS))
            spot_x, spot_y = x + ring * cos, y + ring * sin
            if _is_free(scene, body, spot_x, spot_y):
                return spot_x, spot_y
        ring = 1.1 * ring + 0.25 * scene.radius[body]
