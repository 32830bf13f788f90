"""The best way to send the die along a lane. Up to four disks are weighed at once, in vectors."""

import math

import numpy as np

from touchline.agents.games.fito_football.heuristic import geometry, lanes
from touchline.agents.games.fito_football.heuristic.discretize import cut_step
from touchline.agents.games.fito_football.heuristic.lanes import LANES, MOST_LANES, SAME_AIM, STRAY
from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.core.compiled.simd import QUAD, Vector, argmax, like, quad, store, where
from touchline.envs.fito_football.actions import CUT_OFFSETS, CUTS_A_SIDE
from touchline.envs.fito_football.pitch import DIE, HALF_LENGTH
from touchline.envs.fito_football.rules.shots import cut_direction, line_to_die
from touchline.envs.fito_football.state import Stage, facing

LEAVING_POST = 0.02  # in goals, for a disk that guards its own goal
GUARDING = 25.0  # within this many cm of its own goal line
THINNEST = 0.4  # the cosine of the sharpest turn that a cut is trusted with
SURE_TOUCH = 0.04  # the least power beyond what just reaches the die
_THINNEST_CUT = CUT_OFFSETS[0]


def _for_each_disk(*names: str) -> list[tuple[str, str, int]]:
    return [(name, "f8", QUAD) for name in names]


CANDIDATES = np.dtype(
    [
        *_for_each_disk("ux", "uy", "widest", "distance"),  # its line to the die
        *_for_each_disk("longest", "per_carry", "wobble", "aimed", "cost", "worth", "lane"),
        ("body", "i8", QUAD),
        ("count", "i8"),
    ]
)
_CUT = np.dtype(
    [*_for_each_disk("cos", "sin", "to_die", "offset", "variance", "per_square"), ("able", "i8")]
)
_CUTS = np.dtype([("playable", LANES), ("along", _CUT, MOST_LANES)])


@inline_kernel
def has_way_to_die(state: State, disk: int, offset: float) -> bool:
    """Whether this cut reaches the die before any other piece, and so is no foul (F21)."""
    scene = state.scene
    ux, uy = cut_direction(scene, disk, offset) if offset else line_to_die(scene, disk)[:2]
    ahead = (scene.x[DIE] - scene.x[disk]) * ux + (scene.y[DIE] - scene.y[disk]) * uy
    reach = np.float64(scene.radius[disk]) + scene.radius[DIE]
    length = ahead - reach * math.sqrt(1.0 - offset * offset) + 0.05
    return bool(
        length < geometry.full_run(state, disk)
        and geometry.free_run(scene, disk, ux, uy, length, 1 << DIE) >= length
    )


@inline_kernel
def add_candidate(state: State, disks: Record, disk: int) -> None:
    scene, place = state.scene, disks.count
    ux, uy, widest = line_to_die(scene, disk)
    disks.ux[place], disks.uy[place], disks.widest[place] = ux, uy, widest
    disks.distance[place] = (scene.radius[disk] + scene.radius[DIE]) / widest
    disks.longest[place] = geometry.full_run(state, disk)
    disks.per_carry[place] = 1.0 / geometry.carry_ratio(scene, disk)
    disks.wobble[place] = (state.aim_error / widest) ** 2
    disks.aimed[place] = (state.aim_y * ux - state.aim_x * uy) / widest
    guarding = facing(state, state.seat) * scene.x[disk] < GUARDING - HALF_LENGTH
    disks.body[place], disks.cost[place], disks.count = disk, LEAVING_POST * guarding, place + 1


@inline_kernel
def _playable(state: State, offset: Vector) -> Vector:
    """The nearest cut that the form of action offers."""
    if not state.continuous:
        offset = cut_step(offset) * (1.0 / (CUTS_A_SIDE + 1))
    return min(max(offset, -_THINNEST_CUT), _THINNEST_CUT)


@inline_kernel
def _behind(disks: Record, ux: float, uy: float) -> int:
    """The candidates that stand behind the die, seen along a lane."""
    return int(quad(disks.ux) * ux + quad(disks.uy) * uy >= THINNEST)


