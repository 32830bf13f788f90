"""The event loop: foresee each moving body's next event, take the earliest, and repeat."""

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.fito_football.physics.bounds import foresee_exit
from touchline.envs.fito_football.physics.flight import (
    foresee_airborne,
    free_spot,
    is_stranded,
    perch,
)
from touchline.envs.fito_football.physics.impulse import Repeat, bounce
from touchline.envs.fito_football.physics.meeting import meets_active, meets_resting
from touchline.envs.fito_football.physics.paths import (
    NEVER,
    WORLD,
    foresee,
    progress,
    read_path,
    read_rest,
    set_off,
)
from touchline.envs.fito_football.physics.scene import FIXED, MAX_EVENTS, NOBODY, Gait, Kind
from touchline.envs.fito_football.physics.sweep import is_swept, near_ray

RAPID_REPEAT = 1e-3
"""Two bodies that meet again within this time bounce elastically, so that a squeeze ends."""
EVENT_CAP = MAX_EVENTS - 2
"""The log's last two places are kept for setting down an airborne body, and its exit."""


@inline_kernel
def _new_event(log: Record, time: float, kind: int, body: int, other: int) -> Record:
    event = log.events[log.count]
    log.count += 1
    event.time, event.kind, event.body, event.other, event.side = time, kind, body, other, NOBODY
    return event


@inline_kernel
def _place_at_centre(event: Record) -> None:
    event.x, event.y, event.z = event.after[0].x, event.after[0].y, event.after[0].z


@inline_kernel
def _foresee_sliding(world: Record, scene: Record, body: int, rivals: int) -> None:
    """Find a sliding body's first contact with a resting body, or with one of `rivals`."""
    path = world.paths[body]
    path.next_time, path.next_other = NEVER, NOBODY
    ray = (path.x, path.y, path.ux, path.uy, path.length, np.float64(scene.radius[body]))
    resting = scene.present & ~(world.active | world.airborne)
    near = near_ray(scene, ray) & resting
    while near:
        other, near = lowest(near), without_lowest(near)
        if is_swept(scene, other, ray):
            foresee(path, meets_resting(scene, path, body, other, world.now), Kind.CONTACT, other)
    while rivals:
        other, rivals = lowest(rivals), without_lowest(rivals)
        time = meets_active(world, scene, body, other, world.now, path.next_time)
        foresee(path, time, Kind.CONTACT, other)


@inline_kernel
def _foresee_after(world: Record, scene: Record, changed: int) -> None:
    """Search again for the bodies whose paths changed, and for those that expected to meet them."""
    stale = changed & world.active
    others = world.active & ~changed
    while others:
        body, others = lowest(others), without_lowest(others)
        expected = world.paths[body].next_other
        stale |= (expected >= 0 and changed >> expected & 1) << body
    while stale:
        body = lowest(stale)
        # A pair of stale bodies needs one search, made when the second has its turn.
        _foresee_sliding(world, scene, body, world.active & ~stale)
        stale = without_lowest(stale)
        if scene.bounded >> body & 1:
            foresee_exit(world, scene, body)
    if world.airborne:
        foresee_airborne(world, scene, lowest(world.airborne))
        if scene.bounded & world.airborne:
            foresee_exit(world, scene, lowest(world.airborne))


@inline_kernel
def _earliest(world: Record) -> int:
    """The body whose event comes first, or NOBODY. Those that have stopped become resting."""
    first, first_time = NOBODY, NEVER
    bodies = world.active | world.airborne
    while bodies:
        body, bodies = lowest(bodies), without_lowest(bodies)
        path = world.paths[body]
        if path.next_time < first_time:
            first, first_time = body, path.next_time
        world.active &= ~(((path.next_time == NEVER) & (path.end < world.now)) << body)
    return first


@inline_kernel
def _repeat(log: Record, time: float, pair: int) -> int:
    disturbed = False
    for index in range(log.count - 1, 0, -1):
        event = log.events[index]
        if time - event.time > RAPID_REPEAT:
            break
        if event.kind == Kind.CONTACT:
            earlier = 1 << event.body | 1 << event.other
            if earlier == pair:
                return Repeat.SQUEEZED if disturbed else Repeat.PRESSED
            disturbed |= earlier & pair != 0
    return Repeat.NO


