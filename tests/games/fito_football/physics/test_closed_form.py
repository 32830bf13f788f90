"""Flicks whose outcome can be worked out on paper. Sizes are exact as float32."""

import math

import numpy as np
import pytest

from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes
from touchline.envs.fito_football.physics.scene import FIXED, Kind

pytestmark = pytest.mark.bounds

SLOWING, BOUNCE, GRIP, GRAVITY, SPIN_DECAY = 250, 0.7, 0.15, 981, 150


def shoot(positions, speed, spin=0.0, radius=2, mass=9, **options):
    """Flick body 0 along x, and return the resting places and the events."""
    scenes = make_scenes(positions, radius, mass, **options)
    flicked = flick_scenes(scenes, 0, (speed, 0), spin, events=True)
    return flicked.positions[0, : len(positions)], flicked.events(0)


def velocity(event, body):
    state = event["after"][0 if event["body"] == body else 1]
    return np.array([state["vx"], state["vy"]])


def slide(speed):
    return speed * abs(speed) / (2 * SLOWING)


def slowed(speed, distance):
    return math.sqrt(speed**2 - 2 * SLOWING * distance)


def test_a_lone_disk_slides_straight_for_its_stopping_distance():
    flicked = flick_scenes(make_scenes([[1, 2]], 2, 9), 0, (180, -240), spin=50)
    assert flicked.positions[0, 0] == pytest.approx([1 + 0.6 * 180, 2 - 0.8 * 180])
    assert flicked.duration[0] == pytest.approx(300 / SLOWING)


@pytest.mark.parametrize("mass", [1.25, 9, 30, FIXED])
def test_head_on_hit(mass):
    rest, events = shoot([[0, 0], [24, 0]], 200, mass=[9, mass])
    arrival, share = slowed(200, 20), 9 / (9 + mass)
    assert events["time"] == pytest.approx([0, (200 - arrival) / SLOWING])
    assert (events["x"][1], events["y"][1]) == pytest.approx((22, 0))
    assert rest[0, 0] == pytest.approx(20 + slide(arrival * (1 - (1 + BOUNCE) * (1 - share))))
    assert rest[1, 0] == pytest.approx(24 + slide(arrival * (1 + BOUNCE) * share))


@pytest.mark.parametrize("cut", [10, 30, 60, 85])
def test_an_elastic_oblique_hit_parts_equal_disks_at_a_right_angle(cut):
    cos, sin = math.cos(math.radians(cut)), math.sin(math.radians(cut))
    rest, _ = shoot([[0, 0], [20 + 4 * cos, 4 * sin]], 200, restitution=1, rim_friction=0)
    arrival = slowed(200, 20)
    assert rest[1] - [20, 0] == pytest.approx((4 + slide(arrival * cos)) * np.array([cos, sin]))
    assert rest[0] - [20, 0] == pytest.approx(slide(arrival * sin) * np.array([sin, -cos]))


def test_an_elastic_row_of_touching_disks_sends_off_only_the_last():
    rest, _ = shoot([[0, 0], *[[24 + 4 * i, 0] for i in range(5)]], 200, restitution=1)
    assert rest[:, 0] == pytest.approx([20, 24, 28, 32, 36, 40 + slide(slowed(200, 20))])


def test_a_row_of_touching_disks_keeps_its_momentum_and_its_order():
    rest, events = shoot([[0, 0], *[[24 + 4 * i, 0] for i in range(4)]], 200)
    at_once = events[np.abs(events["time"] - events["time"][1]) < 1e-9]
    speeds = {e[role]: velocity(e, e[role])[0] for e in at_once for role in ("body", "other")}
    assert sum(speeds.values()) == pytest.approx(slowed(200, 20))
    assert (np.diff(rest[:, 0]) >= 4).all()


def test_each_disk_of_a_spaced_row_passes_on_its_share():
    _, events = shoot([[0, 0], [5, 0], [10, 0], [15, 0]], 200)
    speed = 200
    for body in (1, 2, 3):
        speed = slowed(speed, 1) * (1 + BOUNCE) / 2
        assert velocity(events[body], body) == pytest.approx([speed, 0])


def test_a_graze_of_a_hundredth_of_a_micron_is_a_hit_and_a_tangent_is_not():
    assert len(shoot([[0, 0], [20, 4]], 200)[1]) == 1
    _, events = shoot([[0, 0], [20, 4 - 1e-6]], 200, rim_friction=0)
    lead = math.sqrt(16 - (4 - 1e-6) ** 2)
    expected = slowed(200, 20 - lead) * lead / 4 * (1 + BOUNCE) / 2
    assert np.linalg.norm(velocity(events[1], 1)) == pytest.approx(expected)


@pytest.mark.parametrize(("shortfall", "count"), [(1e-6, 1), (-1e-6, 2)])
def test_a_disk_that_stops_just_short_does_not_hit(shortfall, count):
    assert len(shoot([[0, 0], [slide(100) + 4 + shortfall, 0]], 100)[1]) == count