@inline_kernel
def _add_turns(
    disks: Record, able: int, ux: float, uy: float, length: float, gap: float, cuts: Record
) -> None:
    """List a lane, for those of the candidates `able` that need no sharp turn of the die."""
    cut, widest = cuts.along[cuts.playable.count], quad(disks.widest)
    lanes.add_lane(cuts.playable, True, ux, uy, length, gap)
    # Each disk's way to where it must touch the die.
    wx, wy, share = geometry.direction(quad(disks.ux) - widest * ux, quad(disks.uy) - widest * uy)
    store(cut.cos, 0, wx * ux + wy * uy)
    store(cut.sin, 0, wx * uy - wy * ux)
    store(cut.to_die, 0, share * quad(disks.distance))
    cut.able = able & (quad(cut.cos) >= THINNEST)


@inline_kernel
def _aim(state: State, disks: Record, cut: Record) -> None:
    """Find the cuts that give these turns, and their error."""
    cos = quad(cut.cos)
    wanted = geometry.cut_offset(state.scene, cos, quad(cut.sin))
    offset, per_square = _playable(state, wanted), 1.0 / (cos * cos)
    error = offset - wanted
    store(cut.offset, 0, offset)
    store(cut.variance, 0, (quad(disks.wobble) + error * error) * per_square)
    store(cut.per_square, 0, per_square)
    if state.stage == Stage.POWER:
        cut.able &= abs(offset - quad(disks.aimed)) <= SAME_AIM


@inline_kernel
def _list_cuts(state: State, found: Record, disks: Record, cuts: Record) -> None:
    """Each lane that a disk can send the die along; for a disk with none, straight on."""
    playable, idle, ahead = cuts.playable, (1 << disks.count) - 1, 0
    playable.count = playable.shots = 0
    for lane in range(found.count):
        ahead |= (_behind(disks, found.ux[lane], found.uy[lane]) != 0) << lane
    while ahead:
        lane, ahead = lowest(ahead), without_lowest(ahead)
        ux, uy = found.ux[lane], found.uy[lane]
        _add_turns(disks, _behind(disks, ux, uy), ux, uy, found.length[lane], found.gap[lane], cuts)
    for lane in range(playable.count):
        _aim(state, disks, cuts.along[lane])
        idle &= ~cuts.along[lane].able
    while idle:
        place, idle = lowest(idle), without_lowest(idle)
        ux, uy = disks.ux[place], disks.uy[place]
        _add_turns(disks, 1 << place, ux, uy, lanes.usual_run(state), 0.0, cuts)
        _aim(state, disks, cuts.along[playable.count - 1])


@inline_kernel
def _best_cut(state: State, disks: Record, cuts: Record) -> tuple[int, int]:
    """Its candidate and its lane; of equals, the first. `disks.worth` is each one's best."""
    playable, longest = cuts.playable, quad(disks.longest)
    best, best_lane = like(longest, -math.inf), like(longest, 0.0)
    for lane in range(playable.count):
        cut = cuts.along[lane]
        worth = lanes.worth_of(state, playable, lane, quad(cut.variance), quad(cut.to_die))
        run = quad(cut.to_die) + playable.length[lane] * quad(cut.per_square) * quad(
            disks.per_carry
        )
        worth = worth - (quad(disks.cost) + STRAY * max(run - longest, 0.0))
        worth = where(cut.able, worth, -math.inf)
        best, best_lane = max(best, worth), where(worth > best, lane, best_lane)
    store(disks.worth, 0, best)
    store(disks.lane, 0, best_lane)
    place = argmax(disks.worth, -1)
    return place, int(disks.lane[place])


@kernel
def weigh(state: State, found: Record, disks: Record, plan: Record) -> None:
    """Plan the best cut that is no foul, if there is one."""
    cuts = scratch(_CUTS)
    _list_cuts(state, found, disks, cuts)
    lanes.measure(state, cuts.playable)
    while True:  # the costly checks are made only of the best
        place, lane = _best_cut(state, disks, cuts)
        if disks.worth[place] == -math.inf:
            return
        cut, disk = cuts.along[lane], disks.body[place]
        if lanes.keeps_worth(state, cuts.playable, lane):
            if has_way_to_die(state, disk, cut.offset[place]):
                break
            cut.able &= ~(1 << place)
    to_die, longest = cut.to_die[place], disks.longest[place]
    run = to_die + cuts.playable.length[lane] * cut.per_square[place] * disks.per_carry[place]
    plan.worth, plan.body = disks.worth[place], disk
    plan.cuts, plan.offset = True, cut.offset[place]
    plan.power = max(math.sqrt(run / longest), math.sqrt(to_die / longest) + SURE_TOUCH)
