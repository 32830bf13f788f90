"""The benchmark's workloads do the work that they count."""

import numpy as np
import pytest

from touchline.benchmarks import flick_peers, flick_scene
from touchline.envs.fito_football.physics.batch import (
    flick_copies,
    flick_scenes,
    make_scenes,
    make_shots,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def flicks():
    return flick_scene.random_flicks(3)


def test_every_other_shot_is_aimed_at_the_ball(flicks):
    to_ball = flicks.positions[:, flick_scene.BALL] - flicks.positions[range(4096), flicks.body]
    speed = np.linalg.norm(flicks.velocity, axis=1)
    alignment = (to_ball * flicks.velocity).sum(axis=1) / np.linalg.norm(to_ball, axis=1) / speed
    assert alignment[::2] == pytest.approx(1)
    assert abs(alignment[1::2].mean()) < 0.1
    assert (speed.min(), speed.max()) == pytest.approx((30, 300), abs=1)


def test_the_timed_loop_runs_the_same_flicks_as_the_checked_one(flicks):
    scenes = make_scenes(flicks.positions, flick_scene.RADII, flick_scene.MASSES)
    shots = make_shots(scenes, flicks.body, flicks.velocity, flicks.spin, 0)
    flick_copies(scenes, shots)
    flicked = flick_scenes(scenes, flicks.body, flicks.velocity, flicks.spin)
    assert np.array_equal(shots["duration"], flicked.duration)
    assert flick_scene.kernel_workload(3)() % len(scenes) == 0


@pytest.mark.parametrize(
    ("library", "table"), [("Box2D", flick_peers.Box2DTable), ("pymunk", flick_peers.PymunkTable)]
)
def test_a_peer_at_its_benchmark_step_ends_near_the_kernel_and_is_put_back(flicks, library, table):
    pytest.importorskip(library)
    scenes = make_scenes(flicks.positions, flick_scene.RADII, flick_scene.MASSES, rim_friction=0)
    expected = flick_scenes(scenes, flicks.body, flicks.velocity).positions[:, :23]
    errors = []
    for i in range(60):
        peer = table(flicks.positions[i].tolist())
        for _ in range(2):
            peer.flick(flicks.body[i], *flicks.velocity[i])
            errors.append(np.linalg.norm(peer.positions() - expected[i], axis=1).max())
            peer.restore()
            assert peer.positions() == pytest.approx(flicks.positions[i, :23], abs=1e-3)
    assert np.median(errors) < 2
