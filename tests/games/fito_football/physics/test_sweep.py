"""The pass in single precision may find too many bodies, but never too few."""

import numpy as np
import pytest

from touchline.envs.core.compiled.cache import entry
from touchline.envs.fito_football.physics.scene import MAX_BODIES, SCENE
from touchline.envs.fito_football.physics.sweep import is_swept, near_ray


@entry
def both_sets(scenes, ray):
    exact = 0
    for body in range(MAX_BODIES):
        exact |= is_swept(scenes[0], body, ray) << body
    return exact, near_ray(scenes[0], ray)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e5])
def test_bodies_at_the_very_edge_of_a_ray_are_found(scale):
    draws, scenes = np.random.default_rng(0), np.zeros(1, SCENE)
    for _ in range(200):
        start, heading = scale * 80 * draws.normal(size=2) @ [1, 1j], np.exp(7j * draws.random())
        length, radius = scale * draws.uniform(0.1, 150), scale * draws.uniform(0.3, 3)
        scenes["radius"] = scale * 10 ** draws.uniform(-1, 3, MAX_BODIES)
        reach = scenes["radius"][0].astype(float) + radius
        along = (length + reach) * draws.choice([1e-9, 0.5, 1 - 1e-9], MAX_BODIES)
        across = reach * draws.choice([-1, 1], MAX_BODIES) * np.tile([1 - 1e-9, 1.1], 16)
        spots = start + heading * (along + 1j * across)
        scenes["x"], scenes["y"] = spots.real, spots.imag
        ray = (start.real, start.imag, heading.real, heading.imag, length, radius)
        assert both_sets(scenes, ray) == (0x55555555, 0x55555555)
