"""Rules of thumb about the pitch: free lanes, how a cut sends the die, and the odds of a shot."""

import math

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.scene import UPRIGHT
from touchline.envs.fito_football.physics.sweep import swept
from touchline.envs.fito_football.pitch import DIE, DISKS, FIRST_POST, HALF_GOAL, HALF_LENGTH, SQUAD
from touchline.envs.fito_football.rules.shots import full_speed, turned
from touchline.envs.fito_football.state import facing, keeper_in_goal

ROUGHNESS = 0.02
"""The error of these rules themselves, in radians, which remains without noise."""
_USUAL_REACH, _USUAL_HALF_GAP = 2.8, 2.4


@inline_kernel
def direction(dx: float, dy: float) -> tuple[float, float, float]:
    """A unit vector and the length."""
    length = math.sqrt(dx * dx + dy * dy) + 1e-12
    per_length = 1.0 / length
    return dx * per_length, dy * per_length, length


@inline_kernel
def turned_by(x: float, y: float, sin: float) -> tuple[float, float]:
    sin = min(max(sin, -1.0), 1.0)
    return turned(x, y, math.sqrt(1.0 - sin * sin), sin)


@kernel
def in_the_way(
    scene: Record, body: int, x: float, y: float, ux: float, uy: float, length: float
) -> int:
    """The set of the others that `body` would meet on a straight run from (x, y)."""
    ray = (x, y, ux, uy, length, np.float64(scene.radius[body]))
    return int(swept(scene.x, scene.y, scene.radius, ray) & scene.present & ~(1 << body))


@inline_kernel
def free_run(scene: Record, body: int, ux: float, uy: float, length: float, ignored: int) -> float:
    """How much of `length` the body can go before it meets another."""
    x, y = scene.x[body], scene.y[body]
    others = in_the_way(scene, body, x, y, ux, uy, length) & ~ignored
    while others:
        other, others = lowest(others), without_lowest(others)
        dx, dy = scene.x[other] - x, scene.y[other] - y
        reach, across = np.float64(scene.radius[other]) + scene.radius[body], dx * uy - dy * ux
        length = min(length, dx * ux + dy * uy - math.sqrt(abs(reach * reach - across * across)))
    return max(length, 0.0)


@inline_kernel
def chance_within(half_width: float, variance: float) -> float:
    """About the chance that a normal error stays within `half_width` of zero."""
    return half_width / math.sqrt(half_width * half_width + 1.5 * variance)


@inline_kernel
def cut_offset(scene: Record, cos: float, sin: float) -> float:
    """The cut, as in `cut_direction`, that turns the die by this angle from the disk's line.

    Friction between the rims drags the die along with the disk, so the cut must be thinner.
    """
    drag = min(abs(sin) / (cos * (2.0 + 3.0 * scene.restitution)), scene.rim_friction)
    return float(-(sin + math.copysign(drag, sin) * cos) * (1.0 - 0.5 * drag * drag))


@inline_kernel
def full_run(state: State, body: int) -> float:
    """How far a body slides at full power. A share p of the power takes it p² of that."""
    speed = full_speed(state, body)
    return float(speed * speed / (2.0 * state.scene.deceleration))


@inline_kernel
def carry_ratio(scene: Record, disk: int) -> float:
    """How far a full hit sends the die, for each cm that the disk had left to run (F3, F6)."""
    gain = (1.0 + scene.restitution) * scene.mass[disk] / (scene.mass[disk] + scene.mass[DIE])
    if scene.bevel[disk] >= UPRIGHT:
        return float(gain * gain)
    cos, sin = cos_sin(math.radians(UPRIGHT - np.float64(scene.bevel[disk])))
    level, upward = gain * cos**2, gain * cos * sin
    return float(level * (level + 4.0 * upward * scene.deceleration / scene.gravity))


@kernel
def gap_in_goal(
    state: State, team: int, x: float, y: float, side: float
) -> tuple[float, float, float]:
    """From (x, y), the way between the barrier and one post of the goal that `team` attacks.

    The last number is half the gap's angle, and is not above 0 if the gap is hidden.
    """
    scene, goal_x = state.scene, facing(state, team) * HALF_LENGTH
    die, post = np.float64(scene.radius[DIE]), np.float64(scene.radius[FIRST_POST])
    gx, gy, to_centre = direction(goal_x - x, -y)
    px, py, to_post = direction(goal_x - x, side * facing(state, team) * (HALF_GOAL + post) - y)
    guarded = keeper_in_goal(state, 1 - team)
    covered = (
        die + scene.radius[pitch.barrier_of(1 - team)] if guarded else -0.6 * HALF_GOAL * abs(gx)
    )
    inner_x, inner_y = turned_by(gx, gy, side * covered / to_centre)
    outer_x, outer_y = turned_by(px, py, -side * (die + post) / to_post)
    ux, uy, both = direction(inner_x + outer_x, inner_y + outer_y)
    return ux, uy, side * (inner_x * outer_y - inner_y * outer_x) / both


@kernel
def has_open_shot(state: State, team: int, x: float, y: float) -> bool:
    """Whether no disk stands between (x, y) and the middle of either gap."""
    for side in (-0.7, 0.7):
        ux, uy, length = direction(facing(state, team) * HALF_LENGTH - x, side * HALF_GOAL - y)
        if not in_the_way(state.scene, DIE, x, y, ux, uy, length) & DISKS:
            return True
    return False


@kernel
def threat(state: State, team: int, x: float, y: float, ignored: int) -> float:
    """The rough chance that `team` scores with one flick at a die on (x, y), if nothing blocks."""
    scene, first = state.scene, pitch.keeper_of(team)
    gx, gy, to_goal = direction(facing(state, team) * HALF_LENGTH - x, -y)
    # An error of aim grows with the disk's distance over the cosine of the cut: this is 1 / that.
    leverage, disks = 1e-3, (scene.present & ~ignored) >> first
    for index in range(SQUAD):
        dx, dy = x - scene.x[first + index], y - scene.y[first + index]
        lever = (dx * gx + dy * gy) * (disks >> index & 1) / (dx * dx + dy * dy + 9.0)
        leverage = max(leverage, lever)
    spread = (state.aim_error + 0.2 * ROUGHNESS) / (leverage * _USUAL_REACH)
    variance = spread * spread + scene.bounce_noise * scene.bounce_noise + ROUGHNESS * ROUGHNESS
    return chance_within(_USUAL_HALF_GAP * abs(gx) / to_goal, variance)
