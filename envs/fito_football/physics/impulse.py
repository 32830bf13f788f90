"""What a contact does to two bodies' speeds and spins."""

import math

import numpy as np

from touchline.envs.core.compiled.jit import Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.portable_math import cos_sin
from touchline.envs.core.compiled.rng import normal_pair
from touchline.envs.fito_football.physics.scene import UPRIGHT, Gait

PARTING_SPEED = 0.5
"""The least speed at which two bodies that press on each other are parted."""
_CHATTER_SPEED = 0.05  # below this a squeeze is bodies pressing in a chain, not a rattle


class Repeat(Code):
    """Whether the same two bodies met a moment ago. If so, they bounce elastically."""

    NO = 0
    SQUEEZED = 1  # a third body sent one of them back
    PRESSED = 2  # nothing came between: friction on the table pulls them together


@inline_kernel
def _tilt(scene: Record, body: int, state: Record, other: int) -> float:
    """The angle by which the rim of `other` tilts the push on `body` upward."""
    if scene.liftable >> body & 1 and scene.bevel[other] < UPRIGHT and state.gait == Gait.SLIDING:
        return math.radians(UPRIGHT - np.float64(scene.bevel[other]))
    return 0.0


@kernel
def _force_apart(scene: Record, event: Record, nx: float, ny: float) -> None:
    """Part two bodies that press on each other, which would otherwise chatter without end.

    The pair pays for the push out of its own speed, so no energy is gained.
    """
    one, two = event.after[0], event.after[1]
    lack = PARTING_SPEED - ((two.vx - one.vx) * nx + (two.vy - one.vy) * ny)
    if lack <= 0.0:
        return
    give_one = 1.0 / np.float64(scene.mass[event.body])
    give_two = 1.0 / np.float64(scene.mass[event.other])
    # Energies are times both inverse masses, so that an obstacle needs no case of its own.
    weight_one = give_two if give_two > 0.0 else 1.0
    weight_two = give_one if give_one > 0.0 else 1.0
    before = weight_one * (one.vx**2 + one.vy**2) + weight_two * (two.vx**2 + two.vy**2)
    push = lack / (give_one + give_two)
    one.vx, one.vy = one.vx - push * give_one * nx, one.vy - push * give_one * ny
    two.vx, two.vy = two.vx + push * give_two * nx, two.vy + push * give_two * ny
    after = weight_one * (one.vx**2 + one.vy**2) + weight_two * (two.vx**2 + two.vy**2)
    if after > before:
        scale = math.sqrt(before / after)
        one.vx, one.vy = one.vx * scale, one.vy * scale
        two.vx, two.vy = two.vx * scale, two.vy * scale


@kernel
def _scatter(
    scene: Record, chance: Record, state: Record, other: Record, nx: float, ny: float
) -> None:
    """Turn a bounce by a normal error, unless that leads back into `other`, which lies along n."""
    half = 0.5 * scene.bounce_noise * normal_pair(chance)[0]
    # A rotation made from the half angle's tangent keeps the speed, and needs no sine.
    tangent = half + half * half * half / 3.0
    scale = 1.0 / (1.0 + tangent * tangent)
    cos, sin = (1.0 - tangent * tangent) * scale, 2.0 * tangent * scale
    vx, vy = state.vx * cos - state.vy * sin, state.vx * sin + state.vy * cos
    if (other.vx - vx) * nx + (other.vy - vy) * ny > 0.0:
        state.vx, state.vy = vx, vy


@inline_kernel
def bounce(scene: Record, chance: Record, event: Record, repeat: int) -> None:
    """Turn `event.after` from the states before a contact into those after it, and place it."""
    body, other = event.body, event.other
    one, two = event.after[0], event.after[1]
    radius_one, radius_two = np.float64(scene.radius[body]), np.float64(scene.radius[other])
    give_one, give_two = 1.0 / np.float64(scene.mass[body]), 1.0 / np.float64(scene.mass[other])
    give = give_one + give_two
    dx, dy = two.x - one.x, two.y - one.y
    per_distance = 1.0 / math.sqrt(dx * dx + dy * dy)
    nx, ny = dx * per_distance, dy * per_distance
    event.x, event.y = one.x + nx * radius_one, one.y + ny * radius_one
    event.z = max(one.z, two.z)

    vx, vy = one.vx - two.vx, one.vy - two.vy
    approach = max(vx * nx + vy * ny, 0.0)
    rebound = approach * (2.0 if repeat else 1.0 + scene.restitution)
    push = level_push = rebound * (1.0 / give)
    tilt_one, tilt_two = _tilt(scene, body, one, other), _tilt(scene, other, two, body)
    if tilt_one + tilt_two > 0.0:
        lifted, give_lifted = (one, give_one) if tilt_one > 0.0 else (two, give_two)
        cos, sin = cos_sin(tilt_one + tilt_two)
        # The table takes the push downward on the bevelled body.
        push = rebound * cos / (give * cos * cos + give_lifted * sin * sin)
        level_push = push * cos
        lifted.vz, lifted.gait = push * sin * give_lifted, Gait.FLYING

    # A uniform disk's rim gives three times as much as its centre to a sideways push.
    slip = vy * nx - vx * ny + one.spin * radius_one + two.spin * radius_two
    grip = scene.rim_friction * push
    drag = min(max(slip * (1.0 / (3.0 * give)), -grip), grip)
    jx, jy = level_push * nx - drag * ny, level_push * ny + drag * nx
    one.vx, one.vy = one.vx - jx * give_one, one.vy - jy * give_one
    two.vx, two.vy = two.vx + jx * give_two, two.vy + jy * give_two
    one.spin -= drag * (2.0 * give_one / radius_one)
    two.spin -= drag * (2.0 * give_two / radius_two)

    if repeat == Repeat.PRESSED or (repeat == Repeat.SQUEEZED and approach < _CHATTER_SPEED):
        _force_apart(scene, event, nx, ny)
    elif repeat == Repeat.NO and scene.bounce_noise > 0.0:
        if scene.noisy >> body & 1:
            _scatter(scene, chance, one, two, nx, ny)
        if scene.noisy >> other & 1:
            _scatter(scene, chance, two, one, -nx, -ny)
