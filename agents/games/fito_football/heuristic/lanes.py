"""The lanes worth sending the die along: shots, passes and runs into space."""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import geometry
from touchline.agents.games.fito_football.heuristic.discretize import nearest_bearing, power_step
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.fito_football.actions import POWERS
from touchline.envs.fito_football.pitch import (
    DIE,
    DISKS,
    HALF_LENGTH,
    HALF_WIDTH,
    SQUAD,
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
LAST_RESORT = 0.2  # the cost of a lane with no room; leaving the die alone would stall the match
FOLLOW_THROUGH = 90.0  # a shot is hit this far past the goal, so that a glance still goes in
LONGEST_RUN, SHORT_PASS, SHORTEST = 110.0, 20.0, 3.0
MARGIN = 10.0  # a run stops this far from the lines
LEAD = 15.0  # a pass stops this far in front of its disk

_FAN = np.array([0, 2, 22, 4, 20, 6, 18])  # bearings
_LANE = np.dtype(
    [
        *[(name, "f8") for name in ("ux", "uy", "length")],
        ("gap", "f8"),  # half the angle that a shot must stay within; 0 for any other lane
        ("worth", "f8"),  # of the spot where those end
        ("measured", "?"),  # whether `worth` is known: it is costly, and many lanes are unplayable
    ],
    align=True,
)
LANES = np.dtype([("count", "i8"), ("lanes", _LANE, (len(_FAN) + SQUAD + 1,))], align=True)


@inline_kernel
def flicks_next(state: State) -> bool:
    """Whether the team to act also has the next flick (F10, F14, F16, F18)."""
    return not can_score(state.phase) and not state.loses_turn


@inline_kernel
def spot_worth(state: State, x: float, y: float) -> float:
    """Ground gained, and the shot of whoever flicks next."""
    team = int(state.seat)
    ground = PROGRESS * facing(state, team) * x
    if not flicks_next(state):
        return ground - CAUTION * geometry.threat(state, 1 - team, x, y, 0)
    chance = geometry.threat(state, team, x, y, set_of(state.chosen))
    return ground + chance * (1.0 if geometry.has_open_shot(state, team, x, y) else BLOCKED)


@inline_kernel
def add_lane(found: Record, ux: float, uy: float, length: float, gap: float) -> None:
    lane = found.lanes[found.count]
    lane.ux, lane.uy, lane.length, lane.gap, lane.measured = ux, uy, length, gap, False
    found.count += 1


@inline_kernel
def usual_run(state: State) -> float:
    """A flick that the same team follows up keeps the die close."""
    return SHORT_PASS if flicks_next(state) and not is_throw(state.phase) else LONGEST_RUN


@kernel
def measure(state: State, lane: Record) -> None:
    """End a pass or a run at the first piece in its way or short of the lines, and value it."""
    scene, ux, uy, length = state.scene, lane.ux, lane.uy, lane.length
    x, y = scene.x[DIE], scene.y[DIE]
    for place, heading, line in ((x, ux, HALF_LENGTH), (y, uy, HALF_WIDTH)):
        room = line - MARGIN - place * math.copysign(1.0, heading)
        if abs(heading) > 1e-6 and abs(heading) * length > room:
            length = room / abs(heading)
    length = geometry.free_run(scene, DIE, ux, uy, length, set_of(state.chosen))
    cramped, length = length < SHORTEST, max(length, SHORTEST)
    if is_throw(state.phase):
        longest = geometry.full_run(state, DIE)
        length = min(length, longest)
        if not state.continuous:
            length = longest * (power_step(math.sqrt(length / longest)) / POWERS) ** 2
    x, y = x + ux * length, y + uy * length
    lane.length, lane.measured = length, True
    lane.worth = spot_worth(state, x, y) - LAST_RESORT * (cramped or in_small_area(x, y))


@kernel
def _add_shots(state: State, found: Record) -> None:
    scene, team = state.scene, int(state.seat)
    x, y = scene.x[DIE], scene.y[DIE]
    _, _, to_goal = geometry.direction(facing(state, team) * HALF_LENGTH - x, y)
    for side in (-1.0, 1.0):
        ux, uy, gap = geometry.gap_in_goal(state, team, x, y, side)
        blockers = (
            geometry.in_the_way(scene, DIE, x, y, ux, uy, to_goal) & DISKS & ~set_of(state.chosen)
        )
        if gap > 0.0 and not blockers:
            add_lane(found, ux, uy, to_goal + FOLLOW_THROUGH, gap)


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
        if is_throw(state.phase) and not state.continuous:
            ux, uy = bearing_direction(state, nearest_bearing(state, ux, uy, -1))
        if length < HALF_LENGTH:
            add_lane(found, ux, uy, length, 0.0)


@kernel
def find_lanes(state: State, found: Record) -> None:
    found.count = 0
    if can_score(state.phase):
        _add_shots(state, found)
    elif flicks_next(state):
        _add_passes(state, found)
    for bearing in _FAN:
        ux, uy = bearing_direction(state, bearing)
        add_lane(found, ux, uy, usual_run(state), 0.0)
