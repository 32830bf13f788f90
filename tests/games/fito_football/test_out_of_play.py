"""F13 to F20: throw-ins, goal kicks, corners, and disks that leave the pitch."""

import math

import pytest

from tests.games.fito_football.helpers import (
    TOUCH,
    bearings,
    clock,
    die,
    disk,
    gap_to_die,
    score,
    table,
    turn,
)
from tests.play import legal, play

SHOOT = ("disk 7", "straight", "power 50")


@pytest.mark.parametrize(("rest", "phase"), [(53.5, "open play"), (53.6, "throw-in")])
def test_f13_the_die_is_out_once_wholly_over_a_line(rest, phase):
    env = table((0, rest - 16.2), {7: (0, rest - 16.2 - TOUCH)})
    assert turn(play(env, "disk 7", "straight", "power 20")) == ("player_1", phase)


def test_f13_other_pieces_run_on_after_the_die_is_dead():
    env = play(table((0, 52), {7: (-10, 50)}), "disk 7", "cut left 8", "power 50")
    assert turn(env) == ("player_1", "throw-in")
    assert disk(env, 0, 7)[0] > die(env)[0] + 20


def test_f13_the_keeper_in_goal_counts_as_a_touch():
    # The die glances off the barrier and over the far touch line.
    env = play(table((75.45, 12), {7: (75.45, 20)}), "disk 7", "straight", "power 50")
    assert turn(env) == ("player_0", "throw-in")


def test_f13_a_post_is_no_touch():
    env = play(table((70, 11), {7: (60, 11)}), "disk 7", "straight", "power 30")
    assert turn(env) == ("player_1", "goal kick")


def test_f14_a_throw_in_is_taken_where_the_die_left_and_keeps_the_turn():
    env = play(table((20, 45), {7: (20, 35)}), *SHOOT)
    assert (turn(env), die(env)) == (("player_1", "throw-in"), (20, 53))
    play(env, "bearing 120", "power 50")
    assert turn(env) == ("player_1", "open play")
    assert die(env) == pytest.approx((20 + 10, 53 - 20 * math.sin(math.radians(60))))


def test_f14_the_last_touch_decides():
    env = play(table((20, 35), {7: (20, 30)}, {7: (22.5, 48)}), "disk 7", "straight", "power 30")
    assert turn(env) == ("player_0", "throw-in")


def test_f14_a_throw_in_goes_into_the_pitch_without_spin():
    env = table((0, 53), phase="throw-in")
    assert legal(env) == bearings(range(195, 360, 15)) | {"wait"}
    assert legal(play(env, "bearing 270")) == {f"power {n}" for n in range(10, 110, 10)}


def test_f15_over_the_goal_line_off_an_attacker_is_a_goal_kick():
    env = play(table((70, 30), {7: (60, 30)}), *SHOOT)
    assert (turn(env), die(env)) == (("player_1", "goal kick"), (72, 0))


@pytest.mark.parametrize("side", [1, -1])
def test_f15_off_a_defender_it_is_a_corner_on_the_nearer_point(side):
    env = play(table((-70, 30 * side), {7: (-60, 30 * side)}), *SHOOT)
    assert (turn(env), die(env)) == (("player_1", "corner"), (-80, 53 * side))


def goal_kick(**rest):
    return table((-72, 0), phase="goal kick", **rest)


def test_f16_a_goal_kick_is_thrown_and_the_team_then_plays_its_turn():
    env = play(goal_kick(), "bearing 0", "power 50")
    assert (turn(env), die(env)) == (("player_0", "open play"), pytest.approx((-52, 0)))


def test_f16_if_the_time_runs_out_the_other_team_gets_a_corner():
    assert turn(play(goal_kick(), "wait")) == ("player_1", "corner")


def test_f16_one_that_rests_in_the_small_area_counts_as_not_taken():
    assert turn(play(goal_kick(), "bearing 180", "power 10")) == ("player_1", "corner")


def test_f16_a_team_that_flicks_the_die_into_its_own_small_area_loses_the_next_flick():
    env = play(table((-70, 7), {7: (-70 + TOUCH, 7)}), "disk 7", "straight", "power 10")
    assert turn(env) == ("player_0", "goal kick")
    assert turn(play(env, "bearing 0", "power 50")) == ("player_1", "open play")


def test_f16_so_does_a_team_that_throws_it_there():
    env = table((-74, 53), phase="throw-in")
    assert turn(play(env, "bearing 270", "power 80")) == ("player_0", "goal kick")
    assert turn(play(env, "bearing 0", "power 50")) == ("player_1", "open play")


FAR = {"physics": {"throw_speed": 400}}


