"""What holds for every flick, however hard."""

import numpy as np
import pytest

from tests.games.fito_football.physics import stress
from tests.games.fito_football.physics.audit import faults
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes
from touchline.envs.fito_football.physics.frames import poses
from touchline.envs.fito_football.physics.scene import FIXED, Kind

pytestmark = pytest.mark.slow

MOST_CUT_SHORT = {
    stress.open_table: 1e-5,
    stress.open_bevelled: 1e-5,
    stress.crowded: 1e-4,
    stress.touching: 0.2,
    stress.squeezed: 1e-4,
    stress.bevelled: 2e-3,
    stress.odd_coefficients: 0.02,
}


@pytest.mark.parametrize("family", stress.FLICKS)
def test_random_flicks_pass_the_audit(family, long):
    """A million of them with `--long`, and about a tenth without."""
    flicks = stress.BATCH * max(1, stress.FLICKS[family] // stress.BATCH // (1 if long else 10))
    totals, found = stress.run(family, flicks)
    assert not found
    assert totals["flicks"] == flicks
    assert totals["capped"] <= MOST_CUT_SHORT[family] * totals["flicks"]
    assert totals["longest"] < 30


@pytest.mark.parametrize("cap", [1, 2, 3, 5, 9])
def test_a_flick_cut_short_leaves_no_overlap(cap):
    scenes, shots = next(stress.batches(stress.bevelled, stress.BATCH, seed=cap))
    flicked = flick_scenes(scenes, *shots, events=True, event_cap=cap)
    assert flicked.capped.mean() > 0.2
    assert flicked.event_count.max() <= cap + 2
    assert not faults(scenes, flicked)


def test_the_audit_catches_each_kind_of_fault():
    scenes = make_scenes([[0, 0], [10, 0], [30, 30]], 2, 9)

    def audit(scenes=scenes, **changes):
        flicked = flick_scenes(
            make_scenes([[0, 0], [10, 0], [30, 30]], 2, 9), 0, (200, 0), events=True
        )
        for field, value in changes.items():
            flicked.logs["events"]["after"][field][0, 1, 1] = value
        return faults(scenes, flicked).get(0)

    assert audit() is None
    assert audit(vx=500) == "ENERGY_GAINED"
    assert audit(vy=np.nan) == "NOT_FINITE"
    assert audit(x=11) == "JUMP"
    assert audit(make_scenes([[0, 0], [10, 0], [30, 3.9999]], 2, 9)) == "TUNNELLING"
    assert audit(make_scenes([[0, 0], [10, 0], [30, 30]], 1, 9)) == "CONTACT_AT_A_DISTANCE"
    fenced = make_scenes([[0, 0], [10, 0], [30, 30]], 2, 9, bounded=True, bounds=(-9, 35, -9, 35))
    assert audit(fenced) == "MISSED_EXIT"


def test_frames_run_from_the_start_through_each_event_to_the_rest():
    scenes, shots = next(stress.batches(stress.bevelled, stress.BATCH))
    flicked = flick_scenes(scenes, *shots, events=True)
    for index in np.flatnonzero(~flicked.capped)[:60]:
        scene, log, events = scenes[index], flicked.logs[index], flicked.events(index)
        start, end = poses(scene, log, [-1, np.inf])
        assert np.array_equal(start[:, :2], np.c_[scene["x"], scene["y"]])
        assert np.allclose(end[:, :2], flicked.positions[index])
        just_before, at = (poses(scene, log, events["time"] - lead) for lead in (1e-9, 0))
        assert np.allclose(just_before, at, atol=1e-4)
        assert np.allclose(at[range(len(events)), events["body"], 2], events["after"]["z"][:, 0])


def test_frames_turn_a_disk_by_its_decaying_spin():
    scenes = make_scenes([[0, 0]], 2, 9, spin_decay=100)
    log = flick_scenes(scenes, 0, (250, 0), spin=-50, events=True).logs[0]
    expected = [[31.25 * 1.75, 0, 0, -9.375], [125, 0, 0, -12.5]]
    assert poses(scenes[0], log, [0.25, 1])[:, 0] == pytest.approx(np.array(expected))


def ring(radius, count=6):
    angles = np.arange(count) * 2 * np.pi / count
    return (radius * np.c_[np.cos(angles), np.sin(angles)]).tolist()


def audited(scenes, body, velocity):
    flicked = flick_scenes(scenes, body, velocity, events=True)
    assert not faults(scenes, flicked)
    return flicked


@pytest.mark.parametrize("gap", [0, 1e-9, 1e-3])
def test_a_light_ball_squeezed_against_an_obstacle_sends_the_heavy_disk_back(gap):
    scenes = make_scenes([[0, 0], [2.5 + gap, 0], [7 + 2 * gap, 0]], [2, 0.5, 4], [30, 1.2, FIXED])
    flicked = audited(scenes, 0, (300, 0))
    assert flicked.event_count[0] < 20
    assert flicked.positions[0, 0, 0] < -100


def test_a_disk_wedged_between_obstacles_meets_the_cap_and_stays_put():
    flicked = audited(make_scenes([[0, 0], [4, 0], [-4, 0]], 2, [9, FIXED, FIXED]), 0, (300, 0))
    assert flicked.capped[0]
    assert flicked.positions[0, 0] == pytest.approx([0, 0])


def test_disks_that_leave_a_dead_hit_together_do_not_chatter():
    flicked = audited(make_scenes([[0, 0], [5, 0]], 2, 9, restitution=0), 0, (300, 0))
    assert flicked.event_count[0] == 2


@pytest.mark.parametrize("bevel", [45, 48, 48.3, 48.6])
def test_a_ball_chipped_nearly_straight_up_does_not_chatter_on_the_rim(bevel):
    speeds = np.linspace(25, 300, 50)
    positions = np.broadcast_to([[0, 0], [3, 0]], (50, 2, 2))
    options = {"height": 0.3, "bevel": bevel, "liftable": [True, False]}
    scenes = make_scenes(positions, [0.56, 2.25], [1.2, 9], **options)
    assert not audited(scenes, 0, np.c_[speeds, 0 * speeds]).capped.any()


def test_a_ball_with_no_way_down_is_set_down_in_good_time():
    scenes = make_scenes(
        [[0, 0], [0, 2.8], *ring(5.5)],
        radius=[2.25, 0.5, *[2.7] * 6],
        mass=[FIXED, 1.2, *[FIXED] * 6],
        height=[0.2, 1, *[9] * 6],
        bevel=[30, *[90] * 7],
        liftable=np.arange(8) == 1,
    )
    # The ball starts in a gap just large enough for it, which it can hardly find again.
    flicked = audited(scenes, 1, (2, -40))
    assert flicked.capped[0]
    assert Kind.PERCH in flicked.events(0)["kind"]
    assert flicked.event_count[0] < 100
    assert flicked.duration[0] < 5
