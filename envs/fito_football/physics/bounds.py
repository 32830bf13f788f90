"""The scene's rectangle: when a bounded body is wholly outside, and where a body crossed a line."""

import numpy as np

from touchline.envs.core.compiled.jit import Record, inline_kernel, kernel
from touchline.envs.fito_football.physics.paths import foresee, time_to_cover
from touchline.envs.fito_football.physics.scene import Kind, Side


@inline_kernel
def _foresee_line(path: Record, now: float, side: int, room: float, heading: float) -> None:
    """`room` is how far the body may go toward the line, and `heading` its direction's share."""
    if heading * path.length > room:
        time = time_to_cover(path, room / heading) if room > 0.0 else now
        # An exit has no other body, so the side takes its place, out of the bodies' range.
        foresee(path, max(time, now), Kind.EXIT, ~side)


@inline_kernel
def foresee_exit(world: Record, scene: Record, body: int) -> None:
    """A body that sets off from beyond a line is out at once, unless its path brings it back."""
    path, radius = world.paths[body], np.float64(scene.radius[body])
    _foresee_line(path, world.now, Side.LEFT, path.x + radius - scene.left, -path.ux)
    _foresee_line(path, world.now, Side.RIGHT, scene.right + radius - path.x, path.ux)
    _foresee_line(path, world.now, Side.BOTTOM, path.y + radius - scene.bottom, -path.uy)
    _foresee_line(path, world.now, Side.TOP, scene.top + radius - path.y, path.uy)


@kernel
def _shares_between(start: float, end: float, low: float, high: float) -> tuple[float, float]:
    """The first and last share of the way from `start` to `end` that is within [low, high]."""
    if start == end:
        return (0.0, 1.0) if low <= start <= high else (1.0, 0.0)
    to_low, to_high = (low - start) / (end - start), (high - start) / (end - start)
    return max(min(to_low, to_high), 0.0), min(max(to_low, to_high), 1.0)


@kernel
def _clamped(scene: Record, x: float, y: float) -> tuple[float, float]:
    return min(max(x, scene.left), scene.right), min(max(y, scene.bottom), scene.top)


@kernel
def crossing(scene: Record, log: Record, body: int) -> tuple[bool, float, float]:
    """Whether the body's centre left the bounds in this flick, and where it last did.

    If it did not, the place is the point of the bounds nearest to the body.
    """
    end_x, end_y = scene.x[body], scene.y[body]
    for index in range(log.count - 1, -1, -1):
        event = log.events[index]
        if event.body != body and (event.other != body or event.kind != Kind.CONTACT):
            continue
        start = event.after[0 if event.body == body else 1]
        first_x, last_x = _shares_between(start.x, end_x, scene.left, scene.right)
        first_y, last_y = _shares_between(start.y, end_y, scene.bottom, scene.top)
        last = min(last_x, last_y)
        if max(first_x, first_y) <= last < 1.0:
            x, y = start.x + last * (end_x - start.x), start.y + last * (end_y - start.y)
            x, y = _clamped(scene, x, y)
            return True, x, y
        end_x, end_y = start.x, start.y
    x, y = _clamped(scene, scene.x[body], scene.y[body])
    return False, x, y
