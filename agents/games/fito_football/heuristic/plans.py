"""The best move that the lanes allow: a piece, a direction and a power.

The discrete form asks for these one at a time and the heuristic has no memory, so it can plan at
any stage, within what is already chosen.
"""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import cuts, geometry, lanes
from touchline.agents.games.fito_football.heuristic.cuts import CANDIDATES, has_way_to_die
from touchline.agents.games.fito_football.heuristic.discretize import nearest_bearing
from touchline.agents.games.fito_football.heuristic.lanes import LANES, SAME_AIM
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import clear, scratch
from touchline.envs.core.compiled.simd import QUAD, argmax, load, store
from touchline.envs.fito_football.actions import CUT_OFFSETS
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, TEAM_BODIES, keeper_of, team_of
from touchline.envs.fito_football.rules.restarts import may_aim
from touchline.envs.fito_football.rules.shots import line_to_die
from touchline.envs.fito_football.rules.turn import bearing_direction, choosable_disks
from touchline.envs.fito_football.state import Stage, facing

COVER = 20.0  # a disk with no way to the die goes this many cm goal-side of it
FIRM = 0.5  # the power for an aim that fits no lane
_EDGE = CUT_OFFSETS[2]
_BY_BODY = np.dtype([("values", "f8", (TEAM_BODIES,))])

PLAN = np.dtype(
    [
        ("worth", "f8"),
        ("body", "i8"),
        ("cuts", "?"),  # whether the aim is `offset`, as in `cut_direction`, or (ux, uy)
        *[(name, "f8") for name in ("offset", "ux", "uy", "power")],
    ],
    align=True,
)


@inline_kernel
def nearest_disk(scene: Record, disks: int, x: float, y: float) -> int:
    """Of a set of one team's disks."""
    first, nearness = keeper_of(team_of(lowest(disks))), scratch(_BY_BODY).values
    for index in range(0, TEAM_BODIES, QUAD):
        dx, dy = load(scene.x, first + index, QUAD) - x, load(scene.y, first + index, QUAD) - y
        store(nearness, index, -(dx * dx + dy * dy))
    return first + argmax(nearness, disks >> first)


@kernel
def _cover(state: State, disks: int, plan: Record) -> None:
    """Move the disk that can get nearest to a spot between the die and its own goal."""
    scene = state.scene
    gx, gy, _ = geometry.direction(
        -facing(state, state.seat) * HALF_LENGTH - scene.x[DIE], -scene.y[DIE]
    )
    x, y = scene.x[DIE] + COVER * gx, scene.y[DIE] + COVER * gy
    while disks:
        disk, disks = lowest(disks), without_lowest(disks)
        ux, uy, length = geometry.direction(x - scene.x[disk], y - scene.y[disk])
        if state.stage == Stage.POWER:
            ux, uy = state.aim_x, state.aim_y
        elif not state.continuous:
            ux, uy = bearing_direction(state, nearest_bearing(state, ux, uy, -1))
        longest = geometry.full_run(state, disk)
        run = min(length, longest, 0.7 * geometry.free_run(scene, disk, ux, uy, 1.5 * length, 0))
        worth = run - length - HALF_LENGTH * (run < 2.0)  # even the softest flick goes that far
        if worth > plan.worth:
            plan.worth, plan.body, plan.cuts = worth, disk, False
            plan.ux, plan.uy, plan.power = ux, uy, math.sqrt(run / longest)


@kernel
def _scramble(state: State, disks: int, plan: Record) -> None:
    """With no straight way to the die, poke an edge of it that shows, or else cover."""
    scene, untried = state.scene, disks if state.stage != Stage.POWER else 0
    while untried:
        disk = nearest_disk(scene, untried, scene.x[DIE], scene.y[DIE])
        untried &= ~(1 << disk)
        for offset in (-_EDGE, _EDGE):
            if has_way_to_die(state, disk, offset):
                plan.body, plan.cuts, plan.offset, plan.power = disk, True, offset, FIRM
                return
    _cover(state, disks, plan)


@inline_kernel
def _is_aimed_at_die(state: State) -> bool:
    ux, uy, widest = line_to_die(state.scene, state.chosen)
    along, across = state.aim_x * ux + state.aim_y * uy, state.aim_y * ux - state.aim_x * uy
    return bool(along > 0.0 and abs(across) < widest)


@inline_kernel
def _pick_disks(state: State, disks: int, candidates: Record) -> None:
    """The nearest four with a way to the die."""
    scene = state.scene
    disks &= ~geometry.shaded(scene, state.seat)
    while disks and candidates.count < QUAD:
        disk = nearest_disk(scene, disks, scene.x[DIE], scene.y[DIE])
        disks &= ~(1 << disk)
        if has_way_to_die(state, disk, 0.0):
            cuts.add_candidate(state, candidates, disk)


@kernel
def plan_flick(state: State, plan: Record) -> None:
    """Play the die if any disk can. A keeper in goal is not on the pitch, and so stays there."""
    found, candidates, disk = scratch(LANES), scratch(CANDIDATES), int(state.chosen)
    clear(candidates)
    plan.worth = -math.inf
    if state.stage == Stage.DISK:
        disks = choosable_disks(state) << keeper_of(state.seat) & state.scene.present
        _pick_disks(state, disks, candidates)
    else:
        disks, is_aimed = 1 << disk, state.stage == Stage.POWER
        if _is_aimed_at_die(state) if is_aimed else has_way_to_die(state, disk, 0.0):
            plan.body, plan.cuts, plan.offset, plan.power = disk, True, 0.0, FIRM
            cuts.add_candidate(state, candidates, disk)
    if candidates.count:
        lanes.find_lanes(state, found)
        cuts.weigh(state, found, candidates, plan)
    if not plan.cuts:
        _scramble(state, disks, plan)


@kernel
def plan_lane(state: State, plan: Record) -> None:
    """The best lane where the direction is free: for a throw, or for a taker to stand behind."""
    found, allowed = scratch(LANES), scratch(LANES)
    lanes.find_lanes(state, found)
    allowed.count = allowed.shots = 0
    for lane in range(found.count):
        ux, uy = found.ux[lane], found.uy[lane]
        off_aim = abs(ux - state.aim_x) + abs(uy - state.aim_y) > SAME_AIM
        wanted = may_aim(state, uy) and not (state.stage == Stage.POWER and off_aim)
        lanes.add_lane(allowed, wanted, ux, uy, found.length[lane], found.gap[lane])
    plan.worth, plan.body, plan.power = -math.inf, state.chosen, FIRM
    plan.ux, plan.uy = state.aim_x, state.aim_y
    lanes.measure(state, allowed)
    while allowed.count:
        best, best_worth = 0, -math.inf
        for lane in range(allowed.count):
            worth = lanes.worth_of(state, allowed, lane, 0.0, 0.0)
            best, best_worth = (lane, worth) if worth > best_worth else (best, best_worth)
        if lanes.keeps_worth(state, allowed, best):
            plan.worth, plan.ux, plan.uy = best_worth, allowed.ux[best], allowed.uy[best]
            plan.power = math.sqrt(allowed.length[best] / geometry.full_run(state, DIE))
            return
