"""Which bodies lie along a ray, which is (x, y, ux, uy, length, radius) for a circle that moves."""

import numpy as np

from touchline.envs.core.compiled.jit import Record, inline_kernel
from touchline.envs.core.compiled.simd import converted, load, rough_multiply_add
from touchline.envs.fito_football.physics.scene import MAX_BODIES

Ray = tuple[float, float, float, float, float, float]
_ROUNDING = 1e-5  # as a share of the coordinates; many times that of single precision


@inline_kernel
def is_swept(scene: Record, other: int, ray: Ray) -> bool:
    """Whether a body lies ahead, and near enough to the ray to be met."""
    x, y, ux, uy, length, radius = ray
    dx, dy = scene.x[other] - x, scene.y[other] - y
    along, across, reach = dx * ux + dy * uy, dx * uy - dy * ux, scene.radius[other] + radius
    return bool((along > 0.0) & (along < length + reach) & (abs(across) < reach))


@inline_kernel
def near_ray(scene: Record, ray: Ray) -> int:
    """The set of all the bodies that are `is_swept`, and few others. Single precision is quick."""
    x, y, ux, uy, length, radius = ray
    left, behind = y * ux - x * uy, -x * ux - y * uy - 0.5 * length
    near, margin = 0, radius + _ROUNDING * (abs(x) + abs(y) + length + radius)
    for first in range(0, MAX_BODIES, 8):
        xs = converted(load(scene.x, first, 8), np.float32)
        ys = converted(load(scene.y, first, 8), np.float32)
        across = rough_multiply_add(xs, uy, rough_multiply_add(ys, -ux, left))
        past_middle = rough_multiply_add(xs, ux, rough_multiply_add(ys, uy, behind))
        off = max(abs(across), abs(past_middle) - 0.5 * length)
        gap = rough_multiply_add(load(scene.radius, first, 8), -1.0 - _ROUNDING, off)
        near |= (gap <= margin) << first
    return near
