"""Checks on what Python callers pass in, since the kernel trusts its arguments."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from touchline.envs.core.compiled.bits import lowest, without_lowest
from touchline.envs.core.compiled.cache import entry
from touchline.envs.core.compiled.jit import Array
from touchline.envs.fito_football.physics.paths import reach
from touchline.envs.fito_football.physics.scene import (
    FIXED,
    MAX_BODIES,
    NOBODY,
    SCENE,
    TOUCHING,
    UPRIGHT,
)

FARTHEST = 1e5
BODY_RANGES = {
    "x": (-FARTHEST, FARTHEST),
    "y": (-FARTHEST, FARTHEST),
    "radius": (1e-2, 1e3),
    "mass": (1e-3, 1e6),
    "height": (1e-3, 1e3),
    "bevel": (1.0, UPRIGHT),
}
TABLE_RANGES = {
    "deceleration": (1.0, 1e5),
    "spin_decay": (0.0, 1e6),
    "restitution": (0.0, 1.0),
    "rim_friction": (0.0, 10.0),
    "gravity": (1.0, 1e5),
    "bounce_noise": (0.0, 1.0),
}


def as_array(name: str, value: ArrayLike, dtype: type, shape: Any = None) -> NDArray[Any]:
    """`value` as an array of `dtype`, spread to `shape` if one is given."""
    wanted = {bool: "true or false", int: "whole numbers", float: "numbers"}[dtype]
    try:
        array = np.asarray(value)
    except (TypeError, ValueError, RuntimeError) as error:  # the last from a tensor with a gradient
        raise ValueError(f"{name} must be an array of {wanted}, with rows of one length") from error
    if array.dtype.kind not in {bool: "b", int: "iu", float: "iuf"}[dtype]:
        raise ValueError(f"{name} must hold {wanted}, not {array.dtype}")
    try:
        return np.broadcast_to(array.astype(dtype), array.shape if shape is None else shape)
    except ValueError as error:
        raise ValueError(f"{name} has shape {array.shape}, which does not fit {shape}") from error


def check_range(
    name: str, values: NDArray[Any], low: float, high: float, exempt: ArrayLike = False
) -> None:
    """`values` has a row for each scene, and perhaps a column for each body."""
    bad = np.argwhere(~((values >= low) & (values <= high) | np.asarray(exempt)))
    if len(bad):
        where = ", body ".join(map(str, bad[0]))
        value = values[tuple(bad[0])]
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g} (scene {where})")


def unpacked(sets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Sets of bodies as flags, with a last axis of `MAX_BODIES`."""
    octets = np.array(sets, dtype="<u4")[..., None].view(np.uint8)
    return np.unpackbits(octets, axis=-1, bitorder="little").view(np.bool_)


@entry
def _first_overlap(scenes: Array) -> tuple[int, int, int, float]:
    for index in range(len(scenes)):
        scene = scenes[index]
        bodies = scene.present
        while bodies:
            body, bodies = lowest(bodies), without_lowest(bodies)
            others = bodies
            while others:
                other, others = lowest(others), without_lowest(others)
                square = (scene.x[body] - scene.x[other]) ** 2
                square += (scene.y[body] - scene.y[other]) ** 2
                touch = reach(scene, body, other)
                obstacles = scene.mass[body] == FIXED and scene.mass[other] == FIXED
                if square < (touch - TOUCHING) ** 2 and not obstacles:
                    return index, body, other, touch - math.sqrt(square)
    return NOBODY, NOBODY, NOBODY, 0.0


def checked_copy(scenes: Array) -> Array:
    """A copy of `scenes`, or a `ValueError` that names what the kernel could not run."""
    if not isinstance(scenes, np.ndarray) or scenes.dtype != SCENE or scenes.ndim != 1:
        raise ValueError("scenes must be a one-dimensional array of SCENE, as make_scenes gives")
    scenes = np.array(scenes)  # a masked array would hide values from the checks
    for name in ("present", "noisy", "bounded", "liftable"):
        check_range(f"the set {name}", scenes[name], 0, 2**MAX_BODIES - 1)
    absent = ~unpacked(scenes["present"])
    for name, (low, high) in BODY_RANGES.items():
        exempt = absent | (scenes[name] == FIXED) if name == "mass" else absent
        check_range(name, scenes[name], low, high, exempt)
    for name, (low, high) in TABLE_RANGES.items():
        check_range(name, scenes[name], low, high)
    check_range("the number of liftable bodies", np.bitwise_count(scenes["liftable"]), 0, 1)
    if not ((scenes["left"] < scenes["right"]) & (scenes["bottom"] < scenes["top"])).all():
        raise ValueError("bounds must be (left, right, bottom, top), with some width and height")
    fixed_and_liftable = unpacked(scenes["liftable"]) & (scenes["mass"] == FIXED)
    if fixed_and_liftable.any():
        index, body = np.argwhere(fixed_and_liftable)[0]
        raise ValueError(f"body {body} of scene {index} cannot be both fixed and liftable")
    index, body, other, depth = _first_overlap(scenes)
    if index != NOBODY:
        raise ValueError(f"bodies {body} and {other} of scene {index} overlap by {depth:.3g} cm")
    return scenes
