"""Check finished flicks from their events alone, with none of the kernel's code."""

import math

import numpy as np

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Code, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, copy, scratch
from touchline.envs.fito_football.physics.flight import CRAWL_SPEED
from touchline.envs.fito_football.physics.scene import MAX_BODIES, STATE, TOUCHING, Gait, Kind

LEG = np.dtype([("since", float), ("stops", float), ("state", STATE)], align=True)
REPLAY = np.dtype([("present", np.int64), ("legs", LEG, MAX_BODIES)], align=True)


class Fault(Code):
    NONE = 0
    NOT_FINITE = 1
    OUT_OF_ORDER = 2
    JUMP = 3
    TUNNELLING = 4
    CONTACT_AT_A_DISTANCE = 5
    ENERGY_GAINED = 6
    NOT_AT_REST = 7
    OVERLAP_AT_REST = 8
    MISSED_EXIT = 9


@inline_kernel
def place(scene, leg, time):
    state, elapsed = leg.state, time - leg.since
    if state.gait == Gait.SLIDING:
        if leg.stops == 0.0:
            return state.x, state.y, 0.0
        elapsed = min(elapsed, leg.stops)
        travel = elapsed - 0.5 * elapsed * elapsed / leg.stops
        return state.x + state.vx * travel, state.y + state.vy * travel, 0.0
    rise = (state.vz - 0.5 * scene.gravity * elapsed) * elapsed
    z = state.z + (rise if state.gait == Gait.FLYING else 0.0)
    return state.x + state.vx * elapsed, state.y + state.vy * elapsed, z


@kernel
def energy(scene, leg, body, time):
    if math.isinf(scene.mass[body]):
        return 0.0
    state, elapsed = leg.state, time - leg.since
    speed = math.sqrt(state.vx**2 + state.vy**2)
    if state.gait == Gait.SLIDING:
        speed = max(speed - scene.deceleration * elapsed, 0.0)
    rim = max(abs(state.spin) - scene.spin_decay * elapsed, 0.0) * scene.radius[body]
    specific = 0.5 * (speed**2 + state.vz**2) + 0.25 * rim**2 + scene.gravity * state.z
    return scene.mass[body] * specific


@inline_kernel
def touch(scene, body, other):
    return np.float64(scene.radius[body]) + np.float64(scene.radius[other])


@kernel
def stay_apart(scene, replay, body, other, until):
    """Prove that two legs never overlap: a curve strays from its chord by at most a·t²/8."""
    one, two = replay.legs[body], replay.legs[other]
    time = max(one.since, two.since)
    span = until - time
    bend = scene.deceleration * ((one.stops > 0.0) + (two.stops > 0.0)) / 8.0
    while time < until:
        end = min(time + span, until)
        (ax, ay, az), (bx, by, bz) = place(scene, one, time), place(scene, two, time)
        (cx, cy, cz), (dx, dy, dz) = place(scene, one, end), place(scene, two, end)
        x, y, run_x, run_y = bx - ax, by - ay, dx - cx - (bx - ax), dy - cy - (by - ay)
        share = min(max(-(x * run_x + y * run_y) / (run_x**2 + run_y**2 + 1e-300), 0.0), 1.0)
        least = touch(scene, body, other) - TOUCHING + bend * (end - time) ** 2
        if (
            (x + share * run_x) ** 2 + (y + share * run_y) ** 2 >= least**2
            or min(az, cz) >= scene.height[other] - TOUCHING
            or min(bz, dz) >= scene.height[body] - TOUCHING
        ):
            time, span = end, 2.0 * span
        elif span < 1e-11:
            return False
        else:
            span *= 0.25
    return True


@kernel
def clear_of_all(scene, replay, body, until):
    """Check the leg of `body` that ends at `until` against every other body's current leg."""
    x, y, _ = place(scene, replay.legs[body], until)
    start = replay.legs[body].state
    low_x, high_x, low_y, high_y = (
        min(x, start.x),
        max(x, start.x),
        min(y, start.y),
        max(y, start.y),
    )
    for other in range(MAX_BODIES):
        if other == body or not replay.present >> other & 1:
            continue
        if math.isinf(scene.mass[body]) and math.isinf(scene.mass[other]):
            continue
        first, reach = replay.legs[other].state, touch(scene, body, other)
        x, y, _ = place(scene, replay.legs[other], until)
        apart = (min(x, first.x) > high_x + reach) | (max(x, first.x) < low_x - reach)
        apart |= (min(y, first.y) > high_y + reach) | (max(y, first.y) < low_y - reach)
        if not apart and not stay_apart(scene, replay, body, other, until):
            return False
    return True


