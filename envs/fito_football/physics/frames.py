"""Rebuild a flick's motion from its events, for drawing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.envs.core.compiled.jit import Record
from touchline.envs.fito_football.physics.scene import MAX_BODIES, Gait, Kind


def _offsets(scene: Record, state: Record, elapsed: NDArray[np.float64]) -> NDArray[np.float64]:
    """The change in x, y, height and angle after each of the times `elapsed`."""
    speed = np.sqrt(state["vx"] * state["vx"] + state["vy"] * state["vy"])
    spin, decay = abs(state["spin"]), scene["spin_decay"]
    travel = elapsed
    if state["gait"] == Gait.SLIDING and speed > 0:
        sliding = np.minimum(elapsed, speed / scene["deceleration"])
        travel = sliding * (1 - 0.5 * scene["deceleration"] * sliding / speed)
    rise = np.zeros_like(elapsed)
    if state["gait"] == Gait.FLYING:
        rise = np.maximum((state["vz"] - 0.5 * scene["gravity"] * elapsed) * elapsed, -state["z"])
    spinning = np.minimum(elapsed, spin / decay) if decay > 0 else elapsed
    turn = np.sign(state["spin"]) * (spin - 0.5 * decay * spinning) * spinning
    return np.stack([state["vx"] * travel, state["vy"] * travel, rise, turn], axis=-1)


def poses(scene: Record, log: Record, times: ArrayLike) -> NDArray[np.float64]:
    """Rebuilds a flick's motion for an animation. A body that left the bounds stays where it did.

    Args:
        scene: One scene as it was before the flick.
        log: Its entry in `Flicked.logs`.
        times: Seconds since the launch. Times outside the flick give its start or its end.

    Returns:
        Each body's x, y, height and turned angle, of shape (times, MAX_BODIES, 4).
    """
    moments = np.asarray(times, dtype=np.float64)
    if moments.ndim != 1 or np.isnan(moments).any():
        raise ValueError("times must be a list of numbers of seconds")
    moments = moments.clip(0.0, log["duration"])
    result = np.zeros((len(moments), MAX_BODIES, 4))
    result[..., 0], result[..., 1] = scene["x"], scene["y"]
    latest: dict[int, tuple[float, Record, float]] = {}
    for event in log["events"][: log["count"]]:
        time, later = event["time"], moments >= event["time"]
        bodies = [event["body"], event["other"]][: 2 if event["kind"] == Kind.CONTACT else 1]
        for body, state in zip(bodies, event["after"], strict=False):
            angle = 0.0
            if body in latest:
                since, before, angle = latest[body]
                angle += _offsets(scene, before, np.array([time - since]))[0, 3]
            latest[body] = time, state, angle
            result[later, body] = state["x"], state["y"], state["z"], angle
            if event["kind"] != Kind.EXIT:
                result[later, body] += _offsets(scene, state, moments[later] - time)
    return result
