"""The lanes worth sending the die along: shots, passes and runs into space."""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import geometry
from touchline.agents.games.fito_football.heuristic.discretize import nearest_bearing, power_step
from touchline.agents.games.fito_football.heuristic.geometry import ROUGHNESS
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.simd import QUAD, Vector, like, load, quad, store, where
from touchline.envs.fito_football.actions import POWERS
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    HALF_LENGTH,
    HALF_WIDTH,
    WHOLE_SQUAD,
    in_small_area,
    keeper_of,
    set_of,
)
from touchline.envs.fito_football.rules.referee import can_score
from touchline.envs.fito_football.rules.turn import bearing_direction
from touchline.envs.fito_football.state import facing, is_throw

# Worth is counted in goals, and lengths in cm.
PROGRESS = 0.0006  # for each cm up the pitch
CAUTION = 0.7  # the weight of the shot that a spot leaves the other team
BLOCKED = 0.2  # the share of a chance that is left if disks cover both gaps
MISSED_SHOT = -0.03  # the other team gets a goal kick or the rebound
STRAY = 0.0015  # for each cm by which a run is likely to end wide
LAST_RESORT = 0.2  # the cost of a lane with no room; leaving the die alone would stall the match
FOLLOW_THROUGH = 90.0  # a shot is hit this far past the goal, so that a glance still goes in
LONGEST_RUN, SHORT_PASS, SHORTEST = 110.0, 20.0, 3.0
MARGIN = 10.0  # a run stops this far from the lines
LEAD = 15.0  # a pass stops this far in front of its disk
SAME_AIM = 0.05  # a lane this near the aim already taken is the one that was meant

_FAN = np.array([0, 2, 22, 4, 20, 6, 18])  # bearings
MOST_LANES = 28  # the fan, a pass to each disk, four straight on, and the rest of a vector
LANES = np.dtype(
    [
        *[(name, "f8", MOST_LANES) for name in ("ux", "uy", "length")],
        ("gap", "f8", MOST_LANES),  # half the angle that a shot must stay within; else 0
        ("worth", "f8", MOST_LANES),  # of the spot where the other lanes end
        ("worth_if_blocked", "f8", MOST_LANES),
        ("count", "i8"),
        ("shots", "i8"),  # they come first
        ("hopeful", "i8"),  # the lanes whose `worth` takes an open shot for granted, a bit each
    ]
)
_SETS = np.dtype([("sets", "i8", MOST_LANES)])


@inline_kernel
def flicks_next(state: State) -> bool:
    """Whether the team to act also has the next flick (F10, F14, F16, F18)."""
    return not can_score(state.phase) and not state.loses_turn


@inline_kernel
def add_lane(found: Record, wanted: bool, ux: float, uy: float, length: float, gap: float) -> None:
    """Add it if it is `wanted`. A branch would be mispredicted, after a long wait for its test."""
    lane = found.count
    found.ux[lane], found.uy[lane], found.length[lane], found.gap[lane] = ux, uy, length, gap
    found.count += wanted
    found.shots += wanted & (gap > 0.0)


@inline_kernel
def usual_run(state: State) -> float:
    """A flick that the same team follows up keeps the die close."""
    return SHORT_PASS if flicks_next(state) and not is_throw(state.phase) else LONGEST_RUN


@inline_kernel
def _within(line: float, place: float, heading: Vector, length: Vector) -> Vector:
    """As much of `length` as stops short of a pair of lines."""
    room = line - MARGIN - place * math.copysign(1.0, heading)
    return where(
        (abs(heading) > 1e-6) & (abs(heading) * length > room), room / abs(heading), length
    )


@inline_kernel
def _value_spots(state: State, found: Record, first: int) -> None:
    """For four lanes: the ground gained, and the shot of whoever flicks next."""
    scene, team, length = state.scene, int(state.seat), load(found.length, first, QUAD)
    cramped, length = length < SHORTEST, max(length, SHORTEST)
    if is_throw(state.phase):
        longest = geometry.full_run(state, DIE)
        length = min(length, longest)
        if not state.continuous:
            power = power_step(math.sqrt(length / longest)) / POWERS
            length = longest * (power * power)
    store(found.length, first, length)
    x = scene.x[DIE] + load(found.ux, first, QUAD) * length
    y = scene.y[DIE] + load(found.uy, first, QUAD) * length
    ground = PROGRESS * facing(state, team) * x
    cost = where(cramped | in_small_area(x, y), LAST_RESORT, like(x, 0.0))
    if flicks_next(state):
        chance = geometry.threat(state, team, x, y, set_of(state.chosen))
        store(found.worth, first, ground + chance - cost)
        store(found.worth_if_blocked, first, ground + chance * BLOCKED - cost)
    else:
        store(
            found.worth, first, ground - CAUTION * geometry.threat(state, 1 - team, x, y, 0) - cost
        )