@kernel
def beyond(scene, body, x, y):
    outside = max(scene.left - x, x - scene.right, scene.bottom - y, y - scene.top)
    return outside - scene.radius[body]


@kernel
def event_fault(scene, replay, event, set_down):
    """Check one event and move the replay past it."""
    bodies, gained, total = (event.body, event.other), 0.0, 0.0
    count = 2 if event.kind == Kind.CONTACT else 1
    for index in range(count):
        if not clear_of_all(scene, replay, bodies[index], event.time):
            return Fault.TUNNELLING
    for index in range(count):
        body, state = bodies[index], event.after[index]
        leg = replay.legs[body]
        if not math.isfinite(state.x + state.y + state.z + state.vx + state.vy + state.spin):
            return Fault.NOT_FINITE
        x, y, z = place(scene, leg, event.time)
        if abs(x - state.x) + abs(y - state.y) + abs(z - state.z) > TOUCHING and not set_down:
            return Fault.JUMP
        if scene.bounded >> body & 1 and beyond(scene, body, x, y) > TOUCHING:
            return Fault.MISSED_EXIT
        before = energy(scene, leg, body, event.time)
        copy(leg.state, state)
        leg.since, leg.stops = event.time, math.hypot(state.vx, state.vy) / scene.deceleration
        gained, total = gained + energy(scene, leg, body, event.time) - before, total + before
    one, two = event.after[0], event.after[1]
    if event.kind == Kind.CONTACT:
        gap = math.hypot(one.x - two.x, one.y - two.y) - touch(scene, event.body, event.other)
        above = max(one.z - scene.height[event.other], two.z - scene.height[event.body])
        if max(gap, above) > TOUCHING:
            return Fault.CONTACT_AT_A_DISTANCE
    if event.kind == Kind.PERCH:
        gained -= 0.5 * scene.mass[event.body] * CRAWL_SPEED**2
    if event.kind == Kind.EXIT:
        replay.present &= ~(1 << event.body)
    if event.kind != Kind.LAUNCH and gained > 1e-9 * (total + 1.0):
        return Fault.ENERGY_GAINED
    return Fault.NONE


@kernel
def rest_fault(scene, rested, replay, log):
    for body in range(MAX_BODIES):
        if not replay.present >> body & 1:
            continue
        leg = replay.legs[body]
        x, y, _ = place(scene, leg, log.duration)
        if not abs(x - rested.x[body]) + abs(y - rested.y[body]) < TOUCHING:
            return Fault.JUMP
        if not log.moved >> body & 1:
            continue
        sliding = leg.since + leg.stops > log.duration + 1e-9 and not log.capped
        if sliding or leg.state.gait != Gait.SLIDING:
            return Fault.NOT_AT_REST
        if scene.bounded >> body & 1 and beyond(scene, body, x, y) > TOUCHING:
            return Fault.MISSED_EXIT
        if not clear_of_all(scene, replay, body, log.duration):
            return Fault.TUNNELLING
        for other in range(MAX_BODIES):
            square = (x - rested.x[other]) ** 2 + (y - rested.y[other]) ** 2
            there = other != body and rested.present >> other & 1
            if there and square < (touch(scene, body, other) - TOUCHING) ** 2:
                return Fault.OVERLAP_AT_REST
    return Fault.NONE if rested.present == replay.present else Fault.MISSED_EXIT


@kernel
def flick_fault(scene, rested, log):
    if not math.isfinite(log.duration):
        return Fault.NOT_FINITE
    replay = scratch(REPLAY)
    clear(replay)
    replay.present = scene.present
    for body in range(MAX_BODIES):
        replay.legs[body].state.x, replay.legs[body].state.y = scene.x[body], scene.y[body]
    time = 0.0
    for index in range(log.count):
        event = log.events[index]
        if not time <= event.time <= log.duration:
            return Fault.OUT_OF_ORDER
        time = event.time
        set_down = log.capped and index >= log.count - 2 and event.kind == Kind.LANDING
        fault = event_fault(scene, replay, event, bool(set_down))
        if fault:
            return fault
    return rest_fault(scene, rested, replay, log)


def audit(scenes, rested, logs, found):
    for index in range(len(scenes)):
        found[index] = flick_fault(scenes[index], rested[index], logs[index])


_audit = entry(audit)


def faults(scenes, flicked):
    """The fault of each scene that has one, by index."""
    found = np.zeros(len(scenes), np.int64)
    _audit(scenes, flicked.scenes, flicked.logs, found)
    return {int(index): Fault(found[index]).name for index in np.flatnonzero(found)}
