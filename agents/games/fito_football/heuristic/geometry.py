"""Rules of thumb about the pitch: free lanes, how a cut sends the die, and the odds of a shot."""

import math

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Record, State, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.core.compiled.simd import QUAD, Vector, converted, load
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.scene import UPRIGHT
from touchline.envs.fito_football.physics.sweep import Ray, is_swept, near_ray
from touchline.envs.fito_football.pitch import DIE, DISKS, FIRST_POST, HALF_GOAL, HALF_LENGTH, SQUAD
from touchline.envs.fito_football.rules.shots import full_speed, turned
from touchline.envs.fito_football.state import facing, keeper_in_goal

ROUGHNESS = 0.02
"""The error of these rules themselves, in radians, which remains without noise."""
GAP_MIDDLES = (-0.7, 0.7)
"""Between the barrier and each post, as shares of half the goal."""
_USUAL_REACH, _USUAL_HALF_GAP = 2.8, 2.4
_CLOSE = 25.0  # cm from the die
_ROUNDING = 0.01  # cm; a hundred times the error of single precision on the pitch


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


@inline_kernel
def _ray(scene: Record, body: int, x: float, y: float, ux: float, uy: float, length: float) -> Ray:
    return x, y, ux, uy, length, np.float64(scene.radius[body])


@kernel
def in_the_way(
    scene: Record, body: int, x: float, y: float, ux: float, uy: float, length: float
) -> int:
    """The set of the others that `body` would meet on a straight run from (x, y)."""
    ray, found = _ray(scene, body, x, y, ux, uy, length), 0
    near = near_ray(scene, ray) & scene.present & ~(1 << body)
    while near:
        other, near = lowest(near), without_lowest(near)
        found |= is_swept(scene, other, ray) << other
    return found


@inline_kernel
def is_blocked(
    scene: Record, x: float, y: float, ux: float, uy: float, length: float, disks: int
) -> bool:
    """Whether one of `disks` is in the way of the die."""
    ray = _ray(scene, DIE, x, y, ux, uy, length)
    near = near_ray(scene, ray) & scene.present & disks
    while near and not is_swept(scene, lowest(near), ray):
        near = without_lowest(near)
    return bool(near)


@inline_kernel
def near_run(scene: Record, body: int, ux: float, uy: float, length: float) -> int:
    """The set of the others that may be in the way of a body."""
    ray = _ray(scene, body, scene.x[body], scene.y[body], ux, uy, length)
    return int(near_ray(scene, ray) & scene.present & ~(1 << body))


@inline_kernel
def run_among(scene: Record, body: int, ux: float, uy: float, length: float, near: int) -> float:
    """How much of `length` the body can go before it meets one of the set `near`."""
    x, y = scene.x[body], scene.y[body]
    ray = _ray(scene, body, x, y, ux, uy, length)
    while near:
        other, near = lowest(near), without_lowest(near)
        dx, dy = scene.x[other] - x, scene.y[other] - y
        reach, across = np.float64(scene.radius[other]) + scene.radius[body], dx * uy - dy * ux
        contact = dx * ux + dy * uy - math.sqrt(abs(reach * reach - across * across))
        length = min(length, contact if is_swept(scene, other, ray) else length)
    return max(length, 0.0)


@inline_kernel
def free_run(scene: Record, body: int, ux: float, uy: float, length: float, ignored: int) -> float:
    """How much of `length` the body can go before it meets another."""
    return run_among(scene, body, ux, uy, length, near_run(scene, body, ux, uy, length) & ~ignored)


@inline_kernel
def shaded(scene: Record, team: int) -> int:
    """Disks of a team whose straight way to the die is surely barred by a piece close to the die.

    That finds most of those that have no way, at a small part of the cost.
    """
    x, y, first, close, found = scene.x[DIE], scene.y[DIE], pitch.keeper_of(team), 0, 0
    for index in range(0, DIE, QUAD):
        dx, dy = load(scene.x, index, QUAD) - x, load(scene.y, index, QUAD) - y
        close |= (dx * dx + dy * dy < _CLOSE * _CLOSE) << index
    xs, ys = x - load(scene.x, first, 16), y - load(scene.y, first, 16)
    ux, uy, distance = direction(converted(xs, np.float32), converted(ys, np.float32))
    radii, close = load(scene.radius, first, 16), close & scene.present
    touch = radii + scene.radius[DIE]
    while close:
        other, close = lowest(close), without_lowest(close)
        dx, dy = x - scene.x[other], y - scene.y[other]
        before, across = ux * dx + uy * dy, uy * dx - ux * dy
        reach = radii + (scene.radius[other] - _ROUNDING)
        # Where the disk passes `other` by, the root is NaN and the comparison false.
        meets = before + math.sqrt(reach * reach - across * across) > touch
        found |= meets & (before < distance - _ROUNDING)
    return int((found & (distance > touch)) << first)


@inline_kernel
def chance_within(half_width: float, variance: float) -> float:
    """About the chance that a normal error stays within `half_width` of zero."""
    return half_width / math.sqrt(half_width * half_width + 1.5 * variance)


@inline_kernel
def cut_offset(scene: Record, cos: Vector, sin: Vector) -> Vector:
    """The cut, as in `cut_direction`, that turns the die by this angle from the disk's line.

    Friction between the rims drags the die along with the disk, so the cut must be thinner.
    """
    drag = min(abs(sin) / (cos * (2.0 + 3.0 * scene.restitution)), scene.rim_friction)
    return -(sin + math.copysign(drag, sin) * cos) * (1.0 - 0.5 * drag * drag)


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


@inline_kernel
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
    for side in GAP_MIDDLES:
        ux, uy, length = direction(facing(state, team) * HALF_LENGTH - x, side * HALF_GOAL - y)
        if not is_blocked(state.scene, x, y, ux, uy, length, DISKS):
            return True
    return False


@kernel
def threat(state: State, team: int, x: float, y: float, ignored: int) -> float:
    """The rough chance that `team` scores with one flick at a die on (x, y), if nothing blocks."""
    scene, first = state.scene, pitch.keeper_of(team)
    gx, gy, to_goal = direction(facing(state, team) * HALF_LENGTH - x, -y)
    # An error of aim grows with the disk's distance over the cosine of the cut: this is 1 / that.
    leverage = 1e-3 + 0.0 * x  # a vector, if `x` is one
    for disk in range(first, first + SQUAD):
        if (scene.present & ~ignored) >> disk & 1:
            dx, dy = x - scene.x[disk], y - scene.y[disk]
            leverage = max(leverage, (dx * gx + dy * gy) / (dx * dx + dy * dy + 9.0))
    spread = (state.aim_error + 0.2 * ROUGHNESS) / (leverage * _USUAL_REACH)
    variance = spread * spread + scene.bounce_noise * scene.bounce_noise + ROUGHNESS * ROUGHNESS
    return chance_within(_USUAL_HALF_GAP * abs(gx) / to_goal, variance)