@kernel
def measure(state: State, found: Record) -> None:
    """End each pass or run at the first piece in its way or short of the lines, and value it.

    Each step has a loop of its own, so that the processor works on several lanes at once.
    """
    scene, near = state.scene, scratch(_SETS).sets
    x, y, ux, uy, length = scene.x[DIE], scene.y[DIE], found.ux, found.uy, found.length
    for column in (ux, uy, length):  # what the stack holds may be subnormal, which is slow
        store(column, found.count, like(quad(column), 0.0))
    for first in range(found.shots, found.count, QUAD):
        inside = _within(HALF_LENGTH, x, load(ux, first, QUAD), load(length, first, QUAD))
        store(length, first, _within(HALF_WIDTH, y, load(uy, first, QUAD), inside))
    for lane in range(found.shots, found.count):
        near[lane] = geometry.near_run(scene, DIE, ux[lane], uy[lane], length[lane])
    for lane in range(found.shots, found.count):
        others = near[lane] & ~set_of(state.chosen)
        length[lane] = geometry.run_among(scene, DIE, ux[lane], uy[lane], length[lane], others)
    for first in range(found.shots, found.count, QUAD):
        _value_spots(state, found, first)
    found.hopeful = -1 if flicks_next(state) else 0


@inline_kernel
def keeps_worth(state: State, found: Record, lane: int) -> bool:
    """Whether a measured lane is as good as was hoped. If not, its worth is put right."""
    if not found.hopeful >> lane & 1:
        return True
    found.hopeful &= ~(1 << lane)
    x = state.scene.x[DIE] + found.ux[lane] * found.length[lane]
    y = state.scene.y[DIE] + found.uy[lane] * found.length[lane]
    if geometry.has_open_shot(state, state.seat, x, y):
        return True
    found.worth[lane] = found.worth_if_blocked[lane]
    return False


@inline_kernel
def worth_of(state: State, found: Record, lane: int, variance: Vector, travel: Vector) -> Vector:
    """Of a lane that is played with this error, in radians², after a disk's run of `travel`."""
    noise = state.scene.bounce_noise
    variance = variance + (noise * noise + ROUGHNESS * ROUGHNESS)
    if lane < found.shots:
        return MISSED_SHOT + (1.0 - MISSED_SHOT) * geometry.chance_within(found.gap[lane], variance)
    return found.worth[lane] - STRAY * math.sqrt(variance) * (found.length[lane] + travel)


@kernel
def _add_shots(state: State, found: Record) -> None:
    scene, team, others = state.scene, int(state.seat), DISKS & ~set_of(state.chosen)
    x, y = scene.x[DIE], scene.y[DIE]
    _, _, to_goal = geometry.direction(facing(state, team) * HALF_LENGTH - x, y)
    right = geometry.gap_in_goal(state, team, x, y, -1.0)
    left = geometry.gap_in_goal(state, team, x, y, 1.0)
    for ux, uy, gap in (right, left):
        is_open = not geometry.is_blocked(scene, x, y, ux, uy, to_goal, others)
        add_lane(found, is_open & (gap > 0.0), ux, uy, to_goal + FOLLOW_THROUGH, gap)


@kernel
def _add_passes(state: State, found: Record) -> None:
    """To the spot in front of each disk, from which it has a straight shot."""
    scene, goal_x = state.scene, facing(state, state.seat) * HALF_LENGTH
    disks = scene.present & WHOLE_SQUAD << keeper_of(state.seat) & ~set_of(state.chosen)
    while disks:
        disk, disks = lowest(disks), without_lowest(disks)
        gx, gy, _ = geometry.direction(goal_x - scene.x[disk], -scene.y[disk])
        x, y = scene.x[disk] + LEAD * gx, scene.y[disk] + LEAD * gy
        ux, uy, length = geometry.direction(x - scene.x[DIE], y - scene.y[DIE])
        add_lane(found, length < HALF_LENGTH, ux, uy, length, 0.0)
    if is_throw(state.phase) and not state.continuous:
        for lane in range(found.count):
            bearing = nearest_bearing(state, found.ux[lane], found.uy[lane], -1)
            found.ux[lane], found.uy[lane] = bearing_direction(state, bearing)


@kernel
def find_lanes(state: State, found: Record) -> None:
    found.count = found.shots = 0
    if can_score(state.phase):
        _add_shots(state, found)
    elif flicks_next(state):
        _add_passes(state, found)
    for bearing in _FAN:
        ux, uy = bearing_direction(state, bearing)
        add_lane(found, True, ux, uy, usual_run(state), 0.0)
