"""The continuous form plays by the same rules, one vector a move."""

import math

import numpy as np
import pytest

from tests.games.fito_football.helpers import clock, die, disk, gap_to_die, new_match, table, turn
from tests.play import play, view

CONTINUOUS = {"actions": "continuous"}


def band(number, count=11):
    """The middle of the band of choice `number`, counted from 1."""
    return (2 * number - 1) / count - 1


def test_one_vector_is_the_same_flick_as_three_small_decisions():
    pieces = (0, 0), {7: (-10, 3)}
    small = play(table(*pieces), "disk 7", "cut right 4", "power 30 spin left")
    whole = play(
        table(*pieces, options=CONTINUOUS), f"disk={band(7)} aim={2 / 11} power=-0.4 spin=1"
    )
    assert die(whole) == pytest.approx(die(small), abs=1e-4)
    assert (turn(whole), clock(whole)) == (turn(small), pytest.approx(clock(small)))


@pytest.mark.parametrize(
    ("aim", "degrees"), [(0.5, 30), (-0.5, -30), (0.25, 14.4775), (0.75, 105), (-1, -180)]
)
def test_half_of_the_aims_range_covers_the_die(aim, degrees):
    env = table((5.62, 0), {7: (0, 0)}, options=CONTINUOUS)
    x, y = disk(play(env, f"disk={band(7)} aim={aim} power=-0.9"), 0, 7)
    assert math.degrees(math.atan2(y, x)) == pytest.approx(degrees, abs=1e-3)


@pytest.mark.parametrize(
    ("barred", "value", "moved"),
    [(7, band(7) + 0.01, 8), (7, band(7) - 0.01, 6), (11, 1, 10), (1, -1, 2)],
)
def test_a_barred_disk_becomes_the_nearest_legal_one(barred, value, moved):
    env = table((0, 0), phase="second flick", barred=barred, options=CONTINUOUS)
    assert np.flatnonzero(view(env)["choosable"] == 0).tolist() == [barred - 1]
    assert f"flicks disk {moved} " in play(env, f"disk={value} power=-0.9").describe()


def test_a_placement_is_one_decision_and_an_illegal_bearing_becomes_the_nearest_legal_one():
    env = table((80, 53), phase="corner", options=CONTINUOUS)
    play(env, f"disk={band(7)} aim=1 wait=1")
    x, y = disk(env, 0, 7)
    assert gap_to_die(env, 0, 7) == pytest.approx(1.6)
    assert math.degrees(math.atan2(y - 53, x - 80)) == pytest.approx(
        149
    )  # the last that is outside
    assert (env.position()["stage"], clock(env)) == ("aim", 0)


def test_a_throw_is_one_decision():
    env = play(table((0, 53), phase="throw-in", options=CONTINUOUS), "aim=-0.5 power=0")
    assert (turn(env), die(env)) == (("player_0", "open play"), pytest.approx((0, 33)))


def test_a_throw_in_aimed_outward_is_turned_into_the_pitch():
    env = play(table((0, 53), phase="throw-in", options=CONTINUOUS), "aim=0.2 power=0")
    assert 52 < die(env)[1] < 53


@pytest.mark.parametrize(("wait", "seconds"), [(1, 15), (0.8, 4)])
def test_one_component_selects_wait(wait, seconds):
    assert clock(play(table((0, 0), options=CONTINUOUS), f"power=-1 wait={wait}")) == seconds


def test_a_preset_is_one_decision_and_a_free_set_up_one_a_disk():
    env = play(new_match(**CONTINUOUS), f"disk={band(2, 9)}", "disk=1", "power=0 aim=0.5")
    assert env.position()["player_0"]["set_up"] == "4-3-3"
    assert env.position()["player_1"]["set_up"] == [[-40, 26.5]]
    play(env, *["power=1 aim=0"] * 9)  # all on the centre spot
    assert turn(env)[1] == "kick-off"
    assert all(2.25 <= disk(env, 1, number)[0] < 15 for number in range(3, 12))


def test_a_half_made_discrete_move_can_be_finished_with_a_vector():
    move = {"stage": "power", "chosen": 7, "aim": (0, 1)}
    env = play(table((0, 0), {7: (-20, 0)}, options=CONTINUOUS, **move), "aim=0.3 power=0")
    assert disk(env, 0, 7) == pytest.approx((-20, 45))
