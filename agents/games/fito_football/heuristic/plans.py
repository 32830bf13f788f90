"""The best move that the lanes allow: a piece, a direction and a power.

The discrete form asks for these one at a time and the heuristic has no memory, so it plans afresh
at each stage, within what is already chosen.
"""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import geometry, lanes
from touchline.agents.games.fito_football.heuristic.discretize import cut_step, nearest_bearing
from touchline.agents.games.fito_football.heuristic.geometry import ROUGHNESS
from touchline.agents.games.fito_football.heuristic.lanes import LANES
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.fito_football.actions import CUT_OFFSETS, CUTS_A_SIDE
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH, keeper_of
from touchline.envs.fito_football.rules.restarts import may_aim
from touchline.envs.fito_football.rules.shots import cut_direction, line_to_die
from touchline.envs.fito_football.rules.turn import bearing_direction, choosable_disks
from touchline.envs.fito_football.state import Stage, facing

# In goals.
MISSED_SHOT = -0.03  # the other team gets a goal kick or the rebound
STRAY = 0.0015  # for each cm by which a run is likely to end wide
LEAVING_POST = 0.02  # for a disk that guards its own goal

THINNEST = 0.4  # the cosine of the sharpest turn that a cut is trusted with
GUARDING = 25.0  # within this many cm of its own goal line
COVER = 20.0  # a disk with no way to the die goes this many cm goal-side of it
SAME_AIM = 0.05  # a lane this near the aim already taken is the one that was meant
FIRM = 0.5  # the power for an aim that fits no lane
SURE_TOUCH = 0.04  # the least power beyond what just reaches the die
CANDIDATES = 4  # how many of the nearest disks with a way to the die are weighed
_THINNEST_CUT, _EDGE = CUT_OFFSETS[0], CUT_OFFSETS[2]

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
def _playable(state: State, offset: float) -> float:
    """The nearest cut that the form of action offers."""
    if not state.continuous:
        offset = cut_step(offset) * (1.0 / (CUTS_A_SIDE + 1))
    return min(max(offset, -_THINNEST_CUT), _THINNEST_CUT)


@inline_kernel
def _worth(state: State, lane: Record, variance: float, travel: float) -> float:
    """Of a lane that is played with this error, in radians², after a disk's run of `travel`."""
    variance += state.scene.bounce_noise * state.scene.bounce_noise + ROUGHNESS * ROUGHNESS
    if lane.gap > 0.0:
        return MISSED_SHOT + (1.0 - MISSED_SHOT) * geometry.chance_within(lane.gap, variance)
    if not lane.measured:
        lanes.measure(state, lane)
    return float(lane.worth - STRAY * math.sqrt(variance) * (lane.length + travel))


@kernel
def _weigh_cuts(state: State, found: Record, disk: int, plan: Record) -> None:
    """Each lane that the disk can send the die along; if there is none, straight on."""
    scene = state.scene
    ux, uy, widest = line_to_die(scene, disk)
    distance = (scene.radius[disk] + scene.radius[DIE]) / widest
    longest, per_carry = geometry.full_run(state, disk), 1.0 / geometry.carry_ratio(scene, disk)
    wobble, aimed = (state.aim_error / widest) ** 2, (state.aim_y * ux - state.aim_x * uy) / widest
    guarding = facing(state, state.seat) * scene.x[disk] < GUARDING - HALF_LENGTH
    lanes.add_lane(found, ux, uy, lanes.usual_run(state), 0.0)
    straight, has_lane = found.count - 1, False
    for index in range(found.count):
        lane = found.lanes[index]
        if ux * lane.ux + uy * lane.uy < THINNEST or (index == straight and has_lane):
            continue
        # The disk's way to where it must touch the die.
        wx, wy, share = geometry.direction(ux - widest * lane.ux, uy - widest * lane.uy)
        cos, sin = wx * lane.ux + wy * lane.uy, wx * lane.uy - wy * lane.ux
        if cos < THINNEST:
            continue
        wanted = geometry.cut_offset(scene, cos, sin)
        offset = _playable(state, wanted)
        if state.stage == Stage.POWER and abs(offset - aimed) > SAME_AIM:
            continue
        has_lane, per_square, to_die = True, 1.0 / (cos * cos), share * distance
        worth = _worth(state, lane, (wobble + (offset - wanted) ** 2) * per_square, to_die)
        run = to_die + lane.length * per_square * per_carry
        worth -= LEAVING_POST * guarding + STRAY * max(run - longest, 0.0)
        if worth > plan.worth and _has_way_to_die(state, disk, offset):
            plan.worth, plan.body, plan.cuts, plan.offset = worth, disk, True, offset
            plan.power = max(math.sqrt(run / longest), math.sqrt(to_die / longest) + SURE_TOUCH)
    found.count -= 1