@inline_kernel
def _collide(
    world: Record, scene: Record, chance: Record, log: Record, body: int, other: int
) -> int:
    """Resolve a contact, and return the set of the bodies that it gave new paths."""
    repeat = _repeat(log, world.now, 1 << body | 1 << other)
    event = _new_event(log, world.now, Kind.CONTACT, body, other)
    movable = scene.mass[other] != FIXED
    read_path(event.after[0], scene, world.paths[body], world.now)
    if movable and log.moved >> other & 1:
        read_path(event.after[1], scene, world.paths[other], world.now)
    else:
        read_rest(event.after[1], scene.x[other], scene.y[other])
    log.moved |= 1 << other
    bounce(scene, chance, event, repeat)
    for state in (event.after[0], event.after[1]):
        if state.gait == Gait.SKIDDING:  # it perches anew, and so keeps enough speed to get off
            state.gait = Gait.FLYING
    set_off(world, scene, body, event.after[0])
    if movable:
        set_off(world, scene, other, event.after[1])
    return int(1 << body | movable << other)


@kernel
def _take_out(world: Record, scene: Record, log: Record, body: int) -> None:
    path = world.paths[body]
    log.exit = log.count if log.exit < 0 else log.exit
    event = _new_event(log, world.now, Kind.EXIT, body, NOBODY)
    event.side = ~path.next_other
    read_path(event.after[0], scene, path, world.now)
    _place_at_centre(event)
    scene.x[body], scene.y[body] = event.x, event.y
    scene.present &= ~(1 << body)
    world.active &= ~(1 << body)
    world.airborne &= ~(1 << body)


@kernel
def _change_gait(world: Record, scene: Record, log: Record, body: int) -> None:
    """Land, perch or drop."""
    path = world.paths[body]
    event = _new_event(log, world.now, path.next_kind, body, path.next_other)
    state = event.after[0]
    read_path(state, scene, path, world.now)
    if event.kind == Kind.LANDING:
        state.z, state.vz, state.gait = 0.0, 0.0, Gait.SLIDING
        world.perched = NEVER
    elif event.kind == Kind.PERCH:
        perch(world, scene, state, event.other)
    else:
        state.gait = Gait.FLYING
    _place_at_centre(event)
    set_off(world, scene, body, state)


@kernel
def _halt(world: Record, scene: Record, log: Record) -> None:
    """Stop all where they are, and set an airborne body down on a free spot."""
    log.capped = 1
    bodies = world.active | world.airborne
    while bodies:
        body, bodies = lowest(bodies), without_lowest(bodies)
        path = world.paths[body]
        distance, _ = progress(path, world.now)
        scene.x[body], scene.y[body] = path.x + path.ux * distance, path.y + path.uy * distance
    if world.airborne:
        body = lowest(world.airborne)
        event = _new_event(log, world.now, Kind.LANDING, body, NOBODY)
        x, y = free_spot(scene, body, scene.x[body], scene.y[body])
        read_rest(event.after[0], x, y)
        _place_at_centre(event)
        set_off(world, scene, body, event.after[0])
        world.paths[body].next_time = NEVER
        foresee_exit(world, scene, body)
        if scene.bounded >> body & 1 and world.paths[body].next_time < NEVER:
            _take_out(world, scene, log, body)
    world.active = 0


@kernel
def flick_capped(
    scene: Record,
    chance: Record,
    body: int,
    vx: float,
    vy: float,
    spin: float,
    log: Record,
    cap: int,
) -> None:
    """`flick` that stops everything after `cap` events, from 1 to `EVENT_CAP`."""
    world = scratch(WORLD)
    world.now, world.active, world.airborne, world.perched = 0.0, 0, 0, NEVER
    log.count, log.exit, log.moved, log.capped = 0, -1, 1 << body, 0
    launch = _new_event(log, 0.0, Kind.LAUNCH, body, NOBODY)
    state = launch.after[0]
    read_rest(state, scene.x[body], scene.y[body])
    state.vx, state.vy, state.spin = vx, vy, spin
    _place_at_centre(launch)
    set_off(world, scene, body, state)

    changed = 1 << body
    while True:
        _foresee_after(world, scene, changed)
        first = _earliest(world)
        if first == NOBODY:
            break
        path = world.paths[first]
        world.now, changed = path.next_time, 1 << first
        if log.count >= cap or is_stranded(world):
            _halt(world, scene, log)
            break
        if path.next_kind == Kind.CONTACT:
            changed = _collide(world, scene, chance, log, first, path.next_other)
        elif path.next_kind == Kind.EXIT:
            _take_out(world, scene, log, first)
        else:
            _change_gait(world, scene, log, first)

    log.duration = world.now
    while world.active:
        log.duration = max(log.duration, world.paths[lowest(world.active)].end)
        world.active = without_lowest(world.active)


@inline_kernel
def flick(
    scene: Record, chance: Record, body: int, vx: float, vy: float, spin: float, log: Record
) -> None:
    """Launch `body` and run until all rest; the module `scene` gives the contract."""
    flick_capped(scene, chance, body, vx, vy, spin, log, EVENT_CAP)
