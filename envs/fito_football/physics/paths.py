"""The working state of a flick: each moved body's straight path from its last event."""

import math

import numpy as np

from touchline.envs.core.compiled.jit import Record, inline_kernel
from touchline.envs.fito_football.physics.scene import MAX_BODIES, Gait

NEVER = math.inf
_ENDLESS_SKID = 1e9  # a skid ends in an event long before; infinity would make NaN of its length

PATH = np.dtype(
    [
        *[(name, np.float64) for name in ("start", "x", "y", "z", "speed", "vz", "spin")],
        ("ux", np.float64),  # the unit heading, or zero
        ("uy", np.float64),
        ("slowing", np.float64),
        ("end", np.float64),  # when it stops or lands, if nothing is in the way
        ("length", np.float64),
        ("gait", np.int64),
        # The first event foreseen on this path.
        ("next_time", np.float64),
        ("next_kind", np.int32),
        ("next_other", np.int32),
    ],
    align=True,
)

WORLD = np.dtype(
    [
        ("now", np.float64),
        ("active", np.int64),  # the sliding bodies; `scene.x` and `scene.y` hold where they stop
        ("airborne", np.int64),  # the liftable body, while it is off the table
        ("carrier", np.int64),  # the body that it skids on
        ("perched", np.float64),  # when it first came down on a body in this flight, or NEVER
        ("paths", PATH, MAX_BODIES),  # written only for the bodies in `log.moved`
    ],
    align=True,
)


@inline_kernel
def reach(scene: Record, body: int, other: int) -> float:
    """The distance between the centres of two bodies that touch."""
    return float(np.float64(scene.radius[body]) + np.float64(scene.radius[other]))


@inline_kernel
def progress(path: Record, time: float) -> tuple[float, float]:
    """The distance covered by `time`, and the speed then."""
    elapsed = time - path.start
    speed = max(path.speed - path.slowing * elapsed, 0.0)
    if time >= path.end and path.gait == Gait.SLIDING:
        return path.length, 0.0
    return 0.5 * (path.speed + speed) * elapsed, speed


@inline_kernel
def time_to_cover(path: Record, distance: float) -> float:
    """When the body has covered `distance`, which is at most the path's length."""
    speed = math.sqrt(max(path.speed * path.speed - 2.0 * path.slowing * distance, 0.0))
    return float(path.start + 2.0 * distance / (path.speed + speed))


@inline_kernel
def read_rest(state: Record, x: float, y: float) -> None:
    state.x, state.y, state.z = x, y, 0.0
    state.vx, state.vy, state.vz = 0.0, 0.0, 0.0
    state.spin, state.gait = 0.0, Gait.SLIDING


@inline_kernel
def read_path(state: Record, scene: Record, path: Record, time: float) -> None:
    """Fill `state` with where and how a body moves at `time`."""
    distance, speed = progress(path, time)
    elapsed = time - path.start
    state.x, state.y = path.x + path.ux * distance, path.y + path.uy * distance
    state.vx, state.vy = path.ux * speed, path.uy * speed
    state.spin = math.copysign(max(abs(path.spin) - scene.spin_decay * elapsed, 0.0), path.spin)
    state.z, state.vz, state.gait = path.z, 0.0, path.gait
    if path.gait == Gait.FLYING:
        state.vz = path.vz - scene.gravity * elapsed
        state.z = max(path.z + 0.5 * (path.vz + state.vz) * elapsed, 0.0)


@inline_kernel
def set_off(world: Record, scene: Record, body: int, state: Record) -> None:
    """Start a new path for `body` from `state`, now."""
    path = world.paths[body]
    speed = math.sqrt(state.vx * state.vx + state.vy * state.vy)
    per_speed = 1.0 / speed if speed > 0.0 else 0.0
    path.start, path.x, path.y, path.z = world.now, state.x, state.y, state.z
    path.ux, path.uy, path.speed = state.vx * per_speed, state.vy * per_speed, speed
    path.vz, path.spin, path.gait = state.vz, state.spin, state.gait
    if state.gait == Gait.SLIDING:
        lasts = speed * (1.0 / scene.deceleration)
        path.slowing, path.length = scene.deceleration, 0.5 * speed * lasts
        world.active |= 1 << body
        world.airborne &= ~(1 << body)
    else:
        lasts = _ENDLESS_SKID
        if state.gait == Gait.FLYING:
            impact = math.sqrt(state.vz * state.vz + 2.0 * scene.gravity * state.z)
            lasts = (state.vz + impact) / scene.gravity
        path.slowing, path.length = 0.0, speed * lasts
        world.active &= ~(1 << body)
        world.airborne = 1 << body
    path.end = world.now + lasts
    scene.x[body] = state.x + path.ux * path.length
    scene.y[body] = state.y + path.uy * path.length


@inline_kernel
def foresee(path: Record, time: float, kind: int, other: int) -> None:
    """Keep this event if it is the earliest so far."""
    if time < path.next_time:
        path.next_time, path.next_kind, path.next_other = time, kind, other
