"""The physics on its own: build a batch of scenes from arrays, and flick them all."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.core.compiled.memory import copy, scratch
from touchline.envs.core.compiled.rng import streams_of
from touchline.envs.core.seeding import Purpose, Seeds, game_seeds
from touchline.envs.core.support.validation import whole_number
from touchline.envs.fito_football.physics.checks import (
    as_array,
    check_range,
    checked_copy,
    unpacked,
)
from touchline.envs.fito_football.physics.scene import FIXED, LOG, MAX_BODIES, SCENE, UPRIGHT
from touchline.envs.fito_football.physics.simulate import EVENT_CAP, flick, flick_capped

MAX_SCENES = 1_000_000
MAX_LOGGED_SCENES = 20_000
MAX_SPEED = 1e4
MAX_SPIN = 1e5

SHOT = np.dtype(
    [
        ("body", np.int64),
        *[(name, np.float64) for name in ("vx", "vy", "spin")],
        ("rng", np.uint64),
        ("duration", np.float64),
        ("count", np.int64),
        ("capped", np.int64),
    ],
    align=True,
)


@dataclass(frozen=True)
class Flicked:
    """The result of `flick_scenes`, with a row for each scene."""

    scenes: Array
    """The scenes at rest, ready for another flick."""
    duration: NDArray[np.float64]
    """The seconds until all bodies rested."""
    event_count: NDArray[np.int64]
    capped: NDArray[np.bool_]
    """Whether the flick reached `event_cap`."""
    logs: Array | None
    """A `LOG` for each scene, if events were asked for."""

    @property
    def positions(self) -> NDArray[np.float64]:
        """The resting places, as (scenes, MAX_BODIES, 2)."""
        return np.stack([self.scenes["x"], self.scenes["y"]], axis=-1)

    def events(self, index: int) -> Array:
        """One scene's events, as an array of `EVENT`."""
        if self.logs is None:
            raise ValueError("no events were kept: pass events=True to flick_scenes")
        return self.logs["events"][index, : self.event_count[index]]


def _check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"{count:,} {what} are too many: the limit is {limit:,}")


def make_scenes(
    positions: ArrayLike,
    radius: ArrayLike,
    mass: ArrayLike,
    *,
    height: ArrayLike = 1.0,
    bevel: ArrayLike = UPRIGHT,
    present: ArrayLike = True,
    noisy: ArrayLike = False,
    bounded: ArrayLike = False,
    liftable: ArrayLike = False,
    bounds: ArrayLike = (-math.inf, math.inf, -math.inf, math.inf),
    deceleration: ArrayLike = 250.0,
    spin_decay: ArrayLike = 150.0,
    restitution: ArrayLike = 0.7,
    rim_friction: ArrayLike = 0.15,
    gravity: ArrayLike = 981.0,
    bounce_noise: ArrayLike = 0.0,
) -> Array:
    """Builds tables of disks for `flick_scenes`, in cm, g and seconds.

    `radius` to `liftable` broadcast to (scenes, bodies), `bounds` to (scenes, 4), and the later
    coefficients to (scenes,). The physics page of the manual gives their meanings and ranges.

    Args:
        positions: The centres, of shape (scenes, bodies, 2), or (bodies, 2) for one scene.
        mass: An obstacle's is `FIXED`.

    Returns:
        A structured array with one record for each scene.
    """
    if isinstance(positions, np.ndarray) and positions.ndim == 3:
        _check_size(len(positions), MAX_SCENES, "scenes")
    places = as_array("positions", positions, float)
    if places.ndim not in (2, 3) or places.shape[-1] != 2:
        raise ValueError(f"positions must have shape (scenes, bodies, 2), not {places.shape}")
    places = places[None] if places.ndim == 2 else places
    count, bodies = shape = places.shape[:2]
    _check_size(count, MAX_SCENES, "scenes")
    _check_size(bodies, MAX_BODIES, "bodies")

    scenes = np.zeros(count, SCENE)
    columns: dict[str, Any] = {"radius": radius, "mass": mass, "height": height, "bevel": bevel}
    for name, value in {"x": places[..., 0], "y": places[..., 1], **columns}.items():
        values = as_array(name, value, float, shape)
        # Too large a number must stay finite as a float32, to be refused and not taken for FIXED.
        scenes[name][:, :bodies] = np.where(np.isinf(values), values, values.clip(-1e38, 1e38))
    sets = {"present": present, "noisy": noisy, "bounded": bounded, "liftable": liftable}
    for name, value in sets.items():
        scenes[name] = as_array(name, value, bool, shape) @ (1 << np.arange(bodies))
    lines = as_array("bounds", bounds, float, (count, 4))
    scenes["left"], scenes["right"], scenes["bottom"], scenes["top"] = lines.T
    for name, value in {
        "deceleration": deceleration,
        "spin_decay": spin_decay,
        "restitution": restitution,
        "rim_friction": rim_friction,
        "gravity": gravity,
        "bounce_noise": bounce_noise,
    }.items():
        scenes[name] = as_array(name, value, float, (count,))
    return checked_copy(scenes)


