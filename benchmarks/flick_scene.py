"""The flick scene that every engine runs, and Touchline's physics on it.

22 disks, a ball and two fixed barriers lie at random on a 160 × 106 cm table. A disk is flicked at
30–300 cm/s, in half of the scenes toward the ball, and all run to rest.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from touchline.envs.fito_football.physics.batch import flick_copies, make_scenes, make_shots
from touchline.envs.fito_football.physics.scene import FIXED

TABLE = (160.0, 106.0)
DECELERATION = 250.0
RESTITUTION = 0.7
DISKS = 22
BALL = 22
RADII = np.array([2.25] * DISKS + [0.56, 4.0, 4.0])
MASSES = np.array(([9.0] * 7 + [20.0, 20.0, 30.0, 30.0]) * 2 + [1.2, FIXED, FIXED])
SCENES = 4096
"""Too many for a branch predictor to learn."""
_MOST_SPIN = 60.0
_PASSES = 16


@dataclass(frozen=True)
class Flicks:
    """Scenes and their shots."""

    positions: NDArray[np.float64]
    body: NDArray[np.int64]
    velocity: NDArray[np.float64]
    spin: NDArray[np.float64]


def _layouts(rng: np.random.Generator) -> NDArray[np.float64]:
    positions = np.zeros((SCENES, len(RADII), 2))
    for body, radius in enumerate(RADII):
        unplaced = np.arange(SCENES)
        while len(unplaced):
            tried = rng.uniform(radius, np.subtract(TABLE, radius), (len(unplaced), 2))
            positions[unplaced, body] = tried
            distances = np.linalg.norm(positions[unplaced, :body] - tried[:, None], axis=-1)
            unplaced = unplaced[(distances < RADII[:body] + radius).any(axis=1)]
    return positions


def random_flicks(seed: int) -> Flicks:
    """`SCENES` scenes, each with its shot."""
    rng = np.random.default_rng(seed)
    positions = _layouts(rng)
    body = rng.integers(DISKS, size=SCENES)
    to_ball = positions[:, BALL] - positions[np.arange(SCENES), body]
    heading = rng.uniform(-np.pi, np.pi, SCENES)
    heading[::2] = np.arctan2(to_ball[::2, 1], to_ball[::2, 0])
    speed = rng.uniform(30.0, 300.0, (SCENES, 1))
    velocity = speed * np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    return Flicks(positions, body, velocity, rng.uniform(-_MOST_SPIN, _MOST_SPIN, SCENES))


def kernel_workload(seed: int) -> Callable[[], int]:
    """Flicks with spin and rim friction, each on a fresh copy of its scene."""
    flicks = random_flicks(seed)
    scenes = make_scenes(
        flicks.positions, RADII, MASSES, deceleration=DECELERATION, restitution=RESTITUTION
    )
    shots = make_shots(scenes, flicks.body, flicks.velocity, flicks.spin, seed)

    def work() -> int:
        for _ in range(_PASSES):
            flick_copies(scenes, shots)
        return _PASSES * len(shots)

    work()
    return work