def test_f17_a_throw_cannot_score():
    env = play(goal_kick(away={1: (60, 40)}, options=FAR), "bearing 0", "power 100")
    assert (turn(env), score(env)) == (("player_1", "goal kick"), (0, 0))


def test_f17_a_throw_into_the_throwers_own_goal_is_a_corner():
    env = play(goal_kick(home={1: (0, 40)}), "bearing 180", "power 50")
    assert (turn(env), score(env)) == (("player_1", "corner"), (0, 0))


def test_f17_a_throw_out_of_play_is_lost_whatever_it_hits():
    env = table((0, 53), away={7: (0, 47)}, phase="throw-in")
    assert turn(play(env, "bearing 270", "power 60")) == ("player_1", "throw-in")


@pytest.mark.parametrize(
    ("phase", "spot", "moves", "result"),
    [
        ("throw-in", (10, 53), [], "throw-in"),
        ("corner", (80, 53), ["disk 7", "bearing 45"], "goal kick"),
        ("free kick", (0, 0), ["disk 7", "bearing 180"], "open play"),
    ],
)
def test_f17_if_the_time_runs_out_on_a_restart(phase, spot, moves, result):
    env = play(table(spot, phase=phase), *moves, "wait")
    assert (turn(env), clock(env)) == (("player_1", result), 15)


def corner(home=None, away=None, **rest):
    return table((80, 53), home, away, phase="corner", **rest)


@pytest.mark.parametrize("number", [1, 2, 11])
def test_f18_any_disk_may_take_a_corner_from_a_finger_away_behind_the_lines(number):
    env = play(corner(), f"disk {number}")
    assert legal(env) == bearings(range(-45, 150, 15))
    play(env, "bearing 45")
    assert gap_to_die(env, 0, number) == pytest.approx(1.6)
    assert disk(env, 0, number) == pytest.approx((80 + 4.41 / 2**0.5, 53 + 4.41 / 2**0.5))
    assert clock(env) == 0


def test_f18_a_second_flick_by_a_different_disk_follows():
    env = play(corner(), "disk 7", "bearing 45", "straight", "power 30")
    assert turn(env) == ("player_0", "second flick")
    assert "disk 7" not in legal(env)


def test_f18_a_miss_is_a_goal_kick_and_never_a_foul():
    env = play(corner(away={7: (70, 52)}), "disk 7", "bearing 135", "bearing 210", "power 30")
    assert disk(env, 1, 7) != (70, 52)
    assert turn(env) == ("player_1", "goal kick")


def test_f18_if_the_die_goes_out_it_is_a_goal_kick_even_off_a_defender():
    env = play(corner(away={7: (76, 46)}), "disk 7", "bearing 75", "straight", "power 30")
    assert disk(env, 1, 7) != (76, 46)
    assert turn(env) == ("player_1", "goal kick")


def test_f18_over_a_touch_line_too():
    env = play(corner(), "disk 7", "bearing 315", "straight", "power 30")
    assert turn(env) == ("player_1", "goal kick")


def test_f18_a_corner_cannot_score():
    # The die comes off disk 8 into the open goal, as the same flick shows in open play.
    pieces = {8: (65.7, 7.5)}, {1: (0, 40)}
    env = play(corner(*pieces), "disk 7", "bearing 75", "straight")
    as_free_kick = table((80, 53), *pieces, phase="free kick")
    assert score(play(as_free_kick, "disk 7", "bearing 75", "straight", "power 50")) == (1, 0)
    play(env, "power 50")
    assert (turn(env), score(env)) == (("player_1", "goal kick"), (0, 0))


def test_f19_a_disk_that_leaves_comes_back_where_it_crossed_the_line():
    env = play(table((0, 0), {7: (10, 43)}), "disk 7", "bearing 45", "power 60")
    assert disk(env, 0, 7) == pytest.approx((20, 53))


def test_f19_a_disk_that_still_touches_the_pitch_stays():
    env = play(table((0, 0), {7: (10, 53)}), "disk 7", "bearing 90", "power 10")
    assert disk(env, 0, 7) == pytest.approx((10, 54.8))


@pytest.mark.parametrize("moves", [["wait"], ["bearing 90", "power 50"]])
def test_f19_a_corner_taker_left_outside_is_moved_onto_the_line(moves):
    env = play(corner(), "disk 7", "bearing 135", *moves)
    assert disk(env, 0, 7) == pytest.approx((80 - 4.41 / 2**0.5, 53))


def test_f20_a_flick_that_cannot_score_into_its_own_goal_is_a_corner():
    env = table((0, 0), {7: (5, 0), 1: (-60, 40)}, phase="kick-off")
    play(env, "disk 7", "straight", "power 60")
    assert (turn(env), score(env)) == (("player_1", "corner"), (0, 0))