@kernel
def _has_way_to_die(state: State, disk: int, offset: float) -> bool:
    """Whether this cut reaches the die before any other piece, and so is no foul (F21)."""
    scene = state.scene
    ux, uy = cut_direction(scene, disk, offset)
    ahead = (scene.x[DIE] - scene.x[disk]) * ux + (scene.y[DIE] - scene.y[disk]) * uy
    reach = np.float64(scene.radius[disk]) + scene.radius[DIE]
    length = ahead - reach * math.sqrt(1.0 - offset * offset) + 0.05
    return bool(
        length < geometry.full_run(state, disk)
        and geometry.free_run(scene, disk, ux, uy, length, 1 << DIE) >= length
    )


@inline_kernel
def nearest_disk(scene: Record, disks: int, x: float, y: float) -> int:
    best, best_square = lowest(disks), math.inf
    while disks:
        disk, disks = lowest(disks), without_lowest(disks)
        square = (scene.x[disk] - x) ** 2 + (scene.y[disk] - y) ** 2
        best, best_square = (disk, square) if square < best_square else (best, best_square)
    return int(best)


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
            if _has_way_to_die(state, disk, offset):
                plan.body, plan.cuts, plan.offset, plan.power = disk, True, offset, FIRM
                return
    _cover(state, disks, plan)


@inline_kernel
def _is_aimed_at_die(state: State) -> bool:
    ux, uy, widest = line_to_die(state.scene, state.chosen)
    along, across = state.aim_x * ux + state.aim_y * uy, state.aim_y * ux - state.aim_x * uy
    return bool(along > 0.0 and abs(across) < widest)


@kernel
def _pick_disk(state: State, found: Record, disks: int, plan: Record) -> None:
    scene, weighed = state.scene, 0
    while disks and weighed < CANDIDATES:
        disk = nearest_disk(scene, disks, scene.x[DIE], scene.y[DIE])
        disks &= ~(1 << disk)
        if _has_way_to_die(state, disk, 0.0):
            _weigh_cuts(state, found, disk, plan)
            weighed += 1


@kernel
def plan_flick(state: State, plan: Record) -> None:
    """Play the die if any disk can. A keeper in goal is not on the pitch, and so stays there."""
    found, disk = scratch(LANES), int(state.chosen)
    lanes.find_lanes(state, found)
    plan.worth = -math.inf
    if state.stage == Stage.DISK:
        disks = choosable_disks(state) << keeper_of(state.seat) & state.scene.present
        _pick_disk(state, found, disks, plan)
        if plan.worth == -math.inf:
            _scramble(state, disks, plan)
    elif (
        _is_aimed_at_die(state) if state.stage == Stage.POWER else _has_way_to_die(state, disk, 0.0)
    ):
        plan.body, plan.cuts, plan.offset, plan.power = disk, True, 0.0, FIRM
        _weigh_cuts(state, found, disk, plan)
    else:
        _scramble(state, 1 << disk, plan)


@kernel
def plan_lane(state: State, plan: Record) -> None:
    """The best lane where the direction is free: for a throw, or for a taker to stand behind."""
    found = scratch(LANES)
    lanes.find_lanes(state, found)
    plan.worth, plan.body, plan.cuts, plan.power = -math.inf, state.chosen, False, FIRM
    plan.ux, plan.uy = state.aim_x, state.aim_y
    for index in range(found.count):
        lane = found.lanes[index]
        off_aim = abs(lane.ux - state.aim_x) + abs(lane.uy - state.aim_y) > SAME_AIM
        if not may_aim(state, lane.uy) or (state.stage == Stage.POWER and off_aim):
            continue
        worth = _worth(state, lane, 0.0, 0.0)
        if worth > plan.worth:
            plan.worth, plan.ux, plan.uy = worth, lane.ux, lane.uy
            plan.power = math.sqrt(lane.length / geometry.full_run(state, DIE))