def test_two_movers_meet_when_their_parabolas_do():
    _, events = shoot([[0, 0], [4, 0], [28, 0]], 200, mass=[9, 9, FIXED])
    follower, leader = 200 * (1 - BOUNCE) / 2, 200 * (1 + BOUNCE) / 2
    assert events["time"][2] == pytest.approx((leader - slowed(leader, 20)) / SLOWING)
    _, events = shoot([[0, 0], [4, 0], [9, 0]], 200, mass=[9, 9, FIXED])
    turn = (leader - slowed(leader, 1)) / SLOWING
    gap = 1 - (follower - SLOWING * turn / 2) * turn
    closing = follower - SLOWING * turn + BOUNCE * slowed(leader, 1)
    wait = (closing - math.sqrt(closing**2 - 4 * SLOWING * gap)) / (2 * SLOWING)
    assert events["time"][3] == pytest.approx(turn + wait)


@pytest.mark.parametrize("spin", [-400, 400])
def test_heavy_spin_throws_the_struck_disk_by_the_angle_of_friction(spin):
    _, events = shoot([[0, 0], [5, 0]], 100, spin)
    vx, vy = velocity(events[1], 1)
    assert vy / vx == pytest.approx(math.copysign(GRIP, spin))


def test_light_spin_decays_and_then_grips_until_the_rims_roll():
    _, events = shoot([[0, 0], [14, 0]], 200, spin=20)
    spin = 20 - SPIN_DECAY * events["time"][1]
    assert velocity(events[1], 1)[1] == pytest.approx(spin * 2 / 6)
    assert events[1]["after"]["spin"] == pytest.approx([spin * 2 / 3, -spin / 3])


CHIP = {"radius": [2, 0.5, 2], "mass": [9, 1.25, FIXED], "liftable": [False, True, False]}


def chip(bevel, speed=200):
    """The ball's speed along the table and upward, off a disk that touches it at the start."""
    cos, sin = math.sin(math.radians(bevel)), math.cos(math.radians(bevel))
    leaves = (1 + BOUNCE) * speed * cos / (1 + 1.25 / 9 * cos**2)
    return leaves * cos, leaves * sin


@pytest.mark.parametrize("bevel", [55, 70, 89])
def test_a_chip_flies_its_range_and_slides_on(bevel):
    rest, events = shoot([[0, 0], [2.5, 0], [0, 50]], 200, bevel=[bevel, 90, 90], **CHIP)
    along, up = chip(bevel)
    assert list(events["kind"]) == [Kind.LAUNCH, Kind.CONTACT, Kind.LANDING]
    assert events["x"][2] == pytest.approx(2.5 + 2 * along * up / GRAVITY)
    assert rest[1] == pytest.approx([events["x"][2] + slide(along), 0])


@pytest.mark.parametrize(("margin", "hits"), [(-0.01, False), (0.01, True)])
def test_a_chip_clears_only_what_is_lower(margin, hits):
    along, up = chip(60)
    time = 10 / along
    height = up * time - GRAVITY * time**2 / 2
    options = {"bevel": [60, 90, 90], "height": [0.3, 1, height + margin], **CHIP}
    _, events = shoot([[0, 0], [2.5, 0], [15, 0]], 200, **options)
    struck = events[(events["other"] == 2) & (events["body"] == 1)]
    assert list(struck["z"]) == pytest.approx([height] if hits else [])


def test_a_ball_that_comes_down_on_a_disk_skids_off_its_far_edge():
    along, up = chip(60)
    down = 2.5 + along * (up + math.sqrt(up**2 - 2 * GRAVITY * 2)) / GRAVITY
    rest, events = shoot([[0, 0], [2.5, 0], [down, 0]], 200, bevel=[60, 90, 90], height=2, **CHIP)
    perch, drop, landing = events[events["kind"] > Kind.EXIT]
    assert (perch["kind"], perch["x"], perch["z"]) == pytest.approx((Kind.PERCH, down, 2))
    assert down + 2.5 <= drop["x"] <= down + 2.5 + along * 1e-3
    assert landing["x"] == pytest.approx(drop["x"] + along * math.sqrt(2 * 2 / GRAVITY))
    assert rest[1, 0] == pytest.approx(landing["x"] + slide(along))


def test_noise_turns_only_a_noisy_body_by_a_normal_error_and_keeps_its_speed():
    positions = np.broadcast_to([[0, 0], [4, 0]], (4000, 2, 2))
    scenes = make_scenes(positions, 2, 9, noisy=[False, True], bounce_noise=math.radians(2))
    rest = flick_scenes(scenes, 0, (100, 0), seed=range(5, 4005)).positions
    travel = rest[:, 1, 0] - 4 + 1j * rest[:, 1, 1]
    assert np.abs(travel) == pytest.approx(slide(85))
    turns = np.angle(travel, deg=True)
    assert (turns.mean(), turns.std()) == pytest.approx((0, 2), abs=0.1)
    assert not rest[:, 0, 1].any()
    some = flick_scenes(scenes[:9], 0, (100, 0), seed=range(6, 15))
    assert np.array_equal(some.positions, rest[1:10])
