"""The nearest free legal spot for a piece (F25).

The allowed centres form a region bounded by straight lines and by a circle round each obstacle. So
the nearest is the wanted point itself, its foot on one boundary, or a crossing of two.
"""

import math

import numpy as np

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.jit import Code, Record, inline_kernel, kernel
from touchline.envs.core.compiled.memory import scratch
from touchline.envs.fito_football import pitch
from touchline.envs.fito_football.physics.scene import MAX_BODIES
from touchline.envs.fito_football.pitch import HALF_GOAL, HALF_LENGTH, HALF_WIDTH, SMALL_AREA_FRONT

CLEARANCE = 1e-3
"""The gap left beside an obstacle, so that rounding never makes an overlap."""

_SEARCH = np.dtype(
    [
        *[(name, "f8") for name in ("x", "y", "radius", "best_x", "best_y", "best_square")],
        ("obstacles", "i8"),
        ("zone", "i8"),
    ]
)


class Zone(Code):
    """Where a piece's centre may be. All but the last leave out the small areas."""

    FIELD = 0
    LEFT_HALF = 1  # with no part of the piece over the halfway line
    RIGHT_HALF = 2
    WHOLE_PITCH = 3


@kernel
def overlapping(scene: Record, x: float, y: float, radius: float) -> int:
    """The set of the present bodies that a circle overlaps."""
    found = 0
    for body in range(MAX_BODIES):
        dx, dy, reach = scene.x[body] - x, scene.y[body] - y, radius + scene.radius[body]
        found |= (dx * dx + dy * dy < reach * reach) << body
    return int(found & scene.present)


@inline_kernel
def in_zone(zone: int, x: float, y: float, radius: float) -> bool:
    if (zone == Zone.LEFT_HALF and x > -radius) or (zone == Zone.RIGHT_HALF and x < radius):
        return False
    return pitch.on_pitch(x, y) and (zone == Zone.WHOLE_PITCH or not pitch.in_small_area(x, y))


@inline_kernel
def is_free(scene: Record, x: float, y: float, radius: float, obstacles: int, zone: int) -> bool:
    return in_zone(zone, x, y, radius) and not overlapping(scene, x, y, radius) & obstacles


@kernel
def _try(scene: Record, search: Record, x: float, y: float) -> None:
    square = (x - search.x) ** 2 + (y - search.y) ** 2
    if square < search.best_square and is_free(
        scene, x, y, search.radius, search.obstacles, search.zone
    ):
        search.best_x, search.best_y, search.best_square = x, y, square


@inline_kernel
def _lines_across(search: Record) -> tuple[float, float, float, float, float]:
    """The x of each straight boundary that runs across the pitch."""
    halfway = search.radius if search.zone == Zone.RIGHT_HALF else -search.radius
    return -HALF_LENGTH, -SMALL_AREA_FRONT, SMALL_AREA_FRONT, HALF_LENGTH, halfway


_LINES_ALONG = (-HALF_WIDTH, -HALF_GOAL, HALF_GOAL, HALF_WIDTH)


@inline_kernel
def _keep_off(scene: Record, search: Record, body: int) -> float:
    """The radius of the circle round an obstacle."""
    return float(search.radius + scene.radius[body] + CLEARANCE)


@kernel
def _try_feet(scene: Record, search: Record) -> None:
    covering = overlapping(scene, search.x, search.y, search.radius) & search.obstacles
    while covering:
        body, covering = lowest(covering), without_lowest(covering)
        dx, dy = search.x - scene.x[body], search.y - scene.y[body]
        if dx * dx + dy * dy < 1e-18:  # every way is as near, so go toward the halfway line
            dx, dy = -math.copysign(1.0, search.x), 0.0
        scale = _keep_off(scene, search, body) / math.sqrt(dx * dx + dy * dy)
        _try(scene, search, scene.x[body] + dx * scale, scene.y[body] + dy * scale)
    for y in _LINES_ALONG:
        _try(scene, search, search.x, y)
    for x in _lines_across(search):
        _try(scene, search, x, search.y)
        if (x - search.x) ** 2 < search.best_square:
            for y in _LINES_ALONG:
                _try(scene, search, x, y)


@kernel
def _try_circle_and_lines(scene: Record, search: Record, body: int) -> None:
    centre_x, centre_y, radius = scene.x[body], scene.y[body], _keep_off(scene, search, body)
    for x in _lines_across(search):
        if abs(x - centre_x) < radius:
            half_chord = math.sqrt(radius * radius - (x - centre_x) ** 2)
            _try(scene, search, x, centre_y + half_chord)
            _try(scene, search, x, centre_y - half_chord)
    for y in _LINES_ALONG:
        if abs(y - centre_y) < radius:
            half_chord = math.sqrt(radius * radius - (y - centre_y) ** 2)
            _try(scene, search, centre_x + half_chord, y)
            _try(scene, search, centre_x - half_chord, y)


@kernel
def _try_two_circles(scene: Record, search: Record, body: int, other: int) -> None:
    one, two = _keep_off(scene, search, body), _keep_off(scene, search, other)
    dx, dy = scene.x[other] - scene.x[body], scene.y[other] - scene.y[body]
    square = dx * dx + dy * dy
    if (one - two) ** 2 < square < (one + two) ** 2:
        along = 0.5 + 0.5 * (one * one - two * two) / square
        across = math.sqrt(max(one * one / square - along * along, 0.0))
        x, y = scene.x[body] + along * dx, scene.y[body] + along * dy
        _try(scene, search, x - across * dy, y + across * dx)
        _try(scene, search, x + across * dy, y - across * dx)


@kernel
def _search(
    scene: Record, x: float, y: float, radius: float, obstacles: int, zone: int
) -> tuple[float, float]:
    search = scratch(_SEARCH)
    search.x, search.y, search.radius, search.obstacles, search.zone = x, y, radius, obstacles, zone
    search.best_x, search.best_y, search.best_square = x, y, math.inf
    _try_feet(scene, search)
    # Only a circle that comes nearer than the best spot so far can give a better one.
    near = overlapping(scene, x, y, math.sqrt(search.best_square) + radius + CLEARANCE) & obstacles
    while near:
        body, near = lowest(near), without_lowest(near)
        _try_circle_and_lines(scene, search, body)
        others = near
        while others:
            _try_two_circles(scene, search, body, lowest(others))
            others = without_lowest(others)
    return search.best_x, search.best_y


@kernel
def put_near(scene: Record, body: int, x: float, y: float, obstacles: int, zone: int) -> None:
    """Put `body` on the spot in `zone` nearest to (x, y) that is clear of `obstacles` (F25)."""
    radius, obstacles = np.float64(scene.radius[body]), obstacles & ~(1 << body)
    if not is_free(scene, x, y, radius, obstacles, zone):
        x, y = _search(scene, x, y, radius, obstacles, zone)
    scene.x[body], scene.y[body] = x, y
    scene.present |= 1 << body


@kernel
def put_exactly(scene: Record, body: int, x: float, y: float) -> None:
    """Put the die or a set-piece disk on its spot, and push other disks aside (F25)."""
    pushed = overlapping(scene, x, y, np.float64(scene.radius[body])) & ~(1 << body)
    scene.x[body], scene.y[body] = x, y
    scene.present |= 1 << body
    while pushed:
        disk, pushed = lowest(pushed), without_lowest(pushed)
        put_near(scene, disk, scene.x[disk], scene.y[disk], ~pushed, Zone.FIELD)