@entry
def _flick_each(scenes: Array, shots: Array, logs: Array, cap: int) -> None:
    unkept = scratch(LOG)
    for index in range(len(scenes)):
        shot, log = shots[index], logs[index] if len(logs) else unkept
        flick_capped(scenes[index], shot, shot.body, shot.vx, shot.vy, shot.spin, log, cap)
        shot.duration, shot.count, shot.capped = log.duration, log.count, log.capped


@entry
def flick_copies(scenes: Array, shots: Array) -> None:
    """Flick a copy of each scene and keep only the shot's totals. Nothing is checked."""
    scene, log = scratch(SCENE), scratch(LOG)
    for index in range(len(scenes)):
        shot = shots[index]
        copy(scene, scenes[index])
        flick(scene, shot, shot.body, shot.vx, shot.vy, shot.spin, log)
        shot.duration, shot.count, shot.capped = log.duration, log.count, log.capped


def make_shots(
    scenes: Array, body: ArrayLike, velocity: ArrayLike, spin: ArrayLike, seed: Seeds
) -> Array:
    """A checked `SHOT` for each scene."""
    count = len(scenes)
    shots = np.zeros(count, SHOT)
    shots["rng"] = streams_of(game_seeds(seed, count), Purpose.GAME)
    shots["body"] = as_array("body", body, int, (count,))
    velocities = as_array("velocity", velocity, float)
    if velocities.shape[-1:] != (2,):
        raise ValueError(f"velocity must have shape (2,) or (scenes, 2), not {velocities.shape}")
    shots["vx"], shots["vy"] = as_array("velocity", velocities, float, (count, 2)).T
    shots["spin"] = as_array("spin", spin, float, (count,))
    check_range("body", shots["body"], 0, MAX_BODIES - 1)
    with np.errstate(over="ignore"):
        check_range("speed", np.sqrt(shots["vx"] ** 2 + shots["vy"] ** 2), 0, MAX_SPEED)
    check_range("spin", shots["spin"], -MAX_SPIN, MAX_SPIN)
    for fault, bodies in {
        "absent": ~unpacked(scenes["present"]),
        "fixed": scenes["mass"] == FIXED,
    }.items():
        for index in np.flatnonzero(bodies[np.arange(count), shots["body"]]):
            raise ValueError(f"body {shots['body'][index]} of scene {index} is {fault}")
    return shots


def flick_scenes(
    scenes: Array,
    body: ArrayLike,
    velocity: ArrayLike,
    spin: ArrayLike = 0.0,
    *,
    seed: Seeds = 0,
    events: bool = False,
    event_cap: int = EVENT_CAP,
) -> Flicked:
    """Launches one body in each scene, simulates until all rest, and returns the `Flicked`.

    Args:
        scenes: From `make_scenes` or an earlier result. They are left as they were.
        body: The index of the body to launch: one, or one for each scene.
        velocity: In cm/s, of shape (2,) or (scenes, 2).
        spin: In radians a second, anticlockwise: one, or one for each scene.
        seed: Fixes the bounce noise: one number, or a list with one for each scene.
        events: Whether to keep the logs that `Flicked.events` and `poses` read.
        event_cap: The most events that one flick may have.
    """
    if isinstance(scenes, np.ndarray):
        limit, what = (MAX_LOGGED_SCENES, " with events") if events else (MAX_SCENES, "")
        _check_size(scenes.size, limit, f"scenes{what}")
    cap = whole_number("event_cap", event_cap, 1, EVENT_CAP)
    rested = checked_copy(scenes)
    shots = make_shots(rested, body, velocity, spin, seed)
    logs = np.zeros(len(shots) if events else 0, LOG)
    _flick_each(rested, shots, logs, cap)
    capped = shots["capped"].astype(bool)
    return Flicked(rested, shots["duration"], shots["count"], capped, logs if events else None)
