"""When two rims meet, seen from above."""

import math

from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.fito_football.physics.paths import NEVER, progress, reach, time_to_cover

# Rims that would overlap by less than this pass each other, so rounding makes no contacts.
_SLACK = 1e-10
_MOST_STEPS = 200


@inline_kernel
def meets_resting(scene: Record, path: Record, body: int, other: int, begin: float) -> float:
    """When `body` first meets `other` in its resting place, from `begin` on. Closed form."""
    dx, dy = scene.x[other] - path.x, scene.y[other] - path.y
    along, across = dx * path.ux + dy * path.uy, dx * path.uy - dy * path.ux
    touch = reach(scene, body, other)
    covered, _ = progress(path, begin)
    if abs(across) >= touch - _SLACK or along <= covered + _SLACK:
        return NEVER
    distance = max(along - math.sqrt(touch * touch - across * across), covered)
    return max(time_to_cover(path, distance), begin) if distance < path.length else NEVER


@inline_kernel
def _meets_moving(one: Record, two: Record, touch: float, begin: float, until: float) -> float:
    """When two bodies that both move from `begin` to `until` first meet.

    The gap along a fixed direction is a quadratic in time, and never more than the true gap. So a
    step to its root, along the line of centres, cannot pass a contact. It converges like Newton.
    """
    covered_one, speed_one = progress(one, begin)
    covered_two, speed_two = progress(two, begin)
    dx = two.x + two.ux * covered_two - (one.x + one.ux * covered_one)
    dy = two.y + two.uy * covered_two - (one.y + one.uy * covered_one)
    vx, vy = two.ux * speed_two - one.ux * speed_one, two.uy * speed_two - one.uy * speed_one
    ax = one.ux * one.slowing - two.ux * two.slowing
    ay = one.uy * one.slowing - two.uy * two.slowing
    time = begin
    for _ in range(_MOST_STEPS):
        # The gap and its two derivatives, each times the distance, which saves a division.
        distance = math.sqrt(dx * dx + dy * dy)
        rate, bend = dx * vx + dy * vy, dx * ax + dy * ay
        if distance <= touch and rate < 0.0:
            break
        gap = (max(distance - touch, 0.0) + _SLACK) * distance
        square = rate * rate - 2.0 * bend * gap
        if square < 0.0 or (rate >= 0.0 and bend >= 0.0):
            return NEVER
        root = math.sqrt(square)
        step = 2.0 * gap / (root - rate) if rate < 0.0 else (root + rate) / -bend
        time += step
        if time > until:
            return NEVER
        dx, dy = dx + (vx + 0.5 * ax * step) * step, dy + (vy + 0.5 * ay * step) * step
        vx, vy = vx + ax * step, vy + ay * step
    return time


@kernel
def meets_active(
    world: Record, scene: Record, body: int, other: int, begin: float, until: float
) -> float:
    """When two bodies with paths first meet from `begin` on; a time past `until` may be missed."""
    if world.paths[body].end < world.paths[other].end:
        body, other = other, body
    longer, shorter = world.paths[body], world.paths[other]
    if shorter.end > begin:
        touch = reach(scene, body, other)
        time = _meets_moving(longer, shorter, touch, begin, min(shorter.end, until))
        if time < NEVER or until <= shorter.end:
            return time
    return meets_resting(scene, longer, body, other, max(begin, shorter.end))
