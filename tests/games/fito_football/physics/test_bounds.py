"""Leaving the rectangle."""

import math

import numpy as np
import pytest

from touchline.envs.core.compiled.cache import entry
from touchline.envs.fito_football.physics.batch import flick_scenes, make_scenes
from touchline.envs.fito_football.physics.bounds import crossing
from touchline.envs.fito_football.physics.scene import FIXED, Kind, Side

pytestmark = pytest.mark.slow

BOUNDS = (-20, 20, -10, 10)


def first_crossing(scenes, logs, body):
    return crossing(scenes[0], logs[0], body)


compiled_crossing = entry(first_crossing)


def shoot(positions, velocity, radius=0.5, mass=9, **options):
    scenes = make_scenes(positions, radius, mass, bounds=BOUNDS, **options)
    return flick_scenes(scenes, 0, velocity, events=True)


@pytest.mark.parametrize(
    ("velocity", "side", "place"),
    [
        ((-200, 0), Side.LEFT, (-20.5, 0)),
        ((200, 100), Side.RIGHT, (20.5, 10.25)),
        ((0, -200), Side.BOTTOM, (0, -10.5)),
        ((190, 100), Side.TOP, (19.95, 10.5)),
    ],
)
def test_a_bounded_body_is_taken_out_once_wholly_over_a_line(velocity, side, place):
    flicked = shoot([[0, 0]], velocity, bounded=True)
    event = flicked.events(0)[flicked.logs["exit"][0]]
    assert (event["kind"], event["body"], event["side"]) == (Kind.EXIT, 0, side)
    assert (event["x"], event["y"]) == pytest.approx(place)
    assert flicked.positions[0, 0] == pytest.approx(place)
    assert (flicked.scenes["present"][0], flicked.duration[0]) == (0, event["time"])


def test_a_body_that_rests_partly_over_a_line_stays():
    flicked = shoot([[0, 0]], (math.sqrt(500 * 20.49), 0), bounded=True)
    assert (flicked.logs["exit"][0], flicked.scenes["present"][0]) == (-1, 1)


@pytest.mark.parametrize(("x", "vx", "exit_time"), [(20, -50, None), (22, -50, None), (22, 9, 0)])
def test_a_body_may_start_on_or_beyond_a_line(x, vx, exit_time):
    events = shoot([[x, 0]], (vx, 0), bounded=True).events(0)
    assert list(events["time"][1:]) == ([] if exit_time is None else [exit_time])


def test_the_others_run_on_through_the_place_of_a_body_that_is_out():
    flicked = shoot([[17, 0], [18, 0]], (200, 0), mass=[9, 1], bounded=[False, True])
    assert list(flicked.events(0)["kind"]) == [Kind.LAUNCH, Kind.CONTACT, Kind.EXIT]
    assert flicked.positions[0, :2, 0] == pytest.approx([17 + 166**2 / 500, 20.5])


def test_an_exit_in_flight_gives_the_height():
    ball = [False, True]
    events = shoot([[0, 0], [1, 0]], (300, 0), bevel=60, bounded=ball, liftable=ball).events(0)
    state, time = events[1]["after"][1], events["time"][2]
    assert time == pytest.approx(19.5 / state["vx"])
    assert events["z"][2] == pytest.approx(state["vz"] * time - 981 * time**2 / 2)


@pytest.mark.parametrize(
    ("positions", "velocity", "body", "expected"),
    [
        ([[0, 0]], (100, 100), 0, (True, 10, 10)),
        ([[0, 10]], (100, 100), 0, (True, 0, 10)),
        ([[0, 0], [2, 0]], (200, 0), 1, (True, 20, 0)),
        ([[-25, 0]], (100, 100), 0, (True, -15, 10)),  # in, and out again
        ([[-25, 12]], (100, 0), 0, (False, -5, 10)),  # never in
        ([[0, 0]], (50, 0), 0, (False, 5, 0)),
        ([[0, 0], [30, 30]], (50, 0), 1, (False, 20, 10)),  # never moved
    ],
)
def test_where_a_body_crossed(positions, velocity, body, expected):
    flicked = shoot(positions, velocity)
    assert compiled_crossing(flicked.scenes, flicked.logs, body) == pytest.approx(expected)


def test_the_last_crossing_counts():
    flicked = shoot([[0, 3], [24, 3]], (400, 0), mass=[9, FIXED])
    assert np.array_equal(compiled_crossing(flicked.scenes, flicked.logs, 0), (True, -20, 3))
