"""The kernel against other integrators, on random scenes."""

import numpy as np
import pytest

from tests.games.fito_football.physics.stepper import step_to_rest
from tests.games.fito_football.physics.stress import random_shots
from touchline.benchmarks import flick_peers, flick_scene
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes
from touchline.envs.fito_football.physics.scene import FIXED, Kind
from touchline.envs.fito_football.physics.simulate import RAPID_REPEAT

pytestmark = pytest.mark.slow


def has_rapid_repeat_or_perch(events):
    last = {}
    for event in events[events["kind"] == Kind.CONTACT]:
        pair = frozenset([event["body"], event["other"]])
        if event["time"] - last.get(pair, -1) <= RAPID_REPEAT:
            return True
        last[pair] = event["time"]
    return Kind.PERCH in events["kind"]


@pytest.mark.parametrize("bevel", [90, 65])
def test_resting_places_match_a_small_step_integrator(bevel):
    rng, count, bodies = np.random.default_rng(bevel), 200, 9
    grid = 9.0 * np.stack(np.divmod([0, 1, 2, 3, 5, 6, 7, 8, 4], 3), axis=-1)
    scenes = make_scenes(
        grid + rng.uniform(-1.7, 1.7, (count, bodies, 2)),
        radius=[2.0, 2.25, 2.5, 2.25, 2.25, 2.25, 2.25, 2.5, 0.56],
        mass=[9, 8, 10, 20, 30, 9, 9, FIXED, 1.2],
        height=[0.2, 0.3, 0.4, 3, 4.5, 0.3, 0.3, 4.5, 1],
        bevel=[bevel, bevel, bevel, 90, 90, bevel, bevel, 90, 90],
        liftable=np.arange(bodies) == 8,
    )
    shots = random_shots(rng, scenes, 8)
    flicked = flick_scenes(scenes, *shots, events=True)
    judged = [i for i in range(count) if not has_rapid_repeat_or_perch(flicked.events(i))]
    errors = []
    for i in judged:
        places, time = step_to_rest(scenes[i], bodies, *(part[i] for part in shots))
        errors.append(np.linalg.norm(places - flicked.positions[i, :bodies], axis=1).max())
        assert flicked.duration[i] == pytest.approx(time, abs=1e-3)
    print(f"{len(judged)} judged, median {np.median(errors):.1e}, worst {max(errors):.1e} cm")
    assert len(judged) > 0.9 * count
    assert flicked.event_count[judged].mean() > 3
    assert (Kind.LANDING in flicked.logs["events"]["kind"][judged]) == (bevel < 90)
    assert np.median(errors) < 1e-4
    assert max(errors) < 0.02


@pytest.mark.parametrize(
    ("library", "table"), [("Box2D", flick_peers.Box2DTable), ("pymunk", flick_peers.PymunkTable)]
)
def test_resting_places_match_a_peer_at_a_very_small_step(library, table):
    pytest.importorskip(library)
    flicks = flick_scene.random_flicks(0)
    scenes = make_scenes(flicks.positions, flick_scene.RADII, flick_scene.MASSES, rim_friction=0)
    flicked = flick_scenes(scenes, flicks.body, flicks.velocity)
    errors = []
    for i in np.flatnonzero(flicked.event_count > 1)[:30]:
        peer = table(flicks.positions[i].tolist(), hertz=10_000)
        peer.flick(flicks.body[i], *flicks.velocity[i])
        places = peer.positions()
        errors.append(np.linalg.norm(places - flicked.positions[i, : len(places)], axis=1).max())
    print(f"median, 90% and worst: {np.percentile(errors, [50, 90, 100]).round(3)} cm")
    assert np.median(errors) < 0.2
    assert np.percentile(errors, 90) < 2
